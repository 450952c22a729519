"""The edits that `install` makes: whole files, MCP server entries and a hook in a config."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, TypeAlias

from tomlkit.exceptions import TOMLKitError

from think_different.config import jsonc
from think_different.errors import UsageError
from think_different.hosts.install import launch, released, toml
from think_different.hosts.install.launch import NAME, LaunchStyle
from think_different.locales import install as words

_EVENT = ("hooks", "UserPromptSubmit")
_REVIEW_FLAGS = ["--toolset", "review"]

# The JSON containers that led to an entry before it was added, by dotted path, where "" is the
# root: None for one that was not there, and the white space in one that was empty.
Containers: TypeAlias = Mapping[str, str | None]


class Edited(NamedTuple):
    """A config's new text. `backup` is our old entry, if the edit drops the user's additions."""

    text: str
    backup: str = ""


@dataclass(frozen=True, slots=True)
class OwnFile:
    """A file that `install` writes whole. With no content, it is one that is no longer shipped."""

    path: Path
    content: str | None


@dataclass(frozen=True, slots=True)
class McpEntry:
    """Our entry in a config's table of MCP servers. The user's values outrank `defaults`."""

    path: Path
    table: str
    entry: dict[str, Any]
    defaults: dict[str, Any] = field(default_factory=dict)
    with_review: bool = False
    syntax: ClassVar[ModuleType]

    def launch_style(self, text: str) -> LaunchStyle | None:
        """How the entry in this config starts us. None if there is no entry."""
        existing = self._find(text)
        return None if existing is None else self._style(existing)

    def add(self, text: str) -> Edited:
        existing = self._find(text) or {}
        updates = self._updates(existing)
        after = text
        for key in reversed(updates):
            after = self.syntax.put(after, (*self._keys, key), updates[key])
        _verify_edit(self.syntax.loads, text, after, self.table, existing | updates)
        if self._drops_comments(text, after):
            return Edited(after, self.syntax.source(text, self._keys))
        return Edited(after)

    @property
    def _keys(self) -> tuple[str, str]:
        return self.table, NAME

    @property
    def _args_key(self) -> str:
        """The key that holds the arguments. opencode lists them with the command."""
        return "args" if "args" in self.entry else "command"

    def _find(self, text: str) -> Any:
        return _lookup(self.syntax.loads(text), self._keys, dict)

    def _style(self, existing: dict[str, Any]) -> LaunchStyle:
        args = _lookup(existing, (self._args_key,), list) or []
        command = [existing.get("command"), *args] if self._args_key == "args" else args
        return launch.style_of(command, "mcp")

    def _flags(self, existing: dict[str, Any]) -> list[Any]:
        args = _lookup(existing, (self._args_key,), list) or []
        return args[args.index("mcp") + 1 :] if "mcp" in args else []

    def _user_keys(self, existing: dict[str, Any]) -> dict[str, Any]:
        """The keys of an entry that the user set."""
        written = released.CODEX_KEYS if self._style(existing) == "python" else {}
        ours = self.defaults | {key: written[key] for key in written if key in self.defaults}
        return {
            key: value
            for key, value in existing.items()
            if key not in self.entry and (key, value) not in ours.items()
        }

    def _updates(self, existing: dict[str, Any]) -> dict[str, Any]:
        """The keys to write. What the user added stays: other keys, and flags after `mcp`."""
        flags = self._flags(existing)
        if self.with_review and not any(str(flag).startswith(_REVIEW_FLAGS[0]) for flag in flags):
            flags = [*_REVIEW_FLAGS, *flags]
        wanted = self.entry | {self._args_key: [*self.entry[self._args_key], *flags]}
        wanted |= self.defaults | self._user_keys(existing)
        return {k: v for k, v in wanted.items() if k not in existing or existing[k] != v}

    def _has_additions(self, existing: dict[str, Any]) -> bool:
        return bool(self._user_keys(existing)) or self._flags(existing) not in ([], _REVIEW_FLAGS)

    def _drops_comments(self, before: str, after: str) -> bool:
        return bool(Counter(self.syntax.comments(before)) - Counter(self.syntax.comments(after)))


class JsonEntry(McpEntry):
    """Our MCP server entry in a JSON or JSONC config."""

    syntax: ClassVar[ModuleType] = jsonc

    def containers(self, text: str) -> Containers:
        return _containers(text, (self.table,))

    def remove(self, text: str, before: Containers) -> Edited:
        after = text
        backup = []
        # JSON allows a key twice, and the earlier one would come into force.
        while (existing := self._find(after)) is not None:
            source = jsonc.source(after, self._keys)
            if self._has_additions(existing) or jsonc.comments(source):
                backup.append(source)
            after = jsonc.delete(after, self._keys)
        after = _restore_containers(after, (self.table,), before)
        _verify_edit(jsonc.loads, text, after, self.table, None)
        return Edited(after, "\n".join(backup))


class TomlEntry(McpEntry):
    """Our MCP server entry in a TOML config."""

    syntax: ClassVar[ModuleType] = toml

    def containers(self, text: str) -> Containers:
        """TOML needs none: the entry's header implies the table around it."""
        return {}

    def remove(self, text: str, before: Containers) -> Edited:
        after = toml.remove(text, self._keys)
        _verify_edit(toml.loads, text, after, self.table, None)
        if self._has_additions(self._find(text)) or self._drops_comments(text, after):
            return Edited(after, toml.source(text, self._keys))
        return Edited(after)


