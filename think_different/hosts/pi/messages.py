"""Converts Pi's messages into a step's system prompt, history and attachments."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from think_different.harness.attachments import Attachment, Image
from think_different.harness.model import Message
from think_different.hosts.pi.channel import Json
from think_different.text import shorten, valid_unicode

# Pi's prompt lists the agent's tools, and most steps have none.
_NOTE = "In this request you can use only the tools that are declared with it, which may be none."
_NO_REPLY = Message("assistant", "(No reply yet.)")
_OUR_TYPE = "think-different"


@dataclass(frozen=True, slots=True)
class PiContext:
    """Pi's transcript, split around the task. `tool_results` are those that came after it."""

    system: str | None
    history: list[Message]
    pictures: list[Attachment]
    tool_results: list[Attachment]


def context_of(messages: Sequence[Json], *, own_turn: bool) -> PiContext:
    """Split Pi's transcript. With `own_turn` the last user message is the task, not history."""
    user_indexes = [n for n, message in enumerate(messages) if message["role"] == "user"]
    task_index = user_indexes[-1] if own_turn and user_indexes else len(messages)
    images = [image for task in messages[task_index : task_index + 1] for image in _images(task)]
    return PiContext(
        _system_prompt(messages),
        _conversation(messages[:task_index]),
        [Attachment(f"Image {n}", images=(image,)) for n, image in enumerate(images, 1)],
        [item for item in _convert(messages[task_index + 1 :]) if isinstance(item, Attachment)],
    )


def text_of(content: str | Sequence[Json], kind: str = "text") -> str:
    if isinstance(content, str):
        return valid_unicode(content)
    return valid_unicode("".join(block[kind] for block in content if block["type"] == kind))


def _attachment_of(call: Json, result: Json) -> Attachment:
    arguments = json.dumps(call.get("arguments", {}), ensure_ascii=False)
    name = valid_unicode(f"The tool call {call['name']} {shorten(arguments, 2000)} returned")
    return Attachment(name, text_of(result["content"]), _images(result))


def _system_prompt(messages: Sequence[Json]) -> str | None:
    """A later system message adds to the prompt, or replaces its sections by name."""
    system = [message for message in messages if message["role"] == "system"]
    sections = dict(pair for message in system for pair in message.get("sections", {}).items())
    texts = [text_of(message["content"]) for message in system]
    parts = list(filter(None, [*texts, *sections.values()]))
    return valid_unicode("\n\n".join([*parts, _NOTE])) if parts else None


def _conversation(messages: Sequence[Json]) -> list[Message]:
    """Make the roles alternate and end with the assistant. Tool results count as the user's."""
    turns: list[Message] = []
    for turn in _convert(messages):
        if isinstance(turn, Attachment):
            turn = Message("user", turn.shown.strip(), turn.images)
        if turns and turns[-1].role == turn.role:
            last = turns.pop()
            content = f"{last.content}\n\n{turn.content}"
            turn = Message(turn.role, content, last.images + turn.images)
        turns.append(turn)
    return [*turns, _NO_REPLY] if turns and turns[-1].role == "user" else turns


def _convert(messages: Sequence[Json]) -> Iterator[Message | Attachment]:
    calls: dict[str, Json] = {}
    for message in messages:
        text = text_of(message.get("content") or message.get("summary") or "")
        images = _images(message)
        match message["role"]:
            case "assistant":
                calls |= {b["id"]: b for b in _blocks(message) if b["type"] == "toolCall"}
                if text:
                    yield Message("assistant", text)
            case "toolResult":
                unknown = {"name": message["toolName"]}
                yield _attachment_of(calls.get(message["toolCallId"], unknown), message)
            case "bashExecution" if not message.get("excludeFromContext"):
                command = valid_unicode(f"$ {message['command']}")
                yield Attachment(command, valid_unicode(message["output"]))
            case "custom" if message.get("customType") != _OUR_TYPE:
                yield Attachment(f"A note from {message.get('customType')}", text, images)
            case role if role not in ("system", "custom") and (text or images):
                yield Message("user", text or "(see attached)", images)


def _blocks(message: Json) -> list[Json]:
    content = message.get("content")
    return content if isinstance(content, list) else []


def _images(message: Json) -> tuple[Image, ...]:
    return tuple(Image(b["mimeType"], b["data"]) for b in _blocks(message) if b["type"] == "image")
