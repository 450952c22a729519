"""Parses and compares quantities: numbers with units. One that is ambiguous is not parsed."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from think_different.harness.dates import moments_in
from think_different.harness.numbers import NUMBER, in_digits, value_of, without_math_marks
from think_different.harness.units import CURRENCIES, PERCENT, UNITS, Unit, leading_unit

# The patterns are left to `re` to compile at first use, which spares every start-up.
_OPENER = r"(?:√|\\?sqrt|\\?log|\\?ln)[({ ]?|\(-?(?=\d[\d.]* ?[-+*/][^)]{1,40}\) ?[*/×÷^])"
_TERM = rf"(?:{_OPENER})?(?:{NUMBER}|(?<=\^)\(?-?\w+\)?)"
_SYMBOL = r"(?:[eE][-+]?\d+| ?(?:π|\\pi\b|pi\b|√\S+|\\?sqrt\S+)|[ixyn]\b)?"
_SIGN = r"\)?!?(?: ?(?:[+/×÷^]|\\times|\\cdot) ?|\*\*?| \*\*? | [-x] |[-–:])"
_EXPRESSION = (
    rf"{_TERM}{_SYMBOL}(?:{_SIGN}(?:{_TERM}|\d+|π|[a-z]\b){_SYMBOL}){{0,20}}(?:(?<=[/*]\d)!)?"
)
_HAN_OR_EMOJI = r"\u3000-\u303f\u3400-\u9fff\u2600-\u27bf\ufe0f\U0001f300-\U0001faff"
# What may touch a whole value. Anything else makes it part of something larger.
_BOUNDARY_BEFORE = (
    rf"(?:^|[\s\"“‘*_`=~≈|—→$#\[{_HAN_OR_EMOJI}]|(?<!\d)[,;:']"
    r"|(?<![A-Za-z\d}])[({]|[-=>a-z]>|\\boxed\{)\Z"
)
_BOUNDARY_AFTER = (
    rf"\Z|[\s=—{_HAN_OR_EMOJI}]|[.,;:?)\]}}\"'”’*_`|°](?!\d)|>>|</|\\[\]\\]"
    r"|[-/]?[A-Za-z]{2,}+(?!\d)|/[a-z]\b"
)
# Words and signs that change a number's value, or make it an operand or a bound.
_OPERATOR = r"plus|minus|times|choose|mod|modulo|divided by|multiplied by|out of|point"
_MODIFIER_BEFORE = (
    r"(?i)(?:\b(?:minus|negative|not|than|root of|half of) |[负±]|分之|根号|\d ?(?:又|[千百]))\$?\Z"
    r"|(?:\S ?[+×÷^]|(?<!<)<|[≤≥]"
    rf"|\w >|\b(?<!<)\w>|\b[b-z] [-*/]|\d (?:{_OPERATOR})"
    r"|\\(?!approx|implies|rightarrow|therefore|q?quad)[a-z]{2,}) ?\Z"
)
_MODIFIER_AFTER = (
    r"(?i) and an? (?:half|third|quarter)| to the (?:power|\d)| (?:squared|cubed|factorial)"
    rf"| (?:{_OPERATOR}) \d| [+×÷^±<>≤≥/] ?(?![a-z]{{3}})\S| \\[a-z]"
    r"|又|分之|个?半| ?(?:k|bn|mn|mil)\b| \d{3}\b| over \d+\W*\Z"
    r"|[ -]?(?:hundred|dozen|trillion|lakh|crore|(?:third|fifth|tenth)s\b(?! *\w))"
    r"| ?(?:[千百](?![克米瓦])|[万亿])|(?-i: (?:[MB]|Thousand|Million|Billion)\b(?!&))"
)
# A word after a number that starts the rest of the sentence, and names no unit.
_LINKING = (
    r"a|an|and|as|at|are|because|by|each|every|for|from|if|in|is|left|of|on|or|per|since|so|the|to"
    r"|total|when|which|with|st|nd|rd|th"
)
_CONTEXT_CHARS = 40


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number, with its `unit`, the other `words` after it, and the `name` before `x = 5`.

    `literal` is its spelling where that may matter, as in a version (`3.10`), a code (`00501`) or
    a day (`10/2`). `places` are its decimal places, or None if it is a fraction or an expression.
    """

    amount: Fraction
    unit: Unit | None = None
    words: tuple[str, ...] = ()
    name: str = ""
    literal: str = ""
    places: int | None = None

    @property
    def size(self) -> Fraction:
        """The amount in its dimension's base unit: 50% is 1/2."""
        return self.amount * self.unit.size if self.unit else self.amount

    def is_same(self, other: "Quantity") -> bool | None:
        """Whether the two are the same answer, or None if code cannot be sure."""
        if self.name and other.name and self.name != other.name:
            return None
        same = self._is_same_amount(other)
        if self.words == other.words:
            return None if same and self.literal != other.literal else same
        shorter, longer = sorted((self, other), key=lambda quantity: len(quantity.words))
        # `12 apples` is not `15`. But 3 boxes may be 12 apples, and `5 lost` may be -5.
        only_adds = longer.words[: len(shorter.words)] == shorter.words
        hides_unit = not longer.unit and shorter.unit is not None
        is_opposite = self.amount == -other.amount
        return False if same is False and only_adds and not (hides_unit or is_opposite) else None

    def _is_same_amount(self, other: "Quantity") -> bool | None:
        if self.unit and other.unit and self.unit.dimension != other.unit.dimension:
            return False if self.amount == other.amount else None
        if bool(self.unit) == bool(other.unit):
            if self.size == other.size:
                return True
            return None if self._is_rounding_of(other) or other._is_rounding_of(self) else False
        bare, measured = (other, self) if self.unit else (self, other)
        assert measured.unit
        if measured.unit == PERCENT and bare.amount == measured.size:
            return True
        if measured.unit.symbol in CURRENCIES and bare.amount == measured.amount:
            return True
        # The task may have asked for any unit: 90 may be 1.5 hours.
        units = {unit for unit in UNITS.values() if unit.dimension == measured.unit.dimension}
        if measured.unit == PERCENT:
            units.add(replace(PERCENT, size=Fraction(1)))
        readings = (replace(bare, unit=unit)._is_same_amount(measured) for unit in units)
        return False if all(reading is False for reading in readings) else None

    def _is_rounding_of(self, other: "Quantity") -> bool:
        # In one unit, a whole number is taken as exact: 12 is not 12.4.
        is_exact = self.places == 0 and self.unit == other.unit
        if self.places is None or is_exact or not self.amount:
            return False
        gap = abs(other.size / (self.unit.size if self.unit else 1) - self.amount)
        return bool(gap * 10**self.places <= Fraction(1, 2) and gap * 10 < abs(self.amount))


