"""Relays one upstream call as it arrives, either untouched or through a `ChunkEditor`."""

from collections import defaultdict
from typing import Protocol

from think_different.hosts.proxy import wire
from think_different.hosts.proxy.upstream import Upstream, head_of
from think_different.hosts.proxy.wire import CHANNEL_FIELDS, HttpError, ResponseStream
from think_different.locales import harness
from think_different.models import chat, counting, server
from think_different.models.chat import Json
from think_different.models.overflow import OVERFLOW
from think_different.session import scaffold
from think_different.settings import Turn


class ChunkEditor(Protocol):
    """Rewrites an upstream reply on its way to the client."""

    def apply(self, data: Json) -> None:
        """Change a chunk, or a whole completion, in place."""

    def unfinished_choices(self) -> list[int]:
        """The choices that still hold text back."""


async def relay(
    upstream: Upstream,
    route: str,
    headers: server.Headers,
    body: Json | None,
    editor: ChunkEditor | None = None,
) -> ResponseStream:
    """Call the upstream and yield its reply, converted to a stream if the client asked for one."""
    async with upstream.open(route, headers, body) as response:
        if "text/event-stream" not in response.headers.get("content-type", ""):
            data = chat.parse_object(content := await response.aread())
            if error := chat.error_in(data):
                raise HttpError.reported(error)
            _refuse_if_clipped(body, data)
            if editor and data:
                editor.apply(data)
            if body and body.get("stream") is True and chat.choices(data):
                yield wire.STREAM_HEAD
                yield wire.event(wire.as_chunk(data)) + wire.DONE
            else:
                yield head_of(response)
                yield chat.encode_json(data) if editor and data else content
            return
        yield head_of(response)
        latest: Json = {}
        async for batch in server.read(response):
            sent = []
            for raw, data in batch:
                _refuse_if_clipped(body, data)
                if (error := chat.error_in(data)) and OVERFLOW.search(str(error)):
                    raise HttpError.reported(error)
                if editor and data and not chat.error_in(data):
                    editor.apply(latest := data)
                    raw = wire.event(data)
                elif editor and chat.is_done(raw) and (unfinished := editor.unfinished_choices()):
                    stops = [{"index": n, "delta": {}, "finish_reason": "stop"} for n in unfinished]
                    editor.apply(last := latest | {"choices": stops})
                    raw = wire.event(last) + raw
                sent.append(raw)
            if sent:
                yield b"".join(sent)


def _refuse_if_clipped(body: Json | None, data: Json) -> None:
    """Raise an error if the token count shows that the upstream truncated the prompt."""
    if body and isinstance(tokens := chat.as_object(data.get("usage")).get("prompt_tokens"), int):
        is_ollama = data.get("system_fingerprint") == "fp_ollama"
        if counting.was_clipped(counting.texts_in(body), tokens, is_ollama):
            raise HttpError.overflow(harness.PROMPT_CLIPPED.format(n=tokens))


class ScaffoldSplitter:
    """A `ChunkEditor` that moves a scaffold reply's thinking to `reasoning_content`."""

    def __init__(self, turn: Turn) -> None:
        self._replies = defaultdict[int, scaffold.ReplySplitter](
            lambda: scaffold.ReplySplitter(turn)
        )
        self._calls_tools = False

    def unfinished_choices(self) -> list[int]:
        return list(self._replies)

    def apply(self, data: Json) -> None:
        for choice in chat.choices(data):
            is_whole = "message" in choice
            index, part = choice.get("index", 0), chat.delta_or_message(choice)
            choice["message" if is_whole else "delta"] = part
            self._calls_tools |= bool(part.get("tool_calls"))
            # A field named `reasoning` is the upstream's own place for it, and stays.
            deltas = chat.deltas_of({key: part.get(key) for key in CHANNEL_FIELDS.values()})
            if not (deltas or index in self._replies):
                continue
            reasoning = "".join(delta.text for delta in deltas if delta.kind == "reasoning")
            text = "".join(delta.text for delta in deltas if delta.kind == "text")
            pieces = self._replies[index].feed(text, reasoning)
            if is_whole or choice.get("finish_reason"):
                pieces += self._replies[index].close(calls_tools=self._calls_tools)
                del self._replies[index]
            part |= {key: "" for key in CHANNEL_FIELDS.values() if part.get(key)}
            for piece in pieces:
                key = CHANNEL_FIELDS[piece.channel]
                part[key] = (part.get(key) or "") + piece.text
