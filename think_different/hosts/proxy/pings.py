"""Keeps a stream from going silent, which a client or a gateway would take for a dead one."""

import asyncio
from contextlib import aclosing

from think_different.hosts.proxy.wire import Head, ResponseStream

PING = b": ping\n\n"
SECONDS = 1.0


async def with_pings(response: ResponseStream) -> ResponseStream:
    """Once a stream's head is out, add a comment whenever it has said nothing for a while."""
    pieces: asyncio.Queue[Head | bytes | Exception | None] = asyncio.Queue(1)

    async def read() -> None:
        try:
            async with aclosing(response):
                async for piece in response:
                    await pieces.put(piece)
        except Exception as error:
            await pieces.put(error)
        else:
            await pieces.put(None)

    reading, patience = asyncio.create_task(read()), None
    try:
        while True:
            try:
                async with asyncio.timeout(patience):
                    piece = await pieces.get()
            except TimeoutError:
                piece = PING
            if piece is None:
                return
            if isinstance(piece, Exception):
                raise piece
            if isinstance(piece, Head) and piece.is_a_stream:
                patience = SECONDS
            yield piece
    finally:
        reading.cancel()
        await asyncio.wait([reading])
