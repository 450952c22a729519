"""An error in each protocol's own shape. An overflow has the one that makes a client compact."""

from think_different.models.chat import Json

OVERFLOW_CODE = "context_length_exceeded"
OVERFLOW_OPENING = "prompt is too long"
_MESSAGES_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "overloaded_error",
}


def for_openai(message: str, status: int) -> Json:
    kind = "invalid_request_error" if status < 500 else "upstream_error"
    code = OVERFLOW_CODE if is_overflow(message) else status
    return {"error": {"message": message, "type": kind, "code": code}}


def for_messages(message: str, status: int) -> Json:
    kind = _MESSAGES_TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def for_a_response(message: str, status: int) -> Json:
    """The `error` of a Responses stream that has failed."""
    codes = {400: "invalid_prompt", 429: "rate_limit_exceeded"}
    code = OVERFLOW_CODE if is_overflow(message) else codes.get(status, "server_error")
    return {"code": code, "message": message}


def is_overflow(message: str) -> bool:
    return message.startswith(OVERFLOW_OPENING)
