"""The records of a run: what was asked, each reply, check and gate, and how it ended."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, Protocol

from pydantic import Field

from think_different.config import THRESHOLD, Effort, Intensity, Mode, Placement
from think_different.harness.attachments import Attachment
from think_different.harness.events import FrozenModel, Result
from think_different.harness.model import Message, Reply
from think_different.harness.requests import Access, Candidate, Verdict
from think_different.harness.steering import Steering
from think_different.locales import Language

FORMAT = 3


class RunHeader(FrozenModel):
    """All that a run needs to start again. `contract` follows the task in scaffold mode.

    `preset` is the source of a paradigm that is not built in, as it stood when the run began.
    On disk, `history_id` stands for `history`, and in a chat `files_id` for `files`.
    `chat` is where the finished turn belongs.
    A checked run has `attempts`, and never its command: only the person can give that.
    A fork is deleted with the chat in `forked_from_chat`, even if the runs between are gone.
    """

    type: Literal["run"] = "run"
    format: int = FORMAT
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    task: str
    paradigm: str | None
    mode: Mode
    intensity: Intensity = "standard"
    placement: Placement = "thinking"
    language: Language = "en"
    history: tuple[Message, ...] = ()
    history_id: str | None = None
    chat: str | None = None
    contract: str = ""
    given: str = ""
    preset: str = ""
    model: str | None = None
    base_url: str | None = None
    starts_in_reasoning: bool = False
    max_output: int | None = None
    effort: Effort | None = None
    system: str | None = None
    files: tuple[Attachment, ...] = ()
    files_id: str | None = None
    attempts: int = 0
    access: Access = None
    seats: dict[str, str] = Field(default_factory=dict)
    steer: bool = False
    threshold: float = THRESHOLD
    forked_from: str | None = None
    forked_from_chat: str | None = None


class Received(FrozenModel):
    """A reply to the request with this `digest`. Format 1 has neither it nor the `model`.

    An `inherited` one was paid for by the run that this one forked from.
    """

    type: Literal["reply"] = "reply"
    call: str
    digest: str | None = None
    model: str | None = None
    reply: Reply
    inherited: bool = False


class Checked(FrozenModel):
    type: Literal["check"] = "check"
    call: str
    digest: str | None = None
    verdict: Verdict


class Steered(FrozenModel):
    """What the person did `at` a gate, or before the wave that opens with that call."""

    type: Literal["steering"] = "steering"
    at: str
    steering: Steering


class Decided(FrozenModel):
    type: Literal["gate"] = "gate"
    after: str | None
    text: str
    candidates: tuple[Candidate, ...]
    pruned: tuple[str, ...]


class Ended(FrozenModel):
    """The run finished. `messages` are the turn as later requests carry it."""

    type: Literal["end"] = "end"
    result: Result
    messages: tuple[Message, ...] = ()


Record = Received | Checked | Steered | Decided | Ended | Result
"""A bare `Result` says how an unfinished run stood when it stopped."""


class Journal(Protocol):
    @property
    def id(self) -> str: ...

    def append(self, *records: Record) -> None: ...


def end_of(records: Sequence[Record]) -> Ended | None:
    return next((record for record in records if isinstance(record, Ended)), None)
