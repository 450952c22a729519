"""Extracts the one value that a model's answer gives, and compares it with the right one."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Literal, get_args

import regex

from think_different.harness.answers import stated_text, unemphasised
from think_different.harness.dates import Moment, moments_in
from think_different.harness.numbers import NUMBER, plain
from think_different.harness.quantities import Quantity, mentions
from think_different.harness.units import PERCENT
from think_different.harness.values import VERDICTS, Value, is_same_value, read_value

Kind = Literal["number", "choice", "exact", "contains", "regex", "open"]
KINDS: tuple[Kind, ...] = get_args(Kind)
VOTED = ("number", "choice", "exact")

_QUOTES = " \t_`\"'“”‘’「」『』《》"
# A letter followed by a symbol is a name, as C++, C# and B-tree are.
_LETTER_ENDS = r"(?=$|[\s)\]\u3000-\u9fff]|[.,;:!?](?![A-Za-z\d]))"
_LETTER = (
    rf"(?<![A-Za-z])[(\[]([A-Za-z])[)\]]|^([A-Za-z])(?:\)|(?=[.:]){_LETTER_ENDS}|$)"
    rf"|(?:[Oo]ption|[Cc]hoice|选[项择]?)(?: is|是)? ?([A-Z]){_LETTER_ENDS}"
)
# "A queue" and "I think" name no option.
_OPENING_LETTER = rf"(?![AI] (?!because|since|as )[a-z])[(\[]?([A-Z]){_LETTER_ENDS}"
_OPTION = r"(?m)(?:^|\s)\(?([A-Z])[).、] ?(.+?)(?=\s+\(?[A-Z][).、]|$)"
_VERDICT = (
    rf"(?i)\b({'|'.join(VERDICTS)})\b(?=\W*$|\s*[,.。;:!*—-])|^(yes|no(?= (?:it|he|she|they)\b))\b"
)
_ARITHMETIC_FOLLOWS = r"(?: ?[^\W\d]{2,12})?\s*[-+*/×÷x^]\s*[\d($]"
# A second value follows the first: a hedge or a list.
_HEDGE = (
    r"[^\d\n,.;(]{0,12}(?:\bor\b|或)\W{0,3}\d"
    r"|(?:(?:[,;、] ?|,? ?(?:and|to|和|到) ?)\$?-?\d[\d.]*)++(?: ?[^\W\d]+)?\W*$"
)
_NO_WORD = r"(?![A-J] (?!and\b|are\b)[a-z])"
_LETTERS = (
    rf"\(?[A-J]\)?(?:(?:,? (?:and|&|\+) |[,;、&+和与及 ] ?)\(?{_NO_WORD}[A-J]\)?(?![A-Za-z'’+#]))+"
)
_LONGEST_PHRASE = 300
_MATCH_SECONDS = 1
_TAIL_LENGTH = 4000


def kind_of(answer: str) -> Kind:
    """Infer an answer's kind. `Apollo 11`, `3 pm` and `00501` hold a number, but are not one."""
    answer = plain(answer)
    if re.fullmatch(rf"{NUMBER}(?:[eE][-+]?\d+|\^-?\d{{1,2}})?[%.]?", answer):
        value = read_value(answer)
        return "number" if isinstance(value, Quantity) and not value.literal else "exact"
    is_choice = re.fullmatch(rf"\(?[A-Za-z]\)?|{_LETTERS}", answer) or answer.lower() in VERDICTS
    return "choice" if is_choice else "exact"


def prompt_for(task: str, kind: Kind) -> str:
    """The task as it is sent. A text, unlike a number or a choice, needs an "Answer:" line."""
    if kind == "exact":
        return f'{task}\n\nEnd with a line "Answer: …" that holds the answer alone.'
    return task


def expected(answer: str, kind: Kind, task: str) -> str | None:
    """A task set's right answer in normal form. None if it is not of this kind."""
    answer = plain(answer)
    if kind == "contains":
        return _folded(answer)
    if kind == "number":
        numbers = _quantities(answer)
        number = numbers[0] if len(numbers) == 1 and len(answer) < 100 else None
        return _format_quantity(number) if number else None
    # In `5 mW`, case counts.
    value = read_value(answer)
    if kind == "exact" and isinstance(value, Quantity) and value.unit and not value.words:
        return _undecorated(answer)
    return (_read_choice(answer, task) if kind == "choice" else None) or _normal_phrase(answer)


