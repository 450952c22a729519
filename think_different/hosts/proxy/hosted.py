"""A hosted provider as the upstream: a Chat Completions request goes through the model layer."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from think_different.errors import ImageRefusedError, ThinkError
from think_different.harness import prompts
from think_different.harness.attachments import Image
from think_different.harness.model import Delta, Message, Reply, Request, ToolRound
from think_different.harness.tools import Tool, ToolCall, ToolResult
from think_different.hosts.proxy import adapter, outgoing, stand_ins, wire
from think_different.hosts.proxy.reading import ClientRequest
from think_different.hosts.proxy.relay import ChunkEditor
from think_different.hosts.proxy.wire import CompletionWriter, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json
from think_different.models.router import ModelRouter
from think_different.text import valid_unicode

_SETTINGS = (
    *("top_p", "top_k", "seed", "presence_penalty", "frequency_penalty", "logit_bias"),
    "parallel_tool_calls",
)
_READ = {
    *("model", "messages", "stream", "stream_options", "n", "max_tokens", "max_completion_tokens"),
    *("temperature", "reasoning_effort", "tools", "tool_choice", "response_format", "stop"),
    *_SETTINGS,
}
_FINISH_REASONS = {"cut": "length", "refused": "content_filter"}
_NATIVE = "think_different"


async def relay(model: ModelRouter, body: Json, editor: ChunkEditor | None) -> ResponseStream:
    """Make one call, and write its reply as the upstream of a forwarding proxy would."""
    writer = CompletionWriter(body)
    deltas: asyncio.Queue[Delta | None] = asyncio.Queue()
    left_out = adapter.unread_fields(body, _READ)

    def as_request(body: Json) -> Request:
        wait = wire.LONGEST_WAIT_TO_RELAY
        return replace(request_of(body), on_left_out=left_out.append, longest_wait=wait)

    calling = asyncio.create_task(_complete(model, body, as_request, deltas.put_nowait))
    calling.add_done_callback(lambda _: deltas.put_nowait(None))
    opening: Json = {"role": "assistant"}

    def edited(data: Json) -> Json:
        if editor:
            editor.apply(data)
        return data

    try:
        while writer.streams and (delta := await wire.next_or_idle(deltas, is_begun=not opening)):
            if opening:
                yield wire.STREAM_HEAD
            text = {} if delta is wire.IDLE else _as_message(delta)
            yield wire.event(edited(writer.chunk_data(opening | text)))
            opening = {}
        reply = await calling
    except ThinkError as error:
        raise HttpError.from_model(error) from None
    finally:
        calling.cancel()
        await asyncio.wait([calling])
    if reply.finish == "broken":
        raise HttpError.of(502, words.BROKE_OFF)
    calls = {"tool_calls": [*_tool_calls(reply)]} if reply.tool_calls else {}
    finish = _FINISH_REASONS.get(reply.finish, "tool_calls" if calls else "stop")
    usage = wire.usage(reply.input_tokens, reply.output_tokens, reply.cached_tokens)
    named = {"think_different": {"left_out": [*dict.fromkeys(left_out)]}} if left_out else {}
    more = {"usage": usage} | named
    if not writer.streams:
        reasoning = {"reasoning_content": reply.reasoning} if reply.reasoning else {}
        message = {"content": reply.text} | reasoning | calls
        yield wire.JSON_HEAD
        yield chat.encode_json(edited(writer.whole_data(message, finish) | more))
        return
    if opening:
        yield wire.STREAM_HEAD
    last = [writer.chunk_data(opening | calls), writer.chunk_data({}, finish) | more]
    yield b"".join(wire.event(edited(data)) for data in last) + wire.DONE


@dataclass(frozen=True, slots=True)
class StepModel:
    """A `Model` that gives each step the client's conversation, with its tool calls as text."""

    model: ModelRouter
    client_request: ClientRequest

    @property
    def name(self) -> str:
        return self.model.name

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        prompt = request.messages[-1].content

        def for_the_step(body: Json) -> Request:
            theirs = request_of(body | {"tools": None})
            # What came before the prompt would move the cache's marks.
            shared = request.shared if theirs.messages[-1].content == prompt else ()
            limits: dict[str, Any] = {"max_tokens": theirs.max_tokens, "effort": theirs.effort}
            limits["settings"] = theirs.settings
            if request.temperature is None:
                limits["temperature"] = theirs.temperature
            return replace(request, messages=theirs.messages, shared=shared, **limits)

        return await _complete(
            self.model, self.client_request.for_a_step(prompt), for_the_step, on_delta
        )

    async def aclose(self) -> None:
        """Do nothing: the connections belong to the proxy."""


async def _complete(
    model: ModelRouter,
    body: Json,
    convert: Callable[[Json], Request],
    on_delta: Callable[[Delta], None],
) -> Reply:
    body = outgoing.with_one_system_message(body)
    try:
        return await model.complete(convert(body), on_delta)
    except ImageRefusedError:
        if not (plainer := outgoing.without_old_images(body)):
            raise
    return await model.complete(convert(plainer), on_delta)


