"""Reads a file as bytes, so that it can be compared with its version in git or in a diff."""

from pathlib import Path

from think_different.errors import UsageError
from think_different.locales import harness as words

_LIMIT = 64 * 2**20


def read_bytes(path: Path) -> bytes | None:
    """Read a file, up to a size limit. None if it does not exist."""
    try:
        with path.open("rb") as file:
            data = file.read(_LIMIT + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UsageError(words.CANNOT_READ.format(path=path, cause=error.strerror)) from error
    if len(data) > _LIMIT:
        raise UsageError(words.FILE_TOO_LARGE.format(path=path, limit=_LIMIT // 2**20))
    return data


def read_if_file(path: Path) -> bytes | None:
    """Read a path only if it is a regular file, so that a pipe or a device is never opened."""
    return read_bytes(path) if path.is_file() else None
