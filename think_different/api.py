"""The Python API."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from think_different import config, session, turns
from think_different.errors import ThinkError
from think_different.harness.calls import Intensity, Mode
from think_different.harness.driver import drive
from think_different.harness.events import Result

__all__ = ["Result", "ThinkError", "athink", "think"]


async def athink(
    task: str,
    paradigm: str | None = None,
    *,
    mode: Mode | None = None,
    intensity: Intensity | None = None,
    model: str | None = None,
    base_url: str | None = None,
) -> Result:
    """Think a task through. What is left out comes from the config, and then the paradigm is auto.

    A model's failure is a result whose `status` is not `complete`. Wrong arguments raise
    `ThinkError`, which is then also a `ValueError`.
    """
    given = {"mode": mode, "intensity": intensity, "model": model, "base_url": base_url}
    settings = config.load({**given, "startup": paradigm})
    opened = turns.open_chosen(settings)
    try:
        run = turns.start(session.one_turn(settings, task), settings=settings)
        return await drive(run, opened, turns.budget(settings), lambda event: None)
    finally:
        await opened.aclose()


def think(
    task: str,
    paradigm: str | None = None,
    *,
    mode: Mode | None = None,
    intensity: Intensity | None = None,
    model: str | None = None,
    base_url: str | None = None,
) -> Result:
    """`athink`, for code that is not async."""
    work = athink(task, paradigm, mode=mode, intensity=intensity, model=model, base_url=base_url)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook already runs a loop on this thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)
