"""Reads a task set. Every line is checked before any call is paid for."""

import json
from dataclasses import dataclass
from pathlib import Path

from think_different.errors import UsageError
from think_different.evals import scoring
from think_different.locales import LINES, Text
from think_different.locales import evals as words
from think_different.text import read_file, shorten, well_formed, within_limit

SIZE_LIMIT = 64 * 1024 * 1024

_MOST_FAULTS_SHOWN = 10
_KINDS: dict[str, scoring.Kind] = {
    "number": "number",
    "choice": "choice",
    **dict.fromkeys(("exact", "text", "exact text"), "exact"),
}


@dataclass(frozen=True, slots=True)
class Item:
    """`expected` is the answer in the form in which it is compared."""

    id: str
    task: str
    kind: scoring.Kind
    expected: str


def read(path: Path) -> list[Item]:
    items: dict[str, Item] = {}
    faults: list[Text] = []
    for number, line in enumerate(read_file(path, SIZE_LIMIT).split("\n"), 1):
        if not line.strip():
            continue
        try:
            item = _item(line, number)
            if items.setdefault(item.id, item) is not item:
                raise UsageError(words.REPEATED_ID.format(id=shorten(item.id, 40)))
        except UsageError as error:
            faults.append(words.BAD_LINE.format(path=path, line=number, cause=error.text))
            if len(faults) == _MOST_FAULTS_SHOWN:
                break
    if faults or not items:
        raise UsageError(LINES.join(faults) if faults else words.NO_ITEMS.format(path=path))
    return list(items.values())


def _item(line: str, number: int) -> Item:
    try:
        # A number stays as it was written, so that `7` and `"7"` are one value.
        record = json.loads(line, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise UsageError(words.NOT_JSON.format(cause=getattr(error, "msg", error))) from error
    if not isinstance(record, dict):
        raise UsageError(words.NOT_AN_OBJECT)
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    task, answer = within_limit(_text(fields, "task")), _text(fields, "answer")
    named = str(fields.get("kind", "")).strip()
    kind = _KINDS.get(named.lower()) if named else scoring.kind_of(answer)
    if kind is None:
        raise UsageError(words.BAD_KIND.format(kind=shorten(named, 40)))
    expected = scoring.expected(answer, kind, task)
    if not expected:
        raise UsageError(words.NOT_OF_KIND.format(answer=shorten(answer, 40), kind=kind))
    return Item(_text(fields, "id") if "id" in fields else f"line-{number}", task, kind, expected)


def _text(fields: dict[str, object], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str) or not value.strip():
        raise UsageError(words.NEEDS_FIELD.format(key=key))
    return well_formed(value).strip()
