"""Lists a folder's files as Git would see them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from think_different.config.places import project_folders

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER = {".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__"}

Ignores = list[tuple[Path, "GitIgnoreSpec"]]


def walk(folder: Path) -> Iterator[Path]:
    """Yield what no `.gitignore` excludes, links aside. An unreadable folder is itself yielded."""
    return _walk(folder, _inherited(folder))


def _inherited(folder: Path) -> Ignores:
    above = list(project_folders(folder.resolve()))
    in_repository = os.path.lexists(above[-1] / ".git")
    return [rule for each in reversed(above[1:]) for rule in _rules(each)] if in_repository else []


def _rules(folder: Path) -> Ignores:
    file = folder / ".gitignore"
    if not os.path.isfile(file):  # noqa: PTH113 - unlike `Path.is_file`, it never raises
        return []
    return [(folder, patterns(file.read_text("utf-8-sig", "replace").splitlines()))]


def patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # Git passes over a pattern that ends in a lone backslash.
    return GitIgnoreSpec.from_lines(
        each for each in lines if each.strip() != "!" and each[-1:] != "\\"
    )


def _walk(folder: Path, ignores: Ignores) -> Iterator[Path]:
    real = folder.resolve()
    try:
        ignores, entries = ignores + _rules(real), sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for path in entries:
        if path.name in _NEVER or path.is_symlink():
            continue
        slash = "/" if path.is_dir() else ""
        votes = (
            spec.check_file((real / path.name).relative_to(base).as_posix() + slash).include
            for base, spec in reversed(ignores)
        )
        if not next((vote for vote in votes if vote is not None), False):
            yield from _walk(path, ignores) if slash else [path]
