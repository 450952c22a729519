"""Write pieces back as marked text."""

from collections.abc import Iterable

from think_different.markers.hats import HAT_IDS
from think_different.markers.pieces import Opening, Piece
from think_different.markers.whole import joined


def marked(pieces: Iterable[Piece]) -> str:
    """The reply as a model keeping the contract would have written it.

    Models copy the form of their history, so the answer comes last even if a note followed it.
    """
    sections: list[tuple[Opening | None, list[str]]] = [(None, [])]
    answer: list[str] = []
    spoken = [p for p in pieces if isinstance(p, Opening) or p.region != "reasoning"]
    for piece in joined(spoken):
        if isinstance(piece, Opening):
            sections.append((piece, []))
        elif piece.text.strip():
            texts = sections[-1][1] if piece.region == "section" else answer
            texts.append(piece.text.lstrip("\n").rstrip())
    blocks = [_section(opening, "\n\n".join(texts)) for opening, texts in sections if texts]
    if answer:
        blocks.append(_tagged("answer", "\n\n".join(answer)))
    return "\n".join(blocks)


def _section(opening: Opening | None, text: str) -> str:
    if opening is None or opening.written:
        return text
    section = opening.section
    if section.id in HAT_IDS:
        return f"{section.emoji} {section.label.en}\n{text}"
    return _tagged(section.id, text)


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>\n{text}\n</{tag}>"
