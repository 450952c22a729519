"""Tells a secret's value from a placeholder, a name or an ordinary word."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from think_different.workspace.secrets import paths
from think_different.workspace.secrets.names import Kind, Label

# Something that stands where a secret will be put: a template's field, or a variable.
_REFERENCE = re.compile(
    r"""(?x) \$\{ | \$\( | \{\{ | \{% | <% | \#\{ | %\( | \{ [\w.\[\]'"():!]* \} | <[\w .:/|-]+>
    | ^ \$ (?: [A-Z_][A-Z0-9_]* | [a-z_][A-Za-z_]*\d? | \d | env:\w+ ) (?: $ | [:/.] )
    | ^ % (?: \w | \w+% ) $ | ^ \[ \w+ \] $ | ^ [{<] \W* \w* $"""
)
_SAMPLE = re.compile(
    r"(?i)\*{3}|x{4}|\.\.\.|…|your|change.?(?:me|this)|replace.?me|placeholder|redacted|masked"
    r"|^(?:my.?)?(?:pass(?:word)?|secret|token)$"
)
_MADE_UP = re.compile(r"(?i)dummy|^(?:test|fake|mock|example|sample)")
_PATH_OR_URL = re.compile(
    r"^(?:\.{0,2}/|~/|\^|urn:|arn:)[\w./^~-]|^[A-Z]:\\|://|\.(?:json|pem|txt|ya?ml)$"
)
# A setting's path, a list of validation rules, a constant's name, or a regular expression.
_NOTATION = re.compile(
    r"[a-z_]+(?:[.|:][a-z_]+|[.:]\d+){2,}|[A-Z]+(?:[_.][A-Z]+)+|.*(?:\\[wds][*+{]|\(\?:|\[a-z).*"
)
_MIXED = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[A-Za-z][-_.]\d+\b|\w[!@#$%^&*+~]+\w")
_CODE = re.compile(r"[A-Za-z_]\w*(?:(?:\??\.#?|::|->)[A-Za-z_]\w*)+!?|[\w.?:!&*]*[(\[<{].*")
_SAYS_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|auth")
_MESSAGE = re.compile(
    r"(?i)\b(?:pass\w*|secret|token|enter|invalid|required?|must|not|cannot|missing)\b|[:?.,]$"
)
_KEYWORDS = ("true", "false", "null", "none", "string", "required", "optional", "undefined")
_RANDOM_ENTROPY = 4.3
# As long as mktemp's `tmp.3J5CJuMaf2`. Under a secret's name, a longer random part is a key.
_LONGEST_FOLDER = 14


@dataclass(frozen=True, slots=True)
class Secret:
    """A secret's span in a text. All are masked; only a certain one can fail a review."""

    start: int
    end: int
    kind: str
    is_certain: bool = False


def is_placeholder(value: str) -> bool:
    return bool(_REFERENCE.search(value) or _SAMPLE.search(value))


def is_made_up(value: str) -> bool:
    """Whether a value starts like test data. Some real passwords do too."""
    return bool(_MADE_UP.search(value))


def looks_like_a_password(word: str) -> bool:
    """Whether a word stands out from prose and from code, as letters with digits or signs do."""
    if len(word) < 6 or " " in word or is_placeholder(word):
        return False
    return bool(_MIXED.search(word)) and not (_PATH_OR_URL.search(word) or _CODE.fullmatch(word))


def may_be_secret(label: Label, value: str) -> bool:
    """Whether to mask a value under this label. Plain words are usually a name or a message."""
    if len(value) < 4 or value.lower() in _KEYWORDS or is_placeholder(value):
        return False
    if _is_a_place(value) or _NOTATION.fullmatch(value):
        return False
    mixes = len(_MIXED.findall(value))
    if label.is_clear and label.kind in ("password", "secret"):
        if re.search(r"[^\S\n]", value):
            return value.isascii() and not _MESSAGE.search(value)
        if not value.isascii() or not re.search(r"\w", value):
            return bool(mixes)
        is_name = _SAYS_SECRET.search(value) and not re.fullmatch("[a-z]{14,}", value)
        return bool(mixes) or not is_name or entropy(value) > _RANDOM_ENTROPY
    if re.search(r"[^\S\n]", value):
        return False
    if label.is_clear:
        if mixes or value.isdigit():
            return len(value) >= 8
        is_camel_case = re.fullmatch("[a-z]+(?:[A-Z][a-z]{2,})+", value)
        return len(value) >= 16 and not (is_camel_case or _SAYS_SECRET.search(value))
    if label.kind == "password":
        return looks_like_a_password(value) or bool(re.fullmatch("[a-z]{12,}", value))
    if label.kind == "key":
        return len(value) >= 16 and mixes >= 3
    return len(value) >= 10 and mixes >= 1


def _is_a_place(value: str) -> bool:
    """Whether a value is a path or an address with no key in it. A key may start with a slash."""
    if not _PATH_OR_URL.search(value):
        return False
    if not is_random(value):
        return True
    rest = value if "://" in value else paths.without_names(value)
    ends_in_a_name = rest.endswith(" ") and rest != value
    return ends_in_a_name and all(len(part) <= _LONGEST_FOLDER for part in rest.split())


def must_be_secret(kind: Kind, value: str) -> bool:
    """The stricter test, for a finding that can fail a review."""
    if is_made_up(value) or re.search(r"\s|^[./~^%]|://|[^\0-\x7f]", value):
        return False
    only_words = re.fullmatch(r"[A-Za-z_.:/-]+", value)
    if kind == "password":
        is_label = re.search(r"(?i)pass|pwd", value) or value.isupper()
        run_together = re.fullmatch("[a-z]{14,}", value) and not value.startswith("confirm")
        return len(value) >= 6 and bool(run_together or not (only_words and is_label))
    if only_words:
        is_phrase = kind == "secret" and len(value) >= 10 and value.islower() and "_" not in value
        return is_phrase or (len(value) >= 24 and entropy(value) > _RANDOM_ENTROPY)
    return len(value) >= (8 if kind == "secret" else 12) and entropy(value) > 2.7


def is_random(value: str) -> bool:
    """Whether a string is as mixed as a generated key. An alphabet is too, but runs in order."""
    in_order = sum(ord(b) - ord(a) == 1 for a, b in pairwise(value))
    is_mixed = all(len(re.findall(kind, value)) >= 2 for kind in ("[a-z]", "[A-Z]", r"\d"))
    # In a name, letters run on in one case. In a key, the kind of character changes often.
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    has_words = len(runs) < len(value) / 2.7 or len(re.findall("[-_]", value)) > len(value) / 10 + 1
    # A short string cannot reach the entropy of a long one.
    is_varied = entropy(value) > min(_RANDOM_ENTROPY, math.log2(len(value)) - 0.7)
    return is_mixed and is_varied and not has_words and in_order < len(value) / 4


def entropy(value: str) -> float:
    """Shannon's entropy, in bits a character."""
    return -sum(n / len(value) * math.log2(n / len(value)) for n in Counter(value).values())
