"""Assigns each column of a task set its role, by the names that published sets use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from string import ascii_lowercase

from think_different.errors import UsageError
from think_different.locales import COMMA, LINES
from think_different.locales import evals as words
from think_different.text import fold, shorten

NamedColumns = Mapping[str, Sequence[str]]
"""The columns that the user named with flags, by role."""

# An earlier group of names wins over a later one. Two names of one group are ambiguous.
_CONVENTIONAL_NAMES = {
    "task": (
        ("task",),
        ("question", "input", "prompt", "problem", "query", "问题", "题目"),
        ("question-stem", "ctx", "sentence", "goal"),
        ("instruction", "指令"),
    ),
    "answer": (
        ("answer",),
        ("target", "expected", "expected-answer", "expected-output", "答案"),
        ("answerkey", "answer-key", "answers"),
    ),
    "reference": (("reference",), ("reference-answer", "参考答案")),
    "rubric": (("rubric",), ("criteria", "评分标准")),
    "id": (("id",), ("编号",)),
    "kind": (("kind",),),
    "options": (("choices", "options", "endings", "选项"),),
}
_CONTEXT = ("instruction", "指令", "context", "passage", "article", "paragraph", "背景", "材料")
_OPTION_COLUMN = r"((?:option|choice|ending|sol|选项)-?)([a-z]|\d{1,2})|((?:answer-?)?)([a-z])"


class ColumnError(UsageError):
    """A problem with the columns. It is reported once, though every row has it."""


@dataclass(frozen=True, slots=True)
class ColumnRoles:
    """A record's column names, by role. Only `context` and `options` can have several."""

    roles: dict[str, list[str]]
    unused: list[str]

    def column(self, role: str) -> str | None:
        return next(iter(self.roles.get(role, ())), None)


def is_named(name: str, role: str, flagged: NamedColumns) -> bool:
    groups = [[*map(fold, flagged[role])]] if role in flagged else _CONVENTIONAL_NAMES[role]
    return fold(name) in chain(*groups)


def is_context(name: str, flagged: NamedColumns) -> bool:
    return fold(name) in (*_CONTEXT, *map(fold, flagged.get("context", ())))


def assign_roles(names: Sequence[str], flagged: NamedColumns, wanted: Sequence[str]) -> ColumnRoles:
    """Give each `wanted` role its columns. Those that the user named are taken first."""
    unassigned = {fold(name): name for name in names}
    roles: dict[str, list[str]] = {}
    for role in sorted(wanted, key=lambda role: role not in flagged):
        if role in flagged:
            found = [name for name in dict.fromkeys(map(fold, flagged[role])) if name in unassigned]
        else:
            found = _conventional_columns(role, unassigned, roles)
        roles[role] = [unassigned.pop(name) for name in found]
    if "context" in flagged:
        roles["context"][:0] = [unassigned.pop(name) for name in _CONTEXT if name in unassigned]
    used = {name for assigned in roles.values() for name in assigned}
    return ColumnRoles(roles, [name for name in names if name not in used])


def missing_error(role: str, name: str, names: Sequence[str]) -> ColumnError:
    present = shorten(", ".join(names), 120)
    message = words.NO_COLUMN.format(key=name, names=present, column=role)
    hints = [words.OPEN_NEEDS_JUDGE] if role == "answer" else []
    return ColumnError(LINES.join([message, *hints]))


def _conventional_columns(
    role: str, unassigned: Mapping[str, str], roles: Mapping[str, list[str]]
) -> list[str]:
    """The unassigned columns that have one of a role's conventional names."""
    if role == "context":
        return [name for name in _CONTEXT if name in unassigned]
    groups: list[Sequence[str]] = [*_CONVENTIONAL_NAMES[role]]
    # Anywhere else, `label` may be a category, and `output` what some other model once wrote.
    if role == "answer" and roles.get("options"):
        groups.append(("label", "correct"))
    if role == "reference" and "instruction" in map(fold, (*roles["task"], *roles["context"])):
        groups.append(("output", "response"))
    for group in groups:
        found = [name for name in group if name in unassigned]
        if len(found) > 1:
            raise ColumnError(words.WHICH_COLUMN.format(names=COMMA.join(found), column=role))
        if found:
            return found
    return _option_columns(unassigned) if role == "options" else []


def _option_columns(unassigned: Mapping[str, str]) -> list[str]:
    """Find a series such as `A`, `B`, `C` or `option1`, `option2`."""
    series: dict[str, dict[str, str]] = {}
    for name in unassigned:
        if match := re.fullmatch(_OPTION_COLUMN, name):
            prefix, mark = (part for part in match.groups() if part is not None)
            series.setdefault(prefix, {})[mark] = name
    numbers = [str(n) for n in range(100)]
    for columns in series.values():
        for marks in (ascii_lowercase, numbers, numbers[1:]):
            count = next((n for n, mark in enumerate(marks) if mark not in columns), len(marks))
            if count > 1:
                return [columns[mark] for mark in marks[:count]]
    return []
