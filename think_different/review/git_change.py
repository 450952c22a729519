"""A change that git knows: the work since a commit, the staged lines, or a range."""

import difflib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from unidiff.patch import PatchedFile

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review import diffs, disk, shown_diffs, sources
from think_different.review.change import ChangeSet, FileEdit
from think_different.review.history import PLAIN_DIFF
from think_different.review.sources import BaseVersion, Source
from think_different.text import UTF_8, decode
from think_different.workspace import git, ignore_rules

_LINK, _SUBMODULE = "120000", "160000"
_MAX_LINKS = 40
_INSTALLED = ("node_modules", "site-packages", ".venv")


@dataclass(frozen=True, slots=True)
class _GitEntry:
    """A file in a commit or in the index. One with no `blob` is in the working folder."""

    mode: str
    blob: str | None


def since(ref: str) -> "GitChange":
    """The change since the merge base with `ref`, untracked files included, or a commit range."""
    if ref.startswith("-"):
        raise UsageError(words.TOOL_FAILED.format(tool="git", cause=ref))
    if ends := re.fullmatch(r"(.*?)(\.{2,3})(.*)", ref):
        start, tip = ends[1] or "HEAD", ends[3] or "HEAD"
        base = start if ends[2] == ".." else _git_text("merge-base", "--", start, tip)
        return GitChange(_tree(base), _tree(tip))
    return GitChange(_head() if ref == "HEAD" else _git_text("merge-base", ref, "HEAD"))


def staged() -> "GitChange":
    """The staged change, whatever the working files hold."""
    return GitChange(_head(), "--cached")


def _git_text(*arguments: str) -> str:
    return os.fsdecode(git.run(*arguments)).rstrip("\n")


def _tree(ref: str) -> str:
    return _git_text("rev-parse", "--verify", "--end-of-options", f"{ref}^{{tree}}")


def _head() -> str:
    """HEAD's tree, or the empty tree before the first commit."""
    with suppress(git.GitError):
        return _tree("HEAD")
    return _git_text("hash-object", "-t", "tree", os.devnull)


