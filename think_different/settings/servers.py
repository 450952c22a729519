"""Which server a model is on, when one source of options names another model than the last.

A prompt must never go to a server that was meant for another model, and headers, which can hold a
key, never to another server. Each function returns the option values that say where to go.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from think_different import models
from think_different.config import NamedModel
from think_different.config.options import Options

Values = Mapping[str, Any]


def left_behind(layer: Values, below: Values) -> tuple[str, ...]:
    """The options in `below` that were meant for a server which `layer` leaves."""
    is_moved = layer.get("base_url") not in (None, below.get("base_url"))
    if models.names_its_host(str(layer.get("model", ""))):
        is_moved = is_moved or bool(below.get("base_url")) or layer["model"] != below.get("model")
    return ("base_url", "headers") if is_moved else ()


def switch_to(name: str, options: Options) -> dict[str, Any]:
    """Make a second model the chosen one."""
    from think_different.models.router import chosen, resolve

    model = resolve(name, options)
    place = {"model": name, "base_url": model.base_url, "headers": model.headers}
    if model.base_url in (None, options.base_url) and chosen(options.changed(**place)) == model:
        return place
    return {"model": name, "models": {**options.models, name.casefold(): model}}


def return_to(
    stored: str, address: str | None, options: Options, given: Values, configured: Values
) -> dict[str, Any]:
    """Go on with the model and the server of a stored run or chat, unless others were given."""
    from think_different.models.router import public_address

    name = given.get("model", stored)
    if "base_url" in given or name.casefold() in options.models:
        return {"model": name}
    says_where_it_runs = models.names_its_host(name) or name == configured.get("model")
    if name != stored and (says_where_it_runs or not address):
        return {}
    # No login, key or header is stored. Those come from the config, if it has the server.
    if address == public_address(options.base_url) and (address or name == options.model):
        return {"model": name}
    for named in options.models.values():
        if address and address == public_address(named.base_url):
            there = replace(named, model=name, effort=None)
            return {"model": name, "models": {**options.models, name.casefold(): there}}
    return {"model": name, "base_url": address, "headers": given.get("headers", ())}


def from_python_object(model: object) -> dict[str, Any]:
    """Choose a caller's own pydantic-ai model. Empty for anything else."""
    # Whoever holds one has imported the library, which is slow to load.
    library = sys.modules.get("pydantic_ai.models")
    if library is None or not isinstance(model, library.Model):
        return {}
    name = f"pydantic-ai:{model.model_name}"
    return {"model": name, "models": {name.casefold(): NamedModel(name, instance=model)}}
