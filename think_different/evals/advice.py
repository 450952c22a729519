"""Recommends the cheapest arm that is not measurably worse than the best."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from think_different.evals import statistics
from think_different.evals.arms import Arm
from think_different.evals.statistics import Difference
from think_different.evals.summary import ArmScore, compare
from think_different.locales import LINES, SPACE, Language, Text
from think_different.locales import evals as words
from think_different.models.endpoint import Endpoint
from think_different.settings.loading import load_settings

# A task set is large enough once it would detect a gap of this size.
_MARGIN = 0.1
_SAME_PRICE_RATIO = 1.05


@dataclass(frozen=True, slots=True)
class Advice:
    """An eval's recommendation: the arm to adopt, and the commands that adopt it.

    `items_needed` is set if the task set is too small to rule out that another arm is clearly
    better.
    """

    arm: str
    best: str
    commands: list[str]
    items_needed: int | None
    text: str


def advise(
    arms: Sequence[Arm], scores: Sequence[ArmScore], language: Language, *, by_judge: bool
) -> Advice | None:
    """Recommend an arm, or None if there is no choice. A vote is only for comparison."""
    by_arm = dict(zip(arms, scores, strict=False))
    points = {arm: score.item_scores(by_judge=by_judge) for arm, score in by_arm.items()}
    rated = [arm for arm in arms if any(value is not None for value in points[arm])]
    if len(rated) < 2 or all(by_arm[arm].failed == len(points[arm]) for arm in rated):
        return None
    costs = {arm: by_arm[arm].cost for arm in rated}
    is_priced = None not in costs.values() and any(costs.values())
    price = {arm: (costs[arm] or 0) if is_priced else by_arm[arm].tokens for arm in rated}
    rated.sort(key=lambda arm: (price[arm], by_arm[arm].tokens))
    rated = [arm for arm in rated if by_arm[arm].failed < len(points[arm])]
    best = max(rated, key=lambda arm: _mean(points[arm]))

    def gap(arm: Arm, below: Arm) -> Difference:
        return compare(points[arm], points[below]) or statistics.NO_EVIDENCE

    near_best = [arm for arm in rated if gap(best, arm).within_noise]
    as_cheap = [arm for arm in near_best if price[arm] <= price[near_best[0]] * _SAME_PRICE_RATIO]
    pick = max(as_cheap, key=lambda arm: _mean(points[arm]))
    gaps = [gap(arm, pick) for arm in rated if arm is not pick]
    unsettled = [lead for lead in gaps if lead.within_noise and lead.interval[1] > _MARGIN]
    size = len(points[pick]) - points[pick].count(None)
    needed = max((statistics.items_needed(lead, size, _MARGIN) for lead in unsettled), default=None)
    names = {"arm": name_of(by_arm[pick]), "best": name_of(by_arm[best])}
    models = {arm.options.model for arm in rated}
    has_unpriced_models = len(models) > 1 and any(costs[arm] is None for arm in rated)
    sentences = [
        (words.IS_BEST if pick is best else words.IS_CHEAPEST).format(**names),
        words.BY_TOKENS if has_unpriced_models else None,
        words.TOO_SMALL.format(n=size, needed=needed) if needed else None,
        words.WITH_CHECK if pick.checker else None,
        words.TO_ADOPT,
    ]
    commands = _commands(pick)
    text = LINES.join([SPACE.join(filter(None, sentences)), *(f"  {line}" for line in commands)])
    return Advice(pick.name, best.name, commands, needed, text[language])


def _mean(points: Sequence[float | None]) -> float:
    known = [value for value in points if value is not None]
    return sum(known) / max(len(known), 1)


def name_of(score: ArmScore) -> Text:
    """An arm's display name."""
    if score.matches:
        return words.VOTE.format(arm=score.matches)
    if score.name.split()[0] != "off":
        return Text(score.name)
    suffix = score.name[len("off ") :]
    return SPACE.join([words.NO_PARADIGM, suffix]) if suffix else words.NO_PARADIGM


def _commands(arm: Arm) -> list[str]:
    """The `config set` commands that adopt an arm, and its models unless the config has them."""
    options, configured = arm.options, load_settings().options
    values = {"startup": options.paradigm}
    if options.paradigm != "off":
        values |= {"mode": options.mode, "intensity": options.intensity}
        new_seats = options.seats.items() - configured.seats.items()
        values |= {f"seats.{step}": model for step, model in sorted(new_seats)}
    if (options.model, options.base_url) != (configured.model, configured.base_url):
        values["model"] = str(options.model)
        if options.base_url:
            values["base_url"] = Endpoint.parse(options.base_url).url
    commands = [shlex.join(["think-different", "config", "set", *pair]) for pair in values.items()]
    if options.panel:  # A panel is not a setting.
        commands.append(shlex.join(["think-different", "--panel", ",".join(options.panel)]))
    return commands
