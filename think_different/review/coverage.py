"""Line coverage from a Cobertura or LCOV report that already exists."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from think_different.config.places import project_root
from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.text import read_file

_REPORT_NAMES = (
    "coverage.xml",
    "cobertura.xml",
    "lcov.info",
    "coverage.lcov",
    "coverage/lcov.info",
)
_SIZE_LIMIT = 64 * 2**20

Hits = dict[str, dict[str, bool]]
"""For each file in a report, whether each of its lines was run."""


def find_report() -> Path | None:
    places = (folder / name for folder in (Path(), project_root()) for name in _REPORT_NAMES)
    return next((path for path in places if path.is_file()), None)


def line_coverage(report: Path, paths: Iterable[str]) -> dict[str, float]:
    """Each file's share of covered lines, if exactly one entry of the report matches its path."""
    text = read_file(report, _SIZE_LIMIT).strip()
    roots, hits = _cobertura(report, text) if text.startswith("<") else ([], _lcov(report, text))
    bases = [*(_local_folder(report, root) for root in roots), report.parent, project_root()]
    by_name: dict[str, list[str]] = defaultdict(list)
    for entry in filter(hits.get, hits):
        by_name[PurePosixPath(entry).name].append(entry)
    found = {}
    for path in paths:
        real = Path(path).resolve()
        matching = [entry for entry in by_name[real.name] if _is_entry_of(real, entry, bases)]
        if len(matching) == 1:
            lines = hits[matching[0]]
            found[path] = round(sum(lines.values()) / len(lines), 4)
    return found


def _local_folder(report: Path, root: str) -> Path:
    """Map a source folder from another machine to the local one that its path ends in."""
    parts = PurePosixPath(root.replace("\\", "/")).parts
    endings = (project_root().joinpath(*parts[n:]) for n in range(1, len(parts)))
    return next(filter(os.path.isdir, (report.parent / root, *endings)), report.parent)


def _is_entry_of(real: Path, entry: str, bases: list[Path]) -> bool:
    if here := next((base / entry for base in bases if (base / entry).is_file()), None):
        return here.resolve() == real
    # The report was made on another machine, or names a Go module's path.
    ours = Path(os.path.relpath(real, project_root())).parts
    theirs = PurePosixPath(entry).parts
    shared = min(len(ours), len(theirs))
    return ours[-shared:] == theirs[-shared:]


def _cobertura(report: Path, text: str) -> tuple[list[str], Hits]:
    from xml.etree import ElementTree

    try:
        tree = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise UsageError(words.NOT_COVERAGE.format(path=report)) from error
    hits: Hits = defaultdict(dict)
    for element in tree.iter("class"):
        lines = hits[element.get("filename", "").replace("\\", "/")]
        for line in element.iter("line"):
            number = line.get("number", "")
            lines[number] = lines.get(number, False) or line.get("hits", "0") != "0"
    return [(source.text or "").strip() for source in tree.iter("source")], hits


def _lcov(report: Path, text: str) -> Hits:
    hits: Hits = defaultdict(dict)
    for record in re.split(r"(?m)^\s{0,8}SF:", text)[1:]:
        lines = hits[record.partition("\n")[0].strip().replace("\\", "/")]
        for number, count in re.findall(r"(?m)^\s{0,8}DA:(\d+),(\d+)", record):
            lines[number] = lines.get(number, False) or count != "0"
    if not hits:
        raise UsageError(words.NOT_COVERAGE.format(path=report))
    return hits
