"""The `review` extra, which a plain install leaves out."""

from importlib.util import find_spec

from think_different.errors import UsageError
from think_different.locales import review as words

_MODULES = ("lizard", "ruff", "tree_sitter", "tree_sitter_python", "unidiff")


def is_installed() -> bool:
    return all(map(find_spec, _MODULES))


def require() -> None:
    if not is_installed():
        raise UsageError(words.NEEDS_EXTRA)
