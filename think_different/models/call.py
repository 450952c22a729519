"""One streamed call through pydantic-ai, with its retries. Slow to import."""

import asyncio
import random
from base64 import b64decode
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import ModelConnectionError
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from think_different.harness.model import Delta, Message, Reply, Request
from think_different.locales import models as texts
from think_different.models import OnStatus, faults
from think_different.models.connection import Connection
from think_different.models.schema import as_lines, schema_for

RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 20.0
# Long, because a reasoning model or a CPU reading a long prompt is silent for minutes.
STALL_SECONDS = 300.0
BYTES_PER_TOKEN = 4


@dataclass
class _Attempt:
    """What one request produced, up to the fault that ended it, if any."""

    deltas: list[Delta] = field(default_factory=list)
    response: wire.ModelResponse | None = None
    fault: Exception | None = None


async def call(
    connection: Connection,
    request: Request,
    on_delta: Callable[[Delta], None],
    on_status: OnStatus,
    refused: set[str],
) -> Reply:
    """`refused` holds the parameters that this model has turned down, and grows as it does."""
    target = connection.target
    retries = 0
    while True:
        # Fixed for this attempt, since calls in flight learn of the same refusal one by one.
        optional = _optional_parameters(connection, request) - refused
        # JSON is not shown as it comes: the harness shows the lines that are made from it.
        is_json = "response_format" in optional
        attempt = await _stream(connection, request, optional, None if is_json else on_delta)
        fault = attempt.fault
        if fault is None or (attempt.deltas and faults.is_cut_off(fault)):
            reply = _reply(connection, request, attempt)
            return replace(reply, text=as_lines(reply.text, request)) if is_json else reply
        # What has been shown cannot be taken back, so only a silent attempt is repeated.
        if attempt.deltas:
            break
        if named := {parameter for parameter in optional if faults.refuses(fault, parameter)}:
            refused |= named
            continue
        backoff = FIRST_WAIT_SECONDS * 2**retries * random.uniform(0.75, 1.25)
        wait = faults.retry_after(fault) or backoff
        if retries == RETRIES or wait > LONGEST_WAIT_SECONDS or not faults.is_transient(fault):
            break
        retries += 1
        on_status(texts.RETRYING.format(model=target.label, seconds=wait), None)
        await asyncio.sleep(wait)
    # Not chained: the client's exception may quote a key.
    raise faults.call_error(fault, target) from None


def _optional_parameters(connection: Connection, request: Request) -> set[str]:
    is_server = connection.target.endpoint is not None
    can_enforce = connection.model.profile.get("supports_json_schema_output", False)
    wanted = {
        "temperature": request.temperature is not None,
        "max_tokens": is_server and request.max_tokens is not None,
        "stream_options": is_server,
        "response_format": can_enforce and schema_for(request) is not None,
    }
    return {parameter for parameter, is_wanted in wanted.items() if is_wanted}


def _settings(connection: Connection, request: Request, optional: Set[str]) -> ModelSettings:
    settings = connection.settings.copy()
    if request.temperature is not None and "temperature" in optional:
        settings["temperature"] = request.temperature
    # The library sends this setting as `max_completion_tokens`, which some servers ignore.
    if request.max_tokens is not None and "max_tokens" not in optional:
        settings["max_tokens"] = request.max_tokens
    if request.effort and not connection.target.endpoint:
        settings["thinking"] = request.effort
    if request.shared and "cache" in settings:
        # What follows the shared block is never sent again, so it is not worth writing.
        settings["cache"] = {"messages": False}
    if connection.target.endpoint:
        from openai import omit

        body: dict[str, object] = {} if "stream_options" in optional else {"stream_options": omit}
        if "max_tokens" in optional:
            body["max_tokens"] = request.max_tokens
        if request.effort:
            body["reasoning_effort"] = request.effort
        settings["extra_body"] = body
    return settings


