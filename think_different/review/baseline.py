"""The findings that a team has accepted for now, so that only new ones count."""

import json
from pathlib import Path
from typing import Any

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review.analysis import File
from think_different.text import read_file

USUAL = ".think-different-baseline.json"
_LIMIT = 64 * 2**20
_VERSION = 1
_FIELDS = {"path": str, "rule": str, "fingerprint": str, "lowered": bool}

Entry = dict[str, Any]


def subtract(path: Path, files: list[File]) -> None:
    """One that was accepted for want of evidence is new once there is some."""
    if not path.exists():
        raise UsageError(words.NO_BASELINE.format(path=path))
    was_lowered = {each["fingerprint"]: each["lowered"] for each in _read(path)}
    for file in files:
        new = [
            each
            for each in file.findings
            if each.fingerprint not in was_lowered
            or (was_lowered[each.fingerprint] and not each.doubt)
        ]
        file.known, file.findings = len(file.findings) - len(new), new


def write(path: Path, files: list[File], root: Path) -> int:
    """Files that this review did not read keep their entries, for as long as they exist."""
    from think_different.runs import storage

    read = {file.source.place for file in files if file.metrics}
    earlier = _read(path) if path.exists() and path.stat().st_size else []
    entries = [e for e in earlier if e["path"] not in read and (root / e["path"]).exists()] + [
        dict(zip(_FIELDS, (file.source.place, f.rule, f.fingerprint, bool(f.doubt)), strict=True))
        for file in files
        for f in file.findings
    ]
    # One a line and in order, so that the file merges well.
    lines = ",\n".join(sorted(f"  {json.dumps(each, ensure_ascii=False)}" for each in entries))
    storage.replace(path, f'{{"version": {_VERSION}, "findings": [\n{lines}\n]}}\n'.encode())
    return len(entries)


def _read(path: Path) -> list[Entry]:
    written = read_file(path, _LIMIT)
    try:
        data = json.loads(written)
        entries: list[Entry] = data["findings"]
        is_sound = all(type(e[key]) is kind for e in entries for key, kind in _FIELDS.items())
        if data["version"] == _VERSION and isinstance(entries, list) and is_sound:
            return entries
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise UsageError(words.NOT_A_BASELINE.format(path=path))
