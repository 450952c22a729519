"""Gives each line of a text its place: a file's line, a document's page, or a diff's new line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from think_different.harness.attachments import Attachment

# `@app.py:10-40` is attached under that name.
_RANGE = r"(?s)(.+):(\d+)-\d+"
_PAGE = r"\[(Page \d{1,6}|Sheet .{1,100})\]"
_HUNK = r"@@ -\d{1,9}(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@"

LineKind = Literal["text", "page", "diff_header", "hunk_header", "kept", "added", "removed"]


@dataclass(frozen=True, slots=True)
class Place:
    """Where some words stand. In a document, a person looks for the page or the sheet."""

    path: str
    line: int
    page: str | None = None

    def __str__(self) -> str:
        if self.page:
            return f"{self.path}, {self.page[0].lower()}{self.page[1:]}"
        return f"{self.path}:{self.line}"


@dataclass(frozen=True, slots=True)
class Line:
    """A line as it is written. One that a diff removes has the place of the line after it."""

    text: str
    place: Place
    kind: LineKind = "text"

    @property
    def is_in_hunk(self) -> bool:
        return self.kind in ("kept", "added", "removed")


def page_heading(page: str) -> str:
    """The line that opens a page, such as `Page 2` or `Sheet Orders`, in a document's text."""
    return f"[{page}]"


def page_of(line: str) -> str | None:
    """The page or the sheet that this line opens, if it opens one."""
    match = re.fullmatch(_PAGE, line) if line.startswith("[") else None
    return match[1] if match else None


def has_diff(text: str) -> bool:
    return re.search(rf"(?m)^\+\+\+ .*\n{_HUNK}", text) is not None


def lines_of(file: Attachment) -> Iterator[Line]:
    ranged = re.fullmatch(_RANGE, file.name)
    path, first = (ranged[1], int(ranged[2])) if ranged else (file.name, 1)
    texts = file.text.removesuffix("\n").split("\n")
    diff = _DiffCursor() if has_diff(file.text) else None
    page = None
    for index, text in enumerate(texts):
        opened = page_of(text)
        page = opened or page
        line = Line(text, Place(path, first + index, page), "page" if opened else "text")
        yield diff.read(line, "".join(texts[index + 1 : index + 2])) if diff else line


class _DiffCursor:
    """Follows a unified diff line by line. A hunk ends when its header's counts are used up."""

    def __init__(self) -> None:
        self._path = ""
        self._number = self._old_left = self._new_left = 0

    def read(self, line: Line, following: str) -> Line:
        text = line.text
        if (self._old_left > 0 or self._new_left > 0) and text[:1] in ("", " ", "+", "-", "\\"):
            return self._in_hunk(text)
        self._old_left = self._new_left = 0
        if self._path and (hunk := re.match(_HUNK, text)):
            self._old_left, self._new_left = int(hunk[1] or 1), int(hunk[3] or 1)
            self._number = max(int(hunk[2]), 1)
            return Line(text, Place(self._path, self._number), "hunk_header")
        if text.startswith("--- ") and following.startswith("+++ "):
            is_deleted = _diff_path(following) == "/dev/null"
            self._path = _diff_path(text if is_deleted else following)
        elif not text.startswith(("diff ", "+++ ")):
            return line
        return Line(text, line.place, "diff_header")

    def _in_hunk(self, text: str) -> Line:
        place = Place(self._path, self._number)
        if text.startswith("\\"):  # "No newline at end of file"
            return Line(text, place, "removed")
        if not text.startswith("+"):
            self._old_left -= 1
        if text.startswith("-"):
            return Line(text, place, "removed")
        self._new_left -= 1
        self._number += 1
        return Line(text, place, "added" if text.startswith("+") else "kept")


def _diff_path(header: str) -> str:
    path = header[4:].partition("\t")[0].strip()
    if path.startswith('"'):  # Git writes the bytes of an unusual name as C escapes.
        with suppress(UnicodeError):
            path = path.strip('"').encode().decode("unicode_escape").encode("latin-1").decode()
    return re.sub(r"^[ab]/", "", path)
