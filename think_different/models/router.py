"""Routes a run's requests to the main model, or to a seat: a model assigned to one step."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from think_different import models
from think_different.config import LOCAL, NamedModel
from think_different.config.options import Options
from think_different.errors import ThinkError, UsageError
from think_different.harness.model import Delta, Reply, Request
from think_different.locales import models as texts
from think_different.models.endpoint import KEY_VARIABLE, Endpoint
from think_different.models.tagged import split_reasoning

OpenModels = dict[NamedModel, models.LazyModel]


def chosen(options: Options) -> NamedModel:
    """The main model, which takes every step with no seat."""
    name = options.model or LOCAL
    if named := options.models.get(name.casefold()):
        return named
    if options.server:
        return replace(options.models[options.server], model=name, effort=None)
    key = KEY_VARIABLE if options.base_url else None
    return NamedModel(name, options.base_url, key, options.headers, timeout=options.timeout)


def resolve(name: str, options: Options) -> NamedModel:
    """Resolve a model's name. One that does not say where it runs is on the main model's server."""
    if named := options.models.get(name.casefold()):
        return named
    main = chosen(options)
    if name == options.model != LOCAL:
        return main
    if not models.names_its_host(name):
        if main.base_url:
            return replace(main, model=name, effort=None)
        if options.base_url:
            return chosen(options.changed(model=name, server=None))
    return NamedModel(name, timeout=options.timeout)


def agents_in(options: Options) -> list[str]:
    """Those of the options' models that are the person's own agents."""
    others = (resolve(name, options) for name in (*options.seats.values(), *options.panel))
    return [named.model for named in (chosen(options), *others) if models.is_agent(named)]


def public_address(base_url: str | None) -> str | None:
    """An address without its login and its query, which is safe to store."""
    return Endpoint.parse(base_url).url if base_url else None


async def close_all(opened: OpenModels) -> None:
    for model in opened.values():
        await model.aclose()


class ModelRouter:
    """A `Model` that sends each request to its step's seat, or else to the main model.

    Making one refuses a wrong name, and loads nothing. Routers may share their `opened` models.
    """

    def __init__(
        self,
        options: Options,
        on_status: models.OnStatus = models.ignore,
        opened: OpenModels | None = None,
    ) -> None:
        self._options = options
        self._on_status = on_status
        self._opened = {} if opened is None else opened
        self._models = [self.model_at(seat) for seat in (None, *options.seats.values())]
        self._members = [*map(self.model_at, options.panel)]
        for model in (
            (*self._models, *self._members) if options.workspace or options.allow_commands else ()
        ):
            if model.capabilities.tools is False:
                raise UsageError(texts.NO_TOOLS.format(model=model.name))

    @property
    def name(self) -> str:
        return str(self._options.model) if self._options.has_named_model else self._models[0].name

    def model_at(self, seat: str | None) -> models.LazyModel:
        if (named := self._resolve(seat)) not in self._opened:
            self._opened[named] = models.open_named(named, self._on_status)
        return self._opened[named]

    async def check(self, *, whole_panel: bool = False) -> None:
        """Refuse a model that lacks its key now, before the steps ahead of it are paid for.

        A panel's member is checked only for `whole_panel`, since a run can go on without it.
        """
        others = [model for model in self._models if model not in self._members]
        for model in [*others, *self._members] if whole_panel else others:
            try:
                await model.check()
            except ThinkError as error:
                raise UsageError(error.text) from None

    async def context_window(self) -> int | None:
        """The main model's context in tokens, if its metadata gives it."""
        return await asyncio.to_thread(lambda: self._models[0].capabilities.context_tokens)

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        if effort := self._resolve(request.seat).effort:
            request = replace(request, effort=effort)
        call = partial(self.model_at(request.seat).complete, request)
        return await split_reasoning(call, on_delta, self._options.reasoning_tags)

    async def aclose(self) -> None:
        await close_all(self._opened)

    def _resolve(self, seat: str | None) -> NamedModel:
        return resolve(seat, self._options) if seat else chosen(self._options)
