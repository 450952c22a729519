"""A workflow that runs on Pi's model, with its progress shown there."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from think_different.config import Settings
from think_different.harness.driver import AskPerson, Judge
from think_different.harness.events import Chunk, Event, StepChanged
from think_different.harness.model import Request
from think_different.harness.run import Run
from think_different.harness.steering import AskLine
from think_different.hosts.pi.model import PiModel
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.runs import turns
from think_different.text import shorten


class Workflow:
    def __init__(
        self,
        run: Run,
        model: PiModel,
        settings: Settings,
        show: Callable[[list[str]], None],
        ask: AskPerson,
        judge: Judge,
        at_gate: AskLine,
    ) -> None:
        self.model, self.run = model, run
        # Pi reports a call only when it ends, so waiting for the cache would cost a whole wave.
        budget = replace(turns.budget(settings), warms_cache=False, first_alone=model.own_turn)
        self.first: Request | None = None
        self.thinking = self._shown = ""
        self._show = show
        self._steps: dict[str, StepChanged] = {}
        self.result = asyncio.create_task(
            turns.carry_out(
                self.run,
                model,
                budget,
                self._on_event,
                ask,
                judge,
                at_gate if run.spec.steer else None,
            )
        )

    async def for_agent(self) -> Request | None:
        """Wait for the next call that is the agent's own, or with None for the run's end."""
        either: list[asyncio.Future[Any]] = [self.model.for_agent, self.result]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.result.done():
            self.result.result()
            return None
        self.first = self.first or self.model.for_agent.result()
        return self.model.for_agent.result()

    def not_yet_shown(self, thinking: str) -> str:
        """A checked turn spans several of Pi's messages, and each shows its own part."""
        shown, self._shown = self._shown, thinking.rstrip()
        return thinking.removeprefix(shown).strip() if shown else thinking

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Chunk) and event.type == "thinking":
            self.thinking += event.text
        if isinstance(event, StepChanged):
            self._steps[event.id] = event
            self._show([self._line(step) for step in self._steps.values()])

    def _line(self, step: StepChanged) -> str:
        status = words.STATUSES[step.status][self.run.spec.language]
        return inert(
            f"{words.MARKS[step.status]} {step.title} ({status}) "
            f" {shorten(step.gate or step.text, 70)}"
        ).rstrip()
