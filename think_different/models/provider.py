"""A model that is called through a client: a Chat Completions server's, or pydantic-ai's."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from think_different.config import NamedModel
from think_different.errors import ImageRefusedError, ModelError, ThinkError
from think_different.harness.model import Delta, Reply, Request
from think_different.locales import models as texts
from think_different.models import Capabilities, OnStatus
from think_different.models.faults import CallError, CallTarget, to_model_error
from think_different.models.policy import RetryPolicy
from think_different.models.schema import ReplySchema, repair_as_lines, schema_for


class Client(Protocol):
    """A backend's connections for one event loop. Building one is slow, but sends nothing."""

    target: CallTarget
    capabilities: Capabilities

    async def call(
        self, request: Request, schema: ReplySchema | None, on_delta: Callable[[Delta], None]
    ) -> Reply:
        """Make one call under the retry policy, or raise `CallError`."""

    async def aclose(self) -> None: ...


def server_client(named: NamedModel, policy: RetryPolicy) -> Client:
    from think_different.models.server import ServerClient

    return ServerClient(named, policy)


def hosted_client(named: NamedModel, policy: RetryPolicy) -> Client:
    from think_different.models.hosted import HostedClient

    return HostedClient(named, policy)


class ProviderModel:
    """A `LazyModel` that builds its client on first use, and keeps one for each event loop."""

    def __init__(
        self,
        named: NamedModel,
        on_status: OnStatus,
        build_client: Callable[[NamedModel, RetryPolicy], Client],
    ) -> None:
        self.name = named.model
        self._build_client = partial(build_client, named, RetryPolicy(on_status))
        self._lock = threading.Lock()
        self._capabilities: Capabilities | None = None  # known once a client has been built
        self._spare: Client | None = None  # built ahead of time, for the first loop that calls
        self._clients: dict[asyncio.AbstractEventLoop, Client] = {}

    @property
    def capabilities(self) -> Capabilities:
        self.warm()
        return self._capabilities or Capabilities()

    def warm(self) -> None:
        with suppress(ThinkError):
            self._build_first_client()

    async def check(self) -> None:
        if self._capabilities is None:
            await asyncio.to_thread(self._build_first_client)

    load = check

    async def complete(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        loop = asyncio.get_running_loop()
        client = self._clients.get(loop) or await asyncio.to_thread(self._client_for, loop)
        has_images = any(message.images for message in request.messages)
        if has_images and client.capabilities.images is False:
            raise ImageRefusedError(texts.NO_IMAGES.format(model=self.name))
        if request.tools and client.capabilities.tools is False:
            raise ModelError(texts.NO_TOOLS.format(model=self.name))
        schema = None if client.capabilities.schema is False else schema_for(request)
        try:
            if not (schema and schema.is_repair):
                return await client.call(request, schema, on_delta)
            # A repair's JSON is not streamed: the harness shows the lines that are made from it.
            reply = await client.call(request, schema, lambda _: None)
            return replace(reply, text=repair_as_lines(reply.text, request))
        except CallError as fault:
            fault.sent_tools = bool(request.tools)
            error = to_model_error(fault, client.target)
        # Raised outside the handler, so that it is not chained to a fault that may quote a key.
        raise error

    async def aclose(self) -> None:
        if client := self._clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()

    def _build_first_client(self) -> None:
        with self._lock:
            if self._capabilities is None:
                self._spare = self._build_client()
                self._capabilities = self._spare.capabilities

    def _client_for(self, loop: asyncio.AbstractEventLoop) -> Client:
        self._build_first_client()
        with self._lock:
            for other in list(self._clients):
                if other.is_closed():
                    self._clients.pop(other, None)
            if loop not in self._clients:
                self._clients[loop] = self._spare or self._build_client()
                self._spare = None
            return self._clients[loop]
