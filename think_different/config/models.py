"""Parsers for the options `models`, `seats`, `panel` and `headers`, as people write them."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationInfo

from think_different.config import LOCAL, Effort, NamedModel, values
from think_different.errors import UsageError
from think_different.locales import COMMA, config
from think_different.locales import seats as words
from think_different.locales.panel import A_PANEL
from think_different.text import shorten

# The keys of a named model in a config file, with their types.
_KEYS: dict[str, Any] = {
    "model": values.Words,
    "base_url": values.Words,
    "api_key_env": None,
    "headers": None,
    "effort": Effort,
    "timeout": values.Seconds,
}


def parse_seats(value: object, info: ValidationInfo) -> dict[str, str]:
    """Read a mapping, or texts of the form `STEP=MODEL`."""
    pairs: list[tuple[object, object]]
    if isinstance(value, list | tuple) and all(isinstance(text, str) for text in value):
        pairs = [text.replace("＝", "=").partition("=")[::2] for text in value]
    elif (members := _as_mapping(value)) is not None:
        pairs = [*members.items()]
    else:
        pairs = [("", value)]
    seats = {}
    for step, model in pairs:
        if not (isinstance(model, str) and model.strip() and str(step).strip()):
            label = info.context or "seats"
            raise values.refusal(label, f"{step}={model}".strip("="), words.A_SEAT)
        seats[str(step).strip().casefold()] = model.strip()
    return seats


def parse_panel(value: object, info: ValidationInfo) -> tuple[str, ...]:
    """Read a list of names, or a text with commas between them."""
    texts = [value] if isinstance(value, str) else value
    if isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts):
        names = [name.strip() for text in texts for name in re.split("[,，]", text)]
        members = tuple(filter(None, names))
        if not texts or (members[1:] and len({*map(str.casefold, members)}) == len(members)):
            return members
        value = ",".join(texts)
    raise values.refusal(info.context or "panel", value, A_PANEL)


def parse_headers(value: object) -> tuple[tuple[str, str], ...]:
    """Parse a mapping, or texts of the form `Name: value`. An error never quotes a value."""
    if isinstance(value, list | tuple) and all(isinstance(v, str) and ":" in v for v in value):
        value = dict(text.split(":", 1) for text in value)
    headers = _as_mapping(value)
    if headers is None or not all(
        isinstance(text, str) and re.fullmatch(r"(?a)[\w-]+:[ -~]*", f"{name}:{text}")
        for name, text in headers.items()
    ):
        raise UsageError(words.BAD_HEADERS)
    return tuple((name, text.strip()) for name, text in headers.items())


def parse_models(value: object) -> dict[str, NamedModel]:
    """Parse the named models. An error never quotes an entry, since it may hold a secret."""
    if (members := _as_mapping(value)) is None:
        raise UsageError(words.NOT_MODELS)
    models = {}
    for name, entry in members.items():
        try:
            if str(name).strip().casefold() in ("", LOCAL) or ":" in str(name):
                raise UsageError(words.NAME_IS_TAKEN)
            models[str(name).strip().casefold()] = _parse_model(entry)
        except UsageError as error:
            fault = words.BAD_MODEL.format(name=shorten(str(name), 40), cause=error.text)
            raise UsageError(fault) from error
    return models


def model_key(spelling: str) -> str | None:
    """The key of a named model that a word spells, in any letter case and with any separators."""
    folded = re.sub(r"[\s_-]", "", spelling.casefold())
    return next((key for key in _KEYS if key.replace("_", "") == folded), None)


def _parse_model(entry: object) -> NamedModel:
    members = {"model": entry} if isinstance(entry, str) else _as_mapping(entry) or {}
    fields: dict[str, Any] = {}
    for spelling, value in members.items():
        if (key := model_key(str(spelling))) is None:
            unknown = shorten(str(spelling), 40)
            raise UsageError(config.UNKNOWN_KEY.format(key=unknown, keys=COMMA.join(_KEYS)))
        if value is not None:
            fields[key] = _parse_field(key, value)
    if "model" not in fields:
        raise UsageError(words.NEEDS_MODEL)
    return NamedModel(**fields, has_own_timeout="timeout" in fields)


def _parse_field(key: str, value: object) -> object:
    if key == "api_key_env":
        if not (isinstance(value, str) and re.fullmatch(r"\$?(?a:[A-Za-z_]\w*)", value.strip())):
            raise UsageError(words.NOT_A_VARIABLE)
        return value.strip().lstrip("$")
    if key == "headers":
        return parse_headers(value)
    return values.validate(_KEYS[key], key, value, key)


def _as_mapping(value: Any) -> dict[str, Any] | None:
    """Convert a mapping, or a config file's list of pairs, to a dict. Otherwise return None."""
    is_pairs = isinstance(value, list | tuple) and all(
        isinstance(pair, tuple) and len(pair) == 2 for pair in value
    )
    return dict(value) if is_pairs or isinstance(value, Mapping) else None
