"""Parses a JSON file of questions or answers, in the shapes that agents write."""

import json
from contextlib import suppress


def entries(text: str, name: str) -> list[str] | None:
    """The texts of a JSON list or object, bare or under `name`. None when it is not JSON."""
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        data = data.get(name, data) if isinstance(data, dict) else data
        if isinstance(data, dict | list):
            return [_text(entry) for entry in (data.values() if isinstance(data, dict) else data)]
    return None


def _text(entry: object) -> str:
    if isinstance(entry, dict):
        entry = entry.get("answer", entry.get("text", entry))
    if entry is None:
        return ""
    return entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