def read(answer: str, kind: Kind, task: str, expected: str) -> str | None:
    """Return `expected` if the answer is right, another text if wrong, None if unreadable."""
    if kind == "contains":
        # `4` is not in `42`, but `index` is in `indexes`.
        before = r"(?<!\d)(?<!\d[.,])" if expected[0].isdigit() else ""
        after = r"(?![.,]?\d)" if expected[-1].isdigit() else r"(?!\+\+|#)"
        return expected if re.search(before + re.escape(expected) + after, _folded(answer)) else ""
    if kind == "regex":
        try:
            return expected if regex.search(expected, answer, timeout=_MATCH_SECONDS) else ""
        except TimeoutError:
            return None
    actual = delivered(answer, kind, task)
    target = read_value(expected)
    if kind == "number" and isinstance(target, Quantity):
        number = _read_number(answer, task)
        if not number or (same := _is_same_number(number, target)) is None:
            return None
        if same:
            return expected
        # Wrong answers vote too, so `15` and `$15` get one spelling.
        return _format_quantity(number) if target.unit else actual
    # `12 Angry Men` is a text.
    is_measure = isinstance(target, Quantity) and not target.words
    if kind == "exact" and (is_measure or isinstance(target, Moment)):
        same = _is_same_exact(answer, target)
        if same or (same is None and actual == expected.casefold()):
            return expected
        if same is None:
            return None
        # `actual` is in small letters, in which a wrong unit may look right.
        return f"“{actual}”" if actual == expected else actual
    if actual is None or actual == expected:
        return actual
    if kind == "choice" and _is_option(expected) and not _is_option(actual):
        return None
    return actual if len(actual) <= _LONGEST_PHRASE else None


def delivered(answer: str, kind: Kind, task: str) -> str | None:
    """Extract a reply's answer: after its last "Answer:" or "the answer is", or at its end."""
    if kind == "number":
        number = _read_number(answer, task)
        return _format_amount(number.amount) if number else None
    answer = plain(answer[-_TAIL_LENGTH:])
    stated = stated_text(answer)
    if kind == "choice":
        named = _undecorated((stated or answer).replace("**", "").strip("$"))
        if several := re.match(_LETTERS, named):
            return _read_choice(several[0], task)
        if stated and (opening := re.match(_OPENING_LETTER, named)):
            is_hedged = re.match(r"[)\]]* ?(?:or\b|或|/)", named[opening.end() :])
            return None if is_hedged else f"({opening[1]})"
        lines = answer.split("\n")
        found = (_read_choice(part, task) for part in (stated or "", lines[-1], lines[0], answer))
        if choice := next(filter(None, found), None):
            return choice
    return _normal_phrase(stated or answer)


def _is_same_number(actual: Quantity, target: Quantity) -> bool | None:
    """Compare as numbers. Where one has no unit, the task is taken to have named it."""
    actual, target = replace(actual, literal=""), replace(target, literal="")
    if (actual.unit or actual.words) and (target.unit or target.words):
        return actual.is_same(target)
    is_per_cent = PERCENT in (actual.unit, target.unit) and actual.size == target.size
    return actual.amount == target.amount or is_per_cent


def _is_same_exact(answer: str, target: Value) -> bool | None:
    """Compare a date, a measure, or a number whose spelling counts."""
    answer = plain(answer[-_TAIL_LENGTH:])
    stated = stated_text(answer)
    text = _undecorated(stated or answer)
    actual: Value | None = read_value(text[:_LONGEST_PHRASE])
    if isinstance(target, Moment) and not stated:
        moments = {*moments_in(text).values()}
        actual = moments.pop() if len(moments) == 1 else None
    elif isinstance(target, Quantity) and not target.unit:
        numbers = _quantities(text)
        actual = numbers[0] if len(numbers) == 1 else None
        if actual and actual.amount == target.amount:
            # With a unit it is an amount, so `$2.5` is 2.50. Without one, 3.1 may not be 3.10.
            is_amount = actual.unit is not None and not re.match(r"0\d", target.literal)
            is_spelled_alike = (actual.literal, actual.places) == (target.literal, target.places)
            return True if is_amount or is_spelled_alike else None
        return False if actual else None
    return is_same_value(actual, target) if actual else None


def _read_number(answer: str, task: str) -> Quantity | None:
    answer = plain(answer[-_TAIL_LENGTH:])
    stated = stated_text(answer)
    if stated and mentions(stated):
        number = _stated_number(stated)
    else:
        number = _unstated_number(answer, task)
    # `00501` is a code.
    return None if number and re.fullmatch(r"0\d+", number.literal) else number


