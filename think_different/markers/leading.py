"""Reasoning that opens a reply inside a tag. `<think>` is left to the splitter."""

from collections.abc import Iterable

from think_different.markers.pieces import Span

_USUAL = ("thought", "[THINK]", "seed:think", "◁think▷", "<|begin_of_thought|> <|end_of_thought|>")
_MOST_BLANKS = 8


class LeadingReasoning:
    """Parts a stream into `reasoning` and the rest, which is given as `answer`.

    A tag is a name, an opening tag, or an opening and a closing one with a space between.
    """

    def __init__(self, tags: Iterable[str] = ()) -> None:
        self._pairs = dict(map(_pair, (*_USUAL, *tags)))
        self._held, self._closing, self._is_over = "", "", False

    def feed(self, text: str, *, final: bool = False) -> list[Span]:
        self._held, spans = self._held + text, []
        if not (self._is_over or self._closing):
            start = self._held.lstrip()
            if opening := next(filter(start.startswith, self._pairs), None):
                self._held, self._closing = start[len(opening) :], self._pairs[opening]
            elif (
                final
                or len(self._held) - len(start) > _MOST_BLANKS
                or not any(each.startswith(start) for each in self._pairs)
            ):
                self._is_over = True
        if self._closing and not self._is_over:
            reasoning, closed, self._held = self._held.partition(self._closing)
            if not (closed or final):
                cut = max(len(reasoning) - len(self._closing) + 1, 0)
                reasoning, self._held = reasoning[:cut], reasoning[cut:]
            self._is_over = bool(closed)
            spans.append(Span("reasoning", reasoning))
        if self._is_over:
            spans.append(Span("answer", self._held))
            self._held = ""
        return [span for span in spans if span.text]


def _pair(tag: str) -> tuple[str, str]:
    opening, *closing = (tag if not tag[0].isalnum() else f"<{tag}>").split()
    return opening, closing[0] if closing else f"{opening[0]}/{opening[1:]}"
