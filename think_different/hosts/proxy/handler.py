"""The life of one response."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from think_different.errors import UsageError
from think_different.hosts.proxy import messages, wire
from think_different.hosts.proxy.guard import Guard
from think_different.hosts.proxy.wire import Head, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat

SIZE_LIMIT = 32 * 2**20


@dataclass(slots=True)
class ConcurrencyLimit:
    """How many more requests can be served at once."""

    free: int


@dataclass(frozen=True, slots=True)
class GuardedHandler:
    """Stops work the moment that the client hangs up, even before a response has begun."""

    guard: Guard
    limit: ConcurrencyLimit
    respond: Callable[[Request, bytes], ResponseStream]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        self.limit.free -= 1
        try:
            self.guard.admit(request.headers)
            is_past_the_last = self.limit.free < 0
            content = await _content(request)
            if is_past_the_last:
                raise HttpError.busy()
            await _until_it_leaves(self.respond(request, content), receive, send)
        except UsageError as error:
            await _refuse(HttpError.of(400, error.text), request, send)
        except HttpError as error:
            await _refuse(error, request, send)
        except ClientDisconnect:
            pass
        finally:
            self.limit.free += 1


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


async def _until_it_leaves(response: ResponseStream, receive: Receive, send: Send) -> None:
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


async def _send(response: ResponseStream, send: Send) -> None:
    begun, last = False, b""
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
            raise
        last = wire.event(wire.error(error.text.en, error.head.status))
    await send({"type": "http.response.body", "body": last})


async def _begin(head: Head, send: Send) -> None:
    await send({"type": "http.response.start", "status": head.status, "headers": head.headers})


async def _refuse(error: HttpError, request: Request, send: Send) -> None:
    """An error has the shape of the protocol that was asked in."""
    head, body, path = error.head, error.body, request.url.path
    is_anthropic = path.startswith("/v1/messages") or "anthropic-version" in request.headers
    if is_anthropic or path.startswith("/v1/responses"):
        body = chat.encoded(
            (messages.error if is_anthropic else wire.error)(error.text.en, head.status)
        )
        others = [each for each in head.headers if each[0] != b"content-type"]
        head = Head(head.status, [*wire.JSON_HEAD.headers, *others])
    await _begin(head, send)
    await send({"type": "http.response.body", "body": body})
