"""Passes an answer to a check command as files, and detects whether the command read them."""

import os
from pathlib import Path

from think_different.workspace.code_blocks import code_of

_UNREAD_ATIME = 86_400


class AnswerFiles:
    """The answer, its code and any eval item, as files named by environment variables."""

    def __init__(self, folder: Path, answer: str, item: str) -> None:
        code, suffix = code_of(answer)
        self.folder = folder
        self.answer = folder / "answer.md"
        self._code = folder / f"candidate{suffix}"
        self.variables = {
            "THINK_DIFFERENT_ANSWER": str(self.answer),
            "THINK_DIFFERENT_CODE": str(self._code),
        }
        folder.mkdir()
        _write_unread(self.answer, answer)
        _write_unread(self._code, code)
        if item:
            _write_unread(folder / "item.json", item)
            self.variables["THINK_DIFFERENT_ITEM"] = str(folder / "item.json")
        # A disk that is mounted with `noatime` records no read.
        _write_unread(probe := folder / ".trial", "read")
        probe.read_bytes()
        self.records_reads = _was_read(probe)
        probe.unlink()

    def were_read(self) -> bool:
        return _was_read(self.answer) or _was_read(self._code)


def _write_unread(path: Path, text: str) -> None:
    """Backdate the access time: `relatime` records a read only if it predates the last write."""
    path.write_bytes(text.encode())
    os.utime(path, (_UNREAD_ATIME, path.stat().st_mtime))


def _was_read(path: Path) -> bool:
    try:
        return path.stat().st_atime != _UNREAD_ATIME
    except FileNotFoundError:
        return True  # The command has moved it into place.
