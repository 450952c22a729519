"""A hosted model or a Chat Completions server, as the harness sees it."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from think_different.config import NamedModel
from think_different.errors import ThinkError
from think_different.harness.model import Delta, Reply, Request
from think_different.models import OnStatus
from think_different.models.endpoint import Endpoint

if TYPE_CHECKING:
    from think_different.models.connection import Connection


class ProviderModel:
    """Loads the client on first use, and keeps one connection pool for each event loop."""

    def __init__(self, named: NamedModel, endpoint: Endpoint | None, on_status: OnStatus) -> None:
        self._named = named
        self._endpoint = endpoint
        self._on_status = on_status
        self._refused: set[str] = set()
        self._lock = threading.Lock()
        self._is_warm = False
        self._unused: Connection | None = None
        self._connections: dict[asyncio.AbstractEventLoop, Connection] = {}

    @property
    def name(self) -> str:
        return self._named.model

    def warm(self) -> None:
        """Pay the first call's costs now, from any thread, without sending anything.

        A fault, such as a missing key, is left for `complete` to report.
        """
        with self._lock, suppress(ThinkError):
            if not self._is_warm:
                self._unused = self._connect()

    async def load(self) -> None:
        if not self._is_warm:
            await asyncio.to_thread(self._claim, asyncio.get_running_loop())

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        loop = asyncio.get_running_loop()
        connection = self._connections.get(loop) or await asyncio.to_thread(self._claim, loop)
        from think_different.models.call import call

        return await call(connection, request, on_delta, self._on_status, self._refused)

    async def aclose(self) -> None:
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection.aclose()

    def _claim(self, loop: asyncio.AbstractEventLoop) -> "Connection":
        with self._lock:
            for known in list(self._connections):
                if known.is_closed():
                    self._connections.pop(known, None)
            connection = self._connections.get(loop)
            if connection is None:
                connection = self._connections[loop] = self._unused or self._connect()
                self._unused = None
            return connection

    def _connect(self) -> "Connection":
        from think_different.models.connection import connect

        connection = connect(self._named, self._endpoint)
        import_module("think_different.models.call")  # Slow, so not left for the event loop.
        self._is_warm = True
        return connection
