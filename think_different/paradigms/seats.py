"""Checks seats, which assign a model to a step, against a paradigm's steps."""

from collections.abc import Iterable, Sequence

from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import seats as words
from think_different.paradigms import Paradigm
from think_different.text import shorten

# Any paradigm has these: under a check, when steered, with an output type, and on a large input.
_ADDED_STEPS = ("mend", "revise", "output", "part")


def fits(seat: str, paradigm: Paradigm | None) -> bool:
    steps = (*(paradigm.steps if paradigm else ()), *_ADDED_STEPS)
    return any(f"{seat}.".startswith(f"{step.casefold()}.") for step in steps)


def check(seats: Iterable[str], paradigms: Sequence[Paradigm | None]) -> None:
    """Refuse a seat at a step that none of the paradigms has. None is thinking turned off."""
    for seat in seats:
        if any(fits(seat, paradigm) for paradigm in paradigms):
            continue
        step, paradigm = shorten(seat, 40), paradigms[0]
        if paradigms[1:]:
            raise UsageError(words.IN_NO_PARADIGM.format(step=step))
        if paradigm is None:
            raise UsageError(words.NO_PARADIGM.format(step=step))
        steps = COMMA.join(paradigm.steps)
        raise UsageError(words.NO_SUCH_STEP.format(paradigm=paradigm.id, step=step, steps=steps))
