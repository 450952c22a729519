"""A copy on disk, in which commands run.

A command may leave anything in its scratch folder, such as a link to one of the person's files. So
each gets a new one, only the copy and its temporary files move on, and we follow no link in them.
"""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from think_different.harness.changes import Change
from think_different.workspace import ignore_rules, listing
from think_different.workspace.copies import contents
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.snapshot import Snapshot
from think_different.workspace.sandbox import Confinement
from think_different.workspace.sandbox.scratch import Scratch
from think_different.workspace.sandbox.view import View

Start = Callable[[View, str, Mapping[str, str], Scratch], Confinement]
# Caches that keep themselves out of Git, so that a project's own rules need not name them.
_CACHES = (".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox")


class DiskCopy:
    """The snapshot with a change, at `path` between commands. What Git ignores stays in it."""

    def __init__(self, snapshot: Snapshot, view: View, store: Path) -> None:
        store.mkdir()
        self.scratch = Scratch(store / "scratch")
        self.path = store / "copy"
        self._snapshot, self._view, self._store = snapshot, view, store
        self._temporary = store / "temporary"
        self._change = Change()
        self._stale: set[str] = set()
        self._numbers = count()

    def bring_to(self, change: Change) -> None:
        """Give the copy this change. If a command has left it unfit for that, make it anew."""
        if self.path.exists():
            with suppress(OSError):
                return self._update(change)
        self.start_over()
        shutil.copytree(self._snapshot.path, self.path, symlinks=True, ignore=self._hidden_in)
        self._change, self._stale = Change(), set()
        return self._update(change)

    def start_over(self) -> None:
        self._discard(self.path)

    def settle(self, change: Change, stale: Iterable[str]) -> None:
        """Note the change that a command left. The `stale` files hold what was not kept."""
        self._change, self._stale = change, set(stale)

    def lend(self, start: Start, command: str, environment: Mapping[str, str]) -> Confinement:
        """Move the copy into a new scratch folder, and say how to start a command there."""
        self._discard(self.scratch.path)
        place = self.scratch.copy_of(self._view.folder)
        place.parent.mkdir(parents=True)
        self.path.rename(place)
        with suppress(FileNotFoundError):
            self._temporary.rename(self.scratch.temporary)
        return start(self._view, command, environment, self.scratch)

    def take_back(self) -> bool:
        """Move the copy out of a command's reach. Return False if the command has moved it."""
        place = self.scratch.copy_of(self._view.folder)
        for source, target in (self.scratch.temporary, self._temporary), (place, self.path):
            if contents.is_direct(source) and os.path.isdir(source):  # noqa: PTH112 - never raises
                with suppress(OSError):
                    source.chmod(0o700)
                    source.rename(target)
        return self.path.exists()

    def stamps(self) -> dict[str, object]:
        """A stamp for each file that Git would not ignore, which any write to it changes."""
        root, stamps = self._snapshot.root, dict[str, object]()
        found = ignore_rules.walk(root, (*listing.SKIPPED, *_CACHES), self.path)
        names = (path.relative_to(root).as_posix() for path in found)
        for name in {*names, *self._snapshot.names, *self._change.files}:
            with suppress(FileNotFoundError, NotADirectoryError):
                status = (self.path / name).lstat()
                stamps[name] = (status.st_ctime_ns, status.st_size, status.st_mode, status.st_ino)
        return stamps

    def _update(self, change: Change) -> None:
        for path in self._view.read_only:
            if path.is_relative_to(self._view.folder):
                # The sandbox puts it there again.
                self._discard(self._direct(path.relative_to(self._view.folder)))
        differing = {edit.path for edit in {*self._change.edits} ^ {*change.edits}}
        for name in sorted(differing | self._stale):
            self._write(self._direct(name), self._snapshot.read(name, change))
        self._change, self._stale = change, set()

    def _direct(self, name: str | Path) -> Path:
        if not contents.is_direct((path := self.path / name).parent):
            raise NotADirectoryError(name)
        return path

    def _write(self, path: Path, wanted: Contents | None) -> None:
        earlier = path.lstat() if os.path.lexists(path) else None
        self._discard(path)
        if wanted is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wanted.data)
        path.chmod(contents.mode_for(stat.S_IMODE(path.stat().st_mode), wanted))
        # Python trusts its bytecode if a file's size and whole seconds are as they were.
        changed_at = max(time.time(), int(earlier.st_mtime) + 1 if earlier else 0)
        os.utime(path, (changed_at, changed_at))

    def _discard(self, path: Path) -> None:
        """Move something aside. It is deleted with the store, whatever rights it has lost."""
        with suppress(FileNotFoundError):
            path.rename(self._store / f"used-{next(self._numbers)}")

    def _hidden_in(self, folder: str, names: list[str]) -> list[str]:
        original = self._snapshot.root / Path(folder).relative_to(self._snapshot.path)
        return [name for name in names if original / name in self._view.hidden]
