"""Access control for the proxy."""

import hmac
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from think_different.hosts.proxy.wire import HttpError
from think_different.locales import proxy as words

_LOOPBACK = r"(?i)(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?"


@dataclass(frozen=True, slots=True)
class Guard:
    """Admits a request by its browser origin and its token, or with no token by its host."""

    token: str | None = field(repr=False)
    origins: Sequence[str]

    def admit(self, headers: Mapping[str, str]) -> None:
        origin = headers.get("origin")
        from_browser = origin is not None or headers.get("sec-fetch-site") == "cross-site"
        if from_browser and origin not in self.origins:
            raise HttpError.of(403, words.OTHER_ORIGIN)
        if self.token:
            scheme, _, bearer = headers.get("authorization", "").partition(" ")
            keys = (bearer if scheme.lower() == "bearer" else "", headers.get("x-api-key", ""))
            token = self.token.encode()
            if not any(hmac.compare_digest(key.strip().encode("latin-1"), token) for key in keys):
                raise HttpError.of(401, words.WRONG_TOKEN)
        # DNS rebinding: a page can point its own name at 127.0.0.1, and so be the same origin.
        elif not re.fullmatch(_LOOPBACK, headers.get("host", "")):
            raise HttpError.of(403, words.OTHER_HOST)
