"""Reading and writing the Chat Completions format, allowing for each server's dialect."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

from think_different.harness.model import Delta, Finish, Message
from think_different.models.overflow import OVERFLOW

Json = dict[str, Any]

_EVENT_END = re.compile(rb"\n\r?\n")
_FINISH_PATTERNS: dict[Finish, str] = {
    "cut": "length|max_.*tokens|context_window",
    "refused": "filter|refus|safety|sensitive|recitation|prohibited|blocklist|guardrail",
    "broken": "error|abort|cancel|resource|timeout|fail",
}


def encode_json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def parse_object(text: bytes) -> Json:
    """Parse a JSON object. Anything else gives an empty one."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


async def events(pieces: AsyncIterator[bytes]) -> AsyncIterator[list[bytes]]:
    """Split a stream into batches of server-sent events, byte for byte. Drops a cut last one."""
    buffer = bytearray()
    async for piece in pieces:
        search_from = max(len(buffer) - 2, 0)
        buffer += piece
        batch, start = [], 0
        if b"\n" in piece:
            for ending in _EVENT_END.finditer(bytes(buffer), search_from):
                batch.append(bytes(buffer[start : ending.end()]))
                start = ending.end()
        del buffer[:start]
        yield batch
    if is_done(rest := bytes(buffer)) or event_data(rest):
        yield [rest.rstrip() + b"\n\n"]


def is_done(raw: bytes) -> bool:
    return re.search(rb"(?m)^data: ?\[DONE\]", raw) is not None


def event_data(raw: bytes) -> Json:
    """An event's data. It is empty for a comment, and for whatever is not a JSON object."""
    return parse_object(
        b"\n".join(line[5:] for line in raw.splitlines() if line.startswith(b"data:"))
    )


def objects_in(value: object) -> list[Json]:
    """The objects in a JSON array. Any other value has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def choices(data: Json) -> list[Json]:
    return objects_in(data.get("choices"))


def delta_or_message(choice: Json) -> Json:
    """A chunk's delta, or a whole completion's message."""
    return as_object(choice.get("delta") or choice.get("message"))


def deltas_of(part: Json) -> list[Delta]:
    """A message's reasoning and text. Reasoning has two field names, or is a typed block."""
    deltas = [Delta("reasoning", _text_in(part.get("reasoning_content") or part.get("reasoning")))]
    content = part.get("content")
    blocks = objects_in(content) if isinstance(content, list) else [{"text": content}]
    for block in blocks:
        thought = block.get("thinking") or block.get("reasoning")
        is_thought = thought or block.get("type") in ("thinking", "reasoning")
        text = _text_in(thought or block.get("text"))
        deltas.append(Delta("reasoning" if is_thought else "text", text))
    return [delta for delta in deltas if delta.text]


def finish_of(reason: object) -> Finish:
    """Classify a server's finish reason. One that names no trouble, such as `eos`, is a stop."""
    for finish, pattern in _FINISH_PATTERNS.items():
        if re.search(pattern, str(reason).lower()):
            return finish
    return "stop"


def error_in(data: Json) -> object:
    """The error that a body reports, if any. Its status may have been 200."""
    is_error = data.get("object") == "error" or data.get("type") == "error"
    message = data.get("message") or data.get("detail")
    is_bare_message = "choices" not in data and isinstance(message, str)
    of_a_choice = next(filter(None, map(_error_of_choice, choices(data))), None)
    return data.get("error") or of_a_choice or (data if is_error or is_bare_message else None)


def _error_of_choice(choice: Json) -> object:
    """z.ai reports an overflow as the finish reason of an empty reply."""
    reason = choice.get("finish_reason")
    if isinstance(reason, str) and OVERFLOW.search(reason):
        return {"message": reason}
    return choice.get("error")


def message_of(message: Message) -> Json:
    urls = [f"data:{image.media_type};base64,{image.data}" for image in message.images]
    parts: list[Json] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    parts.append({"type": "text", "text": message.content})
    return {"role": message.role, "content": parts if urls else message.content}


def _text_in(value: object) -> str:
    if isinstance(value, str):
        return value
    return "".join(_text_in(block.get("text")) for block in objects_in(value))
