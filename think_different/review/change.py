"""A change to a project's files, whether git knows it or it came as a diff."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from think_different.review.sources import Source, name_of


@dataclass(frozen=True, slots=True)
class FileEdit:
    """One file's part in a change: its absolute path before and after, or None if absent."""

    old: Path | None
    new: Path | None

    @property
    def names(self) -> tuple[str | None, str | None]:
        """Both paths as a report gives them, from the working folder."""
        old, new = (name_of(Path(os.path.relpath(p))) if p else None for p in (self.old, self.new))
        return old, new


class ChangeSet(ABC):
    """The files that a change edits, with their contents before and after it.

    `edits` has all of them, whichever paths the review is limited to. `newly_ignored` is the
    source among them that the change tells git to ignore.
    """

    has_base: bool
    edits: list[FileEdit]
    newly_ignored: frozenset[Path] = frozenset()

    @cached_property
    def touched(self) -> set[Path]:
        return {path for edit in self.edits for path in (edit.old, edit.new) if path}

    @abstractmethod
    def before(self, path: Path) -> bytes | None:
        """A file as it was. None if it did not exist, or is not known."""

    @abstractmethod
    def after(self, path: Path) -> bytes | None:
        """A file as the change leaves it. None if it does not exist, or is not known."""

    @abstractmethod
    def touches(self, path: Path) -> bool:
        """Whether the change edits this file, or a link that leads to it."""

    @abstractmethod
    def shown_diff(self, edit: FileEdit) -> str | None:
        """The edit as a model is shown it. None if it is binary, or of a file of secrets."""

    def is_known(self, path: Path) -> bool:
        """Whether `before` and `after` can tell what this file holds."""
        return True

    @abstractmethod
    def source(self, edit: FileEdit, *, whole: bool) -> Source | None:
        """The new file, with its changed lines unless all are to be judged. None if none are."""
