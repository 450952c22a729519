"""The client for pydantic-ai's models: a hosted provider, or a caller's object. Slow to import."""

import asyncio
import json
import re
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from think_different.config import NamedModel
from think_different.harness.model import Delta, Finish, Reply, Request
from think_different.models import Capabilities, chat, counting, faults, hosted_messages
from think_different.models.connection import connect
from think_different.models.faults import CallError, CallTarget
from think_different.models.policy import LONGEST_WAIT_SECONDS, RetryPolicy, temperature_for
from think_different.models.schema import ReplySchema

# pydantic-ai's settings for the policy's optional parameters.
_OPTIONAL_SETTINGS = {"temperature": "temperature", "reasoning_effort": "thinking"}
_ANTHROPIC_WITHOUT_TEMPERATURE = "2026-10-21"  # the first such version of its API
_DICT_FIELD = re.compile(r'"additionalProperties": (?:true|\{)')


class HostedClient:
    """Calls a pydantic-ai model. A caller's own object is never changed or closed."""

    def __init__(self, named: NamedModel, policy: RetryPolicy) -> None:
        self._named = named
        self._policy = policy
        if named.instance is None:
            self._model, self.target = connect(named)
        else:
            self._model = cast(Model, named.instance)
            clients = [getattr(member, "client", None) for member in _members(self._model)]
            keys = [getattr(client, "api_key", None) for client in clients]
            self.target = CallTarget(
                named.model, secrets=[key for key in keys if isinstance(key, str)]
            )
        self._members = members = _members(self._model)
        profiles = [member.profile for member in members]
        # A profile claims images unless the model is known to read none.
        may_read_images = any(profile.get("supports_image_input", True) for profile in profiles)
        self.capabilities = Capabilities(
            tools=all(profile.get("supports_tools", True) for profile in profiles),
            images=None if may_read_images else False,
            schema=all(profile.get("supports_json_schema_output") for profile in profiles),
            context_tokens=self._model.context_window,
        )
        # Without a provider the model is Python code, such as a `FunctionModel`.
        self._has_provider = named.instance is None or all(member.provider for member in members)
        self._can_stream = all(getattr(member, "stream_function", True) for member in members)

    async def aclose(self) -> None:
        if self._named.instance is None:
            # A provider closes its pool when its last user leaves.
            async with self._model:
                pass

    async def call(
        self, request: Request, schema: ReplySchema | None, on_delta: Callable[[Delta], None]
    ) -> Reply:
        settings = self._settings(request)
        output = self._output_object(schema) if schema else None
        optional = {name for name, setting in _OPTIONAL_SETTINGS.items() if setting in settings}
        if output:
            optional.add("response_format")

        async def attempt(left_out: Set[str]) -> Reply:
            dropped = {_OPTIONAL_SETTINGS.get(name) for name in left_out}
            kept = {key: value for key, value in settings.items() if key not in dropped}
            if request.on_left_out:
                for name in self._not_taken(request, kept.keys()):
                    request.on_left_out(name)
            parameters = ModelRequestParameters(function_tools=hosted_messages.tools_of(request))
            if output and "response_format" not in left_out:
                parameters = replace(parameters, output_mode="native", output_object=output)
            return await self._attempt(request, kept, parameters, on_delta)

        wait = request.longest_wait or LONGEST_WAIT_SECONDS
        return await self._policy.call(attempt, self.target, optional, wait)

    def _not_taken(self, request: Request, sent: Set[str]) -> list[str]:
        """The request's settings that we leave out, or that the library drops without a word."""
        names = [str(name) for name in self._model.unsupported_settings if name in request.settings]
        if not all(_takes_temperature(member, request) for member in self._members):
            names += [name for name in ("top_p", "top_k") if name in request.settings]
        if request.temperature is not None and "temperature" not in sent:
            names.append("temperature")
        may_think = all(member.profile.get("supports_thinking") for member in self._members)
        if request.effort and not (may_think and "thinking" in sent):
            names.append("reasoning_effort")
        return names

    def _settings(self, request: Request) -> dict[str, Any]:
        """A request's settings: the user's options, then the model's own, then our defaults."""
        settings: dict[str, Any] = {}
        if self._has_provider:
            # What follows the shared blocks is sent again only with a tool's result.
            cache = {"messages": False} if request.shared and not request.tools else True
            settings = {"cache": cache, "framing_announcement": "never", "max_retries": 0}
        # Otherwise OpenAI keeps each prompt, with its files. Other servers may refuse the field.
        if any(member.system in ("openai", "azure") for member in self._members):
            settings["openai_store"] = False
        temperature = temperature_for(self.target.name, request)
        if temperature is not None and all(_takes_temperature(m, request) for m in self._members):
            settings["temperature"] = temperature
        for model in (self._model, *self._members):
            for key in (*(model.settings or ()), *model.unsupported_settings):
                settings.pop(key, None)
        options = {
            **request.settings,
            "max_tokens": request.max_tokens,
            "thinking": request.effort,
            "extra_headers": dict(self._named.headers) or None,
        }
        return settings | {key: value for key, value in options.items() if value is not None}

    def _output_object(self, schema: ReplySchema) -> OutputObjectDefinition | None:
        # Anthropic has only a strict mode, which would force every dict field to be empty.
        strict_only = any(member.system == "anthropic" for member in self._members)
        has_dict_field = _DICT_FIELD.search(json.dumps(schema.json_schema))
        if not schema.is_object or (strict_only and has_dict_field):
            return None
        strict = schema.is_repair or strict_only
        return OutputObjectDefinition(schema.json_schema, schema.name, strict=strict)

    async def _attempt(
        self,
        request: Request,
        settings: dict[str, Any],
        parameters: ModelRequestParameters,
        on_delta: Callable[[Delta], None],
    ) -> Reply:
        history = hosted_messages.history_of(request, marks_cache="cache" in settings)
        output = _ResponseAccumulator(on_delta)
        fault = None
        try:
            await self._send(output, history, cast(ModelSettings, settings), parameters)
        except Exception as error:  # a malformed reply can raise anything inside an SDK
            if output.listener_failed:
                raise
            if isinstance(error, exceptions.ContentFilterError):
                return output.reply(request, "refused")
            fault = _to_call_error(error)
        reason = output.finish_reason()
        if fault is None and (reason or not self._has_provider):
            return output.reply(request, chat.finish_of(reason))
        # A provider's stream that ends early may just name no reason.
        fault = fault or CallError("dropped")
        if output.deltas and fault.is_cut_off:
            return output.reply(request, chat.finish_of(reason or "error"))
        fault.follows_output = bool(output.deltas)
        raise fault

    async def _send(
        self,
        output: "_ResponseAccumulator",
        history: list[wire.ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
    ) -> None:
        options: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": parameters,
            "instrument": False,
        }
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(self._named.timeout) as stall:
            if self._can_stream:
                stream = None
                try:
                    async with model_request_stream(self._model, history, **options) as stream:
                        async for event in stream:
                            output.add(event)
                            stall.reschedule(loop.time() + self._named.timeout)
                    return
                except NotImplementedError:  # what a model with no `request_stream` raises
                    if stream:
                        raise
                finally:
                    if stream:
                        output.response = stream.get()
            output.response = await model_request(self._model, history, **options)
            for index, part in enumerate(output.response.parts):
                output.add(wire.PartStartEvent(index=index, part=part))