@dataclass(frozen=True, slots=True)
class NumberMention:
    """A number found in prose, and the text `after` it. If ambiguous, it has no `quantity`."""

    quantity: Quantity | None
    after: str


def read_quantity(text: str) -> Quantity | None:
    """Read a text that is one quantity, perhaps with a few words after it."""
    name, _, rest = (part.strip() for part in in_digits(text).rpartition("="))
    if not re.fullmatch(r"[^\W\d]*", name):
        return None
    if (amount := value_of(rest)) is not None and not re.fullmatch(NUMBER, rest):
        return Quantity(amount, name=name.casefold())
    number = re.match(_EXPRESSION, rest)
    if not number or not (quantity := _quantity(number)):
        return None
    after = leading_unit(rest[number.end() :])[1]
    if not re.fullmatch(r"(?:[^\W\d]|[ /.°'-]|\^[23])*", after):
        return None
    return replace(quantity, words=_normal_words(after), name=name.casefold())


def mentions(text: str) -> list[NumberMention]:
    """Find the numbers in prose. An expression is one number, and so is a date."""
    text = without_math_marks(text)
    # A date stays as one number that has no value, so that its year or day is not read alone.
    for spelling, moment in moments_in(text).items():
        if any(year for year, *_ in moment.days):
            text = text.replace(spelling, "0:00")
    # The digits of `COVID-19` and of `m^2` are no numbers.
    skipped = re.compile(r"(?:[A-Za-z]{2}-|\b(?:[kcm]?m|ft|in|yd|mi|units?)\^)\Z")
    return [
        NumberMention(_quantity(match), text[match.end() :])
        for match in re.finditer(_EXPRESSION, text)
        if not skipped.search(text, max(match.start() - _CONTEXT_CHARS, 0), match.start())
    ]


