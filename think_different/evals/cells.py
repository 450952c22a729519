"""Parses a task file's cell: a text, a list stored as text, or a number with a decimal comma."""

import ast
import json
import re
import warnings
from contextlib import suppress

from think_different.errors import UsageError
from think_different.locales import evals as words
from think_different.text import valid_unicode

_LONGEST_LIST = 100_000
_SPACES = " \xa0\u202f"
_NUMBER = rf"([-+−€$£¥ ]{{0,3}})(\d[\d.,{_SPACES}]*(?<=\d))((?:[eE][-+]?\d+)?)(\D*)"
_SIGNS_AFTER = rf"[{_SPACES}]?[%€$£¥]?"
_GROUPED = rf"[1-9]\d{{0,2}}(?:[.{_SPACES}]\d{{3}})+"
_AMBIGUOUS = r"[1-9]\d{0,2}[.,]\d{3}"


def as_text(value: object, column: str) -> str:
    if value is None:
        return ""
    if isinstance(value, list | dict):
        raise UsageError(words.NEEDS_FIELD.format(key=column))
    return str(value).lower() if isinstance(value, bool) else valid_unicode(str(value)).strip()


def parse_nested(value: object) -> object:
    """Read a list or an object that a sheet holds as text, written as JSON or as Python."""
    if isinstance(value, str) and value.startswith(("[", "{")) and len(value) < _LONGEST_LIST:
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_int=str, parse_float=str)
        errors = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(value)
    return value


def has_decimal_comma(answer: str) -> bool:
    """Whether a number's comma cannot mark thousands, as in `1,5`, `0,333` and `1.234,567`."""
    match = re.fullmatch(_NUMBER, answer)
    return bool(match and re.fullmatch(_SIGNS_AFTER, match[4]) and _is_comma_decimal(match[2]))


def with_decimal_point(answer: str, mark: str | None, ambiguous: str, *, is_number: bool) -> str:
    """Rewrite a number that has a decimal comma. Any other text stays as it is.

    `1,125` and `1.125` are ambiguous, and are read by the decimal `mark`. With no mark, one whose
    separator is in `ambiguous` is refused. A unit may follow only if the answer `is_number`.
    """
    match = re.fullmatch(_NUMBER, answer)
    if not match or not (is_number or re.fullmatch(_SIGNS_AFTER, match[4])):
        return answer
    before, digits, exponent, after = match.groups()
    if re.fullmatch(_AMBIGUOUS, digits):
        if mark is None and digits[-4] in ambiguous:
            raise UsageError(words.AMBIGUOUS_NUMBER.format(answer=answer))
        is_european = mark == "comma"
    else:
        is_grouped = bool(re.fullmatch(_GROUPED, digits))
        may_be_grouped = mark == "comma" if mark else "." in ambiguous
        is_european = _is_comma_decimal(digits) or (is_grouped and may_be_grouped)
    if not is_european:
        return answer
    return before + re.sub(r"[.\s]", "", digits).replace(",", ".") + exponent + after


def _is_comma_decimal(digits: str) -> bool:
    has_comma = re.fullmatch(rf"(?:\d+|{_GROUPED}),\d+", digits)
    return bool(has_comma) and not re.fullmatch(_AMBIGUOUS, digits)
