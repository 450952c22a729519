"""Reads a task set into items, all validated before any model call is paid for."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import regex

from think_different.errors import UsageError
from think_different.evals import cells, choices, columns, scoring, tables
from think_different.evals.columns import ColumnError, ColumnRoles
from think_different.evals.tables import Record
from think_different.locales import COMMA, LINES, Text
from think_different.locales import evals as words
from think_different.text import fold, shorten, within_limit

_MAX_ERRORS_SHOWN = 10
_MAX_COLUMNS_SHOWN = 100
_LONGEST_PATTERN = 2000
_MAX_REPEATS = 10**6
# How far past a limit to look for an answer that shows how the options are counted.
_MAX_ROWS_AHEAD = 1000
_KINDS: dict[str, scoring.Kind] = {kind: kind for kind in scoring.KINDS}
_KINDS |= {"text": "exact", "exact-text": "exact"}


@dataclass(frozen=True, slots=True)
class EvalItem:
    """One task of an eval, as the model is shown it, with what it is scored against.

    `expected` is the right answer in its normal form, and `alternatives` are equally right. A judge
    sees `reference` and `rubric`, and a grader sees `raw`.
    """

    id: str
    task: str
    kind: scoring.Kind
    expected: str = ""
    reference: str = ""
    rubric: str = ""
    raw: str = ""
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Draft:
    """An item whose answers are still as written: the other rows may show how to read them."""

    record: Record
    id: str
    task: str
    kind: scoring.Kind | None
    answers: list[str]
    readings: choices.Readings | None
    reference: str
    rubric: str


@dataclass(slots=True)
class TaskSetReader:
    """The reader of one task set. A set that is `judged` or `graded` may have no answers."""

    flagged: columns.NamedColumns = field(default_factory=dict)
    judged: bool = False
    graded: bool = False
    answer_format: str | None = None
    decimal_mark: str | None = None
    _layouts: dict[tuple[str, ...], ColumnRoles] = field(default_factory=dict)
    _outer_keys: dict[str, None] = field(default_factory=dict)

    def read(self, path: Path, limit: int | None = None) -> list[EvalItem]:
        records = tables.records(path, self.flagged)
        errors = _RowErrors(path)
        drafts = []
        for record in islice(records, limit):
            try:
                drafts.append(self._draft(record))
            except UsageError as error:
                errors.add(record, error)
        formats = self._formats(drafts, islice(records, _MAX_ROWS_AHEAD))
        has_commas = any(cells.has_decimal_comma(a) for draft in drafts for a in draft.answers)
        items: dict[str, EvalItem] = {}
        for draft in drafts:
            try:
                item = self._item(draft, formats, has_commas)
                if items.setdefault(item.id, item) is not item:
                    raise UsageError(words.REPEATED_ID.format(id=shorten(item.id, 40)))
            except UsageError as error:
                errors.add(draft.record, error)
        errors.raise_any()
        if not items:
            raise UsageError(words.NO_ITEMS.format(path=path))
        return list(items.values())

    def notices(self) -> list[Text]:
        """Say which columns went with the task, and which were left unused."""
        layouts = self._layouts.values()
        sent = [n for layout in layouts for n in layout.roles["context"] + layout.roles["options"]]
        unused = [*self._outer_keys, *(name for layout in layouts for name in layout.unused)]
        unused_notice = words.GRADERS_COLUMNS if self.graded else words.UNUSED_COLUMNS
        notices = {words.SHOWN_COLUMNS: sent, unused_notice: unused}
        return [text.format(names=_abridged(names)) for text, names in notices.items() if names]

    def _formats(self, drafts: Sequence[_Draft], later: Iterable[Record]) -> set[str]:
        """The formats that multiple-choice answers may be in. Later rows settle any doubt."""
        if self.answer_format:
            return {self.answer_format}
        readings = [draft.readings for draft in drafts if draft.readings]
        formats = choices.formats_of(readings)
        if all(choices.is_settled(reading, formats) for reading in readings):
            return formats
        lookahead = TaskSetReader(self.flagged, self.judged, self.graded)
        for record in later:
            with suppress(UsageError):
                readings.append(lookahead._draft(record).readings or {})
        return choices.formats_of(readings)

    def _layout(self, record: Record) -> ColumnRoles:
        names = tuple(name for name, value in record.fields.items() if value is not None)
        if names not in self._layouts:
            wanted = ["task", "context", "options", "id", "kind"]
            if self.judged or not self.graded:
                wanted.append("answer")
            if self.judged:
                wanted += ["reference", "rubric"]
            self._layouts[names] = columns.assign_roles(names, self.flagged, wanted)
        self._outer_keys |= dict.fromkeys(record.outside)
        return self._layouts[names]

    def _draft(self, record: Record) -> _Draft:
        if record.fault:
            raise UsageError(record.fault)
        layout = self._layout(record)
        self._require_columns(record, layout)
        question = _text(record, layout.column("task"))
        context = [_text(record, name) for name in layout.roles["context"]]
        # Alpaca's instruction stands alone wherever its input is empty.
        instructed = any(fold(name) == "instruction" for name in layout.roles["context"])
        if not (question or (instructed and any(context))):
            raise UsageError(words.EMPTY_FIELD.format(key=layout.column("task")))
        listed = {name: record.fields[name] for name in layout.roles["options"]}
        options = choices.read_choices(listed) if listed else None
        parts = [*context, question, options.prompt if options else ""]
        answers = _answers(record, layout.column("answer"))
        if not (answers or self.judged or self.graded):
            raise UsageError(words.EMPTY_FIELD.format(key=layout.column("answer")))
        return _Draft(
            record,
            _text(record, layout.column("id")) or f"line-{record.number}",
            within_limit("\n\n".join(filter(None, parts))),
            self._declared_kind(_text(record, layout.column("kind")), answers),
            answers,
            options.readings(", ".join(answers)) if options and answers else None,
            _text(record, layout.column("reference")),
            _text(record, layout.column("rubric")),
        )

    def _require_columns(self, record: Record, layout: ColumnRoles) -> None:
        needed = ["task"] if self.judged or self.graded else ["task", "answer"]
        for role in needed:
            if layout.column(role):
                continue
            for name, value in record.fields.items():
                if value is None and columns.is_named(name, role, self.flagged):
                    raise UsageError(words.EMPTY_FIELD.format(key=name))
            raise columns.missing_error(role, self.flagged.get(role, [role])[0], [*record.fields])
        for role in ("answer", "id", "context", "options"):
            for name in self.flagged.get(role, ()):
                if role in layout.roles and fold(name) not in map(fold, record.fields):
                    raise columns.missing_error(role, name, [*record.fields])

    def _declared_kind(self, named: str, answers: Sequence[str]) -> scoring.Kind | None:
        if self.graded or not answers:
            return "open"
        if not named:
            return None
        if fold(named) not in _KINDS:
            raise UsageError(words.BAD_KIND.format(kind=shorten(named, 40)))
        if fold(named) == "open" and not self.judged:
            raise ColumnError(words.OPEN_NEEDS_JUDGE)
        return _KINDS[fold(named)]

    def _item(self, draft: _Draft, formats: Collection[str], has_commas: bool) -> EvalItem:
        kind, answers = draft.kind, draft.answers
        written = "\n".join(answers)
        if draft.readings is not None:
            # The options are shown with letters, so a judge too is given the answer as one.
            written = choices.right_letters(", ".join(answers), draft.readings, formats)
            answers = [written]
            kind = "open" if kind == "open" else "choice"
        elif kind not in ("open", "regex"):
            answers = [self._final_answer(answer, draft, has_commas) for answer in answers]
        kind = kind or self._inferred_kind(answers)
        expected = [_normal_form(answer, kind, draft.task) for answer in answers if kind != "open"]
        first, *others = dict.fromkeys(expected or [""])
        reference = draft.reference or written
        return EvalItem(
            draft.id, draft.task, kind, first, reference, draft.rubric, draft.record.raw, (*others,)
        )

    def _inferred_kind(self, answers: Sequence[str]) -> scoring.Kind:
        kind, *others = {scoring.kind_of(answer) for answer in answers}
        if others or kind == "exact":
            # Before a judge, a text is a model answer, and not a string to be matched.
            return "open" if self.judged else "exact"
        return kind

    def _final_answer(self, answer: str, draft: _Draft, has_commas: bool) -> str:
        """Extract a GSM8K answer from after its `####`, and normalise a decimal comma."""
        if worked := re.search(r"(?:^|\s)#### *([^\n#]+)$", answer):
            return worked[1].strip()
        if draft.kind not in (None, "number"):
            return answer
        delimiter = draft.record.delimiter
        if delimiter is None and "," not in answer:
            return answer  # JSON's own numbers have a decimal point in every country.
        # A spreadsheet writes numbers as its owner's country does. Semicolons hint at commas.
        ambiguous = "," if delimiter else ""
        if has_commas or delimiter == ";":
            ambiguous = ",."
        return cells.with_decimal_point(
            answer, self.decimal_mark, ambiguous, is_number=draft.kind == "number"
        )


class _RowErrors:
    """Collects the errors in a file's rows, so as to report them together."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._found: dict[Text, tuple[int, Text]] = {}

    def add(self, record: Record, error: UsageError) -> None:
        place = words.BAD_ITEM if record.in_array else words.BAD_LINE
        fault = place.format(path=self._path, line=record.number, cause=error.text)
        key = error.text if isinstance(error, ColumnError) else fault
        self._found.setdefault(key, (record.number, fault))
        if len(self._found) == _MAX_ERRORS_SHOWN:
            self.raise_any()

    def raise_any(self) -> None:
        if in_order := sorted(self._found.values(), key=lambda pair: pair[0]):
            raise UsageError(LINES.join(fault for _, fault in in_order))


