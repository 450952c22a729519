"""What installing does to each kind of file, and how that is undone. None stands for no file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import tomlkit

from think_different.errors import UsageError
from think_different.hosts.install import jsonc
from think_different.locales import install as words

NAME = "think-different"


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
    path: Path
    table: str
    entry: dict[str, Any]

    def apply(self, text: str | None) -> str | None:
        text = text or ""
        present = _at(jsonc.loads(text), (self.table, NAME), dict)
        if present is None:
            return jsonc.put(text, (self.table, NAME), self.entry)
        for key, value in _updates(self.entry, present).items():
            text = jsonc.put(text, (self.table, NAME, key), value)
        return text

    def undo(self, text: str | None) -> str | None:
        if not text or _at(jsonc.loads(text), (self.table, NAME), dict) is None:
            return text
        return _unless_empty(jsonc.remove(text, (self.table, NAME)))


@dataclass(frozen=True, slots=True)
class TomlServer:
    path: Path
    entry: dict[str, Any]

    def apply(self, text: str | None) -> str | None:
        document = tomlkit.parse((text or "").removeprefix("\ufeff"))
        present = _at(document.unwrap(), ("mcp_servers", NAME), dict)
        updates = _updates(self.entry, present or {})
        if not updates:
            return text
        servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        servers.setdefault(NAME, {}).update(updates)
        return _saved_like(text or "", tomlkit.dumps(document))

    def undo(self, text: str | None) -> str | None:
        document = tomlkit.parse((text or "").removeprefix("\ufeff"))
        if not text or _at(document.unwrap(), ("mcp_servers", NAME), dict) is None:
            return text
        # A comment above the next table is read as the end of ours.
        servers: Any = document["mcp_servers"]
        if any(line.lstrip().startswith("#") for line in servers[NAME].as_string().splitlines()):
            return _saved_like(text, _without_table(document, servers))
        del servers[NAME]
        return _unless_empty(_saved_like(text, tomlkit.dumps(document).rstrip() + "\n"))


@dataclass(frozen=True, slots=True)
class PromptHook:
    path: Path
    command: str

    def apply(self, text: str | None) -> str | None:
        text = text or ""
        if (found := self._find(text)) is not None:
            return jsonc.put(text, (*found, "command"), self.command)
        group = {"hooks": [{"type": "command", "command": self.command}]}
        return jsonc.put(text, ("hooks", "UserPromptSubmit", -1), group)

    def undo(self, text: str | None) -> str | None:
        found = self._find(text or "")
        return _unless_empty(jsonc.remove(text, found)) if text and found else text

    def _find(self, text: str) -> jsonc.Path | None:
        event = ("hooks", "UserPromptSubmit")
        for g, group in enumerate(_at(jsonc.loads(text), event, list) or ()):
            for h, hook in enumerate(_at(group, ("hooks",), list) or ()):
                if (_at(hook, ("command",), str) or "").endswith("-m think_different hook"):
                    return (*event, g, "hooks", h)
        return None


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


def _updates(entry: dict[str, Any], present: dict[str, Any]) -> dict[str, Any]:
    """What the user added to our entry stays: other keys, and flags after `mcp`."""
    given = _at(present, ("args",), list) or []
    flags = given[given.index("mcp") + 1 :] if "mcp" in given else []
    wanted = entry | {"args": [*entry["args"], *flags]}
    return {key: value for key, value in wanted.items() if present.get(key) != value}


def _without_table(document: tomlkit.TOMLDocument, servers: Any) -> str:
    servers[NAME].clear()
    lines = tomlkit.dumps(document).splitlines(keepends=True)
    return "".join(
        line
        for line in lines
        if not (line.lstrip().startswith("[") and NAME in line and "mcp_servers" in line)
    )


def _saved_like(original: str, text: str) -> str:
    if "\r\n" in original:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return "\ufeff" + text if original.startswith("\ufeff") else text


def _unless_empty(text: str) -> str | None:
    return text if text.strip("{} \t\r\n") else None
