"""One arm's attempt at one item. It is a run like any other, so its journal resumes it."""

import asyncio
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from think_different.config import Settings
from think_different.evals import store
from think_different.evals.bench import Bench
from think_different.harness.events import Usage
from think_different.harness.journal import RunHeader
from think_different.harness.run import Run
from think_different.runs import turns
from think_different.runs.journals import JournalFile
from think_different.session import Turn
from think_different.workspace.checks import Checker

_POLL_SECONDS = 0.2


class OutOfBudgetError(Exception):
    """A trial that the budget cut short is no failure of its arm, and counts for nothing."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A trial with an `error` delivered nothing. `seconds` were spent in model calls."""

    answer: str
    error: str | None
    usage: Usage
    seconds: float
    journal: Path
    reused: bool
    cut: bool


class Trials:
    """Runs trials, or reuses them. The `outdated` ones were stored, and are run again."""

    def __init__(self, bench: Bench, *, fresh: bool) -> None:
        self.bench, self._fresh = bench, fresh
        self._version = version("think-different")
        self._index = store.Index()
        self._files_named_by = cache(store.files_named_by)
        self._made: set[Path] = set()
        self.outdated: set[Path] = set()

    async def run(
        self,
        item_id: str,
        turn: Turn,
        settings: Settings,
        checker: Checker | None = None,
        sample: int = 0,
        temperature: float | None = None,
    ) -> Trial:
        """Run a trial, or reuse it."""
        new = turns.start(turn, settings=settings, checker=checker, save=False)
        paths = self._paths(new, item_id, sample, settings, checker)
        run = turns.replay(journal := await self._journal(new.spec, paths, checker))
        reused = run.is_finished and journal.path not in self._made
        while not run.is_finished and journal.is_running():
            await asyncio.sleep(_POLL_SECONDS)  # Another eval has the same trial in hand.
        if run.end:
            result = run.result()
        else:
            model, judge = (
                self.bench.model(settings, temperature),
                checker.judge if checker else None,
            )
            budget = turns.budget(settings)
            budget = self.bench.for_one_run(budget)
            result = await turns.carry_out(run, model, budget, judge=judge)
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        if self.bench.spent and not run.is_finished:
            raise OutOfBudgetError
        failed = not run.is_finished or result.status == "failed"
        return Trial(
            "" if failed else result.answer,
            result.error if failed else None,
            result.usage,
            sum(reply.seconds for reply in run.replies),
            journal.path,
            reused,
            any(reply.finish == "cut" for reply in run.replies),
        )

    def _paths(
        self, run: Run, item_id: str, sample: int, settings: Settings, checker: Checker | None
    ) -> list[Path]:
        """Where a trial is stored. Whatever changes what is asked, or of whom, changes that."""
        spec = run.spec.model_dump_json(exclude={"created", "language"}, exclude_defaults=True)
        asked = (self._version, item_id, sample, spec, [*map(run.digest, run.ready)])
        names = (name.casefold() for name in (settings.model, *run.spec.seats.values()))
        more = [
            (m.model, m.base_url, m.effort) for name in names if (m := settings.models.get(name))
        ]
        checked: list[object] = [checker] if checker else []
        if checker and (checker.passed or not checker.sandboxed):
            checked += [checker.passed, checker.sandboxed]
        if checker and isinstance(checker.check, str):
            checked += self._files_named_by(checker.check)
        path = store.path_for(repr((*asked, *more, *checked)))
        if more or checker or run.spec.paradigm:
            return [path]
        return [path, store.format_1_path(run.spec, item_id, sample)]

    async def _journal(
        self, spec: RunHeader, paths: list[Path], checker: Checker | None
    ) -> JournalFile:
        """Find a trial's journal, or begin it at the first of its `paths`."""
        path = paths[0]
        if path in self._made:
            return JournalFile(path)
        for journal in [] if self._fresh else map(JournalFile, paths):
            if not store.opens(journal):
                continue
            is_same = store.has_same_prompts(journal, spec)
            if is_same and (checker is None or await store.has_same_verdicts(journal, checker)):
                return journal
            self.outdated.add(path)
        # A trial whose first prompt differed has another name.
        earlier = self._index.find(spec) if spec.paradigm and not self._fresh else None
        if earlier and store.opens(earlier) and not store.has_same_prompts(earlier, spec):
            self.outdated.add(path)
        self._made.add(path)
        return JournalFile.create(spec, path)
