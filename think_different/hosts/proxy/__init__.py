"""A stateless HTTP proxy that gives `/think` to any chat client, in three protocols."""

import asyncio
import errno
import ipaddress
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import uvicorn

from think_different.errors import ThinkError, UsageError
from think_different.hosts.proxy.app import application
from think_different.hosts.proxy.guard import Guard
from think_different.locales import proxy as words
from think_different.settings import Settings

_MAX_FILES = 2**20
_MAX_FILES_ON_MACOS = 10240
_SPARE_FILES = 32
_FILES_PER_REQUEST = 3  # One for the client, and more upstream.


def serve(
    settings: Settings,
    address: tuple[str, int],
    token: str | None,
    origins: Sequence[str],
    on_ready: Callable[[str], None],
) -> None:
    app = application(settings, Guard(token, origins), _max_concurrent_requests())
    with _listen(*address, public=bool(token)) as listener:
        host, port = listener.getsockname()[:2]
        on_ready(f"http://{f'[{host}]' if ':' in host else host}:{port}/v1")
        config = uvicorn.Config(
            app, access_log=False, log_level="error", lifespan="off", timeout_graceful_shutdown=2
        )
        with asyncio.Runner() as runner:
            runner.get_loop().set_exception_handler(_log_unless_out_of_files)
            runner.run(uvicorn.Server(config).serve([listener]))


def _log_unless_out_of_files(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Log a loop's error, except a lack of descriptors: that repeats for each waiting client."""
    if getattr(context.get("exception"), "errno", None) not in (errno.EMFILE, errno.ENFILE):
        loop.default_exception_handler(context)


def _max_concurrent_requests() -> int:
    """Raise the limit of open files, and return how many requests it allows at once."""
    if sys.platform == "win32":
        return _MAX_FILES
    import resource

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    # macOS reports no hard limit, and allows far less.
    for wanted in (_MAX_FILES if hard < 0 else min(hard, _MAX_FILES), _MAX_FILES_ON_MACOS):
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            break
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max((soft - _SPARE_FILES) // _FILES_PER_REQUEST, 1)


def _listen(host: str, port: int, *, public: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)
        if not (public or ipaddress.ip_address(address[0]).is_loopback):
            raise UsageError(words.NEEDS_TOKEN.format(host=host))
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        cause = words.CANNOT_LISTEN.format(host=host, port=port, cause=error.strerror)
        raise ThinkError(cause) from error
    # Connections inherit this. Without it a small first chunk can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
