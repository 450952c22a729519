"""Background runs on the server's model. They outlive a request, as clients wait only a minute."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count

from think_different.config.options import Options
from think_different.harness.events import Event, StepChanged, ToolUsed
from think_different.harness.listener import Listener
from think_different.harness.report import Stop
from think_different.locales import Text, harness
from think_different.locales import mcp as words
from think_different.models.router import ModelRouter, OpenModels
from think_different.runs import runner
from think_different.tools import calls

ReportProgress = Callable[[float, float | None, str | None], Awaitable[None]]


class Background:
    """The runs that this server is driving, by id."""

    def __init__(self, options: Options, wait: float) -> None:
        self._wait = wait
        self._opened: OpenModels = {}
        self._runs: dict[str, _BackgroundRun] = {}
        self._router = ModelRouter(options, self._on_status, self._opened)

    async def wait_for(self, run: runner.Run, report: ReportProgress) -> calls.RunStatus:
        """Start the run or join it, and wait for as long as a client will."""
        assert run.id
        if (earlier := self._runs.get(run.id)) and earlier.task.cancelling():
            await asyncio.wait([earlier.task])  # It holds the run's lock until it has stopped.
        self._runs = {id_: other for id_, other in self._runs.items() if not other.task.done()}
        if run.id not in self._runs:
            self._runs[run.id] = _BackgroundRun(run, self._opened)
        active = self._runs[run.id]
        reporting = asyncio.create_task(active.report_to(report))
        try:
            await asyncio.wait([active.task], timeout=self._wait)
        except asyncio.CancelledError:
            active.task.cancel()
            raise
        finally:
            reporting.cancel()
        if active.task.done() and not active.task.cancelled():
            return calls.status_after(active.run, active.task.result())
        waited = words.STILL_RUNNING.format(seconds=self._wait)
        stop = Stop(waited if active.is_running else harness.INTERRUPTED)
        return calls.status_after(active.run, active.run.result(stop))

    async def aclose(self) -> None:
        tasks = [active.task for active in self._runs.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._router.aclose()

    def _on_status(self, status: Text, fraction: float | None) -> None:
        for active in self._runs.values():
            active.status(status, fraction)


class _BackgroundRun(Listener):
    """A run in a task of its own, with its latest progress message for the client."""

    def __init__(self, run: runner.Run, opened: OpenModels) -> None:
        self.run = run
        self.task = asyncio.create_task(runner.execute(run, self, opened=opened))
        self._latest = ""
        self._changed = asyncio.Event()

    @property
    def is_running(self) -> bool:
        return not (self.task.done() or self.task.cancelling())

    def status(self, text: Text, fraction: float | None) -> None:
        self._set_progress(text[self.run.options.language])

    def _set_progress(self, message: str) -> None:
        self._latest = message
        self._changed.set()

    async def report_to(self, report: ReportProgress) -> None:
        # Progress must rise, and gates and repairs leave the total unknown.
        for sent in count(1):
            await self._changed.wait()
            self._changed.clear()
            await report(sent, None, self._latest)

    def emit(self, event: Event) -> None:
        if isinstance(event, StepChanged):
            self._set_progress(event.gate or event.title)
        elif isinstance(event, ToolUsed):
            self._set_progress(event.text)
