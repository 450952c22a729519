"""Finds secrets by pattern and by entropy, and masks them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from think_different.review.rules import Finding

MASK = "[masked]"

_KNOWN = {
    "AWS": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub": r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "GitLab": r"glpat-[\w-]{20,}",
    "Slack": r"(?:xox[abprs]-\d[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{16,})",
    "Stripe": r"[sr]k_live_[A-Za-z0-9]{16,}",
    "Google": r"AIza[\w-]{35}",
    "API key": (
        r"(?:sk-(?=[\w-]{0,40}\d)[\w-]{24,}|(?:hf|npm)_[A-Za-z0-9]{32,}|SG\.[\w-]{20,}\.[\w-]{20,})"
    ),
    "JWT": r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{10,}",
}
PROVIDERS = _KNOWN.keys() - {"JWT"}
_TOKEN = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({each})' for each in _KNOWN.values())})", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----)[\s\S]){0,10000})"
)
_IN_ADDRESS = re.compile(
    r"""(?:://|["'`](?=\S{5,280}@tcp\())[^\s:/@"'`]{0,80}:([^\s/@"'`]{3,200})@"""
)
_NOWHERE = re.compile(
    r"@(?:tcp\()?(?:localhost|127\.0\.0\.1|\[::1\]|(?:[\w-]+\.)*example\.(?:com|org|net))(?![\w.-])"
)
_IN_CONNECTION = re.compile(
    r"""(?i)(?:host|server|user|uid|dbname|database|id)=[^\s;"']{1,80}[ ;]{1,2}(?:password|pwd)="""
    r"""([^\s;"'`]{1,200})"""
)
_SECOND_ARGUMENT = re.compile(
    r"""(?:(\.login|BasicAuth|auth ?= ?)|jwt\.(?:sign|verify|encode|decode))"""
    r"""\((?:[^\n,(){]{1,80}|\{[^\n{}]{0,200}\}), ?(["'`])([^\n"'`]{1,500})\2"""
)
_ASSIGNED = re.compile(
    r"(?i)(passw(?:or)?d|passphrase|pwd|_pass|secret|token|(?:api|secret|access|private|signing|"
    r"encryption|jwt|hmac)[_-]?key|authorization)"
    r"""(?:["'\]]{0,2}(?:\s{0,4}:?\s{0,4}&?(?:'static )?str(?:ing)?)?\s{0,20}(?::=|={1,3}|:)|"""
    # The fallback for an environment variable.
    r"""(?-i:(?<=[A-Z]))(?:["'],(?: default=)?(?=[^\n,]{1,500}\))|"""
    r"""["'\])]{0,2} (?:\|\||\?\?|or)))\s{0,20}"""
    r"""(?:[br]|String::from\(|\[\]byte\()?(["'`])(?:Bearer |Basic )?([^\n]{1,500}?)\2"""
)
_ASSIGNED_STARTS = re.compile(
    r"pass|pwd|_(?=pass)|secret|token|api|access|private|signing|encryption|jwt|hmac|authorization"
)
_QUOTED = re.compile(r"""["'`]([A-Za-z0-9+/_=-]{32,200})["'`]""")
_STAND_IN = (
    r"(?i)[{<]|^[$%]|^\[\w+\]$|\*{3}|x{4}|\.\.\.|…|your|change.?(?:me|this)|placeholder|redacted|masked|dummy|"
    r"^(?:test|fake|mock|example|sample)|^(?:my.?)?(?:pass(?:word)?|secret|token)$"
)
_PUBLIC = r"(?i)sha\d|hash|digest|integrity|checksum|public|pubkey|base64|image|commit|fingerprint"


@dataclass(frozen=True, slots=True)
class Secret:
    """`kind` is empty for a string that is only random."""

    start: int
    end: int
    kind: str


def find(source: str) -> list[Secret]:
    secrets: list[Secret] = []
    for each in sorted(_candidates(source), key=lambda s: (s.start, not s.kind, -s.end)):
        if secrets and each.start < secrets[-1].end:
            last = secrets.pop()
            kind = each.kind if each.kind in PROVIDERS else last.kind or each.kind
            each = Secret(last.start, max(last.end, each.end), kind)
        secrets.append(each)
    return secrets


def mask(source: str, secrets: list[Secret] | None = None) -> str:
    """Lines keep their numbers. A repeat is masked too, unless it is short enough to be a word."""
    secrets = find(source) if secrets is None else secrets
    values = [source[each.start : each.end] for each in secrets]
    ends = [0, *(each.end for each in secrets)]
    pieces = [
        source[end : each.start] + _hidden(value)
        for end, each, value in zip(ends, secrets, values, strict=False)
    ]
    source = "".join(pieces) + source[ends[-1] :]
    for value in sorted(set(values), key=len, reverse=True):
        if len(value) >= 10 or not value.isalpha():
            source = source.replace(value, _hidden(value))
    return source


