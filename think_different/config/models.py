"""The `models` and `seats` settings, as people write them."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from think_different.config import LOCAL, NamedModel, values
from think_different.errors import UsageError
from think_different.locales import COMMA, config
from think_different.locales import seats as words
from think_different.text import shorten

_FIELDS = {each.name.replace("_", ""): each.name for each in fields(NamedModel)[:-1]}


def seats_of(value: object, name: str = "seats") -> dict[str, str]:
    """Read a mapping, or texts of the form `STEP=MODEL`."""
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        pairs = [each.replace("＝", "=").partition("=")[::2] for each in value]
    else:
        pairs = [*(_members(value) or {"": value}).items()] if value != {} else []
    for step, model in pairs:
        if not (isinstance(model, str) and model.strip() and str(step).strip()):
            raise values.refusal(name, f"{step}={model}".strip("="), words.A_SEAT)
    return {str(step).strip().casefold(): model.strip() for step, model in pairs}


def headers_of(value: object) -> tuple[tuple[str, str], ...]:
    """Read a mapping, or texts of the form `Name: value`."""
    headers = _members(value)
    if isinstance(value, list | tuple) and all(
        ":" in each for each in value if isinstance(each, str)
    ):
        headers = headers or dict(
            str(each).split(":", 1) for each in value if isinstance(each, str)
        )
    if headers is None or not all(
        isinstance(text, str) and re.fullmatch(r"(?a)[\w-]+:[ -~]*", f"{name}:{text}")
        for name, text in headers.items()
    ):
        raise UsageError(words.BAD_HEADERS)
    return tuple((name, text.strip()) for name, text in headers.items())


def named_of(value: object) -> dict[str, NamedModel]:
    """No refusal quotes an entry, since it may hold a secret."""
    if (members := _members(value)) is None:
        raise UsageError(words.NOT_MODELS)
    named = {}
    for name, entry in members.items():
        try:
            if name.strip().casefold() in ("", LOCAL) or ":" in name:
                raise UsageError(words.NAME_IS_TAKEN)
            named[name.strip().casefold()] = _named(entry)
        except UsageError as error:
            fault = words.BAD_MODEL.format(name=shorten(name, 40), cause=error.text)
            raise UsageError(fault) from error
    return named


def is_a_field(written: str) -> bool:
    return _field_named(written) is not None


def _field_named(written: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\s_-]", "", written.casefold()))


def _named(entry: object) -> NamedModel:
    given: dict[str, Any] = {}
    for written, value in (
        {"model": entry} if isinstance(entry, str) else _members(entry) or {}
    ).items():
        key = _field_named(written)
        if key is None:
            keys = COMMA.join(_FIELDS.values())
            raise UsageError(config.UNKNOWN_KEY.format(key=shorten(written, 40), keys=keys))
        if value is not None:
            given[key] = _field(key, value)
    if "model" not in given:
        raise UsageError(words.NEEDS_MODEL)
    return NamedModel(**given)


def _field(key: str, value: object) -> object:
    if key == "api_key_env":
        if not (isinstance(value, str) and re.fullmatch(r"\$?(?a:[A-Za-z_]\w*)", value.strip())):
            raise UsageError(words.NOT_A_VARIABLE)
        return value.strip().lstrip("$")
    if key == "headers":
        return headers_of(value)
    return values.check(key, value)


def _members(value: object) -> dict[str, Any] | None:
    """A config file's objects arrive as lists of pairs."""
    is_pairs = isinstance(value, list) and all(isinstance(each, tuple) for each in value)
    return dict(value) if is_pairs or isinstance(value, Mapping) else None  # type: ignore[call-overload]
