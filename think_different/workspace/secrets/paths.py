"""Tells a path from a base64 key, since both hold slashes.

Read as one word, a path with a random folder, such as `/tmp/tmp.3J5CJuMaf2/venv/bin`, looks like a
key, and a key behind a few folders looks like words.
"""

import re
from itertools import pairwise

_SLASHED = re.compile(r"(?<![\w.+-])[\w.+-]*+/[\w.+/-]*+")
# Lower case, capitalised words, or capitals alone. A key changes case more often than that.
_NAME = re.compile(r"(?=.{3})(?:[a-z\d_.-]|[A-Z][a-z]{2})++|[A-Z_]{4,}+(?:\.\w+)?")
# By chance, a few keys have a part that reads as a name. Hardly any has two.
_FEWEST_NAMES = 2
# The base64 that has slashes has none of these, so a key in such a part ends with it.
_NOT_BASE64 = re.compile(r"[_-]|\.\w")


def without_names(text: str) -> str:
    """Blank the ordinary names in each path. What is left may be a key, and keeps its place."""
    return _SLASHED.sub(lambda word: _blanked(word[0]), text)


def _blanked(word: str) -> str:
    parts = word.split("/")
    names = [part for part in parts if _NAME.fullmatch(part)]
    if len(names) < _FEWEST_NAMES:
        return word
    blanks = {name: " " * len(name) for name in names}
    pieces = [blanks.get(parts[0], parts[0])]
    for pair in pairwise(parts):
        is_a_break = any(part in blanks or _NOT_BASE64.search(part) for part in pair)
        pieces += [" " if is_a_break else "/", blanks.get(pair[1], pair[1])]
    return "".join(pieces)
