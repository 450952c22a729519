"""Decides which server a model is on, when a source of options changes the model.

A prompt must never go to a server that was meant for another model, and headers, which can hold a
key, never to another server.
"""

import sys
from collections.abc import Mapping
from typing import Any

from think_different.config import NamedModel
from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.locales import seats as words

Values = Mapping[str, Any]


def stale_options(layer: Values, below: Values) -> tuple[str, ...]:
    """Return the options in `below` that no longer apply, since `layer` changes the server."""
    is_moved = layer.get("base_url") not in (None, below.get("base_url"))
    if "model" in layer and _names_its_host(str(layer["model"])):
        is_moved = is_moved or bool(below.get("base_url")) or layer["model"] != below.get("model")
    if is_moved:
        return ("server", "base_url", "headers")
    return ("server",) if layer.get("base_url") else ()


def refuse_second_address(name: str, named: Values, given: Values) -> None:
    """Raise if an address or headers are given for a named model, which has its own."""
    if name.casefold() in named and (given.get("base_url") or given.get("headers")):
        raise UsageError(words.HAS_ITS_SERVER.format(name=name))


def switch_model(name: str, options: Options, given: Values, configured: Values) -> dict[str, Any]:
    """Return the options for another model. A name with no provider stays on the current server."""
    connection: dict[str, Any] = {"model": name, "server": None}
    if name.casefold() in options.models:
        return connection
    has_other_address = given.get("base_url") not in (None, configured.get("base_url"))
    if name == configured.get("model"):
        usual = given if has_other_address else {**configured, **given}
        return connection | {"base_url": usual.get("base_url"), "headers": usual.get("headers", ())}
    if _names_its_host(name):
        return connection | {"base_url": None, "headers": ()}
    if "base_url" in given and options.model == configured.get("model"):
        return connection
    current = options.server or str(options.model).casefold()
    if current in options.models and options.models[current].base_url:
        return connection | {"server": current}
    return connection


def restore_model(
    stored: Values, options: Options, given: Values, configured: Values
) -> dict[str, Any]:
    """Return the model and the server of a stored run or chat, unless others were given."""
    from think_different.models.router import public_address

    name, address = given.get("model", stored["model"]), stored.get("base_url")
    if "base_url" in given or name.casefold() in options.models:
        return {"model": name}
    says_where_it_runs = _names_its_host(name) or name == configured.get("model")
    if name != stored["model"] and (says_where_it_runs or not address):
        return {}
    # No login, key or header is stored. Those come from the config, if it has the server.
    if (server := stored.get("server") or stored["model"].casefold()) in options.models:
        return {"model": name, "server": server}
    if stored.get("server"):
        raise UsageError(words.SERVER_IS_GONE.format(name=server))
    if address == public_address(options.base_url) and (address or name == options.model):
        return {"model": name}
    return {"model": name, "base_url": address, "headers": given.get("headers", ())}


def from_python_object(model: object) -> dict[str, Any]:
    """Return the options for a caller's pydantic-ai model, or none for any other value."""
    # Whoever holds one has imported the library, which is slow to load.
    library = sys.modules.get("pydantic_ai.models")
    if library is None or not isinstance(model, library.Model):
        return {}
    name = f"pydantic-ai:{model.model_name}"
    return {"model": name, "models": {name.casefold(): NamedModel(name, instance=model)}}


def _names_its_host(name: str) -> bool:
    from think_different import models  # A command that names no model starts without it.

    return models.names_its_host(name)
