"""Finds the number, choice or short phrase that a text arrives at, so that two can be compared."""

import re
import unicodedata
from decimal import Decimal

_LABEL = r"(?:\b(?:result|answer)\b|答案|结果|回答|(?<!\w)答)[ *_]{0,4}:"
_HEADING = r"^[#*_ ]*(?:final )?(?:answer|result|(?:最终)?答案)[*_ ]*$"
_SENTENCE = (
    r"(?:(?:\banswer[ *_]{0,4}is\b|答案[ *_]{0,4}[是为]):?"
    # In the middle of a working, "the result is" speaks of one step.
    r"|(?:\bresult[ *_]{0,4}is\b|结果[ *_]{0,4}[是为]):?(?=\s{0,9}.{0,300}\Z))"
    r"(?! ?(?:correct|right|consistent|正确|对的))"
)
_OPENS_A_LIST = r"[ *_]*\n\s*1[.)] "
_RESULT_LINE = (
    rf"(?im)(?:{_LABEL}|{_HEADING}|{_SENTENCE}|^####(?= ?[-$]?[\d,.]+ *$))"
    rf"(?!:?{_OPENS_A_LIST})[\s*_]*(.+)|\\boxed\{{([^{{}}\n]+)\}}"
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "万": 4, "亿": 8}
_SCALE = rf" ?(?:{'|'.join(_SCALES)})(?![a-z])"
NUMBER = (
    r"(?<![A-Za-z\d.])-?\$?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<!\w)(?=\.\d))(?:\.\d+)?"
    rf"(?:/\d+|{_SCALE})?"
)
# Typeset spellings, and what each stands for.
_TYPESET = (
    (r"(?<=\d)(?:[\u2009\u202f]|\\,)(?=\d{3}\b)|\\!|\\(?=[$%])", ""),
    (r"\{,\}", ","),
    (r"−|(?<![\w)])–(?=\$?\.?\d)", "-"),
    (r"\\(?:text|textbf|mathrm|mathbf)\{([^{}\n]*)\}", r"\1"),
    (r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
)
_CHOICE = r"\(([A-J])\)|^([A-J])(?:[.):]|$)|(?:[Oo]ption|选项?) ?([A-J])\b"
_YES_OR_NO = r"(?i)^(yes|no|true|false)(?=\s*(?:[,.;:!—-]|$))"
_SHORT_PHRASE = 60


def stated_result(text: str) -> str | None:
    """What the last `Result:` or `Answer:` line says, in a form fit for comparing."""
    stated = stated_text(text)
    return normalise(stated) if stated else None


def stated_text(text: str) -> str | None:
    found = re.findall(_RESULT_LINE, plain(text))
    if not found:
        return None
    stated = "".join(found[-1])
    return str([stated, *re.findall(r"\\boxed\{([^{}]+)\}", stated)][-1])


def final_result(text: str) -> str | None:
    """The stated result, or else the last choice or number of the last line."""
    if stated := stated_result(text):
        return stated
    last_line = plain(text).rpartition("\n")[2]
    values = choices_in(last_line) or numbers_in(last_line)
    return values[-1] if values else None


def normalise(result: str) -> str | None:
    """`$1,200.00` and `１２００` are `1200`, `b)` is `(B)`. A long sentence has no such form."""
    result = plain(result).strip("*_` ")
    if verdict := re.match(_YES_OR_NO, result):
        return verdict[1].lower()
    if choices := choices_in(result.upper() if len(result) <= 3 else result):
        return choices[0]
    numbers = numbers_in(re.split(r"=|\b(?:is|are|costs?)\b", result)[-1]) or numbers_in(result)
    if len(numbers) == 1:
        return numbers[0]
    phrase = " ".join(result.casefold().split()).strip(".。!\"'*")
    return phrase if 0 < len(phrase) <= _SHORT_PHRASE else None


def contradicts(answer: str, result: str) -> bool:
    """Whether the answer gives another number, choice or yes-or-no than `result`."""
    answer = plain(answer)
    for values_in in (choices_in, numbers_in):
        if values_in(result) == [result]:
            stated = values_in(stated_result(answer) or "")
            given = stated or values_in(answer)
            return bool(given) and result not in given
    opening = re.match(_YES_OR_NO, answer.lstrip("*_ "))
    return bool(opening and re.match(_YES_OR_NO, result) and opening[1].lower() != result)


def numbers_in(text: str) -> list[str]:
    return [_canonical(re.sub("[$,]", "", number)) for number in re.findall(NUMBER, text)]


def choices_in(text: str) -> list[str]:
    return [f"({''.join(groups)})" for groups in re.findall(_CHOICE, text)]


def _canonical(number: str) -> str:
    if "/" in number:
        return number
    digits = re.sub(_SCALE, "", number)
    plain = f"{Decimal(f'{digits}e{_SCALES.get(number[len(digits) :].strip(), 0)}'):f}"
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def plain(text: str) -> str:
    for typeset, meant in _TYPESET:
        text = re.sub(typeset, meant, text)
    return unicodedata.normalize("NFKC", text).strip()
