"""The address of a Chat Completions server, split from whatever in it may be secret."""

import os
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from think_different.errors import ModelError, UsageError
from think_different.locales import models as texts

KEY_VARIABLE = "THINK_DIFFERENT_API_KEY"


def read_key(variable: str | None) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if not (key.isascii() and key.isprintable()):
        raise ModelError(texts.MALFORMED_KEY.format(variable=variable))
    return key


@dataclass(frozen=True)
class Endpoint:
    """A server's address. `url` is safe to show, as the login and the query are kept apart."""

    url: str
    login: tuple[str, str] | None = field(repr=False)
    query: dict[str, str] = field(repr=False)

    @classmethod
    def parse(cls, base_url: str) -> Self:
        # The refusal does not quote the address, which may hold a password.
        malformed = UsageError(texts.MALFORMED_URL)
        address = base_url.strip()
        try:
            parts = urlsplit(address)
            has_host = bool(parts.hostname) and parts.port != 0
        except ValueError:
            raise malformed from None
        is_one_word = address.isprintable() and " " not in address
        if not (parts.scheme in ("http", "https") and has_host and is_one_word):
            raise malformed
        userinfo, _, host = parts.netloc.rpartition("@")
        user, _, password = userinfo.partition(":")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        login = (unquote(user), unquote(password)) if userinfo else None
        return cls(f"{parts.scheme}://{host}{path}", login, dict(parse_qsl(parts.query)))

    @property
    def is_openai(self) -> bool:
        """Whether this is OpenAI's own service, or Azure's."""
        host = f".{urlsplit(self.url).hostname}"
        return host.endswith((".api.openai.com", ".openai.azure.com"))

    def authorization(self, variable: str | None) -> str | None:
        """The header's value: the key if there is one, else the address's login."""
        if key := read_key(variable):
            return f"Bearer {key}"
        return f"Basic {self._encoded_login()}" if self.login else None

    def secrets(self) -> list[str]:
        login = [*self.login, self._encoded_login()] if self.login else []
        return [*login, *self.query.values()]

    def _encoded_login(self) -> str:
        return b64encode(":".join(self.login or ()).encode()).decode()
