"""A request's messages and tools, and a response's tool calls, in pydantic-ai's types."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pydantic_ai import messages as wire
from pydantic_ai.tools import ToolDefinition

from think_different.harness.model import Message, Reply, Request, ToolRound
from think_different.harness.tools import ToolCall


def tools_of(request: Request) -> list[ToolDefinition]:
    return [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=dict(tool.parameters),
            strict=tool.strict,
        )
        for tool in request.tools
    ]


def history_of(request: Request, *, marks_cache: bool) -> list[wire.ModelMessage]:
    history = [_message(message) for message in request.messages]
    if request.shared and marks_cache:
        history[-1] = wire.ModelRequest([wire.UserPromptPart([*_cached_blocks(request)])])
    for index in sorted(request.rounds_after, reverse=True):
        rounds = request.rounds_after[index]
        history[index + 1 : index + 1] = [message for each in rounds for message in _round(each)]
    return history + [message for each in request.rounds for message in _round(each)]


def with_tool_calls(reply: Reply, response: wire.ModelResponse) -> Reply:
    """Add a response's tool calls. The response itself is kept, since it holds their signatures."""
    calls = [
        ToolCall(part.tool_call_id, part.tool_name, part.args_as_json_str())
        for part in response.tool_calls
    ]
    native = wire.ModelMessagesTypeAdapter.dump_json([response]).decode() if calls else None
    return reply.with_tool_calls(calls, native)


def _cached_blocks(request: Request) -> Iterator[wire.UserContent]:
    """Send each shared block apart, since a cache is found again only where a block ends."""
    last = request.messages[-1]
    yield from _images(last)
    for start, end in pairwise((0, *request.shared)):
        yield last.content[start:end]
        if end in (request.shared[0], request.shared[-1]):
            yield wire.CachePoint()
    yield last.content[request.shared[-1] :]


def _round(round_: ToolRound) -> Iterator[wire.ModelMessage]:
    reply = round_.reply
    text = [wire.TextPart(reply.text)] if reply.text.strip() else []
    calls = [wire.ToolCallPart(c.name, c.values or {}, c.id) for c in reply.tool_calls]
    yield _signed(reply, text) or wire.ModelResponse([*text, *calls])
    yield wire.ModelRequest(
        [
            wire.ToolReturnPart(call.name, result.text, call.id)
            for call, result in zip(reply.tool_calls, round_.results, strict=True)
        ]
    )


def _signed(reply: Reply, text: list[wire.TextPart]) -> wire.ModelResponse | None:
    """The response as its provider gave it. A proxy's client sends it, so it may be anything."""
    try:
        [response] = wire.ModelMessagesTypeAdapter.validate_json(reply.native or "")
    except ValueError:  # There is none, or another backend wrote it.
        return None
    if not isinstance(response, wire.ModelResponse):
        return None
    if [part.tool_call_id for part in response.tool_calls] != [
        call.id for call in reply.tool_calls
    ]:
        return None
    kinds = (wire.ThinkingPart, wire.TextPart, wire.ToolCallPart)
    parts = [part for part in response.parts if isinstance(part, kinds)]
    if (response.text or "").split() != reply.text.split():
        thinking = [part for part in parts if isinstance(part, wire.ThinkingPart)]
        parts = [*thinking, *text, *response.tool_calls]
    return replace(response, parts=parts)


def _message(message: Message) -> wire.ModelMessage:
    if message.role == "assistant":
        return wire.ModelResponse([wire.TextPart(message.content)])
    if message.role == "system":
        return wire.ModelRequest([wire.SystemPromptPart(message.content)])
    content = [*_images(message), message.content] if message.images else message.content
    return wire.ModelRequest([wire.UserPromptPart(content)])


def _images(message: Message) -> list[wire.UserContent]:
    return [wire.BinaryContent(b64decode(i.data), media_type=i.media_type) for i in message.images]
