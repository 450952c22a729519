"""Escapes control characters, so that a model's text cannot control the terminal."""

import re

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_CONTROL_PICTURES = 0x2400


def inert(text: str) -> str:
    """Replace each control character by a visible stand-in, which disarms escape sequences too."""
    # A final CR may be the first half of a CRLF that the next chunk completes.
    text = text.removesuffix("\r").replace("\r\n", "\n")
    return re.sub(_CONTROL, _stand_in, text)


def _stand_in(control: re.Match[str]) -> str:
    code = ord(control[0])
    if code < 0x20:
        return chr(_CONTROL_PICTURES + code)
    return "\N{SYMBOL FOR DELETE}" if code == 0x7F else f"\\u{code:04x}"
