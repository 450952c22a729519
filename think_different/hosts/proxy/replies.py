"""Converts a Chat Completions reply, as it streams, into another protocol's."""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import aclosing

from think_different.harness.model import Finish
from think_different.hosts.proxy import errors, pings, signatures, stand_ins, wire
from think_different.hosts.proxy.adapter import ContentBlock, ProtocolAdapter
from think_different.hosts.proxy.wire import Head, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat, counting
from think_different.models.chat import Json
from think_different.models.tool_calls import add_detail

_SECONDS_TO_PING = 0.9 * pings.SECONDS
_WITH_NO_COUNTERPART = ("images", "audio", "annotations")


async def translate(
    completion: ResponseStream, adapter: ProtocolAdapter, request: Json, streams: bool
) -> ResponseStream:
    """Convert the reply to a Chat Completions `request` to events, or to one body."""
    reply = _ReplyTranslator(adapter, request)
    has_begun, last_sent = False, time.monotonic()
    try:
        async with aclosing(completion):
            async for piece in completion:
                if isinstance(piece, Head):
                    continue
                events = [
                    e for raw in wire.events_in(piece) for e in reply.feed(chat.event_data(raw))
                ]
                if not events and time.monotonic() - last_sent > _SECONDS_TO_PING:
                    events = [adapter.ping()]
                if streams and events:
                    if not has_begun:
                        yield wire.STREAM_HEAD
                        has_begun = True
                        events = [*adapter.start_events(), *events]
                    yield reply.encoded(events)
                    last_sent = time.monotonic()
        last, body = reply.finish()
        last += adapter.end_events(body) if streams else ()
    except HttpError as error:
        is_an_event = streams and adapter.streams_an_overflow and errors.is_overflow(error.text.en)
        if not (has_begun or is_an_event):
            raise
        last, body = [*adapter.error_events(error.text.en, error.head.status)], {}
    if not has_begun:
        yield wire.STREAM_HEAD if streams else wire.JSON_HEAD
        last = [*adapter.start_events(), *last]
    yield reply.encoded(last) if streams else chat.encode_json(body)


class _ReplyTranslator:
    """Assembles Chat Completions chunks into blocks, and emits the adapter's events for them."""

    def __init__(self, adapter: ProtocolAdapter, request: Json) -> None:
        self._adapter = adapter
        self._request = request
        self._fields: Json = {}
        self._call_fields: dict[ContentBlock, Json] = {}
        self._reasoning_name = "reasoning_content"
        self._signed = signatures.NOTHING
        self._notes: list[str] = []
        self._extra: Json = {}
        self._blocks: list[ContentBlock] = []
        self._calls: dict[object, ContentBlock] = {}
        self._usage: Json = {}
        self._finish: Finish | None = None
        self._sent = 0

    def feed(self, data: Json) -> Iterator[Json]:
        if error := chat.error_in(data):
            raise HttpError.reported(error)
        self._usage = chat.as_object(data.get("usage")) or self._usage
        self._extra |= chat.as_object(data.get("think_different"))
        for choice in chat.choices(data)[:1]:
            part = chat.delta_or_message(choice)
            self._finish = self._finish or "stop"
            self._collect_fields(part)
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
        if self._notes:
            is_in_text = bool(self._blocks) and self._blocks[-1].kind == "text"
            text = "\n".join(["\n" if is_in_text else "", *self._notes]).removeprefix("\n")
            events += self._write(None if is_in_text else ContentBlock("text"), text)
        for call in self._calls.values():
            call.id = call.id or f"call_{secrets.token_hex(8)}"
        is_reasoning = bool(self._blocks) and self._blocks[-1].kind == "reasoning"
        if self._calls and not is_reasoning and self._signature() != self._signed:
            events += self._write(ContentBlock("reasoning"), "")
        for call in self._calls.values():
            block = ContentBlock("tool", id=call.id, name=call.name)
            events += self._write(block, call.text or "{}")
        events += self._close()
        body = self._adapter.reply_body(self._blocks, self._finish or "stop", self._counts())
        if left_out := [*self._adapter.left_out, *self._extra.get("left_out", ())]:
            self._extra["left_out"] = left_out
        return events, body | ({"think_different": self._extra} if self._extra else {})

    def _counts(self) -> Json:
        """The upstream's own, or else an estimate: with none, an agent would never compact."""
        if self._usage.get("prompt_tokens"):
            return self._usage
        written = counting.estimate_tokens(block.text for block in self._blocks)
        return wire.usage(counting.tokens_in(self._request), written)

    def _collect_fields(self, part: Json) -> None:
        """Keep what must go back upstream, and note what the client's protocol cannot show."""
        if part.get("reasoning") and not part.get("reasoning_content"):
            self._reasoning_name = "reasoning"
        for name, value in signatures.only(part, signatures.MESSAGE_FIELDS).items():
            if not isinstance(value, list):
                self._fields[name] = value
            for detail in chat.objects_in(value):
                add_detail(self._fields.setdefault(name, []), detail)
        for name, value in signatures.only(part, _WITH_NO_COUNTERPART).items():
            self._notes.append(stand_ins.for_unknown({"type": name, name: value})["text"])

    def _signature(self) -> str:
        calls = {call.id: fields for call, fields in self._call_fields.items() if fields}
        return signatures.pack(self._fields, calls, self._reasoning_name)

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
        self._call_fields.setdefault(block, {}).update(
            signatures.only(call, signatures.CALL_FIELDS)
        )
        block.name = block.name or function.get("name") or ""
        arguments = function.get("arguments") or ""
        block.pieces.append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _write(self, new: ContentBlock | None, text: str) -> Iterator[Json]:
        if new:
            yield from self._close()
            self._blocks.append(new)
            yield from self._adapter.open_block(len(self._blocks) - 1, new)
        self._blocks[-1].pieces.append(text)
        if text:
            yield from self._adapter.add_text(len(self._blocks) - 1, self._blocks[-1], text)

    def _close(self) -> Iterator[Json]:
        if self._blocks:
            if self._blocks[-1].kind == "reasoning":
                self._blocks[-1].signature = self._signed = self._signature()
            yield from self._adapter.close_block(len(self._blocks) - 1, self._blocks[-1])
