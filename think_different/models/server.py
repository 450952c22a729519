"""The one client for a Chat Completions server: for our own calls, and behind the proxy.

It speaks raw JSON, so that the proxy loses no field, and a reply in any server's dialect is read.
"""

import asyncio
import errno
import ipaddress
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence, Set
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import groupby

import httpx2

from think_different.config import NamedModel
from think_different.harness.model import Delta, Reply, Request
from think_different.models import Capabilities, chat, counting, faults, tool_calls
from think_different.models.chat import Json
from think_different.models.endpoint import Endpoint
from think_different.models.faults import CallError, CallTarget
from think_different.models.policy import OPTIONAL_PARAMETERS, RetryPolicy, temperature_for
from think_different.models.schema import ReplySchema

CONNECT_SECONDS = 10.0
# A listener spends far more on a delta than on its text, so a backlog this long is joined.
_BACKLOG = 32
_WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")
_OWN_HEADERS = {"accept": "text/event-stream, application/json", "user-agent": "think-different"}

Headers = Sequence[tuple[bytes, bytes]]
# Reading the certificates is most of the cost of a new pool.
_tls_context = cache(httpx2.create_ssl_context)


class ServerClient:
    """A connection pool to one Chat Completions server, for one event loop."""

    capabilities = Capabilities()

    def __init__(self, named: NamedModel, policy: RetryPolicy) -> None:
        self._endpoint = endpoint = Endpoint.parse(named.base_url or "")
        variables = (named.api_key_env or "api_key_env",)
        self.target = CallTarget(
            named.model, variables, endpoint, faults.header_secrets(named.headers)
        )
        self.authorization = endpoint.authorization(named.api_key_env)
        self._headers = named.headers
        self._policy = policy
        self._timeout = httpx2.Timeout(named.timeout, connect=CONNECT_SECONDS, pool=None)
        try:
            self._pool = httpx2.AsyncClient(
                verify=_tls_context() if endpoint.url.startswith("https") else False,
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32),
                trust_env=not _is_loopback(httpx2.URL(endpoint.url).host),
            )
        except Exception as error:  # such as a proxy or certificate variable that is wrong
            raise faults.setup_error(error, self.target, needs_key=False) from None

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def call(
        self, request: Request, schema: ReplySchema | None, on_delta: Callable[[Delta], None]
    ) -> Reply:
        fields: Json = {
            "model": self.target.name,
            "messages": [
                *map(chat.message_of, request.messages),
                *tool_calls.messages_of(request.rounds),
            ],
            "tools": [*map(tool_calls.definition_of, request.tools)] or None,
            "max_tokens": request.max_tokens,
            "temperature": temperature_for(self.target.name, request),
            "reasoning_effort": request.effort,
        }
        # OpenAI takes only an object at the top of a schema.
        if schema and (schema.is_object or not self._endpoint.is_openai):
            spec = {"name": schema.name, "schema": schema.json_schema, "strict": schema.is_repair}
            fields["response_format"] = {"type": "json_schema", "json_schema": spec}
        body = {key: value for key, value in fields.items() if value is not None}
        try:
            return await self.complete(body, on_delta)
        except CallError as fault:
            if fault.is_overflow and not fault.window:
                fault.window = await self._listed_window()
            raise

    async def _listed_window(self) -> int | None:
        """The model's context in tokens, if the server's list of models gives it."""
        with suppress(CallError, TimeoutError):
            async with asyncio.timeout(CONNECT_SECONDS):
                response = await self._send("models", None, ())
                async with _reading(response):
                    listed = chat.objects_in(chat.parse_object(await response.aread()).get("data"))
            entries = (entry for entry in listed if entry.get("id") == self.target.name)
            sizes = (entry.get(key) for entry in entries for key in _WINDOW_KEYS)
            return next((size for size in sizes if isinstance(size, int) and size > 0), None)
        return None

    async def complete(
        self,
        body: Json,
        on_delta: Callable[[Delta], None],
        headers: Headers = (),
        pace: Callable[[], Awaitable[object]] | None = None,
    ) -> Reply:
        """Stream one reply. `pace` is awaited between reads, to let a slow listener catch up."""
        body = body | {"stream": True, "stream_options": {"include_usage": True}}

        async def attempt(left_out: Set[str]) -> Reply:
            stream = StreamAccumulator()
            response = await self._send("chat/completions", self._prepare(body, left_out), headers)
            try:
                async with _reading(response):
                    async for batch in read(response):
                        for delta in stream.add(data for _, data in batch):
                            on_delta(delta)
                        if pace:
                            await pace()
            except CallError as fault:
                fault.follows_output = bool(stream.deltas)
                if not (stream.deltas and fault.is_cut_off):
                    raise
                stream.finish_reason = stream.finish_reason or "error"
            reply = stream.reply(body)
            if not body.get("tools"):
                return reply
            answered = sum(message.get("role") == "tool" for message in body["messages"])
            return stream.tool_calls.added_to(reply, answered)

        return await self._policy.call(attempt, self._target_of(body), _optional_in(body))

    @asynccontextmanager
    async def open(
        self, route: str, body: Json | None, headers: Headers, longest_wait: float
    ) -> AsyncIterator[httpx2.Response]:
        """Send a proxy client's request, and yield the response unread."""

        async def attempt(left_out: Set[str]) -> httpx2.Response:
            return await self._send(route, self._prepare(body, left_out) if body else body, headers)

        # The client depends on its own response format, so that is never left out.
        optional = _optional_in(body or {}) - {"response_format"}
        target = self._target_of(body or {})
        response = await self._policy.call(attempt, target, optional, longest_wait)
        async with _reading(response):
            yield response

    def _prepare(self, body: Json, left_out: Set[str]) -> Json:
        if self._endpoint.is_openai:
            # Otherwise it may keep each prompt, with its files.
            body = {"store": False} | body
        return _without(body, left_out) if left_out else body

    def _target_of(self, body: Json) -> CallTarget:
        """Behind the proxy, each request names its own model."""
        return replace(self.target, name=str(body.get("model")))

    async def _send(self, route: str, body: Json | None, headers: Headers) -> httpx2.Response:
        sent = httpx2.Headers(_OWN_HEADERS | {"content-type": "application/json"})
        sent.update(httpx2.Headers([*headers]))
        if self.authorization:
            sent["authorization"] = self.authorization
        sent.update(dict(self._headers))
        request = httpx2.Request(
            "GET" if body is None else "POST",
            f"{self._endpoint.url}/{route}",
            params=self._endpoint.query,
            headers=sent,
            content=None if body is None else chat.encode_json(body),
            extensions={"timeout": self._timeout.as_dict()},
        )
        try:
            response = await self._pool.send(request, stream=True)
            if not response.is_success:
                async with _reading(response):
                    await response.aread()
                raise StatusError(response)
        except httpx2.HTTPError as error:
            raise _to_call_error(error) from None
        return response


