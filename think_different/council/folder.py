"""Stores a meeting on disk. Records are only appended, so two hats can be saved at once.

`meeting.jsonl` holds the whole meeting. A model's run appends its own records there too.
"""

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


class MeetingHeader(FrozenModel):
    """The first line of `meeting.jsonl`."""

    type: Literal["council"] = "council"
    format: int = FORMAT
    question: str
    language: Language = "en"


class Delegated(FrozenModel):
    """A line that marks where a model's run, with this id, took over the meeting."""

    type: Literal["run"] = "run"
    run: str


_Line = MeetingHeader | Delegated | Record
_LINES: storage.Lines[_Line] = storage.Lines(_Line, FORMAT)


class Folder:
    """A council's folder. `run` is the last run that wrote to it, from line `run_line` on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = path / "meeting.jsonl"
        if not self.file.is_file():
            raise UsageError(words.NOT_A_COUNCIL.format(path=path))
        self.reload()

    @classmethod
    def create(cls, path: Path | None, question: str, language: Language) -> "Folder":
        path = path or storage.folder("councils") / storage.new_id()
        if cls.exists(path):
            raise UsageError(words.ALREADY_A_COUNCIL.format(path=path))
        _LINES.create(path / "meeting.jsonl", MeetingHeader(question=question, language=language))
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
        _LINES.append(self.file, record)
        self.reload()
        if record not in self.meeting.records:
            # Another process took the id or the round first. Adding it again raises that error.
            self.meeting.add(record)

    def delegate(self, run_id: str) -> None:
        _LINES.append(self.file, Delegated(run=run_id))
        self.reload()

    def reload(self) -> None:
        """Replay the file. Of two records that conflict, the later one is skipped."""
        header = _LINES.header(self.file, MeetingHeader)
        self.language = header.language
        self.meeting = Meeting(header.question)
        self.run: str | None = None
        self.run_line = 0
        for number, record in enumerate(_LINES.read(self.file), 1):
            if isinstance(record, Delegated):
                self.run, self.run_line = record.run, number
            elif not isinstance(record, MeetingHeader):
                with suppress(UsageError):
                    self.meeting.add(record)
