"""Reads a task file as records: JSON lines, a JSON array, or a spreadsheet's CSV or TSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import evals as words
from think_different.text import read_file, shorten

SIZE_LIMIT = 64 * 1024 * 1024
_MOST_ROWS_ABOVE = 20


@dataclass(frozen=True, slots=True)
class Record:
    """`number` is a line's, or in an array the item's. A `fault` kept it from being read.

    `raw` is its JSON, for a grader. A sheet that parts cells with `;` may have `decimal_commas`.
    """

    number: int
    fields: dict[str, object] = field(default_factory=dict)
    raw: str = ""
    fault: Text | None = None
    in_array: bool = False
    decimal_commas: bool = False


def records(path: Path, is_task: Callable[[str], bool]) -> Iterator[Record]:
    """A sheet's header is its first row with a cell that `is_task`."""
    text = read_file(path, SIZE_LIMIT)
    if path.suffix.lower() in (".csv", ".tsv") or not re.match(r"\s*(?:[\[{]|$)", text):
        return _rows(path, text, is_task)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(?:\[|\{\s*\n)", text):
            fault = words.NOT_JSON.format(cause=getattr(error, "msg", error))
            line = getattr(error, "lineno", 1)
            raise UsageError(words.BAD_LINE.format(path=path, line=line, cause=fault)) from error
        return (_json(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    if isinstance(whole, dict) and any(map(is_task, whole)):
        return iter([_json(1, text)])
    return (_json(n, json.dumps(each), True) for n, each in enumerate(_array(path, whole), 1))


def _array(path: Path, whole: object) -> list[object]:
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    lists = [k for k, v in whole.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if lists[1:]:
        raise UsageError(words.SEVERAL_LISTS.format(path=path, names=COMMA.join(lists)))
    return list(whole[lists[0]]) if lists else [whole]


def _json(number: int, raw: str, in_array: bool = False) -> Record:
    try:
        # A number stays as it was written, so that `7` and `"7"` are one value.
        fields = json.loads(raw, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        return Record(number, fault=words.NOT_JSON.format(cause=getattr(error, "msg", error)))
    if not isinstance(fields, dict):
        return Record(number, fault=words.NOT_AN_OBJECT, in_array=in_array)
    return Record(number, fields, raw, in_array=in_array)


def _rows(path: Path, text: str, is_task: Callable[[str], bool]) -> Iterator[Record]:
    csv.field_size_limit(SIZE_LIMIT)
    delimiter, above, header = _header(path, text, is_task)
    if twice := [name for n, name in enumerate(header) if name and name in header[:n]]:
        raise UsageError(words.SAME_COLUMN.format(path=path, name=shorten(twice[0], 40)))
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True), 1
    try:
        for index, row in enumerate(reader):
            cells = [cell.strip() for cell in row]
            if index > above and any(cells) and cells != header:
                fields: dict[str, object] = {k: v for k, v in zip(header, cells, strict=False) if k}
                fault = words.EXTRA_CELLS if any(cells[len(header) :]) else None
                raw = json.dumps(fields, ensure_ascii=False)
                yield Record(line, fields, raw, fault, decimal_commas=delimiter == ";")
            line = reader.line_num + 1
    except csv.Error as error:
        yield Record(line, fault=words.BAD_QUOTES.format(cause=error))


def _header(path: Path, text: str, is_task: Callable[[str], bool]) -> tuple[str, int, list[str]]:
    """Return the delimiter, how many rows stand above the header, and its names."""
    found = [
        (delimiter, index, [cell.strip() for cell in row])
        for delimiter in (",\t;" if path.suffix.lower() != ".tsv" else "\t,;")
        for index, row in enumerate(
            islice(csv.reader(io.StringIO(text), delimiter=delimiter), _MOST_ROWS_ABOVE)
        )
        if any(map(is_task, row))
    ]
    if not found:
        first = shorten(text.strip().partition("\n")[0], 80)
        raise UsageError(words.NO_HEADER.format(path=path, line=first))
    # A title above the header may be the word "Task", alone in its row.
    return min(found, key=lambda each: (sum(map(bool, each[2])) < 2, each[1]))
