"""Stops a change from weakening its own review, through settings, a baseline or a file's kind."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from think_different.errors import UsageError
from think_different.review import baseline, disk, settings
from think_different.review.change import ChangeSet, FileEdit
from think_different.review.kinds import kind_by_path, kind_by_text
from think_different.review.policy import Policy
from think_different.review.sources import Source, from_bytes, language_of


def read_named_file(change: ChangeSet | None, path: Path) -> bytes | None:
    """Read a file that a flag names: its base version, or from disk if git does not know it."""
    if change is None:
        return disk.read_bytes(path)
    data = change.before(path)
    return disk.read_bytes(path) if data is None and not change.touches(path) else data


def altered_settings(change: ChangeSet, in_use: Sequence[Path]) -> list[Path]:
    """The settings and baselines that a change alters: those in use, and any with their names."""
    names = (*settings.FILES, baseline.DEFAULT_NAME)
    usual = (path for path in change.touched if path.name in names)
    paths = {Path(os.path.abspath(path)) for path in (*usual, *in_use)}  # noqa: PTH100
    return [
        path
        for path in sorted(filter(change.touches, paths))
        if not change.is_known(path) or _differ(path, change.before(path), change.after(path))
    ]


def differing_from_base(change: ChangeSet, in_use: Sequence[Path]) -> list[Path]:
    """The files on disk that differ from the base, though the change does not edit them."""
    untouched = (path for path in in_use if not change.touches(path))
    return [p for p in untouched if _differ(p, change.before(p), disk.read_if_file(p))]


def may_have_had_a_gate(change: ChangeSet, path: Path) -> bool:
    if path.suffix == ".json":
        return False
    return not change.is_known(path) or bool(re.search(rb"(?i)fail.on", change.before(path) or b""))


def _differ(path: Path, one: bytes | None, other: bytes | None) -> bool:
    if one == other:
        return False
    if path.name != settings.PYPROJECT:
        return None in (one, other) or (one or b"").splitlines() != (other or b"").splitlines()
    try:
        return settings.table_in(path, one) != settings.table_in(path, other)
    except (UsageError, RecursionError):
        return True


def changed_sources(
    change: ChangeSet, edits: Sequence[FileEdit], policy: Policy, root: Path
) -> Iterator[Source]:
    """The edited files. One that moves to where other rules apply is judged whole."""

    def rules_for(path: Path) -> object:
        name = str(path)
        kind = policy.kind_for(name) or kind_by_path(os.path.relpath(path, root), "")
        return language_of(name), kind, policy.excludes(name), policy.disabled_for(name)

    for edit in edits:
        old, new = edit.old, edit.new
        is_moved = bool(old and new and old != new and rules_for(old) != rules_for(new))
        if (source := change.source(edit, whole=is_moved)) is None:
            continue
        has_shebang = source.language and not language_of(source.path)
        edits_shebang = has_shebang and not source.fragment and 1 in (source.changed or ())
        if edits_shebang and not _old_source(change, edit).language:
            source = replace(source, changed=None)
        if source.language and not source.fragment and kind_by_text(source.path, source.text):
            was_marked = kind_by_text(source.path, _old_source(change, edit).text)
            source = replace(source, was_plain=not was_marked)
        yield source


def _old_source(change: ChangeSet, edit: FileEdit) -> Source:
    data = change.before(edit.old) if edit.old else None
    return from_bytes(str(edit.old), data or b"")
