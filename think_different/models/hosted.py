"""One streamed call to a hosted provider, through pydantic-ai. Slow to import."""

import asyncio
from base64 import b64decode
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace

from pydantic_ai import exceptions
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from think_different.harness.model import Delta, Finish, Message, Reply, Request
from think_different.models import OnStatus, chat, counting, faults
from think_different.models.connection import Connection
from think_different.models.faults import CallError, Patience
from think_different.models.schema import as_lines, schema_for


@dataclass
class _Attempt:
    """What one request produced, up to the fault that ended it, if any."""

    deltas: list[Delta] = field(default_factory=list)
    response: wire.ModelResponse | None = None
    fault: CallError | None = None
    is_refused: bool = False


@dataclass(frozen=True, slots=True)
class Hosted:
    """`refused` holds the parameters that this model has turned down, and grows as it does."""

    connection: Connection
    on_status: OnStatus
    refused: set[tuple[str, str]]

    async def call(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        connection, target = self.connection, self.connection.target
        patience = Patience(target, self.on_status)
        while True:
            # Fixed for this attempt, since calls in flight learn of the same refusal one by one.
            optional = _optional_parameters(connection, request) - {p for _, p in self.refused}
            # JSON is not shown as it comes: the harness shows the lines that are made from it.
            is_json = "response_format" in optional
            attempt = await _stream(connection, request, optional, None if is_json else on_delta)
            fault = attempt.fault
            if fault is None or (attempt.deltas and fault.is_cut_off):
                reply = _reply(request, attempt)
                return replace(reply, text=as_lines(reply.text, request)) if is_json else reply
            # What has been shown cannot be taken back, so only a silent attempt is repeated.
            if attempt.deltas:
                break
            if named := {(target.name, each) for each in optional if fault.refuses(each)}:
                self.refused.update(named)
            elif not await patience.waits_out(fault):
                break
        # Not chained: the client's exception may quote a key.
        raise faults.explained(fault, target) from None

    async def aclose(self) -> None:
        # A provider closes its pool when its last user leaves.
        async with self.connection.model:
            pass


def _optional_parameters(connection: Connection, request: Request) -> set[str]:
    can_enforce = connection.model.profile.get("supports_json_schema_output", False)
    wanted = {
        "temperature": counting.temperature_for(connection.target.name, request) is not None,
        "response_format": can_enforce and schema_for(request) is not None,
    }
    return {parameter for parameter, is_wanted in wanted.items() if is_wanted}


def _settings(connection: Connection, request: Request, optional: Set[str]) -> ModelSettings:
    settings = connection.settings.copy()
    if request.temperature is not None and "temperature" in optional:
        settings["temperature"] = request.temperature
    if request.max_tokens is not None:
        settings["max_tokens"] = request.max_tokens
    if request.effort:
        settings["thinking"] = request.effort
    if request.shared:
        # What follows the shared block is never sent again, so it is not worth writing.
        settings["cache"] = {"messages": False}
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
    if request.shared:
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
            asyncio.timeout(connection.timeout) as stall,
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
                stall.reschedule(loop.time() + connection.timeout)
    except Exception as error:  # a malformed reply can raise anything inside an SDK
        if in_listener:
            raise
        attempt.is_refused = isinstance(error, exceptions.ContentFilterError)
        attempt.fault = None if attempt.is_refused else _fault_of(error)
    attempt.response = stream.get() if stream else None
    # A stream that ends early may just name no reason.
    if not (attempt.fault or attempt.is_refused or _reason(attempt.response)):
        attempt.fault = CallError("dropped")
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


def _fault_of(error: Exception) -> CallError:
    kind: faults.Kind = "unreadable"
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 0
    passing = exceptions.ModelRateLimitError | exceptions.ModelServerError
    is_api = isinstance(error, exceptions.ModelAPIError)
    if is_api and getattr(error, "in_stream", False):
        kind = (
            "busy" if isinstance(error, passing | exceptions.ModelUnavailableError) else "reported"
        )
    elif status:
        kind = "status"
    elif isinstance(error, exceptions.ModelConnectionError) and error.phase == "connect":
        kind = "unreachable"
    elif isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
        kind = "stalled"
    elif isinstance(error, exceptions.ModelConnectionError):
        kind = "dropped"
    return CallError(
        kind,
        getattr(error, "body", None) or ("" if status else faults.words_of(error)),
        status,
        getattr(error, "retry_after", None),
        isinstance(error, exceptions.ModelContextWindowExceededError),
        isinstance(error, exceptions.ModelQuotaExceededError),
    )


def _reason(response: wire.ModelResponse | None) -> str:
    """A reason that the library does not know, such as `eos`, is only in the details."""
    details = (response and response.provider_details) or {}
    reasons = (response and response.finish_reason, details.get("finish_reason"))
    return " ".join(map(str, filter(None, [*reasons, "refusal" * bool(details.get("refusal"))])))


def _reply(request: Request, attempt: _Attempt) -> Reply:
    reason, response = _reason(attempt.response), attempt.response or wire.ModelResponse([])
    finish: Finish = "refused" if attempt.is_refused else chat.finish_of(reason or "error")
    used, prompts = response.usage, (message.content for message in request.messages)
    counts = used.input_tokens, used.output_tokens, used.cache_read_tokens
    reply = counting.reply_of(attempt.deltas, finish, prompts, *counts)
    is_measured = used.input_tokens and used.output_tokens and finish != "broken"
    return replace(reply, cost=_cost(response) if is_measured else None)


def _cost(response: wire.ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None
