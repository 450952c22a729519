"""`council`: a meeting in a folder, spoken by a model or by the calling agent."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import click

from think_different.errors import UsageError
from think_different.hosts.cli import options, sittings
from think_different.hosts.terminal.output import print_json, print_text
from think_different.locales import COMMA, LINES
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.paradigms import fold
from think_different.text import read_text, valid_unicode, within_limit


def _hat(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    for colour, section in HATS.items():
        if name and fold(name) in (
            colour,
            fold(section.label.en),
            section.label.zh,
            section.label.zh[0],
        ):
            return colour
    if name is not None:
        raise UsageError(words.NO_SUCH_HAT.format(name=name, names=COMMA.join(HATS)))
    return None


_RUN = click.option("--run", "where", metavar="DIR", help="The council's folder, or a run's id.")
_HAT = click.option(
    "--hat", callback=_hat, metavar="COLOUR", help="white, red, black, yellow, green or blue."
)
_ROUND = click.option(
    "--round", "round_", type=click.IntRange(1, 999), help="1 regular, 2 the clash, 3+ follow-ups."
)
_FILE = click.option("--file", type=click.File("rb"), help="A file to read; - is standard input.")
_QUESTION = click.option("--question", metavar="TEXT", help="The decision.")


_FACT = click.option(
    "--fact", "--add-fact", "--new-fact", "facts", multiple=True, metavar="TEXT", help="A new fact."
)
_LATER = click.option("--no-run", "later", is_flag=True, help="Record it, and call no model now.")
_OTHER_NAMES = {
    **dict.fromkeys(("add", "add-fact", "facts", "update", "revisit", "reconvene"), "fact"),
    **dict.fromkeys(("options", "criteria", "compare"), "weigh"),
    "diff": "changes",
}


def _weighing(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag, name, metavar, help in (
        ("--criteria", "criteria_lists", "LIST", "Several, with commas between."),
        ("--criterion", "criteria", "NAME[=WEIGHT]", "What matters to you, and how much (1)."),
        ("--options", "option_lists", "LIST", "Several, with commas between."),
        ("--option", "choices", "NAME", "An option to score against your criteria."),
    ):
        command = click.option(flag, name, multiple=True, metavar=metavar, help=help)(command)
    return command


class _Council(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, _OTHER_NAMES.get(cmd_name, cmd_name))


@click.group(cls=_Council)
def council() -> None:
    """Six hats that show where they disagree."""


@council.command()
@click.argument("text", metavar="[QUESTION]", required=False)
@_QUESTION
@_RUN
@_FACT
@_weighing
@options.model
@options.report
@click.pass_context
def run(
    context: click.Context,
    /,
    text: str | None,
    question: str | None,
    where: str | None,
    **given: Any,
) -> None:
    """Let a model hold the meeting, or carry one on, and build its files."""
    asked = text or question
    if asked or not (where or any(given.values())):
        folder = sittings.create(where, asked, given)
    else:
        sittings.tell(folder := sittings.open_folder(where), given)
    context.exit(sittings.sit(folder))


@council.command()
@click.argument("text", metavar="[QUESTION]", required=False)
@_QUESTION
@_RUN
@_FACT
@_weighing
@options.report
def init(text: str | None, question: str | None, where: str | None, **given: Any) -> None:
    """Start a meeting whose hats you will play."""
    sittings.report(sittings.create(where, text or question, given))


@council.command()
@click.argument("texts", nargs=-1, metavar="[FACT]...")
@_RUN
@_FACT
@_FILE
@_weighing
@_LATER
@options.model
@options.report
def fact(
    texts: Sequence[str], where: str | None, file: BinaryIO | None, later: bool, **given: Any
) -> None:
    """Add a new fact. The council sits again, and shows what changed and why."""
    from think_different.council.answers import entries

    folder, facts = sittings.open_folder(where), [*texts, *given["facts"]]
    if file or not facts or facts == ["-"]:
        text = read_text(file or sys.stdin.buffer) if file or not sys.stdin.isatty() else ""
        listed = entries(text, "facts")
        facts = [*(f for f in facts if f != "-"), *(text.split("\n") if listed is None else listed)]
    sittings.tell(folder, given | {"facts": facts or [""]})
    sittings.go_on(folder, later)


@council.command()
@_RUN
@_weighing
@click.option("--drop", multiple=True, metavar="NAME", help="Remove an option or a criterion.")
@_LATER
@options.model
@options.report
def weigh(where: str | None, later: bool, **given: Any) -> None:
    """Set options against your criteria, or change a weight, and show the table."""
    from think_different.council import comparisons, outputs, progress, stages

    sittings.tell(folder := sittings.open_folder(where), given)
    meeting, table = folder.meeting, folder.meeting.table
    if not (meeting.options or meeting.criteria or any(given.values())):
        raise UsageError(words.NEEDS_OPTIONS)
    if not table or stages.unspoken(meeting):
        sittings.go_on(
            folder, later or not ((table and any(given.values())) or "model" in options.flags())
        )
        return
    outputs.build(folder, language := sittings.language_in(folder))
    if options.wants_json():
        print_json(progress.as_data(folder) | {"table": comparisons.table_data(table)})
    else:
        print_text(comparisons.Comparisons(meeting, language).options(table))


@council.command()
@_RUN
@options.report
def changes(where: str | None) -> None:
    """Print what the new facts changed, and why."""
    from think_different.council import comparisons, progress
    from think_different.council.changes import since_last

    folder = sittings.open_folder(where)
    if not (changed := since_last(folder.meeting)):
        raise UsageError(LINES.join([words.NOTHING_TO_COMPARE, progress.as_text(folder)]))
    if options.wants_json():
        print_json(comparisons.changes_data(changed, sittings.language_in(folder)))
    else:
        print_text(
            comparisons.Comparisons(folder.meeting, sittings.language_in(folder)).changes(changed)
        )


@council.command()
@_RUN
@_HAT
@_ROUND
@_FILE
@options.report
def save(where: str | None, hat: str | None, round_: int | None, file: BinaryIO | None) -> None:
    """Check and keep one hat's contribution, given as JSON."""
    from think_different.council import findings, stages
    from think_different.council.contribution import from_json
    from think_different.council.meeting import Spoke

    if hat is None:
        raise click.MissingParameter(param_type="option", param_hint="'--hat'")
    folder = sittings.open_folder(where)
    meeting, spoken = folder.meeting, from_json(read_text(file or sys.stdin.buffer))
    due = [stage.round for stage in stages.unspoken(meeting) if stage.hat == hat]
    same = [n for (who, n), earlier in meeting.speeches.items() if (who, earlier) == (hat, spoken)]
    round_ = round_ or next(iter([*same, *due]), meeting.next_round())
    cells = meeting.to_score
    if round_ not in same or round_ in due:
        folder.add(Spoke(hat=hat, round=round_, contribution=spoken))
    unread = None if folder.meeting.to_score else findings.unread_scores(cells, spoken)
    sittings.report(folder, [*findings.warnings(hat, round_, spoken), *filter(None, [unread])])


