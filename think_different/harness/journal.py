"""The records of a run: what was asked, each reply, tool result and gate, and how it ended."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal, Protocol

from pydantic import Field, field_serializer, field_validator

from think_different.config.options import KEPT, Options
from think_different.harness import prompts
from think_different.harness.attachments import Attachment, images_of
from think_different.harness.changes import Change
from think_different.harness.events import FrozenModel, Result
from think_different.harness.model import Message, Reply
from think_different.harness.requests import Access, Candidate, Rights, Verdict
from think_different.harness.steering import Steering
from think_different.harness.tools import ToolResult

FORMAT = 5


class RunHeader(FrozenModel):
    """A journal's first record: all that a run needs to start again.

    Of the `options`, only the kept ones are written or read. `contract` follows the task in
    scaffold mode. `preset` is a preset's source, and `project` a workspace's AGENTS.md and its
    outline, as they stood when the run began. On disk,
    `history_id` stands for `history`, and in a chat `files_id` for `files`. A fork is deleted with
    the chat in `forked_from_chat`, even if the runs between are gone.
    Its copies start with `change`.
    """

    type: Literal["run"] = "run"
    format: int = FORMAT
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    task: str
    piped_length: int = 0
    paradigm: str | None
    options: Options
    history: tuple[Message, ...] = ()
    history_id: str | None = None
    files: tuple[Attachment, ...] = ()
    files_id: str | None = None
    project: tuple[Attachment, ...] = ()
    chat: str | None = None
    contract: str = ""
    preset: str = ""
    workflow_input: str = ""
    output_schema: dict[str, Any] | None = None
    access: Access = None
    rights: Rights = "read"
    change: Change | None = None
    is_checked: bool = False
    is_steered: bool = False
    forked_from: str | None = None
    forked_from_chat: str | None = None

    @field_serializer("options")
    def _write_kept(self, options: Options) -> dict[str, Any]:
        return options.select(KEPT)

    @field_validator("options", mode="plain")
    @classmethod
    def _read_kept(cls, options: Any) -> Any:
        if not isinstance(options, dict):
            return options
        return Options.model_construct().changed(**{k: options[k] for k in KEPT if k in options})

    @property
    def piped(self) -> str:
        """The end of the task that was piped in."""
        return self.task[len(self.task) - self.piped_length :]

    def kept_options(self) -> dict[str, Any]:
        """The options that were stored. One that is newer than the journal is left out."""
        return self.options.select([n for n in KEPT if n in self.options.model_fields_set])


class Received(FrozenModel):
    """A model's reply. `digest` identifies its request, and None matches any request of the call.

    An `inherited` one was paid for by the run that this one forked from.
    """

    type: Literal["reply"] = "reply"
    call: str
    digest: str | None = None
    model: str | None = None
    reply: Reply
    inherited: bool = False


class ToolRan(FrozenModel):
    """A tool's result. The call itself is in the reply that made it."""

    type: Literal["tool"] = "tool"
    call: str
    digest: str | None = None
    result: ToolResult
    inherited: bool = False


class InputSplit(FrozenModel):
    """From here on, the input is read in parts of up to `room` bytes."""

    type: Literal["split"] = "split"
    room: int = Field(ge=1000)


class MemberFailed(FrozenModel):
    """A panel's member that the run went on without, as the person was told."""

    type: Literal["member_failed"] = "member_failed"
    member: str
    text: str


class Checked(FrozenModel):
    """A check's verdict."""

    type: Literal["check"] = "check"
    call: str
    digest: str | None = None
    verdict: Verdict


class Delivered(FrozenModel):
    """The change that the run gives, unless a later record has a better one."""

    type: Literal["change"] = "change"
    change: Change | None


class Steered(FrozenModel):
    """What the person did `at` a gate, or before the wave that opens with that call."""

    type: Literal["steering"] = "steering"
    at: str
    steering: Steering


class Decided(FrozenModel):
    """A gate's decision."""

    type: Literal["gate"] = "gate"
    after: str | None
    text: str
    candidates: tuple[Candidate, ...]
    pruned: tuple[str, ...]


class Exchange(FrozenModel):
    """What a turn adds to the history, less what its header holds already.

    `files` are indexes into the header's, and `task` is set only if it is not the header's.
    """

    files: tuple[int, ...] = ()
    task: str | None = None
    contract: str = ""
    reply: str

    def messages(self, header: RunHeader) -> tuple[Message, Message]:
        files = [header.files[index] for index in self.files]
        task = header.task if self.task is None else self.task
        prompt = prompts.turn_prompt(prompts.format_files(files), task, self.contract)
        return Message("user", prompt, images_of(files)), Message("assistant", self.reply)


class Ended(FrozenModel):
    """The end of a finished run. Up to format 4, it held its exchange as whole `messages`."""

    type: Literal["end"] = "end"
    result: Result
    exchange: Exchange | None = None
    messages: tuple[Message, ...] = Field(default=(), exclude_if=lambda messages: not messages)


class LogFile(FrozenModel):
    """The file for the workflow's log. The log starts after its first `after` lines."""

    type: Literal["log"] = "log"
    path: str
    after: int


Answered = Received | ToolRan | Checked
"""The records that answer a request."""
Record = (
    Answered | InputSplit | MemberFailed | Delivered | Steered | Decided | LogFile | Ended | Result
)
"""A bare `Result` says how an unfinished run stood when it stopped."""


class Journal(Protocol):
    """Where a run's records are stored."""

    @property
    def id(self) -> str: ...

    def append(self, *records: Record) -> None: ...

    def write_log(self, file: LogFile, lines: Sequence[dict[str, Any]]) -> None: ...


def end_of(records: Sequence[Record]) -> Ended | None:
    return next((record for record in records if isinstance(record, Ended)), None)


def change_in(records: Sequence[Record]) -> Change | None:
    return next((r.change for r in reversed(records) if isinstance(r, Delivered)), None)


def room_in(records: Sequence[Record]) -> int | None:
    return min((r.room for r in records if isinstance(r, InputSplit)), default=None)


def log_file_of(records: Sequence[Record]) -> LogFile | None:
    return next((record for record in reversed(records) if isinstance(record, LogFile)), None)
