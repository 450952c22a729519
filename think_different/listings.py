"""Tables of text that every host shows the same way."""

import unicodedata
from collections.abc import Sequence

from think_different import paradigms
from think_different.locales import Language


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_cells, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - _cells(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def paradigm_list(language: Language) -> str:
    """Two lines each, which a narrow terminal need not wrap."""
    return "\n".join(
        f"{each.icon} {each.id} · {each.title[language]}\n   {each.suits[language]}"
        for each in paradigms.built_in()
    )
