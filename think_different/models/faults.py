"""Failed calls: what kind of fault each is, and a message for the user that holds no secret."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from think_different.errors import ContextOverflowError, ImageRefusedError, ModelError
from think_different.locales import COMMA, Text
from think_different.locales import models as texts
from think_different.models.endpoint import Endpoint
from think_different.models.overflow import OVERFLOW, window_in

LONGEST_DETAIL = 300
MASK = "***"
_SHORTEST_REAL_KEY = 8

# Servers echo keys shortened or starred too, which a search for the exact key would miss.
_LOOKS_SECRET = re.compile(r"\bsk-[\w*.-]+|[\w-]*\*{3,}[\w-]*|(?<=://)[^/\s]+(?=@)")
IMAGES = re.compile(r"(?i)(?<![a-z])(?:images?|vision|multi-?modal)(?![a-z])")
_TOOLS = r"(?:\btool(?:s\b|[ _](?:use|call|choice))|function[ _]call)"
_NO_TOOLS = (
    rf"(?i)(?:support|unknown|unrecognized|unexpected|extra).{{0,60}}{_TOOLS}"
    rf"|{_TOOLS}.{{0,60}}(?:support|requires|not (?:enabled|allowed|permitted|available))"
)
_WRAPPERS = (
    *("message", "msg", "error", "errors", "detail", "details", "metadata", "raw", "cause"),
    *("innererror", "provider_specific_fields", "body", "base_resp", "status_msg"),
)
_DEEPEST_WRAPPING = 12
_PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy")

FaultKind = Literal[
    "status",  # an HTTP error status
    "reported",  # an error inside a response with status 200
    "busy",  # the same, saying that the server is overloaded
    "unsupported",  # the client library would not send the request
    "unreachable",
    "stalled",
    "dropped",
    "unreadable",
    "out_of_files",  # this process can open no more sockets
]


@dataclass(eq=False)
class CallError(Exception):
    """A failed attempt at a call, from either client. `detail` is unmasked, and may hold a key."""

    kind: FaultKind
    detail: object = field(default="", repr=False)
    status: int = 0
    retry_after: float | None = None
    is_overflow: bool = False
    is_quota: bool = False
    follows_output: bool = False
    window: int | None = None
    sent_tools: bool = False

    def __post_init__(self) -> None:
        # A limit by the minute may also ask for fewer tokens.
        self.is_overflow |= self.status != 429 and bool(OVERFLOW.search(str(self.detail)))
        self.window = window_in(str(self.detail)) if self.is_overflow else None
        self.is_quota |= self.status == 402 or "insufficient_quota" in str(self.detail)

    @property
    def is_cut_off(self) -> bool:
        return self.kind in ("dropped", "stalled")

    @property
    def is_about_images(self) -> bool:
        is_refusal = self.status in (400, 404, 413, 415, 422, 500) and not self.is_overflow
        return is_refusal and bool(IMAGES.search(str(self.detail)))

    @property
    def is_about_tools(self) -> bool:
        is_refusal = self.status in (400, 404, 422, 500, 501) and not self.is_overflow
        return (
            self.sent_tools and is_refusal and bool(re.search(_NO_TOOLS, str(self.detail)[:2000]))
        )

    @property
    def is_transient(self) -> bool:
        # A drop is typically of a kept-alive connection that the server had already closed.
        retryable = (
            self.status in (408, 429) or self.status >= 500 or self.kind in ("dropped", "busy")
        )
        return retryable and not (self.is_overflow or self.is_quota or self.is_about_images)


@dataclass(frozen=True)
class CallTarget:
    """The model being called: how a message names it, and which secrets to mask there."""

    name: str
    key_variables: tuple[str, ...] = ()
    endpoint: Endpoint | None = None
    secrets: Sequence[str] = field(default=(), repr=False)

    @property
    def label(self) -> Text | str:
        if self.endpoint:
            return texts.MODEL_AT.format(name=self.name, url=self.endpoint.url)
        return self.name

    def keys(self) -> list[str]:
        return [key for name in self.key_variables if (key := os.environ.get(name, "").strip())]

    def mask(self, text: str) -> str:
        secrets = [*self.keys(), *self.secrets, *(self.endpoint.secrets() if self.endpoint else ())]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            # A short placeholder key, such as "x", is also a part of ordinary words.
            escaped = re.escape(secret)
            pattern = escaped if len(secret) >= _SHORTEST_REAL_KEY else rf"(?<!\w){escaped}(?!\w)"
            text = re.sub(pattern, MASK, text)
        # The pattern is quadratic in a word's length, and a server may echo a whole prompt.
        return _LOOKS_SECRET.sub(MASK, text[: 4 * LONGEST_DETAIL])


def header_secrets(headers: Iterable[tuple[str, str]]) -> list[str]:
    """The last word of each header's value, such as the token after `Bearer`."""
    return [word for _, value in headers for word in value.split()[-1:]]


