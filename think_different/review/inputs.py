"""What a command was asked to review: files, a change that git knows, or a diff."""

import io
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from think_different.config.places import project_folders, repository_root
from think_different.errors import UsageError
from think_different.locales import Text
from think_different.locales import review as words
from think_different.review import history
from think_different.review.change import ChangeSet


@dataclass(frozen=True, slots=True)
class Target:
    """What to review: files and folders, or a change and the paths that it is limited to.

    `is_missing` says that a change was expected and none came, which may well be a mistake.
    """

    paths: Sequence[Path] = ()
    change: ChangeSet | None = None
    notice: Text | None = None
    is_missing: bool = False


def find_target(
    paths: Sequence[Path], ref: str | None, diff: str | None, staged: bool, *, for_baseline: bool
) -> Target:
    """Work out what to review. A diff may also be given as the only path, as the ref, or piped."""
    if for_baseline and not (paths or diff):
        paths = [Path()]
    if len(paths) == 1 and _is_diff(str(paths[0])) and not staged and diff in (None, "-"):
        diff, paths = str(paths[0]), []
    elif sum(map(bool, (ref, diff, staged))) > 1:
        raise UsageError(words.ONE_CHANGE)
    elif ref and _is_diff(ref):
        diff = ref
    elif not (paths or ref or diff or staged):
        if not _has_piped_input():
            raise UsageError(words.NEEDS_PATHS)
        diff = "-"
    if for_baseline and (ref or diff or staged):
        raise UsageError(words.BASELINE_OF_A_DIFF)
    if diff:
        return _from_diff(diff, paths)
    if ref:
        return _from_ref(ref, paths)
    return _from_index(paths) if staged else Target(paths)


def _is_diff(name: str) -> bool:
    return name == "-" or (name.lower().endswith((".diff", ".patch")) and Path(name).is_file())


def _has_piped_input() -> bool:
    if sys.stdin.isatty() or not isinstance(sys.stdin.buffer, io.BufferedReader):
        return False
    return bool(sys.stdin.buffer.peek(1))


def _from_ref(ref: str, paths: Sequence[Path]) -> Target:
    from think_different.review import git_change

    change = git_change.since(ref)
    if change.edits:
        return Target(paths, change)
    # A branch may truly equal its base. A clean checkout always equals HEAD.
    notice = words.NO_CHANGE.format(ref=ref, better=history.likely_base())
    return Target(notice=notice, is_missing=ref in ("HEAD", "@"))


def _from_index(paths: Sequence[Path]) -> Target:
    """The staged change. pre-commit also runs hooks with none: on a range, or on all files."""
    from think_different.review import git_change

    named = bool(paths) and all(path.is_file() for path in paths)
    in_git = repository_root() is not None
    ends = [os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO")]
    if named and all(ends):
        return _from_ref("...".join(ends), paths)
    if (in_git or not named) and (change := git_change.staged()).edits:
        return Target(paths, change)
    return Target(paths, notice=words.READ_WHOLE) if named else Target(notice=words.NOTHING_STAGED)


def _from_diff(name: str, paths: Sequence[Path]) -> Target:
    """The diff in the named file, or on standard input for `-`."""
    from think_different.review import piped_change

    if not (diff := piped_change.read(name)).strip():
        return Target(notice=words.EMPTY_DIFF, is_missing=True)
    return Target(paths, piped_change.PipedChange(diff))


def common_folder(paths: Sequence[Path]) -> Path:
    folders = [path.resolve() if path.is_dir() else path.resolve().parent for path in paths]
    return Path(os.path.commonpath(folders)) if folders else Path.cwd()


def project_root_of(start: Path, configured: Path | None) -> Path:
    """The project's top folder, to which the paths in kinds and fingerprints are relative."""
    if root := repository_root(start):
        return root
    if configured or start.is_relative_to(Path.cwd()):
        return configured or Path.cwd()
    markers = ("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml")
    marked = (f for f in project_folders(start) if any(os.path.lexists(f / m) for m in markers))
    return next(marked, start.parent)
