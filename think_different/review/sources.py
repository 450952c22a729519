"""Finds the files to review, and says why it leaves any out."""

import codecs
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from think_different.config import folders

SIZE_LIMIT = 2**20
LANGUAGES = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
}

Skip = Literal["binary", "oversized", "unreadable", "unsupported"]


@dataclass(frozen=True, slots=True)
class Source:
    """`changed` holds a diff's new lines, and a deletion as the half-line where it was.

    A `fragment` is what a diff shows of a file, and is not expected to parse.
    """

    path: str
    language: str | None
    text: str = ""
    skipped: Skip | None = None
    changed: frozenset[float] | None = None
    crlf: bool = False
    fragment: bool = False
    bom: bool = False


def language_of(path: str) -> str | None:
    return LANGUAGES.get(Path(path).suffix.lower())


def from_bytes(path: str, data: bytes) -> Source:
    language = language_of(path)
    if b"\0" in data[:8192]:
        return Source(path, language, skipped="binary")
    if language is None or len(data) > SIZE_LIMIT:
        return Source(path, language, skipped="oversized" if language else "unsupported")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    return Source(path, language, text, crlf=b"\r\n" in data, bom=data.startswith(codecs.BOM_UTF8))


def from_file(path: Path) -> Source:
    name = os.fsencode(path.as_posix()).decode(errors="replace")
    try:
        if path.is_file():
            with path.open("rb") as file:
                return from_bytes(name, file.read(SIZE_LIMIT + 1 if language_of(name) else 512))
    except OSError:
        pass
    return Source(name, language_of(name), skipped="unreadable")


def gather(paths: Iterable[Path]) -> list[Path]:
    """A file that is named is taken even if it is ignored."""
    files: dict[Path, Path] = {}
    for path in paths:
        for each in folders.walk(path) if path.is_dir() else [path]:
            files.setdefault(Path(os.path.realpath(each)), each)
    return list(files.values())


def excluded(path: str, patterns: Sequence[str]) -> bool:
    return bool(patterns) and folders.patterns(patterns).match_file(path)
