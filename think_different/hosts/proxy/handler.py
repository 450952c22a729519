"""The ASGI wrapper of a route: access control, size and concurrency limits, cancellation."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from think_different.errors import UsageError
from think_different.hosts.proxy import errors, wire
from think_different.hosts.proxy.guard import Guard
from think_different.hosts.proxy.wire import Head, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat

SIZE_LIMIT = 32 * 2**20


@dataclass(slots=True)
class ConcurrencyLimit:
    """A count, shared by all routes, of how many more requests can be served at once."""

    free: int


@dataclass(frozen=True, slots=True)
class GuardedHandler:
    """An ASGI app that admits a request, calls `respond`, and cancels it on a disconnect."""

    guard: Guard
    limit: ConcurrencyLimit
    respond: Callable[[Request, bytes], ResponseStream]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        self.limit.free -= 1
        try:
            self.guard.admit(request.headers)
            is_over_limit = self.limit.free < 0
            content = await _read_body(request)
            if is_over_limit:
                raise HttpError.busy()
            await _send_until_disconnect(self.respond(request, content), receive, send)
        except UsageError as error:
            await _send_error(HttpError.of(400, error.text), request, send)
        except HttpError as error:
            await _send_error(error, request, send)
        except ClientDisconnect:
            pass
        finally:
            self.limit.free += 1


async def _read_body(request: Request) -> bytes:
    content = bytearray()
    if int(request.headers.get("content-length", 0)) <= SIZE_LIMIT:
        async for piece in request.stream():
            content += piece
            if len(content) > SIZE_LIMIT:
                break
        else:
            return bytes(content)
    raise HttpError.of(413, words.TOO_LARGE)


async def _send_until_disconnect(response: ResponseStream, receive: Receive, send: Send) -> None:
    sending = asyncio.create_task(_send(response, send))
    # With the body read, the only message left to receive is the disconnection.
    disconnect = asyncio.ensure_future(receive())
    try:
        await asyncio.wait([sending, disconnect], return_when=asyncio.FIRST_COMPLETED)
    finally:
        disconnect.cancel()
        sending.cancel()
        await asyncio.wait([sending])
    if not sending.cancelled():
        sending.result()


async def _send(response: ResponseStream, send: Send) -> None:
    begun = False
    last = b""
    try:
        async with aclosing(response):
            async for piece in response:
                if isinstance(piece, Head):
                    await _send_head(piece, send)
                    begun = True
                else:
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
    except HttpError as error:
        if not begun:
            raise
        last = wire.event(errors.for_openai(error.text.en, error.head.status))
    await send({"type": "http.response.body", "body": last})


async def _send_head(head: Head, send: Send) -> None:
    await send({"type": "http.response.start", "status": head.status, "headers": head.headers})


async def _send_error(error: HttpError, request: Request, send: Send) -> None:
    """Send an error in the format of the API that was called."""
    head, body, path = error.head, error.body, request.url.path
    is_anthropic = path.startswith("/v1/messages") or "anthropic-version" in request.headers
    if is_anthropic or path.startswith("/v1/responses"):
        format_error = errors.for_messages if is_anthropic else errors.for_openai
        body = chat.encode_json(format_error(error.text.en, head.status))
        others = [header for header in head.headers if header[0] != b"content-type"]
        head = Head(head.status, [*wire.JSON_HEAD.headers, *others])
    await _send_head(head, send)
    await send({"type": "http.response.body", "body": body})