def _abridged(names: Sequence[str]) -> Text:
    distinct = [*dict.fromkeys(names)]
    listed = COMMA.join(shorten(name, 40) for name in distinct[:_MAX_COLUMNS_SHOWN])
    more = len(distinct) - _MAX_COLUMNS_SHOWN
    return words.AND_MORE.format(names=listed, n=more) if more > 0 else listed


def _text(record: Record, column: str | None) -> str:
    """A cell's text. A list, such as a rubric's points, gives one line for each element."""
    if column is None:
        return ""
    value = record.fields[column]
    lines = value if isinstance(value, list) else [value]
    return "\n".join(cells.as_text(line, column) for line in lines).strip()


def _answers(record: Record, column: str | None) -> list[str]:
    """A row's right answers. Only a column named `answers` may list several, as in SQuAD."""
    if column is None:
        return []
    value = record.fields[column]
    if fold(column) == "answers":
        value = cells.parse_nested(value)
        value = value.get("text", value) if isinstance(value, dict) else value
    elif isinstance(value, list) and len(value) > 1:
        raise UsageError(words.NEEDS_FIELD.format(key=column))
    listed = value if isinstance(value, list) else [value]
    texts = (item.get("text", item) if isinstance(item, dict) else item for item in listed)
    return [*dict.fromkeys(filter(None, (cells.as_text(item, column) for item in texts)))]


def _normal_form(answer: str, kind: scoring.Kind, task: str) -> str:
    if kind == "regex":
        try:
            # A huge repeat count is expanded as the pattern is compiled.
            repeats = math.prod(int(n) or 1 for n in re.findall(r"\{(\d{1,9})", answer))
            if len(answer) > _LONGEST_PATTERN or repeats > _MAX_REPEATS:
                raise ValueError("too large")
            regex.compile(answer)
        except (regex.error, ValueError, RecursionError, OverflowError) as error:
            raise UsageError(words.BAD_PATTERN.format(cause=error)) from error
        return answer
    if expected := scoring.expected(answer, kind, task):
        return expected
    raise UsageError(words.NOT_OF_KIND.format(answer=shorten(answer, 40), kind=kind))
