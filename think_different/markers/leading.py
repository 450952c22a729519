"""Separates tagged reasoning from the start of a reply. `<think>` is left to the splitter."""

from collections.abc import Iterable

from think_different.markers.pieces import Span

_TAGS = ("thought", "[THINK]", "seed:think", "◁think▷", "<|begin_of_thought|> <|end_of_thought|>")
_MAX_LEADING_SPACE = 8


class LeadingReasoning:
    """A stream filter that emits leading tagged text as `reasoning`, and the rest as `answer`.

    A tag is a name, an opening tag, or an opening and a closing one with a space between.
    """

    def __init__(self, tags: Iterable[str] = ()) -> None:
        self._closings = dict(map(_tag_pair, (*_TAGS, *tags)))
        self._buffer = self._closing = ""
        self._in_answer = False

    def feed(self, text: str, *, final: bool = False) -> list[Span]:
        self._buffer += text
        spans = []
        if not (self._in_answer or self._closing):
            start = self._buffer.lstrip()
            if opening := next(filter(start.startswith, self._closings), None):
                self._buffer, self._closing = start[len(opening) :], self._closings[opening]
            elif (
                final
                or len(self._buffer) - len(start) > _MAX_LEADING_SPACE
                or not any(tag.startswith(start) for tag in self._closings)
            ):
                self._in_answer = True
        if self._closing and not self._in_answer:
            reasoning, closed, self._buffer = self._buffer.partition(self._closing)
            if not (closed or final):
                cut = max(len(reasoning) - len(self._closing) + 1, 0)
                reasoning, self._buffer = reasoning[:cut], reasoning[cut:]
            self._in_answer = bool(closed)
            spans.append(Span("reasoning", reasoning))
        if self._in_answer:
            spans.append(Span("answer", self._buffer))
            self._buffer = ""
        return [span for span in spans if span.text]


def _tag_pair(tag: str) -> tuple[str, str]:
    opening, *closing = (f"<{tag}>" if tag[0].isalnum() else tag).split()
    return opening, closing[0] if closing else f"{opening[0]}/{opening[1:]}"
