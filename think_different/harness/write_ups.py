"""Checks that a write-up, the answer in prose, gives the result that the reasoning reached."""

import re
from collections.abc import Sequence
from dataclasses import replace

from think_different.harness.answers import final_result
from think_different.harness.dates import Moment, moments_in
from think_different.harness.numbers import in_digits, plain
from think_different.harness.quantities import Quantity, mentions
from think_different.harness.values import (
    ChoiceOption,
    Words,
    is_same,
    is_same_value,
    read_value,
    tokens,
)

_SHORT_CLAUSE_WORDS = 5
# A number that code does not read, which may be the result.
_UNPARSED_NUMBER = (
    r"(?i)\b(?:none|nothing|nobody|half|dozen|hundred|twice|noon|midnight|an? (?:hour|day|week))\b"
    r"|[零二两三四五六七八九十百半]"
)
_ROUGHLY = r"(?i)\b(?:about|around|roughly|approximately|nearly|almost|over|under)\b|[~≈约]"
_NEGATION = r"(?i)\b(?:not|never)\b|n't|不"
_MAX_SCANNED = 20_000


def agrees_with(answer: str, result: str, rivals: Sequence[str] = ()) -> bool | None:
    """False if an answer certainly gives another result, None if it seems to, and else True.

    `rivals` are the results that lost the vote. Code is ignored, and to give no result agrees.
    """
    prose = re.sub(r"(?s)```.*?```|(?m:^\d+[.)] )", "", plain(answer[-_MAX_SCANNED:]))
    if not re.search(r"\bnot\b", result):
        prose = re.sub(r"\bnot \S+", "", prose)
    wanted, stated = read_value(result), final_result(prose)
    if stated and (same := is_same(stated, result)) is not None:
        # "The result is 9. Twice that is 18" may only have stated a step.
        last = [mention.quantity for mention in mentions(prose)[-1:] if mention.quantity]
        return None if not same and last and is_same_value(last[0], wanted) else same
    prose = re.sub(r"(?<!\d)\*\*|\*\*(?!\d)", "", prose).strip()
    opening = re.split(r"(?<!\d)[.,:]|[.,:](?!\d)|[\n。]", prose, maxsplit=1)[0]
    match wanted:
        case Quantity():
            return _gives_quantity(prose, stated or opening, wanted, rivals)
        case Moment():
            return _gives_moment(prose, opening, wanted)
        case ChoiceOption():
            # An answer may go through the wrong options first.
            if wanted.name.isupper() and re.search(rf"\b{wanted.name}\b", prose):
                return True
            if is_same(opening, result) is not False:
                return True
            # "Yes, you are right: it is not prime" may agree with the person, and mean no.
            return False if wanted.name.isupper() or opening == prose.rstrip(".。") else None
        case Words():
            return _gives_words(prose, stated, wanted, rivals)


def leads_with(answer: str, result: str) -> bool:
    """Whether an answer states the result, or opens with it and no other value of its kind."""
    prose = plain(answer[:_MAX_SCANNED]).replace("**", "").strip()
    if (stated := final_result(plain(answer[-_MAX_SCANNED:]))) and is_same(stated, result):
        return True
    first = re.split(r"[.!?](?:\s|$)|[\n。！？]", prose, maxsplit=1)[0]
    match wanted := read_value(result):
        case Quantity():
            bare = replace(wanted, words=())
            found = [mention.quantity for mention in mentions(in_digits(first))]
            return bool(found) and all(q and replace(q, words=()).is_same(bare) for q in found)
        case Moment():
            moments = moments_in(first).values()
            return bool(moments) and all(moment.is_same(wanted) for moment in moments)
        case ChoiceOption() if wanted.name.isupper():
            return {*re.findall(r"\b[A-H]\b", first)} == {wanted.name}
        case ChoiceOption():
            return bool(is_same(re.split(r"[,:，]", first)[0], result))
        case Words():
            return {*wanted.tokens} <= {*tokens(first)} and not re.search(_NEGATION, first)


def _gives_quantity(prose: str, claim: str, wanted: Quantity, rivals: Sequence[str]) -> bool | None:
    first_line, *more = prose.split("\n")
    is_number_alone = not re.search(r"[^\W\d]|#", first_line)
    if more and is_number_alone and is_same_value(read_value(first_line), wanted) is False:
        return False
    found = [mention.quantity for mention in mentions(in_digits(prose))]
    parsed = [quantity for quantity in found if quantity]
    bare = replace(wanted, words=())
    near = [number for number in parsed if replace(number, words=()).is_same(bare) is not False]
    if any(number.literal == wanted.literal or number.unit for number in near):
        return True
    if near:
        return None
    if not found or None in found or re.search(_UNPARSED_NUMBER, prose):
        return True
    # The result is nowhere in it. That is certain only where another value plainly takes its place.
    is_short = len(claim.split()) <= _SHORT_CLAUSE_WORDS and not re.search(_ROUGHLY, claim)
    claimed = mentions(claim) if is_short else []
    others = [mention.quantity for mention in claimed if mention.quantity]
    losers = [value for value in map(read_value, rivals) if isinstance(value, Quantity)]
    others += [number for number in parsed if any(number.size == loser.size for loser in losers)]
    if any(other.is_same(wanted) is False and not _is_rounded(other, wanted) for other in others):
        return False
    return None


def _is_rounded(number: Quantity, wanted: Quantity) -> bool:
    """Whether it is the result to the nearest whole, as $1,235 is of $1,234.56."""
    return number.unit == wanted.unit and number.size == round(wanted.size)


def _gives_moment(prose: str, opening: str, wanted: Moment) -> bool | None:
    found = moments_in(prose)
    if not found or any(moment.is_same(wanted) is not False for moment in found.values()):
        return True
    is_short = len(opening.split()) <= _SHORT_CLAUSE_WORDS
    is_plain = len(found) == 1 and moments_in(opening) and is_short
    return False if is_plain and not re.search(_UNPARSED_NUMBER, prose) else None


def _gives_words(
    prose: str, stated: str | None, wanted: Words, rivals: Sequence[str]
) -> bool | None:
    """Return None if the prose seems to give a rival. Never False: "A lost" may mean "B won"."""
    wanted_tokens, prose_tokens = {*wanted.tokens}, tokens(prose)
    if stated and wanted_tokens.isdisjoint(prose_tokens):
        return None
    for rival in rivals:
        distinctive = wanted_tokens ^ {*tokens(plain(rival))}
        first = next((token for token in prose_tokens if token in distinctive), None)
        if first and first not in wanted_tokens:
            return None
    return True
