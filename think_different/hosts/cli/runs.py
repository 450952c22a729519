"""`runs`: the journals on disk."""

import re
from contextlib import suppress
from pathlib import Path

import click

from think_different import pages
from think_different.config.options import Options
from think_different.council import sittings
from think_different.errors import ThinkError, UsageError
from think_different.harness.events import Result
from think_different.harness.steering import Steering
from think_different.hosts.cli import flags, headless, run_page
from think_different.hosts.terminal.output import print_json, print_markdown, print_text
from think_different.hosts.terminal.plain import closing_line
from think_different.locales import SPACE, checks
from think_different.locales import terminal as words
from think_different.runs import pruning, runner, storage
from think_different.runs.journals import JournalFile, with_history
from think_different.runs.runner import forks
from think_different.session import listings, readable
from think_different.text import contains_all_words, shorten, within_limit
from think_different.workspace.outputs import OutputFile

_limit = click.option("--limit", type=click.IntRange(1), default=20, help="How many to list (20).")


@click.group(invoke_without_command=True)
@_limit
@flags.report
@click.pass_context
def runs(context: click.Context, limit: int) -> None:
    """List, search, show, resume, fork, apply or prune runs."""
    if not context.invoked_subcommand:
        _print_runs((), limit)


@runs.command()
@click.argument("terms", metavar="WORD...", nargs=-1, required=True)
@_limit
@flags.report
def search(terms: tuple[str, ...], limit: int) -> None:
    """List those that hold all the words, in any letter case."""
    _print_runs(terms, limit)


@runs.command()
@click.option("--older-than", "age", metavar="DAYS", help="Only those older than this.")
@click.option("--keep", type=click.IntRange(0), metavar="N", help="Spare the latest N.")
@click.option("--dry-run", is_flag=True, help="Only say how many.")
@flags.report
def prune(age: str | None, keep: int | None, dry_run: bool) -> None:
    """Delete old runs. Their chats keep the answers."""
    language = flags.language()
    days = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(?:d|days?)?", age or "0")
    if days is None or (age is None and keep is None):
        raise UsageError(words.PRUNE_NEEDS)
    old, trials = pruning.old_runs(float(days[1]), keep), pruning.old_trials(float(days[1]), keep)
    if not dry_run:
        pruning.delete_runs([*old, *trials])
    if flags.wants_json():
        print_json({"runs": [run.id for run in old], "trials": len(trials), "dry_run": dry_run})
        return
    notices = [(words.WOULD_PRUNE if dry_run else words.PRUNED).format(n=len(old))]
    if trials:
        notices.append(words.TRIALS_TOO.format(n=len(trials)))
    print_text(SPACE.join(notices)[language])


def _print_runs(terms: tuple[str, ...], limit: int) -> None:
    language = flags.language()
    listed: list[tuple[Result, str]] = []
    for journal in map(JournalFile, storage.newest_first("runs")):
        if len(listed) == limit:
            break
        try:
            result = runner.outcome(journal)
            if contains_all_words(
                terms, (result.paradigm or "", result.task, result.answer, result.thinking)
            ):
                listed.append((result, _status(journal, result)))
        except ThinkError as error:
            if journal.path.exists():  # Or else it has just been pruned.
                flags.say(error.text)
    if flags.wants_json():
        fields = {"run", "status", "paradigm", "intensity", "mode", "task", "usage"}
        print_json([r.model_dump(mode="json", include=fields) | {"status": s} for r, s in listed])
        return
    rows = [
        (r.run or "", words.STATUSES[status][language], r.paradigm or "off", shorten(r.task, 36))
        for r, status in listed
    ]
    print_text(listings.columns(rows) or words.NO_RUNS[language])


