"""Makes a run's requests: calls to a model or a tool, questions to the person, and checks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import assert_never

from think_different.errors import ContextOverflowError, ThinkError, UsageError
from think_different.harness import fitting
from think_different.harness.budget import Budget
from think_different.harness.caller import Caller, FirstCall, InputTooLargeError
from think_different.harness.changes import Change
from think_different.harness.events import Error, Result
from think_different.harness.listener import Listener
from think_different.harness.model import Model, Reply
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
from think_different.harness.tools import Toolbox, ToolResult
from think_different.harness.tracing import Attributes, span
from think_different.locales import Text, checks, steering
from think_different.locales import harness as words
from think_different.text import valid_unicode

_NOT_RUN = ToolResult(note="This call was not run: the budget for tools is spent.", is_error=True)

Judge = Callable[[Check], Awaitable[Verdict]]
"""The person's check. It raises `ThinkError` if it cannot give a verdict."""


class Driver:
    """Drives one run until it finishes, fails or has spent its budget. `stop` then says why.

    `window` is the model's context in tokens, if that is known. `apply` is given the change of a
    run that is complete.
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
        apply: Callable[[Change], None] | None = None,
    ) -> None:
        self.stop: Stop | None = None
        self._run = run
        self._options = run.options
        self._listener = listener
        self._judge = judge
        self._apply = apply
        self._toolbox = toolbox
        self._window = window if may_split else None
        self._budget = Budget(run.options)
        self._caller = Caller(run, model, toolbox, self._budget, self._flush, first_call, may_split)
        self._started: set[str] = set()
        self._unfunded: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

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
        for notice in run.closing_notices:
            run.feed.add_notice(notice)
        if self._apply and result.status == "complete" and result.change and result.change.files:
            result = self._applied(result, self._apply)
        self._flush(final=True)
        if self.stop and self.stop.fault:
            self._listener.failed(self.stop.fault)
        if message := result.error:
            if run.id and not run.is_finished:
                message += f"\n{self._advice(run.id)[self._options.language]}"
            self._listener.emit(Error(text=message))
        self._listener.emit(result)
        return result

    def _applied(self, result: Result, apply: Callable[[Change], None]) -> Result:
        assert result.change
        try:
            apply(self._run.change)
        except ThinkError as error:
            refusal = {"status": "partial", "error": error.text[self._options.language]}
            return result.model_copy(update=refusal)
        change = result.change.model_copy(update={"applied": True})
        return result.model_copy(update={"change": change})

    def _advice(self, run_id: str) -> Text:
        """Say how to go on, with the flags that a journal does not keep."""
        header, arguments = self._run.header, [run_id]
        if header.access == "workspace":
            arguments.append("[--workspace DIR]" if header.rights == "edit" else "--workspace DIR")
        if header.rights != "read":
            arguments.append("--edit" if header.rights == "edit" else "--allow-commands")
        if self._run.context.failed_members:
            arguments.append("[--panel A,B]")
        if header.is_checked:
            arguments.append("--check CMD")
        if self.stop and isinstance(self.stop.fault, ContextOverflowError):
            return words.NEEDS_A_LARGER_MODEL
        return words.RESUME.format(run=" ".join(arguments))

    async def _fit_and_dispatch(self) -> None:
        """Make the requests. If the model refuses the input's size, start over in smaller parts."""
        run = self._run
        if self._window and run.engine.ready:
            fitting.fit_to(run, self._window)
        while True:
            if run.room and not run.is_finished:
                run.feed.add_notice(fitting.announcement(run))
                if run.expected_calls > self._options.max_calls:
                    run.feed.add_notice(words.PAST_THE_BUDGET.format(limit=self._options.max_calls))
            try:
                return await self._dispatch_requests()
            except InputTooLargeError as error:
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
            await self._caller.aclose()

    def _may_start(self, request: AnyRequest) -> bool:
        if len(self._tasks) >= self._options.concurrency:
            return False
        if isinstance(request, ToolRequest) and self._budget.is_in_reserve:
            self._unfunded.add(request.id)
        elif isinstance(request, Call | ToolRequest) and (reason := self._budget.spend_call()):
            self._halt(Stop(reason))
        return self.stop is None

    async def _dispatch(self, request_id: str, request: AnyRequest) -> None:
        try:
            match request:
                case Call():
                    await self._call(request_id)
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

    async def _call(self, call_id: str) -> None:
        may_look = self._run.engine.waiting[call_id].may_call_tools
        if may_look and self._run.header.access == "workspace" and self._toolbox is None:
            raise UsageError(words.NEEDS_THE_WORKSPACE)
        if await self._caller.call(call_id):
            self._started.remove(call_id)

    async def _use_tool(self, request: ToolRequest) -> None:
        if self._toolbox is None:
            raise UsageError(words.NEEDS_THE_WORKSPACE)
        if request.id in self._unfunded:
            self._run.receive_result(request.id, _NOT_RUN)
            return
        with span("think_different.tool", {"think_different.call": request.id}):
            result = await self._toolbox.use(request.call, request.copy)
        self._run.receive_result(request.id, result)

    async def _verdict(self, check: Check) -> Verdict:
        if check.judge:
            return await asyncio.to_thread(check.judge, check.subject)
        verdict = await self._judge(check)
        if verdict.sandbox:
            self._run.feed.add_notice_once(checks.IN_SANDBOX.format(name=verdict.sandbox))
            self._flush()
        return verdict.if_it_read_the_answer() if check.change is None else verdict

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

    def _flush(self, *, final: bool = False) -> None:
        for event in self._run.feed.poll(final=final):
            self._listener.emit(event)
