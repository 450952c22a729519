"""Finds the files to review, and says why it leaves any out."""

import codecs
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from think_different.review.checks.secrets import may_hold_a_key
from think_different.review.kinds import Kind
from think_different.text import UTF_8, decode
from think_different.workspace import listing

SIZE_LIMIT = 2**20
TEXT_LIMIT = 32 * 2**20
_HEAD_BYTES = 8192
_VIDEO_PACKET = 188
LANGUAGES = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
}
# Source that we cannot read, as against documents, data and settings.
_OTHER_CODE = (  # noqa: SIM905
    "java kt kts scala groovy clj cljs c h cc cpp cxx hpp hh m mm cs fs vb swift dart rb php pl pm "
    "lua r jl ex exs erl hs ml elm nim zig cr d v sol pas ada adb f f90 cob cbl asm s cu tcl lisp "
    "scm rkt sh bash zsh fish ps1 bat cmd sql vue svelte astro coffee pyx ipynb jsp aspx cshtml erb"
).split()
_INTERPRETERS = {
    "python": r"python[\d.]*|pypy[\d.]*|uv|pipx",
    "javascript": r"node|nodejs|zx",
    "typescript": r"deno|bun|ts-node|tsx",
}

Skip = Literal["binary", "oversized", "unreadable", "unsupported", "link", "unsearched"]


@dataclass(frozen=True, slots=True)
class BaseVersion:
    """A file before a change: the lines that were removed, and a function that reads it."""

    removed: frozenset[int]
    read: Callable[[], "Source"]


@dataclass(frozen=True, slots=True)
class Source:
    """A file's text, as it is given to the checks. Journals store these fields."""

    path: str
    language: str | None
    text: str = ""  # kept for a skipped file only if it may hold a key
    skipped: Skip | None = None
    changed: frozenset[float] | None = None  # a diff's new lines; n + 0.5 for a deletion after n
    crlf: bool = False
    fragment: bool = False  # only a diff's hunks, which are not expected to parse
    bom: bool = False
    unread: int | None = None  # a changed line of a fragment that had to be left out
    place: str = ""  # the path inside the project
    kind: Kind | None = None  # as the project's settings give it
    encoding: str = UTF_8
    was_plain: bool = False  # not marked as generated or minified before the change
    base: BaseVersion | None = None

    @property
    def is_code(self) -> bool:
        return bool(self.language) or Path(self.path).suffix[1:].lower() in _OTHER_CODE


def language_of(path: str, first_line: str = "") -> str | None:
    """Detect a file's language by its suffix, or else by its shebang."""
    if language := LANGUAGES.get(Path(path).suffix.lower()):
        return language
    if first_line.startswith("#!"):
        for language, names in _INTERPRETERS.items():
            if re.search(rf"[/\s!](?:{names})(?:\s|$)", first_line[:256]):
                return language
    return None


def is_wide(data: bytes) -> bool:
    """Whether the zero bytes at the start are those of UTF-16 or UTF-32, not of a binary file."""
    marks = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    return data.startswith(marks) or re.match(rb"\0?(?:[\t-~]\0){4}", data) is not None


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:_HEAD_BYTES] and not is_wide(data)


def _is_video(path: str, data: bytes) -> bool:
    """An MPEG transport stream, which shares its suffix with TypeScript.

    It must open with one of its tables. No program starts with those bytes, so none can pose as it.
    """
    starts_with_table = path.lower().endswith(".ts") and data.startswith((b"G@\x00", b"G@\x11"))
    sync_bytes = data[:_HEAD_BYTES:_VIDEO_PACKET]
    return starts_with_table and len(sync_bytes) > 1 and not sync_bytes.strip(b"G")


def from_bytes(path: str, data: bytes) -> Source:
    start = data[:1024].replace(b"\0", b"").decode("ascii", "ignore")
    language = language_of(path, start.partition("\n")[0])
    if _is_binary(data):
        return Source(path, None if _is_video(path, data) else language, skipped="binary")
    if len(data) > TEXT_LIMIT:
        return Source(path, language, skipped="oversized" if language else "unsearched")
    if language is None or len(data) > SIZE_LIMIT:
        # A key is ASCII, so only a wide encoding can hide one.
        decoded = decode(data) if is_wide(data) else None
        text = decoded.text if decoded else data.decode(errors="replace").replace("\r\n", "\n")
        kept = text if may_hold_a_key(text) else ""
        return Source(path, language, kept, "oversized" if language else "unsupported")
    if (decoded := decode(data)) is None:
        return Source(path, language, skipped="binary")
    crlf = b"\r\n" in data
    bom = data.startswith(codecs.BOM_UTF8)
    return Source(path, language, decoded.text, crlf=crlf, bom=bom, encoding=decoded.encoding)


def from_file(path: Path) -> Source:
    name = name_of(path)
    try:
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
                return from_bytes(name, head if _is_binary(head) else head + file.read(TEXT_LIMIT))
    except OSError:
        pass
    return Source(name, language_of(name), skipped="unreadable")


def from_link(path: str, target: str) -> Source | None:
    """Report a source-named link to other text, which could hide code. Others give None."""
    language = language_of(path)
    return Source(path, language, skipped="link") if language and not language_of(target) else None


def name_of(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")


def gather(paths: Iterable[Path]) -> list[Path]:
    """List the files under these paths. One that is named is taken even if git ignores it."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in listing.files_in(path) if path.is_dir() else [path]:
            files.setdefault(Path(os.path.realpath(file)), file)
    return list(files.values())
