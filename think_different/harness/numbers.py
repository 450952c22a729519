"""Parses numbers and evaluates arithmetic expressions exactly.

Math-Verify and SymPy do not fit: they hand text to eval(), and read `5 km` and `5 m` alike.
"""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "万": 4, "亿": 8}
_SCALE = rf" ?(?:{'|'.join(_SCALES)})(?![a-z])"
NUMBER = (
    r"(?<![A-Za-z\d.])-?[$€£¥]?"
    r"(?:[1-9]\d{0,2}(?:,\d{3}){1,20}(?!\d)|0,\d{1,60}(?!\.\d)|\d{1,60}|(?<!\w)(?=\.\d))"
    rf"(?:\.\d{{1,60}})?(?: \d{{1,9}}/[1-9]\d{{0,9}}|/[1-9]\d{{0,30}}|{_SCALE})?"
)
# Typeset spellings, and what each stands for. NFKC alone makes 210 of 2¹⁰ and 21/2 of 2½.
_TYPESET = (
    (r"(?<=\d)(?:[\u2009\u202f]|\\,|\{,\})(?=\d{3}\b)|\\[!()]|\\(?=[$%])|\\left|\\right", ""),
    (r"−|(?<![\w)])–(?=\$?\.?\d)", "-"),
    (r"\\(?:text|math)(?:bf|rm)?\{([^{}\n]*)\}", r"\1"),
    (r"(?<=\d)(?=[¼-¾⅐-⅞]|\\[dt]?frac)|(?<=\d) ?(?:\\[,; ]|\\q?quad) *", " "),
    (r"\\[dt]?frac\{(-?\w+)\}\{(\w+)\}", r"\1/\2"),
    (r"\^\{?\\circ\}?", "°"),
    (r"\^\{(-?\w+)\}|([⁻⁰¹²³⁴-⁹]+)", r"^\1\2"),
)
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction | float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_MAX_POWER_BITS = 999
_ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: n for n, word in enumerate(_ONES)} | {w: n * 10 for n, w in enumerate(_TENS, 2)}
_IN_WORDS = rf"(?ia)\b(?:({'|'.join(_TENS)})[- ]({'|'.join(_ONES[1:10])})|({'|'.join(_WORDS)}))\b"


def plain(text: str) -> str:
    """Turn LaTeX, superscripts and full-width characters into ordinary text."""
    for typeset, replacement in _TYPESET:
        text = re.sub(typeset, replacement, text)
    return unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("−", "-").strip()


def without_math_marks(text: str) -> str:
    """Drop the dollar signs that enclose LaTeX, and keep those of prices."""
    return re.sub(r"\${1,2}(?! )([^$\n]*[^$\s])\${1,2}(?!\d)", r"\1", text)


def in_digits(text: str) -> str:
    """Write the English numbers from zero to ninety-nine in digits."""
    return re.sub(
        _IN_WORDS, lambda match: str(sum(_WORDS[w.lower()] for w in match.groups() if w)), text
    )


def value_of(text: str) -> Fraction | None:
    """Compute a number or an expression exactly. `3-5` is a range, not a sum, and has no value."""
    text = text.strip()
    if re.fullmatch(NUMBER, text):
        return _parse_number(text)
    text = re.sub(r"\\times|\\cdot|×| x ", "*", text).replace("÷", "/").replace("^", "**")
    text = re.sub(r"[$€£¥](?=\d)|(?<=\d)(?<!\b0),(?=\d{3}\b)", "", text).lower()
    # Alone, `18!` may as well be an exclamation.
    if re.search("[+*/]| - ", text):
        factorial = r"(?<![\w.])(\d\d?)!(?![!\d])"
        text = re.sub(factorial, lambda match: str(math.factorial(int(match[1]))), text)
    is_not_arithmetic = re.search(r"\d-\d|\d/\d+/|e[-+]?\d{3}", text)
    if is_not_arithmetic or not re.fullmatch(r"[-+*/(). 0-9e]{1,120}", text):
        return None
    try:
        return _evaluate(ast.parse(text, mode="eval").body, text)
    except (SyntaxError, ValueError, KeyError, ZeroDivisionError):
        return None


def _parse_number(text: str) -> Fraction:
    digits = re.sub(_SCALE, "", text)
    scale = 10 ** _SCALES.get(text[len(digits) :].strip(), 0)
    # After a leading zero, a comma is a decimal separator.
    digits = re.sub(r"^0,", "0.", digits.lstrip("-$€£¥"))
    numerator, _, denominator = digits.replace(",", "").partition("/")
    *whole, numerator = numerator.split()
    magnitude = sum(map(Fraction, whole), Fraction(numerator) / int(denominator or 1)) * scale
    return Fraction(-magnitude if text.startswith("-") else magnitude)


def _evaluate(node: ast.expr, text: str) -> Fraction:
    """Evaluate an arithmetic syntax tree, without `eval`."""
    match node:
        case ast.Constant():
            return Fraction(text[node.col_offset : node.end_col_offset])
        case ast.UnaryOp(op=ast.USub()):
            return -_evaluate(node.operand, text)
        case ast.BinOp():
            left, right = _evaluate(node.left, text), _evaluate(node.right, text)
            bits = max(left.numerator.bit_length(), left.denominator.bit_length())
            is_small_power = right % 1 == 0 and bits * abs(right) < _MAX_POWER_BITS
            if not isinstance(node.op, ast.Pow) or is_small_power:
                return Fraction(_OPERATORS[type(node.op)](left, right))
    raise ValueError(text)