def _stated_number(stated: str) -> Quantity | None:
    """Read the number in a stated answer: 18 in `9 × 2 = 18`, but none in `18 or 20`."""
    first = mentions(stated)[0]
    rest = first.after
    if re.match(_HEDGE, rest):
        return None
    is_calculation = re.match(_ARITHMETIC_FOLLOWS, rest) or rest.lstrip("!) ").startswith("=")
    if is_calculation and "=" in rest and (results := _quantities(rest.rpartition("=")[2])):
        return results[0]
    return first.quantity


def _quantities(text: str) -> list[Quantity | None]:
    return [mention.quantity for mention in mentions(text)]


def _unstated_number(answer: str, task: str) -> Quantity | None:
    """A number that stands alone or in bold, or else the one that the last sentence arrives at."""
    first_line = _undecorated(answer.partition("\n")[0])
    bold = re.findall(r"(?i)\*\*(?!step |第)([^*\n:]{1,30})\*\*", answer)
    for marked in (first_line if re.fullmatch(NUMBER, first_line) else "", "; ".join(bold)):
        numbers = _quantities(marked)
        if len({number.amount if number else None for number in numbers}) == 1:
            number = numbers[-1]
            if not number or number.unit:
                return number
            # Its unit may stand outside the bold.
            bare = replace(number, words=())
            everywhere = filter(None, reversed(_quantities(answer.replace("**", ""))))
            return next((n for n in everywhere if replace(n, unit=None, words=()) == bare), number)
    sentences = list(filter(mentions, re.split(r"\n|。|\.\s|(?<=[!?])\s", answer)))
    if not sentences:
        return None
    sentence = sentences[-1]
    result = sentence.rpartition("=")[2]
    without_asides = re.sub(r" \([^()]*\)", "", result)
    numbers = _quantities(without_asides) or _quantities(result) or _quantities(sentence)
    if "=" in sentence:
        return numbers[0]
    # "13 posts along the 36 m fence" repeats a number of the task, after the one it found.
    in_task = {number.amount for number in _quantities(plain(task)) if number}
    new = [number for number in numbers if not number or number.amount not in in_task]
    return (new or numbers)[-1]


def _format_amount(amount: Fraction) -> str:
    """Format a number canonically: `1/2` as `0.5`, and `2/6` as `1/3`."""
    is_decimal = amount.denominator > 1 and abs(amount) < 10**15
    if is_decimal and Fraction(decimal := repr(float(amount))) == amount:
        return decimal
    return str(amount)


def _format_quantity(number: Quantity) -> str:
    unit = [number.unit.symbol] if number.unit else []
    return " ".join([_format_amount(number.amount), *unit, *number.words]).replace(" %", "%")


def _read_choice(text: str, task: str) -> str | None:
    """The one option that a text names, by its letter or by its words. None if several."""
    text = _undecorated(text.replace("**", ""))
    if re.fullmatch(_LETTERS, text):
        return " ".join(f"({letter})" for letter in sorted({*re.findall("[A-J]", text)}))
    letters = {"".join(groups).upper() for groups in re.findall(_LETTER, text)}
    letters = letters or {
        letter
        for letter, option in re.findall(_OPTION, plain(task))
        if re.search(rf"(?ia)(?<!\w){re.escape(_undecorated(option))}(?![\w+#])", text)
    }
    verdicts = {VERDICTS["".join(groups).casefold()] for groups in re.findall(_VERDICT, text)}
    named = {f"({letter})" for letter in letters} or verdicts
    return named.pop() if len(named) == 1 else None


def _normal_phrase(text: str) -> str | None:
    return _undecorated(" ".join(text.casefold().split())) or None


def _undecorated(text: str) -> str:
    """Strip quotes, emphasis and a sentence's end. `.NET`, `A*` and `8!` stay whole."""
    while True:
        inner = re.sub(r"[.。]+$|(?<![\d)])!$", "", unemphasised(text).strip(_QUOTES))
        if inner == text:
            return text
        text = inner


def _is_option(value: str) -> bool:
    return bool(re.fullmatch(r"yes|no|(?:\([A-Z]\) ?)+", value))


def _folded(text: str) -> str:
    return " ".join(re.sub(r"\*\*|`", "", plain(text)).casefold().split())
