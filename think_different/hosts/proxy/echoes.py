"""Removes what the proxy added to a reply, when a client echoes it back as history.

A tool call's id is the one thing that every client returns, so a workflow's conclusion is embedded
in it, and the proxy needs no state.
"""

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

from think_different import paradigms
from think_different.models import chat
from think_different.models.chat import Json
from think_different.settings import Turn
from think_different.text import TASK_LIMIT

END_OF_WORKFLOW = "\n\n* * *\n\n"
_MARK = "_td_"
_REASONING_KEYS = ("reasoning_content", "reasoning")


def embed_conclusion(call_id: str, conclusion: str) -> str:
    """Append a compressed conclusion to a tool call's id."""
    packed = urlsafe_b64encode(zlib.compress(conclusion.encode(errors="replace"), 9))
    return f"{call_id}{_MARK}{packed.decode().rstrip('=')}"


def extract_conclusion(messages: list[Json]) -> str:
    """The first conclusion embedded in these messages' tool calls, if any."""
    calls = [call for message in messages for call in chat.objects_in(message.get("tool_calls"))]
    for call in calls:
        with suppress(ValueError, zlib.error):
            if packed := _split_id(call.get("id"))[1]:
                data = zlib.decompressobj().decompress(urlsafe_b64decode(packed + "=="), TASK_LIMIT)
                return data.decode(errors="ignore")
    return ""


def has_reasoning(message: Json) -> bool:
    return any(message.get(key) for key in _REASONING_KEYS)


def restore_message(message: Json, turn: Turn | None) -> Json:
    """Restore the ids, and leave only the upstream's own reasoning, which some need back."""
    message = dict(message)
    call_id, packed = _split_id(message.get("tool_call_id"))
    if packed:
        message["tool_call_id"] = call_id
    calls = chat.objects_in(message.get("tool_calls"))
    if any(_split_id(call.get("id"))[1] for call in calls):
        message["tool_calls"] = [call | {"id": _split_id(call.get("id"))[0]} for call in calls]
    if message.get("role") != "assistant":
        return message
    for key in _REASONING_KEYS:
        if isinstance(reasoning := message.get(key), str) and reasoning:
            message[key] = _upstream_reasoning(reasoning, turn)
            if not message[key]:
                del message[key]
    return message


def _upstream_reasoning(reasoning: str, turn: Turn | None) -> str:
    """Strip our thinking. It follows the upstream's in scaffold mode, and precedes it in a run."""
    active = turn.paradigm if turn else None
    candidates = [active] if active else paradigms.installed()
    sections = [section for paradigm in candidates for section in paradigm.sections]
    labels = {re.escape(label) for s in sections for label in (s.label.en, s.label.zh)}
    emojis = [section.emoji for section in sections if section.emoji]
    heading = rf"(?m)^(?:\*\*(?:{'|'.join(labels)})\*\*$|[#* ]*(?:{'|'.join(emojis) or '(?!)'}))"
    found = re.search(heading, reasoning) if active else re.match(heading, reasoning)
    if not found:
        return reasoning
    _, ended, after = f"{reasoning}\n\n".rpartition(END_OF_WORKFLOW)
    if ended and not (turn and active and turn.options.mode == "scaffold"):
        return after.removesuffix("\n\n").strip()
    return "" if turn and turn.options.mode == "run" else reasoning[: found.start()].rstrip()


def _split_id(call_id: object) -> tuple[str, str]:
    """Split an id into the upstream's own and the embedded conclusion, which may be empty."""
    # Our zlib data always starts with "eN" in base64, which tells it from an upstream's own id.
    upstream_id, marked, rest = str(call_id).partition(f"{_MARK}eN")
    return upstream_id, f"eN{rest}" if marked else ""
