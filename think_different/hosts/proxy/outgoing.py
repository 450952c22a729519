"""Shapes a request for its upstream: our own options, and what a strict server insists on."""

from dataclasses import replace
from itertools import takewhile

from think_different.config.options import Options
from think_different.hosts.proxy import adapter, stand_ins, wire
from think_different.hosts.proxy.reading import ClientRequest
from think_different.hosts.proxy.wire import REMINDER_TAG, text_of
from think_different.models import chat
from think_different.models.chat import Json

_CAPS = ("max_tokens", "max_completion_tokens")


def with_options(request: ClientRequest, options: Options) -> ClientRequest:
    """Add our system prompt, effort and cap. A client's effort wins, and the lower cap."""
    body = dict(request.body)
    if options.effort and not body.get("reasoning_effort"):
        body["reasoning_effort"] = options.effort
    if cap := options.max_output:
        asked = {key: body[key] for key in _CAPS if isinstance(body.get(key), int) and body[key]}
        body |= {key: min(value, cap) for key, value in asked.items()} or {"max_tokens": cap}
    if not (options.system and request.turn):
        return replace(request, body=body)
    messages = [{"role": "system", "content": options.system}, *body["messages"]]
    return replace(request, body=body | {"messages": messages}, user_index=request.user_index + 1)


def with_one_system_message(body: Json) -> Json:
    """Join the opening ones. A later one stays in its place, or it would spoil the cached start."""
    given = [*map(_with_documents_as_text, body["messages"])]
    opening = [*takewhile(is_system, given)]
    messages = opening[:1]
    if opening[1:]:
        messages = [{"role": "system", "content": "\n\n".join(map(text_of, opening))}]
    waiting: list[str] = []
    for message in given[len(opening) :]:
        if not is_system(message):
            messages.append(message)
        else:
            waiting.append(_as_a_reminder(text_of(message)))
        role = messages[-1].get("role")
        if waiting and role in ("user", "tool"):
            # Before the person's words, which may be a step's prompt.
            add = wire.with_prepended_text if role == "user" else wire.with_appended_text
            messages[-1], waiting = add(messages[-1], "\n\n".join(waiting)), []
    if waiting:
        messages.append({"role": "user", "content": "\n\n".join(waiting)})
    return body | {"messages": messages}


def without_old_images(body: Json) -> Json | None:
    """A line for each image but those that the person has just sent. None if there is none."""
    messages = chat.objects_in(body.get("messages"))
    is_typed = all(message.get("role") != "tool" for message in messages[-2:])
    old = messages[:-1] if is_typed else messages
    changed = [*map(_without_images, old), *messages[len(old) :]]
    return None if changed == messages else body | {"messages": changed}


def with_files_as_text(body: Json) -> Json | None:
    """Text for each part that is neither text nor an image. None if there is none."""
    messages = chat.objects_in(body.get("messages"))
    kinds = [part.get("type") for message in messages for part in _parts_of(message)]
    if all(kind in ("text", "image_url") for kind in kinds):
        return None
    return body | {"messages": [*map(_as_text, messages)]}


def is_system(message: Json) -> bool:
    return message.get("role") in ("system", "developer")


def _with_documents_as_text(message: Json) -> Json:
    return _as_text(message) if any(map(wire.is_document, _parts_of(message))) else message


def _as_text(message: Json) -> Json:
    parts = [*map(stand_ins.for_part, _parts_of(message))]
    return message | {"content": adapter.content_of(parts)} if parts else message


def _parts_of(message: Json) -> list[Json]:
    return chat.objects_in(message.get("content"))


def _as_a_reminder(text: str) -> str:
    if text.lstrip().startswith(REMINDER_TAG):
        return text
    return f"{REMINDER_TAG}\n{text}\n{REMINDER_TAG.replace('<', '</')}"


def _without_images(message: Json) -> Json:
    parts = _parts_of(message)
    if not any(part.get("type") == "image_url" for part in parts):
        return message
    texts = (stand_ins.IMAGE if p.get("type") == "image_url" else p.get("text", "") for p in parts)
    return message | {"content": "\n".join(map(str, texts))}
