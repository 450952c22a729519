"""Holds the seats that a person asks for against the steps that there are."""

from collections.abc import Iterable, Sequence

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
    for seat in (each for each in seats if not fits(each, ())):
        if selection in (None, "off"):
            raise UsageError(words.NO_PARADIGM.format(step=shorten(seat, 40)))
        if selection not in ("auto", "random"):
            paradigm = catalog.get(str(selection))
            check_against([seat], paradigm.id, paradigm.steps)
        elif not any(fits(seat, paradigm.steps) for paradigm in catalog.available()):
            raise UsageError(words.IN_NO_PARADIGM.format(step=shorten(seat, 40)))


def check_against(seats: Iterable[str], name: str, steps: Sequence[str]) -> None:
    for seat in (shorten(each, 40) for each in seats if not fits(each, steps)):
        raise UsageError(
            words.NO_SUCH_STEP.format(paradigm=name, step=seat, steps=COMMA.join(steps))
        )