class GitChange(ChangeSet):
    """The change from `base` to `tip`, which is a tree, `--cached`, or None for the work tree."""

    has_base = True

    def __init__(self, base: str, tip: str | None = None) -> None:
        self._root = Path(_git_text("rev-parse", "--show-toplevel"))
        self._base = base
        self._revisions = [base, tip] if tip else [base]
        self._new: dict[Path, _GitEntry] = {}
        self._only_moved: set[Path] = set()
        self.edits = []
        self._add_tracked()
        if tip is None:
            self._add_untracked(self._git_list("ls-files", "-z", "-o", "--exclude-standard"))
            hidden = self._newly_ignored_files()
            self.newly_ignored = frozenset(self._root / name for name in hidden)
            self._add_untracked(hidden)

    def _git_list(self, *arguments: str) -> list[str]:
        return os.fsdecode(git.run(*arguments, folder=self._root)).split("\0")[:-1]

    def _add_tracked(self) -> None:
        flags = ("--raw", "-z", "-M", "--no-abbrev", "--ignore-submodules=dirty")
        fields = iter(self._git_list("diff", *flags, *self._revisions, "--"))
        for record in fields:
            _, mode, old_blob, blob, status = record.split()
            old = self._root / next(fields)
            new = self._root / next(fields) if status[0] in "RC" else old
            edit = FileEdit(None if status == "A" else old, None if status == "D" else new)
            self.edits.append(edit)
            if status != "D":
                is_stored = len(self._revisions) > 1 and blob.strip("0")
                self._new[new] = _GitEntry(mode, blob if is_stored else None)
            if old_blob == blob:
                self._only_moved.add(new)

    def _add_untracked(self, names: list[str]) -> None:
        for name in names:
            path = self._root / name
            mode = _LINK if path.is_symlink() else ""
            if name.endswith("/"):  # Git lists a repository inside this one as a folder.
                mode = _SUBMODULE
            self._new[path] = _GitEntry(mode, None)
            self.edits.append(FileEdit(None, path))

    def _newly_ignored_files(self) -> list[str]:
        """The untracked source that git ignores only since this change."""
        rules = [
            (path.parent, _ignore_lines(self.before(path)), _ignore_lines(self.after(path)))
            for path in self._new
            if path.name == ".gitignore"
        ]
        if not rules:
            return []
        ignored = self._git_list("ls-files", "-z", "-o", "-i", "--exclude-standard")
        not_installed = (name for name in ignored if set(name.split("/")).isdisjoint(_INSTALLED))
        code = filter(sources.language_of, not_installed)
        return [n for n in code if any(_newly_ignores(self._root / n, *rule) for rule in rules)]

    @cached_property
    def _base_files(self) -> dict[str, str]:
        """The base's files by name, each as `ls-tree` describes it."""
        records = (line.partition("\t") for line in self._git_list("ls-tree", "-rz", self._base))
        return {name: description for description, _, name in records}

    def _old_entry(self, path: Path) -> _GitEntry | None:
        if not path.is_relative_to(self._root):
            return _GitEntry(_LINK if path.is_symlink() else "", None)
        if description := self._base_files.get(path.relative_to(self._root).as_posix()):
            mode, _, blob = description.split()
            return _GitEntry(mode, blob)
        return None

    def _bytes(self, path: Path, entry: _GitEntry | None) -> bytes | None:
        if entry is None or entry.mode == _SUBMODULE:
            return None
        if entry.blob:
            return git.run("cat-file", "blob", entry.blob)
        return os.fsencode(path.readlink()) if entry.mode == _LINK else disk.read_if_file(path)

    def _link_chain(self, path: Path) -> list[Path]:
        """Each folder and link on the way to a file, and then the file, as the base has them."""
        chain: list[Path] = []
        current = Path()
        links = 0
        waiting = list(reversed(path.absolute().parts))
        while waiting and links < _MAX_LINKS:
            chain.append(Path(os.path.normpath(current / waiting.pop())))
            if (entry := self._old_entry(chain[-1])) and entry.mode == _LINK:
                target = os.fsdecode(self._bytes(chain[-1], entry) or b"")
                waiting += reversed(Path(target).parts)
                links += 1
            else:
                current = chain[-1]
        return chain

    def before(self, path: Path) -> bytes | None:
        real = self._link_chain(path)[-1]
        return self._bytes(real, self._old_entry(real))

    def after(self, path: Path) -> bytes | None:
        edited = next((step for step in self._link_chain(path) if step in self.touched), None)
        if edited is None:
            return self.before(path)
        entry = self._new.get(edited)
        # What a new link leads to is taken from the working folder.
        if entry and entry.mode == _LINK:
            return disk.read_if_file(path)
        return self._bytes(edited, entry)

    def touches(self, path: Path) -> bool:
        return not self.touched.isdisjoint(self._link_chain(path))

    def shown_diff(self, edit: FileEdit) -> str | None:
        old_entry = self._old_entry(edit.old) if edit.old else None
        new_entry = self._new[edit.new] if edit.new else None
        if any(entry and entry.mode in (_LINK, _SUBMODULE) for entry in (old_entry, new_entry)):
            return None
        sides = []
        for path, entry in ((edit.old, old_entry), (edit.new, new_entry)):
            data = (self._bytes(path, entry) if path else None) or b""
            if len(data) > sources.SIZE_LIMIT or (decoded := decode(data)) is None:
                return None
            sides.append(decoded)
        old, new = sides
        added, removed = frozenset[float](), frozenset[int]()
        if edit.old and edit.new and old.text != new.text:
            source = Source(edit.names[1] or "", None, new.text, encoding=new.encoding)
            added, removed = self._compare(edit.old, edit.new, source, old.text)
        return shown_diffs.between(edit.names, (old.text, new.text), removed, added)

    @cached_property
    def _patches(self) -> dict[str | None, PatchedFile]:
        flags = ("-U0", "-M", "-D", "--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules")
        diff = git.run("diff", *PLAIN_DIFF, *flags, *self._revisions, "--", folder=self._root)
        return diffs.by_name(diff.decode(errors="surrogateescape"))

    def source(self, edit: FileEdit, *, whole: bool) -> Source | None:
        assert edit.new
        entry = self._new[edit.new]
        path = Path(os.path.relpath(edit.new))
        name = sources.name_of(path)
        if entry.mode == _SUBMODULE or (edit.new in self._only_moved and not whole):
            return None
        if entry.mode == _LINK:
            return sources.from_link(name, os.fsdecode(self._bytes(edit.new, entry) or b""))
        data = self._bytes(edit.new, entry) if entry.blob else None
        source = sources.from_file(path) if data is None else sources.from_bytes(name, data)
        if whole or edit.old is None or not source.text:
            return source
        changed, removed = self._compare(edit.old, edit.new, source)
        base = BaseVersion(removed, partial(self._old_source, edit.old, name))
        return replace(source, changed=changed, base=base) if changed else None

    def _old_source(self, old: Path, name: str) -> Source:
        return sources.from_bytes(name, self._bytes(old, self._old_entry(old)) or b"")

    def _compare(
        self, old: Path, new: Path, source: Source, old_text: str | None = None
    ) -> tuple[frozenset[float], frozenset[int]]:
        """The changed lines, and the removed ones.

        Git numbers them, unless an encoding or an attribute makes it see other ones.
        """
        patch = self._patches.get(new.relative_to(self._root).as_posix())
        if patch and source.encoding == UTF_8 and diffs.matches(patch, source.text):
            return diffs.changed_lines(patch), diffs.removed_lines(patch)
        if old_text is None:
            old_text = self._old_source(old, source.path).text
        matcher = difflib.SequenceMatcher(None, old_text.split("\n"), source.text.split("\n"))
        changed, removed = set[float](), set[int]()
        for action, old_start, old_end, start, end in matcher.get_opcodes():
            if action != "equal":
                changed.update(range(start + 1, end + 1) or [start + 0.5])
                removed.update(range(old_start + 1, old_end + 1))
        return frozenset(changed), frozenset(removed)


def _ignore_lines(data: bytes | None) -> list[str]:
    """The lines of a `.gitignore`, less those that git cannot read."""
    lines = (data or b"").decode("utf-8-sig", "replace").splitlines()
    return list(filter(ignore_rules.is_readable, lines))


def _newly_ignores(path: Path, folder: Path, old: list[str], new: list[str]) -> bool:
    if not path.is_relative_to(folder):
        return False
    name = path.relative_to(folder).as_posix()
    # Few lines differ, so asking them first is quick on a large build folder.
    differing = (line.removeprefix("!") for line in set(old) ^ set(new))
    if not ignore_rules.excludes(differing, name):
        return False
    return ignore_rules.excludes(new, name) and not ignore_rules.excludes(old, name)
