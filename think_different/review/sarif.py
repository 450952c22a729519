"""A report as SARIF 2.1.0, with the properties that GitHub's code scanning reads."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from think_different.config.places import project_root
from think_different.locales import SPACE, Language
from think_different.locales import review as words
from think_different.locales.review_rules import RULE_TITLES
from think_different.review.analysis import ReviewedFile
from think_different.review.report import Report
from think_different.review.rules import RULES, SECURITY, Finding

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# `primaryLocationLineHash` is for GitHub's own hash, which `upload-sarif` adds if it is missing.
_FINGERPRINT = "thinkDifferent/v1"
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SCORES = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}


def as_sarif(report: Report, language: Language) -> dict[str, Any]:
    root = project_root()

    def place(file: ReviewedFile) -> dict[str, Any]:
        real = Path(file.source.path).resolve()
        inside = real.is_relative_to(root)
        uri = quote(real.relative_to(root).as_posix()) if inside else real.as_uri()
        return {"artifactLocation": {"uri": uri}}

    rules = dict(sorted({_rule_id(finding): finding for _, finding in report.findings()}.items()))
    results = [
        {
            "ruleId": _rule_id(finding),
            "ruleIndex": list(rules).index(_rule_id(finding)),
            "level": _LEVELS[finding.severity],
            "message": {"text": finding.message[language]},
            "locations": [{"physicalLocation": place(file) | {"region": _region(file, finding)}}],
            "partialFingerprints": {_FINGERPRINT: finding.fingerprint},
        }
        for file, finding in report.findings()
    ]
    skipped = [
        {
            "message": {"text": f"skipped: {file.source.skipped}"},
            "locations": [{"physicalLocation": place(file)}],
        }
        for file in report.unread
    ]
    driver = {
        "name": "think-different",
        "version": version("think-different"),
        "rules": [_rule_descriptor(finding, language) for finding in rules.values()],
    }
    is_whole = not (report.read_nothing or report.unjudged)
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": is_whole, "toolExecutionNotifications": skipped}],
        "columnKind": "utf16CodeUnits",
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def is_our_report(data: bytes) -> bool:
    """Whether we wrote this whole report. It raises on one that is not SARIF."""
    tools = {run["tool"]["driver"]["name"] for run in json.loads(data)["runs"]}
    return tools == {"think-different"}


def _rule_id(finding: Finding) -> str:
    """A finding's rule id. GitHub rates an alert by its rule, so a lowered one gets its own."""
    is_lowered = finding.lowered and finding.rule in SECURITY
    return f"{finding.rule}/{finding.severity}" if is_lowered else finding.rule


def _region(file: ReviewedFile, finding: Finding) -> dict[str, int]:
    if file.source.skipped:
        return {"startLine": finding.line, "endLine": finding.end_line}
    lines = file.source.text.split("\n", finding.end_line)
    last = "".join(lines[finding.end_line - 1 : finding.end_line])
    columns = {"startColumn": 1, "endColumn": len(last.encode("utf-16-le")) // 2 + 1}
    return {"startLine": finding.line, "endLine": finding.end_line, **columns}


def _rule_descriptor(finding: Finding, language: Language) -> dict[str, Any]:
    rule = RULES[finding.rule]
    title = RULE_TITLES[finding.rule]
    level = _LEVELS[finding.severity]
    tags = [f"{rule.hat}-hat", f"external/cwe/cwe-{rule.cwe}" if rule.cwe else None, rule.owasp]
    if finding.rule in SECURITY:
        tags.insert(0, "security")
        rating = {"security-severity": _SCORES[finding.severity]}
    else:
        rating = {"problem.severity": "recommendation" if level == "note" else level}
    description = words.TITLED.format(title=title, text=finding.remedy)
    waiver = words.HOW_TO_WAIVE.format(rule=finding.rule)
    return {
        "id": _rule_id(finding),
        "name": finding.rule,
        "shortDescription": {"text": title[language]},
        "fullDescription": {"text": description[language]},
        "help": {
            "text": finding.remedy[language],
            "markdown": SPACE.join([finding.remedy, waiver])[language],
        },
        "defaultConfiguration": {"level": level},
        "properties": {
            "tags": [tag for tag in tags if tag],
            "precision": "low" if finding.lowered else "medium",
            **rating,
        },
    }
