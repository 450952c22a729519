"""Decoding, size limits and normalisation for the text that enters the program."""

import io
import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from think_different.errors import ThinkWarning, UsageError
from think_different.locales import Text
from think_different.locales import harness as words

TASK_LIMIT = 2 * 1024 * 1024
BYTES_PER_TOKEN = 4
UTF_8 = "UTF-8"
_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Given every encoding to choose from, the library misreads more short texts.
_ENCODINGS = (*_UNICODE, "cp1252", "gb18030", "big5", "cp932", "cp949")


def valid_unicode(text: str) -> str:
    """Join surrogate pairs, as a Windows paste brings them. A lone half becomes U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def within_limit(text: str) -> str:
    """Return the text as valid Unicode, or raise if it is too large for a task."""
    text = valid_unicode(text[: TASK_LIMIT + 1])
    if len(text.encode()) > TASK_LIMIT:
        raise UsageError(words.TASK_TOO_LARGE)
    return text


@dataclass(frozen=True, slots=True)
class Decoded:
    """A text, with the name of the encoding that it was saved in.

    `as_saved` still has its byte-order mark and its own line ends.
    """

    text: str
    encoding: str = UTF_8
    as_saved: str = field(default="", compare=False, repr=False)

    def notice(self, name: object) -> Text | None:
        """Return the warning for a guessed encoding, which is any but UTF-8."""
        if self.encoding == UTF_8:
            return None
        return words.READ_AS.format(name=name, encoding=self.encoding)

    def warn_if_guessed(self, name: object) -> None:
        if notice := self.notice(name):
            warnings.warn(ThinkWarning(notice), stacklevel=1)


def decode(data: bytes) -> Decoded | None:
    """Decode text in any common encoding and with any line ending. Return None for binary data."""
    encoding: str | None = UTF_8
    if b"\0" in data or data.decode(errors="replace").encode() != data:
        import chardet

        # Pages of English would outvote the one line of Chinese among them.
        non_ascii = (line for line in data.split(b"\n") if not line.isascii())
        sample = data if b"\0" in data else b"\n".join(non_ascii)
        detected = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS)
        encoding = detected["encoding"]
    if encoding is None:
        return None
    # `head -c` may cut the last character of UTF-8 in two.
    errors = "replace" if encoding == "utf-8" else "strict"
    try:
        as_saved = data.decode(encoding, errors)
    except UnicodeError:
        return None
    text = io.StringIO(as_saved, newline=None).read().removeprefix("\ufeff")
    return None if "\0" in text else Decoded(text, encoding, as_saved)


def read_text(file: BinaryIO) -> str:
    """Read a task or a reply from a pipe or a file."""
    data = file.read(TASK_LIMIT + 1)
    if len(data) > TASK_LIMIT:
        raise UsageError(words.TASK_TOO_LARGE)
    return text_of(data, words.THE_INPUT).rstrip("\n")


def read_file(path: Path, limit: int) -> str:
    """Read a text file of at most `limit` bytes. Every error names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(words.CANNOT_READ.format(path=path, cause=error.strerror)) from error
    if len(data) > limit:
        raise UsageError(words.FILE_TOO_LARGE.format(path=path, limit=limit // 2**20))
    return text_of(data, path)


def text_of(data: bytes, name: object) -> str:
    """Decode data, warning if the encoding was guessed. `name` is for the messages."""
    if (decoded := decode(data)) is None:
        raise UsageError(words.NOT_TEXT.format(name=name))
    decoded.warn_if_guessed(name)
    return decoded.text


def fold(name: str) -> str:
    """Fold a name: case and width are ignored, and a space or an underscore is a hyphen."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def shorten(text: str, width: int) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def fence_for(text: str) -> str:
    """A Markdown code fence with more backticks than the text holds, so it cannot be closed."""
    return "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)


def size_of(text: str) -> int:
    """A text's bytes. Unlike its characters, they go with its tokens in Chinese too."""
    return len(text.encode(errors="replace"))


def first_bytes(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def contains_all_words(wanted: Iterable[str], texts: Iterable[str]) -> bool:
    """Whether each word is somewhere in the texts, whatever its case and width."""
    parts = unicodedata.normalize("NFKC", " ".join(wanted)).casefold().split()
    whole = unicodedata.normalize("NFKC", "\n".join(texts)).casefold() if parts else ""
    return all(word in whole for word in parts)
