"""Puts a change into the person's folder: all of it, or none."""

import os
import stat
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from secrets import token_hex

from think_different.errors import ThinkError
from think_different.harness.changes import Change, FileEdit
from think_different.locales import COMMA
from think_different.locales import changes as words
from think_different.workspace.copies import contents
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.snapshot import is_plain_name


def fits(root: Path, change: Change) -> bool:
    """Whether each of a change's files is still as the change found it."""
    return all(_fits(root, edit) for edit in change.edits)


def is_applied(root: Path, change: Change) -> bool:
    return all(_is_in(root, edit) for edit in change.edits)


def apply(root: Path, change: Change) -> None:
    if unfit := [edit for edit in change.edits if not _fits(root, edit)]:
        if is_applied(root, change):
            raise ThinkError(words.ALREADY_APPLIED)
        raise ThinkError(words.CHANGED_SINCE.format(names=COMMA.join(e.path for e in unfit)))
    try:
        paths = [root / edit.path for edit in change.edits]
        wanted = [contents.patched(root, edit) for edit in change.edits]
        _replace_all([*zip(paths, wanted, strict=True)])
    except ValueError as error:
        raise ThinkError(words.CHANGED_SINCE.format(names=error)) from error
    except OSError as error:
        raise ThinkError(words.NOT_APPLIED.format(cause=error)) from error
    for folder in (f for path in paths if not path.exists() for f in path.parents):
        if root in folder.parents and not Path.cwd().is_relative_to(folder):
            with suppress(OSError):  # Only a folder that is now empty goes.
                folder.rmdir()


def _fits(root: Path, edit: FileEdit) -> bool:
    path = root / edit.path
    if not (is_plain_name(edit.path) and contents.is_direct(path)):
        return False
    if edit.before is None:
        return not os.path.lexists(path)
    with suppress(OSError):
        return contents.version_of(contents.read(path)) == edit.before
    return False


def _is_in(root: Path, edit: FileEdit) -> bool:
    with suppress(OSError):
        is_plain = is_plain_name(edit.path)
        return is_plain and contents.version_of(contents.read(root / edit.path)) == edit.after
    return False


def _replace_all(files: Sequence[tuple[Path, Contents | None]]) -> None:
    """Write each new file beside its place, then swap them all. An error or Ctrl-C undoes it."""
    new = {path: path.with_name(f".{token_hex(6)}.new") for path, wanted in files if wanted}
    old = {path: path.with_name(f".{token_hex(6)}.old") for path, _ in files if path.exists()}
    with ExitStack() as undo:
        for path, wanted in files:
            if wanted:
                _stage(path, new[path], wanted, undo)
        for path, _ in files:
            if path in old:
                undo.callback(_put_back, old[path], path)
                path.rename(old[path])
            else:
                undo.callback(path.unlink, missing_ok=True)
            if path in new:
                new[path].rename(path)
        undo.pop_all()
    for path in old.values():
        path.unlink(missing_ok=True)


def _stage(path: Path, staged: Path, wanted: Contents, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(folder.rmdir)
    undo.callback(staged.unlink, missing_ok=True)
    staged.touch(exist_ok=False)
    mode = stat.S_IMODE((path if path.exists() else staged).stat().st_mode)
    with staged.open("wb") as file:
        # Before its text is in it, since the file may be private.
        staged.chmod(contents.mode_for(mode, wanted))
        file.write(wanted.data)


def _put_back(old: Path, path: Path) -> None:
    with suppress(FileNotFoundError):
        old.replace(path)