class StatusError(CallError):
    """An error response, which the proxy passes on whole."""

    def __init__(self, response: httpx2.Response) -> None:
        wait = _parse_retry_after(response.headers.get("retry-after", ""))
        detail = chat.parse_object(response.content) or response.text
        super().__init__("status", detail, response.status_code, wait)
        self.response = response


@asynccontextmanager
async def _reading(response: httpx2.Response) -> AsyncIterator[None]:
    """Close a response on leaving, and turn a network error while reading it into a `CallError`."""
    try:
        yield
    except httpx2.HTTPError as error:
        raise _to_call_error(error) from None
    finally:
        await response.aclose()


async def read(response: httpx2.Response) -> AsyncIterator[list[tuple[bytes, Json]]]:
    """Yield batches of events, each as its bytes and its data. A JSON body is one, with no bytes.

    A stream that stops before a finish reason or `[DONE]` was dropped.
    """
    if "text/event-stream" not in response.headers.get("content-type", ""):
        whole = await response.aread()
        if not whole.lstrip().startswith(b"data:"):
            yield [(b"", chat.parse_object(whole))]
            return
    has_ended = is_readable = is_garbled = False
    async for raws in chat.events(response.aiter_bytes()):
        batch = [(raw, chat.event_data(raw)) for raw in raws]
        for raw, data in batch:
            reasons = [choice.get("finish_reason") for choice in chat.choices(data)]
            if any(reasons) or chat.error_in(data) or (not data and chat.is_done(raw)):
                has_ended = True
            is_readable |= bool(data)
            is_garbled |= not data and raw.lstrip().startswith(b"data:")
        yield batch
    if not has_ended:
        raise CallError("unreadable" if is_garbled and not is_readable else "dropped")


