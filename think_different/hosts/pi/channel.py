"""Requests in both directions, as JSON lines on standard input and output.

`{"id", "call", "with"}` is a request, and `{"re", "result"}` or `{"re", "error"}` its reply.
`{"do", "with"}` expects no reply.
"""

import asyncio
import itertools
import json
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

Json = dict[str, Any]

# The shim takes a silence of several seconds for a stall.
_HEARTBEAT_SECONDS = 1.0


class Channel:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._serving: set[asyncio.Task[None]] = set()

    def tell(self, action: str, **values: object) -> None:
        self._send({"do": action, "with": values})

    async def ask(self, name: str, **values: object) -> Any:
        request = next(self._ids)
        self._asked[request] = asyncio.get_running_loop().create_future()
        self._send({"id": request, "call": name, "with": values})
        try:
            return await self._asked[request]
        except asyncio.CancelledError:
            self.tell("cancel", id=request)
            raise
        finally:
            del self._asked[request]

    async def serve(self, handle: Callable[[str, Json], Awaitable[object]]) -> None:
        """Until standard input ends, which is also how we learn that Pi was killed."""
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()

        def read() -> None:
            try:
                for line in open(sys.stdin.fileno(), "rb", closefd=False):  # noqa: SIM115
                    loop.call_soon_threadsafe(self._receive, json.loads(line), handle)
            finally:
                loop.call_soon_threadsafe(ended.set)

        threading.Thread(target=read, daemon=True).start()
        beating = asyncio.create_task(self._beat())
        await ended.wait()
        beating.cancel()

    def _receive(self, message: Json, handle: Callable[[str, Json], Awaitable[object]]) -> None:
        if "call" in message:
            task = asyncio.create_task(self._answer(message, handle))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)
        elif (asked := self._asked.get(message["re"])) and not asked.done():
            asked.set_result(message.get("result"))

    async def _answer(
        self, request: Json, handle: Callable[[str, Json], Awaitable[object]]
    ) -> None:
        try:
            self._send(
                {"re": request["id"], "result": await handle(request["call"], request["with"])}
            )
        except Exception as error:  # Pi must get a reply, whatever went wrong.
            self._send({"re": request["id"], "error": f"{type(error).__name__}: {error}"})

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            if self._serving:
                self._send({})

    def _send(self, message: Json) -> None:
        print(json.dumps(message), flush=True)