def _quantity(match: re.Match[str]) -> Quantity | None:
    text = match[0]
    before = match.string[max(match.start() - _CONTEXT_CHARS, 0) : match.start()]
    after = match.string[match.end() : match.end() + _CONTEXT_CHARS]
    amount = value_of(text + ")" * (text.count("(") - text.count(")")))
    unit, rest = leading_unit(after)
    if currency := next((UNITS[char] for char in text if char in CURRENCIES), None):
        # In `$5m` the letter is a scale.
        if unit and unit.symbol == "m":
            return None
        if unit != currency:
            unit, rest = currency, after
    if amount is None or not _stands_alone(before, after, unit, rest):
        return None
    if "." in text and after.startswith(".."):
        return None
    digits = text.lstrip(f"-{CURRENCIES}")
    decimal = re.fullmatch(r"[\d,]*(?:\.(\d+))?", digits)
    word = re.match(rf"(?i)[ -]?(?!(?:{_LINKING})\b)[^\W\d]+(?:\^[23])?", rest)
    return Quantity(
        amount,
        unit,
        _normal_words(word[0]) if word and not unit else (),
        literal=digits if _may_be_literal(digits, unit) else "",
        places=len(decimal[1] or "") if decimal else None,
    )


def _stands_alone(before: str, after: str, unit: Unit | None, rest: str) -> bool:
    """Whether a number is a value by itself, not part of one. `rest` follows its unit."""
    if re.search(_MODIFIER_BEFORE, before) or re.match(_MODIFIER_AFTER, after):
        return False
    has_boundary = re.search(_BOUNDARY_BEFORE, before) is not None
    if not unit:
        return has_boundary and re.match(_BOUNDARY_AFTER, after) is not None
    # `2 hours 30 minutes` is one value, and neither of its halves is.
    following = re.match(r",? ?(?:and )?\d[\d.]*(.*)", rest)
    preceding = re.search(r"\d( ?[^\W\d]+),? ?(?:and )?\Z", before)
    if following and _is_larger(unit, leading_unit(following[1])[0]):
        return False
    if preceding and _is_larger(leading_unit(preceding[1])[0], unit):
        return False
    if re.match(r"\d| and an? (?:half|quarter)|半", rest):
        return False
    return has_boundary and (rest.startswith("!") or re.match(_BOUNDARY_AFTER, rest) is not None)


def _is_larger(first: Unit | None, second: Unit | None) -> bool:
    if not (first and second):
        return False
    return first.dimension == second.dimension and first.size > second.size


def _may_be_literal(digits: str, unit: Unit | None) -> bool:
    if re.fullmatch(r"0\d+", digits):
        return True
    if unit:
        return False
    if fraction := re.fullmatch(r"(\d+)/(\d+)", digits):
        return str(Fraction(int(fraction[1]), int(fraction[2]))) != digits
    return re.fullmatch(r"\d+\.[1-9]\d?0", digits) is not None


def _normal_words(text: str) -> tuple[str, ...]:
    """Normalise the words after a number. A short one may be a symbol, whose case counts."""
    words = re.findall(r"[^\W\d]+(?:\^[23])?|[/°]", text)
    return tuple(word if len(word) < 4 else word.casefold().removesuffix("s") for word in words)
