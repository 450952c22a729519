"""The table from a model's name to its backend. Importing this loads no client library."""

import os
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from think_different.config import LOCAL, NamedModel
from think_different.errors import UsageError
from think_different.harness.model import Model
from think_different.locales import Text
from think_different.locales import models as texts
from think_different.locales.agents import MEANT
from think_different.models import agents

OBJECT_PREFIX = "pydantic-ai"
# Ollama's `mistral:7b` is not a request for the hosted Mistral.
_OLLAMA_TAG = re.compile(
    r"(?i)(?:latest|instruct|text|chat|base|[vq]\d[\w.]*|\d[\d.x]*[bm])(?:-|$)"
)

OnStatus = Callable[[Text, float | None], None]
"""Receives a notice for the user, with the fraction done if it reports progress."""


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What a model can do through its backend. None means that only its server can tell."""

    tools: bool | None = None
    images: bool | None = None
    schema: bool | None = None
    context_tokens: int | None = None


class LazyModel(Model, Protocol):
    """A model that loads its library, connection or weights on first use."""

    @property
    def capabilities(self) -> Capabilities:
        """What the model can do. This may block on an import, unless `check` has run."""

    async def check(self) -> None:
        """Raise `ThinkError` if the model cannot be used. Sends and downloads nothing."""

    def warm(self) -> None:
        """Speed up the first call, from any thread. Sends, downloads and raises nothing."""

    async def load(self) -> None:
        """Do everything that would delay the first call, including any download."""


def ignore(status: Text, fraction: float | None) -> None:
    """An `OnStatus` that shows nothing."""


def open_named(named: NamedModel, on_status: OnStatus = ignore) -> LazyModel:
    """Check the name and address, or raise `UsageError`. Nothing loads until the first call."""
    from think_different.models.endpoint import KEY_VARIABLE

    variable = named.api_key_env
    if variable and variable != KEY_VARIABLE and not os.environ.get(variable, "").strip():
        raise UsageError(texts.MISSING_KEY.format(model=named.model, variable=variable))
    return _opener_for(named)(named, on_status)


def names_its_host(name: str) -> bool:
    """Whether a name alone says where its model runs, so that it needs no address."""
    if _opener_for(NamedModel(name)) is not _open_provider:
        return True
    provider, _, model = name.partition(":")
    return bool(model) and _may_be_provider(provider) and not _OLLAMA_TAG.match(model)


def is_agent(named: NamedModel) -> bool:
    return _opener_for(named) is _open_agent


def _open_object(named: NamedModel, on_status: OnStatus) -> LazyModel:
    from think_different.models.provider import ProviderModel, hosted_client

    if named.instance is None:
        raise UsageError(texts.OBJECT_IS_GONE.format(model=named.model))
    return ProviderModel(named, on_status, hosted_client)


def _open_server(named: NamedModel, on_status: OnStatus) -> LazyModel:
    from think_different.models.endpoint import Endpoint
    from think_different.models.provider import ProviderModel, server_client

    if named.model.strip() in ("", LOCAL):
        raise UsageError(texts.BASE_URL_NEEDS_MODEL)
    Endpoint.parse(named.base_url or "")
    return ProviderModel(named, on_status, server_client)


def _open_embedded(named: NamedModel, on_status: OnStatus) -> LazyModel:
    from think_different.models.local.model import LocalModel

    return LocalModel(named.model, on_status)


def _open_agent(named: NamedModel, on_status: OnStatus) -> LazyModel:
    from think_different.models.agents.model import AgentModel

    return AgentModel(named, on_status)


def _open_provider(named: NamedModel, on_status: OnStatus) -> LazyModel:
    from think_different.models.provider import ProviderModel, hosted_client

    provider, _, model = named.model.partition(":")
    if agent := agents.meant_by(named.model):
        raise UsageError(MEANT.format(name=named.model, agent=agent))
    if not model.strip():
        raise UsageError(texts.INCOMPLETE_NAME.format(name=named.model, how=texts.HOW_TO_NAME))
    if not _may_be_provider(provider):
        raise UsageError(texts.UNKNOWN_PROVIDER.format(provider=provider, how=texts.HOW_TO_NAME))
    return ProviderModel(named, on_status, hosted_client)


_Opener = Callable[[NamedModel, OnStatus], LazyModel]
# The first row that matches opens the model. The last row takes every other name.
_BACKENDS: list[tuple[Callable[[NamedModel], bool], _Opener]] = [
    (lambda named: named.model.startswith(f"{OBJECT_PREFIX}:"), _open_object),
    (lambda named: named.base_url is not None, _open_server),
    (lambda named: named.model.partition(":")[0] == LOCAL, _open_embedded),
    (lambda named: agents.is_agent(named.model), _open_agent),
    (lambda named: True, _open_provider),
]


def _opener_for(named: NamedModel) -> _Opener:
    return next(opener for matches, opener in _BACKENDS if matches(named))


def _may_be_provider(provider: str) -> bool:
    """Whether pydantic-ai seems to have this provider, by its file names: importing it is slow."""
    package = find_spec("pydantic_ai")
    if not (package and package.submodule_search_locations):
        return False
    folders = [str(Path(folder, "providers")) for folder in package.submodule_search_locations]
    words = provider.removeprefix("gateway/").split("-")
    names = (words[0], "_".join(words))
    return any(module.name in names for module in pkgutil.iter_modules(folders))
