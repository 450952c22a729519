"""A file's contents, and the exact edit from one state of it to another."""

import difflib
import hashlib
import os
import re
import stat
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from think_different.harness.changes import FileEdit, Splice, Version


@dataclass(frozen=True, slots=True)
class Contents:
    """A regular file's bytes, and whether it may be executed."""

    data: bytes
    is_executable: bool = False


def read(path: Path) -> Contents | None:
    """Read a regular file. Anything else, or a path through a link, counts as no file."""
    if not (is_direct(path) and os.path.isfile(path)):  # noqa: PTH113 - it never raises
        return None
    return Contents(path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))


def files_with(folder: Path, wanted: Collection[bytes]) -> Iterator[str]:
    """The files in a folder, ignored or not, that hold exactly one of these."""
    sizes = {*map(len, wanted)}
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        if path.lstat().st_size in sizes and (file := read(path)) and file.data in wanted:
            yield path.relative_to(folder).as_posix()


def is_direct(path: Path) -> bool:
    """Whether no part of an absolute path is a link."""
    return os.path.realpath(path) == str(path)


def version_of(contents: Contents | None) -> Version | None:
    if contents is None:
        return None
    return Version(hashlib.sha256(contents.data).hexdigest(), contents.is_executable)


def mode_for(mode: int, contents: Contents) -> int:
    """A mode in which whoever may read the file may also execute it, or nobody may."""
    if bool(mode & stat.S_IXUSR) == contents.is_executable:
        return mode
    return mode | (mode & 0o444) >> 2 if contents.is_executable else mode & ~0o111


def splices(before: bytes, after: bytes) -> Iterator[Splice]:
    """What differs, and no more."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    starts = [*accumulate(map(len, old), initial=0)]
    for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        removed, added = b"".join(old[i:j]), b"".join(new[k:m])
        head = _common_start(removed, added)
        tail = _common_start(removed[head:][::-1], added[head:][::-1])
        data = b64encode(added[head : len(added) - tail]).decode()
        yield Splice(starts[i] + head, starts[j] - tail, data)


def _common_start(one: bytes, other: bytes) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def with_marks(data: bytes, values: Sequence[bytes]) -> bytes:
    """Put a numbered mark in the place of each value. A text that has one has no NUL."""
    if not values:
        return data
    marks = {value: b"\0%d\0" % n for n, value in enumerate(values)}
    pattern = b"|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.sub(pattern, lambda found: marks[found[0]], data)


def patched(folder: Path, edit: FileEdit) -> Contents | None:
    """A file of a folder once edited. Raise `ValueError` unless that is the edit's own result."""
    before = read(folder / edit.path)
    if version_of(before) != edit.before:
        raise ValueError(edit.path)
    if edit.after is None:
        return None
    sources = (read(folder / span.path) or Contents(b"") for span in edit.secrets)
    values = [each.data[s.start : s.end] for each, s in zip(sources, edit.secrets, strict=True)]
    old, pieces, position = with_marks(before.data if before else b"", values), [], 0
    for splice in edit.splices:
        pieces += [old[position : splice.start], b64decode(splice.data)]
        position = splice.end
    data = b"".join([*pieces, old[position:]])
    if values:
        pieces = data.split(b"\0")
        by_mark = {b"%d" % n: value for n, value in enumerate(values)}
        pieces[1::2] = [by_mark.get(mark, b"") for mark in pieces[1::2]]
        data = b"".join(pieces)
    after = Contents(data, edit.after.is_executable)
    if version_of(after) != edit.after:
        raise ValueError(edit.path)
    return after
