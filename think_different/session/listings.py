"""Text about paradigms and settings that every host shows the same way."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from think_different import paradigms
from think_different.config import KEYS
from think_different.locales import LINES, Text, config, presets
from think_different.locales import session as words
from think_different.paradigms import catalog


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_cells, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        padded = (cell + " " * (w - _cells(cell)) for cell, w in zip(row, widths, strict=True))
        return "  ".join(padded).rstrip()

    return "\n".join(map(line, rows))


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def selection(name: str, picked: str | None = None, *, brief: bool = False) -> Text:
    """`🎩 hats (Six thinking hats)`, or `auto → 🎩 hats`."""
    if paradigm := catalog.find(name):
        template = (
            Text("{icon} {id}", "{icon} {title}") if brief or paradigm.source else words.PARADIGM
        )
        return template.format(icon=paradigm.icon, id=paradigm.id, title=paradigm.title)
    if name in ("auto", "random") and picked:
        return Text(" → ", " → ").join([words.VALUES[name], selection(picked, brief=True)])
    return words.VALUES.get(name, Text(name, name))


def describe(name: str) -> Text:
    """What a paradigm suits, or what another word after `/think` does."""
    paradigm = catalog.find(name)
    if paradigm is None:
        return words.MEANINGS.get(name, Text("", ""))
    return Text("{suits}", "{title}：{suits}").format(title=paradigm.title, suits=paradigm.suits)


def paradigm_list() -> Text:
    """Two lines each, which a narrow terminal need not wrap."""
    entry = Text("{p.icon} {p.id} · {title}\n   {suits}", "{p.icon} {p.id} · {title}\n   {suits}")
    own, faults = catalog.presets()
    entries = [
        entry.format(p=p, title=presets.PRESET if p.source else p.title, suits=p.suits)
        for p in (*paradigms.installed(), *own)
    ]
    return LINES.join([*entries, *(Text("⚠ {f}", "⚠ {f}").format(f=each) for each in faults)])


def help_text() -> Text:
    def table(language: str) -> str:
        return columns([[getattr(cell, language) for cell in row] for row in words.HELP])

    return LINES.join([words.HELP_HEAD, Text(table("en"), table("zh"))])


def config_table(
    values: Mapping[str, object], origins: Mapping[str, str], warnings: Sequence[Text]
) -> Text:
    def cell(value: object, instead: Text, language: str) -> str:
        return str(getattr(instead, language) if value is None else value)

    def table(language: str) -> str:
        named = {
            key: getattr(config.FLAG, language) if o == "flag" else o for key, o in origins.items()
        }
        return columns(
            [
                (
                    key,
                    cell(shown_value(key, values[key]), config.UNSET, language),
                    cell(named.get(key), config.DEFAULT, language),
                )
                for key in KEYS
            ]
        )

    return LINES.join([Text(table("en"), table("zh")), *warnings])


def shown_value(key: str, value: object) -> object:
    """An address may hold a password, before its host or in its query, and so may a header."""
    if key == "base_url" and isinstance(value, str):
        return re.sub(r"^([a-zA-Z]+://)?.*@", r"\1", value.partition("?")[0])
    if key == "models" and isinstance(value, dict):
        return {name: each["model"] for name, each in value.items()} or None
    if key == "headers" and isinstance(value, tuple):
        return [name for name, _ in value] or None
    return (value or None) if key in ("seats", "reasoning_tags") else value
