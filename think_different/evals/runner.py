"""Runs every arm on every item, and then the plain samples that each arm's vote needs."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from think_different.errors import ModelError
from think_different.evals import scoring
from think_different.evals.arms import Arm
from think_different.evals.items import Item
from think_different.evals.trials import Trial, Trials
from think_different.locales import evals as words
from think_different.session import Turn

# A wrong key or address fails every call, and should not cost a whole set's retries.
_HOPELESS_AFTER = 12


@dataclass(frozen=True, slots=True)
class Row:
    """An item's trials. The first plain one is the baseline, and a vote takes the first few."""

    item: Item
    plain: list[Trial]
    arms: list[Trial]


async def run(
    items: Sequence[Item],
    arms: Sequence[Arm],
    trials: Trials,
    concurrency: int,
    on_row: Callable[[Row], None],
    *,
    vote: bool = True,
) -> list[Row]:
    at_once = asyncio.Semaphore(concurrency)
    errors: list[str | None] = []

    async def attempt(item: Item, turn: Turn, sample: int = 0) -> Trial:
        trial = await trials.run(item.id, turn, sample)
        errors.append(trial.error)
        if len(errors) == _HOPELESS_AFTER and all(errors):
            raise ModelError(words.ALL_FAILED.format(n=len(errors), cause=trial.error))
        return trial

    async def row(item: Item) -> Row:
        task = scoring.asked(item.task, item.kind)
        plain = Turn(task, None, "scaffold", "standard", "thinking", arms[0].state.language)
        async with at_once:
            baseline = await attempt(item, plain)
            tried = [
                await attempt(item, arm.turn(task)) if arm.state.selection != "off" else baseline
                for arm in arms
            ]
            calls = max(trial.usage.calls for trial in tried) if vote else 1
            samples = await asyncio.gather(*(attempt(item, plain, n) for n in range(1, calls)))
        on_row(done := Row(item, [baseline, *samples], tried))
        return done

    return await asyncio.gather(*map(row, items))
