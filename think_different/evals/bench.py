"""The models of an eval or a comparison, under one limit of calls at once and one budget."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from think_different import models
from think_different.config import Settings
from think_different.errors import ThinkError
from think_different.harness.driver import Budget
from think_different.harness.model import Delta, Reply, Request
from think_different.locales import Text, harness
from think_different.models.panel import Panel


class Bench:
    """If it `has_one_budget`, a flag's is for all its runs together, until it is `spent`."""

    def __init__(
        self, settings: Settings, on_status: models.OnStatus, has_one_budget: bool
    ) -> None:
        def flagged(key: str) -> float | None:
            is_shared = has_one_budget and settings.origins.get(key) == "flag"
            return getattr(settings, key) if is_shared else None

        self.most_calls, self._most_tokens = flagged("max_calls"), flagged("max_tokens")
        self.most_seconds = flagged("max_seconds")
        self.spent: Text | None = None
        self._calls = self._tokens = 0
        self._on_status = on_status
        self._gate = asyncio.Semaphore(settings.concurrency)
        self._panels: dict[tuple[str, str | None], Panel] = {}

    def model(self, settings: Settings, temperature: float | None = None) -> "_Seat":
        """Open the model that the settings choose, or refuse its name."""
        if (key := (settings.model, settings.base_url)) not in self._panels:
            self._panels[key] = Panel(settings, self._on_status)
        return _Seat(self, self._panels[key], temperature)

    def for_one_run(self, budget: Budget) -> Budget:
        """Lift the limits that are kept here, or a run that met one would count as failed."""
        return replace(
            budget,
            calls=Budget().calls if self.most_calls else budget.calls,
            tokens=None if self._most_tokens else budget.tokens,
            seconds=None if self.most_seconds else budget.seconds,
        )

    async def call(
        self, panel: Panel, request: Request, on_delta: Callable[[Delta], None]
    ) -> Reply:
        async with self._gate:
            if self.most_calls and self._calls >= self.most_calls:
                self.spent = harness.OUT_OF_CALLS.format(limit=self.most_calls)
            if self._most_tokens and self._tokens >= self._most_tokens:
                self.spent = harness.OUT_OF_TOKENS.format(limit=self._most_tokens)
            if self.spent:
                raise ThinkError(self.spent)
            self._calls += 1
            await panel.model(request.seat).load()
            began = time.monotonic()
            reply = await panel.complete(request, on_delta)
            self._tokens += reply.input_tokens + reply.output_tokens
            return replace(reply, seconds=time.monotonic() - began)

    async def aclose(self) -> None:
        for panel in self._panels.values():
            await panel.aclose()


@dataclass(frozen=True, slots=True)
class _Seat:
    bench: Bench
    panel: Panel
    temperature: float | None

    @property
    def name(self) -> str:
        return self.panel.name

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        if self.temperature is not None:
            request = replace(request, temperature=self.temperature)
        return await self.bench.call(self.panel, request, on_delta)

    async def aclose(self) -> None:
        pass
