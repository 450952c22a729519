"""Comments that silence a finding: our own, and those of bandit, gosec, ruff and golangci-lint."""

import re
from collections.abc import Iterator

from think_different.review import grammar
from think_different.review.code import ParsedFile, text
from think_different.review.rules import RULES, SECURITY, Finding

_OURS = r"think-different:\s*ignore[\s\[(=:]+([\w-]+(?:\s*,\s*[\w-]+)*)"
_NOSEC = r"(?:#|//|/\*)\s*(?:nosec|gosec:disable)\b(.*)"
_NOLINT = r"(?:#|//|/\*)\s*nolint\b(?:\s*[:(]\s*([\w-]+(?:\s*,\s*[\w-]+)*))?"
ANY_WAIVER = rf"(?i){_OURS}|noqa|nosec|gosec:disable|nolint"

# bandit's B and ruff's S share their numbers. G is gosec's.
_CODES = {
    "code-injection": "B102 B307",
    "shell-injection": "B602 B603 B604 B605 G204",
    "sql-injection": "B608 B610 B611 G201 G202",
    "html-injection": "B308 B701 B702 B703 B704 G203",
    "path-traversal": "G304",
    "unsafe-deserialisation": "B301 B302 B506",
    "tls-unverified": "B323 B501 B507 G106 G402",
    "secret": "B105 B106 B107 G101",
    "possible-secret": "B105 B106 B107 G101",
    "weak-crypto": "B303 B304 B305 B324 B502 B505 G401 G405",
    "weak-random": "B311 G404",
    "check-then-use": "B306",
    "no-timeout": "B113 G107",
    "unsafe-setting": "B103 B201 B202 G302",
}
_LINTERS = {
    "all": tuple(RULES),
    "think-different": tuple(RULES),
    "gosec": SECURITY,
    "noctx": ("no-timeout",),
    "nestif": ("deep-nesting",),
    **dict.fromkeys(("gocognit", "gocyclo", "cyclop"), ("complex-function",)),
}

Waivers = set[tuple[int, str]]
"""Pairs of a line and a rule that is waived there."""


def read_waivers(code: ParsedFile) -> tuple[Waivers, list[range]]:
    """What is waived, and the lines of each comment that does it.

    A comment waives rules on its own line or, if it stands alone, on the next.
    """
    waived, comments = set(), []
    lines = code.source.split("\n")
    for comment in code.nodes(*grammar.COMMENTS):
        written = text(comment)
        if not re.search(ANY_WAIVER, written):
            continue
        if rules := RULES.keys() & _rules_named_in(written.lower()):
            row, column = comment.start_point
            span = range(row + 1, row + 2 + written.rstrip().count("\n"))
            alone = not lines[row].encode()[:column].strip()
            waived |= {(span.stop if alone else span.start, rule) for rule in rules}
            comments.append(span)
    return waived, comments


def is_waived(finding: Finding, waivers: Waivers) -> bool:
    """Whether a comment waives a finding. For a statement, one on any of its lines does."""
    is_statement = finding.rule in SECURITY and finding.rule != "unbounded-recursion"
    last = finding.end_line if is_statement else finding.line
    return any((line, finding.rule) in waivers for line in range(finding.line, last + 1))


def _rules_named_in(comment: str) -> Iterator[str]:
    if ours := re.search(_OURS, comment):
        yield from map(str.strip, ours[1].split(","))
    if nosec := re.search(_NOSEC, comment):
        listed = re.match(r"(?:[\s:,(\[]*[bg]\d{3}\b)+", nosec[1])
        yield from _rules_for_codes(listed[0]) if listed else SECURITY
    # A blanket `noqa` was written for some other complaint.
    if noqa := re.search(r"#\s*noqa:([\w, ]*)", comment):
        yield from _rules_for_codes(" ".join(f"b{n}" for n in re.findall(r"\bs(\d{3})\b", noqa[1])))
    if nolint := re.search(_NOLINT, comment):
        for name in map(str.strip, (nolint[1] or "all").split(",")):
            yield from _LINTERS.get(name, (name,))


def _rules_for_codes(listed: str) -> Iterator[str]:
    codes = set(re.findall(r"[BG]\d{3}", listed.upper()))
    return (rule for rule, rule_codes in _CODES.items() if codes.intersection(rule_codes.split()))
