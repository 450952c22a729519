"""A meeting on disk. Records are only appended, so two hats can be saved at the same moment."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from think_different.council.meeting import Meeting, Record
from think_different.errors import UsageError
from think_different.harness.events import FrozenModel
from think_different.locales import Language
from think_different.locales import council as words
from think_different.runs import storage

FORMAT = 1


class Header(FrozenModel):
    type: Literal["council"] = "council"
    format: int = FORMAT
    question: str
    language: Language = "en"


class Delegated(FrozenModel):
    """A model took over here, in the journal `run`."""

    type: Literal["run"] = "run"
    run: str


_LINES: storage.Lines[Header | Delegated | Record] = storage.Lines(
    Header | Delegated | Record, FORMAT
)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.run: str | None = None
        self._file = path / "meeting.jsonl"
        if not self._file.is_file():
            raise UsageError(words.NOT_A_COUNCIL.format(path=path))
        self._load()

    @classmethod
    def create(cls, path: Path | None, question: str, language: Language) -> "Folder":
        path = path or storage.folder("councils") / storage.new_id()
        if cls.exists(path):
            raise UsageError(words.ALREADY_A_COUNCIL.format(path=path))
        _LINES.create(path / "meeting.jsonl", Header(question=question, language=language))
        return cls(path)

    @classmethod
    def latest(cls) -> "Folder":
        files = list(storage.folder("councils").glob("*/meeting.jsonl"))
        if not files:
            raise UsageError(words.NO_COUNCIL)
        return cls(max(files, key=lambda file: file.stat().st_mtime_ns).parent)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / "meeting.jsonl").exists()

    def add(self, record: Record) -> None:
        self.meeting.add(record)
        _LINES.append(self._file, record)
        self._load()
        if record not in self.meeting.records:
            # Another process took the id or the round first. Trying again says which.
            self.meeting.add(record)

    def delegate(self, run_id: str) -> None:
        _LINES.append(self._file, Delegated(run=run_id))
        self.run = run_id

    def _load(self) -> None:
        """Read the meeting, passing over the loser of two records that collided."""
        header = _LINES.header(self._file, Header)
        self.language = header.language
        self.meeting = Meeting(header.question)
        self.run = None
        for record in _LINES.read(self._file):
            if isinstance(record, Delegated):
                self.run = record.run
            elif not isinstance(record, Header):
                with suppress(UsageError):
                    self.meeting.add(record)
