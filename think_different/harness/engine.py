"""The engine: it steps a workflow with no I/O. Replies go in, and the next requests come out.

Its `state` says what it needs next:

    NEEDS_REPLIES  `receive`, `receive_result` or `receive_verdict`, for the requests in `ready`
    AT_GATE        `steer`, for the decision in `pause`
    NEEDS_RETRY    a new engine, since an empty reply left the workflow without its answer
    DONE           nothing: the workflow has returned its `answer`

Each input runs the workflow on to its next requests, gate or end, and that sets the state.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import groupby
from typing import Any

from think_different.errors import ThinkError
from think_different.harness.gates import observations_gate
from think_different.harness.model import Delta, Reply, ToolRound
from think_different.harness.observations import Observations
from think_different.harness.reading import Reading, read
from think_different.harness.requests import (
    AnyRequest,
    Ask,
    Call,
    Check,
    DataCall,
    Delivery,
    Gate,
    LogLine,
    NotesCall,
    Output,
    OutputCall,
    PlainCall,
    Retry,
    ToolRequest,
    Verdict,
    Workflow,
    WorkflowRequest,
)
from think_different.harness.slots import Attempt, Looks, Slot
from think_different.harness.steering import Steering, gate_after, instructions_from
from think_different.harness.tools import ToolResult
from think_different.locales import Text
from think_different.locales import harness as words
from think_different.markers import Section, Span, Split, Splitter, split

# No timeout can interrupt a workflow that loops without a request.
_MAX_IDLE_YIELDS = 1000
_OBSERVATIONS = Section("observations", words.OBSERVATIONS)


class State(Enum):
    """What an engine needs next. The module's docstring has the table."""

    NEEDS_REPLIES = auto()
    AT_GATE = auto()
    NEEDS_RETRY = auto()
    DONE = auto()


@dataclass(slots=True, eq=False)
class Decision:
    """A gate as the workflow yielded it, and what the person did there."""

    id: str
    gate: Gate
    steering: Steering = field(default_factory=Steering)

    @property
    def gates(self) -> list[Gate]:
        """The workflow's gate, then a gate for the user's changes if there were any."""
        if not self.steering:
            return [self.gate]
        original = [replace(self.gate, pruned=())] if self.gate.text.en else []
        return [*original, gate_after(self.steering, self.gate)]


