"""The review rules, and the findings that they produce."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from think_different.locales import SPACE, Text
from think_different.locales.review_rules import INDIRECT, LOWERED_REASONS, RULE_TEXTS

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low")

_ACCESS = "A01:2021 Broken Access Control"
_CRYPTO = "A02:2021 Cryptographic Failures"
_INJECTION = "A03:2021 Injection"
_DESIGN = "A04:2021 Insecure Design"
_SETUP = "A05:2021 Security Misconfiguration"
_IDENTITY = "A07:2021 Identification and Authentication Failures"
_INTEGRITY = "A08:2021 Software and Data Integrity Failures"


@dataclass(frozen=True, slots=True)
class Rule:
    """A kind of defect: the hat that reports it, its default severity, and its classification."""

    hat: str
    severity: Severity
    cwe: int | None = None
    owasp: str | None = None


RULES = {
    "syntax-error": Rule("black", "high"),
    "partly-read": Rule("black", "low"),
    "sql-injection": Rule("black", "critical", 89, _INJECTION),
    "shell-injection": Rule("black", "critical", 78, _INJECTION),
    "code-injection": Rule("black", "critical", 95, _INJECTION),
    "html-injection": Rule("black", "high", 79, _INJECTION),
    "path-traversal": Rule("black", "high", 22, _ACCESS),
    "unsafe-deserialisation": Rule("black", "critical", 502, _INTEGRITY),
    "tls-unverified": Rule("black", "high", 295, _IDENTITY),
    "secret": Rule("black", "critical", 798, _IDENTITY),
    "possible-secret": Rule("black", "medium", 798, _IDENTITY),
    "unbounded-recursion": Rule("black", "high", 674, _DESIGN),
    "check-then-use": Rule("black", "medium", 367, _DESIGN),
    "weak-crypto": Rule("black", "medium", 327, _CRYPTO),
    "weak-random": Rule("black", "medium", 338, _CRYPTO),
    "no-timeout": Rule("black", "medium", 400, _DESIGN),
    "unsafe-setting": Rule("black", "medium", 1188, _SETUP),
    "pop-front": Rule("yellow", "medium", 407),
    "search-in-loop": Rule("yellow", "medium", 407),
    "concat-in-loop": Rule("yellow", "medium", 1046),
    "copy-in-loop": Rule("yellow", "medium", 407),
    "confusable-names": Rule("red", "low"),
    "deep-nesting": Rule("red", "low"),
    "dense-line": Rule("red", "low"),
    "complex-function": Rule("red", "low"),
    "empty-wrapper": Rule("red", "low"),
    "single-use-factory": Rule("red", "low"),
    "single-use-interface": Rule("red", "low"),
    "reinvented-function": Rule("red", "low"),
}
BLOAT = ("empty-wrapper", "single-use-factory", "single-use-interface", "reinvented-function")
SECURITY = tuple(name for name, rule in RULES.items() if rule.hat == "black" and rule.cwe)
UNPARSED = ("syntax-error", "partly-read")
GROUPS = {
    "security": SECURITY,
    "performance": tuple(name for name, rule in RULES.items() if rule.hat == "yellow"),
    "complexity": ("complex-function", "deep-nesting", "dense-line"),
    "races": ("check-then-use",),
    "bloat": BLOAT,
}


class Taint(IntEnum):
    """Where the text in a value may come from, from the most trusted source to the least."""

    SAFE = 0  # a constant, a number, or escaped text
    UNKNOWN = 1
    CALLER = 2  # an argument, the environment or a file
    COMMAND_LINE = 3
    REMOTE = 4  # a request or the network


@dataclass(frozen=True, slots=True)
class Finding:
    """One violation of a rule, at some lines of a file.

    `subject` is a name or a figure for the message, never part of a string, which may be secret.
    `lowered` is the reason for a severity below the rule's, as a key of `LOWERED_REASONS`.
    `is_indirect` says that a change caused it without touching its lines.
    """

    rule: str
    line: int
    end_line: int
    subject: str = ""
    taint: Taint | None = None
    offset: int | None = None
    severity_override: Severity | None = None
    lowered: str = ""
    fingerprint: str = ""
    is_indirect: bool = False

    def lower(self, severity: Severity, reason: str = "") -> "Finding":
        if SEVERITIES.index(severity) <= SEVERITIES.index(self.severity):
            return self
        return replace(self, severity_override=severity, lowered=reason)

    def trips(self, gate: str) -> bool:
        """Whether it fails a `--fail-on` gate, which is a severity, a rule or a group."""
        if gate in SEVERITIES:
            return SEVERITIES.index(self.severity) <= SEVERITIES.index(gate)
        return self.rule in GROUPS.get(gate, (gate,))

    @property
    def blocks(self) -> bool:
        return self.severity in ("critical", "high")

    @property
    def hat(self) -> str:
        return RULES[self.rule].hat

    @property
    def severity(self) -> Severity:
        return self.severity_override or RULES[self.rule].severity

    @property
    def message(self) -> Text:
        sentences = [RULE_TEXTS[self.rule][0].format(subject=self.subject)]
        if self.is_indirect:
            sentences.append(INDIRECT)
        if self.lowered:
            sentences.append(LOWERED_REASONS[self.lowered])
        return SPACE.join(sentences)

    @property
    def remedy(self) -> Text:
        return RULE_TEXTS[self.rule][1]
