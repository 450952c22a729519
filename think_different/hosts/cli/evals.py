"""`eval`, which scores paradigms on a file of tasks, and `compare`, which asks one question."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypeVar

import click
from rich import progress
from rich.console import Console

from think_different import pages
from think_different.config.options import NEED_A_CHECK
from think_different.evals import (
    advice,
    arms,
    budget,
    grading,
    html_report,
    items,
    judging,
    summary,
    text_report,
    trials,
)
from think_different.evals.arms import Arm
from think_different.evals.compare import Column, Ruling, answer_with_each, judge_pairs
from think_different.evals.judging import Judge
from think_different.evals.runner import Evaluation
from think_different.evals.trials import Trials
from think_different.hosts.cli import flags
from think_different.hosts.cli.setup import settings_with_model
from think_different.hosts.terminal.columns import side_by_side
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import LINES, Text, checks
from think_different.locales import evals as words
from think_different.locales.config import NOT_WITH
from think_different.markers import inert
from think_different.session import readable
from think_different.workspace import sandbox
from think_different.workspace.checks import Checker
from think_different.workspace.outputs import OutputFile

T = TypeVar("T")

_shared_options = flags.together(
    click.option(
        "--think", "names", multiple=True, metavar="A,B,…",
        help="The paradigms. Each may have modifiers, as in cot+deep, tot+scaffold or off+check.",
    ),
    click.option("--model", "models", multiple=True, metavar="A,B,…", help="One, or several."),
    click.option("--judge", metavar="MODEL", help="Judge answers in pairs, blind, both ways."),
    click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a page."),
    flags.run_options(
        without=["placement", "steer", *flags.EDITING],
        own=["--think", "--model"],
        needs_check=False,
    ),
)  # fmt: skip
_task_file_options = flags.together(
    *(
        click.option(f"--{name}-column", name, metavar="NAME", help=f"The column of the {name}.")
        for name in ("task", "answer", "rubric", "id")
    ),
    click.option(
        "--context-column", "context", multiple=True, metavar="NAME",
        help="A column to show before the task. Repeatable.",
    ),
    click.option(
        "--options-column", "option_columns", multiple=True, metavar="NAME",
        help="The column of the options, or repeated, one for each.",
    ),
    click.option(
        "--answer-format", type=click.Choice(["letter", "text", "0-based", "1-based"]),
        help="How an answer names its option.",
    ),
    click.option(
        "--decimal-mark", type=click.Choice(["comma", "point"]),
        help="How the file writes decimals.",
    ),
)  # fmt: skip


@click.command("eval")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--grade", metavar="CMD", help="A shell command that scores an answer. 0 is right.")
@_task_file_options
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N items.")
@click.option(
    "--vote/--no-vote", default=True, help="Match each paradigm's calls with a plain vote."
)
@click.option("--fresh", is_flag=True, help="Ask again, and reuse no stored reply.")
@_shared_options
def evaluate(
    file: Path,
    names: tuple[str, ...],
    models: tuple[str, ...],
    judge: str | None,
    grade: str | None,
    html: Path | None,
    limit: int | None,
    vote: bool,
    fresh: bool,
    context: tuple[str, ...],
    option_columns: tuple[str, ...],
    answer_format: str | None,
    decimal_mark: str | None,
    **columns: str | None,
) -> None:
    """Measure paradigms and models on your own tasks, and get a recommendation.

    FILE is CSV, TSV, JSON or JSON lines, with a task and an answer for each item. With --judge or
    --grade it needs no answers. A budget flag is for the whole eval.
    """
    html_file = _html_output(html)
    # A stored trial is reused by its prompts, which say nothing of what a folder holds now.
    flags.settings().refuse(NOT_WITH.format(name="{name}", command="eval"), flags.WORKSPACE)
    if grade is None:
        flags.settings().require("check", NEED_A_CHECK)
    setup = _EvalSetup(names, models, judge, fresh)
    setup.read_files()
    language, all_arms = flags.language(), arms.with_baselines(setup.arms)
    by_role: dict[str, tuple[str, ...]] = {role: (name,) for role, name in columns.items() if name}
    repeatable = {"context": context, "options": option_columns}
    by_role |= {role: values for role, values in repeatable.items() if values}
    reader = items.TaskSetReader(
        by_role, judge is not None, grade is not None, answer_format, decimal_mark
    )
    tasks = reader.read(file, limit)
    for notice in reader.notices():
        flags.say(notice)
    grader = None if grade is None else grading.grader(grade, setup.settings.options)
    evaluation = Evaluation(all_arms, setup.trials, vote, setup.judge, grader)
    setup.announce_sandbox(grader)
    flags.say(words.ESTIMATE.format(calls=sum(map(evaluation.calls_for, tasks)), n=len(tasks)))
    rows = setup.with_progress(lambda advance: evaluation.run(tasks, advance), len(tasks))

    grades = [verdict for row in rows for verdict in row.grades.values()]
    if limits := dict.fromkeys(text for v in grades if not v.passed for text in v.limits):
        flags.say(LINES.join([checks.GRADER_FAILED_SOME, *limits]))
    doubt = grading.doubt(grades)
    spent = setup.trials.budget.spent if len(rows) < len(tasks) else None
    so_far = words.SO_FAR.format(why=spent, done=len(rows), n=len(tasks))
    stopped = LINES.join(filter(None, [so_far if spent else None, doubt]))[language] or None
    scores = summary.scores(rows, all_arms, vote=vote) if rows else []
    advised = None
    if rows and not doubt:
        advised = advice.advise(all_arms, scores, language, by_judge=bool(judge))
    groups = [group for row in rows for group in (row.trials.values(), *row.samples.values())]
    reused = len({trial.journal for group in groups for trial in group if trial.reused})
    outdated = len(setup.trials.outdated)
    if flags.wants_json():
        print_json(
            {
                "model": all_arms[0].options.model,
                "judge": judge,
                "status": "partial" if stopped else "complete",
                "error": stopped,
                "reused": reused,
                "outdated": outdated,
                "arms": [*map(asdict, scores)],
                "recommendation": advised and asdict(advised),
            }
        )
    else:
        parts = (
            text_report.as_text(scores, language) if rows else None,
            words.REUSED.format(n=reused)[language] if reused else None,
            words.OUTDATED.format(n=outdated)[language] if outdated else None,
            stopped,
            advised.text if advised else None,
        )
        print_text("\n\n".join(filter(None, parts)))
    if html_file and rows:
        html_file.write(html_report.as_html(file.name, rows, scores, advised, language).encode())
    failed = any(score.failed or (score.judged and score.judged.failed) for score in scores)
    raise SystemExit(int(bool(failed or stopped)))


@click.command()
@click.argument("task")
@_shared_options
def compare(
    task: str, names: tuple[str, ...], models: tuple[str, ...], judge: str | None, html: Path | None
) -> None:
    """Put one question to several paradigms or models.

    TASK may be - for standard input.
    """
    html_file = _html_output(html)
    flags.settings().require("check", NEED_A_CHECK)
    setup = _EvalSetup(names, models, judge, fresh=True, shares_budget=False)
    language, typed, task = flags.language(), task, flags.with_piped(task)
    setup.read_files(typed, task)

    async def answer_and_judge(advance: Callable[[], None]) -> tuple[list[Column], Ruling | None]:
        columns = await answer_with_each(task, setup.arms, setup.trials.budget, advance)
        return columns, await judge_pairs(task, columns, setup.judge) if setup.judge else None

    setup.announce_sandbox()
    columns, ruling = setup.with_progress(answer_and_judge, len(setup.arms))
    if flags.wants_json():
        results = [
            {"name": column.name, "seconds": column.seconds} | column.result.model_dump(mode="json")
            for column in columns
        ]
        verdict = ruling and asdict(ruling)
        print_json({"task": columns[0].result.task, "results": results, "verdict": verdict})
    else:
        side_by_side(columns, language)
        if ruling:
            print_text(ruling.text[language])
    if html_file:
        model = ", ".join(dict.fromkeys(str(arm.options.model) for arm in setup.arms))
        values = {"task": columns[0].result.task, "model": model, "words": words, "ruling": ruling}
        page = pages.render("compare", language, columns=columns, readable=readable, **values)
        html_file.write(page.encode())
    raise SystemExit(int(any(column.result.status != "complete" for column in columns)))


def _html_output(path: Path | None) -> OutputFile | None:
    return OutputFile(path, pages.is_page) if path else None


class _EvalSetup:
    """The arms, judge, budget and progress bar that `eval` and `compare` build from flags."""

    def __init__(
        self,
        names: tuple[str, ...],
        models: tuple[str, ...],
        judge: str | None,
        fresh: bool,
        shares_budget: bool = True,
    ) -> None:
        given = flags.given()
        model_names = arms.listed(models or [given.pop("model", "")])
        if len(model_names) == 1:
            given["model"] = model_names.pop()
        # A budget flag is for all the runs together, so no single run is given it.
        limits = {
            name: given.pop(name) for name in budget.LIMITS if shares_budget and name in given
        }
        self.settings = flags.settings() if model_names else settings_with_model()
        paradigm_names = arms.listed(names or [given.get("paradigm", "")])
        self.arms: list[Arm] = arms.parse(paradigm_names, model_names, self.settings)
        console = Console(stderr=True)
        parts = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
        status = progress.TextColumn("{task.description}", markup=False)
        self._bar = progress.Progress(
            *parts, status, console=console, transient=True, disable=not console.is_terminal
        )
        self._row = self._bar.add_task("")
        budget_options = self.settings.give(limits).options.select([*limits, "concurrency"])
        self.trials: Trials = trials.Trials(
            budget.SharedBudget(self._on_status, **budget_options), fresh=fresh
        )
        self.judge: Judge | None = None
        if judge is not None:
            self.judge = judging.Judge(judge, self.arms[0].state.settings, self.trials)
            if self.judge.is_among(self.arms):
                flags.say(words.OWN_JUDGE.format(judge=judge))

    def read_files(self, typed: str = "", task: str = "") -> None:
        files = flags.files(self.settings, typed, task)
        self.arms = [replace(arm, files=files) for arm in self.arms]

    def announce_sandbox(self, grader: Checker | None = None) -> None:
        if any(
            check and check.sandboxed for check in (grader, *(arm.checker for arm in self.arms))
        ):
            flags.say(checks.GRADERS_IN_SANDBOX.format(name=sandbox.backend().NAME))

    def with_progress(self, work: Callable[[Callable[[], None]], Awaitable[T]], total: int) -> T:
        def advance() -> None:
            self._bar.update(self._row, advance=1, description="")
            if self._bar.disable:
                click.echo(f"{self._bar.tasks[0].completed:.0f}/{total}", err=True)

        async def run_and_close() -> T:
            try:
                judge = [self.judge.options] if self.judge else []
                await self.trials.budget.check([arm.options for arm in self.arms] + judge)
                return await work(advance)
            finally:
                await self.trials.budget.aclose()

        self._bar.update(self._row, total=total)
        with self._bar:
            return asyncio.run(run_and_close())

    def _on_status(self, text: Text, fraction: float | None) -> None:
        # A model loads in a thread, where `flags` has no command to read the language from.
        line = inert(text[self.settings.options.language])
        if fraction is None:
            print(line, file=sys.stderr, flush=True)
        else:
            self._bar.update(self._row, description=line[:50])