class StreamAccumulator:
    """Collects a stream's chunks into a `Reply`."""

    def __init__(self) -> None:
        self.deltas: list[Delta] = []
        self.finish_reason: object = None
        self.tool_calls = tool_calls.ToolCallAccumulator()
        self._refusal = ""
        self._usage: Json = {}
        self._is_ollama = False
        self._has_choice = False

    def add(self, chunks: Iterable[Json]) -> Iterator[Delta]:
        """Yield the chunks' deltas, and then raise any error that they report."""
        deltas: list[Delta] = []
        error = None
        for chunk in chunks:
            if error := chat.error_in(chunk):
                break
            self._usage = chat.as_object(chunk.get("usage")) or self._usage
            self._is_ollama |= chunk.get("system_fingerprint") == "fp_ollama"
            if choices := chat.choices(chunk):
                self._has_choice = True
                self.finish_reason = choices[0].get("finish_reason") or self.finish_reason
                part = chat.delta_or_message(choices[0])
                self._refusal += str(part.get("refusal") or "")
                deltas += chat.deltas_of(part)
                self.tool_calls.add(part)
        if len(deltas) > _BACKLOG:
            runs = groupby(deltas, lambda delta: delta.kind)
            deltas = [Delta(kind, "".join(delta.text for delta in run)) for kind, run in runs]
        self.deltas += deltas
        yield from deltas
        if error:
            code = str(chat.as_object(error).get("code"))
            raise CallError("busy" if code in ("429", "502", "503", "529") else "reported", error)

    def reply(self, body: Json) -> Reply:
        if not self._has_choice:
            raise CallError("unreadable")
        finish = "refused" if self._refusal else chat.finish_of(self.finish_reason)
        prompts = counting.texts_in(body)
        usage = self._usage
        cached = chat.as_object(usage.get("prompt_tokens_details")).get("cached_tokens")
        reported = (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)
        counts = [count if isinstance(count, int) else 0 for count in reported]
        if finish in ("stop", "cut") and counting.was_clipped(prompts, counts[0], self._is_ollama):
            finish = "clipped"
        deltas = [*self.deltas, Delta("text", self._refusal)]
        counts[0] = counts[0] or counting.tokens_in(body)
        return counting.build_reply(deltas, finish, prompts, *counts)


def _optional_in(body: Json) -> set[str]:
    """The optional parameters in a body. `reasoning_content` is a field of its messages."""
    return set(body).union(*chat.objects_in(body.get("messages"))) & OPTIONAL_PARAMETERS.keys()


def _without(body: Json, names: Set[str]) -> Json:
    """A body without some parameters. A refused `max_tokens` goes by its newer name instead."""
    kept = {key: value for key, value in body.items() if key not in names}
    if "max_tokens" in names and "max_tokens" in body:
        kept["max_completion_tokens"] = body["max_tokens"]
    messages = [
        {key: value for key, value in message.items() if key not in names}
        for message in chat.objects_in(body.get("messages"))
    ]
    return kept | {"messages": messages}


def _parse_retry_after(header: str) -> float | None:
    """The seconds to wait, from a number or a date."""
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", header.strip()):
        return float(header)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    return None


def _to_call_error(error: httpx2.HTTPError) -> CallError:
    cause: BaseException | None = error
    while cause and getattr(cause, "errno", None) not in (errno.EMFILE, errno.ENFILE):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return CallError("out_of_files", str(cause))
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return CallError("unreachable", faults.error_text(error))
    kind: faults.FaultKind = "stalled" if isinstance(error, httpx2.TimeoutException) else "dropped"
    return CallError(kind, faults.error_text(error))


def _is_loopback(host: str) -> bool:
    """Whether a host is this computer, and so must bypass any proxy in the environment."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback or host == "0.0.0.0"
    return host == "localhost" or host.endswith(".localhost")
