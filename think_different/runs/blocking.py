"""Runs coroutines for callers that are not async.

They all run on one loop in a background thread. So it works where the caller's thread has a loop
already, as in a notebook, and a caller's own client keeps its connections between calls.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable
from functools import cache
from typing import TypeVar

T = TypeVar("T")
_THREAD_NAME = "think-different"


def wait_for(work: Awaitable[T]) -> T:
    """Block until the awaitable returns. Ctrl-C cancels it, and is re-raised once it has ended."""
    has_ended = threading.Event()

    async def run() -> T:
        try:
            return await work
        finally:
            has_ended.set()

    future = asyncio.run_coroutine_threadsafe(run(), background_loop())
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        has_ended.wait(timeout=10)
        raise


def background_loop() -> asyncio.AbstractEventLoop:
    # Code that a loop itself calls, such as an async check, must not wait on that same loop.
    return _loop(os.getpid(), threading.current_thread().name.count(_THREAD_NAME))


@cache  # By `pid` too, since a forked child has none of its parent's threads.
def _loop(pid: int, depth: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    name = " in ".join([_THREAD_NAME] * (depth + 1))
    threading.Thread(target=loop.run_forever, name=name, daemon=True).start()
    return loop
