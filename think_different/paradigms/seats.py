"""Matches the seats that a person asks for against a paradigm's steps."""

from collections.abc import Iterable

from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import seats as words
from think_different.paradigms import Paradigm, catalog
from think_different.text import shorten

# Any paradigm has these: under a check, when steered, and with an output type.
_ADDED_STEPS = ("mend", "revise", "output")


def fits(seat: str, paradigm: Paradigm | None) -> bool:
    steps = (*(paradigm.steps if paradigm else ()), *_ADDED_STEPS)
    return any(f"{seat}.".startswith(f"{step.casefold()}.") for step in steps)


def check(seats: Iterable[str], paradigm: Paradigm | None) -> None:
    """Refuse a seat at a step that the paradigm lacks."""
    for seat in seats:
        if fits(seat, paradigm):
            continue
        step = shorten(seat, 40)
        if paradigm is None:
            raise UsageError(words.NO_PARADIGM.format(step=step))
        steps = COMMA.join(paradigm.steps)
        raise UsageError(words.NO_SUCH_STEP.format(paradigm=paradigm.id, step=step, steps=steps))


def check_against_all(seats: Iterable[str]) -> None:
    """Refuse a seat that no paradigm has a step for, while one is yet to be picked."""
    for seat in seats:
        if not any(fits(seat, paradigm) for paradigm in catalog.available()):
            raise UsageError(words.IN_NO_PARADIGM.format(step=shorten(seat, 40)))
