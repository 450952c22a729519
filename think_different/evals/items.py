"""Reads a task set. Every item is checked before any call is paid for."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import regex

from think_different.errors import UsageError
from think_different.evals import scoring, tables
from think_different.evals.tables import Record
from think_different.locales import COMMA, LINES, Text
from think_different.locales import evals as words
from think_different.text import fold, shorten, well_formed, within_limit

_MOST_FAULTS_SHOWN = 10
_LONGEST_PATTERN, _MOST_REPEATS = 2000, 10**6
# Our own name comes first, and wins over the others.
_COLUMNS = {
    "task": ("task", "question", "input", "prompt", "problem", "query", "问题", "题目"),
    "answer": ("answer", "target", "expected", "expected-answer", "expected-output", "答案"),
    "reference": ("reference", "reference-answer", "参考答案"),
    "rubric": ("rubric", "criteria", "评分标准"),
    "id": ("id", "编号"),
    "kind": ("kind",),
}
_KINDS: dict[str, scoring.Kind] = {
    **{kind: kind for kind in scoring.KINDS},
    **dict.fromkeys(("text", "exact-text"), "exact"),
}


@dataclass(frozen=True, slots=True)
class Item:
    """`expected` is the answer in the form in which it is compared. A judge sees `reference`."""

    id: str
    task: str
    kind: scoring.Kind
    expected: str = ""
    reference: str = ""
    rubric: str = ""
    raw: str = ""


@dataclass(frozen=True, slots=True)
class Reader:
    """`columns` are those that the person named. A set that is `judged` or `graded` may be open."""

    columns: Mapping[str, str] = field(default_factory=dict)
    judged: bool = False
    graded: bool = False

    def read(self, path: Path) -> list[Item]:
        items: dict[str, Item] = {}
        faults: dict[Text, Text] = {}
        for record in tables.records(path, lambda name: fold(name) in self._names("task")):
            try:
                item = self._item(record)
                if items.setdefault(item.id, item) is not item:
                    raise UsageError(words.REPEATED_ID.format(id=shorten(item.id, 40)))
            except UsageError as error:
                place = words.BAD_ITEM if record.in_array else words.BAD_LINE
                fault = place.format(path=path, line=record.number, cause=error.text)
                # A wrong column is wrong in every row, and is said once.
                faults.setdefault(error.text if isinstance(error, _ColumnError) else fault, fault)
                if len(faults) == _MOST_FAULTS_SHOWN:
                    break
        if faults or not items:
            empty = words.NO_ITEMS.format(path=path)
            raise UsageError(LINES.join(faults.values()) if faults else empty)
        return list(items.values())

    def _item(self, record: Record) -> Item:
        if record.fault:
            raise UsageError(record.fault)
        task = within_limit(self._text(record, "task", needed=True))
        is_open = self.judged or self.graded
        reference = self._text(record, "reference") if is_open else ""
        answer = (
            "" if self.graded and not self.judged else self._text(record, "answer", not is_open)
        )
        kind = self._kind(record, answer)
        expected = "" if kind == "open" else _expected(answer, kind, task, record)
        id_ = self._text(record, "id") or f"line-{record.number}"
        rubric = self._text(record, "rubric") if self.judged else ""
        return Item(id_, task, kind, expected, reference or answer, rubric, record.raw)

    def _kind(self, record: Record, answer: str) -> scoring.Kind:
        named = self._text(record, "kind")
        if self.graded or not answer:
            return "open"
        if not named:
            kind = scoring.kind_of(_final(answer, record))
            # Before a judge, a text is a model answer, and not a string to be matched.
            return "open" if self.judged and kind == "exact" else kind
        if fold(named) not in _KINDS:
            raise UsageError(words.BAD_KIND.format(kind=shorten(named, 40)))
        if fold(named) == "open" and not self.judged:
            raise _ColumnError(words.OPEN_NEEDS_JUDGE)
        return _KINDS[fold(named)]

    def _names(self, column: str) -> tuple[str, ...]:
        return (fold(self.columns[column]),) if column in self.columns else _COLUMNS[column]

    def _text(self, record: Record, column: str, needed: bool = False) -> str:
        own, *others = self._names(column)
        taken = {fold(name) for other, name in self.columns.items() if other != column}
        fields = {fold(k): v for k, v in record.fields.items() if v is not None}
        found = [own] if own in fields else [n for n in others if n in fields and n not in taken]
        if found[1:]:
            raise _ColumnError(words.WHICH_COLUMN.format(names=COMMA.join(found), column=column))
        if not found and (needed or (column in self.columns and column != "rubric")):
            names = shorten(", ".join(record.fields), 120)
            fault = words.NO_COLUMN.format(key=own, names=names, column=column)
            raise _ColumnError(
                LINES.join([fault, *[words.OPEN_NEEDS_JUDGE] * (column == "answer")])
            )
        value = fields[found[0]] if found else ""
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, list) and (column == "rubric" or len(value) == 1):
            value = "\n".join(map(str, value))
        if not isinstance(value, str) or (needed and not value.strip()):
            raise UsageError(words.NEEDS_FIELD.format(key=found[0]))
        return well_formed(value).strip()


class _ColumnError(UsageError):
    pass


def _final(answer: str, record: Record) -> str:
    """Take the answer from under GSM8K's working, and a number as its sheet meant it."""
    if worked := re.search(r"(?:^|\s)#### *([^\n#]+)$", answer):
        return worked[1].strip()
    if not record.decimal_commas:
        return answer
    if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", answer):
        raise UsageError(words.AMBIGUOUS_NUMBER.format(answer=answer))
    if re.fullmatch(r"-?(?:\d+,\d+|\d{1,3}(?:[. \xa0\u202f]\d{3})+(?:,\d+)?)%?", answer):
        return re.sub(r"[.\s]", "", answer).replace(",", ".")
    return answer


def _expected(answer: str, kind: scoring.Kind, task: str, record: Record) -> str:
    if kind == "regex":
        try:
            # A huge repeat count is expanded as the pattern is compiled.
            repeats = math.prod(int(n) or 1 for n in re.findall(r"\{(\d{1,9})", answer))
            if len(answer) > _LONGEST_PATTERN or repeats > _MOST_REPEATS:
                raise ValueError("too large")
            regex.compile(answer)
        except (regex.error, ValueError, RecursionError, OverflowError) as error:
            raise UsageError(words.BAD_PATTERN.format(cause=error)) from error
        return answer
    if expected := scoring.expected(_final(answer, record), kind, task):
        return expected
    raise UsageError(words.NOT_OF_KIND.format(answer=shorten(answer, 40), kind=kind))
