"""The interface to a model: requests, replies and the `Model` protocol."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, Protocol

from think_different.config import Effort
from think_different.harness.attachments import Attachment, Image
from think_different.harness.requests import Call, Job
from think_different.harness.tools import Tool, ToolCall, ToolResult
from think_different.text import valid_unicode

Finish = Literal["stop", "cut", "broken", "refused", "clipped", "tool_calls"]


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str
    images: tuple[Image, ...] = ()


class Closeable(Protocol):
    async def aclose(self) -> None: ...


class StepState:
    """What a backend holds between the rounds of one step. It is closed when the run stops."""

    held: Closeable | None = None

    async def aclose(self) -> None:
        held, self.held = self.held, None
        if held:
            await held.aclose()


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is sent for one call.

    `call` and `job` say which step this is, for a model that needs more help than the prompt. The
    last message opens with blocks that other steps are sent too, and `shared` is where each ends.
    The `rounds` of calls to the `tools` follow that message. `seat` names the model that is to
    answer, if it is not the chosen one. `schema` is a JSON Schema for the reply.
    For a proxy's client, `rounds_after` has the rounds that follow each message, by its index, and
    `settings` its other parameters. Only a hosted provider is sent those. It names any that it
    cannot take to `on_left_out`, and gives up a retry that is more than `longest_wait` away.
    """

    messages: tuple[Message, ...]
    max_tokens: int | None = None
    temperature: float | None = None
    effort: Effort | None = None
    call: Call | None = None
    job: Job | None = None
    is_repair: bool = False
    shared: tuple[int, ...] = ()
    tools: tuple[Tool, ...] = ()
    rounds: tuple["ToolRound", ...] = ()
    seat: str | None = None
    schema: Mapping[str, Any] | None = None
    rounds_after: Mapping[int, Sequence["ToolRound"]] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    on_left_out: Callable[[str], None] | None = field(default=None, compare=False)
    longest_wait: float | None = None
    state: StepState | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Delta:
    """A piece of a reply as it streams. `reasoning` is the provider's own, sent apart."""

    kind: Literal["text", "reasoning"]
    text: str


@dataclass(frozen=True, slots=True)
class Reply:
    """What one call returned. `text` and `reasoning` are the deltas joined, unedited.

    `finish` is `cut` at the token cap, and `broken` when the stream ended before the reply did.
    It is `refused` by the model or its filter, and `clipped` when the server cut the prompt.
    With `tool_calls`, the model is asked again with their results. `native` is then what its
    backend must send back with them, such as the signature of its reasoning, as JSON.
    `tool_results` are from the tools of a host's own agent. An agent that we started says which
    model it was `answered_by`.
    A `supplied` reply was handed to us by the calling agent. Only an eval records `seconds`.
    """

    text: str
    reasoning: str = ""
    finish: Finish = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    supplied: bool = False
    seconds: float = 0.0
    cached_tokens: int = 0
    tool_results: tuple[Attachment, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    native: str | None = None
    answered_by: str | None = None

    @property
    def is_usable(self) -> bool:
        """Whether it takes its call further. Other replies still count towards usage."""
        return self.finish in ("stop", "cut") or bool(self.tool_calls)

    def with_tool_calls(self, calls: Iterable[ToolCall], native: str | None) -> "Reply":
        """Add the tool calls that came with it, unless it broke off or was refused."""
        made = tuple(ToolCall(*map(valid_unicode, astuple(call))) for call in calls)
        if not (self.is_usable and made):
            return self
        return replace(self, finish="tool_calls", tool_calls=made, native=native)


@dataclass(frozen=True, slots=True)
class ToolRound:
    """A reply that called tools, the model that gave it, and the calls' results so far."""

    reply: Reply
    model: str | None = None
    results: tuple[ToolResult, ...] = ()


class Model(Protocol):
    """Anything that can answer a request."""

    @property
    def name(self) -> str: ...

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        """Make one call, or raise `ModelError`. Cancelling it stops the model's work."""
        ...

    async def aclose(self) -> None:
        """Release connections. The model can be used again, from any event loop."""
        ...
