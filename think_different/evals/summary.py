"""Turns an eval's rows into a score for each arm."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from think_different.evals import scoring
from think_different.evals.arms import Arm
from think_different.evals.items import EvalItem
from think_different.evals.judging import Outcome
from think_different.evals.runner import Row
from think_different.evals.statistics import NO_EVIDENCE, Difference, paired, wilson
from think_different.evals.trials import Trial
from think_different.harness.requests import Verdict
from think_different.paradigms import catalog

_POINTS = {"win": 1.0, "tie": 0.5, "loss": 0.0}


@dataclass(frozen=True, slots=True)
class ItemResult:
    """One arm's result on one item. With an `error`, a call failed and it counts as wrong.

    `correct` is None if only a judge can score the item. `why` is the judge's or grader's reason.
    """

    id: str
    delivered: str | None
    correct: bool | None
    error: str | None
    cut: bool
    journals: list[str]
    unreadable: bool = False
    judged: Outcome | None = None
    why: str = ""


@dataclass(frozen=True, slots=True)
class JudgeTally:
    """A judge's tally of an arm against the baseline. A `preference` of 0.5 is a draw."""

    wins: int
    ties: int
    losses: int
    reversals: int
    unreadable: int
    failed: int
    preference: float
    interval: tuple[float, float]
    p: float
    within_noise: bool


@dataclass(frozen=True, slots=True)
class ArmScore:
    """One arm's results and spending over the whole task set.

    `paradigm` is None for a plain arm, and `vote` for a majority vote with as many calls as the arm
    that it `matches`. `total` counts the items that have a right answer.
    """

    name: str
    paradigm: str | None
    model: str
    correct: int
    total: int
    failed: int
    unreadable: int
    cut: int
    accuracy: float | None
    interval: tuple[float, float] | None
    mean_length: float  # In characters.
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    items: list[ItemResult]
    mode: str | None = None
    intensity: str | None = None
    matches: str | None = None
    difference: Difference | None = None
    difference_from_vote: Difference | None = None
    judged: JudgeTally | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def item_scores(self, *, by_judge: bool) -> list[float | None]:
        """Each item's quality, from 0 to 1. To a judge the baseline ties with itself."""
        if by_judge:
            return [0.0 if m.error else _POINTS.get(m.judged or "tie") for m in self.items]
        return [None if result.correct is None else float(result.correct) for result in self.items]


def scores(rows: Sequence[Row], arms: Sequence[Arm], *, vote: bool) -> list[ArmScore]:
    """Score each arm in order, and then the votes. Arms with the same call counts share a vote."""
    baseline, *others = (_score_arm(rows, arm) for arm in arms)
    arm_scores = []
    votes: dict[tuple[object, ...], ArmScore] = {}
    for arm, score in zip(arms[1:], others, strict=True):
        score = replace(score, difference=_difference(score, baseline), judged=_tally(rows, arm))
        if vote and not arm.is_plain and any(row.item.kind in scoring.VOTED for row in rows):
            samples = [r.samples[score.model][: r.trials[arm].usage.calls or 1] for r in rows]
            results = [_score_item(row, drawn) for row, drawn in zip(rows, samples, strict=True)]
            voted = _aggregate("vote", "vote", score.model, results, list(chain(*samples)))
            sizes = (score.model, *map(len, samples))
            matches = f"{votes[sizes].matches}, {arm.name}" if sizes in votes else arm.name
            votes[sizes] = replace(voted, matches=matches, difference=_difference(voted, baseline))
            score = replace(score, difference_from_vote=_difference(score, voted))
        arm_scores.append(score)
    return [baseline, *arm_scores, *votes.values()]


def compare(ours: Sequence[float | None], theirs: Sequence[float | None]) -> Difference | None:
    """Pair two arms on the items that both have a score for."""
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None]
    return paired([a for a, _ in pairs], [b for _, b in pairs]) if pairs else None


