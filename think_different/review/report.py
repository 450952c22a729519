"""A review as a whole, with the verdict that follows from its findings."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from think_different.locales import COMMA, SPACE, Language, Text
from think_different.locales import review as words
from think_different.review.analysis import File
from think_different.review.git import Churn
from think_different.review.rules import BLOAT, RULES, SEVERITIES, Finding

THRESHOLD = 25
_MOST_HOTSPOTS = 5

Verdict = Literal["approve", "caution", "incomplete", "reject"]


@dataclass(frozen=True, slots=True)
class Report:
    """`is_diff` lets a change that touches no code pass."""

    files: list[File]
    threshold: float = THRESHOLD
    churn: dict[str, Churn] = field(default_factory=dict)
    coverage: dict[str, float] = field(default_factory=dict)
    is_diff: bool = False

    def findings(self) -> Iterator[tuple[File, Finding]]:
        return ((file, finding) for file in self.files for finding in file.findings)

    def keep_quick(self) -> None:
        for file in self.files:
            file.findings = [each for each in file.findings if each.hat != "red"]

    def keep_bloat(self) -> None:
        for file in self.files:
            file.findings = [
                each for each in file.findings if each.rule in (*BLOAT, "syntax-error")
            ]

    @property
    def bloat(self) -> int:
        """The worst file's, so that clean files beside it hide nothing."""
        return max((file.bloat for file in self.files), default=0)

    def trips(self, gate: str) -> bool:
        if gate == "bloat":
            return self.bloat > self.threshold
        bad_enough = SEVERITIES[: SEVERITIES.index(gate) + 1]
        return any(finding.severity in bad_enough for _, finding in self.findings())

    @property
    def verdict(self) -> Verdict:
        if self.trips("high") or self.trips("bloat"):
            return "reject"
        unread = any(file.source.skipped and file.source.language for file in self.files)
        if unread or not (self.is_diff or any(file.metrics for file in self.files)):
            return "incomplete"
        return "caution" if self.trips("medium") else "approve"

    @property
    def reason(self) -> Text:
        severities = [finding.severity for _, finding in self.findings()]
        counts = [
            words.COUNT.format(n=severities.count(each), severity=words.SEVERITIES[each])
            for each in SEVERITIES
            if each in severities
        ]
        skipped = sum(bool(file.source.skipped) for file in self.files)
        waived = sum(file.waived for file in self.files)
        veto = words.VETO if self.trips("bloat") else words.BLOAT
        parts = (
            words.FOUND.format(counts=COMMA.join(counts)) if counts else words.NOTHING_FOUND,
            waived and words.WAIVED.format(n=waived),
            veto.format(score=self.bloat, threshold=f"{self.threshold:g}"),
            words.FILES.format(n=len(self.files) - skipped, skipped=skipped),
        )
        return SPACE.join(part for part in parts if part)

    def hotspots(self) -> list[str]:
        """Files that are both often changed and complex: commits times cyclomatic complexity."""
        heat = {
            file.source.path: churn.commits * sum(f.cyclomatic for f in file.metrics.functions)
            for file in self.files
            if file.metrics and (churn := self.churn.get(file.source.path)) and churn.commits > 1
        }
        return sorted(filter(heat.get, heat), key=lambda path: -heat[path])[:_MOST_HOTSPOTS]

    def as_json(self, language: Language) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason[language],
            "bloat_score": self.bloat,
            "threshold": self.threshold,
            "findings": [_finding(file, each, language) for file, each in self.findings()],
            "files": [self._file(file) for file in self.files],
            "hotspots": self.hotspots(),
        }

    def as_audit(self, language: Language) -> dict[str, Any]:
        return self.as_json(language) | {
            "lines_analyzed": sum(file.metrics.lines for file in self.files if file.metrics),
            "estimated_lines_reducible": sum(file.reducible for file in self.files),
            "is_acceptable": self.verdict == "approve",
        }

    def _file(self, file: File) -> dict[str, Any]:
        path = file.source.path
        if file.metrics is None:
            return {"path": path, "status": "skipped", "reason": file.source.skipped}
        churn = self.churn.get(path)
        return {
            "path": path,
            "status": "reviewed",
            "language": file.source.language,
            **asdict(file.metrics),
            "churn": churn and asdict(churn) | {"authors": len(churn.authors)},
            "coverage": self.coverage.get(path),
            "bloat_score": file.bloat,
        }


def _finding(file: File, finding: Finding, language: Language) -> dict[str, Any]:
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
        "cwe": rule.cwe and f"CWE-{rule.cwe}",
        "owasp": rule.owasp,
    }
