"""A chat on disk: its turns and its `/think` state, appended as they happen."""

import os
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Literal, Self

from think_different.errors import ThinkError, UsageError
from think_different.harness.events import Shape
from think_different.harness.model import Message
from think_different.harness.run import Run
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.runs import storage
from think_different.session import State
from think_different.text import shorten

FORMAT = 1


class Header(Shape):
    type: Literal["chat"] = "chat"
    format: int = FORMAT
    folder: str


class Changed(Shape):
    type: Literal["state"] = "state"
    state: State


class Answered(Shape):
    """A turn, with its `messages` as sent and received. `dropped` older ones no longer fit."""

    type: Literal["turn"] = "turn"
    task: str
    answer: str
    messages: tuple[Message, ...]
    dropped: int = 0
    run: str | None = None


class Undone(Shape):
    """Takes a turn out of the conversation. `turn` counts from 0, through all that were added."""

    type: Literal["undo"] = "undo"
    turn: int


_Record = Header | Changed | Answered | Undone
_LINES: storage.Lines[_Record] = storage.Lines(_Record, FORMAT)


class ChatFile:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or storage.folder("chats") / f"{storage.new_id()}.jsonl"
        self.id = self.path.stem

    @classmethod
    def open(cls, chat_id: str) -> Self:
        if path := storage.find("chats", chat_id):
            return cls(path)
        raise UsageError(words.NO_SUCH_CHAT.format(chat=shorten(chat_id, 40)))

    @classmethod
    def latest(cls) -> Self | None:
        """The latest chat begun in this folder, else the latest anywhere."""
        paths = storage.newest_first("chats")
        for path in paths:
            with suppress(ThinkError):
                if _LINES.header(path, Header).folder == Path.cwd().as_uri():
                    return cls(path)
        return cls(paths[0]) if paths else None

    def append(self, record: Changed | Answered | Undone) -> None:
        if not self.path.exists():
            _LINES.create(self.path, Header(folder=Path.cwd().as_uri()))
        _LINES.append(self.path, record)

    def read(self) -> tuple[State | None, list[Answered]]:
        """Return the latest state, and the turns that stand."""
        records = self._records()
        undone = {each.turn for each in records if isinstance(each, Undone)}
        turns = enumerate(each for each in records if isinstance(each, Answered))
        states = [each.state for each in records if isinstance(each, Changed)]
        return states[-1] if states else None, [turn for n, turn in turns if n not in undone]

    def undo(self, turn: Answered) -> None:
        added = [each for each in self._records() if isinstance(each, Answered)]
        self.append(Undone(turn=added.index(turn)))

    def runs(self) -> list[str]:
        """The run of every turn, undone or not."""
        return [each.run for each in self._records() if isinstance(each, Answered) and each.run]

    def as_markdown(self) -> str:
        turns = (f"{indent(t.task, '> ', lambda line: True)}\n\n{t.answer}" for t in self.read()[1])
        return inert("\n\n---\n\n".join(turns))

    def export(self, path: Path) -> Path:
        if os.path.lexists(path := Path(os.path.expanduser(path))):  # noqa: PTH111 - it never raises
            raise UsageError(words.EXISTS.format(path=path))
        storage.replace(path, f"{self.as_markdown()}\n".encode())
        return path

    def _records(self) -> list[_Record]:
        return list(_LINES.read(self.path)) if self.path.exists() else []

    def add_turn(self, run: Run) -> None:
        """Add a run's turn, if it has finished with an answer and is not here yet."""
        _, turns = self.read()
        if run.end and run.end.result.answer and all(turn.run != run.id for turn in turns):
            # What a late turn had to drop says nothing of a chat that has moved on.
            is_next = history_of(turns) == run.spec.history
            turn = Answered(
                task=run.spec.task,
                answer=run.end.result.answer,
                messages=run.end.messages,
                dropped=len(run.spec.history) - len(run.history) if is_next else 0,
                run=run.id,
            )
            self.append(turn)


def history_of(turns: list[Answered]) -> tuple[Message, ...]:
    history: list[Message] = []
    for turn in turns:
        del history[: turn.dropped]
        history += turn.messages
    return tuple(history)
