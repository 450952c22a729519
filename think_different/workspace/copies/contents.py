"""A file's contents, and the exact edit from one state of it to another."""

import difflib
import hashlib
import os
import stat
from base64 import b64decode, b64encode
from collections.abc import Iterator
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
    """What differs, and no more: a secret on the same line as an edit is not stored with it."""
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


def patched(before: Contents | None, edit: FileEdit) -> Contents | None:
    """Apply an edit. Raise `ValueError` unless that takes the file from its start to its end."""
    if version_of(before) != edit.before:
        raise ValueError(edit.path)
    if edit.after is None:
        return None
    old, pieces, position = before.data if before else b"", [], 0
    for splice in edit.splices:
        pieces += [old[position : splice.start], b64decode(splice.data)]
        position = splice.end
    after = Contents(b"".join([*pieces, old[position:]]), edit.after.is_executable)
    if version_of(after) != edit.after:
        raise ValueError(edit.path)
    return after
