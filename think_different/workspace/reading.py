"""Reads one file into an attachment, as text or as an image."""

import codecs
import re
from base64 import b64encode
from pathlib import Path

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment, Image
from think_different.locales import files as words
from think_different.text import TASK_LIMIT, decode, valid_unicode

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
        if kind or head.startswith(b"%PDF-"):
            return None
        whole = head + file.read(TASK_LIMIT)
    if len(whole) > TASK_LIMIT:
        if b"\0" in head and not head.startswith(_UTF_16_MARKS):
            return None
        raise TooLargeError(words.TOO_MUCH_TEXT.format(path=name_of(path)))
    if (decoded := decode(whole)) is None:
        return None
    decoded.warn_if_guessed(name_of(path))
    return Attachment(name_of(path), decoded.text)


def name_of(path: Path) -> str:
    """A path as a prompt or a notice shows it, on one line."""
    return " ".join(valid_unicode(path.as_posix()).splitlines())
