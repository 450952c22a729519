"""Which server a model is on, when one source of options names another model than the last.

A prompt must never go to a server that was meant for another model, and headers, which can hold a
key, never to another server. Each function returns the option values that say where to go.
"""

import sys
from collections.abc import Mapping
from typing import Any

from think_different import models
from think_different.config import NamedModel
from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.locales import seats as words

Values = Mapping[str, Any]


def left_behind(layer: Values, below: Values) -> tuple[str, ...]:
    """The options in `below` that were meant for a server which `layer` leaves."""
    is_moved = layer.get("base_url") not in (None, below.get("base_url"))
    if models.names_its_host(str(layer.get("model", ""))):
        is_moved = is_moved or bool(below.get("base_url")) or layer["model"] != below.get("model")
    if is_moved:
        return ("server", "base_url", "headers")
    return ("server",) if layer.get("base_url") else ()


def refuse_second_address(name: str, named: Values, given: Values) -> None:
    """A named model has its own server and headers, so others that are given would go unused."""
    if name.casefold() in named and (given.get("base_url") or given.get("headers")):
        raise UsageError(words.HAS_ITS_SERVER.format(name=name))


def switch_to(name: str, options: Options, configured: Values) -> dict[str, Any]:
    """Choose another model. One that does not say where it runs is on the present one's server."""
    place: dict[str, Any] = {"model": name, "server": None}
    if name.casefold() in options.models:
        return place
    if name == configured.get("model"):
        return place | {
            "base_url": configured.get("base_url"),
            "headers": configured.get("headers", ()),
        }
    if models.names_its_host(name):
        return place | {"base_url": None, "headers": ()}
    present = options.server or str(options.model).casefold()
    if present in options.models and options.models[present].base_url:
        return place | {"server": present}
    return place


def return_to(
    stored: Values, options: Options, given: Values, configured: Values
) -> dict[str, Any]:
    """Go on with the model and the server of a stored run or chat, unless others were given."""
    from think_different.models.router import public_address

    name, address = given.get("model", stored["model"]), stored.get("base_url")
    refuse_second_address(name, options.models, given)
    if "base_url" in given or name.casefold() in options.models:
        return {"model": name}
    says_where_it_runs = models.names_its_host(name) or name == configured.get("model")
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
    """Choose a caller's own pydantic-ai model. Empty for anything else."""
    # Whoever holds one has imported the library, which is slow to load.
    library = sys.modules.get("pydantic_ai.models")
    if library is None or not isinstance(model, library.Model):
        return {}
    name = f"pydantic-ai:{model.model_name}"
    return {"model": name, "models": {name.casefold(): NamedModel(name, instance=model)}}