def _hidden(value: str) -> str:
    return re.sub(r"[^\n\"'`]*[A-Za-z0-9][^\n\"'`]*", MASK, value) if "\n" in value else MASK


def findings(source: str, secrets: list[Secret]) -> Iterator[Finding]:
    line, position = 1, 0
    for each in secrets:
        line, position = line + source.count("\n", position, each.start), each.start
        last = line + source.count("\n", each.start, each.end)
        rule = "secret" if each.kind else "possible-secret"
        found = Finding(rule, line, last, each.kind, offset=each.start)
        is_local = each.kind == "URL" and _NOWHERE.match(source, each.end)
        yield found.lower("medium", "local") if is_local else found


def _candidates(source: str) -> Iterator[Secret]:
    for match in _TOKEN.finditer(source):
        if _entropy(match[0]) > 2.5:
            yield Secret(*match.span(), list(_KNOWN)[(match.lastindex or 1) - 1])
    for match in _PRIVATE_KEY.finditer(source):
        if re.match(r"(?s).{0,200}?[A-Za-z0-9+/]{30}", match[1]):
            yield Secret(*match.span(1), "private key")
    for match in _IN_ADDRESS.finditer(source):
        is_label = re.fullmatch(r"(?i)pass\w*|pwd", match[1])
        is_default = source.startswith(f"://{match[1]}:{match[1]}@localhost", match.start())
        if not (re.search(_STAND_IN, match[1]) or is_label or is_default):
            yield Secret(*match.span(1), "URL")
    # These two patterns are slow to scan for, and few files hold their words.
    lowered = source.lower()
    connects = "password=" in lowered or "pwd=" in lowered
    for match in _IN_CONNECTION.finditer(source) if connects else ():
        if _is_credential("password", match[1]):
            yield Secret(*match.span(1), "password")
    logs_in = any(word in lowered for word in (".login(", "auth", "jwt."))
    for match in _SECOND_ARGUMENT.finditer(source) if logs_in else ():
        if _is_credential(kind := "password" if match[1] else "secret", match[3]):
            yield Secret(*match.span(3), kind)
    for match in _assignments(source, lowered):
        if _is_credential(match[1].lower(), match[3]):
            yield Secret(*match.span(3), match[1].lower().strip("_"))
    for match in _QUOTED.finditer(source):
        before = source[max(match.start() - 60, 0) : match.start() + 8].rpartition("\n")[2]
        if _is_random(match[1]) and not re.search(_PUBLIC, before):
            yield Secret(*match.span(1), "")


def _assignments(source: str, lowered: str) -> Iterator[re.Match[str]]:
    """Trying the pattern only where one of its words starts is several times faster."""
    if len(lowered) != len(source):
        yield from _ASSIGNED.finditer(source)
        return
    end = 0
    for word in _ASSIGNED_STARTS.finditer(lowered):
        if word.start() >= end and (match := _ASSIGNED.match(source, word.start())):
            end = match.end()
            yield match


def _is_credential(name: str, value: str) -> bool:
    """Words alone name a field, a variable or a prompt. A credential has more in it."""
    if re.search(_STAND_IN, value) or re.search(r"\s|^[./~^]|://|^urn:|[^\0-\x7f]", value):
        return False
    only_words = re.fullmatch(r"[A-Za-z_.:/-]+", value)
    if "p" in name[:2] and "key" not in name:
        labels = re.search(r"(?i)pass|pwd", value) or value.isupper()
        run_together = re.fullmatch("[a-z]{14,}", value) and not value.startswith("confirm")
        return len(value) >= 6 and bool(run_together or not (only_words and labels))
    if only_words:
        is_phrase = "secret" in name and len(value) >= 10 and value.islower() and "_" not in value
        return is_phrase or (len(value) >= 24 and _entropy(value) > 4.3)
    return len(value) >= (8 if "secret" in name else 12) and _entropy(value) > 2.7


def _is_random(value: str) -> bool:
    """An alphabet has all the entropy that there is, and runs in order."""
    in_order = sum(ord(b) - ord(a) == 1 for a, b in pairwise(value))
    mixed = all(len(re.findall(kind, value)) >= 3 for kind in ("[a-z]", "[A-Z]", r"\d"))
    has_words = len(re.findall("[a-z]{5}", value)) >= len(value) / 16
    return mixed and not has_words and in_order < len(value) / 4 and _entropy(value) > 4.3


def _entropy(value: str) -> float:
    return -sum(n / len(value) * math.log2(n / len(value)) for n in Counter(value).values())
