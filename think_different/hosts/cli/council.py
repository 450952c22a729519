"""`council`: a six-hats meeting kept in a folder. A model or the calling agent plays the hats."""

from collections.abc import Sequence
from typing import Any

import click

from think_different.council import additions, comparisons, outputs, progress, sittings, stages
from think_different.council.answers import entries
from think_different.council.changes import since_last
from think_different.council.contribution import from_json
from think_different.council.folder import Folder
from think_different.council.meeting import AnswersRecord
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.requests import numbered
from think_different.hosts.cli import flags, headless
from think_different.hosts.cli.setup import settings_with_model
from think_different.locales import COMMA, LINES, Language, Text
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.text import fold, size_of, within_limit
from think_different.workspace.reading import is_document, read_path


def _parse_hat(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    for colour, section in HATS.items():
        if fold(name) in (colour, fold(section.label.en), section.label.zh, section.label.zh[0]):
            return colour
    raise UsageError(words.NO_SUCH_HAT.format(name=name, names=COMMA.join(HATS)))


_RUN = click.option("--run", "location", metavar="DIR", help="The council's folder, or a run's id.")
_HAT = click.option(
    "--hat", callback=_parse_hat, metavar="COLOUR", help="white, red, black, yellow, green or blue."
)
_ROUND = click.option(
    "--round", "round_", type=click.IntRange(1, 999), help="1 regular, 2 the clash, 3+ follow-ups."
)
_LONGEST_FACT = 20_000  # bytes. A fact is in every later prompt, and is never read in parts.
_FILE = click.option("--file", metavar="PATH", help="A file to read; - is standard input.")
_QUESTION = flags.together(
    click.argument("text", metavar="[QUESTION]", required=False),
    click.option("--question", metavar="TEXT", help="The decision."),
)
_FACT = click.option("--fact", "facts", multiple=True, metavar="TEXT", help="A new fact.")
_NO_RUN = click.option("--no-run", "no_run", is_flag=True, help="Record it, and call no model now.")
_WEIGHING = flags.together(
    *(
        click.option(flag, name, multiple=True, metavar=metavar, help=help)
        for flag, name, metavar, help in (
            ("--option", "choices", "NAME", "An option to score against your criteria."),
            ("--options", "option_lists", "LIST", "Several, with commas between."),
            ("--criterion", "criteria", "NAME[=WEIGHT]", "What matters to you, and how much (1)."),
            ("--criteria", "criteria_lists", "LIST", "Several, with commas between."),
        )
    )
)
_MODEL_FLAGS = flags.run_options(without=[*flags.THINKING, *flags.EDITING], own=["--run"])
# For these commands, `--file` is the one file that is their input.
_MODEL_FLAGS_AND_FILE = flags.together(
    _FILE,
    flags.run_options(without=[*flags.THINKING, *flags.EDITING, "files"], own=["--run", "--file"]),
)


@click.group()
def council() -> None:
    """Weigh a decision from six sides, and see where they disagree."""


@council.command()
@_QUESTION
@_RUN
@_FACT
@_WEIGHING
@_MODEL_FLAGS
def run(text: str | None, question: str | None, location: str | None, **params: Any) -> None:
    """Let a model hold the meeting, or carry one on, and build its files."""
    settings, added, typed = flags.settings(), additions.Added(**params), text or question or ""
    task = flags.with_piped(typed, is_optional=bool(typed or location or added))
    files = flags.files(settings, "\n".join([typed, *added.facts]), task)
    if task or not (location or added):
        sittings.check_models(settings)
        folder = sittings.create(location, task, settings.options.language, added)
    else:
        folder = _open_and_add(location, params)
    _run_sitting(folder, files)


@council.command()
@_QUESTION
@_RUN
@_FACT
@_WEIGHING
@flags.report
def init(text: str | None, question: str | None, location: str | None, **params: Any) -> None:
    """Start a meeting whose hats you will play."""
    added = additions.Added(**params)
    _print_status(sittings.create(location, text or question or "", flags.language(), added))


@council.command()
@click.argument("texts", nargs=-1, metavar="[FACT]...")
@_RUN
@_FACT
@_WEIGHING
@_NO_RUN
@_MODEL_FLAGS_AND_FILE
def fact(
    texts: Sequence[str], location: str | None, file: str | None, no_run: bool, **params: Any
) -> None:
    """Add a new fact. The council sits again, and shows what changed and why."""
    typed = [text for text in (*texts, *params["facts"]) if text != "-"]
    text = ""
    if file:
        text = read_path(file)
    elif not typed or _has_model(_open(location)):
        text = flags.piped_text(is_optional=bool(typed))
    # A document's lines are not facts, each by itself.
    listed = [f"From {file}: {text}"] if file and is_document(file) else entries(text, "facts")
    if file and is_document(file) and size_of(text) > _LONGEST_FACT:
        raise UsageError(words.TOO_LONG_FOR_A_FACT.format(path=file))
    folder = _open_and_add(location, params | {"facts": [*typed, *(listed or text.split("\n"))]})
    _run_or_report(folder, not no_run and _has_model(folder), "\n".join(typed))


@council.command()
@_RUN
@_WEIGHING
@click.option("--drop", multiple=True, metavar="NAME", help="Remove an option or a criterion.")
@_NO_RUN
@_MODEL_FLAGS
def weigh(location: str | None, no_run: bool, **params: Any) -> None:
    """Set options against your criteria, or change a weight, and show the table."""
    folder, is_change = _open_and_add(location, params), any(params.values())
    meeting, table = folder.meeting, folder.meeting.table
    if not (meeting.options or meeting.criteria or is_change):
        raise UsageError(words.NEEDS_OPTIONS)
    if not table or stages.pending_stages(meeting):
        should_run = bool(table and is_change and _has_model(folder)) or "model" in flags.given()
        _run_or_report(folder, should_run and not no_run)
        return
    _warn_of_unused_flags()
    outputs.build(folder, language := _language_of_files(folder))
    flags.output(
        progress.as_data(folder) | {"table": comparisons.table_data(table)},
        comparisons.Comparisons(meeting, language).options(table),
        is_markdown=True,
    )


@council.command()
@_RUN
@flags.report
def changes(location: str | None) -> None:
    """Print what the new facts changed, and why."""
    folder = _open(location)
    language = _language_of_files(folder)
    if not (changed := since_last(folder.meeting)):
        raise UsageError(LINES.join([words.NOTHING_TO_COMPARE, progress.as_text(folder)]))
    flags.output(
        comparisons.changes_data(changed, language),
        comparisons.Comparisons(folder.meeting, language).changes(changed),
        is_markdown=True,
    )


@council.command()
@_RUN
@_HAT
@_ROUND
@_FILE
@flags.report
def save(location: str | None, hat: str | None, round_: int | None, file: str | None) -> None:
    """Check and keep one hat's contribution, given as JSON."""
    if hat is None:
        raise click.MissingParameter(param_type="option", param_hint="'--hat'")
    folder = _open(location)
    contribution = from_json(read_path(file or "-"))
    _print_status(folder, sittings.save(folder, hat, round_, contribution))


@council.command()
@_RUN
@_HAT
@_ROUND
@click.option("--question", "questions", multiple=True, metavar="TEXT", help="What to ask.")
@_MODEL_FLAGS_AND_FILE
def ask(
    location: str | None,
    hat: str | None,
    round_: int | None,
    questions: Sequence[str],
    file: str | None,
) -> None:
    """Question a hat afterwards, or with no --hat put white's questions to the person."""
    sittings.check_models(flags.settings().only_given_model())
    folder, text = _open(location), read_path(file) if file else ""
    in_file = entries(text, "questions") or text.split("\n")
    sittings.ask(folder, hat, round_, [*questions, *in_file])
    _run_or_report(folder, "model" in flags.given(), "\n".join(questions))


@council.command()
@click.argument("texts", nargs=-1, metavar="[ANSWER]...")
@_RUN
@_FILE
@click.option("--skip", is_flag=True, help="Go on, and leave the questions open.")
@flags.report
def answer(texts: Sequence[str], location: str | None, file: str | None, skip: bool) -> None:
    """Give the person's answers, after which white goes again."""
    folder = _open(location)
    text = numbered(texts) if len(texts) > 1 else "".join(texts)
    if file:
        text = read_path(file)
    if (listed := entries(text, "answers")) is not None:
        text = numbered(listed)
    if not (text.strip() or skip):
        raise UsageError(words.NEEDS_ANSWER)
    folder.add(AnswersRecord.of(folder.meeting.questions_for_user, within_limit(text).strip()))
    _print_status(folder)


@council.command()
@_RUN
@flags.report
def status(location: str | None) -> None:
    """Say where the meeting stands, and what is next."""
    _print_status(_open(location))


@council.command()
@_RUN
@flags.report
def build(location: str | None) -> None:
    """Write brief.md, council.json, six-grid.md and six-grid.html."""
    folder = _open(location)
    paths = [str(path) for path in outputs.build(folder, _language_of_files(folder))]
    flags.output({"run": str(folder.path), "files": paths}, "\n".join(paths))


@council.command()
@_RUN
@_HAT
@_ROUND
@click.option("--prompt", is_flag=True, help="Print what the next hats are asked, instead.")
@click.option("--sitting", type=click.IntRange(1), metavar="N", help="An earlier sitting.")
@flags.report
def show(
    location: str | None, hat: str | None, round_: int | None, prompt: bool, sitting: int | None
) -> None:
    """Print the brief so far, or what one hat or round said."""
    folder = _open(location)
    meeting, language = folder.meeting, _language_of_files(folder)
    if sitting:
        if sitting > meeting.sitting:
            raise UsageError(words.NO_SUCH_SITTING.format(n=sitting, last=meeting.sitting))
        meeting = (*meeting.earlier, meeting)[sitting - 1]

    def selected(entries: list[dict[str, object]]) -> list[dict[str, object]]:
        return [e for e in entries if hat in (None, e["hat"]) and round_ in (None, e["round"])]

    if prompt:
        due = selected(progress.as_data(folder)["next"])
        data, text = {"next": due}, "\n\n---\n\n".join(str(stage["prompt"]) for stage in due)
    else:
        data = outputs.as_data(meeting, language)
        data["contributions"] = selected(data["contributions"])
        brief = outputs.as_brief(meeting, language, str)
        text = outputs.as_record(meeting, language, str, hat, round_) if hat or round_ else brief
    flags.output(data, text or words.NONE[language], is_markdown=not prompt)


def _open(location: str | None) -> Folder:
    flags.language()
    return sittings.locate(location)


def _open_and_add(location: str | None, params: dict[str, Any]) -> Folder:
    sittings.check_models(flags.settings())
    known = (folder := _open(location)).meeting.facts
    sittings.add(folder, additions.Added(**params))
    if params.get("facts") and folder.meeting.facts == known:
        flags.say(words.KNOWN_FACT)
    return folder


def _has_model(folder: Folder) -> bool:
    """Whether a model is named, or held the last sitting. If not, an agent plays the hats."""
    return "model" in flags.given() or sittings.last_model(folder) is not None


def _language_of_files(folder: Folder) -> Language:
    return flags.language() if "language" in flags.given() else folder.language


def _run_or_report(folder: Folder, should_run: bool, typed: str = "") -> None:
    if should_run:
        _run_sitting(folder, flags.files(flags.settings(), typed))
    _warn_of_unused_flags()
    _print_status(folder)


def _warn_of_unused_flags() -> None:
    if unused := sorted(flags.given().keys() - {"language"}):
        flags.say(words.NO_SITTING.format(flag=COMMA.join(map(flags.settings().label, unused))))


def _run_sitting(folder: Folder, files: Sequence[Attachment]) -> None:
    """Have a model hold the sitting, build the files, and exit."""
    outputs.files_in(folder.path)  # Refuses to overwrite unrelated files, before any cost.
    code = 0
    try:
        if folder.meeting.awaits_answers or stages.pending_stages(folder.meeting):
            settings = flags.settings() if sittings.last_model(folder) else settings_with_model()
            code = headless.execute(sittings.run_for(folder, settings, files))
        else:
            _warn_of_unused_flags()
    finally:
        folder.reload()
        if stages.pending_stages(folder.meeting):
            flags.say(Text(str(folder.path)))
        else:
            paths = outputs.build(folder, _language_of_files(folder))
            flags.say(LINES.join([*map(str, paths), progress.afterwards(folder)]))
    click.get_current_context().exit(code)


def _print_status(folder: Folder, warnings: Sequence[Text] = ()) -> None:
    language = flags.language()
    for warning in warnings:
        flags.say(warning)
    flags.output(
        progress.as_data(folder) | {"warnings": [w[language] for w in warnings]},
        progress.as_text(folder)[language],
    )
