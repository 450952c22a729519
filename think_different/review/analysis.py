"""Runs every check on some sources. It reads nothing else, and always gives the same result."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from think_different.review import secrets
from think_different.review.checks import (
    bloat,
    clarity,
    hazards,
    injection,
    quadratic,
    ruff,
    syntax,
)
from think_different.review.code import COMMENTS, Code, TooDeepError, text
from think_different.review.metrics import Metrics, measure
from think_different.review.rules import BLOAT, Finding
from think_different.review.sources import Source
from think_different.review.values import Values

MOST_COGNITIVE = 25
WAIVER = r"(?i)think-different:\s*ignore[\s\[(=:]+([\w-]+(?:\s*,\s*[\w-]+)*)"
# In a smaller file, one needless function would be most of the code.
_FEWEST_LINES = 20
_SAME_STRING = 6
_WORTH_PROCESSES = 200_000


@dataclass(slots=True)
class File:
    """The text of `source` is masked."""

    source: Source
    metrics: Metrics | None = None
    findings: list[Finding] = field(default_factory=list)
    waivers: set[tuple[int, str]] = field(default_factory=set)
    waived: int = 0
    types: bloat.Types = field(default_factory=bloat.Types)

    @property
    def reducible(self) -> int:
        spans = (range(f.line, f.end_line + 1) for f in self.findings if f.rule in BLOAT)
        lines = self.source.text.split("\n")
        return sum(bool(lines[n - 1].strip()) for n in {n for span in spans for n in span})

    @property
    def bloat(self) -> int:
        """The share of the lines that over-engineering takes up, out of 100."""
        lines = sum(bool(line.strip()) for line in self.source.text.split("\n"))
        return round(100 * self.reducible / max(lines, _FEWEST_LINES))


def analyse(sources: Sequence[Source], *, in_parallel: bool = False) -> list[File]:
    python = [each.text for each in sources if each.language == "python" and not each.skipped]
    from_ruff = iter(ruff.run(python))
    reports = [next(from_ruff) if s.language == "python" and not s.skipped else [] for s in sources]
    large = len(sources) > 1 and sum(len(each.text) for each in sources) > _WORTH_PROCESSES
    if in_parallel and large and (cores := os.cpu_count() or 1) > 1:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(cores, 8)) as pool:
            files = list(pool.map(_examine, sources, reports))
    else:
        files = list(map(_examine, sources, reports))
    interfaces = bloat.single_use_interfaces([file.types for file in files])
    for file, more in zip(files, interfaces, strict=True):
        found = _once_each(f for f in (*file.findings, *more) if _concerns(f, file.source))
        file.findings = [found[key] for key in sorted(found) if key not in file.waivers]
        file.waived = len(found) - len(file.findings)
    return files


def _once_each(findings: Iterable[Finding]) -> dict[tuple[int, str], Finding]:
    """A rule speaks once a line, and once for the many lines that build one string."""
    found: dict[tuple[int, str], Finding] = {}
    built_at: dict[str, int] = {}
    for each in sorted(findings, key=lambda finding: finding.line):
        if each.rule == "concat-in-loop":
            before, built_at[each.subject] = built_at.get(each.subject), each.line
            if before and each.line - before <= _SAME_STRING:
                continue
        found[each.line, each.rule] = each
    return found


def _examine(source: Source, reports: list[ruff.Report]) -> File:
    if source.skipped or not source.language:
        return File(replace(source, text=""))
    try:
        code = Code(source.text, source.language)
        metrics = measure(code, source.language)
    except (TooDeepError, RecursionError):
        return File(replace(source, text="", skipped="oversized"))
    values, hidden = Values(code), secrets.find(source.text)
    is_python = code.family == "python"
    findings = [
        *(ruff.findings(reports, values) if is_python else syntax.check(code, source.language)),
        *secrets.findings(source.text, hidden),
        *(
            f
            for each in (injection, hazards, quadratic, clarity, bloat)
            for f in each.check(values)
        ),
        *(
            Finding("complex-function", each.line, each.end_line, str(each.cognitive))
            for each in metrics.functions
            if each.cognitive > MOST_COGNITIVE
        ),
    ]
    if hidden:
        findings = [replace(each, subject=secrets.mask(each.subject)) for each in findings]
        metrics = replace(metrics, imports=[secrets.mask(each) for each in metrics.imports])
    masked = replace(source, text=secrets.mask(source.text, hidden))
    return File(masked, metrics, findings, _waivers(code), types=bloat.types_of(code))


def _waivers(code: Code) -> set[tuple[int, str]]:
    """A comment waives a rule on its own line or, if it stands alone, on the next."""
    waived = set()
    lines = code.source.split("\n")
    for comment in code.nodes(*COMMENTS):
        if found := re.search(WAIVER, text(comment)):
            row, column = comment.start_point
            alone = not lines[row].encode()[:column].strip()
            line = row + 1 + (text(comment).rstrip().count("\n") + 1 if alone else 0)
            waived |= {(line, rule.strip().lower()) for rule in found[1].split(",")}
    return waived


def _concerns(finding: Finding, source: Source) -> bool:
    if finding.rule == "syntax-error":
        return not source.fragment
    return source.changed is None or any(
        half / 2 in source.changed for half in range(2 * finding.line, 2 * finding.end_line + 1)
    )
