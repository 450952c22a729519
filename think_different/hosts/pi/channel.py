"""The RPC channel to Pi's shim, as JSON lines on standard input and output.

`{"id", "call", "with"}` is a request, and `{"re", "result"}` or `{"re", "error"}` its reply.
`{"do", "with"}` is a notification, which has no reply.
"""

import asyncio
import itertools
import json
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

Json = dict[str, Any]
Handler = Callable[[str, Json], Awaitable[object]]

# The shim takes a silence of several seconds for a stall.
_HEARTBEAT_SECONDS = 1.0


class Channel:
    """A two-way connection: `ask` and `tell` call the shim, and `serve` handles its calls."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Any]] = {}
        self._serving: set[asyncio.Task[None]] = set()

    def tell(self, action: str, **values: object) -> None:
        self._send({"do": action, "with": values})

    async def ask(self, name: str, **values: object) -> Any:
        request = next(self._ids)
        self._pending[request] = asyncio.get_running_loop().create_future()
        self._send({"id": request, "call": name, "with": values})
        try:
            return await self._pending[request]
        except asyncio.CancelledError:
            self.tell("cancel", id=request)
            raise
        finally:
            del self._pending[request]

    async def serve(self, handle: Handler) -> None:
        """Handle requests until standard input ends, as it also does when Pi is killed."""
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()

        def read() -> None:
            try:
                for line in open(sys.stdin.fileno(), "rb", closefd=False):  # noqa: SIM115
                    loop.call_soon_threadsafe(self._receive, json.loads(line), handle)
            finally:
                loop.call_soon_threadsafe(ended.set)

        threading.Thread(target=read, daemon=True).start()
        heartbeat = asyncio.create_task(self._heartbeat())
        await ended.wait()
        heartbeat.cancel()

    def _receive(self, message: Json, handle: Handler) -> None:
        if "call" in message:
            task = asyncio.create_task(self._answer(message, handle))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)
        elif (future := self._pending.get(message["re"])) and not future.done():
            future.set_result(message.get("result"))

    async def _answer(self, request: Json, handle: Handler) -> None:
        try:
            result = await handle(request["call"], request["with"])
            self._send({"re": request["id"], "result": result})
        except Exception as error:  # Pi must get a reply, whatever went wrong.
            self._send({"re": request["id"], "error": f"{type(error).__name__}: {error}"})

    async def _heartbeat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            if self._serving:
                self._send({})

    def _send(self, message: Json) -> None:
        print(json.dumps(message), flush=True)
