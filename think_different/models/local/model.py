"""The embedded model behind the harness's `Model` protocol."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from think_different.errors import ImageRefusedError, ModelError
from think_different.harness.model import Delta, Message, Reply, Request
from think_different.locales import Text
from think_different.locales import local as strings
from think_different.locales.models import NO_TOOLS
from think_different.models import Capabilities, OnStatus
from think_different.models.local.blanks import Form
from think_different.models.local.cache import gguf_path
from think_different.models.local.forms import FormFiller, Sampling, form_tokens, shrink
from think_different.models.local.names import DEFAULT, parse_name
from think_different.models.local.runtime import CONTEXT_TOKENS, Runtime, import_llama, load
from think_different.models.local.steps import form_for, notes_for

if TYPE_CHECKING:
    from think_different.models.local.client import RuntimeClient

_DEFAULT_TOKENS = 700
_DEFAULT_TEMPERATURE = 0.3
_SHORTEST_REPLY = 16
# From this many parameters up, a model follows a format without a form.
_LARGE_MODEL = 2_800_000_000
_REPEAT_PENALTIES = {
    "repeat_penalty": 1.08,
    "repeat_last_n": 128,
    "dry_multiplier": 0.6,
    "dry_allowed_length": 3,
    "dry_penalty_last_n": 256,
    # A number must be free to be repeated: penalised, 0.03 comes out as 0.OO3.
    "dry_sequence_breakers": [*'\n:"*0123456789'],
}


class _AbandonedError(Exception):
    """Stops a download or a conversion that nobody is waiting for any more."""


class LocalModel:
    """A `LazyModel` that runs in this process, and is downloaded on first use."""

    def __init__(self, name: str, on_status: OnStatus) -> None:
        self.name = name
        self._source = parse_name(name)
        self._warns_of_chinese = self._source == DEFAULT or "smollm2" in name.lower()
        self._on_status = on_status
        self._loading = threading.Lock()
        self._runtime: Runtime | None = None

    @property
    def capabilities(self) -> Capabilities:
        # A model that was trained on less context says so only once it is loaded.
        context = self._runtime.context if self._runtime else CONTEXT_TOKENS
        return Capabilities(tools=False, images=False, schema=True, context_tokens=context)

    async def check(self) -> None:
        await asyncio.to_thread(import_llama)
        if isinstance(self._source, Path):
            gguf_path(self.name, self._on_status)

    def warm(self) -> None:
        """Do nothing: there may be gigabytes to download, and loading pauses every thread."""

    async def load(self) -> None:
        await self._loaded_runtime()

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        if request.tools:
            raise ModelError(NO_TOOLS.format(model=self.name))
        if any(message.images for message in request.messages):
            raise ImageRefusedError(strings.NO_IMAGES)
        # Said before any download, so that the user can stop and choose another model.
        if self._warns_of_chinese and request.job and _is_chinese(request.job.task):
            self._warns_of_chinese = False
            self._on_status(strings.ENGLISH_ONLY, None)
        runtime = await self._loaded_runtime()
        from think_different.models.local.client import connect

        pieces: list[str] = []

        def write(text: str) -> None:
            pieces.append(text)
            on_delta(Delta("text", text))

        temperature = _DEFAULT_TEMPERATURE if request.temperature is None else request.temperature
        messages, form = _messages_and_form(request, runtime)
        async with connect(runtime) as client:
            prompt = await client.prompt(messages)
            room = runtime.context - len(prompt) - 1
            form = shrink(form, min(room, request.max_tokens or room))
            if room < max(_SHORTEST_REPLY, form_tokens(form)):
                raise client.overflow()
            tokens = form_tokens(form) or min(room, request.max_tokens or _DEFAULT_TOKENS)
            async with runtime.slots.hold(prompt, len(prompt) + tokens) as slot:
                if form:
                    generate = partial(_generate_blank, client, prompt, slot)
                    await FormFiller(generate, write, temperature).fill(form)
                else:
                    options = {"id_slot": slot, "n_predict": tokens, "temperature": temperature}
                    await _write_freely(client, prompt, options, request.schema, write)
        return Reply(
            "".join(pieces),
            finish="cut" if client.was_cut and not form else "stop",
            input_tokens=len(prompt),
            output_tokens=client.output_tokens,
            cost=0.0,
        )

    async def aclose(self) -> None:
        """Do nothing: no connection outlives its call, and the runtime stays loaded."""

    def _load_blocking(self, on_status: OnStatus) -> Runtime:
        with self._loading:
            if self._runtime is None:
                # First, so that a runtime that cannot start does not cost a download.
                import_llama()
                self._runtime = load(gguf_path(self.name, on_status))
                if self._source == DEFAULT:
                    self._on_status(strings.SMALL_DEFAULT, None)
            return self._runtime

    async def _loaded_runtime(self) -> Runtime:
        if self._runtime:
            return self._runtime
        outcome: Future[Runtime] = Future()
        outcome.set_running_or_notify_cancel()
        abandoned = threading.Event()

        def report(text: Text, fraction: float | None) -> None:
            if abandoned.is_set():
                raise _AbandonedError
            self._on_status(text, fraction)

        def work() -> None:
            try:
                outcome.set_result(self._load_blocking(report))
            except Exception as error:
                outcome.set_exception(error)

        # A daemon, where `asyncio.to_thread` would hold up the exit until the download ended.
        threading.Thread(target=work, daemon=True).start()
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            abandoned.set()


def _messages_and_form(request: Request, runtime: Runtime) -> tuple[tuple[Message, ...], Form]:
    """A small model gets a form to fill, and often a shorter prompt. An empty form is none."""
    call, job = request.call, request.job
    if not (call and job) or request.is_repair or request.schema is not None:
        return request.messages, ()
    if not needs_form(request, runtime.parameters, runtime.is_smollm):
        return request.messages, ()
    form, cue = form_for(call, job)
    if cue is None:
        return request.messages, form
    short = "\n\n".join(filter(None, (job.files + job.task, notes_for(call), cue)))
    return (*request.messages[:-1], Message("user", short)), form


def _is_chinese(task: str) -> bool:
    """Whether a task is mainly Chinese, rather than English that quotes a word or two."""
    sample = task[:2000]
    return len(regex.findall(r"\p{Han}", sample)) > len(regex.findall(r"\p{Latin}+", sample))


def needs_form(request: Request, parameters: int, is_smollm: bool) -> bool:
    """Whether to use a form. Its English would hinder a model that knows the task's language."""
    if parameters >= _LARGE_MODEL:
        return False
    if is_smollm or not request.messages:
        return True
    # Words against characters, since a step's English instructions surround the person's task.
    last = request.messages[-1].content[:100_000]
    latin_words = len(regex.findall(r"\p{Latin}+", last))
    other_letters = len(regex.findall(r"[^\P{L}\p{Latin}]", last))
    return other_letters * 2 <= latin_words


async def _generate_blank(
    client: "RuntimeClient", prompt: list[int], slot: int, reply: str, sampling: Sampling
) -> AsyncGenerator[str, None]:
    stream = client.generate(
        prompt + await client.tokenize(reply),
        id_slot=slot,
        n_predict=sampling.tokens,
        grammar=sampling.grammar,
        temperature=sampling.temperature,
        **(_REPEAT_PENALTIES if sampling.avoid_repeats else {}),
    )
    async with aclosing(stream):
        async for piece in stream:
            yield piece


async def _write_freely(
    client: "RuntimeClient",
    prompt: list[int],
    options: Mapping[str, object],
    schema: Mapping[str, object] | None,
    write: Callable[[str], None],
) -> None:
    """Write a reply with no form, under the schema if llama.cpp can make a grammar of it."""
    constraint = {} if schema is None else {"json_schema": dict(schema)}
    try:
        async with aclosing(client.generate(prompt, **options, **constraint)) as stream:
            async for piece in stream:
                write(piece)
    except ModelError:
        if schema is None or client.output_tokens:
            raise
        await _write_freely(client, prompt, options, None, write)
