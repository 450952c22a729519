"""Tells whether a command has read a file, by its access time."""

import os
from pathlib import Path

_UNREAD = 86_400


def mark_unread(path: Path) -> None:
    """Backdate the access time: `relatime` records a read only if it predates the last write."""
    os.utime(path, (_UNREAD, path.stat().st_mtime))


def was_read(path: Path) -> bool:
    try:
        return path.lstat().st_atime != _UNREAD
    except OSError:
        return True  # The command has moved it.


def are_recorded(folder: Path) -> bool:
    """Whether a disk records reads. One that is mounted with `noatime` does not."""
    (probe := folder / ".trial").write_text("read")
    mark_unread(probe)
    probe.read_bytes()
    is_recorded = was_read(probe)
    probe.unlink()
    return is_recorded
