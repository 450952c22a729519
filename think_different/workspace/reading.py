"""Reads one file into an attachment, as text or as an image. A document becomes text."""

import codecs
import io
import os
import re
import sys
from base64 import b64encode
from pathlib import Path
from typing import BinaryIO

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment, Image
from think_different.locales import files as words
from think_different.locales import harness
from think_different.text import TASK_LIMIT, decode, read_text, valid_unicode
from think_different.workspace import documents

IMAGE_LIMIT = 20 * 2**20
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
}
_HEAD_BYTES = 8192
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class TooLargeError(UsageError):
    """A single file exceeds the size limit."""


def read_file(path: Path, *, images: bool = True) -> Attachment | None:
    """Read a file as text or as an image. Return None if it is neither."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        kinds = (kind for kind, magic in _IMAGE_SIGNATURES.items() if re.match(magic, head, re.S))
        kind = next(kinds, None)
        if kind and images:
            data = b64encode(head + file.read(IMAGE_LIMIT)).decode()
            return Attachment(name_of(path), images=(Image(kind, data),))
        if kind:
            return None
        if documents.may_be_document(head):
            text = documents.text_of(head + file.read(documents.SIZE_LIMIT), name_of(path))
            return None if text is None else Attachment(name_of(path), text)
        whole = head + file.read(TASK_LIMIT)
    if len(whole) > TASK_LIMIT:
        if b"\0" in head and not head.startswith(_UTF_16_MARKS):
            return None
        raise TooLargeError(words.TOO_MUCH_TEXT.format(path=name_of(path)))
    if (decoded := decode(whole)) is None:
        return None
    decoded.warn_if_guessed(name_of(path))
    return Attachment(name_of(path), decoded.text)


def read_stream(file: BinaryIO, name: str | None = None) -> str:
    """Read a text or a document from a pipe or an open file."""
    data = file.read(TASK_LIMIT + 1)
    if documents.may_be_document(data):
        data += file.read(documents.SIZE_LIMIT)
        if text := documents.text_of(data, name or harness.THE_INPUT.en):
            return text
    return read_text(io.BytesIO(data))


def read_path(argument: str) -> str:
    """Read the text or the document that a flag names. `-` is standard input."""
    if argument == "-":
        return read_stream(sys.stdin.buffer)
    refuse_url(argument)
    try:
        with Path(argument).open("rb") as file:
            return read_stream(file, argument)
    except OSError as error:
        raise UsageError(harness.CANNOT_READ.format(path=argument, cause=error.strerror)) from error


def is_document(path: str) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113 - it never raises
        return False
    with Path(path).open("rb") as file:
        return documents.may_be_document(file.read(_HEAD_BYTES))


def is_url(argument: str) -> bool:
    # `Path` makes one slash of two.
    looks_like_one = re.match(r"(?i)[a-z][a-z\d+.-]+://|https?:/", argument)
    return bool(looks_like_one) and not os.path.lexists(argument)


def refuse_url(argument: str) -> None:
    if is_url(argument):
        # The rest of it may hold a login or a token.
        raise UsageError(words.URL_NOT_FETCHED.format(scheme=argument.partition(":")[0]))


def name_of(path: Path) -> str:
    """A path as a prompt or a notice shows it, on one line."""
    return " ".join(valid_unicode(path.as_posix()).splitlines())
