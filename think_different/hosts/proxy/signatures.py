"""Carries what an upstream wants back with a reply, through a protocol that has no field for it.

Clients return a thinking block's signature, and a reasoning item's encrypted content, untouched.
"""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

from think_different.models import chat
from think_different.models.chat import Json

NOTHING = "think-different"
MESSAGE_FIELDS = ("reasoning_details", "thinking_blocks", "reasoning_opaque", "extra_content")
CALL_FIELDS = ("extra_content", "provider_specific_fields", "thought_signature")


def pack(fields: Json, calls: dict[str, Json], reasoning_name: str) -> str:
    """`fields` go back in the message, and `calls` in its tool calls, by their ids."""
    name = None if reasoning_name == "reasoning_content" else reasoning_name
    held = {k: v for k, v in {"fields": fields, "calls": calls, "name": name}.items() if v}
    return f"{NOTHING}:{urlsafe_b64encode(json.dumps(held).encode()).decode()}" if held else NOTHING


def restored(message: Json, signatures: list[object]) -> Json:
    """An assistant's message with what the latest of its signatures holds."""
    held = next(filter(None, map(_unpack, reversed(signatures))), {})
    message = message | only(chat.as_object(held.get("fields")), MESSAGE_FIELDS)
    if held.get("name") == "reasoning" and "reasoning_content" in message:
        message["reasoning"] = message.pop("reasoning_content")
    for call in message.get("tool_calls", ()):
        own = chat.as_object(held.get("calls")).get(str(call["id"]))
        call |= only(chat.as_object(own), CALL_FIELDS)
    return message


def only(data: Json, names: tuple[str, ...]) -> Json:
    return {name: data[name] for name in names if data.get(name)}


def _unpack(signature: object) -> Json:
    mark, _, packed = str(signature).partition(":")
    with suppress(ValueError):
        return chat.parse_object(urlsafe_b64decode(packed)) if mark == NOTHING else {}
    return {}
