"""Makes a run's requests: calls to a model, questions to the person, and checks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import assert_never

from think_different.errors import ContextOverflowError, ImageRefusedError, ThinkError
from think_different.harness.events import Error, Event, Notice, Result
from think_different.harness.model import Delta, Model, Reply
from think_different.harness.report import Stop
from think_different.harness.requests import AnyRequest, Ask, Call, Check, Gate, Verdict, numbered
from think_different.harness.run import Run
from think_different.harness.steering import AskLine, ask_at
from think_different.harness.tracing import span
from think_different.locales import COMMA, Text, checks, steering
from think_different.locales import harness as words
from think_different.text import shorten, valid_unicode

# About 1,024 tokens, below which providers cache nothing.
_CACHED_FROM_BYTES = 4096

Emit = Callable[[Event], None]
AskPerson = Callable[[Sequence[str]], Awaitable[Sequence[str]]]
"""Puts questions to the person, and returns the answers in their order."""
Judge = Callable[[str], Awaitable[Verdict]]
"""The person's check. It raises `ThinkError` if it cannot give a verdict."""


@dataclass(frozen=True, slots=True)
class Budget:
    """What a run may spend before it stops. A resume starts with a fresh allowance.

    A provider's cache can be read only once the reply that wrote it has begun. With `warms_cache`,
    calls on a long prompt wait for that, and do not all pay to write it. With
    `first_alone` they wait for its end, to see what it read.
    """

    calls: int = 100
    tokens: int | None = None
    seconds: float | None = None
    concurrency: int = 6
    warms_cache: bool = True
    first_alone: bool = False


async def drive(
    run: Run,
    model: Model,
    budget: Budget,
    emit: Emit,
    ask: AskPerson | None = None,
    judge: Judge | None = None,
    at_gate: AskLine | None = None,
) -> Result:
    """Drive a run until it finishes or stops. The last event is always its result."""
    about = {
        "think_different.run": run.id,
        "think_different.paradigm": run.spec.paradigm,
        "think_different.mode": run.spec.mode,
        "think_different.intensity": run.spec.intensity,
    }
    with span("think_different.run", {**about}) as attributes:
        driver = _Driver(run, model, budget, emit, ask, judge, at_gate)
        try:
            async with driver.clock:
                await driver.make_requests()
        except TimeoutError:
            driver.stop(words.OUT_OF_SECONDS.format(limit=budget.seconds))
        except asyncio.CancelledError:
            driver.stop(words.INTERRUPTED)
            raise
        finally:
            result = _conclude(run, emit)
            attributes["think_different.status"] = result.status
            attributes["think_different.calls"] = result.usage.calls
        return result


def _conclude(run: Run, emit: Emit) -> Result:
    try:
        run.save() if run.is_finished else run.save(run.result())
    except ThinkError as error:
        run.stop = run.stop or Stop(error.text, error)
    result = run.result()
    for event in run.events(final=True):
        emit(event)
    if result.error:
        again = f"{run.id} --check CMD" if run.spec.attempts else run.id
        resume = words.RESUME.format(run=again)[run.spec.language]
        can_resume = run.id and not run.is_finished
        emit(Error(text=f"{result.error}\n{resume}" if can_resume else result.error))
    emit(result)
    return result


