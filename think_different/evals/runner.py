"""Runs an eval: every arm on every item, plus the samples for votes, the grader and the judge."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from think_different.errors import ModelError
from think_different.evals import grading, scoring
from think_different.evals.arms import Arm
from think_different.evals.items import EvalItem
from think_different.evals.judging import Judge, Judgement
from think_different.evals.trials import OutOfBudgetError, Trial, Trials
from think_different.harness.requests import Verdict
from think_different.locales import evals as words
from think_different.locales import harness
from think_different.workspace.checks import Checker

# A wrong key or address fails every call, and should not cost a whole set's retries.
_MAX_INITIAL_FAILURES = 12
_VOTE_TEMPERATURE = 0.7


@dataclass(frozen=True, slots=True)
class Row:
    """All the results for one item, by arm. `samples` are each model's plain replies, for votes."""

    item: EvalItem
    is_graded: bool
    trials: dict[Arm, Trial] = field(default_factory=dict)
    samples: dict[str, list[Trial]] = field(default_factory=dict)
    grades: dict[Arm, Verdict] = field(default_factory=dict)
    judgements: dict[Arm, Judgement] = field(default_factory=dict)


@dataclass(slots=True)
class Evaluation:
    """One eval in progress. The first of its `arms` is the baseline."""

    arms: Sequence[Arm]
    trials: Trials
    votes: bool
    judge: Judge | None = None
    grader: Checker | None = None
    _errors: dict[str, list[str | None]] = field(default_factory=dict)

    def calls_for(self, item: EvalItem) -> int:
        """About how many calls an item takes, without repairs or retries."""
        calls = {arm: _estimated_calls(arm, item) for arm in self.arms}
        peak = {a.options.model: n for a, n in sorted(calls.items(), key=lambda pair: pair[1])}
        samples = sum(n - 1 for n in peak.values()) if self._is_voted(item) else 0
        return sum(calls.values()) + samples + (2 * len(self.arms[1:]) if self.judge else 0)

    async def run(self, items: Sequence[EvalItem], on_row: Callable[[], None]) -> list[Row]:
        """Return the rows that were finished, which is all of them unless the budget ran out."""
        commands = dict.fromkeys([self.grader, *(arm.checker for arm in self.arms)])
        for command in filter(None, commands):
            await grading.try_out(command, items[0])
        budget, waiting, rows = self.trials.budget, iter(items), dict[str, Row]()
        at_once = self.arms[0].options.concurrency
        if budget.max_calls:
            # Fewer at once, so that a small budget finishes some items, and not a part of each.
            at_once = max(min(at_once, int(budget.max_calls / self.calls_for(items[0]) / 4)), 1)

        async def work() -> None:
            with suppress(OutOfBudgetError):
                for item in waiting:
                    rows[item.id] = await self._row(item)
                    on_row()

        try:
            async with asyncio.timeout(budget.max_seconds), asyncio.TaskGroup() as workers:
                for _ in range(at_once):
                    workers.create_task(work())
        except TimeoutError:
            budget.spent = harness.OUT_OF_SECONDS.format(limit=budget.max_seconds)
        except ExceptionGroup as faults:
            raise faults.exceptions[0] from None
        return [rows[item.id] for item in items if item.id in rows]

    async def _row(self, item: EvalItem) -> Row:
        row = Row(item, self.grader is not None)
        for arm in self.arms:
            trial = row.trials[arm] = await self._attempt(item, arm)
            if self.grader and not trial.error:
                row.grades[arm] = await grading.grade(self.grader, item, trial.answer)
        for plain in (arm for arm in self.arms if arm.is_plain):
            trials = [
                t for arm, t in row.trials.items() if arm.options.model == plain.options.model
            ]
            calls = max(trial.usage.calls for trial in trials) if self._is_voted(item) else 1
            more = (self._attempt(item, plain, n) for n in range(1, calls))
            row.samples[str(plain.options.model)] = [trials[0], *await _gather(more)]
        baseline, *others = self.arms
        if not self.judge:
            return row
        for arm in others:
            answers = row.trials[arm].answer, row.trials[baseline].answer
            row.judgements[arm] = await self.judge.between(item, *answers)
            for trial in row.judgements[arm].trials:
                self._count_errors("--judge", trial)
        return row

    def _is_voted(self, item: EvalItem) -> bool:
        return self.votes and item.kind in scoring.VOTED

    async def _attempt(self, item: EvalItem, arm: Arm, sample: int = 0) -> Trial:
        turn = arm.turn(scoring.prompt_for(item.task, item.kind))
        temperature = _VOTE_TEMPERATURE if sample else None
        trial = await self.trials.run(item, turn, arm.files, sample, temperature)
        self._count_errors(arm.name, trial)
        return trial

    def _count_errors(self, source: str, trial: Trial) -> None:
        (errors := self._errors.setdefault(source, [])).append(trial.error)
        if len(errors) == _MAX_INITIAL_FAILURES and all(errors):
            raise ModelError(words.ALL_FAILED.format(n=len(errors), cause=trial.error))


async def _gather(attempts: Iterable[Coroutine[None, None, Trial]]) -> list[Trial]:
    """Await all the attempts before raising any one's error, since their calls are paid for."""
    ended = await asyncio.gather(*attempts, return_exceptions=True)
    if faults := [fault for fault in ended if isinstance(fault, BaseException)]:
        raise faults[0]
    return [trial for trial in ended if isinstance(trial, Trial)]


def _estimated_calls(arm: Arm, item: EvalItem) -> int:
    turn = arm.turn(item.task)
    if not (turn.paradigm and turn.is_workflow):
        return 1
    if turn.paradigm.calls:
        usual, deep = turn.paradigm.calls
        return deep if turn.options.intensity == "deep" else usual
    return len(turn.paradigm.steps) or 1
