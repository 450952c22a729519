"""Where stored data lives: append-only files of JSON lines that only their owner can read."""

import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import TypeAdapter
from pydantic_core import from_json

from think_different.errors import BusyError, ThinkError
from think_different.locales import Text
from think_different.locales import harness as words
from think_different.workspace.outputs import replace_file

R = TypeVar("R")
H = TypeVar("H")
LATEST = "last"


def new_id() -> str:
    return f"{datetime.now(UTC):%y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def folder(kind: str) -> Path:
    return user_data_path("think-different", appauthor=False) / kind


def newest_first(kind: str) -> list[Path]:
    return sorted(folder(kind).glob("*.jsonl"), key=changed_at, reverse=True)


def changed_at(path: Path) -> int:
    """Return the modification time in nanoseconds, or 0 for a file that was just deleted."""
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0


def find(kind: str, name: str) -> Path | None:
    """The stored file with this id, or with `last` the latest. An id is never a path."""
    if name == LATEST:
        return next(iter(newest_first(kind)), None)
    path = folder(kind) / f"{name}.jsonl"
    return path if re.fullmatch(r"[\w-]{1,64}", name) and path.is_file() else None


@contextmanager
def locked(name: str, wait: float) -> Iterator[None]:
    """Hold a lock, or raise `BusyError`. The system frees it when its process dies."""
    path = folder("locks") / name
    try:
        make_folder(path.parent)
        lock = FileLock(path, mode=0o600).acquire(timeout=wait)
    except Timeout as error:
        raise BusyError(words.RUNNING_ELSEWHERE.format(run=name)) from error
    except OSError as error:
        raise ThinkError(words.CANNOT_SAVE.format(path=path, cause=error.strerror)) from error
    with lock:
        yield


def make_folder(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)


class Lines(Generic[R]):
    """One kind of JSON-lines file. `upgrade` brings a line of an older format up to date."""

    def __init__(
        self, records: Any, newest_format: int, upgrade: Callable[[Any], Any] | None = None
    ) -> None:
        self._newest_format = newest_format
        self._upgrade = upgrade
        self._adapter: TypeAdapter[R] = TypeAdapter(records)

    def create(self, path: Path, header: R, *records: R) -> None:
        """Create a file atomically, so that a full disk leaves none without a header."""
        self.rewrite(path, (header, *records))

    def rewrite(self, path: Path, records: Iterable[R]) -> None:
        """Replace a file's records. With none, the file is deleted."""
        if lines := [self._adapter.dump_json(record).decode() + "\n" for record in records]:
            save(path, "".join(lines))
        else:
            path.unlink(missing_ok=True)

    def append(self, path: Path, *records: R) -> None:
        """Add records in one write, so that two processes appending at once lose nothing."""
        data = b"".join(self._adapter.dump_json(record) + b"\n" for record in records)
        with _os_errors_as(words.CANNOT_SAVE, path):
            make_folder(path.parent)
            with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                # A crash or a full disk can leave half a line, which must not spoil the next.
                file.seek(max(file.tell() - 1, 0))
                file.write((b"" if file.read(1) in (b"", b"\n") else b"\n") + data)

    def read(self, path: Path) -> Iterator[R]:
        """Yield each record. A line that a crash left unfinished is passed over."""
        with _os_errors_as(words.CANNOT_READ, path), path.open("rb") as file:
            is_old = False
            with suppress(ValueError, TypeError, KeyError):
                stored_format = from_json(file.readline())["format"]
                if stored_format > self._newest_format:
                    raise ThinkError(words.NEWER_FORMAT.format(path=path))
                is_old = stored_format < self._newest_format
            file.seek(0)
            for line in file:
                with suppress(ValueError):
                    if is_old and self._upgrade:
                        yield self._adapter.validate_python(self._upgrade(from_json(line)))
                    else:
                        yield self._adapter.validate_json(line)

    def header(self, path: Path, kind: type[H]) -> H:
        if not isinstance(first := next(self.read(path), None), kind):
            raise ThinkError(words.DAMAGED.format(path=path))
        return first


def save(path: Path, text: str) -> None:
    """Replace a stored file."""
    with _os_errors_as(words.CANNOT_SAVE, path):
        make_folder(path.parent)
    replace_file(path, text.encode(), mode=0o600)


@contextmanager
def _os_errors_as(message: Text, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ThinkError(message.format(path=path, cause=error.strerror)) from error
