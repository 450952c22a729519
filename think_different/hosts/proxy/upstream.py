"""The server behind the proxy, as a client's request reaches it."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import httpx2

from think_different import models
from think_different.config import NamedModel
from think_different.harness.model import Delta, Reply, Request
from think_different.hosts.proxy import wire
from think_different.hosts.proxy.reading import Asked
from think_different.hosts.proxy.wire import Head, HttpError
from think_different.locales import proxy as words
from think_different.models import counting, faults
from think_different.models.chat import Json
from think_different.models.faults import CallError, Patience
from think_different.models.server import Headers, Server, StatusError
from think_different.models.tagged import untagged

_HOP = rb"connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*"
_HOP += rb"|content-(length|encoding)"
_NOT_SENT = re.compile(
    _HOP + rb"|host|expect|accept.*|content-type|cookie|origin|referer|(x-)?forwarded.*"
    rb"|x-api-key|anthropic-.*"
)
_NOT_RETURNED = re.compile(_HOP + rb"|date|server|set-cookie|access-control-.*")
# These shape the client's one reply, and would spoil a step's.
_NOT_FOR_STEPS = {"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"}
_NOT_FOR_STEPS |= {"n", "stop", "seed", "logprobs", "top_logprobs", "prediction"}
# A request does without these if the upstream refuses them.
_OPTIONAL = ("stream_options", "max_tokens", "temperature", "reasoning_effort", "reasoning_content")
# With no workflow's calls to lose, a longer wait is the client's to choose.
_LONGEST_WAIT_TO_RELAY = 3.0


class Upstream:
    def __init__(self, named: NamedModel, *, passes_keys: bool) -> None:
        """A client's key goes on only when it is no access token, and we have no key of our own."""
        self.server = Server(named, models.ignore)
        self._passes_keys = passes_keys and not self.server.key

    def passed_on(self, headers: Headers) -> Headers:
        given = {name: value for name, value in headers if not _NOT_SENT.fullmatch(name)}
        if key := dict(headers).get(b"x-api-key"):
            given.setdefault(b"authorization", b"Bearer " + key)
        return [each for each in given.items() if self._passes_keys or each[0] != b"authorization"]

    @asynccontextmanager
    async def open(
        self, route: str, headers: Headers, body: Json | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """Leaving the block closes the call. An error response is raised, whole."""
        patience = Patience(self.server.target, models.ignore, _LONGEST_WAIT_TO_RELAY)
        with self.faults_as_responses():
            async with self.server.open(
                body, _OPTIONAL, self.passed_on(headers), patience, route
            ) as response:
                yield response

    @contextmanager
    def faults_as_responses(self) -> Iterator[None]:
        try:
            yield
        except StatusError as fault:
            response, said = fault.response, faults.words_of(fault.said)[:500]
            refusal = words.REFUSED.format(status=fault.status, body=said)
            raise HttpError(refusal, head_of(response), response.content) from None
        except CallError as fault:
            if fault.kind == "full":
                raise HttpError.busy() from None
            cause = self.server.target.mask(faults.words_of(fault.said)) or fault.kind
            status = 504 if fault.kind == "stalled" else 400 if fault.is_overflow else 502
            raise HttpError.of(status, words.FAILED.format(cause=cause)) from None


def head_of(response: httpx2.Response) -> Head:
    lowered = ((name.lower(), value) for name, value in response.headers.raw)
    return Head(response.status_code, [h for h in lowered if not _NOT_RETURNED.fullmatch(h[0])])


@dataclass(frozen=True, slots=True)
class StepModel:
    """Makes a step's call as the client's own request, with the step's prompt at its end."""

    upstream: Upstream
    asked: Asked
    headers: Headers
    tags: Iterable[str]
    pace: Callable[[], Awaitable[object]]
    name: str = "upstream"

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        server, headers = self.upstream.server, self.upstream.passed_on(self.headers)
        body = self._body(request)
        with self.upstream.faults_as_responses():
            reply = await untagged(
                lambda heard: server.complete(body, _OPTIONAL, heard, headers, self.pace),
                on_delta,
                self.tags,
            )
        if reply.finish == "broken":
            raise HttpError.of(502, words.BROKE_OFF)
        return reply

    async def aclose(self) -> None:
        """The connections are the proxy's."""

    def _body(self, request: Request) -> Json:
        body = {key: value for key, value in self.asked.body.items() if key not in _NOT_FOR_STEPS}
        messages, at = list(body["messages"]), self.asked.at
        messages[at] = wire.with_text(messages[at], request.messages[-1].content)
        if request.max_tokens and not {"max_tokens", "max_completion_tokens"} & body.keys():
            body["max_tokens"] = request.max_tokens
        if (temperature := counting.temperature_for(str(body.get("model")), request)) is not None:
            body["temperature"] = temperature
        return body | {"messages": messages}
