"""The reply formats that a step can expect, and the fields in them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

_OUT_OF = r"(\d{1,3}(?:[.,]\d{1,2})?) ?(?:/|out of) ?(\d{1,3})"


@dataclass(frozen=True, slots=True)
class Score:
    """A field that holds a number out of ten."""

    name: str = "Score"
    other_names: str = "rating|评分|得分|分数"
    choices: str = "N/10"

    def parse(self, cell: str) -> float | None:
        cell = re.sub(r"\\[dt]?frac\{([\d.]+)\}\{(\d+)\}", r"\1/\2", cell).replace("分", "")
        if match := re.fullmatch(_OUT_OF, cell):
            value, scale = float(match[1].replace(",", ".")), int(match[2])
            return round(value * 10 / scale, 2) if scale and value <= scale else None
        # With no scale, 0.8 may be a probability.
        return float(cell) if re.fullmatch(r"0|[1-9](?:\.\d{1,2})?|10(?:\.0)?", cell) else None

    def hints(self, text: str, loosely: bool = False) -> set[float]:
        """Return the values that prose seems to give."""
        found = re.findall(rf"(?<![\d./]){_OUT_OF}(?![\d/])", text)
        return {float(value.replace(",", ".")) for value, scale in found if scale == "10"}


@dataclass(frozen=True, slots=True)
class Choice:
    """A field that holds one of a few words. `values` maps each to a pattern of its synonyms."""

    name: str
    other_names: str
    values: Mapping[str, str]

    @property
    def choices(self) -> str:
        *others, last = self.values
        return f"{', '.join(others)} or {last}"

    def parse(self, cell: str) -> str | None:
        matching = (v for v, pattern in self.values.items() if re.fullmatch(f"{v}|{pattern}", cell))
        return next(matching, None)

    def hints(self, text: str, loosely: bool = False) -> set[str]:
        """Return the values that prose seems to give. "Not serious" gives all the others.

        With `loosely`, a word counts anywhere in a sentence, as in "a serious bid".
        """
        prefix = "" if loosely else r"(?:\b(?:is|are|be|as|it)|[:=→是为于]) *[*_]*"
        end = "" if loosely else r"[*_]*(?:$|[.,;!)。]| (?:if|when|unless|because)\b|问题|缺陷)"
        found: set[str] = set()
        for clause in re.split(r"(?<=[.,;。])", text):
            is_denied = re.search(r"(?i)\b(?:no|none|nothing|neither)\b|not\b|n't|没有|不", clause)
            for value, pattern in self.values.items():
                if re.search(rf"(?i){prefix}(?<![a-z])(?:{value}|{pattern})(?![a-z]){end}", clause):
                    denied = self.values.keys() - {value} if loosely else set()
                    found |= denied if is_denied else {value}
        return found


@dataclass(frozen=True, slots=True)
class Sources:
    """A field that cites any number of earlier labels."""

    labels: tuple[str, ...]
    name: str = "From"
    other_names: str = "sources?|来源|来自"
    choices: str = "A1, B2"

    def parse(self, cell: str) -> tuple[str, ...] | None:
        if cell in ("none", "new", "无"):
            return ()
        cited = {label_key(part) for part in re.split(r"[,;+&、和]|\band\b", cell)} - {""}
        known = tuple(label for label in self.labels if label_key(label) in cited)
        return known if cited and len(known) == len(cited) else None

    def hints(self, text: str, loosely: bool = False) -> set[str]:
        return set()


Field = Score | Choice | Sources
FieldValue = float | str | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Items:
    """A reply format of labelled entries, such as `[Branch_A] text | Score: 9/10`.

    The prompt shows `labels`, with `content` as the first one's text. A reply may use `spare`
    labels too, and may leave some out unless `every` is set. A reply with no items must end with
    one of the phrases in `none`. The text under the label `aside` belongs to no item.
    """

    labels: tuple[str, ...]
    content: str
    field: Field | None = None
    spare: tuple[str, ...] = ()
    every: bool = False
    none: tuple[str, ...] = ()
    aside: str = ""

    @property
    def shape(self) -> str:
        """The format as a prompt shows it."""
        ending = f" | {self.field.name}: {self.field.choices}" if self.field else ""
        lines = [
            f"[{label}] {'…' if n else self.content}{ending}" for n, label in enumerate(self.labels)
        ]
        if self.none:
            lines.append(f"If there is none, end with: {self.none[0]}.")
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class Value:
    """A reply format of prose that ends in one field, such as `Status: eliminated`."""

    field: Field

    @property
    def shape(self) -> str:
        return f"{self.field.name}: {self.field.choices}"


@dataclass(frozen=True, slots=True)
class Custom:
    """A reply format that the workflow parses. `fault` returns a reply's problem, or ""."""

    shape: str
    fault: Callable[[str], str]


Expected = Items | Value | Custom


def label_key(written: str) -> str:
    """Give `Defect #2`, `defect_2` and `[Defect\\_2]` one spelling."""
    return re.sub(r"[\s\\_#*`\[\]-]", "", written).casefold().rstrip(".")


def numbered_labels(stem: str, last: int, first: int = 1) -> tuple[str, ...]:
    return tuple(f"{stem}{n}" for n in range(first, last + 1))
