"""Finds the one value that an answer delivers. It never looks at the right answer to do so."""

import re
from fractions import Fraction
from typing import Literal, get_args

import regex

from think_different.harness.answers import NUMBER, numbers_in, plain, stated_text, tokens

Kind = Literal["number", "choice", "exact", "contains", "regex", "open"]
KINDS: tuple[Kind, ...] = get_args(Kind)
VOTED = ("number", "choice", "exact")

_DECORATION = " \t*_`\"'“”‘’「」『』《》.。!"
_LETTER = (
    r"[(\[]([A-Za-z])[)\]]|^([A-Za-z])(?:[.):]|$)"
    r"|(?:[Oo]ption|[Cc]hoice|选[项择]?)(?: is|是)? ?([A-Z])(?![A-Za-z\d])"
)
# "A queue" and "I think" name no option.
_OPENING_LETTER = r"(?![AI] (?!because|since|as )[a-z])[(\[]?([A-Z])(?![A-Za-z\d'’])"
_OPTION = r"(?m)(?:^|\s)\(?([A-Z])[).、] ?(.+?)(?=\s+\(?[A-Z][).、]|$)"
_VERDICTS = {
    **dict.fromkeys(("yes", "true", "是", "是的", "对"), "yes"),
    **dict.fromkeys(("no", "false", "否", "不是", "不对"), "no"),
}
_VERDICT = (
    rf"(?i)\b({'|'.join(_VERDICTS)})\b(?=\W*$|\s*[,.。;:!*—-])|^(yes|no(?= (?:it|he|she|they)\b))\b"
)
_GOES_ON = r"(?: ?[^\W\d]{2,12})?\s*[-+*/×÷x^]\s*[\d($]"
# A second value follows the first: a hedge, a list, or a compound such as 2 hours 30 minutes.
_HEDGE = (
    r"[^\d\n,.;(]{0,12}(?:\bor\b|或)\W{0,3}\d"
    r"|(?:(?:[,;、] ?|,? ?(?:and|to|和|到) ?)\$?-?\d[\d.]*)++(?: ?[^\W\d]+)?\W*$"
    r"| ?(?:hours?|h|minutes?|feet|ft|小时) ?(?:and )?\d+ ?(?:min|sec|in\b|inch|分)"
)
_OPENER = r"(?:√|\\?sqrt|\\?log|\\?ln)[({ ]?|\(-?(?=\d[\d.]* ?[-+*/][^)]{1,40}\) ?[*/×÷^])"
_TERM = rf"(?:{_OPENER})?(?:{NUMBER}|(?<=\^)\(?-?\w+\)?)"
_SYMBOL = r"(?:[eE][-+]?\d+| ?(?:π|\\pi\b|pi\b|√\S+|\\?sqrt\S+)|[ixyn]\b)?"
_SIGN = r"\)?(?: ?(?:[+*/×÷^]|\*\*|\\times|\\cdot) ?| [-x] |[-–:])"
_EXPRESSION = rf"{_TERM}{_SYMBOL}(?:{_SIGN}(?:{_TERM}|\d+|π|[a-z]\b){_SYMBOL}){{0,20}}"
# Words that change a number's value, which is then not read.
_BEFORE = r"(?i)(?:\b(?:minus|negative|not|than) |[负±])\$?$"
_AFTER = (
    r"(?i) and an? (?:half|third|quarter)| to the (?:power|\d)| out of \d| squared| cubed"
    r"|又|分之|k\b| \d{3}\b| ?(?:hundred|dozen|trillion|[千百])(?![a-z克米])"
)
_UNIT_POWER = r"(?<=\d)( ?(?:[kcm]?m|ft|in|yd|mi|units?))\^[23]"
_NO_WORD = r"(?![A-J] (?!and\b|are\b)[a-z])"
_LETTERS = (
    rf"\(?[A-J]\)?(?:(?:,? (?:and|&|\+) |[,;、&+和与及 ] ?)\(?{_NO_WORD}[A-J]\)?(?![A-Za-z'’]))+"
)
_LONGEST_PHRASE = 300
_MATCH_SECONDS = 1
_LAST_PART = 4000


def kind_of(answer: str) -> Kind:
    """`Apollo 11` and `3 pm` hold a number, but are not one."""
    answer = plain(answer)
    if re.fullmatch(rf"[€£¥]?{NUMBER}(?:[eE][-+]?\d+|\^-?\d{{1,2}})?[%.]?", answer):
        return "number"
    is_choice = re.fullmatch(rf"\(?[A-Za-z]\)?|{_LETTERS}", answer) or answer.lower() in _VERDICTS
    return "choice" if is_choice else "exact"


def asked(task: str, kind: Kind) -> str:
    """A number or a choice can be found in prose, but a text cannot."""
    return (
        f'{task}\n\nEnd with a line "Answer: …" that holds the answer alone.'
        if kind == "exact"
        else task
    )


def expected(answer: str, kind: Kind, task: str) -> str | None:
    answer = plain(answer)
    if kind == "contains":
        return _folded(answer)
    if kind == "number":
        # JSON writes a very large or small number with an exponent.
        if re.fullmatch(r"-?\d{1,20}(?:\.\d{1,20})?[eE][-+]?\d{1,2}", answer):
            return _value(answer)
        numbers = _quantities(answer)
        return _value(numbers[0]) if len(numbers) == 1 and len(answer) < 100 else None
    return (_choice(answer, task) if kind == "choice" else None) or _phrase(answer)


