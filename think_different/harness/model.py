"""The interface to a model: requests, replies and the `Model` protocol."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from think_different.config import Effort
from think_different.harness.attachments import Attachment, Image
from think_different.harness.requests import Call, Job

Finish = Literal["stop", "cut", "broken", "refused", "clipped", "tool_calls"]


@dataclass(frozen=True, slots=True)
class Message:
    """One message of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is sent for one call.

    `call` and `job` say which step this is, for a model that needs more help than the prompt. The
    last message opens with `shared` characters that every step of the run has in common. With
    `tools`, a host that has read-only tools may offer them. `seat` names the model that is to
    answer, if it is not the chosen one. `schema` is a JSON Schema for the reply.
    """

    messages: tuple[Message, ...]
    max_tokens: int | None = None
    temperature: float | None = None
    effort: Effort | None = None
    call: Call | None = None
    job: Job | None = None
    is_repair: bool = False
    shared: int = 0
    tools: bool = False
    seat: str | None = None
    schema: Mapping[str, Any] | None = None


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
    It is `tool_calls` when the model only used tools, and is asked again with their results.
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

    @property
    def is_usable(self) -> bool:
        """Whether it answers its call. Other replies still count towards usage."""
        return self.finish in ("stop", "cut")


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
