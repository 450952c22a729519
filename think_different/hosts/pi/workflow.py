"""A workflow that runs on Pi's model, with its progress shown there."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from think_different.harness.events import Chunk, Event, StepChanged, ToolUsed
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
        self.first_request: Request | None = None
        self.thinking = self._shown = ""
        self._pi = pi
        self._call = call
        self._steps: dict[str, StepChanged] = {}
        self._tool_calls: dict[str, str] = {}  # The latest of each step.
        # The check judges the project that the agent has changed.
        checker = replace(Checker.of(run.options), judges_project=True)
        # Pi reports a call only when it ends, so sending one first to warm the cache is slow.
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

    async def next_agent_request(self) -> Request | None:
        """Wait for the next request that Pi's agent must answer. None if the run ends first."""
        either: list[asyncio.Future[Any]] = [self.model.agent_request, self.result]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self.result.done():
            self.result.result()
            return None
        self.first_request = self.first_request or self.model.agent_request.result()
        return self.model.agent_request.result()

    def not_yet_shown(self, thinking: str) -> str:
        """The thinking added since the last call. A checked turn spans several Pi messages."""
        shown, self._shown = self._shown, thinking.rstrip()
        return thinking.removeprefix(shown).strip() if shown else thinking

    def emit(self, event: Event) -> None:
        if isinstance(event, Chunk) and event.type == "thinking":
            self.thinking += event.text
        if isinstance(event, StepChanged):
            self._steps[event.id] = event
        if isinstance(event, ToolUsed):
            self._tool_calls[event.step] = event.text
        if isinstance(event, StepChanged | ToolUsed):
            self._pi.tell(
                "progress", lines=[*map(self._line, self._steps.values())], call=self._call
            )

    def _line(self, step: StepChanged) -> str:
        status = words.STATUSES[step.status][self.run.options.language]
        detail = step.gate or step.text or self._tool_calls.get(step.id, "")
        line = f"{words.MARKS[step.status]} {step.title} ({status})  {shorten(detail, 70)}"
        return inert(line).rstrip()
