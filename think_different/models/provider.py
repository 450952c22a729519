"""A hosted model or a Chat Completions server, as the harness sees it."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from think_different.config import NamedModel
from think_different.errors import ThinkError
from think_different.harness.model import Delta, Reply, Request
from think_different.models import OnStatus

if TYPE_CHECKING:
    from think_different.models.hosted import Hosted
    from think_different.models.server import Server

    _Client = Hosted | Server


class ProviderModel:
    """Loads the client on first use, and keeps one connection pool for each event loop."""

    def __init__(self, named: NamedModel, on_status: OnStatus) -> None:
        self._named = named
        self._on_status = on_status
        self._refused: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._is_warm = False
        self._unused: _Client | None = None
        self._connections: dict[asyncio.AbstractEventLoop, _Client] = {}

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
        return await connection.call(request, on_delta)

    async def aclose(self) -> None:
        if connection := self._connections.pop(asyncio.get_running_loop(), None):
            await connection.aclose()

    def _claim(self, loop: asyncio.AbstractEventLoop) -> "_Client":
        with self._lock:
            for known in list(self._connections):
                if known.is_closed():
                    self._connections.pop(known, None)
            connection = self._connections.get(loop)
            if connection is None:
                connection = self._connections[loop] = self._unused or self._connect()
                self._unused = None
            return connection

    def _connect(self) -> "_Client":
        """Slow, for its imports, and so not left for the event loop."""
        client: _Client
        if self._named.base_url:
            from think_different.models.server import Server

            client = Server(self._named, self._on_status, self._refused)
        else:
            from think_different.models.connection import connect
            from think_different.models.hosted import Hosted

            client = Hosted(connect(self._named), self._on_status, self._refused)
        self._is_warm = True
        return client