class _Driver:
    def __init__(
        self,
        run: Run,
        model: Model,
        budget: Budget,
        emit: Emit,
        ask: AskPerson | None,
        judge: Judge | None,
        at_gate: AskLine | None,
    ) -> None:
        self._judge, self._at_gate = judge, at_gate
        self._has_named_the_sandbox = False
        self.clock = asyncio.timeout(budget.seconds)
        self._run, self._model, self._budget, self._emit, self._ask = run, model, budget, emit, ask
        self._started: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._calls = self._tokens = 0
        self._cache_written: asyncio.Event | None = None
        spec = run.spec
        shared = [spec.system or "", spec.task, *(m.content for m in run.history)]
        size = len("".join(shared + [f.text for f in spec.files]).encode(errors="replace"))
        is_cacheable = size >= _CACHED_FROM_BYTES or any(f.images for f in spec.files)
        self._waits_for_first = budget.first_alone or (budget.warms_cache and is_cacheable)

    def stop(self, reason: Text) -> None:
        self._run.stop = self._run.stop or Stop(reason)

    async def make_requests(self) -> None:
        """After a fault no request starts, but calls in flight are paid for and may finish."""
        try:
            while True:
                for request_id, request in self._run.ready.items():
                    if request_id not in self._started and self._may_start(request):
                        self._started.add(request_id)
                        self._tasks.add(asyncio.create_task(self._make(request_id, request)))
                self._flush()
                if self._run.pause and not self._run.stop:
                    await self._wait_at(self._run.pause.gate)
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

    def _may_start(self, request: AnyRequest) -> bool:
        if len(self._tasks) >= self._budget.concurrency:
            return False
        if isinstance(request, Call):
            if self._calls >= self._budget.calls:
                self.stop(words.OUT_OF_CALLS.format(limit=self._budget.calls))
            if self._budget.tokens is not None and self._tokens >= self._budget.tokens:
                self.stop(words.OUT_OF_TOKENS.format(limit=self._budget.tokens))
            self._calls += 1
        return self._run.stop is None

    async def _make(self, request_id: str, request: AnyRequest) -> None:
        try:
            match request:
                case Call():
                    await self._call_once_cached(request_id)
                case Ask():
                    await self._put(request)
                case Check():
                    self._run.receive_verdict(request_id, await self._verdict(request))
                case _:
                    assert_never(request)
        except ThinkError as error:
            self._run.stop = Stop(error.text, None if isinstance(request, Ask) else error)
            if isinstance(request, Call) and request_id in self._run.ready:
                self._run.fail(request_id)

    async def _verdict(self, check: Check) -> Verdict:
        if check.judge:
            return await asyncio.to_thread(check.judge, check.subject)
        if self._judge is None:
            raise ThinkError(checks.NOT_GIVEN)
        verdict = await self._judge(check.subject)
        if verdict.sandbox and not self._has_named_the_sandbox:
            self._has_named_the_sandbox = True
            notice = checks.IN_SANDBOX.format(name=verdict.sandbox)
            self._emit(Notice(text=notice[self._run.spec.language]))
        # An exit status of 0 is no pass of an answer that was not looked at.
        return verdict if verdict.read_the_answer else replace(verdict, passed=False)

    async def _put(self, ask: Ask) -> None:
        """Ask the person. With nobody there, go on."""
        with self._clock_stopped():
            answers = await self._ask(ask.questions) if self._ask else ()
        self._run.receive(ask.id, Reply(valid_unicode(numbered(answers))))

    async def _wait_at(self, gate: Gate) -> None:
        with self._clock_stopped():
            chosen = self._at_gate and await ask_at(gate, self._at_gate, self._run.spec.language)
        try:
            self.stop(steering.WAITING) if chosen is None else self._run.steer(chosen)
        except ThinkError as error:
            self._run.stop = Stop(error.text, error)

    @contextmanager
    def _clock_stopped(self) -> Iterator[None]:
        now, deadline = asyncio.get_running_loop().time, self.clock.when()
        left = deadline and deadline - now()
        self.clock.reschedule(None)
        yield
        self.clock.reschedule(left and now() + left)

    async def _call_once_cached(self, call_id: str) -> None:
        begun = asyncio.Event()
        if self._cache_written is None:
            self._cache_written = begun
        elif self._waits_for_first:
            await self._cache_written.wait()
        try:
            await self._call(call_id, begun)
        finally:
            begun.set()

    async def _call(self, call_id: str, begun: asyncio.Event) -> None:
        model = self._run.seat_of(call_id) or self._model.name
        self._stop_if_refused(call_id, model)
        self._run.begin(call_id, model)
        self._flush()
        about = {"think_different.call": call_id, "gen_ai.request.model": model}
        with span("think_different.call", {**about}) as attributes:
            reply = await self._complete(call_id, begun)
            attributes["gen_ai.usage.input_tokens"] = reply.input_tokens
            attributes["gen_ai.usage.output_tokens"] = reply.output_tokens
        self._tokens += reply.input_tokens + reply.output_tokens
        reply = replace(
            reply,
            text=valid_unicode(reply.text),
            reasoning=valid_unicode(reply.reasoning),
        )
        self._run.receive(call_id, reply, model)
        if reply.finish == "broken":
            raise ThinkError(words.STREAM_BROKE)
        if reply.finish == "clipped":
            raise ThinkError(words.PROMPT_CLIPPED.format(n=reply.input_tokens))
        if reply.finish == "refused":
            self._stop_if_refused(call_id, model)
        if reply.finish == "looked":
            self._started.remove(call_id)

    def _stop_if_refused(self, call_id: str, model: str) -> None:
        if refusal := self._run.refusal(call_id, model):
            raise ThinkError(
                words.REFUSED.format(model=model, said=shorten(refusal.text, 200) or "…")
            )

    async def _complete(self, call_id: str, begun: asyncio.Event) -> Reply:
        """Call the model, dropping the oldest turns for as long as the request is too long."""

        def on_delta(delta: Delta) -> None:
            begun.set()
            self._run.stream(call_id, Delta(delta.kind, valid_unicode(delta.text)))
            self._flush()

        while True:
            history = self._run.history
            try:
                return await self._model.complete(self._run.request(call_id), on_delta)
            except ContextOverflowError:
                # A call beside this one may have shortened the conversation already.
                if history is self._run.history:
                    if not (turns := self._run.forget_oldest()):
                        raise
                    dropped = words.TURNS_DROPPED.format(n=turns)
                    self._emit(Notice(text=dropped[self._run.spec.language]))
            except ImageRefusedError as error:
                if history is self._run.history:
                    self._leave_out_earlier_images(error)

    def _leave_out_earlier_images(self, error: ImageRefusedError) -> None:
        """One old image must not end a chat. One that goes with this turn is named instead."""
        if self._run.forget_images():
            self._emit(Notice(text=words.IMAGES_DROPPED[self._run.spec.language]))
        elif names := [file.name for file in self._run.spec.files if file.images]:
            cause = words.IMAGES_REFUSED.format(cause=error.text, names=COMMA.join(names))
            raise ImageRefusedError(cause) from None
        else:
            raise error

    def _flush(self) -> None:
        for event in self._run.events():
            self._emit(event)
