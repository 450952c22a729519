"""Holds a run's records in memory, and writes them to its journal."""

from collections.abc import Iterator, Sequence

from think_different.harness.attachments import Attachment
from think_different.harness.engine import Engine
from think_different.harness.events import Result
from think_different.harness.journal import (
    Decided,
    Delivered,
    Ended,
    Journal,
    Received,
    Record,
    change_in,
    end_of,
    log_file_of,
)
from think_different.harness.model import Reply
from think_different.locales import Language


class Recorder:
    """The records of one run. New ones reach the journal, if there is one, at the next `save`."""

    def __init__(self, journal: Journal | None, records: Sequence[Record]) -> None:
        self.journal = journal
        self.records = list(records)
        self.end = end_of(records)
        self._saved = len(records)

    @property
    def received(self) -> list[Received]:
        return [record for record in self.records if isinstance(record, Received)]

    @property
    def host_results(self) -> list[Attachment]:
        """What a host's agent got from its own tools. Like the history, every step is shown it."""
        return [*dict.fromkeys(r for record in self.received for r in record.reply.tool_results)]

    def host_outputs_up_to(self, last: Received) -> Iterator[str]:
        """Yield those results up to this reply, so that a replay sees no later ones."""
        for record in self.received:
            yield from (result.text for result in record.reply.tool_results)
            if record is last:
                return

    def refusal(self, call_id: str, model: str, digest: str) -> Reply | None:
        for record in self.received:
            is_same = (record.call, record.model, record.digest) == (call_id, model, digest)
            if is_same and record.reply.finish == "refused":
                return record.reply
        return None

    def save(self, engine: Engine, language: Language) -> None:
        """Store the new records, the engine's new gates and change, and its log."""
        for gate in engine.gates:
            text = gate.text[language]
            decided = Decided(
                after=gate.after, text=text, candidates=gate.candidates, pruned=gate.pruned
            )
            if decided not in self.records:
                self.records.append(decided)
        if engine.delivery and engine.delivery.change != change_in(self.records):
            self.records.append(Delivered(change=engine.delivery.change))
        if self.journal and self.records[self._saved :]:
            self.journal.append(*self.records[self._saved :])
        self._saved = len(self.records)
        if self.journal and (log_file := log_file_of(self.records)):
            self.journal.write_log(log_file, engine.log)

    def close(self, last: Ended | Result) -> None:
        """Store a finished run's end, or how an unfinished one stood."""
        if self.journal:
            self.journal.append(last)
        if isinstance(last, Ended):
            self.end = last