def setup_error(error: Exception, target: CallTarget, *, needs_key: bool) -> ModelError:
    """The error to show when a client could not be built."""
    proxies = [name for name in os.environ if name.lower() in _PROXY_VARIABLES]
    if proxies and re.search(r"(?i)socks|proxy", str(error)):
        return ModelError(texts.BAD_PROXY.format(model=target.label, names=COMMA.join(proxies)))
    if needs_key:
        asked_for = re.search(r"[Ss]et the `(\w+_(?:KEY|TOKEN))`", str(error))
        if asked_for or (target.key_variables and not target.keys()):
            variable = asked_for[1] if asked_for else target.key_variables[0]
            return ModelError(texts.MISSING_KEY.format(model=target.name, variable=variable))
    return ModelError(with_detail(texts.NOT_SET_UP.format(model=target.label), error, target))


def to_model_error(fault: CallError, target: CallTarget) -> ModelError:
    message = _message_template(fault, target).format(
        model=target.label,
        status=fault.status,
        seconds=fault.retry_after,
        variable=next(iter(target.key_variables), texts.PROVIDER_CREDENTIAL),
    )
    text = with_detail(message, fault.detail, target)
    if fault.is_overflow:
        return ContextOverflowError(text, fault.window)
    error = ImageRefusedError(text) if fault.is_about_images else ModelError(text)
    error.status, error.retry_after = fault.status, fault.retry_after
    return error


def _message_template(fault: CallError, target: CallTarget) -> Text:
    status = fault.status
    if fault.is_overflow:
        return texts.CONTEXT_OVERFLOW
    if fault.is_quota:
        return texts.OUT_OF_CREDIT
    if fault.is_about_tools:
        return texts.NO_TOOLS
    if fault.is_about_images:
        return texts.IMAGE_REFUSED
    if fault.kind in ("reported", "busy"):
        return texts.FAILED_IN_STREAM
    if status in (401, 403):
        return texts.DENIED
    if status == 404:
        return texts.NO_SUCH_MODEL_OR_PATH if target.endpoint else texts.NO_SUCH_MODEL
    if status == 429:
        return texts.RATE_LIMITED_FOR if fault.retry_after else texts.RATE_LIMITED
    if status >= 500:
        return texts.SERVER_FAILED
    if fault.kind in ("unreachable", "out_of_files"):
        return texts.UNREACHABLE
    if status == 408 or fault.kind == "stalled":
        return texts.STALLED
    if fault.kind == "dropped":
        return texts.DROPPED
    if status >= 400 and status != 405:
        return texts.REJECTED
    return texts.NOT_A_CHAT_STREAM if target.endpoint else texts.UNREADABLE


def with_detail(message: Text, detail: object, target: CallTarget) -> Text:
    # Masked before it is shortened, or the start of a key could survive.
    masked = target.mask(error_text(detail))
    line = " ".join("".join(c if c.isprintable() else " " for c in masked).split())
    if not line or line.startswith("<"):
        return message
    if len(line) > LONGEST_DETAIL:
        line = line[:LONGEST_DETAIL] + "…"
    return texts.WITH_DETAIL.format(message=message, detail=line)


def error_text(detail: object) -> str:
    """The server's own sentence if it sent one, else that of the first exception in the chain.

    A router's own words come first, and then those of the server that it wraps.
    """
    if sentences := [*dict.fromkeys(_sentences_in(detail, 0))]:
        return ": ".join(s for s in sentences if not any(s in o and s != o for o in sentences))
    while isinstance(detail, BaseException) and detail.__cause__ and str(detail.__cause__):
        detail = detail.__cause__
    return str(detail or "")


def _sentences_in(value: object, depth: int) -> Iterator[str]:
    """The messages in an error, through lists, objects, and JSON that was written into a text."""
    if depth > _DEEPEST_WRAPPING:
        return
    if isinstance(value, dict):
        value = [value[key] for key in _WRAPPERS if key in value]
    if isinstance(value, list):
        for each in value[:8]:
            yield from _sentences_in(each, depth + 1)
    elif isinstance(value, str) and (text := value.strip()):
        inner: list[str] = []
        if opening := re.search(r'\[?\s*\{\s*"', text[:2000]):
            with suppress(ValueError, RecursionError):
                wrapped, _ = json.JSONDecoder().raw_decode(text, opening.start())
                inner = [*_sentences_in(wrapped, depth + 1)]
        outer = text[: opening.start()].rstrip(" :-=b'") if opening and inner else text
        yield from filter(None, [outer, *inner])