def read(answer: str, kind: Kind, task: str, expected: str) -> str | None:
    """Return what is compared with `expected`, or None if the answer cannot be read."""
    if kind == "contains":
        # `4` is not in `42`, but `index` is in `indexes`.
        before = r"(?<!\d)(?<!\d\.)" * expected[0].isdigit()
        after = r"(?!\.?\d)" * expected[-1].isdigit()
        return expected if re.search(before + re.escape(expected) + after, _folded(answer)) else ""
    if kind == "regex":
        try:
            return expected if regex.search(expected, answer, timeout=_MATCH_SECONDS) else ""
        except TimeoutError:
            return None
    given = delivered(answer, kind, task)
    wants_option = kind == "choice" and _is_option(expected)
    if given is None or given == expected:
        return given
    return (
        None if (wants_option and not _is_option(given)) or len(given) > _LONGEST_PHRASE else given
    )


def delivered(answer: str, kind: Kind, task: str) -> str | None:
    """What the last "Answer:" or "the answer is" gives, or else what the answer ends on."""
    answer = plain(answer[-_LAST_PART:])
    stated = stated_text(answer)
    if kind == "number":
        if stated and numbers_in(stated):
            return _stated_number(stated)
        return _unstated_number(answer, task)
    if kind == "choice":
        if several := re.match(_LETTERS, (stated or answer).replace("*", "").strip(_DECORATION)):
            return _choice(several[0], task)
        if stated and (opening := re.match(_OPENING_LETTER, stated.strip(_DECORATION))):
            rival = re.match(r"[)\]*]* ?(?:or\b|或|/)", stated.strip(_DECORATION)[opening.end() :])
            return None if rival else f"({opening[1]})"
        lines = answer.split("\n")
        found = (_choice(part, task) for part in (stated or "", lines[-1], lines[0], answer))
        if choice := next(filter(None, found), None):
            return choice
    return _phrase(stated or answer)


def _stated_number(stated: str) -> str | None:
    """`18, because 9 × 2 = 18 a day` and `9 × 2 = 18` both give 18. `18 or 20` gives nothing."""
    first = re.search(_EXPRESSION, stated)
    assert first
    rest = stated[first.end() :]
    if re.match(_HEDGE, rest):
        return None
    goes_on = "=" in rest and (re.match(_GOES_ON, rest) or rest.lstrip(") ").startswith("="))
    worked = _quantities(rest.rpartition("=")[2]) if goes_on else []
    return _value((worked or _quantities(stated))[0])


def _quantities(text: str) -> list[Fraction | None]:
    """Read each expression whole, as the vote does. One that is no plain number, as 9π, is None."""
    found: list[Fraction | None] = []
    text = re.sub(_UNIT_POWER, r"\1", text)
    for each in re.finditer(_EXPRESSION, text):
        written, before = each[0], text[max(each.start() - 12, 0) : each.start()]
        if re.search(_BEFORE, before) or re.compile(_AFTER).match(text, each.end()):
            found.append(None)
            continue
        closed = written + ")" * (written.count("(") - written.count(")"))
        value, *more = tokens(re.sub(r"\$|(?<=\d),(?=\d{3})", "", closed).replace(" x ", "*"))
        is_number = isinstance(value, Fraction) and not more
        is_one = re.fullmatch(NUMBER, written)
        found.append(numbers_in(written)[0] if is_one else Fraction(value) if is_number else None)
    return found


def _unstated_number(answer: str, task: str) -> str | None:
    """A number that stands alone or in bold, or else the one that the last sentence arrives at."""
    first_line = answer.partition("\n")[0].strip(_DECORATION)
    bold = re.findall(r"(?i)\*\*(?!step |第)([^*\n:]{1,30})\*\*", answer)
    for marked in (first_line if re.fullmatch(NUMBER, first_line) else "", " ".join(bold)):
        if len(numbers := set(_quantities(marked))) == 1:
            return _value(numbers.pop())
    sentences = [each for each in re.split(r"\n|。|[.!?]\s", answer) if numbers_in(each)]
    if not sentences:
        return None
    last = sentences[-1].rpartition("=")[2]
    said = (
        _quantities(re.sub(r" \([^()]*\)", "", last))
        or _quantities(last)
        or _quantities(sentences[-1])
    )
    # "13 posts along the 36 m fence" repeats a number of the task, after the one it found.
    given = set(numbers_in(plain(task)))
    found = said[:1] if "=" in sentences[-1] else [n for n in said if n not in given]
    return _value((found or said)[-1])


def _value(number: str | Fraction | None) -> str | None:
    """One spelling for equal numbers: `1/2` is `0.5`."""
    if number is None:
        return None
    try:
        value = Fraction(number)
        return str(value) if value.denominator == 1 else repr(float(value))
    except (ValueError, ZeroDivisionError, OverflowError):
        return None


def _choice(text: str, task: str) -> str | None:
    """The one option that a text names, by its letter or by its words. Several are none."""
    text = text.strip(_DECORATION)
    if re.fullmatch(_LETTERS, text):
        return " ".join(f"({each})" for each in sorted({*re.findall("[A-J]", text)}))
    letters = {"".join(groups).upper() for groups in re.findall(_LETTER, text.replace("*", ""))}
    letters = letters or {
        letter
        for letter, option in re.findall(_OPTION, plain(task))
        if re.search(rf"(?ia)(?<!\w){re.escape(option.strip(_DECORATION))}(?!\w)", text)
    }
    verdicts = {_VERDICTS["".join(groups).casefold()] for groups in re.findall(_VERDICT, text)}
    named = {f"({each})" for each in letters} or verdicts
    return named.pop() if len(named) == 1 else None


def _phrase(text: str) -> str | None:
    return " ".join(text.casefold().split()).strip(_DECORATION) or None


def _is_option(value: str) -> bool:
    return bool(re.fullmatch(r"yes|no|(?:\([A-Z]\) ?)+", value))


def _folded(text: str) -> str:
    return " ".join(re.sub(r"\*\*|`", "", plain(text)).casefold().split())
