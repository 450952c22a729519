"""`preset run`, with the flags of `ralph run`."""

import sys
from collections.abc import Sequence

import click

from think_different.errors import UsageError
from think_different.hosts.cli import flags, headless
from think_different.hosts.cli.setup import settings_with_model
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import LINES, Text
from think_different.locales import presets as words
from think_different.models import agents
from think_different.presets import check, drawing, launch, paradigm, reading
from think_different.presets.launch import Launch
from think_different.runs import runner
from think_different.text import shorten, within_limit
from think_different.workspace.reading import read_path


@click.command()
@click.argument("arguments", nargs=-1, metavar="[PRESET] [TASK]")
@click.option(
    "-c", "--config", "configs", multiple=True, metavar="FILE", help="A file or a name (ralph.yml)."
)
@click.option("-H", "--hats", "--preset", metavar="FILE", help="Hats to lay over the config.")
@click.option("-p", "--prompt", metavar="TEXT", help="The task.")
@click.option("-P", "--prompt-file", metavar="FILE", help="The task, in a file (PROMPT.md).")
@click.option("--max-iterations", type=click.IntRange(1), metavar="N", help="The most turns.")
@click.option("--completion-promise", metavar="TOPIC", help="The event that ends the run.")
@click.option("--dry-run", is_flag=True, help="Show what would run, and call no model.")
@click.option(
    "-b", "--backend", metavar="NAME", help="The agent that takes the steps: claude, codex or pi."
)
@click.option(
    "-a", "--autonomous", "--no-tui", "-q", "--quiet", "-v", "--verbose",
    is_flag=True, hidden=True, expose_value=False,
)  # fmt: skip
@flags.run_options(without=["paradigm", "mode", "threshold"])
def run(
    arguments: Sequence[str],
    configs: Sequence[str],
    hats: str | None,
    prompt: str | None,
    prompt_file: str | None,
    dry_run: bool,
    backend: str | None,
    **loop_overrides: object,
) -> None:
    """Run a hat collection on a task, as `ralph run` does."""
    flags.language()
    if arguments and not (configs or hats):
        configs, arguments = arguments[:1], arguments[1:]
    preset = launch.assemble(configs, hats, loop_overrides)
    typed = [*filter(None, [prompt, " ".join(arguments)])]
    task = _task(preset, typed, prompt_file)
    notes = [
        paradigm.unused(reading.read(preset.source)),
        _choose_agent(backend, preset.backend, may_ask=not dry_run and task is not None),
    ]
    if dry_run:
        _print_dry_run(preset, task, [*filter(None, notes)])
        return
    if task is None:
        raise UsageError(words.NEEDS_TASK.format(file=preset.prompt_file or "PROMPT.md"))
    notes.append(words.TASK_FROM.format(origin=task[1]) if task[1] else None)
    for note in filter(None, notes):
        flags.say(note)
    raise SystemExit(_execute(preset, task[0], " ".join(typed)))


def _choose_agent(given: str | None, in_preset: str, *, may_ask: bool) -> Text | None:
    """Make a backend the model, or say why not. A preset's own needs the person's consent."""
    name, settings = given or in_preset, flags.settings()
    if not name or (settings.is_model_named_now and not given):
        return None
    if settings.is_model_given:
        return words.MODEL_OUTRANKS_BACKEND
    if ":" in name or not (agent := agents.meant_by(name)):
        return words.NO_SUCH_BACKEND.format(name=shorten(name, 40))
    if given or (may_ask and _consents_to(agent)):
        flags.given()["model"] = agent
        return None
    return words.BACKEND_NEEDS_CONSENT.format(program=agents.PROGRAMS[agent])


def _consents_to(agent: str) -> bool:
    has_a_terminal = sys.stdin.isatty() and sys.stderr.isatty() and not flags.wants_json()
    if not (has_a_terminal and agents.find_program(agent)):
        return False
    return click.confirm(words.USE_BACKEND.format(agent=agent)[flags.language()], err=True)


def _task(preset: Launch, typed: Sequence[str], file: str | None) -> tuple[str, str] | None:
    """The task, and where it came from if it was not typed."""
    if len(typed) + bool(file) > 1:
        raise UsageError(words.ONE_TASK)
    found: tuple[str, str] | None
    if typed:
        found = flags.with_piped(typed[0]), ""
    elif file:
        found = read_path(file), "" if file == "-" else file
    else:
        found = preset.own_task()
        if found is None and not sys.stdin.isatty():
            found = read_path("-"), ""
    return (within_limit(found[0]).strip(), found[1]) if found and found[0].strip() else None


def _print_dry_run(preset: Launch, task: tuple[str, str] | None, notes: Sequence[Text]) -> None:
    options, collection = flags.settings().options, reading.read(preset.source)
    language, errors = options.language, check.problems(collection)
    problems = [problem.message[language] for problem in errors if problem.level == "error"]
    if flags.wants_json():
        print_json(
            drawing.as_data(preset.name, collection)
            | {
                "dry_run": True,
                "path": str(preset.path),
                "task": task and task[0],
                "model": options.model,
                "max_iterations": collection.max_iterations,
                "completion_promise": collection.promise,
                "problems": problems,
            }
        )
        return
    missing = words.NEEDS_TASK.format(file=preset.prompt_file or "PROMPT.md")
    lines: list[Text | str] = [
        words.DRY_RUN.format(path=preset.path, model=options.model),
        words.TASK.format(task=shorten(task[0], 200)) if task else missing,
        *([words.TASK_FROM.format(origin=task[1])] if task and task[1] else []),
        f"\n{drawing.as_text(collection, language)}",
        *notes,
        *(f"{words.WARNING[language]}: {problem}" for problem in problems),
    ]
    print_text(LINES.join(lines)[language])


def _execute(preset: Launch, task: str, typed: str) -> int:
    settings = settings_with_model().change(mode="run")
    turn = settings.turn(task, paradigm.from_source(preset.name, preset.source))
    return headless.execute(runner.start(turn, files=flags.files(settings, typed, task)))
