"""The Python API: one turn with `think`, or a conversation with `Session`."""

import asyncio
import inspect
import threading
import warnings
from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

from think_different.config.options import GIVEN, NEED_A_CHECK, Options
from think_different.config.values import refusal
from think_different.errors import ThinkError, UsageError
from think_different.harness.events import Event, Result, Usage
from think_different.harness.listener import Listener
from think_different.harness.model import Message
from think_different.locales import config, harness
from think_different.markers import Markers
from think_different.runs import runner
from think_different.runs.blocking import background_loop, wait_for
from think_different.session import listings
from think_different.session.conversation import Conversation, Line
from think_different.session.state import State, advance, is_command, one_turn, prompt
from think_different.settings import Settings
from think_different.settings.loading import load_settings
from think_different.workspace.attachments import Attached

__all__ = ["Result", "Session", "ThinkError", "athink", "think"]
F = TypeVar("F", bound=Callable[..., Any])


def _takes_options(function: F) -> F:
    """Replace `**options` in the signature with each option, for `help()` and editors."""
    signature = inspect.signature(function)
    *declared, _ = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    names = [name for name in GIVEN if name not in signature.parameters]
    options = [inspect.Parameter(name, keyword, default=None) for name in names]
    function.__signature__ = signature.replace(parameters=declared + options)  # type: ignore[attr-defined]
    return function


@_takes_options
async def athink(task: str, paradigm: str | None = None, **options: Any) -> Result:
    """`think`, for async code."""
    settings = _validated(load_settings({"paradigm": paradigm, **options}, paradigm="auto"))
    settings.require("check", NEED_A_CHECK)
    turn = one_turn(settings, _require_text(task))
    attached = Attached().plus(turn.options.files, task)
    for notice in attached.warnings:
        warnings.warn(notice[turn.options.language], stacklevel=2)
    return await runner.execute(runner.start(turn, files=attached.files))


@_takes_options
def think(task: str, paradigm: str | None = None, **options: Any) -> Result:
    """Think a task through. An option that is left out comes from the config.

    The task is only text: `files` names files, and an `@path` or a `/think` in it does nothing.
    A model's failure is a result whose `status` is not `complete`. Wrong arguments raise
    `ThinkError`, which is then also a `ValueError`.
    """
    return wait_for(athink(task, paradigm, **options))


