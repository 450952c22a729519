"""Parses the options table's inputs: the user's options and criteria, and a hat's scores."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import regex

from think_different.errors import UsageError
from think_different.harness.events import FrozenModel
from think_different.harness.expected import Score
from think_different.locales import council as words
from think_different.text import fold, shorten, valid_unicode

MAX_NAMES = 12
# A comma separates names, unless it groups the thousands of a number such as 1,500.
# In `pay=0,5` it may be a decimal mark, so that stays whole and is refused as a weight.
_SEPARATOR = r"[;；、，\n]|(?<!\d),|,(?!\d{3}(?!\d))(?!(?<=[=＝] *\d+,)\d+ *(?:$|[,;%]))"
_WEIGHTED = r"(.+?)\s*(?:[=＝:：]\s*(.*)|[(（]\s*(-?[\d.]+\s*[%％]?)\s*[)）]|\s(-?[\d.]+\s*[%％]))"

Cell = tuple[str, str]


class Criterion(FrozenModel):
    """Something that the options are judged by, and its weight."""

    name: str
    weight: float = 1


@dataclass(frozen=True, slots=True)
class Rating:
    """One option's score out of ten on one criterion. It is None if `declined` or unreadable."""

    score: float | None = None
    why: str = ""
    declined: bool = False


def cell(option: str, criterion: str) -> Cell:
    """Return the key of a table cell, which ignores case and width."""
    return fold(option), fold(criterion)


def _one_line(text: str) -> str:
    return " ".join(valid_unicode(text).split())


def split(lists: Iterable[str]) -> list[str]:
    """Split comma-separated lists into names."""
    names = (_one_line(part) for text in lists for part in regex.split(_SEPARATOR, text))
    return [name for name in names if name]


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Drop empty names, and duplicates that differ only in case or width."""
    first: dict[str, str] = {}
    for name in filter(None, map(_one_line, names)):
        first.setdefault(fold(name), name)
    return tuple(first.values())


def with_weights(known: Sequence[Criterion], written: Sequence[str]) -> tuple[Criterion, ...]:
    """Add criteria, or reweigh known ones. Beside percentages, bare names share what is left."""
    merged = {fold(criterion.name): criterion for criterion in known}
    parsed = [_parse_weighted(text) for text in written]
    unweighted = [name for name, weight in parsed if weight is None and fold(name) not in merged]
    remainder = 100 - sum(weight or 0 for _, weight in parsed)
    in_percent = not known and remainder > 0 and any(text.endswith(("%", "％")) for text in written)
    for name, weight in parsed:
        old = merged.get(fold(name))
        if weight is None and old:
            weight = old.weight
        elif weight is None:
            weight = round(remainder / len(unweighted), 2) if in_percent else 1
        merged[fold(name)] = Criterion(name=old.name if old else name, weight=weight)
    return tuple(merged.values())


def _parse_weighted(written: str) -> tuple[str, float | None]:
    """Parse `name`, `name=3`, `name (3)` or `name 30%`."""
    found = re.fullmatch(_WEIGHTED, written) if len(written) <= 200 else None
    if not found and re.fullmatch(r"[^=＝]{1,200}", written):
        return written, None
    number = "".join(filter(None, found.groups()[1:])) if found else ""
    number = unicodedata.normalize("NFKC", number).rstrip("% ")
    if not (found and re.fullmatch(r"[0-9]{1,6}(?:\.[0-9]{1,6})?|\.[0-9]{1,6}", number)):
        raise UsageError(words.BAD_WEIGHT.format(written=shorten(written, 60)))
    return found[1], float(number)


def options_in(value: object) -> tuple[str, ...]:
    """Parse the `options` field of a contribution."""
    listed = value if isinstance(value, list) else []
    names = (entry.get("name") if isinstance(entry, dict) else entry for entry in listed)
    return distinct(name for name in names if isinstance(name, str))[:MAX_NAMES]


def criteria_in(value: object) -> tuple[Criterion, ...]:
    """Parse the `criteria` field of a contribution. One unreadable weight discards them all."""
    if isinstance(value, dict):
        value = [{"name": name, "weight": weight} for name, weight in value.items()]
    written = []
    for entry in value if isinstance(value, list) else []:
        name, weight = entry, None
        if isinstance(entry, dict):
            name, weight = entry.get("name"), entry.get("weight")
        if isinstance(name, str) and any(map(str.isalnum, name)):
            plain = re.sub("[=＝:：]", " ", name) if isinstance(entry, dict) else name
            written.append(_one_line(plain if weight is None else f"{plain}={weight}"))
    with suppress(UsageError):
        return with_weights((), written)[:MAX_NAMES]
    return ()


def ratings_in(value: object) -> dict[Cell, Rating]:
    """Parse scores: `{option: {criterion: score}}`, or rows of `option`, `criterion`, `score`."""
    return {cell(str(option), str(name)): _rating(entry) for option, name, entry in _cells(value)}


def _cells(value: object) -> Iterator[tuple[object, object, object]]:
    if isinstance(value, list):
        for row in (entry for entry in value if isinstance(entry, dict)):
            if "criterion" in row:
                yield row.get("option"), row["criterion"], row
            else:
                yield from _cells({str(row.get("option")): row.get("scores")})
    elif isinstance(value, dict):
        for option, row in value.items():
            if isinstance(row, dict):
                yield from ((option, name, entry) for name, entry in row.items())


def _rating(value: object) -> Rating:
    fields = value if isinstance(value, dict) else {"score": value}
    written = fields.get("score", "")
    why = fields.get("why") or fields.get("reason")
    score = None
    if isinstance(written, str):
        score = Score().parse(unicodedata.normalize("NFKC", written).strip(" *").lower())
    elif isinstance(written, int | float) and not isinstance(written, bool) and 0 <= written <= 10:
        score = float(written)
    return Rating(score, _one_line(why) if isinstance(why, str) else "", declined=written is None)
