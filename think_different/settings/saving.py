"""Changes one key of the user's own config file, and keeps every other byte of it."""

import os
from contextlib import suppress
from pathlib import Path

from think_different import models
from think_different.config import FILE_NAME, FILE_NAME_IN_PI, files, jsonc
from think_different.config.models import model_key
from think_different.config.options import CONFIG_KEYS
from think_different.config.places import own_folder, user_folder
from think_different.errors import UsageError
from think_different.locales import config as words
from think_different.settings.loading import load_settings, validate_in_file
from think_different.workspace.outputs import replace_file

_TABLES = ("models", "seats", "headers")


def own_file() -> Path:
    folder = user_folder()
    return folder / (FILE_NAME if folder == own_folder() else FILE_NAME_IN_PI)


def save(name: str, written: str | None) -> tuple[str, object, list[str]]:
    """Set `KEY` or `KEY.PART…`, or with None remove it.

    Returns the key, the value, and the other keys that were removed with it.
    """
    first, _, rest = name.partition(".")
    key = files.option_named(first).key
    if rest and key not in _TABLES:
        key = files.option_named(name).key
    parts = [key, *filter(None, _split_model_key(rest) if key == "models" else [rest])]
    value = None if written is None else _parse_value(parts, written)
    path = own_file()
    try:
        before = files.read(path).as_saved if os.path.lexists(path) else ""
        after = _edited(before, parts, value)
        edited = files.parse(after.lstrip("\ufeff"))
    except UsageError as error:
        raise UsageError(words.NOT_CHANGED.format(path=path, cause=error.text)) from error
    for other, new_value in edited if value is not None else ():
        if _key(other) == key:
            validate_in_file(CONFIG_KEYS[key], new_value, True)
    old = {_key(name): item for name, item in files.parse(before.lstrip("\ufeff"))}
    removed = [stale for stale in _stale_keys(key, value, old) if stale in old]
    for stale in removed:
        after = _edited(after, [stale], None)
    if after != before:
        replace_file(path, after.encode(), mode=0o600)
    return ".".join(parts), value, removed


def outranked_by(key: str) -> str | None:
    """The source that sets a key over the user's own file, such as a project's."""
    origin = load_settings().origins.get(CONFIG_KEYS[key].name) if key in CONFIG_KEYS else None
    return None if origin == str(own_file()) else origin


def _split_model_key(rest: str) -> list[str]:
    """Split `NAME.FIELD.PART`. The name may hold dots, as `qwen3.5` does."""
    parts = rest.split(".")
    at = next((n for n, part in enumerate(parts) if n and model_key(part)), len(parts))
    return [".".join(parts[:at]), *parts[at : at + 1], ".".join(parts[at + 1 :])]


def _stale_keys(key: str, value: object, old: dict[str | None, object]) -> list[str]:
    """Return the keys that belong to the old server. Its headers may hold a secret."""
    is_change = value != old.get(key) or (key == "model" and "base_url" in old)
    if is_change and key == "model" and models.names_its_host(str(value)):
        return ["base_url", "headers"]
    had_a_server = "base_url" in old or models.names_its_host(str(old.get("model")))
    return ["headers"] if is_change and key == "base_url" and had_a_server else []


def _parse_value(parts: list[str], written: str) -> object:
    if parts[0] not in _TABLES:
        value = validate_in_file(CONFIG_KEYS[parts[0]], written, True)
        return int(value) if isinstance(value, float) and value.is_integer() else value
    if not written.lstrip().startswith("{"):
        return written
    import json5

    try:
        return json5.loads(written)
    except ValueError as error:
        raise UsageError(words.SYNTAX.format(cause=error)) from error


def _edited(text: str, parts: list[str], value: object) -> str:
    """Set a key, or with None remove it, in any spelling. Of duplicates, the last one is set."""
    key, *rest = parts
    found = {name: item for name, item in files.parse(text.lstrip("\ufeff")) if _key(name) == key}
    spellings, parent = [*found], [*found.values()][-1] if found else None
    for n, part in enumerate(rest):
        members = dict(parent) if isinstance(parent, files.Pairs) else {}
        rest[n] = next((name for name in members if _fold_key(name) == _fold_key(part)), part)
        parent = members.get(rest[n])
    if value is not None:
        return jsonc.put(text, [(spellings or [key])[-1], *rest], value)
    for spelling in spellings:
        while (shorter := jsonc.remove(text, [spelling, *rest])) != text:
            text = shorter
    return text


def _fold_key(name: str) -> str:
    return name.casefold().replace("_", "")


def _key(written: str) -> str | None:
    with suppress(UsageError):
        return files.option_named(written).key
    return None
