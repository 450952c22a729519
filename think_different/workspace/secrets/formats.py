"""Finds secrets by their own shape: providers' keys, private keys and random strings."""

import re
from collections.abc import Iterator

from think_different.workspace.secrets import paths
from think_different.workspace.secrets.values import (
    Secret,
    entropy,
    is_made_up,
    is_placeholder,
    is_random,
)

_TOKENS = {
    "AWS": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub": r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    "GitLab": r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    "Slack": r"(?:x(?:ox[abprs]|app)-\d[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{16,})",
    "Stripe": r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}",
    "Google": r"(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,})",
    "Discord": (
        r"(?:discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}"
        r"|[MN][A-Za-z0-9]{23,25}\.[\w-]{6}\.(?=[\w-]{0,37}\d)[\w-]{27,38}\b)"
    ),
    "Telegram": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "API key": (
        r"(?:sk-(?=[\w-]{0,40}\d)[\w-]{24,}|SG\.[\w-]{20,}\.[\w-]{20,}|pypi-AgE[\w-]{40,}"
        r"|(?:hf|npm|gsk|r8|ntn|lin_api|do[opr]_v1|shp(?:at|ca|pa|ss)|sq[apu]|sbp)_[A-Za-z0-9]{32,}"
        r"|(?:xai-|pplx-|hvs\.|dckr_pat_|glsa_|tskey-)(?=[\w-]{0,40}\d)[\w-]{24,}"
        r"|AGE-SECRET-KEY-1[A-Z0-9]{50,}|dapi[0-9a-f]{32}|key-[0-9a-f]{32}|[0-9a-f]{32}-us\d\d?)"
    ),
    "JWT": r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{10,}",
}
PROVIDERS = _TOKENS.keys() - {"JWT"}
# Few words are as long as the shortest key, so asking that first is several times faster.
_ANY_TOKEN = "|".join(f"({pattern})" for pattern in _TOKENS.values())
_TOKEN = re.compile(rf"(?<![\w-])(?=[\w.:/-]{{16}})(?:{_ANY_TOKEN})", re.A)
# Whole words only, since a few letters turn up in a real key by chance.
_SAYS_SAMPLE = re.compile(
    r"(?i)[-_](?:your|example|placeholder|change-?me|replace-?me|x{8,})(?:[-_]|$)"
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----)[\s\S]){0,10000})"
)
_PUBLIC_BLOCK = re.compile(r"-----BEGIN (?![A-Z ]*PRIVATE)[A-Z ]{1,30}-----[^-]*")
# A password may hold an @, so the host starts after the last one.
_URL_PASSWORD = re.compile(
    r"""(?:://|["'`](?=\S{5,280}@tcp\())[^\s:/"'`]{0,80}:([^\s/"'`]{3,200})@"""
)
_URL = re.compile(r"://[\w./-]+")
_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")
_PREFIX = re.compile(r"[a-z]{2,9}[_-]")
_LONGEST_KEY = 200
_MIN_TOKEN_ENTROPY = 2.5
_PUBLIC = re.compile(
    r"(?i)sha\d|hash|digest|integrity|checksum|public|pubkey|base64,|image|commit|fingerprint"
    r'|h1:|ssh-(?:rsa|ed25519)|ecdsa-|"[nxy]": ?"'
)


def find(text: str) -> Iterator[Secret]:
    for match in _TOKEN.finditer(text):
        if entropy(match[0]) > _MIN_TOKEN_ENTROPY:
            provider = list(_TOKENS)[(match.lastindex or 1) - 1]
            yield Secret(*match.span(), provider, is_certain=not _is_sample(match[0]))
    for match in _PRIVATE_KEY.finditer(text):
        if re.match(r"(?s).{0,200}?[A-Za-z0-9+/]{30}", match[1]):
            yield Secret(*match.span(1), "private key", is_certain=True)
    yield from _url_passwords(text)
    yield from _random_strings(text)


def _is_sample(token: str) -> bool:
    """Whether a token has a word such as `example`, and no part that could be a real key."""
    if not _SAYS_SAMPLE.search(token):
        return False
    rest = re.sub(r"(?i)0?123456(?:7(?:8(?:90?)?)?)?|abcdef|x{4,}", "-", token)
    return all(
        len(part) < 10 or re.fullmatch("[a-z]{,15}|[A-Z]{,15}", part)
        for part in re.split(r"[-_./:]", rest)
    )


def _url_passwords(text: str) -> Iterator[Secret]:
    for match in _URL_PASSWORD.finditer(text):
        password = match[1]
        is_label = re.fullmatch(r"(?i)pass(?:wd|word)?|pwd", password)
        is_default = text.startswith(f"://{password}:{password}@localhost", match.start())
        if not (is_placeholder(password) or is_label or is_default):
            is_sample = is_made_up(password) or re.match(r"(?i)pass|[%$]", password)
            yield Secret(*match.span(1), "URL", is_certain=not is_sample)


def _random_strings(text: str) -> Iterator[Secret]:
    text = _PUBLIC_BLOCK.sub(lambda block: " " * len(block[0]), text)
    # In a URL, a slash separates path segments. Elsewhere it may be a digit of base64.
    text = _URL.sub(lambda url: url[0].replace("/", " "), text)
    text = paths.without_names(text)
    for match in _LONG_WORD.finditer(text):
        # A shorter one with a prefix, such as `req_`, is more often an id.
        is_long = len(match[0]) >= 36 or not _PREFIX.match(match[0])
        if is_long and len(match[0]) <= _LONGEST_KEY and is_random(match[0]):
            before = text[max(match.start() - 60, 0) : match.start()].rpartition("\n")[2]
            if not _PUBLIC.search(before + match[0][:8]):
                yield Secret(*match.span(), "random")