@council.command()
@_RUN
@_HAT
@_ROUND
@click.option("--question", "questions", multiple=True, metavar="TEXT", help="What to ask.")
@_FILE
@options.model
@options.report
@click.pass_context
def ask(
    context: click.Context,
    where: str | None,
    hat: str | None,
    round_: int | None,
    questions: Sequence[str],
    file: BinaryIO | None,
) -> None:
    """Question a hat afterwards, or with no --hat put white's questions to the person."""
    from think_different.council.answers import entries
    from think_different.council.meeting import Asked, Questioned

    folder, text = sittings.open_folder(where), read_text(file) if file else ""
    meeting = folder.meeting
    given = [*questions, *(entries(text, "questions") or text.split("\n"))]
    asked = tuple(valid_unicode(each.strip()) for each in given if each.strip())
    only_white_so_far = all(who == "white" for who, _ in meeting.speeches)
    if hat is None or (hat == "white" and only_white_so_far):
        if asked:
            folder.add(Asked(questions=asked))
    elif asked:
        folder.add(Questioned(hat=hat, round=round_ or meeting.next_round(), text="\n".join(asked)))
    else:
        raise UsageError(words.NEEDS_QUESTION)
    if "model" in options.flags():
        context.exit(sittings.sit(folder))
    sittings.report(folder)


@council.command()
@click.argument("texts", nargs=-1, metavar="[ANSWER]...")
@_RUN
@_FILE
@click.option("--skip", is_flag=True, help="Go on, and leave the questions open.")
@options.report
def answer(texts: Sequence[str], where: str | None, file: BinaryIO | None, skip: bool) -> None:
    """Give the person's answers, after which white goes again."""
    from think_different.council.answers import entries
    from think_different.council.meeting import Answered
    from think_different.harness.requests import numbered

    folder = sittings.open_folder(where)
    text = read_text(file) if file else numbered(texts) if len(texts) > 1 else "".join(texts)
    if (listed := entries(text, "answers")) is not None:
        text = numbered(listed)
    if not (text.strip() or skip):
        raise UsageError(words.NEEDS_ANSWER)
    folder.add(Answered.of(folder.meeting.for_the_person, within_limit(text).strip()))
    sittings.report(folder)


@council.command()
@_RUN
@options.report
def status(where: str | None) -> None:
    """Say where the meeting stands, and what is next."""
    sittings.report(sittings.open_folder(where))


@council.command()
@_RUN
@options.report
def build(where: str | None) -> None:
    """Write brief.md, council.json, six-grid.md and six-grid.html."""
    from think_different.council import outputs

    folder = sittings.open_folder(where)
    paths = [str(path) for path in outputs.build(folder, sittings.language_in(folder))]
    if options.wants_json():
        print_json({"run": str(folder.path), "files": paths})
    else:
        print_text("\n".join(paths))


@council.command()
@_RUN
@_HAT
@_ROUND
@click.option("--prompt", is_flag=True, help="Print what the next hats are asked, instead.")
@click.option("--sitting", type=click.IntRange(1), metavar="N", help="An earlier sitting.")
@options.report
def show(
    where: str | None, hat: str | None, round_: int | None, prompt: bool, sitting: int | None
) -> None:
    """Print the brief so far, or what one hat or round said."""
    from think_different.council import outputs, progress

    folder = sittings.open_folder(where)
    meeting, language = folder.meeting, sittings.language_in(folder)
    if sitting:
        if sitting > meeting.sitting:
            raise UsageError(words.NO_SUCH_SITTING.format(n=sitting, last=meeting.sitting))
        meeting = (*meeting.earlier, meeting)[sitting - 1]

    def chosen(entries: list[dict[str, object]]) -> list[dict[str, object]]:
        return [e for e in entries if hat in (None, e["hat"]) and round_ in (None, e["round"])]

    if prompt:
        due = chosen(progress.as_data(folder)["next"])
        data, text = {"next": due}, "\n\n---\n\n".join(str(each["prompt"]) for each in due)
    else:
        data = outputs.as_data(meeting, language)
        data["contributions"] = chosen(data["contributions"])
        whole = outputs.as_brief(meeting, language, str)
        text = outputs.as_record(meeting, language, str, hat, round_) if hat or round_ else whole
    if options.wants_json():
        print_json(data)
    else:
        print_text(text or words.NONE[language])
