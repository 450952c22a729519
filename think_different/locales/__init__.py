"""Every interface string, in English and Chinese, one module an area.

Instructions to a model are not interface: they stay English, beside their paradigm.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]
_AS_ENGLISH = "(a plugin may have one language)"


@dataclass(frozen=True, slots=True)
class Text:
    """One string in both languages: `text["zh"]` picks one, and `str(text)` is the English."""

    en: str
    zh: str = _AS_ENGLISH

    def __post_init__(self) -> None:
        if self.zh is _AS_ENGLISH:
            object.__setattr__(self, "zh", self.en)

    def __getitem__(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en

    def __str__(self) -> str:
        return self.en

    def format(self, **values: object) -> "Text":
        """Fill the placeholders, once. A value that is itself a `Text` follows the language."""
        in_chinese = {k: v.zh if isinstance(v, Text) else v for k, v in values.items()}
        return Text(self.en.format(**values), self.zh.format(**in_chinese))

    def join(self, items: Iterable["Text | str"]) -> "Text":
        texts = [item if isinstance(item, Text) else Text(item, item) for item in items]
        return Text(self.en.join(t.en for t in texts), self.zh.join(t.zh for t in texts))


COMMA = Text(", ", "、")
SPACE = Text(" ", "")
LINES = Text("\n", "\n")
