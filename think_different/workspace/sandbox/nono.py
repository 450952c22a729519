"""The nono-py backend: Landlock on Linux, Seatbelt on macOS. It can allow paths, not mount them."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from think_different.workspace.sandbox.scratch import Scratch, link
from think_different.workspace.sandbox.view import View, is_too_wide

NAME = "nono-py"
_LAUNCHER = Path(__file__).with_name("nono_launcher.py")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# Not all of /proc, where every process's command line can be read.
_MACHINE_INFO = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/version")


def seen_at(path: Path, scratch: Scratch) -> Path:
    """Nothing is mounted, so each copy stays below the scratch root."""
    return scratch.copy_of(path)


def original_at(path: Path, scratch: Scratch) -> Path:
    return path


def prefix(view: View, scratch: Scratch) -> list[str]:
    link_read_only(view, scratch)
    # A script may name the working folder's files by their absolute paths.
    originals = [] if view.is_placed or is_too_wide(view.folder) else [view.folder]
    visible = _excluding(view.hidden, [*view.read_only, *view.to_copy, *originals])
    # To allow a link is to allow its target, which is in the view by itself or not at all.
    readable = (path for path in visible if not os.path.islink(path))  # noqa: PTH114
    policy = {
        "read": sorted({*map(str, readable), *_MACHINE_INFO}),
        "write": [str(scratch.path), *_DEVICES],
        "import_from": [path for path in sys.path if Path(path).is_absolute()],
    }
    (file := scratch.path / "policy.json").write_text(json.dumps(policy))
    return [sys.executable, "-I", str(_LAUNCHER), str(file)]


def link_read_only(view: View, scratch: Scratch) -> None:
    linked = _excluding(view.hidden, set(view.read_only) - set(view.node_modules))
    # The deepest first, so that no link is made inside a folder that is itself a link.
    for path in sorted(linked, reverse=True):
        link(scratch.copy_of(path), path)


def _excluding(hidden: set[Path], paths: Iterable[Path]) -> Iterator[Path]:
    """Yield paths that cover all but the hidden ones. An allowed folder can have no exception."""
    above_hidden = {folder for path in hidden for folder in path.parents}
    pending = [*paths]
    while pending:
        path = pending.pop()
        if path in hidden:
            continue
        if path not in above_hidden:
            yield path
        else:
            with suppress(OSError):
                pending += path.iterdir()
