"""A run's journal on disk, and the lock that lets one process at a time carry the run on."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Self

from think_different.errors import BusyError, ThinkError, UsageError
from think_different.harness.events import Result
from think_different.harness.journal import FORMAT, Ended, Received, Record, RunHeader
from think_different.locales import harness as words
from think_different.runs import histories, storage

_LINES: storage.Lines[RunHeader | Record] = storage.Lines(RunHeader | Record, FORMAT)


class JournalFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.id = path.stem

    @classmethod
    def create(
        cls, spec: RunHeader, path: Path | None = None, records: Sequence[Record] = ()
    ) -> Self:
        """Write a header and a fork's records at once, so that a kill cannot part them."""
        journal = cls(path or storage.folder("runs") / f"{storage.new_id()}.jsonl")
        # A chat's files go with each of its turns, and are stored once for them all.
        files = spec.files if spec.chat else ()
        # Until the header names them, a prune would take the new messages for unused ones.
        with histories.locked() if spec.history or files else nullcontext():
            stored: dict[str, object] = {"history": (), "history_id": histories.save(spec.history)}
            stored |= {
                "files": () if files else spec.files,
                "files_id": histories.save_files(files),
            }
            _LINES.create(journal.path, spec.model_copy(update=stored), *records)
        return journal

    @classmethod
    def open(cls, run_id: str) -> Self:
        path = storage.find("runs", run_id)
        if path is None:
            raise UsageError(words.NO_SUCH_RUN.format(run=run_id))
        return cls(path)

    def append(self, *records: Record) -> None:
        _LINES.append(self.path, *records)

    def spec(self) -> RunHeader:
        return _LINES.header(self.path, RunHeader)

    def read(self) -> tuple[RunHeader, list[Record]]:
        spec = self.spec()
        records = [each for each in _LINES.read(self.path) if not isinstance(each, RunHeader)]
        return spec, records + (_end_of_format_1(spec, records) if spec.format == 1 else [])

    def history_ids(self) -> list[str]:
        """Read from the bare header, so that a journal of a newer format keeps its messages too."""
        with suppress(FileNotFoundError, ValueError, AttributeError), self.path.open("rb") as file:
            header = json.loads(file.readline())
            return [str(header[key]) for key in ("history_id", "files_id") if header.get(key)]
        return []

    def locked(self, wait: float) -> AbstractContextManager[None]:
        return storage.locked(self.id, wait)

    def is_running(self) -> bool:
        if not (storage.folder("locks") / self.id).exists():
            return False
        try:
            with self.locked(wait=0):
                return False
        except ThinkError as error:
            return isinstance(error, BusyError)


def with_headers() -> Iterator[tuple[JournalFile, RunHeader]]:
    """Every run whose header can be read, the latest first."""
    for journal in map(JournalFile, storage.newest_first("runs")):
        with suppress(ThinkError):
            yield journal, journal.spec()


def _end_of_format_1(spec: RunHeader, records: Sequence[Record]) -> list[Record]:
    """Find the result that finished a format 1 run, which stored a stop in the same way."""
    replies = [each.reply for each in records if isinstance(each, Received)]
    was_cut = any(reply.finish == "cut" and reply.text.strip() for reply in replies)
    for result in (each for each in records if isinstance(each, Result)):
        answered = "answer" not in result.markers.missing if spec.mode == "run" else was_cut
        if result.status == "complete" or answered:
            return [Ended(result=result)]
    return []
