"""What serves another API over Chat Completions, and the pieces that its requests are made of."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal, Protocol

from think_different.errors import UsageError
from think_different.harness.model import Finish
from think_different.locales import Text
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json
from think_different.text import shorten

# These say who asks, and what to store or cache. No reply depends on them.
_BOOKKEEPING = (
    *("metadata", "client_metadata", "user", "safety_identifier", "store", "include"),
    *("cache_control", "prompt_cache_key", "prompt_cache_retention", "stream_options"),
)


@dataclass(slots=True, eq=False)
class ContentBlock:
    """A part of a reply: reasoning, text, or a tool call, whose text is its arguments."""

    kind: Literal["reasoning", "text", "tool"]
    pieces: list[str] = field(default_factory=list)
    id: str = ""
    name: str = ""
    signature: str = ""

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class ProtocolAdapter(Protocol):
    """Converts one request, and writes its reply as typed events. `n` is a block's index.

    `left_out` names the request's fields that did not go upstream. A protocol that
    `streams_an_overflow` tells of one in an event, and not by its status.
    """

    left_out: list[str]
    streams_an_overflow: bool

    def chat_request(self) -> Json:
        """The request as Chat Completions. Raises `UsageError` for what cannot be served."""

    def start_events(self) -> Iterable[Json]: ...

    def ping(self) -> Json: ...

    def open_block(self, n: int, block: ContentBlock) -> Iterable[Json]: ...

    def add_text(self, n: int, block: ContentBlock, text: str) -> Iterable[Json]: ...

    def close_block(self, n: int, block: ContentBlock) -> Iterable[Json]: ...

    def end_events(self, body: Json) -> Iterable[Json]: ...

    def reply_body(self, blocks: list[ContentBlock], finish: Finish, usage: Json) -> Json: ...

    def error_events(self, message: str, status: int) -> Iterable[Json]: ...


def cannot_serve(what: object, why: Text = words.NO_COUNTERPART) -> UsageError:
    return UsageError(words.CANNOT_SERVE.format(what=shorten(str(what), 60), why=why))


def with_tools(request: Json, functions: list[Json], hosted: list[object]) -> Json:
    """Finish a streaming request. The model is told of provider-hosted tools, which it lacks."""
    for message in request["messages"]:
        if message["role"] not in ("system", "user", "assistant", "tool"):
            raise cannot_serve(f"the role {message['role']}")
    if hosted and not functions:
        raise cannot_serve(hosted[0])
    if hosted:
        names = ", ".join(shorten(str(name), 60) for name in hosted)
        note = {"role": "system", "content": f"These tools are not available here: {names}."}
        opening = [*takewhile(lambda message: message["role"] == "system", request["messages"])]
        request = request | {"messages": [*opening, note, *request["messages"][len(opening) :]]}
    tools = [{"type": "function", "function": without_none(function)} for function in functions]
    unused = () if tools else ("tool_choice", "parallel_tool_calls")
    kept = {key: value for key, value in request.items() if key not in unused}
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    return without_none(kept | {"tools": tools or None} | streamed)


def unread_fields(request: Json, read: Collection[str]) -> list[str]:
    """The fields that may bear on a reply, and that nothing here acts on."""
    known = {*read, *_BOOKKEEPING}
    return [shorten(name, 60) for name, value in request.items() if value and name not in known]


def without_none(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def blocks_of(content: object) -> list[Json]:
    """A message's content as a list of blocks. A string is short for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return chat.objects_in(content)


def content_of(parts: list[Json]) -> object:
    """A message's content. Text alone becomes a string, which every server accepts."""
    is_text = all(part["type"] == "text" for part in parts)
    return joined(parts) if is_text else parts


def joined(parts: list[Json]) -> str:
    return "\n\n".join(str(part.get("text", "")) for part in parts)


def chat_message(role: object, content: object, reasoning: str, calls: list[Json]) -> Json:
    optional = {"reasoning_content": reasoning or None, "tool_calls": calls or None}
    return {"role": role, "content": content} | without_none(optional)


def tool_call(call_id: object, name: object, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def tool_results(results: list[tuple[object, list[Json]]]) -> list[Json]:
    """Tool messages for (call id, parts) pairs. Their images must follow in a user message."""
    images = [part for _, parts in results for part in parts if "text" not in part]
    messages: list[Json] = []
    for call_id, parts in results:
        texts = [part for part in parts if "text" in part]
        messages.append({"role": "tool", "tool_call_id": call_id, "content": joined(texts)})
    if images:
        messages.append({"role": "user", "content": images})
    return messages


def token_counts(usage: Json) -> tuple[int, int, int]:
    """The input, output and cached tokens."""
    cached = chat.as_object(usage.get("prompt_tokens_details")).get("cached_tokens")
    return usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0, cached or 0
