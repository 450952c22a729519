"""A chat on disk: its turns and its `/think` state, appended as they happen."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Any, Literal, Self, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

from think_different.config.places import repository_root
from think_different.errors import ThinkError, UsageError
from think_different.harness.events import FrozenModel
from think_different.harness.journal import Ended, RunHeader
from think_different.harness.model import Message
from think_different.locales import chat as words
from think_different.markers import inert
from think_different.runs import formats, storage
from think_different.runs.journals import JournalFile, journals_with_headers
from think_different.text import shorten
from think_different.workspace.edited_files import digests
from think_different.workspace.outputs import OutputFile

R = TypeVar("R")
FORMAT = 1
_TURN_SEPARATOR = "\n\n---\n\n"


class ChatHeader(FrozenModel):
    """The first line of a chat's file."""

    type: Literal["chat"] = "chat"
    format: int = FORMAT
    folder: str


class StateSaved(FrozenModel):
    """The `/think` state from here on."""

    type: Literal["state"] = "state"
    state: dict[str, Any]


class ModelChosen(FrozenModel):
    """The model that is asked from here on. The address has no login and no query."""

    type: Literal["model"] = "model"
    model: str
    base_url: str | None
    server: str | None = None


class CheckSet(FrozenModel):
    """Whether answers are checked from here on. The command itself is never stored."""

    type: Literal["check"] = "check"
    is_on: bool


class ChatTurn(FrozenModel):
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
    was_in_parts: bool = False
    had_workspace: bool = False


class Undone(FrozenModel):
    """Takes a turn out of the conversation. `turn` counts from 0, through all that were added."""

    type: Literal["undo"] = "undo"
    turn: int


_Record = StateSaved | ModelChosen | CheckSet | ChatTurn | Undone
_LINES: storage.Lines[ChatHeader | _Record] = storage.Lines(ChatHeader | _Record, FORMAT)


class Chat:
    """A conversation's records, in memory alone."""

    id: str | None = None

    def __init__(self) -> None:
        self._records: Sequence[ChatHeader | _Record] = ()

    def records(self) -> Sequence[ChatHeader | _Record]:
        return self._records

    def append(self, record: _Record) -> None:
        self._records = (*self._records, record)

    def latest_record(self, kind: type[R]) -> R | None:
        return next((r for r in reversed(self.records()) if isinstance(r, kind)), None)

    def all_turns(self) -> list[ChatTurn]:
        """Every turn, undone or not."""
        return [record for record in self.records() if isinstance(record, ChatTurn)]

    def turns(self) -> list[ChatTurn]:
        undone = {record.turn for record in self.records() if isinstance(record, Undone)}
        return [turn for number, turn in enumerate(self.all_turns()) if number not in undone]

    def add_turn(self, header: RunHeader, end: Ended, sent: Sequence[Message]) -> None:
        """Add a finished run's turn, if it has an answer. `sent` is the history that fitted."""
        run, answer = end.result.run, end.result.answer
        if not answer or (run and any(turn.run == run for turn in self.turns())):
            return
        # If the chat has grown since this run began, the run's dropped count does not apply.
        is_next = self.history()[0] == header.history
        turn = ChatTurn(
            task=header.task,
            answer=answer,
            messages=end.exchange.messages(header) if end.exchange else end.messages,
            dropped=len(header.history) - len(sent) if is_next else 0,
            run=run,
            files=digests(header.files),
            was_in_parts=bool(end.exchange and end.exchange.task),
            had_workspace=header.access == "workspace",
        )
        self.append(turn)

    def undo(self, turn: ChatTurn) -> None:
        self.append(Undone(turn=self.all_turns().index(turn)))

    def files_sent(self) -> dict[Path, str]:
        """The digest of each text file, as it was last sent."""
        sent = (pair for turn in self.turns() for pair in turn.files.items())
        return {_path_from_uri(uri): digest for uri, digest in sent}

    def runs(self) -> list[str]:
        return [turn.run for turn in self.all_turns() if turn.run]

    def history(self, *, without_the_last: bool = False) -> tuple[tuple[Message, ...], int]:
        """The messages to send, and how many are left out since they did not fit this model."""
        records = self.records()
        chosen_at = max((n for n, r in enumerate(records) if isinstance(r, ModelChosen)), default=0)
        turns = self.turns()[: -1 if without_the_last else None]
        messages = tuple(message for turn in turns for message in turn.messages)
        left_out = sent = 0
        for turn in turns:
            if turn.dropped and turn in records[chosen_at:]:
                left_out = min(left_out + turn.dropped, sent)
            sent += len(turn.messages)
        return messages[left_out:], left_out

    def is_checked(self) -> bool:
        """Whether answers were last checked. With no record of that, the last run tells."""
        if record := self.latest_record(CheckSet):
            return record.is_on
        journal = JournalFile.find(next(reversed(self.runs()), None))
        return journal is not None and journal.header().is_checked

    def as_plain_text(self) -> str:
        return _TURN_SEPARATOR.join(_format_turn(turn, str) for turn in self.turns())

    def as_markdown(self) -> str:
        return _TURN_SEPARATOR.join(map(_as_markdown, self.turns()))

    def export(self, path: Path) -> Path:
        path = Path(os.path.expanduser(path))  # noqa: PTH111 - it never raises
        OutputFile(path, self._is_export).write(f"{self.as_markdown()}\n".encode(), mode=0o600)
        return path

    def _is_export(self, data: bytes) -> bool:
        """Whether a file holds only turns of this chat, unedited. Some may since be undone."""
        rest = data.decode().removesuffix("\n") + _TURN_SEPARATOR
        for turn in self.all_turns():
            rest = rest.removeprefix(_as_markdown(turn) + _TURN_SEPARATOR)
        return not rest


