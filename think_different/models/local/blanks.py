"""The form of a reply: fixed words and blanks, for a model too small to follow a format.

The embedded model writes the fixed words itself, and samples only the blanks.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sentences:
    """Whole sentences on one line, the first continuing whatever precedes the blank.

    In an answer, one is also dropped if it has words to `avoid`, or only rewords another.
    A `lead` opens the first, and is left out with the whole blank if no sentence is good.
    A sentence is ended after the words that `until` matches.
    """

    least: int = 1
    most: int = 1
    avoid: re.Pattern[str] | None = None
    lead: str = ""
    until: re.Pattern[str] | None = None


@dataclass(frozen=True, slots=True)
class Phrase:
    """A few words on one line, such as a name or a number, with no closing full stop."""


@dataclass(frozen=True, slots=True)
class Passage:
    """Free text, lists and code included, until the model stops or has written about `tokens`."""

    tokens: int


@dataclass(frozen=True, slots=True)
class OneOf:
    """Exactly one of some fixed options."""

    options: tuple[str, ...]


Blank = Sentences | Phrase | Passage | OneOf
Form = tuple[str | Blank, ...]
"""Fixed words that precede a blank end in the space that separates them from it."""


def lines(*forms: Form) -> Form:
    """Join forms, one a line."""
    return tuple(part for form in forms for part in ("\n", *form))[1:]
