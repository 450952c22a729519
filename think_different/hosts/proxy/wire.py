"""The proxy's HTTP responses, and helpers that read, edit and write Chat Completions JSON."""

import asyncio
import math
import re
import secrets
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from think_different.errors import (
    ContextOverflowError,
    ImageRefusedError,
    ModelError,
    ThinkError,
    UsageError,
)
from think_different.harness.model import Delta
from think_different.hosts.proxy import errors
from think_different.locales import Text
from think_different.locales import proxy as words
from think_different.models import faults
from think_different.models.chat import Json, choices, delta_or_message, encode_json, objects_in
from think_different.models.overflow import OVERFLOW

T = TypeVar("T")
SECONDS_TO_BEGIN = 1.5
IDLE = Delta("text", "")
REMINDER_TAG = "<system-reminder>"
DOCUMENT = "think_different_document"
DONE = b"data: [DONE]\n\n"
# With no workflow's calls to lose, a longer wait is the client's to choose.
LONGEST_WAIT_TO_RELAY = 3.0
_PASSED_ON = (400, 402, 404, 413, 422, 429, 503, 529)
CHANNEL_FIELDS = {"thinking": "reasoning_content", "text": "content"}


@dataclass(frozen=True, slots=True)
class Head:
    """A response's status and headers."""

    status: int
    headers: Sequence[tuple[bytes, bytes]]

    @property
    def is_a_stream(self) -> bool:
        return b"text/event-stream" in dict(self.headers).get(b"content-type", b"")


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
        body = encode_json(errors.for_openai(text.en, status))
        return cls(text, Head(status, JSON_HEAD.headers), body)

    @classmethod
    def overflow(cls, cause: Text) -> "HttpError":
        return cls.of(400, Text(f"{errors.OVERFLOW_OPENING}: {cause.en}"))

    @classmethod
    def reported(cls, error: object) -> "HttpError":
        """An error that an upstream put in a reply whose status was 200."""
        cause = words.FAILED.format(cause=faults.error_text(error))
        return cls.overflow(cause) if OVERFLOW.search(str(error)) else cls.of(502, cause)

    @classmethod
    def from_model(cls, error: ThinkError) -> "HttpError":
        """An error of the model layer, with the status that tells a client whether to try again."""
        if isinstance(error, HttpError):
            return error
        if isinstance(error, ContextOverflowError):
            return cls.overflow(error.text)
        if isinstance(error, UsageError | ImageRefusedError):
            return cls.of(400, error.text)
        # A refusal of our own key is no fault of the client's key.
        if not (isinstance(error, ModelError) and error.status in _PASSED_ON):
            return cls.of(502, error.text)
        refusal = cls.of(error.status, error.text)
        if error.retry_after:
            wait = (b"retry-after", b"%d" % math.ceil(error.retry_after))
            refusal.head = Head(error.status, [*JSON_HEAD.headers, wait])
        return refusal

    @classmethod
    def busy(cls) -> "HttpError":
        # Closing the connection frees its file descriptor.
        head = Head(503, [*JSON_HEAD.headers, (b"retry-after", b"2"), (b"connection", b"close")])
        return cls(words.BUSY, head, encode_json(errors.for_openai(words.BUSY.en, 503)))


async def next_or_idle(queue: "asyncio.Queue[T]", *, is_begun: bool) -> "T | Delta":
    """A queue's next item. Before a stream has begun, a long wait gives `IDLE`, so that it does.

    Until then, a quick refusal can still have its own status.
    """
    try:
        async with asyncio.timeout(None if is_begun else SECONDS_TO_BEGIN):
            return await queue.get()
    except TimeoutError:
        return IDLE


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


def with_prepended_text(message: Json, text: str) -> Json:
    content = message.get("content")
    if isinstance(content, list):
        return message | {"content": [{"type": "text", "text": text}, *content]}
    return message | {"content": f"{text}\n\n{text_of(message)}"}


def _is_text(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str) and not is_document(part)


def is_document(part: Json) -> bool:
    """Whether a part is text that the person did not type, and so holds no command."""
    return part.get("type") == DOCUMENT


def usage(prompt: int, completion: int, cached: int = 0) -> Json:
    counts = {"prompt_tokens": prompt, "completion_tokens": completion}
    details = {"prompt_tokens_details": {"cached_tokens": cached}} if cached else {}
    return counts | {"total_tokens": prompt + completion} | details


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
        return event(self.chunk_data(delta, finish) | more)

    def chunk_data(self, delta: Json, finish: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return self._envelope("chat.completion.chunk", [choice])

    def final_chunks(self, finish: str, used: Json, **more: object) -> bytes:
        options = self.request.get("stream_options")
        if not (isinstance(options, dict) and options.get("include_usage")):
            return self.chunk({}, finish, usage=used, **more) + DONE
        last = event(self._envelope("chat.completion.chunk", []) | {"usage": used})
        return self.chunk({}, finish, **more) + last + DONE

    def whole(self, message: Json, finish: str, used: Json, **more: object) -> bytes:
        return encode_json(self.whole_data(message, finish) | {"usage": used} | more)

    def whole_data(self, message: Json, finish: str) -> Json:
        choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish}
        return self._envelope("chat.completion", [choice])

    def _envelope(self, kind: str, listed: list[Json]) -> Json:
        about = {"id": self.id, "object": kind, "created": self.created}
        return about | {"model": self.request.get("model", ""), "choices": listed}
