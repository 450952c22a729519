"""A report as plain English text for a model, with a section for each hat."""

from collections.abc import Iterator

from think_different.locales import COMMA, Text
from think_different.locales import review as words
from think_different.markers import HATS, inert
from think_different.review.analysis import ReviewedFile
from think_different.review.report import Report
from think_different.review.rules import RULES, SEVERITIES, Finding
from think_different.text import shorten

_MAX_FILES = 12


def as_text(report: Report) -> str:
    sections: dict[str, list[str]] = {"white": [one_line(fact.en) for fact in facts(report)]}
    sections |= {"black": [], "yellow": [], "red": []}
    findings = sorted(report.findings(), key=lambda pair: SEVERITIES.index(pair[1].severity))
    lines = {file.source.path: file.source.text.split("\n") for file, _ in findings}
    for file, finding in findings:
        sections[finding.hat] += _describe(finding, file.source.path, lines[file.source.path])
    remedies = {finding.rule: finding.remedy for _, finding in findings}
    sections["green"] = [words.REMEDY.format(rule=r, remedy=t).en for r, t in remedies.items()]
    sections["blue"] = [f"{words.VERDICTS[report.verdict].en}  {report.reason.en}"]
    return "\n\n".join(
        "\n  ".join([f"{HATS[hat].emoji} {HATS[hat].label.en}", *body])
        for hat, body in sections.items()
        if body
    )


def _describe(finding: Finding, path: str, lines: list[str]) -> list[str]:
    rule = RULES[finding.rule]
    tags = filter(None, (finding.rule, f"CWE-{rule.cwe}" if rule.cwe else None, rule.owasp))
    code = shorten("".join(lines[finding.line - 1 : finding.line]), 96)
    return [
        f"{one_line(path)}:{finding.line}  {finding.severity}  {one_line(finding.message.en)}",
        f"    {inert(code)}",
        f"    {' · '.join(tags)}",
    ]


def facts(report: Report) -> Iterator[Text]:
    """The white hat's lines: each file's measurements, the hotspots, and what was skipped."""
    reviewed = sorted(
        (f for f in report.files if f.metrics), key=lambda f: (f.kind != "source", -len(f.findings))
    )
    for file in reviewed[:_MAX_FILES]:
        yield _measurements(report, file)
    if len(reviewed) > _MAX_FILES:
        yield words.MORE_FILES.format(n=len(reviewed) - _MAX_FILES)
    if hotspots := report.hotspots():
        yield words.HOTSPOTS.format(paths=COMMA.join(hotspots))
    skipped = [file.source for file in report.files if file.source.skipped]
    not_code = [source.path for source in skipped if not source.language]
    unlisted = set(not_code[_MAX_FILES:])
    for source in skipped:
        if source.skipped and source.path not in unlisted:
            yield words.SKIPPED.format(path=source.path, why=words.SKIPS[source.skipped])
    if unlisted:
        yield words.MORE_SKIPPED.format(n=len(not_code) - _MAX_FILES)


def _measurements(report: Report, file: ReviewedFile) -> Text:
    assert file.metrics
    path = file.source.path
    metrics = file.metrics
    symbols, imports = len(metrics.symbols), len(metrics.imports)
    parts = [words.SIZE.format(lines=metrics.lines, symbols=symbols, imports=imports)]
    if metrics.maintainability is not None:
        parts.append(words.MAINTAINABILITY.format(index=metrics.maintainability))
    if worst := max(metrics.functions, key=lambda function: function.cognitive, default=None):
        parts.append(words.MOST_COMPLEX.format(f=worst))
    if churn := report.churn.get(path):
        parts.append(words.CHURN.format(commits=churn.commits, lines=churn.lines))
    if path in report.coverage:
        parts.append(words.COVERAGE.format(share=report.coverage[path]))
    return Text(" · ", " · ").join([path, *parts])


def one_line(text: str) -> str:
    return inert(text).replace("\n", " ")