class Engine:
    """A workflow in progress. Feed it replies, and read `ready` for the next requests.

    `attempts` is the most answers that the person's check may judge. With `holds_answers`, none is
    streamed. With `waits`, the engine pauses at each gate that has no entry in `steerings`.
    """

    def __init__(
        self,
        workflow: Workflow,
        sections: Sequence[Section],
        starts_in_reasoning: bool = False,
        task: str = "",
        *,
        attempts: int = 0,
        holds_answers: bool = False,
        has_tools: bool = False,
        waits: bool = False,
        steerings: Mapping[str, Steering] | None = None,
    ) -> None:
        self.sections = sections
        self.is_checked = bool(attempts)
        self.holds_answers = holds_answers or self.is_checked
        self.state = State.NEEDS_REPLIES
        self.entries: list[Slot | Decision] = []
        self.waiting: dict[str, Slot] = {}
        self.pause: Decision | None = None
        self.verdicts: list[tuple[str, Verdict]] = []
        self.log: list[dict[str, Any]] = []
        self.candidate = ""  # The latest answer that was sent to the person's check.
        self.checks_printed: list[str] = []  # What it printed for each change.
        self.delivery: Delivery | None = None
        self.answer: str | None = None
        self._workflow = workflow
        self._starts_in_reasoning = starts_in_reasoning
        self._task = task
        self._attempts = attempts
        self._has_tools = has_tools
        self._waits = waits
        self._steerings = steerings or {}
        self._user_notes: list[str] = []
        self._checks: dict[str, Check] = {}
        self._tool_requests: dict[str, tuple[ToolRequest, Slot]] = {}
        self._wave_outputs: dict[str, Output | None] = {}
        self._advance(None)

    @property
    def slots(self) -> list[Slot]:
        return [entry for entry in self.entries if isinstance(entry, Slot)]

    @property
    def gates(self) -> list[Gate]:
        return [
            gate for entry in self.entries if isinstance(entry, Decision) for gate in entry.gates
        ]

    @property
    def ready(self) -> dict[str, AnyRequest]:
        # Tool calls come first, so that a step that has begun ends before another begins.
        tools = {id_: request for id_, (request, _) in self._tool_requests.items()}
        return tools | {id_: slot.request for id_, slot in self.waiting.items()} | self._checks

    @property
    def whole_turn(self) -> Slot | None:
        """The call that writes the whole reply, in a turn that has no workflow."""
        return next((slot for slot in self.slots if slot.is_whole_turn), None)

    def begin(self, attempt_id: str, model: str) -> None:
        slot = self.waiting[attempt_id]
        slot.model, slot.is_refused = model, False

    def stream(self, attempt_id: str, delta: Delta) -> None:
        self.waiting[attempt_id].attempts[-1].deltas.append(delta)

    def refuse(self, attempt_id: str) -> None:
        self.waiting[attempt_id].is_refused = True

    def receive(
        self, attempt_id: str, reply: Reply, observe: Callable[[Slot, str], Observations]
    ) -> None:
        """Take a reply. `observe` checks what the finished text of a slot claims to have seen."""
        assert self.state is State.NEEDS_REPLIES
        slot = self.waiting.pop(attempt_id)
        if reply.tool_calls:
            slot.rounds.append(ToolRound(reply, slot.model))
            self._continue_round(slot)
            return
        attempt = slot.attempts[-1]
        attempt.reply = reply
        if not attempt.deltas:
            attempt.deltas += [Delta("reasoning", reply.reasoning), Delta("text", reply.text)]
        output = self.read(slot)
        if len(slot.attempts) == 1 and _needs_repair(slot.request, output):
            slot.attempts.append(Attempt(f"{slot.request.id}.repair"))
            self.waiting[slot.attempts[-1].id] = slot
            return
        call = slot.request
        if isinstance(call, Call) and (call.uses_tools or call.part or self._has_tools):
            observed = observe(slot, _paragraphs([output.text, output.answer]))
            output = replace(output, observed=observed)
        if copy := slot.copy:
            output = replace(output, change=copy.change, commands=slot.commands)
        slot.output = replace(output, model=slot.answered_by, asked=slot.author)
        self._store_output(call.id, slot.output)

    def receive_result(self, request_id: str, result: ToolResult) -> None:
        _, slot = self._tool_requests.pop(request_id)
        slot.add_result(result)
        self._continue_round(slot)

    def results_before(self, slot: Slot) -> list[list[ToolResult]]:
        """The tool results of each wave before a slot's. It may not see those of its own."""
        earlier = (other for other in self.slots if other.wave < slot.wave)
        waves = groupby(earlier, key=lambda other: other.wave)
        return [[result for other in wave for result in other.reads_for(slot)] for _, wave in waves]

    def receive_verdict(self, check_id: str, verdict: Verdict) -> None:
        if (check := self._checks.pop(check_id)).change is not None:
            self.checks_printed.append(verdict.output)
        elif check.judge is None:
            self.verdicts.append((check.subject, verdict))
        output = Output(
            verdict.output, passed=verdict.passed, read_the_answer=verdict.read_the_answer
        )
        self._store_output(check_id, replace(output, verdict=verdict))

    def steer(self, steering: Steering) -> None:
        assert self.state is State.AT_GATE and self.pause
        decision, self.pause = self.pause, None
        self._advance(self._apply_steering(decision, steering))

    def split(self, call: Call, attempt: Attempt) -> Split:
        return split(
            attempt.text,
            self._sections_in(call),
            start_in=call.section,
            starts_in_reasoning=self._starts_in_reasoning,
            headings=call.reads_headings,
            is_plain=isinstance(call, PlainCall),
        )

    def splitter(self, call: Call) -> Splitter:
        return Splitter(
            self._sections_in(call),
            start_in=call.section,
            starts_in_reasoning=self._starts_in_reasoning,
            headings=call.reads_headings,
            is_plain=isinstance(call, PlainCall),
        )

    def read(self, slot: Slot) -> Output:
        """Read a slot's replies so far. A repair adds to the first reply's text."""
        call, answer = slot.request, ""
        if isinstance(call, Ask | DataCall):
            texts = [_after_reasoning(attempt.text) for attempt in slot.attempts]
        else:
            splits = [self.split(call, attempt) for attempt in slot.attempts]
            texts = [_all_text(s) if call.role == "step" else s.structure for s in splits]
            answers = [s.answer for s in splits if s.answered] or [s.answer for s in splits]
            answer = "" if call.role == "step" else next(filter(None, answers), "")
        reading = Reading()
        if isinstance(call, Call) and call.expects:
            reading = read(call.expects, [*filter(None, texts)] or [""], self._task, call.material)
        return Output(_paragraphs(texts), answer, read=reading)

    def shown(self, slot: Slot) -> str:
        """A slot's text so far, as the person sees it. Data is shown only once it is whole."""
        if isinstance(slot.request, DataCall):
            return slot.request.render(slot.output.text) if slot.output and slot.output.text else ""
        output = slot.output or self.read(slot)
        return _paragraphs(dict.fromkeys((output.text, output.answer)))

    def _sections_in(self, call: Call) -> Sequence[Section]:
        """Return the sections that a reply may mark. A final step has only its own."""
        return [call.section] if call.section and call.reads_headings else self.sections

    def _continue_round(self, slot: Slot) -> None:
        if request := slot.next_tool_request():
            self._tool_requests[request.id] = request, slot
        else:
            self.waiting[slot.attempts[-1].id] = slot

    def _looks(self, call: Call | Ask) -> Looks:
        """A step that answers from the notes has no tools, unless no step came before it."""
        if not self._has_tools or isinstance(call, Ask | OutputCall | NotesCall):
            return None
        is_first = not any(slot.output and slot.looks for slot in self.slots)
        if is_first or call.uses_tools or (call.copy and call.copy.purpose != "look"):
            return "first"
        return "as_needed" if call.role == "step" or isinstance(call, Retry) else None

    def _store_output(self, request_id: str, output: Output) -> None:
        self._wave_outputs[request_id] = output
        if all(self._wave_outputs.values()):
            for slot in self.slots:
                if slot.request.id in self._wave_outputs and (gate := _gate_on_quotes(slot)):
                    self._add_decision(gate)
            self._advance([*filter(None, self._wave_outputs.values())])

    def _advance(self, outputs: list[Output] | None) -> None:
        """Run the workflow on to its next requests, a gate that it must wait at, or its end."""
        for _ in range(_MAX_IDLE_YIELDS + 1):
            try:
                yielded = next(self._workflow) if outputs is None else self._workflow.send(outputs)
            except StopIteration as finished:
                return self._finish(finished.value)
            outputs = []
            if isinstance(yielded, LogLine):
                self.log.append(yielded.data)
            elif isinstance(yielded, Delivery):
                self.delivery, self.candidate = yielded, yielded.answer
            elif isinstance(yielded, Gate):
                outputs = self._reach_gate(yielded)
                if self.pause:
                    self.state = State.AT_GATE
                    return None
            elif yielded:
                return self._begin_wave(yielded)
        raise ThinkError(words.NEVER_ASKS.format(n=_MAX_IDLE_YIELDS))

    def _begin_wave(self, requests: Sequence[WorkflowRequest]) -> None:
        self.state = State.NEEDS_REPLIES
        if steering := self._steerings.get(requests[0].id):
            self._apply_steering(self._add_decision(Gate(None, Text(""))), steering)
        self._wave_outputs = dict.fromkeys(request.id for request in requests)
        wave, notes = len(self.entries), tuple(self._user_notes)
        for request in requests:
            if isinstance(request, Check):
                self._checks[request.id] = request
                if request.judge is None and request.change is None:
                    self.candidate = request.subject
            else:
                slot = Slot(request, [Attempt(request.id)], user_notes=notes, wave=wave)
                slot.looks = self._looks(request)
                self.waiting[request.id] = slot
                self.entries.append(slot)

    def _finish(self, answer: str) -> None:
        self.answer = answer
        empty = [slot for slot in self.slots if slot.is_empty]
        lacks_answer = empty and (not answer or self.slots[-1] in empty)
        self.state = State.NEEDS_RETRY if lacks_answer else State.DONE

    def _reach_gate(self, gate: Gate) -> list[Output]:
        decision = self._add_decision(gate)
        if decision.id in self._steerings:
            return self._apply_steering(decision, self._steerings[decision.id])
        passed = any(verdict.passed for _, verdict in self.verdicts)
        is_too_late = (
            gate.stops or gate.is_final or passed or 0 < self._attempts <= len(self.verdicts)
        )
        self.pause = decision if self._waits and not is_too_late else None
        return []

    def _add_decision(self, gate: Gate) -> Decision:
        """Record a gate. Its id hashes its candidates, so that a steering applies only to those."""
        after = gate.after or next((slot.request.id for slot in reversed(self.slots)), None)
        digest = hashlib.sha256(repr(gate.candidates).encode(errors="replace")).hexdigest()[:8]
        decision = Decision(f"gate {len(self.entries)} {digest}", replace(gate, after=after))
        self.entries.append(decision)
        return decision

    def _apply_steering(self, decision: Decision, steering: Steering) -> list[Output]:
        decision.steering = steering
        self._user_notes += instructions_from(steering, decision.gate)
        return [Output("", steered=decision.gates[-1])] if steering else []


def _gate_on_quotes(slot: Slot) -> Gate | None:
    line = observations_gate(slot.output.observed) if slot.output else None
    section = _OBSERVATIONS if slot.is_whole_turn else None
    return Gate(slot.request.id, line, section=section) if line else None


def _needs_repair(request: Call | Ask, output: Output) -> bool:
    is_empty = not (output.text or output.answer)
    return isinstance(request, Call) and (is_empty or bool(output.read.unclear))


def _after_reasoning(text: str) -> str:
    text = text.strip()
    return text.partition("</think>")[2].strip() if text.startswith("<think>") else text


def _all_text(reply: Split) -> str:
    """Join a step's text in the order written, whatever markers the model put around it."""
    blocks: list[list[str]] = []
    previous = None
    for piece in reply.pieces:
        region = piece.region if isinstance(piece, Span) else None
        if isinstance(piece, Span) and region in ("section", "answer"):
            if region != previous:
                blocks.append([])
            blocks[-1].append(piece.text)
        previous = region
    return _paragraphs("".join(block) for block in blocks)


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
