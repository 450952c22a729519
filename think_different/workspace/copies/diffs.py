"""Writes one file's change as Git would, with its secrets masked."""

import difflib
import json

from think_different.workspace.copies.contents import Contents
from think_different.workspace.copies.texts import SavedText


def diff_of(name: str, before: Contents | None, after: Contents | None) -> str:
    old_name, new_name = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    lines = [f"diff --git {old_name} {new_name}\n", *_mode_lines(before, after)]
    old_name, new_name = old_name if before else "/dev/null", new_name if after else "/dev/null"
    old_data, new_data = (side.data if side else b"" for side in (before, after))
    if old_data == new_data:
        return "".join(lines)
    old, new = SavedText.of(name, old_data), SavedText.of(name, new_data)
    if old is None or new is None:
        return "".join([*lines, f"Binary files {old_name} and {new_name} differ\n"])
    hunks = [*difflib.unified_diff(old.shown_lines, new.shown_lines, old_name, new_name)]
    for line in hunks or ["Only a masked value differs\n"]:
        lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _mode_lines(before: Contents | None, after: Contents | None) -> list[str]:
    old, new = ("100755" if side and side.is_executable else "100644" for side in (before, after))
    if before is None:
        return [f"new file mode {new}\n"]
    if after is None:
        return [f"deleted file mode {old}\n"]
    return [] if old == new else [f"old mode {old}\n", f"new mode {new}\n"]


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False) if {*' "\\'} & {*path} else path
