"""A turn on a host's own model: the instructions that go out, and the reply that returns."""

import json
from collections.abc import Iterable, Iterator

from think_different import commands
from think_different.markers import Layout, Markers, Piece, Shown, Span, Splitter, split
from think_different.markers.leading import LeadingReasoning
from think_different.paradigms import contract
from think_different.settings import Turn

_PRIOR_THINKING = (
    "<prior_thinking>\nThis was worked out for the message above, without tools. Build on it, and "
    "use your tools for whatever it could not know or do.\n\n{conclusion}\n</prior_thinking>"
)
MEND_WITH_TOOLS = (
    "If the mend is a change to the project, make it with your tools before you reply."
)


def contracts(turns: Iterable[Turn | None], *, after_marked: bool = False) -> Iterator[str]:
    """Yield the text to append to each turn's message. None is a message that we did not handle.

    Each text depends only on earlier turns, so that requests keep their cached prefix.
    """
    seen = contract.ContractState(marked=after_marked)
    for turn in turns:
        text = ""
        if turn:
            options = turn.options
            text, seen = contract.for_turn(turn.paradigm, options.mode, options.intensity, seen)
        yield text


def prior_thinking(conclusion: str) -> str:
    """Hand a workflow's conclusion to an agent that has tools."""
    return _PRIOR_THINKING.format(conclusion=conclusion)


def for_agent(turn: Turn, typed: str, *, after_marked: bool) -> str:
    """Tell an agent how to think about what was typed, which it gets unchanged.

    Earlier turns are not counted on, as a compaction may have dropped them.
    """
    [text] = contracts([turn], after_marked=after_marked)
    if turn.paradigm is None:
        return text
    if turn.is_workflow:
        arguments = turn.options.select(["paradigm", "mode", "intensity"])
        text = (
            f"Answer this with the think tool: pass {json.dumps(arguments)}, and the request with "
            "the facts that it needs as task. Follow the run to its result, and report that."
        )
    if commands.argument_of(typed) is not None:
        return f"The /think words only chose how to think. The rest is the request.\n{text}"
    if turn.task != typed:
        return f"The user has now chosen how to think about their request: {turn.task}\n{text}"
    return text


class ReplySplitter:
    """Splits one reply into thinking and text. A reply that calls tools needs no answer yet."""

    def __init__(self, turn: Turn) -> None:
        options = turn.options
        self._leading = LeadingReasoning(options.reasoning_tags)
        self._sections = turn.paradigm.sections if turn.paradigm else ()
        self._splitter = Splitter(self._sections, starts_in_reasoning=options.starts_in_reasoning)
        self._layout = Layout(options.placement, options.language)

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
