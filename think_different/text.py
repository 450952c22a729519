"""Text as it enters the program."""

import io
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from think_different.errors import UsageError
from think_different.locales import harness as words

TASK_LIMIT = 2 * 1024 * 1024


def well_formed(text: str) -> str:
    """Join surrogate pairs, as a Windows paste brings them. A lone half becomes U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def within_limit(text: str) -> str:
    text = well_formed(text[: TASK_LIMIT + 1])
    if len(text.encode()) > TASK_LIMIT:
        raise UsageError(words.TASK_TOO_LARGE)
    return text


def decode(data: bytes) -> str:
    """UTF-8 as people save it: with or without a BOM, and with any line ending."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def read_text(file: BinaryIO) -> str:
    """A task or a reply, from a pipe or a file."""
    data = file.read(TASK_LIMIT + 1)
    if len(data) > TASK_LIMIT:
        raise UsageError(words.TASK_TOO_LARGE)
    try:
        return decode(data).rstrip("\n")
    except UnicodeDecodeError as error:
        raise UsageError(words.NOT_UTF8) from error


def read_file(path: Path, limit: int) -> str:
    """A file that a person wrote. Each refusal names it."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise UsageError(words.FILE_TOO_LARGE.format(path=path, limit=limit // 2**20))
        return decode(data)
    except OSError as error:
        raise UsageError(words.CANNOT_READ.format(path=path, cause=error.strerror)) from error
    except UnicodeDecodeError as error:
        raise UsageError(words.FILE_NOT_UTF8.format(path=path)) from error


def fold(name: str) -> str:
    """Fold a name: case and width are ignored, and a space or an underscore is a hyphen."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def shorten(text: str, width: int) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def holds_all(wanted: Iterable[str], texts: Iterable[str]) -> bool:
    """Whether each word is somewhere in the texts, whatever its case and width."""
    parts = unicodedata.normalize("NFKC", " ".join(wanted)).casefold().split()
    whole = unicodedata.normalize("NFKC", "\n".join(texts)).casefold() if parts else ""
    return all(word in whole for word in parts)