def _difference(ours: ArmScore, theirs: ArmScore) -> Difference | None:
    return compare(ours.item_scores(by_judge=False), theirs.item_scores(by_judge=False))


def _score_arm(rows: Sequence[Row], arm: Arm) -> ArmScore:
    results = []
    for row in rows:
        ungraded = Verdict(False) if row.is_graded else None
        result = _score_item(row, [row.trials[arm]], row.grades.get(arm, ungraded))
        if judgement := row.judgements.get(arm):
            result = replace(result, judged=judgement.outcome, why=judgement.why or result.why)
        results.append(result)
    options, model = arm.options, str(arm.options.model)
    trials = [row.trials[arm] for row in rows]
    if options.paradigm == "off":
        return _aggregate(arm.name, None, model, results, trials)
    score = _aggregate(arm.name, catalog.id_of(options.paradigm), model, results, trials)
    return replace(score, mode=options.mode, intensity=options.intensity)


def _tally(rows: Sequence[Row], arm: Arm) -> JudgeTally | None:
    judgements = [row.judgements[arm] for row in rows if arm in row.judgements]
    if not judgements:
        return None
    outcomes = [judgement.outcome for judgement in judgements]
    count = Counter(outcomes)
    points = [_POINTS[outcome] for outcome in outcomes if outcome in _POINTS]
    lead = paired(points, [0.5] * len(points)) if points else NO_EVIDENCE
    low, high = (round((1 + bound) / 2, 6) for bound in lead.interval)
    return JudgeTally(
        count["win"],
        count["tie"],
        count["loss"],
        sum(judgement.is_reversal for judgement in judgements),
        count["unreadable"],
        count["failed"],
        (1 + lead.value) / 2,
        (low, high),
        lead.p,
        lead.within_noise,
    )


def _aggregate(
    name: str, paradigm: str | None, model: str, results: list[ItemResult], trials: list[Trial]
) -> ArmScore:
    scored = [result.correct for result in results if result.correct is not None]
    costs = [trial.usage.cost for trial in trials if trial.usage.calls]
    lengths = [len(trial.answer) for trial in trials if not trial.error]
    return ArmScore(
        name,
        paradigm,
        model,
        sum(scored),
        total=len(scored),
        failed=sum(result.error is not None for result in results),
        unreadable=sum(result.unreadable for result in results),
        cut=sum(result.cut for result in results),
        accuracy=sum(scored) / len(scored) if scored else None,
        interval=wilson(sum(scored), len(scored)) if scored else None,
        mean_length=round(sum(lengths) / max(len(lengths), 1), 1),
        calls=sum(trial.usage.calls for trial in trials),
        input_tokens=sum(trial.usage.input_tokens for trial in trials),
        output_tokens=sum(trial.usage.output_tokens for trial in trials),
        cost=None if None in costs or not costs else sum(filter(None, costs)),
        seconds=round(sum(trial.seconds for trial in trials), 3),
        items=results,
    )


def _score_item(row: Row, trials: list[Trial], grade: Verdict | None = None) -> ItemResult:
    """Score an item by its grade, or else by the majority answer of these trials."""
    item = row.item
    error = next((trial.error for trial in trials if trial.error), None)
    journals = [str(trial.journal) for trial in trials]
    result = ItemResult(item.id, None, None, error, any(trial.cut for trial in trials), journals)
    if grade:
        return replace(result, correct=grade.passed, why=grade.output)
    if item.kind == "open":
        return result
    read = (_read_answer(trial.answer, item) for trial in trials)
    majority = next((value for value, _ in Counter(read).most_common() if value is not None), None)
    correct = majority in (item.expected, *item.alternatives) and not error
    unreadable = majority is None and not error
    return replace(result, delivered=majority or None, correct=correct, unreadable=unreadable)


def _read_answer(answer: str, item: EvalItem) -> str | None:
    for right in item.alternatives:
        if scoring.read(answer, item.kind, item.task, right) == right:
            return right
    return scoring.read(answer, item.kind, item.task, item.expected)
