"""The person's folder as it stood when a run first needed a copy. They may go on working."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from think_different.errors import UsageError
from think_different.harness.changes import Change, FileEdit, Span
from think_different.locales import COMMA
from think_different.locales import changes as words
from think_different.text import TASK_LIMIT, size_of
from think_different.workspace import listing
from think_different.workspace.copies import contents, hiding
from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.diffs import diff_of
from think_different.workspace.copies.known_secrets import KnownSecrets
from think_different.workspace.copies.texts import SavedText
from think_different.workspace.folder import BadCallError, Folder
from think_different.workspace.sandbox.scratch import Scratch
from think_different.workspace.sandbox.toolchain import is_under
from think_different.workspace.sandbox.view import View
from think_different.workspace.secrets import MASK
from think_different.workspace.secrets.files import is_named_as_secret, is_secret_file

_LONGEST_NAME = 240


class Snapshot:
    """A folder's files, copied to `path`, and what a model's commands and the check may see.

    What is too large to copy, or is a dependency, is read where it is and cannot be changed.
    """

    def __init__(
        self, folder: Folder, store: Path, for_model: View, for_check: View | None
    ) -> None:
        self.root, self.path = folder.root, store / "snapshot"
        widest = for_check or for_model
        if self.root in widest.read_only:
            raise UsageError(words.TOO_LARGE_TO_COPY.format(path=self.root))
        self._folder, self._store = folder, store
        self._listed = folder.paths
        inside = [path for path in widest.copied if path.is_relative_to(self.root)]
        scratch = Scratch(store / "first")
        scratch.fill(replace(widest, copied=inside, node_modules=[]), Path)
        scratch.copy_of(self.root).rename(self.path)
        for_model = hiding.without_secrets(for_model, self.path, self._listed.values())
        self.for_model = replace(for_model, is_placed=True)
        self.for_check = replace(widest, is_placed=True)
        hidden = for_model.hidden
        visible = {n: self.path / n for n, path in self._listed.items() if path not in hidden}
        self.secrets = KnownSecrets(visible, hidden)
        self._read_only = {*for_model.read_only, *widest.read_only} - {*self.root.parents}

    @property
    def names(self) -> list[str]:
        return [*self._listed]

    def folder_with(self, change: Change) -> Folder:
        """The folder as the tools that read see it, once it has a change."""
        paths = {
            name: self.path / name if os.path.lexists(self.path / name) else path
            for name, path in self._listed.items()
        }
        for edit in change.edits:
            paths.pop(edit.path, None)
            if edit.after:
                paths[edit.path] = path = self._store / edit.after.sha256 / edit.path
                if not path.exists() and (after := self.read(edit.path, change)):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(after.data)
        return self._folder.with_paths(dict(sorted(paths.items())))

    def read(self, name: str, change: Change | None = None) -> Contents | None:
        for edit in change.edits if change else ():
            if edit.path == name:
                try:
                    return contents.patched(self.path, edit)
                except ValueError:
                    raise UsageError(words.CANNOT_REBUILD.format(names=name)) from None
        return contents.read(self.path / name)

    def require_fit(self, change: Change) -> None:
        """Refuse a recorded change whose files are no longer as it found them."""
        unfit = [
            edit.path
            for edit in change.edits
            if self.why_fixed(edit.path) or contents.version_of(self.read(edit.path)) != edit.before
        ]
        if unfit:
            raise UsageError(words.CANNOT_REBUILD.format(names=COMMA.join(unfit)))

    def why_fixed(self, name: str) -> str | None:
        """Why a path is one that no change may touch, in words for the model."""
        original, copied = self.root / name, self.path / name
        if not is_plain_name(name):
            return "is not a path that can be changed"
        if original in self.for_model.hidden or is_named_as_secret(name):
            return "may hold secrets"
        if is_under(original, self._read_only):
            return "is a dependency, or was too large to copy"
        is_blocked = any(os.path.isfile(parent) for parent in copied.parents)  # noqa: PTH113
        if is_blocked or os.path.isdir(copied) or not contents.is_direct(copied):  # noqa: PTH112
            return "is a folder or a link, or lies below a file"
        if os.path.lexists(copied) and name not in self._listed:
            return "is ignored by Git"
        return None

    def edit(self, name: str, after: Contents | None) -> FileEdit:
        """Describe a file's new state, or raise if a change cannot hold it."""
        if reason := self.why_fixed(name):
            raise BadCallError(f"{name} {reason}.")
        before = self.read(name)
        old, new = (side.data if side else b"" for side in (before, after))
        if max(len(old), len(new)) > TASK_LIMIT:
            raise BadCallError(f"{name} is over 2 MB.")
        if is_secret_file(name, new.decode(errors="replace")):
            raise BadCallError(f"{name} may hold secrets.")
        places = self._secrets_kept(name, old, new)
        marked = (contents.with_marks(data, [*places]) for data in (old, new))
        versions = contents.version_of(before), contents.version_of(after)
        splices = tuple(contents.splices(*marked)) if after else ()
        return FileEdit(name, *versions, splices, diff_of(name, before, after), (*places.values(),))

    def _secrets_kept(self, name: str, old: bytes, new: bytes) -> dict[bytes, Span]:
        """The secrets in a file's new text. Refuse a text that loses one, or shows it."""
        earlier, later = SavedText.of(name, old), SavedText.of(name, new)
        if not (earlier and later):
            return {}
        was_masked = earlier.has_secrets or MASK not in "\n".join(earlier.real)
        if was_masked and "".join(later.real).count(MASK) > "".join(earlier.real).count(MASK):
            raise BadCallError(f"{name} would have {MASK} in the place of a secret. Use edit_file.")
        if b"\0" not in old:
            with suppress(UnicodeError):
                self.secrets.learn(name, old.decode())
        was_shown, shown = "\n".join(earlier.masked), "\n".join(later.masked)
        exposed = (v for v in self.secrets.values if v in shown and v not in was_shown)
        copied = (v.encode() for v in self.secrets.hidden_values)
        if any(exposed) or any(value in new and value not in old for value in copied):
            raise BadCallError(f"{name} would show one of the project's secrets.")
        if b"\0" in old + new:
            return {}
        return {
            value: Span(name, at := old.find(value), at + len(value)) if value in old else place
            for value, place in [*self.secrets.places.items()]
            if value in new
        }


def is_plain_name(name: str) -> bool:
    """Whether a name is a relative path of the usual kind, outside Git's and others' folders."""
    parts = name.split("/")
    is_odd = any(part.casefold().rstrip(". ") in ("", *listing.SKIPPED) for part in parts)
    is_short = all(size_of(part) <= _LONGEST_NAME for part in parts)
    return name.isprintable() and is_short and not is_odd
