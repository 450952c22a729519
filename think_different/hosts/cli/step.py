"""`step`: a workflow whose replies come from the calling agent."""

import errno
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from think_different.config.options import in_groups
from think_different.errors import ThinkError, UsageError
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json
from think_different.locales import steps as words
from think_different.runs import named, storage
from think_different.runs.journals import JournalFile
from think_different.runs.runner import steps
from think_different.runs.runner.steps import Progress
from think_different.session.state import one_turn
from think_different.text import read_text
from think_different.workspace.checks import Checker
from think_different.workspace.folder import Folder


@click.group()
def step() -> None:
    """Run a workflow on your own model, one reply at a time.

    Each command prints {"run", "calls": [{"id", "prompt"}], "result"}.
    """
    click.get_current_context().with_resource(_sandbox_hint())


@step.command()
@click.option("--task", required=True, metavar="TEXT", help="The task; - is standard input.")
@flags.run_options(without=[*in_groups("model", "workspace"), "steer"])
def start(task: str) -> None:
    """Begin a run, and print its first calls. It is always a workflow, even with --scaffold."""
    flags.given()["mode"] = "run"
    settings = flags.settings(paradigm="auto").only_given_model()
    turn = one_turn(settings, read_text(sys.stdin.buffer) if task == "-" else task)
    if turn.paradigm is None:
        raise UsageError(words.NEEDS_PARADIGM)
    progress = steps.start(turn, flags.files(settings, task=turn.task))
    if turn.options.check:
        check = turn.options.select(flags.CHECK)
        named.save(progress.run, named.Named(folder=Path.cwd(), check=check))
    _print(progress)


@step.command()
@click.argument("run")
@click.argument("call")
@click.option("--file", type=click.File("rb"), default="-", help="The reply; - is standard input.")
@flags.report
def reply(run: str, call: str, file: BinaryIO) -> None:
    """Give the reply to one call, and print what is next."""
    text = read_text(file)
    with _its_check(run) as checker:
        _print(steps.reply(run, call, text, checker))


@step.command()
@click.argument("run")
@flags.report
def status(run: str) -> None:
    """Print the calls that are waiting, or the result."""
    with _its_check(run) as checker:
        _print(steps.status(run, checker))


@contextmanager
def _its_check(run: str) -> Iterator[Checker | None]:
    """The check that `step start` was given, if any, in the folder that it was given in."""
    given = named.load(JournalFile.open(run).id)
    if not (given and given.check):
        yield None
        return
    with chdir(Folder(given.folder).root):
        yield Checker.of(flags.settings().give(given.check).options)


@contextmanager
def _sandbox_hint() -> Iterator[None]:
    """Add a hint to a permission error: an agent's sandbox often blocks writing our journals."""
    try:
        yield
    except ThinkError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise
        folder = storage.folder("runs").parent
        raise ThinkError(words.SANDBOXED.format(cause=error.text, folder=folder)) from error


def _print(progress: Progress) -> None:
    if progress.result and progress.result.check and not progress.result.change:
        named.delete(progress.run)
    print_json(progress.model_dump(mode="json"))
