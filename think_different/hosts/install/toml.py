"""Edits TOML as text, because tomlkit reorders the keys around a dotted or split table."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

import tomlkit

_BLANK = " \t\r\n"
_TOKEN = re.compile(
    r'(?s)[ \t\r\ufeff]+|#[^\n]*|("""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'
    r"|'''.*?'{3,5}|'[^']*'|[\w-]+|.)"
)


class _Member(NamedTuple):
    """A table header or a key-value pair, with its offsets in the text.

    `scope` is the table that it is written in, and `path` its full key. A header has no value.
    """

    scope: tuple[str, ...]
    path: tuple[str, ...]
    key_start: int
    value_start: int | None
    end: int
    comma: int | None


def loads(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        # TOML 1.1, in which an inline table may span lines.
        return tomlkit.parse(text.removeprefix("\ufeff")).unwrap()


def _members(
    text: str, span: tuple[int, int] | None = None, scope: tuple[str, ...] = ()
) -> Iterator[_Member]:
    """The members of a valid file, or of the inline table at `span`. Inner ones come first."""
    statements: list[list[re.Match[str]]] = [[]]
    commas = []
    depth = 0
    for token in _TOKEN.finditer(text, *(span or ())):
        if not depth and token[1] in ("\n", ","):
            statements.append([])
            if token[1] == ",":
                commas.append(token.start())
        elif token[1]:
            statements[-1].append(token)
            depth += (token[1] in "[{") - (token[1] in "]}")
    for statement in filter(None, statements):
        equals = next((n for n, token in enumerate(statement) if token[1] == "="), None)
        names = (token[1] for token in statement[:equals] if token[1] not in "[.]")
        keys = tuple(key for name in names for key in loads(f"{name} = 0"))
        key_start, end = statement[0].start(), statement[-1].end()
        if equals is None:
            scope = keys
            yield _Member(scope, scope, key_start, None, end, None)
            continue
        value_start = statement[equals + 1].start()
        if text[value_start] == "{":
            yield from _members(text, (value_start + 1, end - 1), scope + keys)
        comma = next((at for at in commas if at >= end), commas[-1] if commas else None)
        yield _Member(scope, scope + keys, key_start, value_start, end, comma)


def put(text: str, path: tuple[str, ...], value: object) -> str:
    """Set a key of a table, in the form that the file gives the table."""
    table = path[:-1]
    literal = tomlkit.item(value).as_string()
    newline = "\r\n" if "\r\n" in text else "\n"
    members = list(_members(text))
    for member in members:
        if member.path == path and member.value_start:
            return text[: member.value_start] + literal + text[member.end :]
    for parent in members:
        if parent.path not in (table, table[:1]):
            continue
        pair = f"{'.'.join(path[len(parent.path) :])} = {literal}"
        if parent.value_start:
            comma = ", " if any(member.scope == parent.path for member in members) else ""
            return text[: parent.value_start + 1] + pair + comma + text[parent.value_start + 1 :]
        if parent.path == table:
            rest = text[parent.end :].partition("\n")[0].removesuffix("\r")
            return text[: parent.end] + rest + newline + pair + text[parent.end + len(rest) :]
    for dotted in members:
        if dotted.path[: len(table)] == table and dotted.scope[: len(table)] != table:
            pair = f"{'.'.join(path[len(dotted.scope) :])} = {literal}"
            return text[: dotted.key_start] + pair + newline + text[dotted.key_start :]
    body = text.rstrip(_BLANK)
    section = f"[{'.'.join(table)}]{newline}{path[-1]} = {literal}"
    if not body.lstrip("\ufeff"):
        return body + section + newline + text[len(body) :]
    return body + newline * 2 + section + text[len(body) :]


def remove(text: str, table: tuple[str, ...]) -> str:
    """Take a table out, with the space that `put` gave it."""
    # From the end, so that a header outlasts the keys under it.
    while members := _members_in(text, table):
        text = _delete(text, members[-1])
    return text


def source(text: str, table: tuple[str, ...]) -> str:
    """A table's headers and pairs as they are written, one to a line."""
    members = _members_in(text, table)
    paths = {member.path for member in members if member.value_start}
    outermost = (member for member in members if member.scope not in paths)
    return "\n".join(text[member.key_start : member.end] for member in outermost)


def comments(text: str) -> list[str]:
    return [token[0].rstrip() for token in _TOKEN.finditer(text) if token[0].startswith("#")]


def _members_in(text: str, table: tuple[str, ...]) -> list[_Member]:
    return [member for member in _members(text) if member.path[: len(table)] == table]


def _delete(text: str, member: _Member) -> str:
    """Delete one member, with its comma or its line."""
    before, after = text[: member.key_start], text[member.end :]
    if (comma := member.comma) is not None and comma < member.key_start:
        return before[:comma] + before[comma + 1 :].removeprefix(" ") + after
    if comma is not None:
        return before + text[member.end : comma] + text[comma + 1 :].removeprefix(" ")
    if not (line_end := re.match(r"[ \t\r]*(\n|$)", after)):
        return before + after
    if not before.strip("\ufeff" + _BLANK):
        return before + after[line_end.end() :]
    return before.rstrip(_BLANK) + after