class _ResponseAccumulator:
    """What one attempt has received. It passes each piece on to a listener."""

    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        self._on_delta = on_delta
        self.deltas: list[Delta] = []
        self.response = wire.ModelResponse([])
        self.listener_failed = False

    def add(self, event: wire.ModelResponseStreamEvent) -> None:
        if (delta := _delta(event)) and delta.text:
            self.deltas.append(delta)
            try:
                self._on_delta(delta)
            except Exception:
                self.listener_failed = True
                raise

    def finish_reason(self) -> str:
        """The finish reasons, joined. One unknown to the library is only in the details."""
        details = self.response.provider_details or {}
        reasons = [self.response.finish_reason, details.get("finish_reason")]
        if details.get("refusal"):
            reasons.append("refusal")
        return " ".join(str(reason) for reason in reasons if reason)

    def reply(self, request: Request, finish: Finish) -> Reply:
        usage = self.response.usage
        prompts = (message.content for message in request.messages)
        counts = usage.input_tokens, usage.output_tokens, usage.cache_read_tokens
        reply = counting.build_reply(self.deltas, finish, prompts, *counts)
        if request.tools:
            reply = hosted_messages.with_tool_calls(reply, self.response)
        if usage.input_tokens and usage.output_tokens and finish != "broken":
            with suppress(LookupError, ValueError):  # the model has no listed price
                return replace(reply, cost=float(self.response.cost().total_price))
        return reply


def _members(model: Model) -> list[Model]:
    """The models that do the work, inside any wrappers and fallbacks."""
    if isinstance(model, WrapperModel):
        return _members(model.wrapped)
    if isinstance(model, FallbackModel):
        return [member for candidate in model.models for member in _members(candidate)]
    return [model]


def _takes_temperature(model: Model, request: Request) -> bool:
    """False where the library would drop a temperature with a warning."""
    profile = model.profile
    if profile.get("openai_supports_reasoning"):
        return not (request.effort or profile.get("thinking_enabled_by_default"))
    headers = getattr(getattr(model, "client", None), "default_headers", {})
    return str(headers.get("anthropic-version", "")) < _ANTHROPIC_WITHOUT_TEMPERATURE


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


def _to_call_error(error: Exception) -> CallError:
    if isinstance(error, exceptions.FallbackExceptionGroup):
        return _to_call_error(error.exceptions[-1])
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 0
    return CallError(
        _fault_kind(error),
        getattr(error, "body", None) or ("" if status else faults.error_text(error)),
        status,
        getattr(error, "retry_after", None),
        isinstance(error, exceptions.ModelContextWindowExceededError),
        isinstance(error, exceptions.ModelQuotaExceededError),
    )


def _fault_kind(error: Exception) -> faults.FaultKind:
    if isinstance(error, exceptions.ModelAPIError) and getattr(error, "in_stream", False):
        busy = exceptions.ModelRateLimitError | exceptions.ModelServerError
        is_busy = isinstance(error, busy | exceptions.ModelUnavailableError)
        return "busy" if is_busy else "reported"
    match error:
        case exceptions.ModelHTTPError():
            return "status"
        case exceptions.ModelConnectionError(phase="connect"):
            return "unreachable"
        case TimeoutError() | exceptions.ModelTimeoutError():
            return "stalled"
        case exceptions.ModelConnectionError():
            return "dropped"
        case RuntimeError() if "loop" in str(error):
            # A caller's client kept a connection from another event loop, and has now let it go.
            return "dropped"
        case exceptions.UserError() | exceptions.ModelRequestRejectedError() | ValueError():
            return "unsupported"
    return "unreadable"
