"""Finds and masks secrets in text that is about to leave the machine or be stored.

A secret is recognised by its own shape (`formats`), by the name that it is assigned to
(`assignments`), or by what surrounds it (`contexts`). `files` says which files are left out whole.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from think_different.workspace.secrets import assignments, contexts, formats, names
from think_different.workspace.secrets.formats import PROVIDERS
from think_different.workspace.secrets.values import Secret

__all__ = ["MASK", "PROVIDERS", "Secret", "find", "mask", "mask_values", "mask_variables"]

MASK = "[masked]"
# Each value costs a pass over the text, and a text with more than this is a table of them.
_MAX_REPEATED = 500
_SHORTEST_VARIABLE = 6
_SHORTEST_REPEATED_WORD = 10


def find(text: str, *, is_code: bool = False) -> list[Secret]:
    """Find the secrets, in order and without overlaps. In code, a bare word is a variable."""
    candidates = [*formats.find(text)]
    for start, end in names.passages(text):
        candidates += assignments.find(text, start, end, is_code=is_code)
        candidates += contexts.in_commands_and_prose(text, start, end)
    if not is_code:
        candidates += [*contexts.in_tables(text), *contexts.in_kubernetes_secrets(text)]
    found: list[Secret] = []
    for secret in sorted(candidates, key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = _merged(found[-1], secret)
        else:
            found.append(secret)
    return found


def mask(text: str, found: Sequence[Secret] | None = None) -> str:
    """Replace each secret, and its repeats. Lines keep their numbers."""
    position = 0
    pieces, values = [], []
    for secret in find(text) if found is None else found:
        value = text[secret.start : secret.end]
        pieces += [text[position : secret.start], _masked(value)]
        position = secret.end
        # A short word may be a password here and a variable's name elsewhere.
        if len(value) >= _SHORTEST_REPEATED_WORD or not value.isalpha():
            values.append(value)
    masked = "".join(pieces) + text[position:]
    return mask_values(masked, list(dict.fromkeys(values))[:_MAX_REPEATED])


def mask_variables(text: str, environment: Mapping[str, str]) -> str:
    """Replace the secrets that these variables hold, even where the text does not name them."""
    values = []
    for name, value in environment.items():
        # A webhook's address is all that it takes to use it.
        if (names.label_of(name) or "WEBHOOK" in name.upper()) and not value.startswith("/"):
            values += [value, *value.splitlines()]
        else:
            values += [value[secret.start : secret.end] for secret in find(value)]
    return mask_values(text, (value for value in values if len(value) >= _SHORTEST_VARIABLE))


def _merged(first: Secret, second: Secret) -> Secret:
    surer = max(first, second, key=lambda secret: (secret.kind in PROVIDERS, secret.is_certain))
    return Secret(first.start, max(first.end, second.end), surer.kind, surer.is_certain)


def mask_values(text: str, values: Iterable[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, _masked(value))
    return text


def _masked(value: str) -> str:
    """Mask a value. One of several lines keeps its line ends and quotes, so code still parses."""
    if "\n" not in value:
        return MASK
    return re.sub(r"[^\n\"'`]+", lambda part: MASK if re.search(r"\w", part[0]) else part[0], value)
