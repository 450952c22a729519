"""A review as a whole, with the verdict that follows from its findings."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from think_different.locales import COMMA, SPACE, Language, Text
from think_different.locales import review as words
from think_different.locales.harness import READ_AS
from think_different.review.analysis import ReviewedFile
from think_different.review.history import Churn
from think_different.review.rules import BLOAT, RULES, SEVERITIES, UNPARSED, Finding
from think_different.text import UTF_8

THRESHOLD = 25
_MAX_HOTSPOTS = 5
_MAX_NAMED = 3

Verdict = Literal["approve", "caution", "incomplete", "reject"]

FileDiff = tuple[str, str | None]
"""A changed file's path, and its diff for a model, unless it cannot be shown."""


@dataclass(frozen=True, slots=True)
class Report:
    """The result of a review: its files and findings, and the verdict that follows from them.

    `altered` names the settings and baselines that a change alters. `obstacle` is why no gate can
    pass, whatever the findings.
    """

    files: list[ReviewedFile]
    threshold: float = THRESHOLD
    churn: dict[str, Churn] = field(default_factory=dict)
    coverage: dict[str, float] = field(default_factory=dict)
    is_diff: bool = False
    read_diffs: Callable[[], Iterable[FileDiff]] = tuple
    notice: Text | None = None
    gates: tuple[str, ...] = ()
    altered: tuple[str, ...] = ()
    obstacle: Text | None = None
    coverage_warning: Text | None = None

    def findings(self) -> Iterator[tuple[ReviewedFile, Finding]]:
        return ((file, finding) for file in self.files for finding in file.findings)

    def drop_red_hat_findings(self) -> None:
        for file in self.files:
            file.findings = [f for f in file.findings if f.hat != "red"]

    def keep_only_bloat_findings(self) -> None:
        for file in self.files:
            file.findings = [f for f in file.findings if f.rule in (*BLOAT, *UNPARSED)]

    @property
    def bloat(self) -> int:
        """The worst source file's score, so that clean files beside it hide nothing."""
        source_files = [file for file in self.files if file.kind == "source" and file.metrics]
        return max((file.bloat for file in source_files or self.files), default=0)

    @property
    def unread(self) -> list[ReviewedFile]:
        """The skipped files that are source code, in any language."""
        return [file for file in self.files if file.source.skipped and file.source.is_code]

    @property
    def unjudged(self) -> list[ReviewedFile]:
        """The files that are, or may be, in a language of ours, and that the rules did not see."""
        return [
            file
            for file in self.files
            if (file.source.skipped and file.source.language)
            or file.source.skipped == "unreadable"
            or file.source.unread
        ]

    @property
    def read_nothing(self) -> bool:
        """Whether there was source code, and none of it was read."""
        return bool(self.unread) and not any(file.source.text.strip() for file in self.files)

    @property
    def gate_failure(self) -> Text | None:
        """Why the gates fail, if they do."""
        if not self.gates:
            return None
        tripped = list(filter(self.trips, self.gates))
        reasons = [words.GATE_FAILED.format(gates=COMMA.join(tripped))] if tripped else []
        if unjudged := self.unjudged:
            reasons.append(words.GATE_UNREAD.format(files=_first_few(map(_why_unread, unjudged))))
        elif self.read_nothing:
            reasons.append(words.GATE_BLIND.format(unread=self._unread_summary()))
        if self.obstacle:
            reasons.append(words.GATE_CANNOT_PASS.format(why=self.obstacle))
        return SPACE.join(reasons) if reasons else None

    def trips(self, gate: str) -> bool:
        if gate == "bloat":
            return self.bloat > self.threshold
        return any(finding.trips(gate) for _, finding in self.findings())

    @property
    def verdict(self) -> Verdict:
        if self.trips("high") or self.trips("bloat"):
            return "reject"
        read = sum(bool(file.metrics) for file in self.files)
        # A shell script among many modules leaves a review whole. A Java project does not.
        mostly_unread = self.read_nothing or len(self.unread) > read
        in_part = self.unjudged or self.obstacle or self._count_partly_read()
        if mostly_unread or in_part or not (self.is_diff or read):
            return "incomplete"
        return "caution" if self.trips("medium") else "approve"

    @property
    def reason(self) -> Text:
        severities = [finding.severity for _, finding in self.findings()]
        counts = [
            words.COUNT.format(n=severities.count(level), severity=words.SEVERITIES[level])
            for level in SEVERITIES
            if level in severities
        ]
        skipped = sum(bool(file.source.skipped) for file in self.files)
        baselined = sum(file.baselined for file in self.files)
        files = words.FILES.format(n=len(self.files) - skipped, skipped=skipped)
        if skipped == len(self.files) and not (counts or baselined):
            if self.notice and not (self.files or self.is_diff):
                return self.notice
            nothing = words.NO_CODE_CHANGED if self.is_diff else words.NO_CODE
            cause = self._unread_summary() if self.unread else nothing
            return SPACE.join([cause, files, *self._notes()])
        parts = [words.FOUND.format(counts=COMMA.join(counts)) if counts else words.NOTHING_FOUND]
        if waived := sum(file.waived for file in self.files):
            parts.append(words.WAIVED.format(n=waived))
        if baselined:
            parts.append(words.BASELINED.format(n=baselined))
        bloat = words.VETO if self.trips("bloat") else words.BLOAT
        parts += [bloat.format(score=self.bloat, threshold=f"{self.threshold:g}"), files]
        if partly_read := self._count_partly_read():
            parts.append(words.PARTLY_READ.format(n=partly_read))
        if self.unread:
            parts.append(self._unread_summary())
        return SPACE.join([*parts, *self._notes()])

    def _notes(self) -> Iterator[Text]:
        """Caveats about how the files were read and judged."""
        if self.notice:
            yield self.notice
        if waivers := self._new_waivers():
            yield words.ADDS_WAIVERS.format(places=_first_few(waivers))
        if marked := [file.source.path for file in self.files if file.newly_marked_generated]:
            yield words.NEW_MARK.format(paths=_first_few(marked))
        sources = [file.source for file in self.files]
        if large := [source.path for source in sources if source.skipped == "unsearched"]:
            yield words.UNSEARCHED.format(paths=_first_few(large))
        guessed = [source for source in sources if source.encoding != UTF_8]
        for source in guessed[:_MAX_NAMED]:
            yield READ_AS.format(name=source.path, encoding=source.encoding)
        if len(guessed) > _MAX_NAMED:
            yield words.MORE_ENCODINGS.format(n=len(guessed) - _MAX_NAMED)

    def _new_waivers(self) -> list[str]:
        changed = self.files if self.is_diff else []
        return [f"{file.source.path}:{line}" for file in changed for line in file.new_waivers]

    def _count_partly_read(self) -> int:
        return sum(f.rule in UNPARSED and not f.blocks for _, f in self.findings())

    def _unread_summary(self) -> Text:
        sources = (file.source for file in self.unread)
        tally = Counter((Path(s.path).suffix.lower() or s.language, s.skipped) for s in sources)
        counts: list[Text | str] = [
            words.UNREAD_COUNT.format(n=n, suffix=suffix, why=words.SKIPS[str(why)])
            for (suffix, why), n in tally.most_common(_MAX_NAMED)
        ]
        if len(tally) > _MAX_NAMED:
            counts.append("…")
        return words.UNREAD.format(counts=COMMA.join(counts))

    def hotspots(self) -> list[str]:
        """Files that are both often changed and complex: commits times cyclomatic complexity."""
        scores = {
            file.source.path: churn.commits * sum(f.cyclomatic for f in file.metrics.functions)
            for file in self.files
            if file.metrics and (churn := self.churn.get(file.source.path)) and churn.commits > 1
        }
        return sorted(filter(scores.get, scores), key=lambda path: -scores[path])[:_MAX_HOTSPOTS]

    def as_json(self, language: Language) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason[language],
            "bloat_score": self.bloat,
            "threshold": self.threshold,
            "findings": [_finding_json(file, f, language) for file, f in self.findings()],
            "files": [self._file_json(file) for file in self.files],
            "hotspots": self.hotspots(),
            "baselined": sum(file.baselined for file in self.files),
            "altered_settings": list(self.altered),
            "added_waivers": self._new_waivers(),
            "gate_failure": failure[language] if (failure := self.gate_failure) else None,
        }

    def as_audit_json(self, language: Language) -> dict[str, Any]:
        return self.as_json(language) | {
            "lines_analyzed": sum(file.metrics.lines for file in self.files if file.metrics),
            "estimated_lines_reducible": sum(file.bloat_lines for file in self.files),
            "is_acceptable": self.verdict == "approve",
        }

    def _file_json(self, file: ReviewedFile) -> dict[str, Any]:
        path = file.source.path
        if file.metrics is None:
            return {"path": path, "status": "skipped", "reason": file.source.skipped}
        churn = self.churn.get(path)
        return {
            "path": path,
            "status": "reviewed",
            "language": file.source.language,
            "encoding": file.source.encoding,
            "kind": file.kind,
            "partly_read": file.partly_read,
            **asdict(file.metrics),
            "churn": asdict(churn) | {"authors": len(churn.authors)} if churn else None,
            "coverage": self.coverage.get(path),
            "bloat_score": file.bloat,
        }


def _first_few(items: Iterable[Text | str]) -> Text:
    listed = list(items)
    if len(listed) > _MAX_NAMED:
        listed[_MAX_NAMED:] = [words.MORE_PLACES.format(n=len(listed) - _MAX_NAMED)]
    return COMMA.join(listed)


def _why_unread(file: ReviewedFile) -> Text:
    source = file.source
    why = words.SKIPS[source.skipped] if source.skipped else words.HUNK_UNREAD
    return words.WITH_CAUSE.format(path=source.path, why=why)


def _finding_json(file: ReviewedFile, finding: Finding, language: Language) -> dict[str, Any]:
    rule = RULES[finding.rule]
    return {
        "hat": finding.hat,
        "rule": finding.rule,
        "severity": finding.severity,
        "path": file.source.path,
        "line": finding.line,
        "end_line": finding.end_line,
        "message": finding.message[language],
        "remedy": finding.remedy[language],
        "cwe": f"CWE-{rule.cwe}" if rule.cwe else None,
        "owasp": rule.owasp,
        "lowered": finding.lowered or None,
        "fingerprint": finding.fingerprint,
    }
