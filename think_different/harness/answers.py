"""Extracts the final result that a text states, as in `Answer: 42`."""

import re

from think_different.harness.numbers import plain, value_of, without_math_marks

_RESULT_LABEL = (
    r'(?im)(?:\banswer|答案|回答|(?<!\w)答|结果|(?:^|[.!?,{]|final|the)\W{0,8}result)[ *_"]{0,4}:'
    r"|^[#*_ ]{0,9}(?:final )?(?:answer|result|(?:最终)?答案)[*_ ]{0,9}$|^####(?= ?[-$]?[\d,.]+ *$)"
    r"|(?:(?:\banswer[ *_]{0,4}is\b|答案[ *_]{0,4}[是为])"
    # In the middle of a solution, "the result is" refers to one step.
    r"|(?:\bresult[ *_]{0,4}is\b|结果[ *_]{0,4}[是为])(?=:?\s{0,9}.{0,300}\Z))"
    r"(?! ?(?:correct|right|consistent|正确|对的)):?|(?=\\boxed\{)"
)
_BOX = r"\\boxed\{((?:[^{}\n]|\{[^{}\n]*\})+)\}"
_AMBIGUOUS = (
    r"(?i)\b(?:maybe|perhaps|probably|possibly|either)\b|可能|也许|\?|^<.*>$|\n"
    r"|^[^=<>]*\d (?:or|或) ?\D?\d|[ \d][-+*/]$|[=^,:\\]$"
)
_TRAILING_REASON = (
    r",? (?:because|since) .*|,?因为.*| \((?:where|since|because|from) .*\)$|(?<=\d)\. [A-Z]\D*$"
)
_MAX_LENGTH = 120


def stated_text(text: str) -> str | None:
    """Return what follows the last result label: the rest of its line, or the block under it."""
    text = plain(text)
    label_ends = [label.end() for label in re.finditer(_RESULT_LABEL, text)]
    if not label_ends:
        return None
    start = label_ends[-1]
    # The label is a JSON key, so the result ends with its value.
    if start and text[start - 1] == ":" and text[start - 2] == '"':
        return re.split(r"(?<!\d),|,(?!\d)|[}\n]", text[start:], maxsplit=1)[0].strip(' "')
    line, _, below = text[start:].partition("\n")
    if not line.strip("*_ \r"):
        block = re.match(r"(?s)(?:```\w*\s|\$\$|\\\[)(.*?)(?:```|\$\$|\\\])", below.strip())
        line = block[1] if block else re.split(r"\n\s*\n", below.strip(), maxsplit=1)[0]
    # A numbered list under "answer:" holds steps, not a result.
    if re.match(r"1[.)] ", line):
        return None
    return unemphasised(re.sub(_BOX, r"\1", line[:2000]), text[:start].rpartition("\n")[2])


def unemphasised(text: str, before: str = "") -> str:
    """Strip Markdown's emphasis, which may have opened `before` the text. `A*` keeps its star."""
    stripped = text.strip("*_ \r\n")
    is_unpaired = (before + text).count("*") % 2 == 1
    return f"{stripped}*" if stripped and is_unpaired and f"{stripped}*" in text else stripped


def final_result(text: str) -> str | None:
    """Return the result that a text states, or None if it is missing, hedged or ambiguous."""
    stated = re.sub(r"\*\*(?!\d)|(?<!\d)\*\*|`|\\\]", "", stated_text(text) or "")
    stated = re.sub(r"(?<!\d )\$\.?$", "", without_math_marks(stated))
    stated = re.sub(_TRAILING_REASON, "", stated)
    result = re.sub(" +", " ", stated).strip().rstrip(".。").strip('"“” ')
    last_line = plain(text).rsplit("\n", 1)[-1]
    if not result or len(result) > _MAX_LENGTH or re.search(_AMBIGUOUS, result):
        return None
    if result.count("(") + result.count("[") + result.count("{") != sum(map(result.count, ")]}")):
        return None
    if last_line.count("\\boxed") > 1 or re.match(r"(?i)\W*(?:wait|actually|or)\b", last_line):
        return None
    *steps, end = (side.strip() for side in result.split("="))
    value = value_of(end)
    return end if value is not None and all(value_of(step) == value for step in steps) else result
