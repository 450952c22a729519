"""A scaffold turn on a host's own model: the contract that goes out, and the reply that returns."""

from collections.abc import Iterable, Iterator
from functools import cache

from think_different.markers import Layout, Markers, Piece, Shown, Span, Splitter, split
from think_different.markers.leading import LeadingReasoning
from think_different.paradigms import catalog, contract
from think_different.session import Turn


def contracts(turns: Iterable[Turn | None], *, after_marked: bool = False) -> Iterator[str]:
    """Yield the text to add to each message in the model's view. None is a message not ours.

    Each depends only on those before it, so requests keep their prefix.
    """
    find, seen = cache(catalog.find), contract.Seen(marked=after_marked)
    for turn in turns:
        text = ""
        if turn:
            paradigm = find(turn.paradigm) if turn.paradigm else None
            text, seen = contract.for_turn(paradigm, turn.mode, turn.intensity, seen)
        yield text


class Reply:
    """Splits one reply into thinking and text. It `calls_tools` when no answer is owed yet."""

    def __init__(
        self, turn: Turn, *, starts_in_reasoning: bool = False, tags: Iterable[str] = ()
    ) -> None:
        self._leading = LeadingReasoning(tags)
        paradigm = catalog.find(turn.paradigm or "")
        self._sections = paradigm.sections if paradigm else ()
        self._splitter = Splitter(self._sections, starts_in_reasoning=starts_in_reasoning)
        self._layout = Layout(turn.placement, turn.language)

    def feed(self, text: str, reasoning: str = "") -> list[Shown]:
        return self._layout.add([Span("reasoning", reasoning), *self._split(text)])

    def close(self, *, calls_tools: bool) -> list[Shown]:
        return self._show([*self._split("", final=True), *self._splitter.close()], calls_tools)

    def whole(self, text: str, *, calls_tools: bool) -> tuple[list[Shown], Markers]:
        parts = {span.region: span.text for span in LeadingReasoning().feed(text, final=True)}
        reply = split(parts.get("answer", ""), self._sections)
        pieces = [Span("reasoning", parts.get("reasoning", "")), *reply.pieces]
        return self._show(pieces, calls_tools), reply.markers

    def _split(self, text: str, *, final: bool = False) -> Iterator[Piece]:
        for span in self._leading.feed(text, final=final):
            yield from [span] if span.region == "reasoning" else self._splitter.feed(span.text)

    def _show(self, pieces: Iterable[Piece], calls_tools: bool) -> list[Shown]:
        return self._layout.add(
            p for p in pieces if not (calls_tools and isinstance(p, Span) and p.region == "echo")
        )
