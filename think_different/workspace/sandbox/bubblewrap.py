"""The bubblewrap backend: the command gets namespaces of its own, and our copies as its root."""

import os
import shutil
import stat
import subprocess
from functools import cache
from pathlib import Path

from think_different.workspace.sandbox.scratch import Scratch
from think_different.workspace.sandbox.view import View

NAME = "bubblewrap"
_ISOLATION_FLAGS = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


def seen_at(path: Path, scratch: Scratch) -> Path:
    """Each copy is mounted at its original's path."""
    return path


def original_at(path: Path, scratch: Scratch) -> Path:
    return scratch.path / "originals" / path.relative_to(path.anchor)


def prefix(view: View, scratch: Scratch) -> list[str]:
    program = shutil.which("bwrap") or "bwrap"
    for name in ("tmp", "var/tmp"):
        (scratch.root / name).mkdir(parents=True, exist_ok=True)
    mounts = {view.folder: ["--bind", str(scratch.copy_of(view.folder))]}
    for path in view.read_only:
        if path in view.node_modules:
            mounts[original_at(path, scratch)] = ["--ro-bind", str(path)]
        elif path.is_symlink():
            mounts[path] = ["--symlink", os.path.realpath(path)]
        else:
            mounts[path] = ["--ro-bind", str(path)]
    for path in view.hidden:
        if _needs_covering(path, view):
            mounts[path] = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
    mounts[scratch.path] = ["--bind", str(scratch.path)]
    return [
        *(program, *_ISOLATION_FLAGS, *_disable_userns_flags(program)),
        *("--bind", str(scratch.root), "/"),
        # In order, so that a folder is mounted before what lies in it.
        *(word for path in sorted(mounts) for word in (*mounts[path], str(path))),
        *("--proc", "/proc", "--dev", "/dev", "--chdir", str(view.folder), "--"),
    ]


def _needs_covering(hidden: Path, view: View) -> bool:
    """Whether a hidden path lies in a read-only folder. A copied folder already lacks it."""
    for folder in hidden.parents:
        if folder in view.read_only:
            return True
        if folder == view.folder:
            return False
    return False


@cache
def _disable_userns_flags(program: str) -> tuple[str, ...]:
    """The flags that forbid nested user namespaces, unless bwrap is before 0.8 or setuid."""
    flags = ("--unshare-user", "--disable-userns")
    usage = subprocess.run([program, "--help"], capture_output=True, text=True).stdout
    is_setuid = Path(program).stat().st_mode & stat.S_ISUID
    return flags if flags[-1] in usage and not is_setuid else ()
