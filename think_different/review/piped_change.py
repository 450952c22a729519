"""A change that came as a diff, from a pipe or a file."""

import os
import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from unidiff.patch import PatchedFile

from think_different.config.places import repository_root
from think_different.errors import UsageError
from think_different.locales import harness
from think_different.locales import review as words
from think_different.review import diffs, disk, settings, shown_diffs, sources
from think_different.review.change import ChangeSet, FileEdit
from think_different.review.policy import KEYS
from think_different.review.sources import BaseVersion, Source
from think_different.text import decode

_LIMIT = 32 * 2**20
_MAX_LINES = 1_000_000
_EDITS_A_SETTING = rf"(?im)^[-+][ \t]*(?:{'|'.join(KEYS).replace('-', '.')})[ \t]*="


def read(name: str) -> str:
    """The text of a diff. Each file in it is decoded by itself, as each was saved by itself."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            data = file.read(_LIMIT + 1)
    except OSError as error:
        raise UsageError(harness.CANNOT_READ.format(path=name, cause=error.strerror)) from error
    if len(data) > _LIMIT or max(data.count(b"\n"), data.count(b"\r")) > _MAX_LINES:
        raise UsageError(words.DIFF_TOO_LARGE.format(size=_LIMIT // 2**20, lines=_MAX_LINES))
    parts = [data] if sources.is_wide(data) else re.split(rb"(?m)^(?=diff )", data)
    return "".join(_decoded(part, harness.THE_INPUT if name == "-" else name) for part in parts)


def _decoded(data: bytes, name: object) -> str:
    if (decoded := decode(data)) is None:
        raise UsageError(harness.NOT_TEXT.format(name=name))
    decoded.warn_if_guessed(name)
    # `decoded.text` has a line end for each lone carriage return, which a hunk does not count.
    return decoded.as_saved.removeprefix("\ufeff")


class PipedChange(ChangeSet):
    """A change given as a diff. The files on disk may be from before it, after it, or neither."""

    has_base = False

    def __init__(self, diff: str) -> None:
        found = filter(Path.is_file, settings.candidate_paths(Path.cwd()))
        self._root = repository_root() or next((path.parent for path in found), Path.cwd())
        self._files: dict[FileEdit, PatchedFile] = {}
        self.edits = []
        for file in diffs.parse(diff):
            old, new = diffs.names(file)
            folder = self._folder_of(new or old or "", file)
            paths = (Path(os.path.normpath(folder / n)) if n else None for n in (old, new))
            edit = FileEdit(*paths)
            self.edits.append(edit)
            self._files[edit] = file

    def _folder_of(self, name: str, file: PatchedFile) -> Path:
        """The folder that a diff's name is relative to: the project's root or the working one."""
        folders = [f for f in dict.fromkeys((Path.cwd(), self._root)) if os.path.lexists(f / name)]
        if len(folders) > 1:
            folders = [f for f in folders if diffs.matches(file, self._text(f / name) or "")]
        if folders:
            return folders[0]
        return self._root if str(file.patch_info).startswith("diff --git") else Path.cwd()

    def _is_in_project(self, path: Path | None) -> bool:
        """Whether a path is a file in the project. A diff may name any, and no other is opened."""
        return bool(path and os.path.isfile(path) and path.resolve().is_relative_to(self._root))  # noqa: PTH113

    def _text(self, path: Path | None) -> str | None:
        data = disk.read_bytes(path) if path and self._is_in_project(path) else None
        decoded = None if data is None else decode(data)
        return decoded.text if decoded else None

    def _edits_of(self, path: Path) -> list[FileEdit]:
        real = Path(os.path.realpath(path))
        spellings = {real, path.absolute(), *path.absolute().parents}
        return [edit for edit in self.edits if edit.old in spellings or edit.new in spellings]

    def _versions(self, path: Path) -> tuple[str | None, str | None] | None:
        """A touched file's text before and after, if the diff and the files on disk tell."""
        edit, *others = self._edits_of(path)
        file = self._files[edit]
        if others or file.is_binary_file or (texts := self._reconstruct(edit, file)) is None:
            return None
        spellings = (path.absolute(), Path(os.path.realpath(path)))
        old, new = texts
        return old if edit.old in spellings else None, new if edit.new in spellings else None

    def _reconstruct(self, edit: FileEdit, file: PatchedFile) -> tuple[str, str] | None:
        """A file's old and new text, from the diff and whichever of the two is on disk."""
        if not (len(file) or (edit.old and edit.new)):
            return None
        new = self._text(edit.new) if edit.new else ""
        old = self._text(edit.old) if edit.old else ""
        # A side that shows no lines fits any text, so the one that shows more is tried first.
        for is_old in (True, False) if file.removed > file.added else (False, True):
            text = old if is_old else new
            if text is not None and diffs.matches(file, text, old=is_old):
                other = diffs.other_side(file, text, old=is_old)
                return (text, other) if is_old else (other, text)
        return None

    def _version(self, path: Path, index: int) -> bytes | None:
        if not self.touches(path):
            return disk.read_if_file(path)
        text = versions[index] if (versions := self._versions(path)) else None
        return None if text is None else text.encode()

    def before(self, path: Path) -> bytes | None:
        return self._version(path, 0)

    def after(self, path: Path) -> bytes | None:
        return self._version(path, 1)

    def touches(self, path: Path) -> bool:
        return bool(self._edits_of(path))

    def shown_diff(self, edit: FileEdit) -> str | None:
        file = self._files[edit]
        if file.is_binary_file or (texts := self._reconstruct(edit, file)) is None:
            return shown_diffs.from_patch(edit.names, file)
        removed, added = diffs.removed_lines(file), diffs.changed_lines(file)
        return shown_diffs.between(edit.names, texts, removed, added)

    def is_known(self, path: Path) -> bool:
        if not self.touches(path) or self._versions(path):
            return True
        # Most edits to a pyproject.toml are to other tables, whether or not it is on disk.
        hunks = "".join(str(self._files[edit]) for edit in self._edits_of(path))
        may_be_ours = re.search(settings.MENTION, hunks + (self._text(path) or ""))
        is_foreign = "\n@@" in hunks and not (may_be_ours or re.search(_EDITS_A_SETTING, hunks))
        return path.name == settings.PYPROJECT and is_foreign

    def source(self, edit: FileEdit, *, whole: bool) -> Source | None:
        """The whole file if the one on disk matches either side of the diff, or else its hunks."""
        assert edit.new
        file = self._files[edit]
        path = Path(os.path.relpath(edit.new))
        if not (len(file) or file.is_binary_file or whole):
            return None
        fragment = diffs.fragment(sources.name_of(path), file)
        if " 120000\n" in str(file.patch_info):  # git's mode for a symbolic link
            return sources.from_link(fragment.path, diffs.shown_lines(file).get(1, ""))
        # With no lines to compare, nothing shows that the source on disk is the new one.
        if file.is_binary_file and fragment.language:
            return fragment
        if self._is_in_project(edit.new):
            source = sources.from_file(path)
            if whole or file.is_binary_file:
                if diffs.matches(file, source.text):
                    return source
            elif source.text and (patched := _with_base(source, file)):
                return patched
        if whole and fragment.language:
            return Source(fragment.path, fragment.language, skipped="unreadable")
        return fragment


def _with_base(on_disk: Source, file: PatchedFile) -> Source | None:
    """The new file with its base, if the one on disk is either of them."""
    is_new = diffs.matches(file, on_disk.text)
    # A side that shows no lines fits any text, as the new side of a bare deletion does.
    if _starts_from(on_disk, file) and (file.removed > file.added or not is_new):
        old, new = on_disk.text, diffs.other_side(file, on_disk.text, old=True)
        # A diff that misnumbers its lines, or hides one behind a carriage return, is not applied.
        if "\r" in new or len(new) > sources.SIZE_LIMIT or not diffs.matches(file, new):
            return None
    elif is_new:
        old, new = diffs.other_side(file, on_disk.text, old=False), on_disk.text
    else:
        return None
    base = BaseVersion(diffs.removed_lines(file), lambda: replace(on_disk, text=old))
    return replace(on_disk, text=new, changed=diffs.changed_lines(file), base=base)


def _starts_from(source: Source, file: PatchedFile) -> bool:
    is_anchored = all(hunk.source_length for hunk in file)
    return is_anchored and not source.skipped and diffs.matches(file, source.text, old=True)