async def _stream(
    connection: Connection,
    request: Request,
    optional: Set[str],
    on_delta: Callable[[Delta], None] | None,
) -> _Attempt:
    attempt = _Attempt()
    loop = asyncio.get_running_loop()
    settings = _settings(connection, request, optional)
    history = _history(request.messages)
    if request.shared and not connection.target.endpoint:
        prompt, cut = request.messages[-1].content, request.shared
        blocks: list[wire.UserContent] = [
            *_images(request.messages[-1]),
            prompt[:cut],
            wire.CachePoint(),
            prompt[cut:],
        ]
        history[-1] = wire.ModelRequest([wire.UserPromptPart(blocks)])
    parameters = ModelRequestParameters()
    if "response_format" in optional:
        shape = OutputObjectDefinition(schema_for(request) or {}, "repair", strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=shape)
    stream = None
    in_listener = False
    try:
        async with (
            asyncio.timeout(STALL_SECONDS) as stall,
            model_request_stream(
                connection.model,
                history,
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            ) as stream,
        ):
            async for event in stream:
                if (delta := _delta(event)) and delta.text:
                    attempt.deltas.append(delta)
                    in_listener = True
                    if on_delta:
                        on_delta(delta)
                    in_listener = False
                stall.reschedule(loop.time() + STALL_SECONDS)
    except Exception as error:  # a malformed reply can raise anything inside an SDK
        if in_listener:
            raise
        attempt.fault = error
    attempt.response = stream.get() if stream else None
    # A Chat Completions stream raises when it ends early. The others just name no reason.
    if not (attempt.fault or connection.target.endpoint or _has_finished(attempt.response)):
        attempt.fault = ModelConnectionError(connection.target.name, "", phase="read")
    return attempt


def _history(messages: Iterable[Message]) -> list[wire.ModelMessage]:
    history: list[wire.ModelMessage] = []
    for message in messages:
        if message.role == "assistant":
            history.append(wire.ModelResponse([wire.TextPart(message.content)]))
        elif message.role == "system":
            history.append(wire.ModelRequest([wire.SystemPromptPart(message.content)]))
        else:
            content = [*_images(message), message.content] if message.images else message.content
            history.append(wire.ModelRequest([wire.UserPromptPart(content)]))
    return history


def _images(message: Message) -> list[wire.UserContent]:
    return [wire.BinaryContent(b64decode(i.data), media_type=i.media_type) for i in message.images]


def _delta(event: wire.ModelResponseStreamEvent) -> Delta | None:
    match event:
        case wire.PartStartEvent(part=wire.TextPart(content=text)):
            return Delta("text", text)
        case wire.PartDeltaEvent(delta=wire.TextPartDelta(content_delta=text)):
            return Delta("text", text)
        case wire.PartStartEvent(part=wire.ThinkingPart(content=reasoning)):
            return Delta("reasoning", reasoning)
        case wire.PartDeltaEvent(delta=wire.ThinkingPartDelta(content_delta=str(reasoning))):
            return Delta("reasoning", reasoning)
    return None


def _has_finished(response: wire.ModelResponse | None) -> bool:
    """A reason that the library does not know, such as `eos`, is only in the details."""
    if response is None:
        return False
    return bool(response.finish_reason or (response.provider_details or {}).get("finish_reason"))


def _finish(attempt: _Attempt) -> Literal["stop", "cut", "broken"]:
    reason = attempt.response.finish_reason if attempt.response else None
    if reason in ("length", "content_filter"):
        return "cut"
    if reason == "error" or (attempt.fault and not _has_finished(attempt.response)):
        return "broken"
    return "stop"


def _reply(connection: Connection, request: Request, attempt: _Attempt) -> Reply:
    text = "".join(delta.text for delta in attempt.deltas if delta.kind == "text")
    reasoning = "".join(delta.text for delta in attempt.deltas if delta.kind == "reasoning")
    finish = _finish(attempt)
    response = attempt.response or wire.ModelResponse([])
    read, written = response.usage.input_tokens, response.usage.output_tokens
    # The count of a broken stream is the one sent at its start.
    is_measured = read > 0 and written > 0 and finish != "broken"
    if not is_measured:
        read = read or _estimate_tokens(message.content for message in request.messages)
        if not written or finish == "broken":
            written = max(written, _estimate_tokens((text, reasoning)))
    cost = _cost(response) if is_measured and not connection.target.endpoint else None
    cached = response.usage.cache_read_tokens
    return Reply(text, reasoning, finish, read, written, cost, cached_tokens=cached)


def _estimate_tokens(contents: Iterable[str]) -> int:
    """By bytes, so that Chinese, at about a token a character, is not counted far too low."""
    size = sum(len(content.encode(errors="replace")) for content in contents)
    return -(-size // BYTES_PER_TOKEN)


def _cost(response: wire.ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None
