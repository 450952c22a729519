"""Another protocol at the edge: a request becomes Chat Completions, and the reply goes back."""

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
class Block:
    """A part of a reply. For a tool call, the text is its arguments."""

    kind: Literal["reasoning", "text", "tool"]
    pieces: list[str] = field(default_factory=list)
    id: str = ""
    name: str = ""

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class ProtocolAdapter(Protocol):
    """Writes one reply, as events that each have a `type`. `n` is a block's place in it."""

    def chat_request(self) -> Json:
        """The request. It raises `UsageError` for what cannot be served."""

    def start(self) -> Iterable[Json]: ...

    def open(self, n: int, block: Block) -> Iterable[Json]: ...

    def add(self, n: int, block: Block, text: str) -> Iterable[Json]: ...

    def close(self, n: int, block: Block) -> Iterable[Json]: ...

    def end(self, whole: Json) -> Iterable[Json]: ...

    def whole(self, blocks: list[Block], finish: Finish, usage: Json) -> Json: ...

    def failure(self, message: str, status: int) -> Iterable[Json]: ...


async def translate(core: ResponseStream, writer: ProtocolAdapter, streams: bool) -> ResponseStream:
    reply, has_begun = _Reply(writer), False
    try:
        async with aclosing(core):
            async for piece in core:
                if not isinstance(piece, Head):
                    events = [
                        e for raw in wire.events_in(piece) for e in reply.take(chat.data_of(raw))
                    ]
                    if streams and events:
                        if not has_begun:
                            yield wire.STREAM_HEAD
                            has_begun, events = True, [*writer.start(), *events]
                        yield reply.encoded(events)
        last, whole = reply.finish()
    except HttpError as error:
        if not has_begun:
            raise
        yield reply.encoded(writer.failure(error.text.en, error.head.status))
        return
    if not has_begun:
        yield wire.STREAM_HEAD if streams else wire.JSON_HEAD
        last = [*writer.start(), *last]
    yield reply.encoded([*last, *writer.end(whole)]) if streams else chat.encoded(whole)


class _Reply:
    """Tool calls are held until the end, since an upstream may interleave their pieces."""

    def __init__(self, writer: ProtocolAdapter) -> None:
        self._writer = writer
        self._blocks: list[Block] = []
        self._calls: dict[object, Block] = {}
        self._usage: Json = {}
        self._finish: Finish | None = None
        self._sent = 0

    def take(self, data: Json) -> Iterator[Json]:
        if said := chat.error_in(data):
            raise HttpError.of(502, words.FAILED.format(cause=faults.words_of(said)))
        self._usage = chat.an_object(data.get("usage")) or self._usage
        for choice in chat.choices(data)[:1]:
            part, self._finish = chat.part_of(choice), self._finish or "stop"
            if refusal := part.get("refusal"):
                part, self._finish = {"content": refusal}, "refused"
            for delta in chat.deltas_of(part):
                is_new = not self._blocks or self._blocks[-1].kind != delta.kind
                yield from self._write(Block(delta.kind) if is_new else None, delta.text)
            for call in chat.objects(part.get("tool_calls")):
                self._collect(call)
            if (reason := choice.get("finish_reason")) and self._finish == "stop":
                self._finish = chat.finish_of(reason)

    def finish(self) -> tuple[list[Json], Json]:
        """Return the last events, and the whole reply."""
        if self._finish in (None, "broken"):
            raise HttpError.of(502, words.BROKE_OFF)
        events: list[Json] = []
        for call in self._calls.values():
            block = Block("tool", id=call.id or f"call_{secrets.token_hex(8)}", name=call.name)
            events += self._write(block, call.text or "{}")
        events += self._close()
        return events, self._writer.whole(self._blocks, self._finish or "stop", self._usage)

    def encoded(self, events: Iterable[Json]) -> bytes:
        lines = []
        for event in events:
            event |= {"sequence_number": self._sent} if "sequence_number" in event else {}
            lines.append(b"event: %s\n%s" % (event["type"].encode(), wire.event(event)))
            self._sent += 1
        return b"".join(lines)

    def _collect(self, call: Json) -> None:
        index, function = call.get("index", 0), chat.an_object(call.get("function"))
        # Some servers number every call 0, and tell them apart by their ids alone.
        if (
            (held := self._calls.get(index))
            and held.id
            and call.get("id") not in (None, "", held.id)
        ):
            self._calls = {(k, v.id) if v is held else k: v for k, v in self._calls.items()}
        block = self._calls.setdefault(index, Block("tool"))
        block.id, block.name = (
            block.id or call.get("id") or "",
            block.name or function.get("name") or "",
        )
        given = function.get("arguments") or ""
        block.pieces.append(given if isinstance(given, str) else json.dumps(given))

    def _write(self, new: Block | None, text: str) -> Iterator[Json]:
        if new:
            yield from self._close()
            self._blocks.append(new)
            yield from self._writer.open(len(self._blocks) - 1, new)
        self._blocks[-1].pieces.append(text)
        yield from self._writer.add(len(self._blocks) - 1, self._blocks[-1], text)

    def _close(self) -> Iterable[Json]:
        return self._writer.close(len(self._blocks) - 1, self._blocks[-1]) if self._blocks else ()


def cannot_serve(what: object, why: Text = words.NO_COUNTERPART) -> UsageError:
    return UsageError(words.CANNOT_SERVE.format(what=shorten(str(what), 60), why=why))


def with_tools(request: Json, functions: list[Json], hosted: list[object]) -> Json:
    """Agents list a provider's own tools, such as its web search, beside theirs, and do without."""
    if hosted and not functions:
        raise cannot_serve(hosted[0])
    tools = [{"type": "function", "function": given(each)} for each in functions]
    unused = () if tools else ("tool_choice", "parallel_tool_calls")
    kept = {key: value for key, value in request.items() if key not in unused}
    streamed = {"stream": True, "stream_options": {"include_usage": True}}
    return given(kept | {"tools": tools or None} | streamed)


def given(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def content_of(parts: list[Json]) -> object:
    """Text alone goes as a string, which every server takes."""
    is_text = all(part["type"] == "text" for part in parts)
    return "\n\n".join(part["text"] for part in parts) if is_text else parts


def tool_call(call_id: object, name: object, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def tool_results(results: list[tuple[object, list[Json]]]) -> list[Json]:
    """A tool's message cannot hold an image, so those follow the results, as the user's."""
    images = [part for _, parts in results for part in parts if part["type"] != "text"]
    messages: list[Json] = [
        {
            "role": "tool",
            "tool_call_id": call,
            "content": content_of([p for p in parts if p not in images]),
        }
        for call, parts in results
    ]
    return messages + [{"role": "user", "content": images}] * bool(images)


def counts(usage: Json) -> tuple[int, int, int]:
    """The tokens read, written, and read from a cache."""
    cached = chat.an_object(usage.get("prompt_tokens_details")).get("cached_tokens")
    return usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0, cached or 0
