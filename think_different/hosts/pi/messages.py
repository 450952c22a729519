"""Pi's messages, as what a step is shown: the system prompt, the conversation and the evidence."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from think_different.harness.attachments import Attachment, Image
from think_different.harness.model import Message
from think_different.hosts.pi.channel import Json
from think_different.text import shorten, valid_unicode

# Pi's prompt lists the agent's tools, and most steps have none.
_TOOLS = "In this request you can use only the tools that are declared with it, which may be none."
_NO_REPLY = Message("assistant", "(No reply yet.)")
OURS = "think-different"


@dataclass(frozen=True, slots=True)
class Context:
    """`pictures` came with the task, and what has been `seen` after it."""

    system: str | None
    history: list[Message]
    pictures: list[Attachment]
    seen: list[Attachment]


def context_of(messages: Sequence[Json], *, own_turn: bool) -> Context:
    """In our `own_turn` the last user message is the task. A tool's task comes after them all."""
    asked = [n for n, message in enumerate(messages) if message["role"] == "user"]
    at = asked[-1] if own_turn and asked else len(messages)
    images = [image for task in messages[at : at + 1] for image in _images(task)]
    return Context(
        _system(messages),
        _conversation(messages[:at]),
        [Attachment(f"Image {n}", images=(image,)) for n, image in enumerate(images, 1)],
        [each for each in _read(messages[at + 1 :]) if isinstance(each, Attachment)],
    )


def text_of(content: str | Sequence[Json], kind: str = "text") -> str:
    if isinstance(content, str):
        return valid_unicode(content)
    return valid_unicode("".join(block[kind] for block in content if block["type"] == kind))


def attachment_of(call: Json, result: Json) -> Attachment:
    arguments = json.dumps(call.get("arguments", {}), ensure_ascii=False)
    name = valid_unicode(f"The tool call {call['name']} {shorten(arguments, 2000)} returned")
    return Attachment(name, text_of(result["content"]), _images(result))


def _system(messages: Sequence[Json]) -> str | None:
    """A later system message adds to the prompt, or replaces its sections by name."""
    own = [message for message in messages if message["role"] == "system"]
    sections = {name: text for each in own for name, text in each.get("sections", {}).items()}
    parts = [*filter(None, [*(text_of(each["content"]) for each in own), *sections.values()])]
    return valid_unicode("\n\n".join([*parts, _TOOLS])) if parts else None


def _conversation(messages: Sequence[Json]) -> list[Message]:
    """Alternate, and end with the assistant. A tool's result is never put in the model's mouth."""
    turns: list[Message] = []
    for each in _read(messages):
        turn = (
            Message("user", each.shown.strip(), each.images)
            if isinstance(each, Attachment)
            else each
        )
        if turns and turns[-1].role == turn.role:
            last = turns.pop()
            turn = Message(
                turn.role, f"{last.content}\n\n{turn.content}", last.images + turn.images
            )
        turns.append(turn)
    return [*turns, _NO_REPLY] if turns and turns[-1].role == "user" else turns


def _read(messages: Sequence[Json]) -> Iterator[Message | Attachment]:
    calls: dict[str, Json] = {}
    for message in messages:
        text = text_of(message.get("content") or message.get("summary") or "")
        images = _images(message)
        match message["role"]:
            case "assistant":
                calls |= {b["id"]: b for b in _blocks(message) if b["type"] == "toolCall"}
                yield from [Message("assistant", text)] * bool(text)
            case "toolResult":
                unknown = {"name": message["toolName"]}
                yield attachment_of(calls.get(message["toolCallId"], unknown), message)
            case "bashExecution" if not message.get("excludeFromContext"):
                yield Attachment(
                    valid_unicode(f"$ {message['command']}"),
                    valid_unicode(message["output"]),
                )
            case "custom" if message.get("customType") != OURS:
                yield Attachment(f"A note from {message.get('customType')}", text, images)
            case role if role not in ("system", "custom") and (text or images):
                yield Message("user", text or "(see attached)", images)


def _blocks(message: Json) -> list[Json]:
    content = message.get("content")
    return content if isinstance(content, list) else []


def _images(message: Json) -> tuple[Image, ...]:
    return tuple(Image(b["mimeType"], b["data"]) for b in _blocks(message) if b["type"] == "image")
