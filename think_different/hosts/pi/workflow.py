"""A workflow that runs on Pi's model, with its progress shown there."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from think_different.harness.events import Chunk, Event, StepChanged
from think_different.harness.listener import Listener
from think_different.harness.model import Request
from think_different.hosts.pi.channel import Channel
from think_different.hosts.pi.model import PiModel
from think_different.locales import terminal as words
from think_different.markers import inert
from think_different.runs import runner
from think_different.text import shorten
from think_different.workspace.checks import Checker


class Workflow(Listener):
    """A run in a task of its own, as Pi's turn or as the tool call with the id `call`."""

    def __init__(self, run: runner.Run, model: PiModel, pi: Channel, call: str | None) -> None:
        self.run = run
        self.model = model
        self.first: Request | None = None
        self.thinking = self._shown = ""
        self._pi = pi
        self._call = call
        self._steps: dict[str, StepChanged] = {}
        # The check judges the project that the agent has changed.
        checker = replace(Checker.of(run.options), judges_project=True)
        # Pi reports a call only when it ends, so waiting for the cache would cost a whole wave.
        self.result = asyncio.create_task(
            runner.execute(
                run,
                self,
                model=model,
                checker=checker,
                first_call="alone" if model.own_turn else "with_the_rest",
            )
        )

    async def ask(self, questions: Sequence[str]) -> list[str]:
        return [await self.at_gate(question) or "" for question in questions]

    async def at_gate(self, menu: str) -> str | None:
        line: str | None = await self._pi.ask("input", title=inert(menu))
        return line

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

    def emit(self, event: Event) -> None:
        if isinstance(event, Chunk) and event.type == "thinking":
            self.thinking += event.text
        if isinstance(event, StepChanged):
            self._steps[event.id] = event
            self._pi.tell(
                "progress", lines=[*map(self._line, self._steps.values())], call=self._call
            )

    def _line(self, step: StepChanged) -> str:
        status = words.STATUSES[step.status][self.run.options.language]
        return inert(
            f"{words.MARKS[step.status]} {step.title} ({status}) "
            f" {shorten(step.gate or step.text, 70)}"
        ).rstrip()
