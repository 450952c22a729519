"""A chat on disk: its turns and its `/think` state, appended as they happen."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Literal, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from think_different.config.places import repository_root
from think_different.errors import ThinkError, UsageError
from think_different.harness.events import FrozenModel
from think_different.harness.journal import end_of
from think_different.harness.model import Message
from think_different.harness.run import Run
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.runs import storage
from think_different.runs.journals import JournalFile, with_headers
from think_different.session import State
from think_different.text import shorten
from think_different.workspace.edited_files import digests
from think_different.workspace.outputs import OutputFile

FORMAT = 1
_BETWEEN_TURNS = "\n\n---\n\n"


class Header(FrozenModel):
    type: Literal["chat"] = "chat"
    format: int = FORMAT
    folder: str


class Changed(FrozenModel):
    type: Literal["state"] = "state"
    state: State


class ModelChosen(FrozenModel):
    """The model that is asked from here on. The address has no login and no query."""

    type: Literal["model"] = "model"
    model: str
    base_url: str | None


class CheckSet(FrozenModel):
    """Whether answers are checked from here on. The command itself is never stored."""

    type: Literal["check"] = "check"
    is_on: bool


class Answered(FrozenModel):
    """A turn, with its `messages` as sent and received. `dropped` older ones no longer fit.

    `files` has the address and the digest of each text file that went with it.
    """

    type: Literal["turn"] = "turn"
    task: str
    answer: str
    messages: tuple[Message, ...]
    dropped: int = 0
    run: str | None = None
    files: Mapping[str, str] = {}


class Undone(FrozenModel):
    """Takes a turn out of the conversation. `turn` counts from 0, through all that were added."""

    type: Literal["undo"] = "undo"
    turn: int


_Record = Header | Changed | ModelChosen | CheckSet | Answered | Undone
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
        """The latest chat begun in this project."""
        here = _project_of(Path.cwd())
        for chat in map(cls, storage.newest_first("chats")):
            with suppress(ThinkError):
                if _project_of(chat.folder()) == here:
                    return chat
        return None

    def folder(self) -> Path:
        """Where the chat was begun."""
        return _path_at(_LINES.header(self.path, Header).folder)

    def append(self, record: Changed | ModelChosen | CheckSet | Answered | Undone) -> None:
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

    def all_turns(self) -> list[Answered]:
        """Every turn, undone or not."""
        return [each for each in self._records() if isinstance(each, Answered)]

    def undo(self, turn: Answered) -> None:
        self.append(Undone(turn=self.all_turns().index(turn)))

    def files_sent(self) -> dict[Path, str]:
        """The digest of each text file, as it was last sent."""
        sent = (each for turn in self.read()[1] for each in turn.files.items())
        return {_path_at(address): digest for address, digest in sent}

    def runs(self) -> list[str]:
        return [turn.run for turn in self.all_turns() if turn.run]

    def journals(self) -> list[JournalFile]:
        """The runs that were begun in this chat and are still stored, the latest first."""
        unlinked = []
        with suppress(ThinkError):
            # In format 1, a turn and its run do not name each other.
            unlinked = [(t.task, t.answer) for t in self.all_turns() if not t.run]
        return [
            journal
            for journal, spec in with_headers()
            if spec.chat == self.id
            or (unlinked and spec.format == 1 and _exchange_in(journal) in unlinked)
        ]

    def recorded_model(self) -> ModelChosen | None:
        return next((r for r in reversed(self._records()) if isinstance(r, ModelChosen)), None)

    def model(self) -> ModelChosen | None:
        """The model that was last asked. A chat with no record of it may have runs that tell."""
        if recorded := self.recorded_model():
            return recorded
        specs = (journal.spec() for journal in self.journals())
        asked = (ModelChosen(model=s.model, base_url=s.base_url) for s in specs if s.model)
        return next(asked, None)

    def is_checked(self) -> bool:
        """A chat with no record of its check may have a last run that tells."""
        records = self._records()
        if marks := [each.is_on for each in records if isinstance(each, CheckSet)]:
            return marks[-1]
        runs = [each.run for each in records if isinstance(each, Answered) and each.run]
        path = storage.find("runs", runs[-1]) if runs else None
        return bool(path and JournalFile(path).spec().attempts)

    def history(self, *, without_the_last: bool = False) -> tuple[tuple[Message, ...], int]:
        """The messages to send, and how many are left out since they did not fit this model."""
        records = self._records()
        chosen_at = max((n for n, r in enumerate(records) if isinstance(r, ModelChosen)), default=0)
        on_this_model = [each for each in records[chosen_at:] if isinstance(each, Answered)]
        turns = self.read()[1][: -1 if without_the_last else None]
        messages = tuple(message for turn in turns for message in turn.messages)
        left_out = sent = 0
        for turn in turns:
            if turn.dropped and turn in on_this_model:
                left_out = min(left_out + turn.dropped, sent)
            sent += len(turn.messages)
        return messages[left_out:], left_out

    def as_plain_text(self) -> str:
        return _BETWEEN_TURNS.join(_written(turn, str) for turn in self.read()[1])

    def as_markdown(self) -> str:
        return _BETWEEN_TURNS.join(map(_as_markdown, self.read()[1]))

    def export(self, path: Path) -> Path:
        path = Path(os.path.expanduser(path))  # noqa: PTH111 - it never raises
        OutputFile(path, self._is_export).write(f"{self.as_markdown()}\n".encode(), mode=0o600)
        return path

    def _is_export(self, data: bytes) -> bool:
        """Whether a file holds only turns of this chat, unedited. Some may since be undone."""
        rest = data.decode().removesuffix("\n") + _BETWEEN_TURNS
        for turn in self.all_turns():
            rest = rest.removeprefix(_as_markdown(turn) + _BETWEEN_TURNS)
        return not rest

    def _records(self) -> list[_Record]:
        return list(_LINES.read(self.path)) if self.path.exists() else []

    def add_turn(self, run: Run) -> None:
        """Add a run's turn, if it has finished with an answer and is not here yet."""
        _, turns = self.read()
        if run.end and run.end.result.answer and all(turn.run != run.id for turn in turns):
            # What a late turn had to drop says nothing of a chat that has moved on.
            is_next = self.history()[0] == run.spec.history
            turn = Answered(
                task=run.spec.task,
                answer=run.end.result.answer,
                messages=run.end.messages,
                dropped=len(run.spec.history) - len(run.history) if is_next else 0,
                run=run.id,
                files=digests(run.spec.files),
            )
            self.append(turn)


def _path_at(address: str) -> Path:
    return Path(url2pathname(urlsplit(address).path))


def _as_markdown(turn: Answered) -> str:
    from think_different.pages.markdown import as_text

    return _written(turn, as_text)


def _written(turn: Answered, shown: Callable[[str], str]) -> str:
    task = indent(shown(inert(turn.task)), "> ", lambda line: True)
    return f"{task}\n\n{shown(inert(turn.answer))}"


def _project_of(folder: Path) -> Path:
    """A repository of dotfiles in the home does not make every folder one project."""
    root = repository_root(folder)
    return root if root and not Path.home().resolve().is_relative_to(root) else folder


def _exchange_in(journal: JournalFile) -> tuple[str, str] | None:
    end = end_of(journal.read()[1])
    return (end.result.task, end.result.answer) if end else None
