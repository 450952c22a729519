"""Confines a shell command: no network, and no write that reaches the user's files.

`view` decides what the command sees, and a backend, `bubblewrap` or `nono`, enforces that.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Protocol

from think_different.errors import NoSandboxError
from think_different.locales import LINES, Text
from think_different.locales import checks as words
from think_different.text import shorten
from think_different.workspace import process
from think_different.workspace.process import ProcessResult
from think_different.workspace.sandbox import bubblewrap, nono
from think_different.workspace.sandbox.scratch import Scratch, link, scratch_folder
from think_different.workspace.sandbox.view import View, is_too_wide, system_only

_PROBE = 'if (read _ < "$1") 2>/dev/null; then echo unconfined; else : > new && echo confined; fi'
_PROBE_SECONDS = 30
# Creates a marker file first, so that a sandbox that fails to start is not blamed on the command.
_MARK_AND_RUN = ': > "$1" && exec sh -c "$2"'


class Backend(Protocol):
    """A sandbox implementation. Each is a module."""

    NAME: str

    def seen_at(self, path: Path, scratch: Scratch) -> Path:
        """Where the confined command finds one of the user's files."""

    def original_at(self, path: Path, scratch: Scratch) -> Path:
        """Where it finds a real `node_modules`, whose usual path holds only links to it."""

    def prefix(self, view: View, scratch: Scratch) -> list[str]:
        """The arguments that go before a command to confine it."""


@dataclass(frozen=True, slots=True)
class Confinement:
    """How to start a command in the sandbox, and the files that it will not find."""

    command: str
    prefix: list[str]
    folder: Path
    environment: dict[str, str]
    hidden: set[Path]


def backend(refusal: Text = words.NO_SANDBOX) -> Backend:
    """The first backend that works here. With none, raise the `refusal` with why each failed."""
    try:
        return _first_that_works(os.environ.get("PATH", os.defpath))
    except NoSandboxError as error:
        raise NoSandboxError(refusal.format(causes=error.text)) from None


def confine(
    view: View, command: str, environment: Mapping[str, str], scratch: Scratch
) -> Confinement:
    """Fill a scratch folder for a command, and say how to start it there."""
    return _confine(backend(), view, command, environment, scratch)


def redirect(
    view: View, command: str, environment: Mapping[str, str], scratch: Scratch
) -> Confinement:
    """Point a command at a copy, and leave it the user's own rights, home and hidden files."""
    hidden = [path for path in view.hidden if path.is_relative_to(view.folder)]
    view = replace(view, read_only=[*view.read_only, *hidden], hidden=set())
    scratch.fill(view, lambda path: path)
    nono.link_read_only(view, scratch)
    return _pointed_at_the_copy(nono, view, command, environment, scratch)


async def run(
    launch: Confinement, scratch: Scratch, timeout: float, input_file: Path = Path(os.devnull)
) -> ProcessResult:
    """Run a command in its scratch folder, whose path is left out of the output."""
    marker = scratch.path / "started"
    result = await process.run(
        [*launch.prefix, "sh", "-c", _MARK_AND_RUN, "sh", str(marker), launch.command],
        folder=launch.folder,
        environment=launch.environment,
        input_file=input_file,
        timeout=timeout,
    )
    has_started = not result.status or os.path.lexists(marker)
    return ProcessResult(result.status, result.output.replace(str(scratch.root), ""), has_started)


def _confine(
    backend: Backend, view: View, command: str, environment: Mapping[str, str], scratch: Scratch
) -> Confinement:
    scratch.fill(view, lambda path: backend.original_at(path, scratch))
    prefix = backend.prefix(view, scratch)
    home = Path.home()
    # The scratch home links to what may be read of the real one, so `~/.pyenv` is still found.
    for path in sorted({*view.read_only, *view.copied, view.folder} - {home}):
        if path.is_relative_to(home) and not _is_behind_a_link(path, home, scratch):
            link(scratch.home / path.relative_to(home), backend.seen_at(path, scratch))
    overrides = {
        "HOME": str(scratch.home),
        "TMPDIR": str(scratch.temporary),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    pointed = _pointed_at_the_copy(backend, view, command, {**environment, **overrides}, scratch)
    return replace(pointed, prefix=prefix)


def _pointed_at_the_copy(
    backend: Backend, view: View, command: str, environment: Mapping[str, str], scratch: Scratch
) -> Confinement:
    # `uv run` would install the project again, from the copy.
    overrides = {"PWD": str(backend.seen_at(view.folder, scratch)), "UV_NO_SYNC": "1"}
    if imports := _python_path(backend, view, environment, scratch):
        overrides["PYTHONPATH"] = imports
    if not is_too_wide(view.folder):
        # An absolute path into the working folder means the copy, or the original would be tested.
        absolute_path = rf"(?<![\w./-]){re.escape(str(view.folder))}(?![\w.-])"
        command = re.sub(absolute_path, lambda _: overrides["PWD"], command)
    folder = scratch.copy_of(view.folder)
    return Confinement(command, [], folder, {**environment, **overrides}, view.hidden)


def _is_behind_a_link(path: Path, home: Path, scratch: Scratch) -> bool:
    return any((scratch.home / folder).is_symlink() for folder in path.relative_to(home).parents)


def _python_path(
    backend: Backend, view: View, environment: Mapping[str, str], scratch: Scratch
) -> str:
    """A PYTHONPATH for a copy at another path, or editable installs would test the original."""
    if backend.seen_at(view.folder, scratch) == view.folder:
        return ""
    inherited = map(Path, filter(None, environment.get("PYTHONPATH", "").split(os.pathsep)))
    return os.pathsep.join(
        str(backend.seen_at(path, scratch) if path.is_absolute() else path)
        for path in (*inherited, *view.python_sources)
    )


@cache
def _first_that_works(search_path: str) -> Backend:
    causes = []
    for candidate in (bubblewrap, nono):
        if (cause := _probe(candidate, search_path)) is None:
            return candidate
        causes.append(Text(f"{candidate.NAME}: {cause}"))
    raise NoSandboxError(LINES.join(causes))


def _probe(backend: Backend, search_path: str) -> str | None:
    """Run a probe command in a backend. Return why it failed, or None if it was confined."""
    try:
        with scratch_folder() as outside, scratch_folder() as scratch:
            (private := outside.path / "private").write_text("private\n")
            view = system_only(outside.path / "work")
            confined = _confine(backend, view, _PROBE, {"PATH": search_path}, scratch)
            result = subprocess.run(
                [*confined.prefix, "/bin/sh", "-c", _PROBE, "sh", private],
                cwd=confined.folder,
                env=confined.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PROBE_SECONDS,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if result.stdout == b"confined\n":
        return None
    printed = (result.stdout + result.stderr).decode(errors="replace").strip()
    return shorten(printed.rpartition("\n")[2], 200) or f"exit {result.returncode}"
