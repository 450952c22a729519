"""A workspace's folder, as a model may see it: the files that attaching it would send."""

import copy
import difflib
import os
import threading
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import Text, changes
from think_different.locales import files as words
from think_different.text import shorten
from think_different.workspace import listing, screening
from think_different.workspace.reading import is_url, name_of, refuse_url

_MAX_PATH = 1000
_CACHED_BYTES = 64 * 2**20
_REASONS = {
    "secret": "may hold secrets, so it cannot be read. Go on without it.",
    "unreadable": "is not text, or cannot be read.",
    "too_large": "is over 2 MB, so it cannot be read.",
}


class BadCallError(Exception):
    """A tool call that cannot be carried out. The message is for the model."""


class Folder:
    """The files of one folder, by their paths inside it. It is listed once, on first use."""

    def __init__(self, argument: str | os.PathLike[str]) -> None:
        refuse_url(str(argument))
        self.root = Path(os.path.realpath(os.path.expanduser(argument)))  # noqa: PTH111
        if not os.path.isdir(self.root):  # noqa: PTH112 - unlike `Path`'s, it never raises
            raise UsageError(words.NOT_A_FOLDER.format(path=shorten(str(argument), 200)))
        self._lock = threading.Lock()
        self._read: dict[Path, Attachment | screening.LeftOut] = {}
        self._masked: dict[Path, str] = {}
        self._cached_bytes = 0

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Where each file is read from."""
        paths = (path for path in listing.files_in(self.root) if path != self.root)
        return {name_of(path.relative_to(self.root)): path for path in paths}

    def with_paths(self, paths: dict[str, Path]) -> "Folder":
        """This folder with other files, as a copy has them. What has been read is shared."""
        other = copy.copy(self)
        other.paths = paths
        return other

    def names_under(self, argument: str) -> list[str]:
        """The files in a folder, those that match a glob, or one file. Some may not be readable."""
        name = self.name_for(argument)
        if name in self.paths:
            self._require_readable(name)
            return [name]
        found = [each for each in self.paths if name == "." or each.startswith(f"{name}/")]
        if not found and {*"*?["} & {*name}:
            patterns = {name, name.replace("**/", "")}
            found = [each for each in self.paths if any(fnmatchcase(each, p) for p in patterns)]
        if not found and name != ".":
            raise self._not_found(name)
        return found

    def readable(self, names: list[str]) -> Iterator[tuple[str, str]]:
        """Yield each file that may be shown, with its text, which is not yet masked."""
        for name in names:
            if isinstance(file := self._screened(name), Attachment):
                yield name, file.text

    def why_unreadable(self, name: str) -> str | None:
        """Why a document gives no text. None for any other file, such as one of secrets."""
        file = self._screened(name)
        return file.en.replace(name_of(self.paths[name]), name) if isinstance(file, Text) else None

    def file_named(self, argument: str) -> str:
        name = self.name_for(argument)
        if name in self.paths:
            return name
        if name == "." or any(each.startswith(f"{name}/") for each in self.paths):
            raise BadCallError(f"{name} is a folder. Use list_files or search on it.")
        raise self._not_found(name)

    def text(self, name: str) -> str:
        """A file's text, with its secrets masked."""
        if (path := self.paths[name]) not in self._masked:
            self._masked[path] = screening.masked(self._require_readable(name)).text
        return self._masked[path]

    def _require_readable(self, name: str) -> Attachment:
        file = self._screened(name)
        if isinstance(file, Attachment):
            return file
        if isinstance(file, Text):
            raise BadCallError(self.why_unreadable(name))
        raise BadCallError(f"{name} {_REASONS[file]}")

    def _screened(self, name: str) -> Attachment | screening.LeftOut:
        if (path := self.paths[name]) in self._read:
            return self._read[path]
        # It may have become a link since the folder was listed.
        if os.path.realpath(path) != str(path):
            return "unreadable"
        file = screening.read_unless_left_out(path)
        with self._lock:
            self._cached_bytes += len(file.text) if isinstance(file, Attachment) else 0
            if self._cached_bytes < _CACHED_BYTES:
                self._read[path] = file
        return file

    def name_for(self, argument: str) -> str:
        """Resolve a model's path, links included, to one inside the folder."""
        if len(argument) > _MAX_PATH or "\0" in argument:
            raise BadCallError("That is not a path.")
        if argument in self.paths:
            return argument
        if is_url(argument):
            raise BadCallError("A URL is not fetched. Only the workspace's files can be read.")
        path = Path(os.path.realpath(self.root / argument))
        if not path.is_relative_to(self.root):
            raise BadCallError(
                f"{argument} is outside the workspace. Give a path inside it, as list_files does."
            )
        return name_of(path.relative_to(self.root))

    def _not_found(self, name: str) -> BadCallError:
        by_base: dict[str, list[str]] = {}
        for each, path in self.paths.items():
            by_base.setdefault(path.name, []).append(each)
        bases = difflib.get_close_matches(PurePosixPath(name).name[:100], by_base, 3, 0.8)
        close = [each for each, _ in self.readable([n for b in bases for n in by_base[b][:3]])]
        hint = f"Did you mean {' or '.join(close[:3])}?" if close else "Try list_files."
        return BadCallError(
            f"The workspace has no {name}. What Git ignores is not part of it. {hint}"
        )


def workspace_notice(options: Options) -> Text | None:
    """Tell the person what steps may do, and where. Refuse what cannot be done safely."""
    root = Folder(options.workspace).root if options.workspace else None
    if not options.allow_commands:
        return words.WORKSPACE.format(path=name_of(root)) if root else None
    from think_different.workspace import sandbox
    from think_different.workspace.sandbox.view import is_too_wide

    if root and is_too_wide(root):
        raise UsageError(changes.TOO_WIDE.format(path=name_of(root)))
    backend = sandbox.backend(changes.NEEDS_A_SANDBOX).NAME
    if root is None:
        return changes.NO_FOLDER.format(sandbox=backend)
    template = changes.MAY_EDIT if options.edit else changes.MAY_RUN
    return template.format(path=name_of(root), sandbox=backend)
