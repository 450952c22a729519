"""Makes a run's requests: calls to a model or a tool, questions to the person, and checks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal, assert_never

from think_different.errors import ContextOverflowError, ImageRefusedError, ThinkError, UsageError
from think_different.harness import fitting
from think_different.harness.events import Error, Result
from think_different.harness.listener import Listener
from think_different.harness.model import Delta, Model, Reply
from think_different.harness.report import Stop
from think_different.harness.requests import (
    AnyRequest,
    Ask,
    Call,
    Check,
    Gate,
    ToolRequest,
    Verdict,
    numbered,
)
from think_different.harness.run import Run
from think_different.harness.steering import ask_at
from think_different.harness.tools import Tool, Toolbox, ToolResult
from think_different.harness.tracing import Attributes, span
from think_different.locales import COMMA, Text, checks, steering
from think_different.locales import harness as words
from think_different.text import shorten, valid_unicode

# About 1,024 tokens, below which providers cache nothing.
_MIN_CACHEABLE_BYTES = 4096
_LEAST_BUDGET_WITH_RESERVE, _MAX_RESERVE = 20, 25
_NOT_RUN = ToolResult(note="This call was not run: the budget for tools is spent.", is_error=True)

Judge = Callable[[str], Awaitable[Verdict]]
"""The person's check. It raises `ThinkError` if it cannot give a verdict."""
FirstCall = Literal["warms_cache", "alone", "with_the_rest"]
"""Whether a run's other calls wait for its first.

A provider's cache can be read only once the reply that wrote it has begun. With `warms_cache`,
calls on a long prompt wait for that, and do not all pay to write it. With `alone` they always wait.
"""


class _InputTooLargeError(Exception):
    """The run must start over, with its input in parts of `room` bytes."""

    def __init__(self, room: int) -> None:
        self.room = room


