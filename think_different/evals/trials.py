"""Runs trials. A trial is one arm's attempt at one item, and is resumed from its journal."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from think_different.evals import store
from think_different.evals.budget import SharedBudget
from think_different.evals.items import EvalItem
from think_different.harness.attachments import Attachment
from think_different.harness.events import Usage
from think_different.harness.journal import RunHeader
from think_different.models.router import chosen
from think_different.runs import formats, runner
from think_different.runs.journals import JournalFile
from think_different.settings import Turn
from think_different.workspace.checks import Checker

_POLL_SECONDS = 0.2


class OutOfBudgetError(Exception):
    """The budget ran out during a trial, which is then discarded and not counted as a failure."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A trial's outcome. With an `error` it has no answer. `seconds` is time in model calls."""

    answer: str
    error: str | None
    usage: Usage
    seconds: float
    journal: Path
    reused: bool
    cut: bool


class Trials:
    """Runs trials, or reuses them. The `outdated` ones were stored, and are run again."""

    def __init__(self, budget: SharedBudget, *, fresh: bool) -> None:
        self.budget = budget
        self.outdated: set[Path] = set()
        self._fresh = fresh
        self._version = version("think-different")
        self._index = store.Index()
        self._files_named_by = cache(store.files_named_by)
        self._created: set[Path] = set()

    async def run(
        self,
        item: EvalItem,
        turn: Turn,
        files: Sequence[Attachment] = (),
        sample: int = 0,
        temperature: float | None = None,
    ) -> Trial:
        options = turn.options.changed(store=False)
        checker = replace(Checker.of(options), item=item.raw) if options.check else None
        new = runner.start(replace(turn, options=options), files=files)
        paths = self._paths(new, item.id, sample, checker)
        journal = await self._journal(new.header, paths, checker)
        run = runner.resume(journal, options)
        reused = run.is_finished and journal.path not in self._created
        while not run.is_finished and journal.is_running():
            await asyncio.sleep(_POLL_SECONDS)  # Another eval is running the same trial.
        if run.recorder.end:
            result = run.result()
        else:
            model = self.budget.model(options, temperature)
            result = await runner.execute(run, model=model, checker=checker, whole_panel=True)
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        if self.budget.spent and not run.is_finished:
            raise OutOfBudgetError
        failed = not run.is_finished or result.status == "failed"
        return Trial(
            "" if failed else result.answer,
            result.error if failed else None,
            result.usage,
            sum(record.reply.seconds for record in run.paid),
            journal.path,
            reused,
            any(record.reply.finish == "cut" for record in run.paid),
        )

    def _paths(
        self, run: runner.Run, item_id: str, sample: int, checker: Checker | None
    ) -> list[Path]:
        """The paths where a trial may be stored, keyed by its prompts, models and check."""
        header, options = run.header, run.options
        digests = [*map(run.digest, run.engine.ready)]
        key: list[object] = [self._version, item_id, sample, store.describe(header), digests]
        names = (
            name.casefold()
            for name in (str(options.model), *options.seats.values(), *options.panel)
        )
        named = [model for name in names if (model := options.models.get(name))]
        if options.server:
            named.insert(0, chosen(options))
        key += [(model.model, model.base_url, model.effort) for model in named]
        if checker:
            key.append(checker)
            if checker.passed or not checker.sandboxed:
                key += [checker.passed, checker.sandboxed]
            if isinstance(checker.check, str):
                key += self._files_named_by(checker.check)
        path = store.path_for(repr(tuple(key)))
        if named or checker or header.paradigm:
            return [path]
        earlier_key = formats.plain_trial_key(header.task, store.question(header), item_id, sample)
        return [path, store.path_for(earlier_key)]

    async def _journal(
        self, header: RunHeader, paths: list[Path], checker: Checker | None
    ) -> JournalFile:
        """Find a trial's journal, or begin it at the first of its `paths`."""
        path = paths[0]
        if path in self._created:
            return JournalFile(path)
        for journal in [] if self._fresh else map(JournalFile, paths):
            if not store.opens(journal):
                continue
            is_same = store.has_same_prompts(journal, header)
            if is_same and (checker is None or await store.has_same_verdicts(journal, checker)):
                return journal
            self.outdated.add(path)
        # A trial whose first prompt differed has another name.
        earlier = self._index.find(header) if header.paradigm and not self._fresh else None
        if earlier and store.opens(earlier) and not store.has_same_prompts(earlier, header):
            self.outdated.add(path)
        self._created.add(path)
        runner.create(header, path=path)
        return JournalFile(path)
