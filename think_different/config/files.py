"""Reads one config file. Whatever is wrong with it is a warning, and the rest applies."""

import difflib
import json
import re
from collections.abc import Callable
from pathlib import Path

from think_different.config.options import CONFIG_KEYS, Option
from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import config as words
from think_different.text import Decoded, decode, shorten

SIZE_LIMIT = 256 * 1024
_MAX_DEPTH = 40
_JSON5_LIMIT = 32 * 1024
_SPACE_OR_COMMENT = r"(?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?)"
_JSON5 = re.compile(
    rf"""(?x) (?P<key>[A-Za-z_$][\w$]*+)(?=\s*+:) | '(?P<quoted>[^'\\\n]*+)'
    | (?P<kept>"(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | [\w$]++ | /\*(?:[^*]|\*(?!/))*+\Z)
    | //[^\n]*+ | /\*(?:[^*]|\*(?!/))*+\*/ | ,(?={_SPACE_OR_COMMENT}*+[}}\]])"""
)

_SPELLINGS = {key.replace("_", ""): option for key, option in CONFIG_KEYS.items()}
_SPELLINGS |= {"paradigm": CONFIG_KEYS["startup"], "lang": CONFIG_KEYS["language"]}


class Pairs(list[tuple[str, object]]):
    """A JSON object as a list of its members, so that a repeated key is seen."""


def read_layer(
    path: Path,
    trusted: bool,
    validate: Callable[[Option, object, bool], object],
    warn: Callable[[Text], None],
) -> dict[str, object]:
    """Return the options that a file sets. A project's file is not `trusted`."""
    layer: dict[str, object] = {}
    try:
        decoded = read(path)
        pairs = parse(decoded.text)
    except UsageError as error:
        warn(words.FILE_IGNORED.format(path=path, cause=error.text))
        return layer
    if notice := decoded.notice(path):
        warn(notice)
    for spelling, value in pairs:
        if value is None or spelling == "$schema":
            continue
        try:
            option = option_named(spelling)
            if not trusted and option.scope.config != "project":
                raise UsageError(words.USER_ONLY.format(key=option.key))
            is_repeated = option.name in layer
            layer[option.name] = validate(option, value, trusted)
            if is_repeated:
                warn(words.REPEATED.format(path=path, key=option.key))
        except UsageError as error:
            warn(words.KEY_IGNORED.format(path=path, cause=error.text))
    return layer


def read(path: Path) -> Decoded:
    try:
        if not path.is_file():
            raise UsageError(words.A_FOLDER if path.is_dir() else words.NOT_A_FILE)
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise UsageError(words.UNREADABLE.format(cause=error.strerror)) from error
    if len(data) > SIZE_LIMIT:
        raise UsageError(words.TOO_LARGE)
    if (decoded := decode(data)) is None:
        raise UsageError(words.NOT_TEXT)
    return decoded


def parse(text: str) -> Pairs:
    try:
        parsed = _loads(text)
    except RecursionError as error:
        raise UsageError(words.TOO_DEEP) from error
    except ValueError as error:
        raise UsageError(
            words.SYNTAX.format(cause=str(error).replace("<string>:", "line "))
        ) from error
    if not isinstance(parsed, Pairs):
        raise UsageError(words.NOT_AN_OBJECT)
    if _is_deeper(parsed, _MAX_DEPTH):
        raise UsageError(words.TOO_DEEP)
    return parsed


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, list | tuple):
        return False
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in value)


def _loads(text: str) -> object:
    """Parse JSON5. The json5 library is 1,000 times slower, so it is a fallback for small files."""
    try:
        return json.loads(_JSON5.sub(_as_json, text).strip() or "{}", object_pairs_hook=Pairs)
    except ValueError:
        if len(text) > _JSON5_LIMIT:
            raise
    import json5

    return json5.loads(text, object_pairs_hook=Pairs)


def _as_json(token: re.Match[str]) -> str:
    """Rewrite a token of the common JSON5 syntax as JSON, keeping the line numbers."""
    if token["key"]:
        return f'"{token["key"]}"'
    if token["quoted"] is not None:
        return json.dumps(token["quoted"])
    return token["kept"] or "\n" * token[0].count("\n") + " "


def option_named(spelling: str) -> Option:
    """The option that a config key sets, in any letter case and with any separators."""
    folded = re.sub(r"[\s_-]", "", spelling.casefold())
    if folded in _SPELLINGS:
        return _SPELLINGS[folded]
    key = shorten(spelling, 60)
    if close := difflib.get_close_matches(folded[:60], _SPELLINGS, n=1):
        raise UsageError(words.MISSPELT_KEY.format(key=key, meant=_SPELLINGS[close[0]].key))
    raise UsageError(words.UNKNOWN_KEY.format(key=key, keys=COMMA.join(CONFIG_KEYS)))
