"""Lists a folder's files, except the ignored ones. It asks Git, so that every rule applies."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from think_different.config.places import repository_root
from think_different.workspace import git, ignore_rules

SKIPPED = (".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__")
_UNTRACKED = ("--others", "--exclude-standard", *(f"--exclude={name}" for name in SKIPPED))


def files_in(folder: Path) -> list[Path]:
    """List the files, links aside. A folder that cannot be read is listed itself."""
    top = folder.resolve()
    found = set()
    pending = [top]
    while pending:
        current = pending.pop()
        for path in _paths_in(current):
            if not _is_listable(path, current):
                continue
            # Git names a submodule, or a repository inside another, but not its files.
            if path != current and os.path.lexists(path / ".git"):
                pending.append(path)
            else:
                found.add(path)
    return [folder / path.relative_to(top) for path in sorted(found)]


def tracked_in(folder: Path) -> set[Path]:
    """The files that Git tracks. Outside a repository there are none."""
    with suppress(git.GitError):
        return {folder / name for name in git.run_in(folder, "ls-files", "-z").names}
    return set()


def _is_listable(path: Path, folder: Path) -> bool:
    """Whether a path is in the folder, is not skipped, still exists and goes through no link."""
    if not path.is_relative_to(folder) or set(path.relative_to(folder).parts) & set(SKIPPED):
        return False
    return os.path.lexists(path) and os.path.realpath(path) == str(path)


def _paths_in(folder: Path) -> list[Path]:
    try:
        root = repository_root(folder)
        if root and not _is_ignored(folder, root):
            listed = git.run_in(folder, "ls-files", "-z", "--cached", *_UNTRACKED)
        else:
            root, listed = folder, _list_without_repository(folder)
    except git.GitError:
        # Slim images have no Git, and in a container it may refuse a checkout for its owner.
        return ignore_rules.walk(folder, SKIPPED)
    unreadable = re.findall(r"could not open directory '(.*)'", listed.warnings)
    return [folder / name for name in listed.names] + [root / name for name in unreadable]


def _is_ignored(folder: Path, root: Path) -> bool:
    """Whether Git ignores the folder itself. The user has named it, so it is still listed."""
    if folder == root:
        return False
    with suppress(git.GitError):
        return bool(git.run_in(folder, "check-ignore", ".").names)
    return False


def _list_without_repository(folder: Path) -> git.GitOutput:
    """List a folder that is in no repository, using an empty one to apply its ignore files."""
    with tempfile.TemporaryDirectory() as empty:
        git.run_in(Path(empty), "init", "--quiet", "--bare", "--template=")
        elsewhere = (f"--git-dir={empty}", "--work-tree=.")
        return git.run_in(folder, *elsewhere, "ls-files", "-z", *_UNTRACKED)
