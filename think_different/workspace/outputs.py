"""Writes output files atomically, and refuses to overwrite the user's own files."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import IO

from think_different.errors import ThinkError, UsageError
from think_different.locales import files as words
from think_different.locales import harness
from think_different.workspace.secrets.files import is_source

_LARGEST_REPORT = 256 * 2**20


@dataclass(frozen=True, slots=True)
class OutputFile:
    """A file named by an output flag. Create it before the work, so that a refusal comes early.

    It may overwrite only an earlier report of the same kind, which `is_ours` recognises.
    """

    path: Path
    is_ours: Callable[[bytes], bool]

    def __post_init__(self) -> None:
        self._refuse_user_file()

    def write(self, data: bytes, mode: int = 0o666) -> None:
        self._refuse_user_file()
        if stream := _standard_stream(self.path):
            stream.flush()
            with open(stream.fileno(), "wb", closefd=False) as file:
                file.write(data)
        elif _is_a_device(self.path):
            self.path.write_bytes(data)
        else:
            replace_file(self.path, data, mode)

    def _refuse_user_file(self) -> None:
        if not os.path.exists(self.path) or _standard_stream(self.path) or _is_a_device(self.path):  # noqa: PTH110
            return
        size = self.path.stat().st_size
        # An empty `__init__.py` is the first thing that `*.py` gives.
        if self.path.is_file() and not size and not is_source(self.path.name):
            return
        # Whatever fails to read as our report is not our report.
        with suppress(Exception):
            is_readable = self.path.is_file() and 0 < size < _LARGEST_REPORT
            if is_readable and self.is_ours(self.path.read_bytes()):
                return
        raise UsageError(words.NOT_OURS.format(path=self.path))


def replace_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file atomically. An existing file keeps its mode, and a link keeps its target."""
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{token_hex(4)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise ThinkError(harness.CANNOT_WRITE.format(path=path, cause=error.strerror)) from error


def _is_a_device(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


def _standard_stream(path: Path) -> IO[str] | None:
    """The standard stream that a path such as `/dev/stdout` names, so that it is not replaced."""
    if path.parts[:2] not in (("/", "dev"), ("/", "proc")):
        return None
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream
    return None
