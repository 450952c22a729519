"""The Chat Completions format, as the many servers that speak it really write it."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

from think_different.harness.model import Delta, Finish, Message

Json = dict[str, Any]

_EVENT_END = re.compile(rb"\n\r?\n")
_FINISHES: dict[Finish, str] = {
    "cut": "length|max_.*tokens",
    "refused": "filter|refus|safety|sensitive|recitation|prohibited|blocklist|guardrail",
    "broken": "error|abort|cancel|resource|timeout|fail",
}


def encoded(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()


def parsed(text: bytes) -> Json:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


async def events(pieces: AsyncIterator[bytes]) -> AsyncIterator[list[bytes]]:
    """Whole server-sent events, byte for byte, as many at once as have come. A cut one is left."""
    held = bytearray()
    async for piece in pieces:
        searched, start, whole = max(len(held) - 2, 0), 0, []
        held += piece
        for ending in _EVENT_END.finditer(bytes(held) if b"\n" in piece else b"", searched):
            whole.append(bytes(held[start : ending.end()]))
            start = ending.end()
        del held[:start]
        yield whole
    if is_done(rest := bytes(held)) or data_of(rest):
        yield [rest.rstrip() + b"\n\n"]


def is_done(raw: bytes) -> bool:
    return re.search(rb"(?m)^data: ?\[DONE\]", raw) is not None


def data_of(raw: bytes) -> Json:
    """Empty for a comment, and for whatever is not a JSON object."""
    return parsed(b"\n".join(line[5:] for line in raw.splitlines() if line.startswith(b"data:")))


def objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def an_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def choices(data: Json) -> list[Json]:
    return objects(data.get("choices"))


def part_of(choice: Json) -> Json:
    """A chunk's delta, or a whole completion's message."""
    return an_object(choice.get("delta") or choice.get("message"))


def deltas_of(part: Json) -> list[Delta]:
    """Reasoning has two field names, and `content` may be a list of typed parts."""
    found = [Delta("reasoning", _words(part.get("reasoning_content") or part.get("reasoning")))]
    content = part.get("content")
    for each in objects(content) if isinstance(content, list) else [{"text": content}]:
        thought = each.get("thinking") or each.get("reasoning")
        is_thought = thought or each.get("type") in ("thinking", "reasoning")
        found.append(
            Delta("reasoning" if is_thought else "text", _words(thought or each.get("text")))
        )
    return [each for each in found if each.text]


def finish_of(reason: object) -> Finish:
    """A reason that is no kind of trouble, such as `eos`, is a plain stop."""
    found = (finish for finish, kin in _FINISHES.items() if re.search(kin, str(reason).lower()))
    return next(found, "stop")


def error_in(data: Json) -> object:
    """What a body says went wrong, though its status may have been 200."""
    is_error = data.get("object") == "error" or data.get("type") == "error"
    says_only = "choices" not in data and (data.get("message") or data.get("detail"))
    return data.get("error") or (data if is_error or isinstance(says_only, str) else None)


def message_of(message: Message) -> Json:
    images = [
        {"type": "image_url", "image_url": {"url": f"data:{each.media_type};base64,{each.data}"}}
        for each in message.images
    ]
    parts = [*images, {"type": "text", "text": message.content}]
    return {"role": message.role, "content": parts if images else message.content}


def _words(value: object) -> str:
    return (
        value if isinstance(value, str) else "".join(_words(p.get("text")) for p in objects(value))
    )
