"""Reads a file of questions or of answers: plain lines, or JSON as an agent would write it."""

import json
from contextlib import suppress


def entries(text: str, name: str) -> list[str] | None:
    """The texts of a JSON list or object, bare or under `name`. None when it is not JSON."""
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        data = data.get(name, data) if isinstance(data, dict) else data
        if isinstance(data, dict | list):
            return [_text(each) for each in (data.values() if isinstance(data, dict) else data)]
    return None


def _text(entry: object) -> str:
    if isinstance(entry, dict):
        entry = entry.get("answer", entry.get("text", entry))
    return (
        ""
        if entry is None
        else entry
        if isinstance(entry, str)
        else json.dumps(entry, ensure_ascii=False)
    )
