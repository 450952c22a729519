"""Passes an answer to a check command as files, and detects whether the command read them."""

from pathlib import Path

from think_different.workspace import access_times
from think_different.workspace.code_blocks import code_of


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
        self.records_reads = access_times.are_recorded(folder)

    def were_read(self) -> bool:
        return access_times.was_read(self.answer) or access_times.was_read(self._code)


def _write_unread(path: Path, text: str) -> None:
    path.write_bytes(text.encode())
    access_times.mark_unread(path)
