"""The events that report a run as it goes."""

from think_different.config.options import Options
from think_different.harness import report
from think_different.harness.engine import Engine
from think_different.harness.events import Chunk, Event, Notice, Result, StepChanged
from think_different.harness.requests import ToolRequest
from think_different.harness.slots import Slot
from think_different.harness.tools import ToolResult
from think_different.harness.transcript import Transcript
from think_different.locales import Text
from think_different.markers import Layout, Piece


class EventFeed:
    """A queue of the events about one engine, which `poll` empties."""

    def __init__(self, engine: Engine, options: Options) -> None:
        self._engine = engine
        self._language = options.language
        self._transcript = Transcript(engine, options.language)
        self._layout = Layout(options.placement, options.language)
        self._emitted: list[Piece] = []
        self._queued: list[Event] = []
        self._gates_reported = 0
        self._said: set[Text] = set()

    def poll(self, *, final: bool = False) -> list[Event]:
        """Return what has happened since the last poll."""
        pieces = self._transcript.poll(final=final)
        self._emitted += pieces
        if final:
            pieces += report.fallback_answer(self._engine, self._emitted, self._language)
        chunks = [Chunk(type=part.channel, text=part.text) for part in self._layout.add(pieces)]
        queued, self._queued = self._queued, []
        return [*chunks, *queued]

    def add_notice(self, text: Text) -> None:
        self._queued.append(Notice(text=text[self._language]))

    def add_notice_once(self, text: Text) -> None:
        if text not in self._said:
            self._said.add(text)
            self.add_notice(text)

    def add_step(self, slot: Slot, status: str | None = None) -> None:
        if report.is_step(self._engine, slot):
            step = dict(report.step_of(self._engine, slot, self._language))
            step["status"] = status or step["status"]
            self._queued.append(StepChanged.model_validate(step))

    def add_tool_call(self, request: ToolRequest, result: ToolResult) -> None:
        self._queued.append(report.tool_used(request.step, request.call, result))

    def add_new_gates(self) -> None:
        """Report again each step that a new gate follows or prunes."""
        gates = self._engine.gates[self._gates_reported :]
        self._gates_reported += len(gates)
        touched = {call_id for gate in gates for call_id in (gate.after, *gate.pruned)}
        for slot in self._engine.slots:
            if slot.request.id in touched:
                self.add_step(slot)

    def add_finished(self, result: Result) -> None:
        """Report a finished run from its stored result."""
        self._queued += result.tool_calls
        self._queued += [StepChanged.model_validate(dict(step)) for step in result.steps]
        if result.thinking:
            self._queued.append(Chunk(type="thinking", text=result.thinking))
        if result.answer:
            self._queued.append(Chunk(type="text", text=result.answer))
