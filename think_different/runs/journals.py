"""A run's journal on disk, and the lock that lets one process at a time carry the run on."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from think_different.errors import BusyError, ThinkError, UsageError
from think_different.harness.events import Result
from think_different.harness.journal import FORMAT, Ended, LogFile, Record, RunHeader
from think_different.locales import harness as words
from think_different.models import router
from think_different.runs import formats, histories, storage

_LINES: storage.Lines[RunHeader | Record] = storage.Lines(
    RunHeader | Record, FORMAT, formats.upgrade_journal_line
)
_LOG_LINES: storage.Lines[dict[str, Any]] = storage.Lines(dict[str, Any], 1)


class JournalFile:
    """The file that holds one run's header and records."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.id = path.stem

    @classmethod
    def create(
        cls, header: RunHeader, path: Path | None = None, records: Sequence[Record] = ()
    ) -> Self:
        """Write a header and a fork's records atomically."""
        journal = cls(path or storage.folder("runs") / f"{storage.new_id()}.jsonl")
        address = router.public_address(router.chosen(header.options).base_url)
        # A chat's files go with each of its turns, and are stored once for them all.
        chat_files = header.files if header.chat else ()
        # Until the header names them, a prune would take the new messages for unused ones.
        with histories.locked() if header.history or chat_files else nullcontext():
            on_disk = {
                "options": header.options.changed(base_url=address),
                "history": (),
                "history_id": histories.save(header.history),
                "files": () if chat_files else header.files,
                "files_id": histories.save_files(chat_files),
            }
            _LINES.create(journal.path, header.model_copy(update=on_disk), *records)
        return journal

    @classmethod
    def find(cls, run_id: str | None) -> Self | None:
        path = storage.find("runs", run_id or "")
        return cls(path) if path else None

    @classmethod
    def open(cls, run_id: str) -> Self:
        if journal := cls.find(run_id):
            return journal
        raise UsageError(words.NO_SUCH_RUN.format(run=run_id))

    def append(self, *records: Record) -> None:
        _LINES.append(self.path, *(_with_task(record, "") for record in records))

    def write_log(self, file: LogFile, lines: Sequence[dict[str, Any]]) -> None:
        """Append those of a workflow's lines that its file lacks. The file must hold no others."""
        path = Path(file.path)
        stored = [*_LOG_LINES.read(path)] if path.is_file() else []
        written = stored[file.after :]
        if len(stored) < max(file.after, 1) or written != list(lines[: len(written)]):
            raise UsageError(words.LOG_MOVED_ON.format(path=path))
        if lines[len(written) :]:
            _LOG_LINES.append(path, *lines[len(written) :])

    def header(self) -> RunHeader:
        return _LINES.header(self.path, RunHeader)

    def read(self) -> tuple[RunHeader, list[Record]]:
        header = self.header()
        lines = (line for line in _LINES.read(self.path) if not isinstance(line, RunHeader))
        records = [_with_task(line, header.task) for line in lines]
        return header, formats.with_end(header, records)

    def history_ids(self) -> list[str]:
        """Read the ids from the raw header, so that pruning spares a newer format's messages."""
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


def _with_task(record: Record, task: str) -> Record:
    """Set a result's task. On disk only the header has it, since it may be a whole piped file."""
    if isinstance(record, Ended):
        return record.model_copy(update={"result": _with_task(record.result, task)})
    return record.model_copy(update={"task": task}) if isinstance(record, Result) else record


def with_history(header: RunHeader) -> RunHeader:
    """Load the conversation and the files that a header only names."""
    history = histories.load(header.history_id) if header.history_id else header.history
    files = histories.load_files(header.files_id) if header.files_id else header.files
    return header.model_copy(update={"history": history, "files": files})


def journals_with_headers() -> Iterator[tuple[JournalFile, RunHeader]]:
    """Every run whose header can be read, the latest first."""
    for journal in map(JournalFile, storage.newest_first("runs")):
        with suppress(ThinkError):
            yield journal, journal.header()
