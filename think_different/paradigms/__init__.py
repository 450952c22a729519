"""The registry of paradigms.

Each one is an entry point that names a `Paradigm`: a module here that defines `PARADIGM`, an
installed plugin, or a feature's workflow. Presets are read from files, by `catalog`.
"""

import difflib
from functools import cache
from pkgutil import resolve_name

from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import paradigms as words
from think_different.paradigms.base import Paradigm
from think_different.text import fold

__all__ = ["Paradigm", "fold"]

# These need their command's input, so nobody can pick one by name. Each is loaded on use.
_UNLISTED = {
    "hats/council": "think_different.council.workflow:PARADIGM",
    "review": "think_different.review.workflows:REVIEW",
    "review-quick": "think_different.review.workflows:QUICK_REVIEW",
    "review-debate": "think_different.review.workflows:DEBATE",
}


@cache
def built_in() -> tuple[Paradigm, ...]:
    from think_different.paradigms import plugins

    found, faults = plugins.load(plugins.built_in_entries(__path__))
    assert not faults, faults
    return tuple(sorted(found, key=lambda paradigm: paradigm.order))


@cache
def _plugins() -> tuple[list[Paradigm], list[Text]]:
    from think_different.paradigms import plugins

    entries = plugins.installed_entries()
    if not entries:  # Avoid loading the built-ins for a command that needs none, such as review.
        return [], []
    found, faults = plugins.load(entries, built_in())
    return [*map(plugins.guarded, found)], faults


def installed() -> tuple[Paradigm, ...]:
    return *built_in(), *_plugins()[0]


def warnings() -> list[Text]:
    """Why each plugin that is broken did not load."""
    return _plugins()[1]


@cache
def _by_name() -> dict[str, Paradigm]:
    return {fold(name): paradigm for paradigm in installed() for name in paradigm.names}


def find(name: str) -> Paradigm | None:
    return _by_name().get(fold(name))


def nearest(name: str) -> Paradigm | None:
    """The paradigm that a misspelt name probably means."""
    folded = fold(name[:80])
    anagrams = [known for known in _by_name() if sorted(known) == sorted(folded)]
    close = anagrams or difflib.get_close_matches(folded, _by_name(), n=1, cutoff=0.66)
    return _by_name()[close[0]] if close else None


def get(name: str) -> Paradigm:
    if paradigm := find(name):
        return paradigm
    if meant := nearest(name):
        raise UsageError(words.DID_YOU_MEAN.format(name=name, meant=meant.id))
    raise UsageError(words.UNKNOWN.format(name=name, names=COMMA.join(p.id for p in installed())))


def by_id(id_: str) -> Paradigm:
    """The paradigm that a stored run names, whether it is listed or not."""
    paradigm: Paradigm = resolve_name(_UNLISTED[id_]) if id_ in _UNLISTED else get(id_)
    return paradigm
