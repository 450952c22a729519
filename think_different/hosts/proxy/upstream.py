"""The server behind the proxy, and a workflow's calls to it on a client's behalf."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import httpx2

from think_different import models
from think_different.config import NamedModel
from think_different.harness.model import Delta, Reply, Request
from think_different.hosts.proxy import outgoing
from think_different.hosts.proxy.reading import ClientRequest
from think_different.hosts.proxy.wire import LONGEST_WAIT_TO_RELAY, Head, HttpError
from think_different.locales import proxy as words
from think_different.models import faults
from think_different.models.chat import Json
from think_different.models.faults import CallError
from think_different.models.policy import RetryPolicy, temperature_for
from think_different.models.server import Headers, ServerClient, StatusError
from think_different.models.tagged import split_reasoning

T = TypeVar("T")
_HOP_BY_HOP = rb"connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*"
_HOP_BY_HOP += rb"|content-(length|encoding)"
_NOT_SENT = re.compile(
    _HOP_BY_HOP + rb"|host|expect|accept.*|content-type|cookie|origin|referer|(x-)?forwarded.*"
    rb"|x-api-key|anthropic-.*"
)
_PART = re.compile(r"(?i)content|\bpart|file|audio|pdf|document|support")
_NOT_RETURNED = re.compile(_HOP_BY_HOP + rb"|date|server|set-cookie|access-control-.*")


class Upstream:
    """The server that the proxy forwards to, with its faults turned into HTTP responses."""

    def __init__(self, named: NamedModel, *, passes_keys: bool) -> None:
        self.server = ServerClient(named, RetryPolicy(models.ignore))
        # A client's key is forwarded only if it is not our access token, and we have no key.
        self._passes_keys = passes_keys and not self.server.authorization

    def forwarded_headers(self, headers: Headers) -> Headers:
        kept = {name: value for name, value in headers if not _NOT_SENT.fullmatch(name)}
        if not self._passes_keys:
            kept.pop(b"authorization", None)
        elif key := dict(headers).get(b"x-api-key"):
            kept.setdefault(b"authorization", b"Bearer " + key)
        return list(kept.items())

    @asynccontextmanager
    async def open(
        self, route: str, headers: Headers, body: Json | None = None
    ) -> AsyncIterator[httpx2.Response]:
        """Forward a request and yield its response. An error response is raised, whole."""
        headers = self.forwarded_headers(headers)
        stack = AsyncExitStack()

        async def send(body: Json | None) -> httpx2.Response:
            opening = self.server.open(route, body, headers, LONGEST_WAIT_TO_RELAY)
            return await stack.enter_async_context(opening)

        with self.faults_as_responses():
            async with stack:
                yield await (send(None) if body is None else _with_stand_ins(send, body))

    @contextmanager
    def faults_as_responses(self) -> Iterator[None]:
        try:
            yield
        except StatusError as fault:
            detail = faults.error_text(fault.detail)[:500]
            refusal = words.REFUSED.format(status=fault.status, body=detail)
            if fault.is_overflow:
                raise HttpError.overflow(refusal) from None
            raise HttpError(refusal, head_of(fault.response), fault.response.content) from None
        except CallError as fault:
            if fault.kind == "out_of_files":
                raise HttpError.busy() from None
            cause = self.server.target.mask(faults.error_text(fault.detail)) or fault.kind
            if fault.is_overflow:
                raise HttpError.overflow(words.FAILED.format(cause=cause)) from None
            status = 504 if fault.kind == "stalled" else 502
            raise HttpError.of(status, words.FAILED.format(cause=cause)) from None


async def _with_stand_ins(send: Callable[[Json], Awaitable[T]], body: Json) -> T:
    """Send a request. A file or an image in it must not have it, and every later one, refused."""
    while True:
        try:
            return await send(body)
        except StatusError as fault:
            is_refusal = fault.status in (400, 415, 422) and not fault.is_overflow
            # Some servers refuse a part that they do not know with a 500.
            names_a_part = fault.status == 500 and _PART.search(faults.error_text(fault.detail))
            plainer = outgoing.with_files_as_text(body) if is_refusal or names_a_part else None
            if not plainer and (is_refusal or fault.is_about_images):
                plainer = outgoing.without_old_images(body)
            if not plainer:
                raise
            body = plainer


def head_of(response: httpx2.Response) -> Head:
    """The status and the headers of an upstream response that go back to the client."""
    lowered = ((name.lower(), value) for name, value in response.headers.raw)
    return Head(response.status_code, [h for h in lowered if not _NOT_RETURNED.fullmatch(h[0])])


@dataclass(frozen=True, slots=True)
class StepModel:
    """A `Model` that resends the client's request, with a step's prompt as its user message."""

    upstream: Upstream
    client_request: ClientRequest
    headers: Headers
    tags: Iterable[str]
    pace: Callable[[], Awaitable[object]]

    @property
    def name(self) -> str:
        return str(self.client_request.body.get("model") or self.upstream.server.target.name)

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        body = self._body(request)
        headers = self.upstream.forwarded_headers(self.headers)

        async def send(body: Json) -> Reply:
            call = partial(self.upstream.server.complete, body, headers=headers, pace=self.pace)
            return await split_reasoning(call, on_delta, self.tags)

        with self.upstream.faults_as_responses():
            reply = await _with_stand_ins(send, body)
        if reply.finish == "broken":
            raise HttpError.of(502, words.BROKE_OFF)
        return reply

    async def aclose(self) -> None:
        """Do nothing: the connections belong to the proxy."""

    def _body(self, request: Request) -> Json:
        body = self.client_request.for_a_step(request.messages[-1].content)
        if (temperature := temperature_for(self.name, request)) is not None:
            body["temperature"] = temperature
        return outgoing.with_one_system_message(body)
