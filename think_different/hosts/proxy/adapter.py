"""Serves another API over Chat Completions: the request is converted, and so is the reply."""

import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Literal, Protocol

from think_different.errors import UsageError
from think_different.harness.model import Finish
from think_different.hosts.proxy import wire
from think_different.hosts.proxy.wire import Head, HttpError, ResponseStream
from think_different.locales import Text
from think_different.locales import proxy as words
from think_different.models import chat, faults
from think_different.models.chat import Json
from think_different.text import shorten


@dataclass(slots=True)
class ContentBlock:
    """A part of a reply: reasoning, text, or a tool call, whose text is its arguments."""

    kind: Literal["reasoning", "text", "tool"]
    pieces: list[str] = field(default_factory=list)
    id: str = ""
    name: str = ""

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class ProtocolAdapter(Protocol):
    """Converts one request, and writes its reply as typed events. `n` is a block's index."""

    def chat_request(self) -> Json:
        """The request as Chat Completions. Raises `UsageError` for what cannot be served."""

    def start_events(self) -> Iterable[Json]: ...

    def open_block(self, n: int, block: ContentBlock) -> Iterable[Json]: ...

    def add_text(self, n: int, block: ContentBlock, text: str) -> Iterable[Json]: ...

    def close_block(self, n: int, block: ContentBlock) -> Iterable[Json]: ...

    def end_events(self, body: Json) -> Iterable[Json]: ...

    def reply_body(self, blocks: list[ContentBlock], finish: Finish, usage: Json) -> Json: ...

    def error_events(self, message: str, status: int) -> Iterable[Json]: ...


async def translate(
    completion: ResponseStream, adapter: ProtocolAdapter, streams: bool
) -> ResponseStream:
    """Convert a Chat Completions stream to the adapter's events, or to its one JSON body."""
    reply = _ReplyTranslator(adapter)
    has_begun = False
    try:
        async with aclosing(completion):
            async for piece in completion:
                if isinstance(piece, Head):
                    continue
                events = [
                    e for raw in wire.events_in(piece) for e in reply.feed(chat.event_data(raw))
                ]
                if streams and events:
                    if not has_begun:
                        yield wire.STREAM_HEAD
                        has_begun = True
                        events = [*adapter.start_events(), *events]
                    yield reply.encoded(events)
        last, body = reply.finish()
    except HttpError as error:
        if not has_begun:
            raise
        yield reply.encoded(adapter.error_events(error.text.en, error.head.status))
        return
    if not has_begun:
        yield wire.STREAM_HEAD if streams else wire.JSON_HEAD
        last = [*adapter.start_events(), *last]
    yield reply.encoded([*last, *adapter.end_events(body)]) if streams else chat.encode_json(body)


