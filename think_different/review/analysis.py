"""Runs every check on some sources, and collects their metrics and findings."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from think_different.review import evidence
from think_different.review.checks import (
    bloat,
    clarity,
    hazards,
    injection,
    quadratic,
    ruff,
    secrets,
    sql,
    syntax,
)
from think_different.review.code import ParsedFile, TooDeepError
from think_different.review.kinds import NOT_WRITTEN_HERE, Kind, kind_by_path, kind_by_text
from think_different.review.metrics import Metrics, measure
from think_different.review.rules import BLOAT, SECURITY, SEVERITIES, UNPARSED, Finding
from think_different.review.sources import Source
from think_different.review.values import Values
from think_different.review.waivers import Waivers, is_waived, read_waivers
from think_different.workspace import secrets as scanner

MAX_COMPLEXITY = 25
# In a smaller file, one needless function would be most of the code.
_MIN_LINES = 20
_SAME_STRING_LINES = 6
_BLOCK_RULES = ("unbounded-recursion", "check-then-use")
_PARALLEL_CHARACTERS = 200_000  # below this, starting processes costs more than it saves


@dataclass(slots=True)
class ReviewedFile:
    """One file's metrics and findings. The text of its `source` has secrets masked.

    `waived` and `baselined` count the findings that comments and the baseline took out.
    `new_waivers` holds the lines of the waiver comments that a change wrote.
    """

    source: Source
    metrics: Metrics | None = None
    findings: list[Finding] = field(default_factory=list)
    waivers: Waivers = field(default_factory=set)
    waived: int = 0
    baselined: int = 0
    kind: Kind = "source"
    partly_read: bool = False
    types: bloat.DeclaredTypes = field(default_factory=bloat.DeclaredTypes)
    new_waivers: list[int] = field(default_factory=list)
    newly_marked_generated: bool = False

    @property
    def bloat_lines(self) -> int:
        spans = (range(f.line, f.end_line + 1) for f in self.findings if f.rule in BLOAT)
        lines = self.source.text.split("\n")
        return sum(bool(lines[n - 1].strip()) for n in {n for span in spans for n in span})

    @property
    def bloat(self) -> int:
        """The share of the lines that over-engineering takes up, out of 100."""
        lines = sum(bool(line.strip()) for line in self.source.text.split("\n"))
        return round(100 * self.bloat_lines / max(lines, _MIN_LINES))


def analyse(
    sources: Sequence[Source],
    *,
    in_parallel: bool = False,
    max_complexity: int = MAX_COMPLEXITY,
    is_serious: Callable[[Finding], bool] = lambda finding: finding.blocks,
) -> list[ReviewedFile]:
    """Check each source. A change keeps the findings on its lines, and serious ones it caused."""
    files = _analyse_files(sources, in_parallel, max_complexity)
    interfaces = bloat.single_use_interfaces([file.types for file in files])
    for source, file, single_use in zip(sources, files, interfaces, strict=True):
        if file.kind not in NOT_WRITTEN_HERE:
            file.findings += single_use
        found = _deduplicated(file.findings)
        kept = [finding for finding in found if not is_waived(finding, file.waivers)]
        file.waived = sum(_is_in_scope(finding, source) for finding in {*found} - {*kept})
        # Bloat may depend on other files, and the base is read alone.
        elsewhere = (f for f in kept if not _is_in_scope(f, source) and f.rule not in BLOAT)
        indirect = _indirect(list(filter(is_serious, elsewhere)), source, max_complexity)
        kept = list({(f.line, f.rule): f for f in (*kept, *indirect)}.values())
        file.findings = [f for f in _fingerprinted(kept, source) if _is_in_scope(f, source)]
    return files


def _analyse_files(
    sources: Sequence[Source], in_parallel: bool, max_complexity: int
) -> list[ReviewedFile]:
    # A base holds a function, which cannot be pickled for another process.
    sources = [replace(source, base=None) for source in sources]
    python = {n: s.text for n, s in enumerate(sources) if s.language == "python" and not s.skipped}
    from_ruff = dict(zip(python, ruff.run(list(python.values())), strict=True))
    diagnostics = [from_ruff.get(n, []) for n in range(len(sources))]
    analyse_file = partial(_analyse_file, max_complexity=max_complexity)
    is_large = sum(len(source.text) for source in sources) > _PARALLEL_CHARACTERS
    if in_parallel and is_large and len(sources) > 1 and (cores := os.cpu_count() or 1) > 1:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(min(cores, 8)) as pool:
            return list(pool.map(analyse_file, sources, diagnostics))
    return list(map(analyse_file, sources, diagnostics))


def _indirect(findings: list[Finding], source: Source, max_complexity: int) -> list[Finding]:
    """The findings on unchanged lines that the base lacked, or had at a lower severity.

    They are paired by line, not by code, so that mending one call cannot excuse a copy of it.
    """
    if not (findings and source.base):
        return []
    old = replace(source.base.read(), path=source.path, place=source.place, kind=source.kind)
    [before] = analyse([replace(old, changed=None, base=None)], max_complexity=max_complexity)
    ranks = {(f.line, f.rule): SEVERITIES.index(f.severity) for f in before.findings}
    added = [line for line in source.changed or () if line == int(line)]
    removed = sorted(source.base.removed)

    def is_new(finding: Finding) -> bool:
        old_line = finding.line - sum(line < finding.line for line in added)
        for line in removed:
            if line <= old_line:
                old_line += 1
        old_rank = ranks.get((old_line, finding.rule), len(SEVERITIES))
        return SEVERITIES.index(finding.severity) < old_rank

    return [replace(finding, is_indirect=True) for finding in findings if is_new(finding)]


def _deduplicated(findings: Iterable[Finding]) -> list[Finding]:
    """Keep one finding per rule and line, and one for all the lines that build one string."""
    found: dict[tuple[int, str], Finding] = {}
    built_at: dict[str, int] = {}
    for finding in sorted(findings, key=lambda f: f.line):
        if finding.rule == "concat-in-loop":
            before = built_at.get(finding.subject)
            built_at[finding.subject] = finding.line
            if before and finding.line - before <= _SAME_STRING_LINES:
                continue
        rivals = (finding, found.get((finding.line, finding.rule), finding))
        found[finding.line, finding.rule] = min(rivals, key=lambda f: SEVERITIES.index(f.severity))
    return [found[key] for key in sorted(found)]


def _analyse_file(
    source: Source, diagnostics: list[ruff.Diagnostic], max_complexity: int
) -> ReviewedFile:
    if source.skipped or not source.language:
        return _scan_unparsed(source)
    try:
        code = ParsedFile(source.text, source.language)
        metrics = measure(code, source.language)
    except (TooDeepError, RecursionError):
        return _scan_unparsed(replace(source, skipped="oversized"))
    values = Values(code)
    found_secrets = scanner.find(source.text, is_code=True)
    findings = []
    if not source.fragment:
        findings += syntax.check(code, source.language, ruff.syntax_error_line(diagnostics))
    elif source.unread:
        findings.append(Finding("partly-read", source.unread, source.unread))
    if diagnostics:
        findings += ruff.findings(diagnostics, values)
    findings += secrets.findings(source.text, found_secrets)
    for module in (sql, injection, hazards, quadratic, clarity, bloat):
        findings += module.check(values)
    for function in metrics.functions:
        if function.cognitive > max_complexity:
            score = str(function.cognitive)
            findings.append(Finding("complex-function", function.line, function.end_line, score))

    place = source.place or source.path
    by_text = None if source.kind else kind_by_text(place, source.text)
    # A "generated" header that the change itself adds does not count.
    stated_kind = source.kind or (None if source.was_plain else by_text)
    kind = stated_kind or kind_by_path(place, source.text)
    findings = list(evidence.weigh(findings, code, kind, is_by_path=not stated_kind))
    if found_secrets:
        findings = [replace(f, subject=scanner.mask(f.subject)) for f in findings]
        metrics = replace(metrics, imports=[scanner.mask(name) for name in metrics.imports])
    waivers, comments = read_waivers(code)
    changed = source.changed
    return ReviewedFile(
        replace(source, text=scanner.mask(source.text, found_secrets)),
        metrics,
        findings,
        waivers,
        kind=kind,
        partly_read=any(finding.rule in UNPARSED for finding in findings),
        types=bloat.declared_types(code),
        new_waivers=[c.start for c in comments if changed is None or changed.intersection(c)],
        newly_marked_generated=source.was_plain and bool(by_text) and kind not in NOT_WRITTEN_HERE,
    )


def _scan_unparsed(source: Source) -> ReviewedFile:
    """Scan an unparsed file for keys. Its text is dropped, as other secrets may be near a key."""
    keys = list(secrets.findings(source.text, secrets.keys(source.text)))
    if not keys:
        return ReviewedFile(replace(source, text=""))
    kind = source.kind or kind_by_path(source.place or source.path, "")
    weighed = [evidence.lower_for_kind(key, kind) for key in keys]
    return ReviewedFile(replace(source, text=""), findings=weighed, kind=kind)


def _fingerprinted(findings: list[Finding], source: Source) -> list[Finding]:
    """Fingerprint findings by rule, file and code, so that moving or indenting changes nothing.

    Identical ones are numbered, those that a diff touches last, so a new copy is never the old one.
    """
    lines = source.text.split("\n")
    seen = Counter[str]()
    result = []
    for finding in sorted(findings, key=lambda f: _is_in_scope(f, source)):
        is_statement = finding.rule in SECURITY and finding.rule not in _BLOCK_RULES
        span = lines[finding.line - 1 : finding.end_line if is_statement else finding.line]
        code = "".join(_as_utf_8(line, source.encoding) for line in span)
        key = "\0".join((finding.rule, source.place or source.path, "".join(code.split())))
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]
        seen[digest] += 1
        result.append(replace(finding, fingerprint=f"{digest}:{seen[digest]}"))
    return sorted(result, key=lambda finding: (finding.line, finding.rule))


def _as_utf_8(line: str, encoding: str) -> str:
    """Reread a line's bytes as UTF-8, so that a fingerprint is free of the guessed encoding."""
    if encoding.upper().startswith("UTF"):
        return line
    return line.encode(encoding, "replace").decode(errors="replace")


def _is_in_scope(finding: Finding, source: Source) -> bool:
    """Whether a finding counts: all do in a whole file, and in a change those that it touches."""
    if finding.rule == "syntax-error" or finding.is_indirect:
        return True
    # A deletion is recorded at the half-line between its neighbours.
    halves = range(2 * finding.line, 2 * finding.end_line + 1)
    return source.changed is None or any(half / 2 in source.changed for half in halves)