class ChatFile(Chat):
    """A conversation on disk. Another process may append to it, as a resume of its run does."""

    id: str

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.path = path or storage.folder("chats") / f"{storage.new_id()}.jsonl"
        self.id = self.path.stem
        self._size_read = 0

    @classmethod
    def open(cls, chat_id: str) -> Self:
        if path := storage.find("chats", chat_id):
            return cls(path)
        raise UsageError(words.NO_SUCH_CHAT.format(chat=shorten(chat_id, 40)))

    @classmethod
    def latest(cls) -> Self:
        """The latest chat begun in this project."""
        here = _project_of(Path.cwd())
        for chat in map(cls, storage.newest_first("chats")):
            with suppress(ThinkError):
                if _project_of(chat.folder()) == here:
                    return chat
        raise UsageError(words.NO_CHAT)

    def records(self) -> Sequence[ChatHeader | _Record]:
        size = self.path.stat().st_size if self.path.exists() else 0
        if size != self._size_read:
            self._records = tuple(_LINES.read(self.path)) if size else ()
            self._size_read = size
        return self._records

    def append(self, record: _Record) -> None:
        if not self.path.exists():
            _LINES.create(self.path, ChatHeader(folder=Path.cwd().as_uri()))
        _LINES.append(self.path, record)

    def folder(self) -> Path:
        """Where the chat was begun."""
        return _path_from_uri(_LINES.header(self.path, ChatHeader).folder)

    def journals(self) -> list[JournalFile]:
        """The runs that were begun in this chat and are still stored, the latest first."""
        unlinked = []
        with suppress(ThinkError):
            unlinked = [(turn.task, turn.answer) for turn in self.all_turns() if not turn.run]

        def is_ours(journal: JournalFile, header: RunHeader) -> bool:
            if formats.names_its_chat(header) or not unlinked:
                return header.chat == self.id
            return formats.exchange_in(journal.read()[1]) in unlinked

        return [journal for journal, header in journals_with_headers() if is_ours(journal, header)]

    def model(self) -> dict[str, Any] | None:
        """The options that name the model which was last asked, if that is known."""
        if chosen := self.latest_record(ModelChosen):
            return chosen.model_dump(exclude={"type"})
        return formats.model_in(journal.header() for journal in self.journals())


def _path_from_uri(uri: str) -> Path:
    return Path(url2pathname(urlsplit(uri).path))


def _as_markdown(turn: ChatTurn) -> str:
    from think_different.pages.markdown import as_text

    return _format_turn(turn, as_text)


def _format_turn(turn: ChatTurn, escape: Callable[[str], str]) -> str:
    task = indent(escape(inert(turn.task)), "> ", lambda line: True)
    return f"{task}\n\n{escape(inert(turn.answer))}"


def _project_of(folder: Path) -> Path:
    """Return a folder's repository root, or itself. A repository that holds the home is ignored."""
    root = repository_root(folder)
    return root if root and not Path.home().resolve().is_relative_to(root) else folder
