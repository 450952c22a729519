"""Walks a folder that a command will see, to find what must be hidden and what not to copy."""

import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from think_different.workspace import secrets
from think_different.workspace.secrets.files import is_named_as_secret

LARGE_FILE = 20 * 2**20
# A small file takes as long to copy as this many bytes do.
_FILE_COST = 20_000
# A large file is not copied, but only so many can be mounted one by one.
_LARGE_FILE_COST = 2**20


@dataclass(slots=True)
class Survey:
    """A path's secrets, dependency folders and large files, and the cost of copying the rest."""

    secrets: list[Path] = field(default_factory=list)
    dependencies: list[Path] = field(default_factory=list)
    large_files: list[Path] = field(default_factory=list)
    cost: int = 0


def survey(top: Path, *, skip: Path | None = None) -> Survey:
    private = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    found = Survey()
    pending = [top]
    while pending:
        path = pending.pop()
        found.cost += _FILE_COST
        try:
            if path.is_symlink():
                if is_dependencies(path):
                    found.dependencies.append(path.resolve())
            elif path in private or is_secret(path, top):
                found.secrets.append(path)
            elif is_dependencies(path):
                found.dependencies.append(path)
            elif path.is_dir():
                pending += (child for child in path.iterdir() if child != skip)
            elif (size := path.stat().st_size) > LARGE_FILE:
                found.large_files.append(path)
                found.cost += _LARGE_FILE_COST
            else:
                found.cost += size
        except OSError:
            found.secrets.append(path)
    return found


def is_dependencies(path: Path) -> bool:
    """Whether this is `.git`, `node_modules` or a virtual environment, which tests only read."""
    is_named = path.name in (".git", "node_modules")
    return os.path.isdir(path) and (is_named or os.path.lexists(path / "pyvenv.cfg"))  # noqa: PTH112


def is_secret(path: Path, top: Path) -> bool:
    """Whether a path must be hidden from the command. Its name is judged from `top` down."""
    if path.is_dir():
        # A remote's address may hold a token.
        with suppress(OSError):
            is_git = path.name.endswith(".git")
            return is_git and bool(secrets.find((path / "config").read_text("utf-8", "replace")))
        return False
    # A socket can be connected to, even where it is read-only.
    if not path.is_file():
        return True
    # Such as `secret-tool` or `git-credential-store`.
    is_program = "." not in path.name and path.parent.name == "bin"
    return not is_program and is_named_as_secret(path.relative_to(top.parent).as_posix())
