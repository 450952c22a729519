"""Writes a run out as one marked reply, in the workflow's order, however its calls interleave.

The earliest unfinished call streams live, and those beside it wait their turn.
"""

from think_different.harness.engine import Decision, Engine
from think_different.harness.requests import Ask, Call, DataCall
from think_different.harness.slots import Attempt, Slot
from think_different.locales import Language
from think_different.locales import harness as words
from think_different.markers import Opening, Piece, Section, Span, Splitter


class Transcript:
    """A cursor over an engine's entries, which turns what is new in them into marked pieces."""

    def __init__(self, engine: Engine, language: Language, *, for_history: bool = False) -> None:
        self._engine = engine
        self._for_history = for_history
        self._language: Language = language
        self._out: list[Piece] = []
        self._entry_index = self._attempt_index = self._delta_index = 0
        self._splitter: Splitter | None = None
        self._section: Section | None = None
        self._has_heading = False
        self._under_title = False
        self._new_paragraph = False
        self._last_region = ""
        self._answered_by: str | None = None

    def poll(self, *, final: bool = False) -> list[Piece]:
        """Return what can be shown now, or with `final` all there is, past any unfinished call."""
        entries = self._engine.entries
        while self._entry_index < len(entries):
            entry = entries[self._entry_index]
            if isinstance(entry, Decision):
                for gate in entry.gates[self._attempt_index :]:
                    is_the_error = gate.stops and gate.is_final
                    if not (is_the_error or (self._for_history and gate.names_models)):
                        self._write_note(gate.text[self._language], gate.section)
                    self._attempt_index += 1
                if entry is self._engine.pause:
                    break
            elif not self._write_slot(entry, final):
                break
            self._entry_index += 1
            self._attempt_index = 0
            self._has_heading = False
        else:
            if self._engine.answer and self._answered_by is None:
                self._answered_by = "workflow"
                self._out.append(Span("answer", self._engine.answer))
        pieces, self._out = self._out, []
        return pieces

    def _write_slot(self, slot: Slot, final: bool) -> bool:
        """Write what is new in a slot, and return whether that is all of it."""
        request = slot.request
        if isinstance(request, Ask | DataCall):
            if not (slot.output or final):
                return False
            self._write_unstreamed(slot)
        while self._attempt_index < len(slot.attempts) and isinstance(request, Call):
            attempt = slot.attempts[self._attempt_index]
            ended = final or attempt.reply is not None
            for piece in self._pieces(request, attempt, ended):
                self._route(request, attempt, piece)
            if not ended:
                return False
            self._attempt_index += 1
            self._delta_index = 0
            self._splitter = None
            self._new_paragraph = self._section is not None
        if slot.is_cut and not slot.is_whole_turn:
            self._write_note(words.STEP_CUT[self._language], slot.request.section)
        return True

    def _write_unstreamed(self, slot: Slot) -> None:
        deltas = (delta for attempt in slot.attempts for delta in attempt.deltas)
        self._out += [Span("reasoning", d.text) for d in deltas if d.kind == "reasoning" and d.text]
        if text := self._engine.shown(slot):
            self._write_heading(slot.request)
            self._write(text)
            self._new_paragraph = True
        self._attempt_index = len(slot.attempts)

    def _pieces(self, call: Call, attempt: Attempt, ended: bool) -> list[Piece]:
        fresh = attempt.deltas[self._delta_index :]
        if ended and self._splitter is None:
            native = [Span("reasoning", d.text) for d in fresh if d.kind == "reasoning" and d.text]
            return [*native, *self._engine.split(call, attempt).pieces]
        if not fresh and not ended:
            return []
        self._splitter = self._splitter or self._engine.splitter(call)
        self._delta_index += len(fresh)
        pieces: list[Piece] = []
        for delta in fresh:
            if delta.kind == "text":
                pieces += self._splitter.feed(delta.text)
            elif delta.text:
                pieces.append(Span("reasoning", delta.text))
        return pieces + self._splitter.close() if ended else pieces

    def _route(self, call: Call, attempt: Attempt, piece: Piece) -> None:
        region = piece.region if isinstance(piece, Span) else "opening"
        if region != self._last_region and self._section:
            self._new_paragraph = True
        self._last_region = region
        if self._engine.holds_answers and call.role != "step" and region in ("answer", "echo"):
            return
        if call.role == "whole" or region == "reasoning":
            if region in ("answer", "echo"):
                self._answered_by = attempt.id
            self._out.append(piece)
        elif isinstance(piece, Opening):
            return  # In a workflow the harness writes the markers.
        elif region == "section" or (region == "answer" and call.role == "step"):
            self._write_heading(call)
            self._write(piece.text)
        elif call.role == "closing" and self._answered_by in (None, attempt.id):
            self._answered_by = attempt.id
            self._out.append(piece)

    def _write_heading(self, call: Call | Ask) -> None:
        if self._has_heading:
            return
        self._has_heading = True
        self._open_section(call.section)
        # Without its own title, a step would read as part of the titled one above it.
        if call.section and (call.title != call.section.label or self._under_title):
            self._write(f"*{call.title[self._language]}*")
            self._new_paragraph = self._under_title = True

    def _write_note(self, text: str, section: Section | None) -> None:
        self._open_section(section)
        self._new_paragraph = self._new_paragraph or not self._just_opened()
        self._write(text)
        self._new_paragraph = True

    def _open_section(self, section: Section | None) -> None:
        if section and section != self._section:
            self._section = section
            self._new_paragraph = self._under_title = False
            self._out.append(Opening(section))

    def _just_opened(self) -> bool:
        return bool(self._out) and isinstance(self._out[-1], Opening)

    def _write(self, text: str) -> None:
        self._out.append(Span("section", "\n\n" + text if self._new_paragraph else text))
        self._new_paragraph = False
