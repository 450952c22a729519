"""What installing does to each kind of file, and how that is undone. None stands for no file."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import tomlkit
from tomlkit.exceptions import TOMLKitError

from think_different.config import jsonc
from think_different.errors import UsageError
from think_different.locales import install as words

NAME = "think-different"
_OURS = ("mcp_servers", NAME)
_EVENT = ("hooks", "UserPromptSubmit")
_BLANK = " \t\r\n"
_TOML_TOKEN = re.compile(
    r'(?s)[ \t\r\ufeff]+|#[^\n]*|("""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'
    r"|'''.*?'{3,5}|'[^']*'|[\w-]+|.)"
)


class Edit(Protocol):
    @property
    def path(self) -> Path: ...

    def apply(self, text: str | None) -> str | None: ...

    def undo(self, text: str | None) -> str | None: ...


@dataclass(frozen=True, slots=True)
class OwnFile:
    """A file that is all ours. One that has its name and never mentions us is the user's."""

    path: Path
    content: str

    def apply(self, text: str | None) -> str | None:
        if text is not None and not self._is_ours(text):
            raise UsageError(words.NOT_OURS)
        return self.content

    def undo(self, text: str | None) -> str | None:
        return None if text is None or self._is_ours(text) else text

    def _is_ours(self, text: str) -> bool:
        return NAME in text or NAME in self.path.name or NAME in self.path.parts[-3:-1]


@dataclass(frozen=True, slots=True)
class JsonServer:
    """`defaults` are the keys of our entry for which a value of the user's own stands."""

    path: Path
    table: str
    entry: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict)

    def apply(self, text: str | None) -> str | None:
        after, ours = text or "", (self.table, NAME)
        present = _at(jsonc.loads(after), ours, dict) or {}
        updates = _updates(self.entry, self.defaults, present)
        for key in reversed(updates):
            after = jsonc.put(after, (*ours, key), updates[key])
        return _checked(jsonc.loads, text, after, self.table, present | updates)

    def undo(self, text: str | None) -> str | None:
        after, ours = text or "", (self.table, NAME)
        while _at(jsonc.loads(after), ours, dict) is not None:
            after = jsonc.remove(after, ours)
        return _checked(jsonc.loads, text, after, self.table, None)


@dataclass(frozen=True, slots=True)
class TomlServer:
    """Edits the text, as tomlkit moves the keys around a dotted or split table that it changes."""

    path: Path
    entry: dict[str, Any]
    defaults: dict[str, Any]

    def apply(self, text: str | None) -> str | None:
        after = text or ""
        present = _at(toml_loads(after), _OURS, dict) or {}
        updates = _updates(self.entry, self.defaults, present)
        for key in reversed(updates):
            after = _toml_put(after, (*_OURS, key), tomlkit.item(updates[key]).as_string())
        return _checked(toml_loads, text, after, _OURS[0], present | updates)

    def undo(self, text: str | None) -> str | None:
        after = text or ""
        _at(toml_loads(after), _OURS, dict)
        # From the end, so that a header outlasts the keys under it.
        while ours := [member for member in _toml_members(after) if member.path[:2] == _OURS]:
            after = _toml_remove(after, ours[-1])
        return _checked(toml_loads, text, after, _OURS[0], None)


@dataclass(frozen=True, slots=True)
class PromptHook:
    path: Path
    hook: dict[str, Any]

    def apply(self, text: str | None) -> str | None:
        after, hook = text or "", self.hook
        if not _our_hooks(jsonc.loads(after)):
            after = jsonc.put(after, (*_EVENT, -1), {"hooks": [hook]})
        for g, h in _our_hooks(jsonc.loads(after)):
            for key, value in hook.items():
                after = jsonc.put(after, (*_EVENT, g, "hooks", h, key), value)
            if "args" not in hook:
                after = jsonc.remove(after, (*_EVENT, g, "hooks", h, "args"))
        return _checked(_hooks_apart, text, after, "hooks", hook)

    def undo(self, text: str | None) -> str | None:
        after = text or ""
        while found := _our_hooks(settings := jsonc.loads(after)):
            g, h = found[0]
            # A group that is left with a matcher and no hooks is not valid.
            is_alone = len(_at(settings, _EVENT, list)[g]["hooks"]) == 1
            after = jsonc.remove(after, (*_EVENT, g) if is_alone else (*_EVENT, g, "hooks", h))
        return _checked(_hooks_apart, text, after, "hooks", None)


def _checked(
    loads: Callable[[str], Any], before: str | None, after: str, table: str, entry: object
) -> str | None:
    """The edited file, if a parser finds our entry in it and all else as it was."""
    if after == (before or ""):
        return before
    with suppress(ValueError, TOMLKitError):
        wanted, found = loads(before or ""), loads(after)
        wanted.setdefault(table, {})[NAME] = entry
        found.setdefault(table, {}).setdefault(NAME, None)
        # Compared as text, where nan equals nan and 1 is not true.
        if len({json.dumps(each, sort_keys=True, default=str) for each in (wanted, found)}) == 1:
            return after if after.strip("\ufeff{}" + _BLANK) else None
    raise UsageError(words.WOULD_DAMAGE)


def _at(value: Any, path: tuple[str, ...], kind: type) -> Any:
    for key in path:
        if not isinstance(value, dict):
            raise UsageError(words.WRONG_SHAPE.format(key=".".join(path)))
        if key not in value:
            return None
        value = value[key]
    if not isinstance(value, kind):
        raise UsageError(words.WRONG_SHAPE.format(key=".".join(path)))
    return value


