"""Runs a command, and kills its whole process group at a timeout or when we exit."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
KEPT_BYTES = 64_000
# A watchdog kills the group when our end of its standard input closes, even if we get SIGKILL.
_WITH_WATCHDOG = (
    "exec 3<&0; ( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); "
    'input=$1; shift; exec "$@" <"$input" 3<&-'
)
_DRAIN_SECONDS = 1


@dataclass(frozen=True, slots=True)
class ProcessResult:
    """A command's exit status, which is None after a timeout, and the tail of its output."""

    status: int | None
    output: str
    has_started: bool = True


class _TailProtocol(asyncio.SubprocessProtocol):
    """A subprocess protocol that keeps only the tail of the output."""

    def __init__(self) -> None:
        self.tail = b""
        self.exited, self.closed = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.tail = (self.tail + data)[-KEPT_BYTES:]

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def run(
    command: Sequence[str],
    *,
    folder: Path | None,
    environment: Mapping[str, str],
    input_file: Path,
    timeout: float,
) -> ProcessResult:
    process, output = await asyncio.get_running_loop().subprocess_exec(
        _TailProtocol,
        *("sh", "-c", _WITH_WATCHDOG, "sh", str(input_file), *command),
        stderr=asyncio.subprocess.STDOUT,
        cwd=folder,
        env=environment,
        start_new_session=True,
    )
    try:
        await _wait(output.exited, timeout)
        status = process.get_returncode()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.get_pid(), signal.SIGKILL)
        # A process that left the group can hold the pipe open for ever.
        await _wait(output.closed, _DRAIN_SECONDS)
        process.close()
    return ProcessResult(status, output.tail.decode(errors="replace"))


async def in_a_thread(work: Callable[[], T]) -> T:
    """Do work on scratch files. After Ctrl-C too, it ends before their folder is removed."""
    working = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(working)
    finally:
        await asyncio.wait([working])


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


@contextmanager
def watchdog(group: int, folder: Path) -> Iterator[None]:
    """If we are killed inside this block, kill a process group and delete its folder."""
    if os.name != "posix":
        yield
        return
    script = 'read _ || { kill -9 "-$1"; rm -rf -- "$2"; }'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", str(group), str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    ) as guard:
        try:
            yield
        finally:
            guard.communicate(b"\n")
