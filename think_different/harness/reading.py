"""Reads the small readable part of a reply. What cannot be read is None, never a guess."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

_NUMBER = r"\d{1,3}(?:\.\d+|,\d(?=[\s*]*/))?"
_DECORATION = r"[\s*_`\"']{0,8}"
_OUT_OF = r"(?:/|out of)"
_SCORE_WORD = r"(?:(?<![a-z])score|评分|得分|分数)"
_LABELLED_SCORE = (
    rf"(?i){_SCORE_WORD}{_DECORATION}(?:[:=]|is|of|为)?{_DECORATION}(?>({_NUMBER}))分?"
    rf"(?:{_DECORATION}{_OUT_OF}\s*(\d{{1,3}}))?+(?![\d/%]|\s*[-–~]\s*\d)"
)
_BARE_SCORE = rf"(?im)(?:^|[|(]){_DECORATION}({_NUMBER})\s*{_OUT_OF}\s*(10)[ *).]*$"


def read_score(text: str) -> float | None:
    """The last score in the text, out of ten."""
    text = unicodedata.normalize("NFKC", text)
    found = re.findall(_LABELLED_SCORE, text) or re.findall(_BARE_SCORE, text)
    if not found:
        return None
    value, scale = float(found[-1][0].replace(",", ".")), int(found[-1][1] or 10)
    return round(value * 10 / scale, 2) if scale and value <= scale else None


@dataclass(frozen=True, slots=True)
class Field:
    """A `Name: word` at the end of a line. `values` maps each value to a pattern of its words."""

    name: str
    values: Mapping[str, str]

    def read(self, text: str) -> str | None:
        words = "|".join(f"({pattern})" for pattern in self.values.values())
        # A list of the choices, copied from the prompt, chooses none.
        another = rf"(?!\s*(?:[,/|]|or)\s*(?:{'|'.join(self.values.values())}))"
        pattern = rf"(?i)(?:{self.name}){_DECORATION}[:=]{_DECORATION}(?>{words})(?![a-z]){another}"
        found = list(re.finditer(pattern, unicodedata.normalize("NFKC", text)))
        return list(self.values)[(found[-1].lastindex or 1) - 1] if found else None


@dataclass(frozen=True, slots=True)
class Item:
    """`[Branch_A] text | fields`."""

    label: str
    text: str
    fields: str


def read_items(text: str, label: str, field: str = _SCORE_WORD, task: str = "") -> list[Item]:
    """The items whose label matches the pattern `label`, in the order of first mention.

    `field` is a pattern for the name of the field that ends an item. An item said twice, as by a
    repair, keeps its fuller text and its later fields. A line quoted from `task` is no item.
    """
    lead = r"^[ \t>*#+•`-]{0,12}(?:\d{1,2}[.)、][ *`]{0,4})?"
    any_label = (
        rf"(?im){lead}(?:[\[【]([\w. \\-]{{1,40}})[\]】](?!\()|([a-z]+[_ ][\w.]{{1,5}})\**[:：])"
    )
    text = re.sub(r"(?<=/10)[ .,;]+(?=\[)", "\n", text)
    starts = [
        (match, name)
        for match in re.finditer(any_label, text)
        if re.fullmatch(label, name := _tidy_label(match[1] or match[2])) or "_" in (match[1] or "")
    ]
    ends = [match.start() for match, _ in starts[1:]] + [len(text)]
    items: dict[str, Item] = {}
    for (match, name), end in zip(starts, ends, strict=False):
        quoted = text[match.start() : end].strip().partition("\n")[0] in task
        if quoted or not re.fullmatch(label, name):
            continue
        body, fields = _part(text[match.end() : end], field)
        earlier = items.get(name, Item(name, "", ""))
        items[name] = Item(name, max(earlier.text, body, key=len), fields or earlier.fields)
    return list(items.values())


def _tidy_label(written: str) -> str:
    word, _, rest = re.sub(r"[\\ _-]+", "_", written.strip()).partition("_")
    return f"{word.capitalize()}_{rest.upper()}" if rest else word.capitalize()


def _part(body: str, field: str) -> tuple[str, str]:
    """Prose after an item is not the item's: it may speak of a rival that is later pruned."""
    body = body.lstrip("*`:： \t\r\n")
    named = re.search(rf"(?i)(?:{field}){_DECORATION}[:：=].*", body)
    found = named or re.search(r"[|｜(（][^|｜(（\n]*\d\s*/\s*10.*", body)
    if found is None:
        return re.split(r"\n\s*\n", body)[0].strip(), ""
    return body[: found.start()].rstrip("|｜(（*_-–—,， \t\r\n"), found[0]
