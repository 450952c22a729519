"""One budget and one concurrency limit, shared by all the models of an eval or a comparison."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from think_different import models
from think_different.config.options import Options
from think_different.errors import ThinkError
from think_different.harness.model import Delta, Reply, Request
from think_different.locales import Text, harness
from think_different.models.router import ModelRouter, OpenModels, close_all

LIMITS = ("max_calls", "max_tokens", "max_seconds")


@dataclass
class SharedBudget:
    """The limits on several runs together. Once one is reached, `spent` says which."""

    on_status: models.OnStatus = models.ignore
    concurrency: int = 6
    max_calls: int | None = None
    max_tokens: int | None = None
    max_seconds: float | None = None
    spent: Text | None = None
    _calls: int = 0
    _tokens: int = 0
    _opened: OpenModels = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(self.concurrency)

    def model(self, options: Options, temperature: float | None = None) -> "BudgetedModel":
        return BudgetedModel(self, ModelRouter(options, self.on_status, self._opened), temperature)

    async def check(self, all_options: Iterable[Options]) -> None:
        """Refuse a model with a wrong name or no key, before any call to the others."""
        for options in all_options:
            await self.model(options).router.check(whole_panel=True)

    async def call(
        self, router: ModelRouter, request: Request, on_delta: Callable[[Delta], None]
    ) -> Reply:
        async with self._slots:
            if self.max_calls and self._calls >= self.max_calls:
                self.spent = harness.OUT_OF_CALLS.format(limit=self.max_calls)
            if self.max_tokens and self._tokens >= self.max_tokens:
                self.spent = harness.OUT_OF_TOKENS.format(limit=self.max_tokens)
            if self.spent:
                raise ThinkError(self.spent)
            self._calls += 1
            await router.model_at(request.seat).load()
            began = time.monotonic()
            reply = await router.complete(request, on_delta)
            self._tokens += reply.input_tokens + reply.output_tokens
            return replace(reply, seconds=time.monotonic() - began)

    async def aclose(self) -> None:
        await close_all(self._opened)


@dataclass(frozen=True, slots=True)
class BudgetedModel:
    """A `Model` whose calls count against a shared budget, and are timed."""

    budget: SharedBudget
    router: ModelRouter
    temperature: float | None

    @property
    def name(self) -> str:
        return self.router.name

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        if self.temperature is not None:
            request = replace(request, temperature=self.temperature)
        return await self.budget.call(self.router, request, on_delta)

    async def aclose(self) -> None:
        """Do nothing: the budget owns the connections, and closes them."""
