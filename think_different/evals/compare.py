"""Answers one open question with several arms at once, and has a judge rank the answers."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from think_different.evals.arms import Arm
from think_different.evals.budget import SharedBudget
from think_different.evals.items import EvalItem
from think_different.evals.judging import Judge
from think_different.harness.events import Result
from think_different.locales import COMMA, Text
from think_different.locales import evals as words
from think_different.runs import runner


@dataclass(frozen=True, slots=True)
class Column:
    """One arm's answer to the question, and the `seconds` that its model calls took."""

    name: str
    result: Result
    seconds: float

    @property
    def price(self) -> Text:
        used = self.result.usage
        return words.PRICE.format(
            calls=used.calls,
            tokens=used.input_tokens + used.output_tokens,
            seconds=self.seconds,
            cost=words.COST_UNKNOWN if used.cost is None else f"${used.cost:.3g}",
        )


@dataclass(frozen=True, slots=True)
class Ruling:
    """A judge's verdict on all the answers. There is no `winner` unless one won the most pairs."""

    winner: str | None
    why: str
    wins: dict[str, int]
    unreadable: int

    @property
    def text(self) -> Text:
        tally = COMMA.join(f"{name} {n}" for name, n in self.wins.items())
        template = words.WINNER if self.winner else words.NO_WINNER
        unread = words.UNREAD_PAIRS.format(n=self.unreadable) if self.unreadable else None
        parts = (template.format(arm=self.winner, tally=tally), self.why, unread)
        return Text(" ").join(filter(None, parts))


async def answer_with_each(
    task: str, arms: Sequence[Arm], budget: SharedBudget, on_done: Callable[[], None]
) -> list[Column]:
    async def column(arm: Arm) -> Column:
        run = runner.start(arm.turn(task), files=arm.files)
        result = await runner.execute(run, model=budget.model(run.options), whole_panel=True)
        on_done()
        return Column(arm.name, result, sum(record.reply.seconds for record in run.paid))

    return await asyncio.gather(*map(column, arms))


async def judge_pairs(task: str, columns: Sequence[Column], judge: Judge) -> Ruling:
    """Judge every pair of finished answers."""
    finished = [column for column in columns if column.result.status == "complete"]
    pairs, item = [*combinations(finished, 2)], EvalItem("", task, "open")
    judged = [await judge.between(item, a.result.answer, b.result.answer) for a, b in pairs]
    reasons: dict[str, list[str]] = {column.name: [] for column in finished}
    for (a, b), judgement in zip(pairs, judged, strict=True):
        if judgement.outcome in ("win", "loss"):
            reasons[(a if judgement.outcome == "win" else b).name].append(judgement.why)
    wins = {name: len(won) for name, won in reasons.items()}
    leaders = [name for name, n in wins.items() if n == max(wins.values()) > 0]
    unread = [pair for pair in judged if pair.outcome in ("unreadable", "failed")]
    if len(leaders) == 1:
        return Ruling(leaders[0], reasons[leaders[0]][0], wins, len(unread))
    why = next((pair.why for pair in judged if pair.outcome in ("tie", "failed")), "")
    return Ruling(None, why, wins, len(unread))