def _updates(
    entry: dict[str, Any], defaults: dict[str, Any], present: dict[str, Any]
) -> dict[str, Any]:
    """What the user added to our entry stays: other keys, and flags after `mcp`."""
    listed = "args" if "args" in entry else "command"
    given = _at(present, (listed,), list) or []
    flags = given[given.index("mcp") + 1 :] if "mcp" in given else []
    if "--toolset" in entry[listed]:
        flags = [
            each for each in flags if not re.fullmatch("(?i)--toolset(=.*)?|review", str(each))
        ]
    wanted = entry | {listed: [*entry[listed], *flags]}
    wanted |= {key: value for key, value in defaults.items() if key not in present}
    return {key: value for key, value in wanted.items() if present.get(key) != value}


def _our_hooks(settings: Any) -> list[tuple[int, int]]:
    return [
        (g, h)
        for g, group in enumerate(_at(settings, _EVENT, list) or ())
        for h, hook in enumerate(_at(group, ("hooks",), list) or ())
        if _command_line(hook).endswith("-m think_different hook")
    ]


def _command_line(hook: Any) -> str:
    arguments = _at(hook, ("args",), list) or ()
    return " ".join([_at(hook, ("command",), str) or "", *map(str, arguments)])


def _hooks_apart(text: str) -> Any:
    """The settings, with our hook moved to where a server's entry would be."""
    settings = jsonc.loads(text)
    groups = settings.setdefault(_EVENT[0], {}).setdefault(_EVENT[1], [])
    for g, h in reversed(_our_hooks(settings)):
        hook = groups[g]["hooks"].pop(h)
        settings["hooks"][NAME] = {k: hook[k] for k in ("type", "command", "args") if k in hook}
        if not groups[g]["hooks"]:
            del groups[g]
    return settings


class _Member(NamedTuple):
    """A TOML header, which has no `value`, or a pair in the table `scope`."""

    scope: tuple[str, ...]
    path: tuple[str, ...]
    lead: int
    value: int | None
    end: int
    comma: int | None


def toml_loads(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        # TOML 1.1, in which an inline table may span lines.
        return tomlkit.parse(text.removeprefix("\ufeff")).unwrap()


def _toml_members(
    text: str, span: tuple[int, int] | None = None, scope: tuple[str, ...] = ()
) -> Iterator[_Member]:
    """The members of a valid file. Those in an inline table, at `span`, come before it."""
    runs: list[list[re.Match[str]]] = [[]]
    commas, depth = [], 0
    for token in _TOML_TOKEN.finditer(text, *(span or ())):
        if not depth and token[1] in ("\n", ","):
            runs.append([])
            commas += [token.start()] * (token[1] == ",")
        elif token[1]:
            runs[-1].append(token)
            depth += (token[1] in "[{") - (token[1] in "]}")
    for run in filter(None, runs):
        equals = next((n for n, token in enumerate(run) if token[1] == "="), None)
        names = (token[1] for token in run[:equals] if token[1] not in "[.]")
        keys = tuple(key for name in names for key in toml_loads(f"{name} = 0"))
        lead, end = run[0].start(), run[-1].end()
        if equals is None:
            scope = keys
            yield _Member(scope, scope, lead, None, end, None)
            continue
        value = run[equals + 1].start()
        if text[value] == "{":
            yield from _toml_members(text, (value + 1, end - 1), scope + keys)
        comma = next((at for at in commas if at >= end), commas[-1] if commas else None)
        yield _Member(scope, scope + keys, lead, value, end, comma)


def _toml_put(text: str, path: tuple[str, ...], written: str) -> str:
    """Set a key of our entry, in the form that the file gives the entry."""
    newline = "\r\n" if "\r\n" in text else "\n"
    members = list(_toml_members(text))
    for own in (member for member in members if member.path == path and member.value):
        return text[: own.value] + written + text[own.end :]
    for above in (member for member in members if member.path in (_OURS, _OURS[:1])):
        pair = f"{'.'.join(path[len(above.path) :])} = {written}"
        if above.value:
            comma = ", " if any(member.scope == above.path for member in members) else ""
            return text[: above.value + 1] + pair + comma + text[above.value + 1 :]
        if above.path == _OURS:
            rest = text[above.end :].partition("\n")[0].removesuffix("\r")
            return text[: above.end] + rest + newline + pair + text[above.end + len(rest) :]
    for dotted in (member for member in members if member.path[:2] == _OURS != member.scope[:2]):
        pair = f"{'.'.join(path[len(dotted.scope) :])} = {written}"
        return text[: dotted.lead] + pair + newline + text[dotted.lead :]
    body = text.rstrip(_BLANK)
    table = f"[{'.'.join(_OURS)}]{newline}{path[-1]} = {written}"
    if not body.lstrip("\ufeff"):
        return body + table + newline
    return body + newline * 2 + table + text[len(body) :]


def _toml_remove(text: str, member: _Member) -> str:
    before, after = text[: member.lead], text[member.end :]
    if (comma := member.comma) is not None and comma < member.lead:
        return before[:comma] + before[comma + 1 :] + after
    if comma is not None:
        return before + text[member.end : comma] + text[comma + 1 :].lstrip(" ")
    return (before.rstrip(_BLANK) if re.match(r"[ \t\r]*(\n|$)", after) else before) + after