class _ReplyTranslator:
    """Assembles Chat Completions chunks into blocks, and emits the adapter's events for them."""

    def __init__(self, adapter: ProtocolAdapter) -> None:
        self._adapter = adapter
        self._blocks: list[ContentBlock] = []
        self._calls: dict[object, ContentBlock] = {}
        self._usage: Json = {}
        self._finish: Finish | None = None
        self._sent = 0

    def feed(self, data: Json) -> Iterator[Json]:
        if error := chat.error_in(data):
            raise HttpError.of(502, words.FAILED.format(cause=faults.error_text(error)))
        self._usage = chat.as_object(data.get("usage")) or self._usage
        for choice in chat.choices(data)[:1]:
            part = chat.delta_or_message(choice)
            self._finish = self._finish or "stop"
            if refusal := part.get("refusal"):
                part = {"content": refusal}
                self._finish = "refused"
            for delta in chat.deltas_of(part):
                is_new = not self._blocks or self._blocks[-1].kind != delta.kind
                yield from self._write(ContentBlock(delta.kind) if is_new else None, delta.text)
            for call in chat.objects_in(part.get("tool_calls")):
                self._collect_tool_call(call)
            if (reason := choice.get("finish_reason")) and self._finish == "stop":
                self._finish = chat.finish_of(reason)

    def finish(self) -> tuple[list[Json], Json]:
        """Return the last events, and the whole reply."""
        if self._finish in (None, "broken"):
            raise HttpError.of(502, words.BROKE_OFF)
        events: list[Json] = []
        for call in self._calls.values():
            call_id = call.id or f"call_{secrets.token_hex(8)}"
            block = ContentBlock("tool", id=call_id, name=call.name)
            events += self._write(block, call.text or "{}")
        events += self._close()
        return events, self._adapter.reply_body(self._blocks, self._finish or "stop", self._usage)

    def encoded(self, events: Iterable[Json]) -> bytes:
        lines = []
        for event in events:
            if "sequence_number" in event:
                event["sequence_number"] = self._sent
            lines.append(b"event: %s\n%s" % (event["type"].encode(), wire.event(event)))
            self._sent += 1
        return b"".join(lines)

    def _collect_tool_call(self, call: Json) -> None:
        """Buffer a piece of a tool call until the end, since an upstream may interleave them."""
        index = call.get("index", 0)
        held = self._calls.get(index)
        # Some servers number every call 0, and tell them apart by their ids alone.
        if held and held.id and call.get("id") not in (None, "", held.id):
            self._calls = {(k, v.id) if v is held else k: v for k, v in self._calls.items()}
        function = chat.as_object(call.get("function"))
        block = self._calls.setdefault(index, ContentBlock("tool"))
        block.id = block.id or call.get("id") or ""
        block.name = block.name or function.get("name") or ""
        arguments = function.get("arguments") or ""
        block.pieces.append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _write(self, new: ContentBlock | None, text: str) -> Iterator[Json]:
        if new:
            yield from self._close()
            self._blocks.append(new)
            yield from self._adapter.open_block(len(self._blocks) - 1, new)
        self._blocks[-1].pieces.append(text)
        yield from self._adapter.add_text(len(self._blocks) - 1, self._blocks[-1], text)

    def _close(self) -> Iterator[Json]:
        if self._blocks:
            yield from self._adapter.close_block(len(self._blocks) - 1, self._blocks[-1])


def cannot_serve(what: object, why: Text = words.NO_COUNTERPART) -> UsageError:
    return UsageError(words.CANNOT_SERVE.format(what=shorten(str(what), 60), why=why))


def with_tools(request: Json, functions: list[Json], hosted: list[object]) -> Json:
    """Finish a streaming request. Provider-hosted tools are dropped, unless they are alone."""
    if hosted and not functions:
        raise cannot_serve(hosted[0])
    tools = [{"type": "function", "function": without_none(function)} for function in functions]
    unused = () if tools else ("tool_choice", "parallel_tool_calls")
    kept = {key: value for key, value in request.items() if key not in unused}
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    return without_none(kept | {"tools": tools or None} | streamed)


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
    return "\n\n".join(part["text"] for part in parts) if is_text else parts


def chat_message(role: object, content: object, reasoning: str, calls: list[Json]) -> Json:
    optional = {"reasoning_content": reasoning or None, "tool_calls": calls or None}
    return {"role": role, "content": content} | without_none(optional)


def tool_call(call_id: object, name: object, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def tool_results(results: list[tuple[object, list[Json]]]) -> list[Json]:
    """Tool messages for (call id, parts) pairs. Their images must follow in a user message."""
    images = [part for _, parts in results for part in parts if part["type"] != "text"]
    messages: list[Json] = []
    for call_id, parts in results:
        texts = [part for part in parts if part["type"] == "text"]
        messages.append({"role": "tool", "tool_call_id": call_id, "content": content_of(texts)})
    if images:
        messages.append({"role": "user", "content": images})
    return messages


def token_counts(usage: Json) -> tuple[int, int, int]:
    """The input, output and cached tokens."""
    cached = chat.as_object(usage.get("prompt_tokens_details")).get("cached_tokens")
    return usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0, cached or 0
