"""A report as text, hat by hat, for a model."""

from collections.abc import Iterator

from click import style

from think_different.locales import COMMA, Language, Text
from think_different.locales import review as words
from think_different.markers import HATS, inert
from think_different.review.analysis import File
from think_different.review.report import Report
from think_different.review.rules import RULES, SEVERITIES, Finding
from think_different.text import shorten

COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "cyan"}
COLOURS |= {"reject": "red", "caution": "yellow", "incomplete": "yellow", "approve": "green"}
_MOST_FILES = 12


def as_text(report: Report, language: Language) -> str:
    """With colour codes of its own, and none from the code under review."""
    findings = sorted(report.findings(), key=lambda pair: SEVERITIES.index(pair[1].severity))
    lines = {file.source.path: file.source.text.split("\n") for file, _ in findings}
    remedies = {finding.rule: finding.remedy for _, finding in findings}
    verdict = style(words.VERDICTS[report.verdict][language], COLOURS[report.verdict], bold=True)
    sections = {
        "white": [inline(each[language]) for each in facts(report)],
        **{
            hat: [
                line
                for file, finding in findings
                if finding.hat == hat
                for line in _finding(file.source.path, finding, lines[file.source.path], language)
            ]
            for hat in ("black", "yellow", "red")
        },
        "green": [words.REMEDY.format(rule=r, remedy=t)[language] for r, t in remedies.items()],
        "blue": [f"{verdict}  {report.reason[language]}"],
    }
    return "\n\n".join(
        "\n  ".join([style(f"{HATS[hat].emoji} {HATS[hat].label[language]}", bold=True), *body])
        for hat, body in sections.items()
        if body
    )


def _finding(path: str, finding: Finding, lines: list[str], language: Language) -> list[str]:
    rule = RULES[finding.rule]
    severity = style(words.SEVERITIES[finding.severity][language], COLOURS[finding.severity])
    tags = " · ".join(
        filter(None, (finding.rule, f"CWE-{rule.cwe}" if rule.cwe else None, rule.owasp))
    )
    code = shorten("".join(lines[finding.line - 1 : finding.line]), 96)
    return [
        f"{inline(path)}:{finding.line}  {severity}  {inline(finding.message[language])}",
        style(f"    {inert(code)}", dim=True),
        style(f"    {tags}", dim=True),
    ]


def facts(report: Report) -> Iterator[Text]:
    reviewed = sorted(
        (f for f in report.files if f.metrics), key=lambda f: (f.kind != "source", -len(f.findings))
    )
    for file in reviewed[:_MOST_FILES]:
        yield _measures(report, file)
    if len(reviewed) > _MOST_FILES:
        yield words.MORE_FILES.format(n=len(reviewed) - _MOST_FILES)
    if hotspots := report.hotspots():
        yield words.HOTSPOTS.format(paths=COMMA.join(hotspots))
    skipped = [file.source for file in report.files if file.source.skipped]
    others = [each for each in skipped if not each.language][_MOST_FILES:]
    unlisted = {each.path for each in others}
    for each in skipped:
        if each.skipped and each.path not in unlisted:
            yield words.SKIPPED.format(path=each.path, why=words.SKIPS[each.skipped])
    if others:
        yield words.MORE_SKIPPED.format(n=len(others))


def _measures(report: Report, file: File) -> Text:
    assert file.metrics
    path, metrics = file.source.path, file.metrics
    parts = [
        words.SIZE.format(
            lines=metrics.lines, symbols=len(metrics.symbols), imports=len(metrics.imports)
        )
    ]
    if metrics.maintainability is not None:
        parts.append(words.MAINTAINABILITY.format(index=metrics.maintainability))
    if worst := max(metrics.functions, key=lambda each: each.cognitive, default=None):
        parts.append(words.MOST_COMPLEX.format(f=worst))
    if churn := report.churn.get(path):
        parts.append(words.CHURN.format(commits=churn.commits, lines=churn.lines))
    if path in report.coverage:
        parts.append(words.COVERAGE.format(share=report.coverage[path]))
    return Text(" · ", " · ").join([path, *parts])


def inline(text: str) -> str:
    return inert(text).replace("\n", " ")
