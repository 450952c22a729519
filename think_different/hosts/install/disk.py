"""File changes, staged in memory and written only once all of them are known to be valid."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tomlkit.exceptions import TOMLKitError

from think_different.errors import ThinkError, UsageError
from think_different.locales import harness as harness_words
from think_different.locales import install as words
from think_different.workspace.outputs import replace_file

# What reading a path or parsing a config may raise. A loop of links is a RuntimeError.
EDIT_ERRORS = (OSError, ValueError, RuntimeError, TOMLKitError)


@dataclass(frozen=True, slots=True)
class FileChange:
    """A file's text before and after. None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    @property
    def action(self) -> Literal["create", "update", "remove"]:
        if self.before is None:
            return "create"
        return "remove" if self.after is None else "update"


class Draft:
    """The staged contents of files. Paths that link to the same file share one entry."""

    def __init__(self, project: Path | None) -> None:
        self._project = project
        self._files: dict[Path, FileChange] = {}

    def read(self, path: Path) -> str | None:
        target = path.resolve()
        if self._project and not target.is_relative_to(self._project):
            raise UsageError(words.LEAVES_PROJECT)
        if target not in self._files:
            text = None
            with suppress(FileNotFoundError):
                # An editor may have saved it in any encoding, and its bytes must last.
                text = target.read_bytes().decode(errors="surrogateescape")
            self._files[target] = FileChange(path, text, text)
        return self._files[target].after

    def write(self, path: Path, text: str | None) -> None:
        if text == self.read(path):
            return
        target = path.resolve()
        folder = next(parent for parent in target.parents if parent.exists())
        for place in (target, folder):
            if place.exists() and not os.access(place, os.W_OK):
                raise UsageError(words.READ_ONLY.format(path=place))
        self._files[target] = replace(self._files[target], path=path, after=text)

    def changes(self) -> list[FileChange]:
        return [change for change in self._files.values() if change.before != change.after]


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Turn an error while editing a file into a `UsageError` that names it."""
    try:
        yield
    except EDIT_ERRORS as error:
        cause = error.text if isinstance(error, UsageError) else error
        raise UsageError(words.REFUSED.format(path=path, cause=cause)) from error


def commit(change: FileChange) -> None:
    """Write or remove the file that a path resolves to. Links are left as links."""
    target = change.path.resolve()
    try:
        if change.after is None:
            target.unlink()
            return
        data = change.after.encode(errors="surrogateescape")
        if change.before is not None and target.stat().st_nlink > 1:
            # Replacing the file would break its hard links.
            target.write_bytes(data)
        else:
            replace_file(target, data)
    except OSError as error:
        text = harness_words.CANNOT_WRITE.format(path=change.path, cause=error.strerror)
        raise ThinkError(text) from error
