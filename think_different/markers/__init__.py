"""Split a marked reply into reasoning, structure and answer, and lay it out for a person."""

from think_different.markers.layout import Layout
from think_different.markers.pieces import HATS, Markers, Opening, Piece, Section, Shown, Span
from think_different.markers.splitter import Splitter
from think_different.markers.terminal import inert
from think_different.markers.whole import Split, marked, split

__all__ = [
    "HATS",
    "Layout",
    "Markers",
    "Opening",
    "Piece",
    "Section",
    "Shown",
    "Span",
    "Split",
    "Splitter",
    "inert",
    "marked",
    "split",
]
