"""What an engine knows of one call or question: its attempts, its tool calls and its output."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from think_different.harness.changes import Change, Copy, Ran
from think_different.harness.model import Delta, Reply, ToolRound
from think_different.harness.requests import Ask, Call, Output, ToolRequest
from think_different.harness.tools import ToolCall, ToolResult

MAX_TOOL_ROUNDS = 20
MAX_ROUNDS_IN_A_COPY = 50
MAX_CALLS_IN_A_ROUND = 10
_TOO_MANY = ToolResult(
    note=f"This call was not run: make at most {MAX_CALLS_IN_A_ROUND} at once.", is_error=True
)

Looks = Literal["first", "as_needed"] | None
"""Whether a step is told to look before it writes, may look, or has no tools."""


@dataclass(slots=True)
class Attempt:
    """One try at a request: the first, or its repair."""

    id: str
    deltas: list[Delta] = field(default_factory=list)
    reply: Reply | None = None

    @property
    def text(self) -> str:
        return "".join(delta.text for delta in self.deltas if delta.kind == "text")


@dataclass(slots=True, eq=False)
class Slot:
    """A call or a question, and what came of it. `output` is set after the last attempt.

    `user_notes` come from earlier gates. Requests that were yielded together share a `wave`.
    The `rounds` of tool calls come before the first attempt's reply. `model` is being asked,
    and `author` gave that reply.
    """

    request: Call | Ask
    attempts: list[Attempt]
    output: Output | None = None
    user_notes: tuple[str, ...] = ()
    wave: int = 0
    model: str | None = None
    author: str | None = None
    is_refused: bool = False
    looks: Looks = None
    rounds: list[ToolRound] = field(default_factory=list)

    @property
    def is_whole_turn(self) -> bool:
        return isinstance(self.request, Call) and self.request.role == "whole"

    @property
    def answered_by(self) -> str | None:
        reply = self.attempts[0].reply
        return (reply and reply.answered_by) or self.author or self.model

    @property
    def is_cut(self) -> bool:
        replies = [attempt.reply for attempt in self.attempts if attempt.reply]
        return any(reply.finish != "stop" and reply.text.strip() for reply in replies)

    @property
    def is_empty(self) -> bool:
        output = self.output
        return isinstance(self.request, Call) and bool(output and not output.text + output.answer)

    @property
    def results(self) -> list[ToolResult]:
        return [result for round_ in self.rounds for result in round_.results]

    @property
    def may_call_tools(self) -> bool:
        """Whether it has rounds left, and its last round did more than repeat earlier calls."""
        asked: list[set[object]] = []
        for each in self.rounds:
            calls = zip(each.reply.tool_calls, each.results, strict=False)
            asked.append({(call.name, call.arguments, result.ran) for call, result in calls})
            if any(result.edits for result in each.results):
                asked = []  # The same call may now give something new.
        is_stuck = bool(asked) and asked[-1] <= set().union(*asked[:-1])
        limit = MAX_ROUNDS_IN_A_COPY if self.copy else MAX_TOOL_ROUNDS
        has_rounds_left = len(self.rounds) < limit and not self.attempts[1:]
        return bool(self.looks) and has_rounds_left and not is_stuck

    @property
    def copy(self) -> Copy | None:
        """Its copy, as its tool calls have left it so far."""
        if not isinstance(self.request, Call) or (copy := self.request.copy) is None:
            return None
        edits = (edit for result in self.results for edit in result.edits)
        return replace(copy, change=copy.change.then(edits))

    @property
    def first_change(self) -> Change:
        copy = self.request.copy if isinstance(self.request, Call) else None
        return copy.change if copy else Change()

    @property
    def commands(self) -> tuple[Ran, ...]:
        return tuple(result.ran for result in self.results if result.ran)

    def reads_for(self, reader: "Slot") -> list[ToolResult]:
        """What it read that holds for another step too: the files are the same in both copies."""
        differing = {
            edit.path for edit in {*self.first_change.edits} ^ {*reader.first_change.edits}
        }
        shared = []
        for result in self.results:
            differing.update(edit.path for edit in result.edits)
            if not differing and not result.ran:
                shared.append(result)
            elif excerpts := tuple(each for each in result.excerpts if each.path not in differing):
                shared.append(ToolResult(excerpts))
        return shared

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for round_ in self.rounds for call in round_.reply.tool_calls]

    def rounds_with(self, results: Sequence[ToolResult]) -> tuple[ToolRound, ...]:
        """The rounds to send, with these results. Another model's signatures would be refused."""
        remaining, rounds = iter(results), []
        for each in self.rounds:
            reply = each.reply if each.model == self.model else replace(each.reply, native=None)
            rounds.append(ToolRound(reply, each.model, (*islice(remaining, len(each.results)),)))
        return tuple(rounds)

    def next_tool_request(self) -> ToolRequest | None:
        """The round's next call. They run in the order written, as one may depend on another."""
        calls, done = self.rounds[-1].reply.tool_calls, len(self.rounds[-1].results)
        if done == len(calls):
            return None
        step = self.request.id
        return ToolRequest(f"{step}.tool.{len(self.results) + 1}", step, calls[done], self.copy)

    def add_result(self, result: ToolResult) -> None:
        last = self.rounds[-1]
        results = (*last.results, result)
        if len(results) == MAX_CALLS_IN_A_ROUND:
            results += tuple(_TOO_MANY for _ in last.reply.tool_calls[len(results) :])
        self.rounds[-1] = replace(last, results=results)
