"""Recognises the names of variables and fields that hold a secret."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

Kind = Literal["password", "secret", "token", "key"]

_KINDS: dict[Kind, str] = {
    "password": r"\w*pass(?:word|wort|wd|phrase|code)|\w*(?<!by)(?<!com)pass|pwd?|psk",
    "secret": r"\w*secret",
    "token": r"\w*token|auth|authorization|bearer|jwt|pat|credentials?|creds|cookie|\w*sess\w*id",
    "key": r"\w*key|salt|signing",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items()))
# With one of these words at its end, a name is about a secret and holds none: `password_file`.
_METADATA_WORD = re.compile(
    r"(?:file|path|dir|ur[il]|endpoint|name|id|arn|ref|type|kind|field|label|prompt|hint|title|text"
    r"|message|msg|error|help|env|var|header|param|prefix|pattern|regex|re|format|length|len|size"
    r"|limit|count|expire|expiry|ttl|timeout|hash|hasher|algorithm|method|mode|policy|class|backend"
    r"|user|username|host|domain|version|manager|provider|helper|command|reset|required|char|sock"
    r"|minute|second|hour|day|at|fingerprint|address|json)s?"
)
_CLEARLY_SECRET = re.compile(
    r"(?:passw(?:or)?d|passphrase|pwd|_pw|psk|\wpass|secret|token|authorization"
    r"|(?:api|secret|access|private|signing|encryption|jwt|hmac|auth)_?key)$"
)
_NOT_SECRET_KEY = re.compile(
    r"(?:pub|public|publishable|primary|foreign|cache|sort|partition|idempotency|project)_?key(?:_token)?$"
    r"|existing_secret$|(?:first|second|last|next|single|render|update)_pass(?:word)?$"
)
_DEPLOYMENT_STAGE = re.compile(r"prod(?:uction)?|dev|stag(?:e|ing)|live|old|new|\d+")
# Looking for these first, and trying the patterns only near them, is many times faster.
_CUE = re.compile(
    r"pass|pw|psk|secret|token|key|auth|cred|log[io]n|sign|salt|cookie|sess|bearer|jwt|_pat\b"
    r"|admin|root|connect|mysql|mariadb|redis-cli|curl|identified|twilio|securestring"
)
_LINES_AFTER = 3


@dataclass(frozen=True, slots=True)
class Label:
    """The kind of secret that a name suggests. `api_key` is clear; a bare `key` is not."""

    kind: Kind
    is_clear: bool


@lru_cache(maxsize=4096)
def label_of(name: str) -> Label | None:
    """Classify a name by its last word that suggests a secret."""
    if name == "PASS":  # A test runner's verdict.
        return None
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]
    for index in reversed(range(len(words))):
        if _METADATA_WORD.fullmatch(words[index]):
            return None
        if match := _KIND.fullmatch(words[index]):
            prefix = "_".join(words[: index + 1])
            if _NOT_SECRET_KEY.search(prefix):
                return None
            kind = "secret" if re.search("secret_?key$", prefix) else cast(Kind, match.lastgroup)
            is_last = all(map(_DEPLOYMENT_STAGE.fullmatch, words[index + 1 :]))
            return Label(kind, is_clear=is_last and bool(_CLEARLY_SECRET.search(prefix)))
    return None


def passages(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the lines that hint at a secret, each with the next few lines."""
    # Each character that is not ASCII becomes one `?`, so the positions stay as they are.
    lowered = text.replace("密码", "pw").encode("ascii", "replace").decode().lower()
    start = end = next_line = 0
    while cue := _CUE.search(lowered, next_line):
        if (line := lowered.rfind("\n", 0, cue.start()) + 1) > end:
            yield start, end
            start = line
        next_line = end = lowered.find("\n", cue.end()) + 1 or len(text)
        for _ in range(_LINES_AFTER):
            end = lowered.find("\n", end) + 1 or len(text)
    yield start, end
