"""`review`, `ponytail` and `debate`."""

import gc
import json
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from think_different.config import Settings
from think_different.errors import UsageError
from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json
from think_different.locales import review as words
from think_different.markers import inert

if TYPE_CHECKING:
    from think_different.harness.run import Run
    from think_different.review.report import Report
    from think_different.workspace.outputs import OutputFile

_FILE = click.Path(dir_okay=False, path_type=Path)
_EXISTING = click.Path(exists=True, allow_dash=True, path_type=Path)
_DEFAULT_BASELINE = ""
_steps = click.option("--steps", is_flag=True, help="Print the first calls, for `step reply`.")
_what = options.together(
    click.argument("paths", nargs=-1, type=_EXISTING),
    click.option(
        "--git-diff", "ref", is_flag=False, flag_value="HEAD", metavar="[REF]",
        help="Judge only the lines changed since REF (HEAD), or in a range.",
    ),
    click.option("--staged", is_flag=True, help="Judge only the staged lines."),
    click.option(
        "--diff", is_flag=False, flag_value="-", metavar="[FILE]",
        help="Judge a unified diff, from a file or standard input.",
    ),
    click.option("--exclude", multiple=True, metavar="GLOB", help="As a line of .gitignore."),
    click.option("--config", type=_FILE, help="A TOML file of review settings."),
    click.option(
        "--baseline", is_flag=False, flag_value=_DEFAULT_BASELINE, metavar="[FILE]",
        help="Leave out the findings that this file accepts.",
    ),
    click.option("--no-baseline", is_flag=True, help="Show the accepted findings too."),
    click.option(
        "--threshold", type=click.FloatRange(0, 100), metavar="N",
        help="The highest bloat score that passes (25).",
    ),
    click.option(
        "--all", "everything", is_flag=True,
        help="Show every finding and measurement, not one screen.",
    ),
)  # fmt: skip


@click.command()
@_what
@click.option(
    "--fail-on", multiple=True, metavar="GATE",
    help="Exit with 1 on critical, high, medium, low, bloat, complexity, races or a rule.",
)  # fmt: skip
@click.option(
    "--write-baseline", is_flag=False, flag_value=_DEFAULT_BASELINE, metavar="[FILE]",
    help="Accept today's findings, so that only new ones count.",
)  # fmt: skip
@click.option("--select", multiple=True, metavar="RULE", help="Use only these rules.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Turn a rule off.")
@click.option("--severity", multiple=True, metavar="RULE=LEVEL", help="Rate a rule yourself.")
@click.option(
    "--max-complexity", type=int, metavar="N",
    help="The highest cognitive complexity that passes (25).",
)  # fmt: skip
@click.option("--sarif", type=_FILE, help="Also write SARIF here.")
@click.option("--coverage", type=_FILE, help="A Cobertura or LCOV report.")
@click.option("--quick", is_flag=True, help="White, black and yellow only.")
@click.option("--context", "task", default="", help="What the code is for, for a model.")
@_steps
@options.model
@options.report
def review(
    sarif: Path | None,
    quick: bool,
    task: str,
    steps: bool,
    everything: bool,
    **choices: Any,
) -> None:
    """Six hats on code, from measurements. No model is called unless --model names one."""
    settings = options.settings()
    if "base_url" in options.flags() and "model" not in options.flags():
        raise UsageError(words.NEEDS_MODEL)
    only_sarif = str(sarif) == "-"
    sarif_file = _sarif_file(sarif) if sarif and not only_sarif else None
    report = _run_review(**choices, with_history=True)
    if report.coverage_warning:
        click.echo(inert(report.coverage_warning[settings.language]), err=True)
    if quick:
        report.drop_red_hat_findings()
    if sarif:
        _write_sarif(report, settings, sarif_file)
    data = report.as_json(settings.language) if options.wants_json() or steps else {}
    if not data and not only_sarif:
        _print(report, settings, everything)
    failed = False
    if steps or ("model" in options.flags() and any(file.metrics for file in report.files)):
        from think_different.review.runs import start_review

        run = start_review(report, task, settings, quick=quick, own_model=not steps)
        failed = _deliberate(run, settings, data, by_steps=steps)
    if data:
        print_json(data)
    raise SystemExit(int(_fails(report, settings) or failed))


@click.command()
@_what
@click.option("--fail-on-bloat", is_flag=True, hidden=True, expose_value=False)
@options.report
def ponytail(everything: bool, **choices: Any) -> None:
    """Find over-engineering. Exits with 1 when a file's bloat score passes the threshold."""
    settings = options.settings()
    report = _run_review(**choices, fail_on=("bloat",))
    report.keep_only_bloat_findings()
    if options.wants_json():
        print_json(report.as_audit_json(settings.language))
    else:
        _print(report, settings, everything)
    raise SystemExit(int(_fails(report, settings)))


@click.command()
@click.argument("proposal")
@_steps
@options.model
@options.intensity
@options.language
@options.events
def debate(proposal: str, steps: bool) -> None:
    """Set green against black, under blue, on a proposal."""
    from think_different.hosts.cli.headless import carry_on
    from think_different.review.runs import start_debate
    from think_different.tools.steps import progress

    run = start_debate(proposal, options.settings(), own_model=not steps)
    if not steps:
        raise SystemExit(carry_on(run))
    print_json(progress(run).model_dump(mode="json"))


def _run_review(paths: tuple[Path, ...], **choices: Any) -> "Report":
    from think_different.review import extra

    extra.require()
    # Syntax trees are many objects with no cycles, which the collector would scan for nothing.
    gc.set_threshold(200_000)
    from think_different.review import pipeline

    return pipeline.review(paths, pipeline.ReviewOptions(**choices))


def _fails(report: "Report", settings: Settings) -> bool:
    if failure := report.gate_failure:
        click.echo(inert(failure[settings.language]), err=True)
    return failure is not None


def _sarif_file(path: Path) -> "OutputFile":
    from think_different.review.sarif import is_our_report
    from think_different.workspace.outputs import OutputFile

    return OutputFile(path, is_our_report)


def _write_sarif(report: "Report", settings: Settings, file: "OutputFile | None") -> None:
    from think_different.review.sarif import as_sarif

    written = json.dumps(as_sarif(report, settings.language), indent=1)
    if file:
        file.write(written.encode())
    else:
        click.echo(written)


def _print(report: "Report", settings: Settings, everything: bool) -> None:
    from think_different.review.terminal_text import as_text

    size = None if everything else shutil.get_terminal_size((100, 24))
    colour = False if os.environ.get("NO_COLOR") else None
    click.echo(as_text(report, settings.language, size), color=colour)


def _deliberate(run: "Run", settings: Settings, data: dict[str, Any], *, by_steps: bool) -> bool:
    """Add the run to `data`, or show it if there is none. True if it fell short."""
    from think_different.hosts.cli.headless import carry_on
    from think_different.runs import turns
    from think_different.runs.blocking import wait_for
    from think_different.tools import steps

    if by_steps:
        data |= steps.progress(run).model_dump(mode="json")
        return False
    if not data:
        click.echo()
        return bool(carry_on(run))
    result = wait_for(turns.finish(run, settings))
    offered = (each.text for step in result.steps for each in step.candidates)
    data |= {"patch": next(offered, None), "result": result.model_dump(mode="json")}
    return result.status != "complete"


COMMANDS = [review, ponytail, debate]
