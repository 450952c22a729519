"""Puts a run together from Ralph's arguments: a config, a hats file over it, and a prompt."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from think_different.errors import UsageError
from think_different.locales import presets as words
from think_different.paradigms import catalog
from think_different.presets import reading
from think_different.presets.document import Node, PresetError, parse
from think_different.presets.paradigm import SIZE_LIMIT
from think_different.text import TASK_LIMIT, read_file

_DEFAULT_CONFIG = "ralph.yml"
_DEFAULT_PROMPT = "PROMPT.md"
_PROMPT_SUFFIXES = (".md", ".markdown", ".txt")


@dataclass(frozen=True, slots=True)
class Launch:
    """What `preset run` is to run. `source` is the whole collection, as one document."""

    name: str
    path: Path
    source: str
    prompt: str
    prompt_file: str
    backend: str

    def own_task(self) -> tuple[str, str] | None:
        """The task that the config gives, and the setting or file that it came from."""
        if self.prompt.strip():
            return self.prompt, "event_loop.prompt"
        path = Path(self.prompt_file or _DEFAULT_PROMPT)
        if not self.prompt_file and not path.exists():
            return None
        # A preset is untrusted, so it may name only a text file inside the working folder.
        real = path.resolve()
        if (
            not real.is_relative_to(Path.cwd().resolve())
            or real.suffix.lower() not in _PROMPT_SUFFIXES
        ):
            raise UsageError(words.PROMPT_ELSEWHERE.format(path=path))
        return (read_file(path, TASK_LIMIT), str(path)) if path.exists() else None


def assemble(configs: Sequence[str], hats: str | None, loop: Mapping[str, object]) -> Launch:
    """Merge the configs in order. Later sections win, but `event_loop` and `core` are merged."""
    settings = [part for part in configs if re.match(r"\w+(?:\.\w+)+=", part)]
    files = [part for part in configs if part not in settings]
    if not files and Path(_DEFAULT_CONFIG).is_file():
        files = [_DEFAULT_CONFIG]
    paths = [_resolve_file(part) for part in (*files, *filter(None, [hats]))]
    if not paths:
        raise UsageError(words.NEEDS_CONFIG)
    merged: dict[str, Any] = {}
    main = paths[-1]
    for path in paths:
        layer = _read_layer(path)
        main = path if layer.get("hats") else main
        _merge(merged, layer)
    for setting in settings:
        name, _, value = setting.partition("=")
        section, _, key = name.lower().partition(".")
        _merge(merged, {section: {key: value}})
    _merge(merged, {"event_loop": {k: str(v) for k, v in loop.items() if v is not None}})
    prompt, prompt_file = (merged["event_loop"].pop(k, None) for k in ("prompt", "prompt_file"))
    backend = _take_backend(merged)
    source = yaml.safe_dump(merged, allow_unicode=True, sort_keys=False)
    try:
        reading.read(source)
    except PresetError as error:
        raise UsageError(words.IN_FILE.format(path=main, cause=error.text)) from error
    name = catalog.listed_name(main.stem)
    return Launch(name, main, source, str(prompt or ""), str(prompt_file or ""), backend)


def _take_backend(merged: dict[str, Any]) -> str:
    """Remove `cli.backend`, which `preset run` may act on. The rest of `cli` stays unused."""
    if not isinstance(merged.get("cli"), dict):
        return ""
    cli = _lowered(merged.pop("cli"))
    backend = str(cli.pop("backend", None) or "")
    merged |= {"cli": cli} if cli else {}
    return backend


def _resolve_file(written: str) -> Path:
    if "://" in written:
        raise UsageError(words.NO_URLS)
    if (path := Path(written).expanduser()).is_file():
        return path
    path = catalog.file_of(name := written.removeprefix("builtin:"))
    if name != written and not path.is_file():
        raise UsageError(words.NO_BUILTINS.format(name=name))
    return path


def _read_layer(path: Path) -> dict[str, Any]:
    source = read_file(path, SIZE_LIMIT)
    try:
        data = _as_data(parse(source))
        layer = _lowered(data) if isinstance(data, dict) else {}
        # Validate the file by itself, so that an error has the right line number.
        if layer.get("hats") or (data and not layer):
            reading.read(source)
    except PresetError as error:
        message = words.AT_LINE.format(path=path, line=error.line, cause=error.text)
        raise UsageError(message) from error
    return layer


def _merge(merged: dict[str, Any], layer: Mapping[str, Any]) -> None:
    for section, value in layer.items():
        if section in ("event_loop", "core") and isinstance(value, dict):
            existing = merged.get(section)
            merged[section] = (existing if isinstance(existing, dict) else {}) | _lowered(value)
        elif value is not None:
            merged[section] = value


def _lowered(mapping: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in mapping.items()}


def _as_data(node: Node) -> object:
    if isinstance(node.value, dict):
        return {key: _as_data(value) for key, value in node.value.items()}
    return [_as_data(part) for part in node.value] if isinstance(node.value, list) else node.value