@dataclass(frozen=True, slots=True)
class PromptHook:
    """Our `UserPromptSubmit` hook in Claude Code's settings."""

    path: Path
    program: Sequence[str]
    table = _EVENT[0]

    def launch_style(self, text: str) -> LaunchStyle | None:
        found = _hook_styles(jsonc.loads(text)).values()
        order: tuple[LaunchStyle, ...] = ("python", "name", "other")
        return next((style for style in order if style in found), None)

    def containers(self, text: str) -> Containers:
        return _containers(text, _EVENT)

    def add(self, text: str) -> Edited:
        hook = launch.hook_for(self.program)
        after = text
        if not self._installed_hooks(jsonc.loads(after)):
            after = jsonc.put(after, (*_EVENT, -1), {"hooks": [hook]})
        for group, index in self._installed_hooks(settings := jsonc.loads(after)):
            existing = _lookup(settings, _EVENT, list)[group]["hooks"][index]
            path = (*_EVENT, group, "hooks", index)
            for key, value in hook.items():
                if existing.get(key) != value:
                    after = jsonc.put(after, (*path, key), value)
            if "args" not in hook:
                after = jsonc.remove(after, (*path, "args"))
        _verify_edit(self._loads_with_hook_moved, text, after, self.table, hook)
        return Edited(after)

    def remove(self, text: str, before: Containers) -> Edited:
        after = text
        backup = []
        while found := self._installed_hooks(settings := jsonc.loads(after)):
            group_index, index = found[0]
            group = _lookup(settings, _EVENT, list)[group_index]
            added = set(group["hooks"][index]) - {"type", "command", "args"}
            path: jsonc.Path = (*_EVENT, group_index, "hooks", index)
            # A group that is left with a matcher and no hooks is not valid.
            if len(group["hooks"]) == 1:
                path = (*_EVENT, group_index)
                added |= set(group) - {"hooks"}
            source = jsonc.source(after, path)
            if added or jsonc.comments(source):
                backup.append(source)
            after = jsonc.delete(after, path)
        after = _restore_containers(after, _EVENT, before)
        _verify_edit(self._loads_with_hook_moved, text, after, self.table, None)
        return Edited(after, "\n".join(backup))

    def _installed_hooks(self, settings: Any) -> list[tuple[int, int]]:
        """The (group, hook) indexes of the hooks that `install` wrote."""
        written = ("python", launch.style_of([*self.program, "hook"], "hook"))
        return [path for path, style in _hook_styles(settings).items() if style in written]

    def _loads_with_hook_moved(self, text: str) -> Any:
        """The settings with our hook moved to where `_verify_edit` looks for a server's entry."""
        settings = jsonc.loads(text)
        groups = settings.setdefault(_EVENT[0], {}).setdefault(_EVENT[1], [])
        for group_index, index in reversed(self._installed_hooks(settings)):
            hook = groups[group_index]["hooks"].pop(index)
            settings["hooks"][NAME] = {k: hook[k] for k in ("type", "command", "args") if k in hook}
            if not groups[group_index]["hooks"]:
                del groups[group_index]
        return settings


ConfigEdit: TypeAlias = JsonEntry | TomlEntry | PromptHook
InstallEdit: TypeAlias = OwnFile | ConfigEdit


def _hook_styles(settings: Any) -> dict[tuple[int, int], LaunchStyle]:
    """The launch style of each hook that runs us, by its group's index and its own."""
    return {
        (group_index, index): style
        for group_index, group in enumerate(_lookup(settings, _EVENT, list) or ())
        for index, hook in enumerate(_lookup(group, ("hooks",), list) or ())
        if (style := _hook_style(hook))
    }


def _hook_style(hook: Any) -> LaunchStyle | None:
    line = _lookup(hook, ("command",), str) or ""
    arguments = _lookup(hook, ("args",), list) or []
    if not re.search(r"think[-_]different\S* hook\b", " ".join([line, *map(str, arguments)])):
        return None
    with suppress(ValueError):
        command = [line, *arguments] if arguments else shlex.split(line)
        if command.index("hook") == len(command) - 1:
            return launch.style_of(command, "hook")
    return "other"


def _containers(text: str, keys: tuple[str, ...]) -> Containers:
    found: dict[str, str | None] = {}
    for depth in range(len(keys) + 1):
        path = keys[:depth]
        if not jsonc.has(text, path):
            found[".".join(path)] = None
        elif blank := jsonc.whitespace_in(text, path):
            found[".".join(path)] = blank
    return found


def _restore_containers(text: str, keys: tuple[str, ...], before: Containers) -> str:
    """Put the containers that an entry left empty back as they were. An unknown one stays."""
    for depth in reversed(range(len(keys) + 1)):
        path = keys[:depth]
        if jsonc.whitespace_in(text, path) is None:
            break
        blank = before.get(".".join(path), "")
        text = jsonc.set_whitespace(text, path, blank or "")
        if blank is None:
            text = jsonc.delete(text, path)
    return text


def _verify_edit(
    loads: Callable[[str], Any], before: str, after: str, table: str, entry: object
) -> None:
    """Refuse an edit unless a parser finds our entry in it, and all else as it was."""
    with suppress(ValueError, TOMLKitError):
        wanted, found = loads(before), loads(after)
        wanted.setdefault(table, {})[NAME] = entry
        found.setdefault(table, {}).setdefault(NAME, None)
        # Compared as text, where nan equals nan and 1 is not true.
        as_text = partial(json.dumps, sort_keys=True, default=str)
        if as_text(wanted) == as_text(found):
            return
    raise UsageError(words.WOULD_DAMAGE)


def _lookup(value: Any, path: tuple[str, ...], kind: type) -> Any:
    """The value at a path of keys, or None. A value of the wrong type is a `UsageError`."""
    for key in path:
        if not isinstance(value, dict):
            raise UsageError(words.WRONG_SHAPE.format(key=".".join(path)))
        if key not in value:
            return None
        value = value[key]
    if not isinstance(value, kind):
        raise UsageError(words.WRONG_SHAPE.format(key=".".join(path)))
    return value
