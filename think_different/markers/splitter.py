"""Assigns each part of a streamed reply to reasoning, a section or the answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from think_different.markers import grammar
from think_different.markers.grammar import ANSWER, THINK, HatLine, Heading, Tag
from think_different.markers.pieces import Markers, Opening, Piece, Section, Span
from think_different.markers.scanner import Scanner, Token
from think_different.markers.trimmer import Trimmer

_PREAMBLE_LIMIT = 200

_Region = Literal["reasoning", "section", "answer"]


@dataclass(slots=True)
class _Segment:
    """The text between two markers. It has no region while it could be a preamble or the answer.

    It is `exact` if its marker was the proper one, and `tagged` if that was a tag.
    """

    region: _Region | None
    id: str | None = None
    exact: bool = False
    tagged: bool = False
    reopened: bool = False
    is_markup: bool | None = None
    has_opening: bool = False
    has_text: bool = False
    texts: list[str] = field(default_factory=list)
    trimmer: Trimmer = field(default_factory=Trimmer)


class Splitter:
    """A streaming parser of one reply, which gives the same pieces for any chunking.

    `start_in` is the section that the reply begins inside, whose label the caller has written.
    `starts_in_reasoning` is for chat templates that open the think block themselves.
    Without `headings`, a heading is the reply's own text, as in a draft of a document.
    A reply that `is_plain` was asked for no markers, so once it has begun its tags are text too.
    """

    def __init__(
        self,
        sections: Sequence[Section],
        *,
        start_in: Section | None = None,
        starts_in_reasoning: bool = False,
        headings: bool = True,
        is_plain: bool = False,
    ) -> None:
        self._headings = headings
        self._is_plain = is_plain
        self._sections = {s.id: s for s in (*sections, *([start_in] if start_in else []))}
        self._scanner = Scanner(
            grammar.grammar_of(tuple(self._sections.values())) if self._sections else None,
            starts_in_reasoning=starts_in_reasoning,
            is_content=self._is_content,
            is_awaited=self._is_awaited,
        )
        self._pieces: list[Piece] = []
        self._regions_written: set[_Region] = set()
        self._found_exactly: dict[str, bool] = {}
        self._inside_answer_tag = False
        self._last_section: list[str] = []
        self._all_sections: list[str] = []
        self._closed = False

        self._reasoning = _Segment("reasoning") if starts_in_reasoning else None
        self._segment = _Segment(None, trimmer=Trimmer(after_marker=False))
        self._first_segment = self._segment
        if start_in:
            self._segment.region = "section"
            self._segment.exact = True
            self._segment.id = self._scanner.enclosing = start_in.id
        elif not self._sections:
            self._segment.region = "answer"
            self._segment.trimmer = Trimmer(trims_end=False)
            self._segment.trimmer.started = not starts_in_reasoning

    def feed(self, chunk: str) -> list[Piece]:
        self._handle_tokens(self._scanner.scan(chunk))
        return self._drain()

    def close(self) -> list[Piece]:
        """End the reply. Return what was held back, and the echo if there was no answer."""
        if self._closed:
            return []
        self._closed = True
        self._handle_tokens(self._scanner.scan("", final=True))
        self._assign_region("answer")
        echo = self._last_section or self._all_sections
        if echo and "answer" not in self._regions_written:
            self._pieces.append(Span("echo", "".join(echo)))
        return self._drain()

    @property
    def markers(self) -> Markers:
        if not self._sections:
            return Markers("absent")
        missing = tuple(id for id in (*self._sections, ANSWER) if id not in self._found_exactly)
        if missing not in ((), (ANSWER,)):
            return Markers("absent", missing)
        exact = not missing and all(self._found_exactly.values())
        return Markers("complete" if exact else "degraded", missing)

    def _is_content(self, tag: Tag) -> bool:
        """Whether a tag here belongs to the answer's own text."""
        segment = self._segment
        if segment.id == ANSWER and segment.tagged:
            # Some models wrap their whole reply in the answer's tag.
            is_wrapper = self._is_awaited(tag) or (segment.reopened and tag.id == ANSWER)
            return segment.has_text or not is_wrapper
        if self._is_plain and segment is self._first_segment:
            return segment.has_text
        if segment.is_markup is None and segment.texts and segment.region != "section":
            segment.is_markup = _is_inside_an_element("".join(segment.texts))
        return bool(segment.is_markup)

    def _is_awaited(self, tag: Tag) -> bool:
        """Whether a tag opens a section that the reply has yet to give."""
        return not tag.closing and tag.id in self._sections and tag.id not in self._found_exactly

    def _drain(self) -> list[Piece]:
        pieces, self._pieces = self._pieces, []
        return pieces

    def _handle_tokens(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if isinstance(token, str):
                self._write(token)
            elif isinstance(token, Heading):
                self._on_heading(token)
            elif isinstance(token, HatLine):
                self._on_hat_line(token)
            elif token.id == THINK:
                self._on_think_tag(token)
            elif token.closing:
                self._on_closing_tag(token.id)
            else:
                self._on_opening_tag(token.id)

    def _on_think_tag(self, tag: Tag) -> None:
        if not tag.closing:
            self._reasoning = _Segment("reasoning")
            if not self._sections:
                self._segment.trimmer.started = False
        elif self._reasoning:
            self._reasoning = None
        elif self._segment is self._first_segment and self._segment.region is None:
            self._assign_region("reasoning")
            self._begin(_Segment(None))

    def _on_opening_tag(self, id: str) -> None:
        self._inside_answer_tag |= id == ANSWER
        segment = self._segment
        if segment.id != id:
            self._open(id, exact=True, tagged=True)
            return
        segment.exact = segment.tagged = True
        if not segment.trimmer.started:
            segment.trimmer.skip_label()

    def _on_closing_tag(self, id: str) -> None:
        if id == ANSWER:
            self._inside_answer_tag = False
            self._assign_region("answer")
        elif self._segment.region is not None and self._segment.id != id:
            return
        if self._inside_answer_tag:
            self._open(ANSWER, exact=True, tagged=True)
            self._segment.reopened = True
        else:
            self._begin(_Segment(None))

    def _on_heading(self, heading: Heading) -> None:
        segment = self._segment
        if segment is self._first_segment and segment.id == heading.id and not segment.has_text:
            self._drop_label(heading.text)
        elif (
            not self._headings
            or self._inside_answer_tag
            or segment.tagged
            or segment.id == heading.id
        ):
            self._write(heading.text)
        else:
            self._open(heading.id, exact=False)

    def _on_hat_line(self, line: HatLine) -> None:
        segment = self._segment
        if segment.id == line.id:
            if segment is self._first_segment or not segment.trimmer.started:
                self._drop_label(line.text)
            else:
                self._write(line.corrected)
        elif self._opens_hat(line):
            self._open(line.id, exact=line.exact, label=line.corrected)
        else:
            self._write(line.text)

    def _opens_hat(self, line: HatLine) -> bool:
        segment = self._segment
        new = line.id not in self._found_exactly
        unmistakable = line.shows == "emoji and name"
        if segment.id == ANSWER:
            # An answer may quote the hats, but some models wrap their whole reply in its tag.
            return new and unmistakable and not (segment.tagged and segment.has_text)
        if segment.tagged:
            return unmistakable
        return new or (segment.region == "section" and line.shows != "name")

    def _drop_label(self, label: str) -> None:
        # Emphasis that runs on past the label still needs its opening.
        self._segment.trimmer.skip_label(leaving=grammar.open_emphasis(label))

    def _open(self, id: str, *, exact: bool, tagged: bool = False, label: str = "") -> None:
        segment = _Segment("answer" if id == ANSWER else "section", id, exact, tagged)
        self._begin(segment)
        if id != ANSWER:
            segment.has_opening = True
            self._pieces.append(Opening(self._sections[id], written=bool(label)))
        if label:
            self._emit(segment, "section", segment.trimmer.add(label))

    def _begin(self, segment: _Segment) -> None:
        self._assign_region("section")
        self._segment = segment
        self._scanner.enclosing = segment.id

    def _assign_region(self, region: _Region) -> None:
        """Give the current segment a region if it has none, and emit the text that it held back."""
        segment = self._segment
        if segment.region is None:
            segment.region = region
            if held := "".join(segment.texts):
                segment.texts = []
                self._emit(segment, region, held)

    def _write(self, text: str) -> None:
        segment = self._reasoning or self._segment
        text = segment.trimmer.add(text) if text else ""
        if not text:
            return
        if segment.region is None:
            segment.texts.append(text)
            if sum(map(len, segment.texts)) > _PREAMBLE_LIMIT:
                self._assign_region("answer")
            return
        segment.has_text = True
        if segment.id:
            self._found_exactly[segment.id] = self._found_exactly.get(segment.id) or segment.exact
            if segment.region == "section":
                self._last_section = segment.texts
        self._emit(segment, segment.region, text)

    def _emit(self, segment: _Segment, region: _Region, text: str) -> None:
        gap = "\n\n" if not segment.texts and region in self._regions_written else ""
        self._regions_written.add(region)
        if region == "section":
            self._all_sections.append(gap + text)
        segment.texts.append(text)
        self._pieces.append(Span(region, text if segment.has_opening else gap + text))


def _is_inside_an_element(text: str) -> bool:
    """Whether a text opens with an XML element of its own, which is not closed yet."""
    root = re.match(r"\s*(?:<\?xml[^>]*>\s*)?<([A-Za-z][\w:-]*)[^<>]*>", text)
    return root is not None and f"</{root[1]}>" not in text
