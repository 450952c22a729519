"""Parses a result into a value, and compares two values. Voting and evals both use it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from think_different.harness.dates import Moment, read_moment
from think_different.harness.numbers import plain, without_math_marks
from think_different.harness.quantities import Quantity, read_quantity

VERDICTS = {
    **dict.fromkeys(("yes", "true", "是", "是的", "对"), "yes"),
    **dict.fromkeys(("no", "false", "否", "不是", "不对"), "no"),
}
_OPTION = r"(?i)(?:option |选项? ?)?\(?([a-j])(?:\)|[.):] (?!and|or)\w[^()]*)?"
_SIGNS = {"\\times": "*", "\\cdot": "*", "×": "*", "÷": "/", "\\pi": "π", "percent": "%"}
_SIGNS |= {"<=": "≤", "\\le": "≤", "\\leq": "≤", ">=": "≥", "\\ge": "≥", "\\geq": "≥"}
_TOKEN = r"\d+(?:[.,]\d+)*|\\?[^\W\d\u3400-\u9fff]+|[<>]=|\.(?=\w)|[^\s,.。;]"


@dataclass(frozen=True, slots=True)
class ChoiceOption:
    """A lettered option, or `yes` or `no`."""

    name: str

    def is_same(self, other: "ChoiceOption") -> bool | None:
        # Option A may read "yes".
        if (self.name in VERDICTS) != (other.name in VERDICTS):
            return None
        return self == other


@dataclass(frozen=True, slots=True)
class Words:
    """A result that is no quantity, date or option, as its normalised tokens."""

    tokens: tuple[str, ...]

    def is_same(self, other: "Words") -> bool | None:
        """True if equal, False if only one number or inequality differs, and otherwise None."""
        if self == other:
            return True
        if len(self.tokens) != len(other.tokens):
            return None
        changed = [(a, b) for a, b in zip(self.tokens, other.tokens, strict=True) if a != b]
        if len(changed) > 1:
            return None
        [(ours, theirs)] = changed
        if {ours, theirs} <= {*"<>≤≥"}:
            return False
        are_numbers = ours[0].isdigit() and theirs[0].isdigit()
        a, b = read_quantity(ours), read_quantity(theirs)
        return a.is_same(b) if are_numbers and a and b else None


Value = Quantity | Moment | ChoiceOption | Words


@lru_cache(maxsize=256)
def read_value(result: str) -> Value:
    text = without_math_marks(plain(result.strip())).strip().rstrip(".。")
    # "No, it does not" says no more than "no".
    text = re.sub(r"(?i)^(yes|no), (?:it|he|she|they|there) \S+(?: not)?$", r"\1", text)
    if text.casefold() in VERDICTS:
        return ChoiceOption(VERDICTS[text.casefold()])
    if option := re.fullmatch(_OPTION, text):
        return ChoiceOption(option[1].upper())
    return read_moment(text) or read_quantity(text) or Words(tokens(text))


def is_same(first: str, second: str) -> bool | None:
    """Whether two results are the same answer, or None if code cannot be sure."""
    return is_same_value(read_value(first), read_value(second))


def is_same_value(first: Value, second: Value) -> bool | None:
    return first.is_same(second) if type(first) is type(second) else None  # type: ignore[arg-type]


def is_exact(result: str) -> bool:
    """Whether it is a quantity, a date or an option, on which more samples might agree."""
    return not isinstance(read_value(result), Words)


def tokens(text: str) -> tuple[str, ...]:
    return tuple(_SIGNS.get(token, token) for token in re.findall(_TOKEN, text.casefold()))