class Session(Conversation):
    """A conversation, whose options hold for every turn. Those of `ask` hold for that turn alone.

    A message may be a `/think` command. It cannot name a file, a check or a model, as it may be
    anyone's text: an `@path` or a `/check` in it is only text.
    """

    _turn: asyncio.Task[Result] | None = None

    @_takes_options
    def __init__(self, paradigm: str | None = None, **options: Any) -> None:
        settings = load_settings({"paradigm": paradigm, **options}, paradigm="auto")
        super().__init__(_validated(settings), Listener())
        self._turn_lock = threading.Lock()

    @classmethod
    def for_host(cls, settings: Settings, listener: Listener) -> Self:
        """Make a session for the chat or `-p`, which have their own settings and listener."""
        session = cls.__new__(cls)
        Conversation.__init__(session, settings, listener)
        session._turn_lock = threading.Lock()
        return session

    @property
    def messages(self) -> list[Message]:
        """The history: each question, and its answer without the thinking."""
        turns = self.log.turns()
        return [m for t in turns for m in (Message("user", t.task), Message("assistant", t.answer))]

    @_takes_options
    def ask(self, text: str, **options: Any) -> Result:
        """Answer a message. A `/think` command with no task gets its notice as the answer."""
        self._refuse_to_block_own_turn()
        return wait_for(self.aask(text, **options))

    @_takes_options
    def stream(self, text: str, **options: Any) -> Generator[Event, None, None]:
        """Yield a turn's events as they come, the result last. To stop reading ends the turn."""
        self._refuse_to_block_own_turn()
        events, loop = self.astream(text, **options), background_loop()
        try:
            while event := wait_for(anext(events, None)):
                yield event
        finally:
            # Not waited for: the garbage collector may get here on any thread, or at exit.
            asyncio.run_coroutine_threadsafe(events.aclose(), loop)

    @_takes_options
    async def aask(self, text: str, **options: Any) -> Result:
        """`ask`, for async code."""
        async with aclosing(self.astream(text, **options)) as events:
            *_, result = [event async for event in events]
        assert isinstance(result, Result)
        return result

    @_takes_options
    async def astream(self, text: str, **options: Any) -> AsyncGenerator[Event, None]:
        """`stream`, for async code."""
        while not self._turn_lock.acquire(blocking=False):
            await asyncio.sleep(0.01)  # Polled, as the turn that holds it may be on another loop.
        try:
            self.listener = queue = _EventQueue(self.options)
            line = self._read_message(_require_text(text), options)
        except BaseException:
            self._turn_lock.release()
            raise
        self._turn = turn = asyncio.create_task(self._answer_message(line, text))
        turn.add_done_callback(lambda _: self._turn_lock.release())
        turn.add_done_callback(lambda _: queue.events.put_nowait(None))
        result = None
        try:
            while event := await queue.events.get():
                if isinstance(event, Result):
                    result = event  # Held back until the turn is in the history.
                else:
                    yield event
            yield result or turn.result()
        finally:
            turn.cancel()
            await asyncio.wait([turn])

    def _refuse_to_block_own_turn(self) -> None:
        """A turn on this thread's loop could never end while this thread waited for it."""
        with suppress(RuntimeError):  # No loop is running here.
            loop = asyncio.get_running_loop()
            if self._turn_lock.locked() and self._turn and self._turn.get_loop() is loop:
                raise UsageError(config.SESSION_IS_ASYNC)

    def _read_message(self, text: str, options: Mapping[str, Any]) -> Line:
        """Apply a message. Its `options` hold for one turn, and what a command sets persists."""
        if "store" in options:
            raise UsageError(config.ONLY_FOR_SESSION.format(name="store"))
        with suppress(UsageError):  # The message may yet pick a paradigm that fits the options.
            self.state = self.state.checked()
        sticky, turn_state = self.state.settings, self._with_options(options)
        if is_command(turn_state, text):
            locked = self.options.select(["seats", "panel", "steer"])
            guarded = replace(self.state, settings=sticky.fix(config.ONLY_AS_ARGUMENT, **locked))
            if (command := advance(guarded, text)).refused and command.notice:
                raise UsageError(command.notice)
            sticky = replace(command.state.settings, fixed=sticky.fixed)
            outcome = advance(turn_state, text)
        else:
            outcome = prompt(turn_state, text)
        if outcome.refused and outcome.notice:
            raise UsageError(outcome.notice)
        sticky = replace(sticky, unchecked=outcome.state.settings.unchecked)
        paths = turn_state.options.files if options.get("files") else ()
        return self.accept(
            replace(outcome, state=replace(outcome.state, settings=sticky)), "", paths
        )

    def _with_options(self, options: Mapping[str, Any]) -> State:
        """Return the state with one turn's options. A bare model name resolves as in `/model`."""
        settings, model = self.state.settings, options.get("model")
        if isinstance(model, str) and not options.get("base_url"):
            settings = settings.with_model(_require_text(model, "model"))
            settings = settings.give({**options, "model": None})
        else:
            settings = settings.give(options)
        settings.require("check", options.keys() & NEED_A_CHECK)
        return replace(self.state, settings=_validated(settings))

    async def _answer_message(self, line: Line, text: str) -> Result:
        if line.outcome.turn:
            try:
                return await self.answer(line)
            finally:
                await self.aclose()
        options, notice = self.options, line.outcome.notice
        return Result(
            **options.select(["intensity", "mode"]),
            status="complete",
            paradigm=None,
            task=text,
            answer=notice[options.language] if notice else "",
            thinking="",
            markers=Markers("complete", ()),
            steps=(),
            usage=Usage(),
            run=None,
        )


class _EventQueue(Listener):
    """A listener that queues the events for `astream`. None marks the end."""

    def __init__(self, options: Options) -> None:
        self.events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._options = options

    def use_options(self, options: Options) -> None:
        self._options = options

    def emit(self, event: Event) -> None:
        self.events.put_nowait(listings.with_state(event, self._options))


def _validated(settings: Settings) -> Settings:
    if settings.options.steer and not settings.options.store:
        raise UsageError(harness.STEER_NEEDS_STORE)
    return settings


def _require_text(value: object, name: str = "task") -> str:
    if not (isinstance(value, str) and value.strip()):
        raise refusal(name, value, config.A_TEXT)
    return value
