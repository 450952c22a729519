"""Checks seats and a panel, which assign models to steps, against a paradigm's steps."""

from collections.abc import Iterable, Sequence

from think_different.config import Intensity
from think_different.errors import UsageError
from think_different.locales import COMMA
from think_different.locales import seats as words
from think_different.locales.panel import NO_BLIND_STEPS, ONLY_WHEN_DEEP
from think_different.paradigms import Paradigm
from think_different.text import shorten

# Any paradigm has these: with a check, steering, an output type, a large input, a panel
# or edits.
_ADDED_STEPS = ("mend", "revise", "output", "part", "compare", "change", "choose")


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


def fits_panel(paradigm: Paradigm | None, intensity: Intensity) -> bool:
    return paradigm is not None and intensity in paradigm.blind_at


def check_panel(paradigms: Sequence[Paradigm | None], intensity: Intensity) -> None:
    """Refuse a panel that none of the paradigms could use."""
    if any(fits_panel(paradigm, intensity) for paradigm in paradigms):
        return
    if deep := [each.id for each in paradigms if each and fits_panel(each, "deep")]:
        raise UsageError(ONLY_WHEN_DEEP.format(paradigm=deep[0]))
    raise UsageError(NO_BLIND_STEPS)
