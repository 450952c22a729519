"""Lays out the pieces of a reply for display, adding labels and blank lines."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from think_different.config import Placement
from think_different.locales import Language
from think_different.locales import markers as labels
from think_different.markers.pieces import Opening, Piece, Shown, Span


@dataclass(slots=True)
class _Channel:
    """One output stream, which tracks its end so that blocks get one blank line between them."""

    name: Literal["thinking", "text"]
    region: str | None = None
    interrupted: bool = False
    empty: bool = True
    final_newlines: int = 0
    # Newlines that start a block would add to the gap already written before it.
    skips_newlines: bool = False

    def begin(self, region: str, label: str = "") -> Shown:
        gap = "" if self.empty else "\n" * (2 - self.final_newlines)
        shown = self.write(f"{gap}{label}\n" if label else gap)
        self.region, self.interrupted = region, False
        self.skips_newlines = not self.empty and region != "reasoning"
        return shown

    def add(self, text: str) -> Shown:
        if self.skips_newlines:
            text = text.lstrip("\n")
            self.skips_newlines = not text
        return self.write(text)

    def write(self, text: str) -> Shown:
        body = text.rstrip("\n")
        newlines = len(text) - len(body)
        self.final_newlines = newlines if body else self.final_newlines + newlines
        self.empty = self.empty and not text
        return Shown(self.name, text)


class Layout:
    """The formatter of one reply. Its output is the same however the pieces are cut."""

    def __init__(self, placement: Placement, language: Language) -> None:
        self._language = language
        self._thinking = _Channel("thinking")
        self._answer = _Channel("text")
        self._sections = self._answer if placement == "answer" else self._thinking

    def add(self, pieces: Iterable[Piece]) -> list[Shown]:
        shown: list[Shown] = []
        for piece in pieces:
            if isinstance(piece, Opening):
                self._answer.interrupted = True
                shown.append(self._sections.begin("section", self._label(piece)))
            elif piece.text:
                shown += self._add_span(piece)
        runs = groupby((part for part in shown if part.text), lambda part: part.channel)
        return [Shown(channel, "".join(part.text for part in run)) for channel, run in runs]

    def _label(self, opening: Opening) -> str:
        section = opening.section
        bold = f"**{section.label[self._language]}**"
        return "" if opening.written else f"{section.emoji} {bold}".lstrip()

    def _add_span(self, span: Span) -> list[Shown]:
        label = ""
        if span.region == "reasoning":
            channel = self._thinking
        elif span.region == "section":
            channel = self._sections
            self._answer.interrupted |= channel is not self._answer
        else:
            channel = self._answer
            if channel.region == "section":
                if span.region == "echo":
                    return []
                label = f"**{labels.ANSWER[self._language]}**"
            self._thinking.interrupted |= self._thinking.region == "section"
        if channel.region == span.region and not channel.interrupted:
            return [channel.add(span.text)]
        return [channel.begin(span.region, label), channel.add(span.text)]
