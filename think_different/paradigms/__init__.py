"""The registry. A paradigm is a module here that defines `PARADIGM`, or a package's entry point."""

import difflib
from functools import cache

from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import paradigms as words
from think_different.paradigms.base import Paradigm
from think_different.text import fold

__all__ = ["Paradigm", "built_in", "find", "fold", "get", "installed", "nearest", "warnings"]


@cache
def built_in() -> tuple[Paradigm, ...]:
    from think_different.paradigms import plugins

    found, faults = plugins.load(plugins.own_entries(__path__))
    assert not faults, faults
    return tuple(sorted(found, key=lambda paradigm: paradigm.order))


@cache
def _plugins() -> tuple[list[Paradigm], list[Text]]:
    from think_different.paradigms import plugins

    entries = plugins.installed_entries()
    if not entries:  # A command that uses no paradigm, such as review, is spared loading ours.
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
    shuffled = [each for each in _by_name() if sorted(each) == sorted(folded)]
    close = shuffled or difflib.get_close_matches(folded, _by_name(), n=1, cutoff=0.66)
    return _by_name()[close[0]] if close else None


def get(name: str) -> Paradigm:
    if paradigm := find(name):
        return paradigm
    if meant := nearest(name):
        raise UsageError(words.DID_YOU_MEAN.format(name=name, meant=meant.id))
    raise UsageError(words.UNKNOWN.format(name=name, names=COMMA.join(p.id for p in installed())))
