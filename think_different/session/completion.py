"""Completions for the words after `/think`."""

from collections.abc import Iterable
from dataclasses import dataclass

from think_different import paradigms
from think_different.commands import SETTINGS
from think_different.config.values import CHOICES, choice
from think_different.locales import Text
from think_different.paradigms import catalog, naming
from think_different.session import listings


@dataclass(frozen=True, slots=True)
class WordCompletion:
    """A suggested `word`, which replaces the `typed` end of the argument."""

    word: str
    typed: str
    meaning: Text


def complete(argument: str) -> list[WordCompletion]:
    if len(argument) > 80 or "\n" in argument:
        return []
    *before, typed = naming.fold_width(argument).split(" ")
    offered = _next_words([word for word in before if word])
    return [WordCompletion(w, typed, listings.describe(w)) for w in offered if _matches(w, typed)]


def _next_words(words: list[str]) -> Iterable[str]:
    names = [*(paradigm.id for paradigm in catalog.available()), "auto", "random"]
    match words:
        case []:
            topics = ("seat", "panel", "steer", "threshold", "list", "status", "config", "help")
            return [*names, "off", "once", "run", *CHOICES["intensity"], *SETTINGS, *topics]
        case [word] if word in SETTINGS:
            return CHOICES[SETTINGS[word]]
        case [word] if word in ("once", "run") or choice("intensity", word):
            return names
        case [word] | ["once", word] if word in names:
            return CHOICES["intensity"]
    return []


def _matches(word: str, typed: str) -> bool:
    """Whether the word, or its paradigm's Chinese title, starts with what was typed."""
    paradigm = paradigms.find(word)
    names = (word, paradigm.title.zh) if paradigm else (word,)
    return any(name.startswith(typed) for name in names)