class Driver:
    """Drives one run until it finishes, fails or has spent its budget. `stop` then says why.

    `window` is the model's context in tokens, if that is known.
    """

    def __init__(
        self,
        run: Run,
        model: Model,
        listener: Listener,
        judge: Judge,
        first_call: FirstCall = "warms_cache",
        toolbox: Toolbox | None = None,
        window: int | None = None,
        may_split: bool = True,
    ) -> None:
        self.stop: Stop | None = None
        self._run = run
        self._options = run.options
        self._model = model
        self._listener = listener
        self._judge = judge
        self._started: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._calls = self._tokens = 0
        self._toolbox = toolbox
        # The end of the budget is kept from tools, for the steps that are still to come.
        limit = self._options.max_calls
        self._reserve = min(limit // 4, _MAX_RESERVE) if limit >= _LEAST_BUDGET_WITH_RESERVE else 0
        self._window = window
        self._may_split = may_split
        self._unfunded: set[str] = set()
        self._notified: set[Text] = set()
        self._first_has_begun: asyncio.Event | None = None
        self._first_call = first_call

    async def drive(self) -> Result:
        """Make the run's requests. The last event is always its result."""
        attributes: Attributes = {
            "think_different.run": self._run.id,
            "think_different.paradigm": self._run.header.paradigm,
            "think_different.mode": self._options.mode,
            "think_different.intensity": self._options.intensity,
        }
        with span("think_different.run", attributes):
            try:
                async with asyncio.timeout(self._options.max_seconds) as self._timeout:
                    await self._fit_and_dispatch()
            except TimeoutError:
                self._halt(Stop(words.OUT_OF_SECONDS.format(limit=self._options.max_seconds)))
            except ThinkError as error:
                self._halt(Stop(error.text, error))
            except asyncio.CancelledError:
                self._halt(Stop(words.INTERRUPTED))
                raise
            finally:
                result = self._finish()
                attributes["think_different.status"] = result.status
                attributes["think_different.calls"] = result.usage.calls
            return result

    def _halt(self, stop: Stop) -> None:
        self.stop = self.stop or stop

    def _finish(self) -> Result:
        run = self._run
        try:
            run.save(self.stop, is_last=True)
        except ThinkError as error:
            self._halt(Stop(error.text, error))
        result = run.result(self.stop)
        self._flush(final=True)
        if self.stop and self.stop.fault:
            self._listener.failed(self.stop.fault)
        if message := result.error:
            if run.id and not run.is_finished:
                message += f"\n{self._advice(run.id)[self._options.language]}"
            self._listener.emit(Error(text=message))
        self._listener.emit(result)
        return result

    def _advice(self, run_id: str) -> Text:
        """Say how to go on, with the flags that a journal does not keep."""
        header, arguments = self._run.header, [run_id]
        if header.access == "workspace":
            arguments.append("--workspace DIR")
        if header.is_checked:
            arguments.append("--check CMD")
        if self.stop and isinstance(self.stop.fault, ContextOverflowError):
            return words.NEEDS_A_LARGER_MODEL
        return words.RESUME.format(run=" ".join(arguments))

    async def _fit_and_dispatch(self) -> None:
        """Make the requests. If the model refuses the input's size, start over in smaller parts."""
        run = self._run
        if self._window and self._may_split and run.engine.ready:
            fitting.fit_to(run, self._window)
        while True:
            if run.room and not run.is_finished:
                run.feed.add_notice(fitting.announcement(run))
                if run.expected_calls > self._options.max_calls:
                    run.feed.add_notice(words.PAST_THE_BUDGET.format(limit=self._options.max_calls))
            try:
                return await self._dispatch_requests()
            except _InputTooLargeError as error:
                run.split(error.room)
                self._started, self._tasks = set(), set()

    async def _dispatch_requests(self) -> None:
        """Start requests as they become ready. After an error, only those in flight finish."""
        try:
            while True:
                for request_id, request in self._run.engine.ready.items():
                    if request_id not in self._started and self._may_start(request):
                        self._started.add(request_id)
                        self._tasks.add(asyncio.create_task(self._dispatch(request_id, request)))
                self._flush()
                if self._run.engine.pause and not self.stop:
                    await self._wait_at(self._run.engine.pause.gate)
                    continue
                if not self._tasks:
                    return
                done, self._tasks = await asyncio.wait(
                    self._tasks, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    task.result()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def _is_in_reserve(self) -> bool:
        return bool(self._reserve) and self._calls >= self._options.max_calls - self._reserve

    def _may_start(self, request: AnyRequest) -> bool:
        options = self._options
        if len(self._tasks) >= options.concurrency:
            return False
        if isinstance(request, ToolRequest) and self._is_in_reserve:
            self._unfunded.add(request.id)
        elif isinstance(request, Call | ToolRequest):
            if self._calls >= options.max_calls:
                self._halt(Stop(words.OUT_OF_CALLS.format(limit=options.max_calls)))
            if options.max_tokens is not None and self._tokens >= options.max_tokens:
                self._halt(Stop(words.OUT_OF_TOKENS.format(limit=options.max_tokens)))
            self._calls += 1
        return self.stop is None

    async def _dispatch(self, request_id: str, request: AnyRequest) -> None:
        try:
            match request:
                case Call():
                    await self._call_after_first(request_id)
                case Ask():
                    await self._ask(request)
                case ToolRequest():
                    await self._use_tool(request)
                case Check():
                    self._run.receive_verdict(request_id, await self._verdict(request))
                case _:
                    assert_never(request)
        except ThinkError as error:
            self.stop = Stop(error.text, None if isinstance(request, Ask) else error)
            if isinstance(request, Call) and (slot := self._run.engine.waiting.get(request_id)):
                self._run.feed.add_step(slot, None if slot.is_refused else "failed")

    async def _use_tool(self, request: ToolRequest) -> None:
        if self._toolbox is None:
            raise UsageError(words.NEEDS_THE_WORKSPACE)
        if request.id in self._unfunded:
            self._run.receive_result(request.id, _NOT_RUN)
            return
        with span("think_different.tool", {"think_different.call": request.id}):
            result = await asyncio.to_thread(self._toolbox.run, request.call)
        self._run.receive_result(request.id, result)

    async def _verdict(self, check: Check) -> Verdict:
        if check.judge:
            return await asyncio.to_thread(check.judge, check.subject)
        verdict = await self._judge(check.subject)
        if verdict.sandbox:
            self._notify_once(checks.IN_SANDBOX.format(name=verdict.sandbox))
            self._flush()
        # A check that never read the answer fails, even with exit status 0.
        return verdict if verdict.read_the_answer else replace(verdict, passed=False)

    async def _ask(self, ask: Ask) -> None:
        with self._timeout_paused():
            answers = await self._listener.ask(ask.questions)
        self._run.receive(ask.id, Reply(valid_unicode(numbered(answers))))

    async def _wait_at(self, gate: Gate) -> None:
        with self._timeout_paused():
            changes = await ask_at(gate, self._listener.at_gate, self._options.language)
        if changes is None:
            self._halt(Stop(steering.WAITING))
            return
        try:
            self._run.steer(changes)
        except ThinkError as error:
            self.stop = Stop(error.text, error)

    @contextmanager
    def _timeout_paused(self) -> Iterator[None]:
        """Pause the run's time limit while it waits for the user."""
        now, deadline = asyncio.get_running_loop().time, self._timeout.when()
        remaining = None if deadline is None else deadline - now()
        self._timeout.reschedule(None)
        yield
        if remaining is not None:
            self._timeout.reschedule(now() + remaining)

    async def _call_after_first(self, call_id: str) -> None:
        has_begun = asyncio.Event()
        if self._first_has_begun is None:
            self._first_has_begun = has_begun
        elif self._first_call == "alone" or (
            self._first_call == "warms_cache" and _is_cacheable(self._run)
        ):
            await self._first_has_begun.wait()
        try:
            await self._call(call_id, has_begun)
        finally:
            has_begun.set()

    async def _call(self, call_id: str, has_begun: asyncio.Event) -> None:
        run = self._run
        model = run.context.seat_of(call_id) or self._model.name
        self._raise_if_already_refused(call_id, model)
        needs_tools = (
            run.header.access == "workspace" and run.engine.waiting[call_id].may_call_tools
        )
        if needs_tools and self._toolbox is None:
            raise UsageError(words.NEEDS_THE_WORKSPACE)
        run.engine.begin(call_id, model)
        if notice := run.stale_notice([call_id]):
            run.feed.add_notice(notice)
        run.feed.add_step(run.engine.waiting[call_id], "running")
        self._flush()
        attributes: Attributes = {"think_different.call": call_id, "gen_ai.request.model": model}
        with span("think_different.call", attributes):
            reply = await self._complete(call_id, has_begun)
            attributes["gen_ai.usage.input_tokens"] = reply.input_tokens
            attributes["gen_ai.usage.output_tokens"] = reply.output_tokens
        self._tokens += reply.input_tokens + reply.output_tokens
        text, reasoning = valid_unicode(reply.text), valid_unicode(reply.reasoning)
        run.receive(call_id, replace(reply, text=text, reasoning=reasoning), model)
        if reply.finish == "broken":
            raise ThinkError(words.STREAM_BROKE)
        if reply.finish == "clipped":
            raise ThinkError(words.PROMPT_CLIPPED.format(n=reply.input_tokens))
        if reply.finish == "refused":
            self._raise_if_already_refused(call_id, model)
        if reply.tool_calls:
            self._started.remove(call_id)

    def _raise_if_already_refused(self, call_id: str, model: str) -> None:
        if refusal := self._run.recorder.refusal(call_id, model, self._run.digest(call_id)):
            self._run.engine.refuse(call_id)
            excerpt = shorten(refusal.text, 200) or "…"
            raise ThinkError(words.REFUSED.format(model=model, said=excerpt))

    async def _complete(self, call_id: str, has_begun: asyncio.Event) -> Reply:
        """Call the model, and make room for as long as the request is too long."""
        run = self._run

        def on_delta(delta: Delta) -> None:
            has_begun.set()
            # Until a reply ends, nothing tells its text from a remark before a tool call.
            if not request.tools:
                run.engine.stream(call_id, Delta(delta.kind, valid_unicode(delta.text)))
                self._flush()

        while True:
            history, read_limit = run.context.history, run.context.read_limit
            request = run.request(call_id, self._tools_for(call_id))
            if run.context.shortens_reads(run.engine, run.engine.waiting[call_id]):
                self._notify_once(words.READS_DROPPED)
            try:
                return await self._model.complete(request, on_delta)
            except ContextOverflowError as error:
                # A call beside this one may have made room already.
                if history is run.context.history and read_limit == run.context.read_limit:
                    self._make_room(call_id, error)
            except ImageRefusedError as error:
                if history is run.context.history:
                    self._drop_earlier_images(error)
            self._flush()

    def _tools_for(self, call_id: str) -> Sequence[Tool]:
        """The tools to offer a call."""
        if not (self._toolbox and self._run.engine.waiting[call_id].may_call_tools):
            return ()
        if not self._is_in_reserve:
            return self._toolbox.tools
        self._notify_once(words.TOOLS_WITHDRAWN.format(limit=self._options.max_calls))
        return ()

    def _make_room(self, call_id: str, error: ContextOverflowError) -> None:
        run, window = self._run, error.window or self._options.context_window
        # If the input alone is too large, leaving out other things cannot help.
        if not (self._may_split and fitting.is_too_large(run, window)):
            if fitting.halve_reads(run, call_id):
                return
            if turns := run.context.drop_oldest_turns():
                run.feed.add_notice(words.TURNS_DROPPED.format(n=turns))
                return
        if self._may_split and (room := fitting.smaller_room(run, call_id, window)):
            raise _InputTooLargeError(room)
        raise error

    def _notify_once(self, text: Text) -> None:
        if text not in self._notified:
            self._notified.add(text)
            self._run.feed.add_notice(text)

    def _drop_earlier_images(self, error: ImageRefusedError) -> None:
        """Drop the history's images. If it has none, raise an error that names this turn's."""
        if self._run.context.drop_images():
            self._run.feed.add_notice(words.IMAGES_DROPPED)
        elif names := [file.name for file in self._run.header.files if file.images]:
            cause = words.IMAGES_REFUSED.format(cause=error.text, names=COMMA.join(names))
            raise ImageRefusedError(cause) from None
        else:
            raise error

    def _flush(self, *, final: bool = False) -> None:
        for event in self._run.feed.poll(final=final):
            self._listener.emit(event)


def _is_cacheable(run: Run) -> bool:
    """Whether the text that the run's calls share is long enough for a provider to cache."""
    header = run.header
    if run.room:
        return False
    texts = [run.options.system or "", header.task, *(m.content for m in run.context.history)]
    size = len("".join(texts + [file.text for file in header.files]).encode(errors="replace"))
    return size >= _MIN_CACHEABLE_BYTES or any(file.images for file in header.files)
