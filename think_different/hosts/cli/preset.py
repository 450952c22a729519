"""`preset`: check, draw, run and make hat collections."""

from pathlib import Path
from typing import Any

import click

from think_different.errors import UsageError
from think_different.hosts.cli import flags
from think_different.hosts.cli.preset_run import run
from think_different.hosts.cli.preset_wizard import PresetChoices, make
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import Language, Text
from think_different.locales import presets as words
from think_different.paradigms import catalog
from think_different.presets import drawing
from think_different.presets.check import Problem, problems
from think_different.presets.paradigm import SIZE_LIMIT, unused
from think_different.presets.reading import read
from think_different.text import read_file


@click.group(commands=[run])
def preset() -> None:
    """Write, check and run paradigms of your own, in YAML."""


@preset.command()
@click.argument("files", nargs=-1, required=True)
@flags.report
def check(files: tuple[str, ...]) -> None:
    """Give the file, line and remedy of each problem. Exits with 1 on an error."""
    language = flags.language()
    reports = [_check_file(catalog.file_of(name), language) for name in files]
    if flags.wants_json():
        print_json(reports)
    raise SystemExit(int(not all(report["ok"] for report in reports)))


def _check_file(path: Path, language: Language) -> dict[str, Any]:
    found, unused, caveat = _find_problems(path)
    errors = sum(problem.level == "error" for problem in found)
    if not flags.wants_json():
        for problem in found:
            level = words.ERROR if problem.level == "error" else words.WARNING
            advice = f"{problem.message[language]} {problem.remedy[language]}".strip()
            print_text(f"{path}:{problem.line}: {level[language]}: {advice}")
        if caveat:
            print_text(f"{path}: {caveat[language]}")
        counts = words.CHECKED.format(path=path, errors=errors, warnings=len(found) - errors)
        print_text(counts[language] if found else f"{path}: ✓")
    problems = [
        {
            "level": problem.level,
            "line": problem.line,
            "message": problem.message[language],
            "remedy": problem.remedy[language],
        }
        for problem in found
    ]
    return {"path": str(path), "ok": not errors, "problems": problems, "unused": unused}


def _find_problems(path: Path) -> tuple[list[Problem], tuple[str, ...], Text | None]:
    """A preset's problems, its settings that go unused, and the notice about those."""
    try:
        collection = read(read_file(path, SIZE_LIMIT))
    except UsageError as error:
        return [Problem("error", getattr(error, "line", 1), error.text, Text("", ""))], (), None
    found = problems(collection)
    if catalog.is_reserved(path.stem):
        if catalog.is_built_in(path.stem):
            taken = words.NAME_TAKEN.format(path=path.name, name=path.stem)
            found.insert(0, Problem("error", 1, taken, Text("", "")))
        else:
            remedy = words.CALL_IT.format(name=catalog.listed_name(path.stem))
            found.insert(0, Problem("warning", 1, words.NAME_SHARED.format(name=path.stem), remedy))
    return found, collection.unused, unused(collection)


@preset.command()
@click.argument("file")
@click.option("--format", "shape", type=click.Choice(["text", "mermaid"], False), default="text")
@click.option("--mermaid", is_flag=True, help="The same as --format mermaid.")
@flags.report
def show(file: str, shape: str, mermaid: bool) -> None:
    """Draw the event flow of a file or a named preset, with no model call."""
    language = flags.language()
    paradigm = catalog.get(catalog.preset_named(file) or file)
    if not paradigm.source:
        raise UsageError(words.NOT_A_PRESET.format(name=paradigm.id))
    collection = read(paradigm.source)
    if flags.wants_json():
        print_json(drawing.as_data(paradigm.id, collection))
    elif mermaid or shape == "mermaid":
        print_text(drawing.as_mermaid(collection))
    else:
        print_text(
            f"{paradigm.id}: {collection.summary}\n\n{drawing.as_text(collection, language)}"
        )
        if paradigm.caveat:
            print_text(paradigm.caveat[language])


@preset.command()
@click.argument("name", required=False)
@click.option("--purpose", help="What it is for, in a sentence.")
@click.option("--pattern", metavar="pipeline|critic-actor|supervisor|scientific")
@click.option("--role", "roles", multiple=True, help="'Name: what it does', once a role, in order.")
@click.option("--hand-off", "hand_offs", multiple=True, help="A topic, once a hand-off, in order.")
@click.option("--done-when", help="What completes the work.")
@click.option("--promise", default="LOOP_COMPLETE", help="The event that ends a run.")
@click.option("--minimal", is_flag=True, help="Write to presets/minimal/.")
@click.option("--user", is_flag=True, help="Write to your config folder, not to the repository.")
@click.option("--force", is_flag=True, help="Replace a file of that name.")
@flags.report
def new(name: str | None, **choices: Any) -> None:
    """Make a preset in a short conversation. With NAME, --purpose and --pattern it asks nothing."""
    language = flags.language()
    path = make(PresetChoices(name, **choices), language)
    flags.output(
        {"name": path.stem, "path": str(path)},
        words.WRITTEN.format(path=path, name=path.stem)[language],
    )
