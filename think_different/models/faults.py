"""Turn a client's exception into one message with the cause and the remedy, and no secret."""

import os
import re
from dataclasses import dataclass, field

from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelConnectionError,
    ModelContextWindowExceededError,
    ModelHTTPError,
    ModelQuotaExceededError,
    ModelRateLimitError,
    ModelServerError,
    ModelTimeoutError,
    ModelUnavailableError,
)

from think_different.errors import ContextOverflowError, ModelError
from think_different.locales import Text
from think_different.locales import models as texts
from think_different.models.endpoint import Endpoint
from think_different.models.overflow import OVERFLOW

LONGEST_DETAIL = 300
MASK = "***"

_VALUE_OUT_OF_RANGE = re.compile(r"too (large|high)|at most|less than|exceed|range", re.IGNORECASE)
# Servers echo keys shortened or starred too, which a search for the exact key would miss.
_LOOKS_SECRET = re.compile(r"\bsk-[\w*.-]+|[\w-]*\*{3,}[\w-]*|(?<=://)[^/\s]+(?=@)")


@dataclass(frozen=True)
class Target:
    """What is being called, as far as a message needs to know."""

    name: str
    key_variables: tuple[str, ...] = ()
    endpoint: Endpoint | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def label(self) -> Text | str:
        if self.endpoint:
            return texts.MODEL_AT.format(name=self.name, url=self.endpoint.url)
        return self.name

    def keys(self) -> list[str]:
        return [key for name in self.key_variables if (key := os.environ.get(name, "").strip())]

    def mask(self, text: str) -> str:
        secrets = self.keys() + (self.endpoint.secrets() if self.endpoint else [])
        secrets += [word for _, value in self.headers for word in value.split()[-1:]]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            # A short placeholder key, such as "x", is also a part of ordinary words.
            pattern = (
                re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            )
            text = re.sub(pattern, MASK, text)
        # The pattern is quadratic in a word's length, and a server may echo a whole prompt.
        return _LOOKS_SECRET.sub(MASK, text[: 4 * LONGEST_DETAIL])


def setup_error(error: Exception, target: Target, *, needs_key: bool) -> ModelError:
    if needs_key:
        asked_for = re.search(r"[Ss]et the `(\w+_(?:KEY|TOKEN))`", str(error))
        if asked_for or (target.key_variables and not target.keys()):
            variable = asked_for[1] if asked_for else target.key_variables[0]
            return ModelError(texts.MISSING_KEY.format(model=target.name, variable=variable))
    return ModelError(_with_detail(texts.NOT_SET_UP.format(model=target.label), error, target))


def call_error(error: Exception, target: Target) -> ModelError:
    message = _cause(error, target).format(
        model=target.label,
        status=_status(error),
        seconds=retry_after(error),
        variable=next(iter(target.key_variables), texts.PROVIDER_CREDENTIAL),
    )
    error_class = ContextOverflowError if _is_overflow(error) else ModelError
    return error_class(_with_detail(message, error, target))


def is_cut_off(error: Exception) -> bool:
    """The connection dropped or went quiet, as opposed to the server reporting an error."""
    is_transport = isinstance(error, ModelConnectionError) and not error.in_stream
    return is_transport or isinstance(error, TimeoutError)


def is_transient(error: Exception) -> bool:
    if _is_overflow(error) or isinstance(error, ModelQuotaExceededError):
        return False
    if status := _status(error):
        return status in (408, 429) or status >= 500
    if isinstance(error, ModelConnectionError):
        # Typically a kept-alive connection that the server had already closed.
        return error.phase != "connect" and not isinstance(error, ModelTimeoutError)
    return isinstance(error, ModelRateLimitError | ModelServerError | ModelUnavailableError)


def retry_after(error: Exception) -> float | None:
    return error.retry_after if isinstance(error, ModelAPIError) else None


def refuses(error: Exception, parameter: str) -> bool:
    """Whether the server turned the request down for carrying this parameter."""
    if _status(error) not in (400, 422) or _is_overflow(error):
        return False
    complaint = str(getattr(error, "body", ""))
    # Renaming a cap that is merely too high could lose it: some servers ignore the other name.
    if parameter == "max_tokens" and _VALUE_OUT_OF_RANGE.search(complaint):
        return False
    # Servers refuse a schema in too many words to list, and the repair can do without one.
    return parameter in complaint or parameter == "response_format"


def _cause(error: Exception, target: Target) -> Text:
    status = _status(error)
    if _is_overflow(error):
        return texts.CONTEXT_OVERFLOW
    if status == 402 or isinstance(error, ModelQuotaExceededError):
        return texts.OUT_OF_CREDIT
    if isinstance(error, ModelAPIError) and error.in_stream:
        return texts.FAILED_IN_STREAM
    if status in (401, 403):
        return texts.DENIED
    if status == 404:
        return texts.NO_SUCH_MODEL_OR_PATH if target.endpoint else texts.NO_SUCH_MODEL
    if status == 429:
        return texts.RATE_LIMITED_FOR if retry_after(error) else texts.RATE_LIMITED
    if status >= 500:
        return texts.SERVER_FAILED
    if isinstance(error, ModelConnectionError) and error.phase == "connect":
        return texts.UNREACHABLE
    if status == 408 or isinstance(error, TimeoutError | ModelTimeoutError):
        return texts.STALLED
    if isinstance(error, ModelConnectionError):
        return texts.DROPPED
    if status >= 400 and status != 405:
        return texts.REJECTED
    return texts.NOT_A_CHAT_STREAM if target.endpoint else texts.UNREADABLE


def _status(error: Exception) -> int:
    return error.status_code if isinstance(error, ModelHTTPError) else 0


def _is_overflow(error: Exception) -> bool:
    if isinstance(error, ModelContextWindowExceededError):
        return True
    return isinstance(error, ModelAPIError) and bool(OVERFLOW.search(f"{error} {error.body}"))


def _with_detail(message: Text, error: Exception, target: Target) -> Text:
    # Masked before it is shortened, or the start of a key could survive.
    complaint = target.mask(_words_of(error))
    detail = " ".join("".join(c if c.isprintable() else " " for c in complaint).split())
    if not detail or detail.startswith("<"):
        return message
    if len(detail) > LONGEST_DETAIL:
        detail = detail[:LONGEST_DETAIL] + "…"
    return texts.WITH_DETAIL.format(message=message, detail=detail)


def _words_of(error: Exception) -> str:
    """The server's own sentence if it sent one, else that of the first exception in the chain."""
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (
        inner := body.get("message") or body.get("error") or body.get("detail")
    ):
        body = inner
    if body or isinstance(error, ModelHTTPError):
        return str(body or "")
    origin: BaseException = error
    while isinstance(error, ModelConnectionError) and origin.__cause__ and str(origin.__cause__):
        origin = origin.__cause__
    return str(origin)
