"""Splits a complete reply into pieces, and writes pieces back as marked text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from think_different.markers.grammar import ANSWER, THINK, Tag, grammar_of, think_closing
from think_different.markers.pieces import HAT_IDS, Markers, Opening, Piece, Section, Span
from think_different.markers.scanner import Scanner
from think_different.markers.splitter import Splitter


@dataclass(frozen=True, slots=True)
class Split:
    """The parts of a complete reply. `answered` is false if `answer` is empty or an echo."""

    pieces: tuple[Piece, ...]
    reasoning: str
    structure: str
    answer: str
    answered: bool
    markers: Markers


def split(
    text: str,
    sections: Sequence[Section],
    *,
    start_in: Section | None = None,
    starts_in_reasoning: bool = False,
    headings: bool = True,
    is_plain: bool = False,
) -> Split:
    """Split a complete reply. Unlike in `Splitter`, all before a lone `</think>` is reasoning."""
    pieces: list[Piece] = []
    closing = None if starts_in_reasoning else _lone_think_closing(text, tuple(sections))
    if closing is not None:
        if reasoning := text[:closing].strip():
            pieces.append(Span("reasoning", reasoning))
        text, starts_in_reasoning = text[closing:], True
    splitter = Splitter(
        sections,
        start_in=start_in,
        starts_in_reasoning=starts_in_reasoning,
        headings=headings,
        is_plain=is_plain,
    )
    pieces = joined([*pieces, *splitter.feed(text), *splitter.close()])

    def text_of(region: str) -> str:
        return "".join(p.text for p in pieces if isinstance(p, Span) and p.region == region)

    answer = text_of("answer")
    return Split(
        pieces=tuple(pieces),
        reasoning=text_of("reasoning"),
        structure=_section_text(pieces),
        answer=answer or text_of("echo"),
        answered=bool(answer.strip()),
        markers=splitter.markers,
    )


def joined(pieces: Sequence[Piece]) -> list[Piece]:
    """Merge adjacent spans of the same region."""
    result: list[Piece] = []
    for region, run in groupby(pieces, lambda p: p.region if isinstance(p, Span) else None):
        if region is None:
            result.extend(run)
        else:
            result.append(Span(region, "".join(p.text for p in run if isinstance(p, Span))))
    return result


def marked(pieces: Iterable[Piece]) -> str:
    """Write a reply with proper markers and without its reasoning, for a chat's history.

    Models copy the form of their history, so the answer comes last even if a note followed it.
    """
    sections: list[tuple[Opening | None, list[str]]] = [(None, [])]
    answer: list[str] = []
    visible = [p for p in pieces if isinstance(p, Opening) or p.region != "reasoning"]
    for piece in joined(visible):
        if isinstance(piece, Opening):
            sections.append((piece, []))
        elif piece.text.strip():
            texts = sections[-1][1] if piece.region == "section" else answer
            texts.append(piece.text.lstrip("\n").rstrip())
    blocks = [_with_marker(opening, "\n\n".join(texts)) for opening, texts in sections if texts]
    if answer:
        blocks.append("<answer>\n" + "\n\n".join(answer) + "\n</answer>")
    return "\n".join(blocks)


def _with_marker(opening: Opening | None, text: str) -> str:
    if opening is None or opening.written:
        return text
    section = opening.section
    if section.id in HAT_IDS:
        return f"{section.emoji} {section.label.en}\n{text}"
    return f"<{section.id}>\n{text}\n</{section.id}>"


def _section_text(pieces: Sequence[Piece]) -> str:
    sections: list[list[str]] = [[]]
    for piece in pieces:
        if isinstance(piece, Opening):
            sections.append([])
        elif piece.region == "section":
            sections[-1].append(piece.text)
    return "\n\n".join("".join(texts).lstrip("\n") for texts in sections if texts)


def _lone_think_closing(text: str, sections: tuple[Section, ...]) -> int | None:
    """Where the first think tag starts, if it is a closing one."""
    if not think_closing().search(text):
        return None
    scanner = Scanner(grammar_of(sections))
    began = is_in_the_answer = follows_an_answer = False
    for token in scanner.scan(text, final=True):
        if token == Tag(THINK, closing=True):
            at = text.rindex("<", 0, scanner.position)
            # Reasoning may hold a trial answer, but a template ends it on a line of its own.
            is_on_its_own = text[at - 1 : at] == "\n" and text[scanner.position :].startswith("\n")
            if is_in_the_answer or (follows_an_answer and not is_on_its_own):
                return None
            # It is also inside the answer if the answer's next tag is a closing one.
            later = (tag for _, tag in grammar_of(()).whole_tags(text[at:]) if tag.id == ANSWER)
            return None if next(later, None) == Tag(ANSWER, closing=True) else at
        # A reply that begins with a tag did not begin in reasoning.
        if isinstance(token, Tag) and (token.id == THINK or not began):
            return None
        if isinstance(token, Tag) and token.id == ANSWER:
            is_in_the_answer, follows_an_answer = not token.closing, True
        began = began or not isinstance(token, str) or bool(token.strip())
    return None
