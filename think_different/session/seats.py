"""Holds the seats that a person asks for against the steps that there are."""

from collections.abc import Iterable

from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import seats as words
from think_different.paradigms import catalog
from think_different.text import shorten

# Any paradigm has these, under a check and when steered.
_ADDED_STEPS = ("mend", "revise")


def fits(seat: str, steps: Iterable[str]) -> bool:
    return any(f"{seat}.".startswith(f"{each.casefold()}.") for each in (*steps, *_ADDED_STEPS))


def check(seats: Iterable[str], selection: str | None) -> None:
    """Refuse a seat at no step. While the paradigm is yet to be picked, anyone's step will do."""
    is_open = selection in ("auto", "random")
    for seat in (each for each in seats if not fits(each, ())):
        step = shorten(seat, 40)
        if selection in (None, "off"):
            raise UsageError(words.NO_PARADIGM.format(step=step))
        paradigms = catalog.available() if is_open else [catalog.get(str(selection))]
        steps = [each for paradigm in paradigms for each in paradigm.steps]
        if fits(seat, steps):
            continue
        if is_open:
            raise UsageError(words.IN_NO_PARADIGM.format(step=step))
        names = COMMA.join(steps)
        raise UsageError(
            words.NO_SUCH_STEP.format(paradigm=paradigms[0].id, step=step, steps=names)
        )
