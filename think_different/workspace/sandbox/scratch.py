"""The throwaway folder in which a confined command runs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from think_different.workspace.sandbox.view import View

# Removes the folder once its input closes, which also happens when we are killed. `chmod` restores
# any permissions that the command took away. Neither it nor `rm` follows a link.
_CLEANER = 'read _; for try in 1 2 3; do chmod -R u+rwx "$1"; rm -rf "$1" && exit; sleep 1; done'
_CACHES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")


@dataclass(frozen=True, slots=True)
class Scratch:
    """A throwaway folder with a command's home, temporary files and copy of the user's files."""

    path: Path

    @property
    def home(self) -> Path:
        return self.path / "home"

    @property
    def temporary(self) -> Path:
        return self.path / "tmp"

    @property
    def root(self) -> Path:
        """Stands for `/`: each copy is at its original's absolute path below this."""
        return self.path / "root"

    def copy_of(self, original: Path) -> Path:
        return self.root / original.relative_to(original.anchor)

    def fill(self, view: View, original_at: Callable[[Path], Path]) -> None:
        """Make the copies. `original_at` says where the command will find a read-only folder."""
        for folder in (self.home, self.temporary, self.copy_of(view.folder)):
            folder.mkdir(parents=True, exist_ok=True)
        left_out = {*view.hidden, *view.read_only}
        pending = view.to_copy
        for folder in {path.parent for path in pending}:
            self.copy_of(folder).mkdir(parents=True, exist_ok=True)
        while pending:
            if (path := pending.pop()) in left_out:
                continue
            # The user goes on working, so a file may be gone by now.
            with suppress(FileNotFoundError, PermissionError):
                if path.is_dir() and not path.is_symlink():
                    self.copy_of(path).mkdir()
                    pending += path.iterdir()
                else:
                    shutil.copy2(path, self.copy_of(path), follow_symlinks=False)
        for folder in view.node_modules:
            self._link_packages(folder, original_at)

    def _link_packages(self, folder: Path, original_at: Callable[[Path], Path]) -> None:
        self.copy_of(folder).mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            if path.is_symlink():
                # It may lead to a package of the project's own, which is to be the copy's.
                self.copy_of(path).symlink_to(path.readlink())
            elif path.is_dir() and (path.name == ".bin" or path.name.startswith("@")):
                self._link_packages(path, original_at)
            elif path.name not in _CACHES:
                self.copy_of(path).symlink_to(original_at(path))


@contextmanager
def scratch_folder() -> Iterator[Scratch]:
    """Make a scratch folder, which a helper process removes even if we are killed."""
    path = Path(tempfile.mkdtemp(prefix="think-different-")).resolve()
    with subprocess.Popen(
        ["sh", "-c", _CLEANER, "sh", path],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])},
        start_new_session=True,
    ):
        yield Scratch(path)


def link(place: Path, target: Path) -> None:
    """Make `target` appear at `place`. Where a folder is there already, link its entries."""
    if place.is_symlink():
        return
    if not place.exists():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(target)
    elif place.is_dir() and place != target:
        with suppress(OSError):
            for entry in target.iterdir():
                link(place / entry.name, entry)
