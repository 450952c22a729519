"""What we add to a reply, as a client sends it back: it is taken out, and a conclusion is kept.

A tool call's id is the one thing that every client returns, so a workflow's conclusion travels in
it, and no replica has to remember anything.
"""

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

from think_different import paradigms
from think_different.models import chat
from think_different.models.chat import Json
from think_different.paradigms import catalog
from think_different.session import Turn
from think_different.text import TASK_LIMIT

END_OF_WORKFLOW = "\n\n* * *\n\n"
_MARK = "_td_"
_REASONING_KEYS = ("reasoning_content", "reasoning")


def embed_conclusion(call_id: str, conclusion: str) -> str:
    packed = urlsafe_b64encode(zlib.compress(conclusion.encode(errors="replace"), 9))
    return f"{call_id}{_MARK}{packed.decode().rstrip('=')}"


def extract_conclusion(messages: list[Json]) -> str:
    for call in (each for message in messages for each in chat.objects(message.get("tool_calls"))):
        with suppress(ValueError, zlib.error):
            if packed := _parted(call.get("id"))[1]:
                data = zlib.decompressobj().decompress(urlsafe_b64decode(packed + "=="), TASK_LIMIT)
                return data.decode(errors="ignore")
    return ""


def has_reasoning(message: Json) -> bool:
    return any(message.get(key) for key in _REASONING_KEYS)


def restore_message(message: Json, turn: Turn | None) -> Json:
    """Restore the ids, and leave only the upstream's own reasoning, which some need back."""
    message = dict(message)
    if _parted(message.get("tool_call_id"))[1]:
        message["tool_call_id"] = _parted(message["tool_call_id"])[0]
    if any(_parted(call.get("id"))[1] for call in chat.objects(message.get("tool_calls"))):
        calls = chat.objects(message["tool_calls"])
        message["tool_calls"] = [call | {"id": _parted(call.get("id"))[0]} for call in calls]
    for key in _REASONING_KEYS if message.get("role") == "assistant" else ():
        if isinstance(sent := message.get(key), str) and (own := _own(sent, turn)) != sent:
            message |= {key: own}
            own or message.pop(key)
    return message


def _own(reasoning: str, turn: Turn | None) -> str:
    """Ours follows the upstream's in one reply, and in a workflow is all up to its end."""
    named = catalog.find(turn.paradigm) if turn and turn.paradigm else None
    sections = [
        s for paradigm in ([named] if named else paradigms.installed()) for s in paradigm.sections
    ]
    labels = {re.escape(label) for each in sections for label in (each.label.en, each.label.zh)}
    emojis = [each.emoji for each in sections if each.emoji]
    heading = rf"(?m)^(?:\*\*(?:{'|'.join(labels)})\*\*$|[#* ]*(?:{'|'.join(emojis) or '(?!)'}))"
    if not (found := (re.search if named else re.match)(heading, reasoning)):
        return reasoning
    _, ended, after = f"{reasoning}\n\n".rpartition(END_OF_WORKFLOW)
    if ended and not (turn and named and turn.mode == "scaffold"):
        return after.removesuffix("\n\n").strip()
    return "" if turn and turn.mode == "run" else reasoning[: found.start()].rstrip()


def _parted(call_id: object) -> tuple[str, str]:
    # Compressed data begins with the same two letters, so an upstream's own id is not mistaken.
    own, marked, rest = str(call_id).partition(f"{_MARK}eN")
    return own, f"eN{rest}" if marked else ""
