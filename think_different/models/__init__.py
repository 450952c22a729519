"""Turn `--model` and `--base-url` into a model, without importing any client."""

import os
import pkgutil
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from think_different.config import LOCAL, NamedModel
from think_different.errors import UsageError
from think_different.harness.model import Model
from think_different.locales import Text
from think_different.locales import models as texts

# Ollama's `mistral:7b` is no request for the hosted Mistral.
_OLLAMA_TAG = re.compile(
    r"(?i)(?:latest|instruct|text|chat|base|[vq]\d[\w.]*|\d[\d.x]*[bm])(?:-|$)"
)

OnStatus = Callable[[Text, float | None], None]
"""Told what the model is waiting for, with the fraction done when that is known."""


class LazyModel(Model, Protocol):
    async def load(self) -> None:
        """Do now what would otherwise delay the first call."""
        ...


def ignore(status: Text, fraction: float | None) -> None:
    pass


def open_model(
    name: str, base_url: str | None = None, *, on_status: OnStatus = ignore
) -> LazyModel:
    from think_different.models.endpoint import KEY_VARIABLE

    return open_named(NamedModel(name, base_url, KEY_VARIABLE if base_url else None), on_status)


def open_named(named: NamedModel, on_status: OnStatus = ignore) -> LazyModel:
    """Check the name and address, or raise `UsageError`. Nothing loads until the first call."""
    from think_different.models.endpoint import KEY_VARIABLE, Endpoint
    from think_different.models.provider import ProviderModel

    name, base_url, variable = named.model, named.base_url, named.api_key_env
    if variable and variable != KEY_VARIABLE and not os.environ.get(variable, "").strip():
        raise UsageError(texts.MISSING_KEY.format(model=name, variable=variable))
    if base_url is not None:
        if name.strip() in ("", LOCAL):
            raise UsageError(texts.BASE_URL_NEEDS_MODEL)
        Endpoint.parse(base_url)
        return ProviderModel(named, on_status)
    provider, _, model = name.partition(":")
    if provider == LOCAL:
        from think_different.models.local.model import LocalModel

        return LocalModel(name, on_status)
    if not model.strip():
        raise UsageError(texts.INCOMPLETE_NAME.format(name=name, how=texts.HOW_TO_NAME))
    if not _may_be_provider(provider):
        raise UsageError(texts.UNKNOWN_PROVIDER.format(provider=provider, how=texts.HOW_TO_NAME))
    return ProviderModel(named, on_status)


def names_its_host(name: str) -> bool:
    """Whether a name is the embedded model's or a provider's, and so needs no address."""
    provider, _, model = name.partition(":")
    return provider == LOCAL or (
        bool(model) and _may_be_provider(provider) and not _OLLAMA_TAG.match(model)
    )


def _may_be_provider(provider: str) -> bool:
    """Judge by pydantic-ai's file names, as importing it is slow. The first call checks fully."""
    package = find_spec("pydantic_ai")
    folders = (package and package.submodule_search_locations) or []
    modules = pkgutil.iter_modules([str(Path(folder, "providers")) for folder in folders])
    words = provider.removeprefix("gateway/").split("-")
    return any(module.name in (words[0], "_".join(words)) for module in modules)
