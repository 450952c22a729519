"""`/think` for any Chat Completions client. It keeps nothing between requests."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable, Sequence

import uvicorn

from think_different.config import Settings
from think_different.errors import ThinkError, UsageError
from think_different.hosts.proxy.app import application
from think_different.hosts.proxy.guard import Guard
from think_different.locales import proxy as words


def serve(
    settings: Settings,
    address: tuple[str, int],
    token: str | None,
    origins: Sequence[str],
    on_ready: Callable[[str], None],
) -> None:
    app = application(settings, Guard(token, origins))
    with _listen(*address, public=bool(token)) as listener:
        host, port = listener.getsockname()[:2]
        on_ready(f"http://{f'[{host}]' if ':' in host else host}:{port}/v1")
        config = uvicorn.Config(
            app, access_log=False, log_level="error", lifespan="off", timeout_graceful_shutdown=2
        )
        asyncio.run(uvicorn.Server(config).serve([listener]))


def _listen(host: str, port: int, *, public: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, *_, place = min(found)
        if not (public or ipaddress.ip_address(place[0]).is_loopback):
            raise UsageError(words.NEEDS_TOKEN.format(host=host))
        listener = socket.create_server(place, family=family, backlog=2048)
    except OSError as error:
        cause = words.CANNOT_LISTEN.format(host=host, port=port, cause=error.strerror)
        raise ThinkError(cause) from error
    # Connections inherit this. Without it a small first chunk can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
