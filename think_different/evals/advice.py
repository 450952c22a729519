"""Recommends the cheapest arm that is not measurably worse than the best."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from think_different.evals import statistics
from think_different.evals.arms import Arm
from think_different.evals.statistics import Difference
from think_different.evals.summary import Score, compared
from think_different.locales import LINES, SPACE, Language, Text
from think_different.locales import evals as words
from think_different.models.endpoint import Endpoint

# A set can tell once it would show a gap of this size.
_MARGIN = 0.1
_SAME_PRICE = 1.05


@dataclass(frozen=True, slots=True)
class Advice:
    """With `items_needed`, the set is too small to rule out that another arm is clearly better."""

    arm: str
    best: str
    commands: list[str]
    items_needed: int | None
    text: str


def advise(
    arms: Sequence[Arm], scores: Sequence[Score], language: Language, *, by_judge: bool
) -> Advice | None:
    """A vote is a yardstick, which nobody can adopt. None if there was nothing to choose from."""
    by_arm = dict(zip(arms, scores, strict=False))
    worth = {arm: score.worth(by_judge=by_judge) for arm, score in by_arm.items()}
    rated = [arm for arm in arms if any(each is not None for each in worth[arm])]
    if not rated[1:] or all(by_arm[arm].failed == len(worth[arm]) for arm in rated):
        return None
    is_priced = all(by_arm[arm].cost is not None for arm in rated)
    is_priced = is_priced and any(by_arm[arm].cost for arm in rated)
    price = {arm: (by_arm[arm].cost or 0) if is_priced else by_arm[arm].tokens for arm in rated}
    rated.sort(key=lambda arm: (price[arm], by_arm[arm].tokens))
    rated = [arm for arm in rated if by_arm[arm].failed < len(worth[arm])]
    best = max(rated, key=lambda arm: mean(worth[arm]))

    def gap(arm: Arm, below: Arm) -> Difference:
        return compared(worth[arm], worth[below]) or Difference(0, (-1, 1), 0, 0, 1, True)

    good = [arm for arm in rated if gap(best, arm).within_noise]
    as_cheap = [arm for arm in good if price[arm] <= price[good[0]] * _SAME_PRICE]
    pick = max(as_cheap, key=lambda arm: mean(worth[arm]))
    gaps = [gap(arm, pick) for arm in rated if arm is not pick]
    unsettled = [each for each in gaps if each.within_noise and each.interval[1] > _MARGIN]
    size = sum(each is not None for each in worth[pick])
    needed = max((statistics.items_needed(each, size, _MARGIN) for each in unsettled), default=None)
    names = {"arm": name_of(by_arm[pick]), "best": name_of(by_arm[best])}
    is_mixed = (
        any(by_arm[arm].cost is None for arm in rated)
        and len({arm.settings.model for arm in rated}) > 1
    )
    sentences = [
        (words.IS_BEST if pick is best else words.IS_CHEAPEST).format(**names),
        words.BY_TOKENS if is_mixed else None,
        words.TOO_SMALL.format(n=size, needed=needed) if needed else None,
        words.WITH_CHECK if pick.checker else None,
        words.TO_ADOPT,
    ]
    commands = _commands(pick)
    text = LINES.join([SPACE.join(filter(None, sentences)), *(f"  {each}" for each in commands)])
    return Advice(pick.name, best.name, commands, needed, text[language])


def mean(worth: Sequence[float | None]) -> float:
    known = [each for each in worth if each is not None]
    return sum(known) / max(len(known), 1)


def name_of(score: Score) -> Text:
    if score.matches:
        return words.VOTE.format(arm=score.matches)
    if score.name.split()[0] != "off":
        return Text(score.name)
    return SPACE.join([words.NO_PARADIGM, score.name[4:]]) if score.name[4:] else words.NO_PARADIGM


def _commands(arm: Arm) -> list[str]:
    """Set what the arm chose, and its model unless the config has that already."""
    state, settings = arm.state, arm.settings
    values = {"startup": state.selection}
    if state.selection != "off":
        values |= {"mode": state.mode, "intensity": state.intensity}
        values |= {f"seats.{step}": state.seats[step] for step in settings.flagged_seats}
    if settings.origins.get("model") == "flag":
        values["model"] = settings.model
        if settings.base_url:
            values["base_url"] = Endpoint.parse(settings.base_url).url
    return [shlex.join(["think-different", "config", "set", *pair]) for pair in values.items()]
