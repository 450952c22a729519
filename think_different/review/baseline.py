"""The findings that a team has accepted for now, so that only new ones count."""

import json
from pathlib import Path
from typing import Any

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review import disk
from think_different.review.analysis import MAX_COMPLEXITY, ReviewedFile
from think_different.review.policy import Policy
from think_different.text import text_of
from think_different.workspace.outputs import OutputFile

DEFAULT_NAME = ".think-different-baseline.json"
_VERSION = 1
_FIELDS = {"path": str, "rule": str, "fingerprint": str, "lowered": bool}

Entry = dict[str, Any]


def subtract(path: Path, data: bytes, files: list[ReviewedFile]) -> None:
    """Remove the accepted findings, except any that was accepted as lowered and no longer is.

    An indirect finding always stays: it is new, so a matching entry is stale or is for a copy.
    """
    was_lowered = {entry["fingerprint"]: entry["lowered"] for entry in _entries(path, data)}
    for file in files:
        new = [
            finding
            for finding in file.findings
            if finding.is_indirect
            or finding.fingerprint not in was_lowered
            or (was_lowered[finding.fingerprint] and not finding.lowered)
        ]
        file.baselined = len(file.findings) - len(new)
        file.findings = new


def write(path: Path, files: list[ReviewedFile], root: Path, policy: Policy) -> int:
    """Write the baseline. Old entries stay unless they were rechecked or their file is gone."""
    reviewed = {file.source.place: file for file in files}
    data = disk.read_bytes(path) if path.is_file() else None
    earlier = _entries(path, data) if data else []
    output = OutputFile(path, is_ours=lambda data: True)  # `_entries` refused any other.
    entries = {
        entry["fingerprint"]: entry
        for entry in earlier
        if (root / entry["path"]).exists()
        and not _was_rechecked(entry["rule"], reviewed.get(entry["path"]), policy)
    }
    for file in files:
        for finding in file.findings:
            values = (file.source.place, finding.rule, finding.fingerprint, bool(finding.lowered))
            entries[finding.fingerprint] = dict(zip(_FIELDS, values, strict=True))
    # One a line and in order, so that the file merges well.
    lines = sorted(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in entries.values())
    listed = ",\n".join(lines)
    output.write(f'{{"version": {_VERSION}, "findings": [\n{listed}\n]}}\n'.encode())
    return len(entries)


def _was_rechecked(rule: str, file: ReviewedFile | None, policy: Policy) -> bool:
    if file is None or file.partly_read or rule in policy.disabled_for(file.source.path):
        return False
    if file.metrics is None:
        return rule == "secret" and file.source.skipped == "unsupported"
    if rule == "complex-function":
        # A higher limit hides a function without mending it.
        functions = file.metrics.functions
        return not any(MAX_COMPLEXITY < f.cognitive <= policy.max_complexity for f in functions)
    return True


def _entries(path: Path, saved: bytes) -> list[Entry]:
    text = text_of(saved, path)
    try:
        data = json.loads(text)
        entries: list[Entry] = data["findings"]
        is_valid = all(type(e[key]) is kind for e in entries for key, kind in _FIELDS.items())
        if data["version"] == _VERSION and isinstance(entries, list) and is_valid:
            return entries
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise UsageError(words.NOT_A_BASELINE.format(path=path))