def request_of(body: Json) -> Request:
    """A request for the model layer. With no tools, earlier tool calls are told as text."""
    if body.get("n") not in (None, 1):
        raise adapter.cannot_serve("n", words.ONE_CHOICE)
    tools = tuple(map(_tool, chat.objects_in(body.get("tools"))))
    messages, rounds = _conversation(body["messages"], as_text=not tools)
    shape = chat.as_object(body.get("response_format"))
    schema = chat.as_object(shape.get("json_schema")).get("schema")
    if shape.get("type") in ("json_schema", "json_object") and messages:
        # Not every provider holds a reply to a schema, and none here to plain JSON.
        instruction = prompts.output_instruction(chat.as_object(schema) or {"type": "object"})
        last = max((n for n, m in enumerate(messages) if m.role != "assistant"), default=-1)
        messages[last] = replace(
            messages[last], content=f"{messages[last].content}\n\n{instruction}"
        )
    stop, effort = body.get("stop"), body.get("reasoning_effort")
    settings = {key: body.get(key) for key in _SETTINGS} | {
        "stop_sequences": [stop] if isinstance(stop, str) else stop,
        "tool_choice": _tool_choice(body.get("tool_choice")) if tools else None,
    }
    return Request(
        tuple(messages),
        body.get("max_completion_tokens") or body.get("max_tokens"),
        body.get("temperature"),
        None if effort == "none" else effort,
        tools=tools,
        rounds_after=rounds,
        schema=chat.as_object(schema) or None,
        settings=adapter.without_none(settings),
    )


def _conversation(
    given: list[Json], *, as_text: bool
) -> tuple[list[Message], dict[int, list[ToolRound]]]:
    """The messages, and the rounds of tool calls after each, by its index."""
    messages: list[Message] = []
    rounds: dict[int, list[ToolRound]] = {}
    for message, answers in _with_answers(given):
        role, calls = message.get("role"), [*map(_call, chat.objects_in(message.get("tool_calls")))]
        text, images = _content(message)
        if role == "tool":  # Its text goes with the call.
            messages += [Message("user", "A tool returned this image.", images)] if images else []
            continue
        if not calls:
            if text or images:
                kind: Any = role if role in ("system", "assistant") else "user"
                messages.append(Message(kind, text, images))
            continue
        results = [_content(answers.get(call.id, {}))[0] or "(No result.)" for call in calls]
        if as_text:
            told = (f"[Called {c.name} with {c.arguments}]" for c in calls)
            messages.append(Message("assistant", "\n".join(filter(None, [text, *told]))))
            returned = (f"[{c.name} returned:]\n{r}" for c, r in zip(calls, results, strict=True))
            messages.append(Message("user", "\n\n".join(returned)))
        else:
            reply = Reply(text, tool_calls=tuple(calls), native=_native(message))
            round_ = ToolRound(reply, results=tuple(ToolResult(listing=r) for r in results))
            rounds.setdefault(len(messages) - 1, []).append(round_)
    return messages, rounds


def _with_answers(given: list[Json]) -> list[tuple[Json, dict[str, Json]]]:
    """Each message, with the next result for each of its calls. Some servers use an id again."""
    results: dict[str, Json] = {}
    paired = []
    for message in reversed(given):
        if message.get("role") == "tool":
            results[str(message.get("tool_call_id"))] = message
        ids = [str(call.get("id")) for call in chat.objects_in(message.get("tool_calls"))]
        paired.append((message, {id_: results.pop(id_) for id_ in ids if id_ in results}))
    return paired[::-1]


def _content(message: Json) -> tuple[str, tuple[Image, ...]]:
    texts, images = [], []
    for part in adapter.blocks_of(message.get("content")):
        url = str(chat.as_object(part.get("image_url")).get("url", ""))
        inline = re.fullmatch(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/]*)={0,2}", url)
        if inline and len(inline[2]) % 4 != 1:
            images.append(Image(inline[1], inline[2] + "=" * (-len(inline[2]) % 4)))
        elif part.get("type") == "image_url":
            texts.append(f"[An image is left out here, as it is not whole and inline: {url[:200]}]")
        else:
            texts.append(stand_ins.for_part(part).get("text", ""))
    return valid_unicode("\n".join(map(str, texts))), tuple(images)


def _tool(tool: Json) -> Tool:
    if not (function := chat.as_object(tool.get("function"))).get("name"):
        raise adapter.cannot_serve(f"a tool of type {tool.get('type')}", words.ONLY_FUNCTIONS)
    parameters = chat.as_object(function.get("parameters")) or {"type": "object", "properties": {}}
    description = str(function.get("description") or "")
    # Left unset, the library would make it strict, and rewrite its schema.
    return Tool(str(function["name"]), description, parameters, strict=bool(function.get("strict")))


def _tool_choice(choice: object) -> object:
    if choice in (None, "auto", "none", "required"):
        return choice
    if name := chat.as_object(chat.as_object(choice).get("function")).get("name"):
        return [name]
    raise adapter.cannot_serve(f"tool_choice {choice}", words.ONLY_FUNCTIONS)


def _call(call: Json) -> ToolCall:
    function = chat.as_object(call.get("function"))
    arguments = function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(str(call.get("id")), str(function.get("name")), text)


def _native(message: Json) -> str | None:
    native = chat.as_object(message["tool_calls"][0].get("extra_content")).get(_NATIVE)
    return native if isinstance(native, str) else None


def _tool_calls(reply: Reply) -> Iterator[Json]:
    """The first also holds the provider's signatures, where Gemini's clients keep theirs."""
    for n, call in enumerate(reply.tool_calls):
        native = {"extra_content": {_NATIVE: reply.native}} if reply.native and not n else {}
        yield {"index": n} | adapter.tool_call(call.id, call.name, call.arguments) | native


def _as_message(delta: Delta) -> Json:
    return {"content" if delta.kind == "text" else "reasoning_content": delta.text}
