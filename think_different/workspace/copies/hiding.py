"""Hides from a model's commands all that the secrets guard would keep from its reads."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from think_different.workspace import git
from think_different.workspace.sandbox.survey import LARGE_FILE
from think_different.workspace.sandbox.view import View, worktree_repository
from think_different.workspace.secrets.files import is_named_as_secret, is_secret_file


def without_secrets(view: View, snapshot: Path, listed: Iterable[Path]) -> View:
    """Also hide the files whose text gives them away, and a history that could show one."""
    top = view.folder
    hidden = view.hidden | {*_secret_files(top, snapshot, listed)}
    own = {top / ".git", *worktree_repository(top)}
    repositories = {path for path in view.read_only if path.name == ".git" or path in own}
    if repositories & own and _has_clean_history(top, hidden):
        repositories -= own
    return replace(
        view,
        read_only=[path for path in view.read_only if path not in repositories],
        hidden=hidden | {path for path in repositories if path.is_relative_to(top)},
    )


def _secret_files(top: Path, snapshot: Path, listed: Iterable[Path]) -> Iterator[Path]:
    copies = (Path(folder, name) for folder, _, names in os.walk(snapshot) for name in names)
    sources = {path: path for path in listed} | {top / p.relative_to(snapshot): p for p in copies}
    for path, source in sources.items():
        with suppress(OSError):
            if source.is_symlink() or not source.is_file() or source.stat().st_size > LARGE_FILE:
                continue
            name = path.relative_to(top).as_posix()
            if is_secret_file(name, source.read_text("utf-8", "replace")):
                yield path


def _has_clean_history(top: Path, hidden: set[Path]) -> bool:
    """Whether no commit has a file of secrets, in the repository or in one of its submodules."""
    hidden_names = {path.name for path in hidden}
    submodules = [path.parent for path in top.glob(".git/modules/**/objects") if path.is_dir()]
    try:
        histories = [*map(git.names_in_history, [top, *submodules])]
    except git.GitError:
        return False
    return all(
        names is not None
        and not any(is_named_as_secret(n) or n.rpartition("/")[2] in hidden_names for n in {*names})
        for names in histories
    )
