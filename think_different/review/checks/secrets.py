"""Turns the secrets that the scanner finds into findings."""

import re
from collections.abc import Iterator, Sequence

from think_different.review.rules import Finding
from think_different.workspace.secrets import PROVIDERS, Secret, formats

_LOCAL_HOST = re.compile(
    r"@(?:tcp\()?(?:localhost|127\.0\.0\.1|\[::1\]|(?:[\w-]+\.)*example\.(?:com|org|net))(?![\w.-])"
)
# A table for `bytes.translate`, which turns what no key holds into a space.
_ONLY_WORDS = re.sub(rb"[^\w.:/-]", b" ", bytes(range(256)))
_SHORTEST_KEY = 16


def keys(text: str) -> list[Secret]:
    """Providers' keys and private keys, which are sure enough to report in any text."""
    found = (
        secret
        for secret in formats.find(text)
        if secret.kind in (*PROVIDERS, "private key")
        and secret.is_certain
        # AWS's own documentation ends its sample keys so, and many a README quotes them.
        and not text.endswith("EXAMPLE", 0, secret.end)
    )
    return sorted(found, key=lambda secret: secret.start)


def may_hold_a_key(text: str) -> bool:
    """A fast prefilter for `keys`, which searches only the text's distinct long words."""
    words = set(text.encode(errors="replace").translate(_ONLY_WORDS).split())
    long = b"\n".join(word for word in words if len(word) >= _SHORTEST_KEY)
    return "PRIVATE KEY" in text or bool(keys(long.decode()))


def findings(source: str, secrets: Sequence[Secret]) -> Iterator[Finding]:
    line, position = 1, 0
    for secret in secrets:
        line += source.count("\n", position, secret.start)
        position = secret.start
        last = line + source.count("\n", secret.start, secret.end)
        rule = "secret" if secret.is_certain else "possible-secret"
        finding = Finding(rule, line, last, secret.kind, offset=secret.start)
        is_local = secret.kind == "URL" and _LOCAL_HOST.match(source, secret.end)
        yield finding.lower("medium", "local") if is_local else finding
