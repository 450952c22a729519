"""The routes, and the life of one response."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from think_different import paradigms
from think_different.config import LOCAL, Settings
from think_different.errors import UsageError
from think_different.hosts.proxy import reading, wire
from think_different.hosts.proxy.backends import Forwarding, OwnModel
from think_different.hosts.proxy.guard import Guard
from think_different.hosts.proxy.upstream import Upstream
from think_different.hosts.proxy.wire import Completion, Head, HttpError, Json, Response
from think_different.locales import proxy as words
from think_different.locales import seats
from think_different.markers import Splitter

SIZE_LIMIT = 32 * 2**20


def application(settings: Settings, guard: Guard) -> Starlette:
    # What `/think config` shows a client has no path of this computer in it.
    settings = replace(settings, origins={}, warnings=())
    default_model = None if settings.model == LOCAL else settings.model
    backend: Forwarding | OwnModel
    if settings.base_url and settings.model.casefold() not in settings.models:
        upstream = Upstream(settings.base_url, passes_keys=not guard.token)
        if settings.flagged_seats:
            raise UsageError(seats.NOT_BY_PROXY)
        settings = replace(settings, model=default_model or "upstream", seats={})
        backend = Forwarding(upstream, settings)
    else:
        backend = OwnModel(settings)
    for paradigm in paradigms.built_in():
        Splitter(paradigm.sections)  # Compiles its markers now, not before a first token.

    def chat(request: Request, content: bytes) -> Response:
        if not (body := wire.parsed(content)):
            raise UsageError(words.NOT_AN_OBJECT)
        asked = reading.read(body, settings)
        if default_model and not asked.body.get("model"):
            asked.body["model"] = default_model

        def as_sent(changed: Json) -> bytes:
            return content if changed == body else wire.encoded(changed)

        if asked.notice is not None:
            return _notice(Completion(body), asked.notice)
        return backend.answer(asked, request.headers.raw, as_sent)

    def listed(request: Request, content: bytes) -> Response:
        return backend.models(request.headers.raw)

    async def health(request: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    routes = [
        Route("/v1/chat/completions", _Endpoint(guard, chat), methods=["POST"]),
        Route("/v1/models", _Endpoint(guard, listed), methods=["GET"]),
        Route("/health", health),
    ]
    cors = Middleware(
        CORSMiddleware, allow_origins=guard.origins, allow_methods=["*"], allow_headers=["*"]
    )
    return Starlette(routes=routes, middleware=[cors] if guard.origins else [])


async def _notice(completion: Completion, text: str) -> Response:
    if completion.streams:
        yield wire.STREAM_HEAD
        yield completion.chunk({"role": "assistant", "content": text})
        yield completion.ending("stop", wire.usage())
    else:
        yield wire.JSON_HEAD
        yield completion.whole({"content": text}, "stop", wire.usage())


class _Endpoint:
    """Stops work the moment that the client hangs up, even before a response has begun."""

    def __init__(self, guard: Guard, respond: Callable[[Request, bytes], Response]) -> None:
        self._guard, self._respond = guard, respond

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            self._guard.admit(request.headers)
            response = self._respond(request, await _content(request))
        except HttpError as error:
            return await _refuse(error, send)
        except UsageError as error:
            return await _refuse(HttpError.of(400, error.text), send)
        except ClientDisconnect:
            return None
        sending = asyncio.create_task(_send(response, send))
        # With the body read, the only message left to receive is the disconnection.
        leaving = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            sending.cancel()
            await asyncio.wait([sending])
        return None if sending.cancelled() else sending.result()


async def _content(request: Request) -> bytes:
    content = bytearray()
    if int(request.headers.get("content-length", 0)) <= SIZE_LIMIT:
        async for piece in request.stream():
            content += piece
            if len(content) > SIZE_LIMIT:
                break
        else:
            return bytes(content)
    raise HttpError.of(413, words.TOO_LARGE)


async def _send(response: Response, send: Send) -> None:
    begun = False
    try:
        async with aclosing(response):
            async for piece in response:
                if isinstance(piece, Head):
                    await _begin(piece, send)
                    begun = True
                else:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
    except HttpError as error:
        if not begun:
            return await _refuse(error, send)
        last = wire.event(wire.error(error.text.en, error.head.status))
        return await send({"type": "http.response.body", "body": last})
    return await send({"type": "http.response.body"})


async def _begin(head: Head, send: Send) -> None:
    await send({"type": "http.response.start", "status": head.status, "headers": head.headers})


async def _refuse(error: HttpError, send: Send) -> None:
    await _begin(error.head, send)
    await send({"type": "http.response.body", "body": error.body})
