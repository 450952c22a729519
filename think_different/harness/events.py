"""What a turn reports, one object an event. `--mode json` prints them as they are."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from think_different.config import Intensity, Mode
from think_different.harness.requests import Candidate
from think_different.markers import Markers


class FrozenModel(BaseModel):
    """The base of events and stored records: immutable, and compiled on first use."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Chunk(FrozenModel):
    """The next piece of the thinking or the answer."""

    type: Literal["thinking", "text"]
    text: str


class Step(FrozenModel):
    """A call of a workflow, with what the harness decided after it."""

    id: str
    title: str
    status: Literal["running", "done", "pruned", "cut", "refused", "failed"]
    text: str = ""
    gate: str | None = None
    candidates: tuple[Candidate, ...] = ()
    model: str | None = None


class StepChanged(Step):
    """The event that reports a step, each time that it changes."""

    type: Literal["step"] = "step"


class ToolUsed(FrozenModel):
    """A tool call of a step. `text` is the call on one line, and `error` why it failed.

    A command has its `output`, and its exit `status` unless it timed out.
    """

    type: Literal["tool"] = "tool"
    step: str
    name: str
    arguments: dict[str, Any]
    text: str
    error: str | None = None
    status: int | None = Field(default=None, exclude_if=lambda status: status is None)
    output: str | None = Field(default=None, exclude_if=lambda output: output is None)


class Notice(FrozenModel):
    """A line for the person. `state` sums up the `/think` settings."""

    type: Literal["notice"] = "notice"
    text: str
    state: dict[str, str] = {}


class Error(FrozenModel):
    """Why a turn was refused, or did not finish."""

    type: Literal["error"] = "error"
    text: str


class Usage(FrozenModel):
    """The calls and tokens of a whole run, repairs and resumes included.

    `cost` is in US dollars.
    `cached_tokens` are those of `input_tokens` that the provider read from its cache. The JSON has
    it and `tool_calls` only when there were some, and `by_model` only when several models
    answered, or an agent did.
    """

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    cached_tokens: int = Field(default=0, exclude_if=lambda count: not count)
    tool_calls: int = Field(default=0, exclude_if=lambda count: not count)
    by_model: dict[str, "Usage"] = Field(default={}, exclude_if=lambda usages: not usages)


class CheckResult(FrozenModel):
    """What the person's check said of the answer that was given, and how many it judged.

    The JSON has `sandbox`, the backend's name, only if the check was confined. For a change it has
    the `command`, and whether it `passed_before` that.
    """

    passed: bool
    attempts: int
    output: str
    sandbox: str | None = Field(default=None, exclude_if=lambda name: name is None)
    command: str | None = Field(default=None, exclude_if=lambda command: command is None)
    passed_before: bool | None = Field(default=None, exclude_if=lambda passed: passed is None)


class ChangeResult(FrozenModel):
    """What a run changed in its copy. The JSON has `applied` only once it is in the folder."""

    diff: str
    files: tuple[str, ...]
    applied: bool = Field(default=False, exclude_if=lambda applied: not applied)


class Result(FrozenModel):
    """How a turn ended. When `status` is not `complete`, `error` says why.

    `output` is the answer as Python's `output_type`, and is no part of the JSON.
    """

    type: Literal["result"] = "result"
    status: Literal["complete", "partial", "failed"]
    paradigm: str | None
    intensity: Intensity
    mode: Mode
    task: str
    answer: str
    thinking: str
    markers: Markers
    steps: tuple[Step, ...]
    usage: Usage
    run: str | None
    error: str | None = None
    note: str | None = None
    check: CheckResult | None = None
    change: ChangeResult | None = Field(default=None, exclude_if=lambda change: change is None)
    tool_calls: tuple[ToolUsed, ...] = Field(default=(), exclude_if=lambda calls: not calls)
    output: Any = Field(default=None, exclude=True)


Event = Chunk | StepChanged | ToolUsed | Notice | Error | Result