@runs.command()
@click.argument("run_id", metavar="[ID]", default="last")
@click.option("--html", is_flag=False, flag_value="", metavar="[FILE]", help="Write a page.")
@flags.report
def show(run_id: str, html: str | None) -> None:
    """Show a run's steps, gates and answer."""
    language = flags.language()
    result = runner.outcome(journal := JournalFile.open(run_id))
    if result.change and runner.changes.is_applied(journal):
        applied = result.change.model_copy(update={"applied": True})
        result = result.model_copy(update={"change": applied})
    status = _status(journal, result)
    if html is not None:
        path = Path(html or f"run-{journal.id}.html")
        header = journal.header()
        with suppress(ThinkError):  # Its chat, which held the files, may be gone.
            header = with_history(header)
        page = run_page.render(result, header, status, language)
        OutputFile(path, pages.is_page).write(page.encode())
        flags.output({"path": str(path)}, str(path))
        return
    if flags.wants_json():
        print_json(result.model_dump(mode="json") | {"status": status})
        return
    summary = f"{words.STATUSES[status][language]} · {closing_line(result, language)}"
    tool_calls = "\n".join(listings.tool_line(call, language) for call in result.tool_calls)
    checked = listings.change_summary(result)
    print_text("\n\n".join(filter(None, (f"> {result.task}", tool_calls))) + "\n")
    blocks = readable.thinking(result.thinking), result.answer, listings.diff_block(result)
    for block in filter(None, blocks):
        print_markdown(block)
        print_text("")
    closing = checked[language] if checked else "", result.error, result.note, summary
    print_text("\n\n".join(filter(None, closing)))


_STEERING = flags.together(
    click.option("--keep", multiple=True, metavar="LABEL", help="Keep an option that was pruned."),
    click.option("--drop", multiple=True, metavar="LABEL", help="Drop one that was kept."),
    click.option("--add", multiple=True, metavar="TEXT", help="Add an option of your own."),
    click.option("--note", "notes", multiple=True, metavar="TEXT", help="A fact for later steps."),
)
# A run's stored replies hold only while its workflow and its files stay as they were.
_FIXED = [*flags.THINKING, "files"]


@runs.command()
@click.argument("run_id", metavar="ID")
@_STEERING
@flags.run_options(without=[*_FIXED, "attempts"])
def resume(run_id: str, **changes: tuple[str, ...]) -> None:
    """Finish a run, repeating none of its finished calls. Give its --check again."""
    journal, options = _open_with_options(run_id)
    if options.check and runner.resume(journal).recorder.end:
        raise UsageError(checks.RUN_IS_FINISHED.format(run=journal.id))
    if steering := _steering(changes):
        forks.steer_waiting(journal, steering)
    run = runner.resume(journal, options)
    was_finished, code = run.is_finished, headless.execute(run)
    if not was_finished:
        sittings.rebuild(journal)
    raise SystemExit(code)


@runs.command()
@click.argument("run_id", metavar="ID")
@click.option("--at", metavar="STEP", help="The first step to take again.")
@_STEERING
@flags.run_options(without=_FIXED)
def fork(run_id: str, at: str | None, **changes: tuple[str, ...]) -> None:
    """Ask "what if?" in a new run, which pays only for the steps after the change."""
    journal, options = _open_with_options(run_id)
    run = forks.fork(journal, _steering(changes), at, options)
    raise SystemExit(headless.execute(run, forks.notice(run)))


@runs.command()
@click.argument("run_id", metavar="ID")
@click.option(
    "--workspace", "folder", metavar="DIR", help="The folder, if it is not the run's own."
)
@flags.report
def apply(run_id: str, folder: str | None) -> None:
    """Put a run's change into your folder: all of it, or none."""
    language = flags.language()
    change, notice = runner.changes.apply(journal := JournalFile.open(run_id), folder)
    flags.output({"run": journal.id, "files": change.files}, notice[language])


def _open_with_options(run_id: str) -> tuple[JournalFile, Options]:
    settings = flags.settings()
    journal = JournalFile.open(run_id)
    return journal, runner.options_for(journal.header(), settings)


def _steering(changes: dict[str, tuple[str, ...]]) -> Steering:
    def cleaned(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(within_limit(text).strip() for text in texts if text.strip())

    return Steering(**{verb: cleaned(texts) for verb, texts in changes.items()})


def _status(journal: JournalFile, result: Result) -> str:
    return "running" if result.status != "complete" and journal.is_running() else result.status
