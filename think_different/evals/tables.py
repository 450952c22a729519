"""Reads a task file as records: JSON lines, a JSON array, or a spreadsheet's CSV or TSV."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from think_different.errors import UsageError
from think_different.evals import columns
from think_different.evals.columns import NamedColumns
from think_different.locales import COMMA, Text
from think_different.locales import evals as words
from think_different.text import read_file, shorten

SIZE_LIMIT = 64 * 1024 * 1024
_MAX_ROWS_ABOVE_HEADER = 20
# The lists in which SQuAD nests its questions, from the outside in.
_NESTED = ("paragraphs", "qas")


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a task file, or the `fault` that kept it from being read.

    `number` is its line, or its position in an array. `raw` is its JSON, for a grader. `outside`
    are the keys of enclosing objects that it does not inherit. Only CSV and TSV have a `delimiter`.
    """

    number: int
    fields: dict[str, object] = field(default_factory=dict)
    raw: str = ""
    fault: Text | None = None
    in_array: bool = False
    outside: tuple[str, ...] = ()
    delimiter: str | None = None


def records(path: Path, flagged: NamedColumns) -> Iterator[Record]:
    """Yield the rows as they are asked for, so that a limit reads no more than it needs."""
    text = read_file(path, SIZE_LIMIT)
    suffix = path.suffix.lower()
    is_json = suffix in (".json", ".jsonl") or re.match(r"\s*(?:[\[{]|$)", text)
    if suffix in (".csv", ".tsv") or not is_json:
        return _csv_records(path, text, flagged)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(?:\[|\{\s*\n)", text):
            fault = words.NOT_JSON.format(cause=getattr(error, "msg", error))
            line = getattr(error, "lineno", 1)
            raise UsageError(words.BAD_LINE.format(path=path, line=line, cause=fault)) from error
        return (_json_record(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    key = _items_key(path, document, flagged) if isinstance(document, dict) else None
    if isinstance(document, dict) and key is None:
        return iter([_json_record(1, text)])
    # A grader is given numbers as numbers, while an answer needs them as they were written.
    values, written = _items(document, key), _items(_loads_numbers_as_text(text), key)
    return (
        _with_context(_record(n, fields, json.dumps(value), in_array=True), outer, flagged)
        for n, ((value, _), (fields, outer)) in enumerate(zip(values, written, strict=True), 1)
    )


def _items_key(path: Path, document: dict[str, object], flagged: NamedColumns) -> str | None:
    """The key under which an object holds the items. None if it is an item itself."""
    tasks = (key for key in document if columns.is_named(key, "task", flagged))
    if any(not columns.is_context(key, flagged) for key in tasks):
        return None
    lists = [k for k, v in document.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(lists) > 1:
        raise UsageError(words.SEVERAL_LISTS.format(path=path, names=COMMA.join(lists)))
    return lists[0] if lists else None


def _items(
    value: Any, key: str | None, nested: tuple[str, ...] = _NESTED
) -> Iterator[tuple[object, dict[str, object]]]:
    """Yield each item of an array, or of the one under `key`, with the fields around it."""
    enclosing = {} if key is None else {k: v for k, v in value.items() if k != key}
    listed = value if key is None else value[key]
    for element in listed if isinstance(listed, list) else [listed]:
        inner = next((k for k in nested if isinstance(element, dict) and k in element), None)
        if inner and "question" not in element:
            for item, outer in _items(element, inner, nested[nested.index(inner) + 1 :]):
                yield item, enclosing | outer
        else:
            yield element, enclosing


def _with_context(record: Record, outer: dict[str, object], flagged: NamedColumns) -> Record:
    """Give a record the context fields of the objects that enclose it."""
    shared = {k: v for k, v in outer.items() if columns.is_context(k, flagged)}
    outside = tuple(key for key in outer if key not in shared)
    return replace(record, fields=shared | record.fields, outside=outside)


def _loads_numbers_as_text(text: str) -> object:
    """Keep each number as text, so that `7` and `"7"` are one value, and `3.10` is not 3.1."""
    return json.loads(text, parse_int=str, parse_float=str)


def _json_record(number: int, raw: str) -> Record:
    if raw.lstrip().startswith(("#", "//")):
        return Record(number, fault=words.A_COMMENT)
    try:
        return _record(number, _loads_numbers_as_text(raw), raw)
    except (ValueError, RecursionError) as error:
        return Record(number, fault=words.NOT_JSON.format(cause=getattr(error, "msg", error)))


def _record(number: int, fields: object, raw: str, *, in_array: bool = False) -> Record:
    if not isinstance(fields, dict):
        return Record(number, fault=words.NOT_AN_OBJECT, in_array=in_array)
    # ARC and CommonsenseQA keep the text and the options together, under `question`.
    if isinstance(question := fields.get("question"), dict) and "stem" in question:
        fields = fields | {"question" if k == "stem" else k: v for k, v in question.items()}
    return Record(number, fields, raw, in_array=in_array)


def _csv_records(path: Path, text: str, flagged: NamedColumns) -> Iterator[Record]:
    csv.field_size_limit(SIZE_LIMIT)
    delimiter, header_index, header = _find_header(path, text, flagged)
    if duplicates := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UsageError(words.SAME_COLUMN.format(path=path, name=shorten(duplicates[0], 40)))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    line = 1
    try:
        for index, row in enumerate(reader):
            cells = [cell.strip() for cell in row]
            if index > header_index and any(cells) and cells != header:
                named = enumerate(zip(header, cells, strict=False), 1)
                fields: dict[str, object] = {k or f"#{n}": v for n, (k, v) in named if k or v}
                fault = words.EXTRA_CELLS if any(cells[len(header) :]) else None
                raw = json.dumps(fields, ensure_ascii=False)
                yield Record(line, fields, raw, fault, delimiter=delimiter)
            line = reader.line_num + 1
    except csv.Error as error:
        yield Record(line, fault=words.BAD_QUOTES.format(cause=error))


def _find_header(path: Path, text: str, flagged: NamedColumns) -> tuple[str, int, list[str]]:
    """Return the delimiter, how many rows stand above the header, and its names."""
    found = []
    for delimiter in "\t,;" if path.suffix.lower() == ".tsv" else ",\t;":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter)
        for index, row in enumerate(islice(rows, _MAX_ROWS_ABOVE_HEADER)):
            if any(columns.is_named(cell, "task", flagged) for cell in row):
                found.append((delimiter, index, [cell.strip() for cell in row]))
    if not found:
        first = shorten(text.strip().partition("\n")[0], 80)
        raise UsageError(words.NO_HEADER.format(path=path, line=first))
    # A title above the header may be the word "Task", alone in its row.
    return min(found, key=lambda header: (sum(map(bool, header[2])) < 2, header[1]))
