"""Reads the options of a multiple-choice question, and which of them its answer names."""

import re
import string
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from think_different.errors import UsageError
from think_different.evals.cells import as_text, parse_nested
from think_different.locales import COMMA
from think_different.locales import evals as words
from think_different.text import shorten

Readings = Mapping[str, str]
"""The letters that an answer stands for, under each format in which it can be read."""

_LETTERS = string.ascii_uppercase
_FIRST_INDEX = {"0-based": 0, "1-based": 1}
_ASK = 'Choose from these options. End with a line "Answer: …" that holds your choice, by letter.'


@dataclass(frozen=True, slots=True)
class Choices:
    """A multiple-choice question's options in order, with any `labels` that the file gives."""

    texts: Sequence[str]
    labels: Sequence[str] = ()

    @property
    def prompt(self) -> str:
        lines = (f"({letter}) {text}" for letter, text in zip(_LETTERS, self.texts, strict=False))
        return "\n".join([_ASK, *lines])

    def readings(self, answer: str) -> Readings:
        """The letters that an answer stands for as a letter, a text, or an index from 0 or 1."""
        texts = dict(zip(_LETTERS, self.texts, strict=False))
        found = {"letter": self._read_letters(answer)}
        same = [key for key, text in texts.items() if text == answer]
        same = same or [key for key, text in texts.items() if text.casefold() == answer.casefold()]
        if len(same) == 1:
            found["text"] = same[0]
        # A spreadsheet or a data frame may have saved the index 2 as 2.0.
        if not found["letter"] and (index := re.fullmatch(r"(\d{1,2})(?:[.,]0+)?", answer)):
            for name, first in _FIRST_INDEX.items():
                if 0 <= int(index[1]) - first < len(texts):
                    found[name] = _LETTERS[int(index[1]) - first]
        return {name: letters for name, letters in found.items() if letters}

    def _read_letters(self, answer: str) -> str:
        """Read `B`, `(B) its text`, `A, C` or `AC`, by the file's own labels if it has them."""
        labels = [label.upper() for label in self.labels] or [*_LETTERS[: len(self.texts)]]
        letters = dict(zip(labels, _LETTERS, strict=False))
        for label, text in zip(labels, self.texts, strict=True):
            if answer.upper() == label or _without_label(answer, label) in ("", text):
                return letters[label]
        named = re.findall(r"\w", re.sub(r"\band\b", "", answer))
        if not named or len(named) > len({*named}) or not {*named} <= letters.keys():
            return ""
        return ", ".join(sorted(letters[label] for label in named))


def read_choices(cells: Mapping[str, object]) -> Choices | None:
    """Read one column that lists the options, or a column for each. None if they are empty."""
    [(column, value), *others] = cells.items()
    labels: object = []
    if others:
        value = [*cells.values()]
    elif isinstance(value := parse_nested(value), str):
        value = [line for line in value.splitlines() if line.strip()]
    elif isinstance(value, dict) and "text" in value:
        value, labels = value["text"], value.get("label", [])
    elif isinstance(value, dict) and all(len(str(key)) == 1 for key in value):
        value, labels = [*value.values()], [*value]
    elif isinstance(value, list) and all(isinstance(option, dict) for option in value):
        labels = [option["label"] for option in value if "label" in option]
        value = [option.get("text", option) for option in value]
    unreadable = UsageError(words.BAD_OPTIONS.format(key=column))
    if not (isinstance(value, list) and isinstance(labels, list)):
        raise unreadable
    texts = [as_text(option, column) for option in value]
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return None
    if not (all(texts) and 2 <= len(texts) <= len(_LETTERS)) or 0 < len(labels) < len(texts):
        raise unreadable
    bare = [_without_label(text, letter) for letter, text in zip(_LETTERS, texts, strict=False)]
    if all(bare):
        texts = [*filter(None, bare)]
    return Choices(texts, [as_text(label, column) for label in labels[: len(texts)]])


def formats_of(answers: Iterable[Readings]) -> set[str]:
    """The answer formats that fit a whole set. An answer of 0 rules out 1-based indexes."""
    readable = [set(readings) for readings in answers if readings]
    if shared := {"letter", "text", *_FIRST_INDEX}.intersection(*readable):
        return shared
    # A set may mix letters with texts, but it counts in one way throughout.
    indexes = (formats for formats in readable if formats & _FIRST_INDEX.keys())
    return {"letter", "text"} | {*_FIRST_INDEX}.intersection(*indexes)


def is_settled(readings: Readings, formats: Collection[str]) -> bool:
    """Whether all these formats agree on what an answer stands for."""
    return len({letters for name, letters in readings.items() if name in formats}) < 2


def right_letters(answer: str, readings: Readings, formats: Collection[str]) -> str:
    """The letters that an answer names, if every format that is still possible agrees on them."""
    possible = {name: letters for name, letters in readings.items() if name in formats}
    if not possible:
        raise UsageError(words.NOT_AN_OPTION.format(answer=shorten(answer, 40)))
    if not is_settled(readings, formats):
        candidates = COMMA.join(f"{letters} ({name})" for name, letters in possible.items())
        raise UsageError(words.WHICH_OPTION.format(answer=shorten(answer, 40), ways=candidates))
    return next(iter(possible.values()))


def _without_label(text: str, label: str) -> str | None:
    match = re.fullmatch(rf"(?is)[(（]?{re.escape(label)}[)）.．、:：]\s*(.*)", text)
    return match[1] if match else None
