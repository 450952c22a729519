"""One open question through several arms at once."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from think_different.evals.arms import Arm
from think_different.evals.bench import Bench
from think_different.evals.items import Item
from think_different.evals.judging import Judge
from think_different.harness.events import Result
from think_different.locales import COMMA, Text
from think_different.locales import evals as words
from think_different.runs import turns


@dataclass(frozen=True, slots=True)
class Column:
    """`seconds` were spent in model calls."""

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
    """`winner` is None when no answer won more pairs than every other."""

    winner: str | None
    why: str
    wins: dict[str, int]
    unreadable: int

    @property
    def text(self) -> Text:
        tally = COMMA.join(f"{name} {n}" for name, n in self.wins.items())
        said = words.WINNER if self.winner else words.NO_WINNER
        unread = words.UNREAD_PAIRS.format(n=self.unreadable) if self.unreadable else None
        parts = (said.format(arm=self.winner, tally=tally), self.why, unread)
        return Text(" ").join(filter(None, parts))


async def compare(
    task: str, arms: Sequence[Arm], bench: Bench, on_done: Callable[[], None]
) -> list[Column]:
    async def column(arm: Arm) -> Column:
        run = turns.start(arm.turn(task), settings=arm.settings, checker=arm.checker)
        model, budget = bench.model(arm.settings), turns.budget(arm.settings)
        judge = arm.checker.judge if arm.checker else None
        result = await turns.carry_out(run, model, budget, judge=judge)
        on_done()
        return Column(arm.name, result, sum(reply.seconds for reply in run.replies))

    return await asyncio.gather(*map(column, arms))


async def rule(task: str, columns: Sequence[Column], judge: Judge) -> Ruling:
    """Judge every pair of finished answers."""
    finished = [each for each in columns if each.result.status == "complete"]
    pairs, item = [*combinations(finished, 2)], Item("", task, "open")
    judged = [await judge.between(item, a.result.answer, b.result.answer) for a, b in pairs]
    reasons: dict[str, list[str]] = {each.name: [] for each in finished}
    for (a, b), judgement in zip(pairs, judged, strict=True):
        if judgement.outcome in ("win", "loss"):
            reasons[(a if judgement.outcome == "win" else b).name].append(judgement.why)
    wins = {name: len(own) for name, own in reasons.items()}
    leaders = [name for name, n in wins.items() if n == max(wins.values()) > 0]
    unread = [each for each in judged if each.outcome in ("unreadable", "failed")]
    if len(leaders) == 1:
        return Ruling(leaders[0], reasons[leaders[0]][0], wins, len(unread))
    why = next((each.why for each in judged if each.outcome in ("tie", "failed")), "")
    return Ruling(None, why, wins, len(unread))
