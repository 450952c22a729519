"""The proxy's HTTP responses, and helpers that read, edit and write Chat Completions JSON."""

import re
import secrets
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field

from think_different.errors import ModelError
from think_different.locales import Text
from think_different.locales import proxy as words
from think_different.models.chat import Json, choices, delta_or_message, encode_json, objects_in

REMINDER_TAG = "<system-reminder>"
DONE = b"data: [DONE]\n\n"
CHANNEL_FIELDS = {"thinking": "reasoning_content", "text": "content"}


@dataclass(frozen=True, slots=True)
class Head:
    """A response's status and headers."""

    status: int
    headers: Sequence[tuple[bytes, bytes]]


ResponseStream = AsyncGenerator[Head | bytes, None]
"""A head, and then the body in pieces. Until the head is out, raising `HttpError` replaces it."""

JSON_HEAD = Head(200, [(b"content-type", b"application/json")])
STREAM_HEAD = Head(
    200,
    [
        (b"content-type", b"text/event-stream"),
        (b"cache-control", b"no-cache"),
        (b"x-accel-buffering", b"no"),
    ],
)


class HttpError(ModelError):
    """An error that carries a whole HTTP response: the upstream's as it came, or one of ours."""

    def __init__(self, text: Text, head: Head, body: bytes) -> None:
        super().__init__(text)
        self.head, self.body = head, body

    @classmethod
    def of(cls, status: int, text: Text) -> "HttpError":
        return cls(text, Head(status, JSON_HEAD.headers), encode_json(error(text.en, status)))

    @classmethod
    def busy(cls) -> "HttpError":
        # Closing the connection frees its file descriptor.
        head = Head(503, [*JSON_HEAD.headers, (b"retry-after", b"2"), (b"connection", b"close")])
        return cls(words.BUSY, head, encode_json(error(words.BUSY.en, 503)))


def error(message: str, status: int) -> Json:
    kind = "invalid_request_error" if status < 500 else "upstream_error"
    return {"error": {"message": message, "type": kind, "code": status}}


def event(data: Json) -> bytes:
    """Encode one server-sent event."""
    return b"data: %s\n\n" % encode_json(data)


def events_in(piece: bytes) -> list[bytes]:
    """Split a piece of a `ResponseStream`, which holds only whole events."""
    return re.split(rb"\n\r?\n", piece)


def as_chunk(whole: Json) -> Json:
    """Make a whole completion the one chunk of a stream."""
    listed = []
    for choice in choices(whole):
        delta = delta_or_message(choice)
        for index, call in enumerate(objects_in(delta.get("tool_calls"))):
            call["index"] = index
        finish = choice.get("finish_reason") or "stop"
        listed.append({"index": choice.get("index", 0), "delta": delta, "finish_reason": finish})
    return whole | {"object": "chat.completion.chunk", "choices": listed}


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if _is_text(part))
    return content if isinstance(content, str) else ""


def with_text(message: Json, text: str) -> Json:
    """A copy of the message with its text replaced, keeping its images and other fields."""
    content = message.get("content")
    if not isinstance(content, list):
        return message | {"content": text}
    first = next((n for n, part in enumerate(content) if _is_text(part)), len(content))
    part = (content[first] if first < len(content) else {}) | {"type": "text", "text": text}
    rest = [other for other in content[first:] if not _is_text(other)]
    return message | {"content": [*content[:first], part, *rest]}


def with_appended_text(message: Json, text: str) -> Json:
    content = message.get("content")
    if isinstance(content, list):
        return message | {"content": [*content, {"type": "text", "text": text}]}
    return message | {"content": f"{text_of(message)}\n\n{text}"}


def _is_text(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def usage(prompt: int = 0, completion: int = 0) -> dict[str, int]:
    total = prompt + completion
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}


@dataclass(frozen=True, slots=True)
class CompletionWriter:
    """Encodes a completion that the proxy makes itself, as chunks or as one body."""

    request: Json
    id: str = field(default_factory=lambda: f"chatcmpl-{secrets.token_hex(12)}")
    created: int = field(default_factory=lambda: int(time.time()))

    @property
    def streams(self) -> bool:
        return self.request.get("stream") is True

    def chunk(self, delta: Json, finish: str | None = None, **more: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return event(self._envelope("chat.completion.chunk", [choice]) | more)

    def final_chunks(self, finish: str, used: Json, **more: object) -> bytes:
        options = self.request.get("stream_options")
        if not (isinstance(options, dict) and options.get("include_usage")):
            return self.chunk({}, finish, usage=used, **more) + DONE
        last = event(self._envelope("chat.completion.chunk", []) | {"usage": used})
        return self.chunk({}, finish, **more) + last + DONE

    def whole(self, message: Json, finish: str, used: Json, **more: object) -> bytes:
        choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish}
        return encode_json(self._envelope("chat.completion", [choice]) | {"usage": used} | more)

    def _envelope(self, kind: str, listed: list[Json]) -> Json:
        about = {"id": self.id, "object": kind, "created": self.created}
        return about | {"model": self.request.get("model", ""), "choices": listed}
