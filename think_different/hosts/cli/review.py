"""The code review commands: `review`, `ponytail` (over-engineering) and `debate`."""

import gc
import json
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from think_different.config.options import in_groups
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json
from think_different.locales.config import NOT_WITH
from think_different.settings import Settings

if TYPE_CHECKING:
    from think_different.review.report import Report
    from think_different.runs.runner import Run
    from think_different.workspace.outputs import OutputFile

_FILE = click.Path(dir_okay=False, path_type=Path)
_EXISTING = click.Path(exists=True, allow_dash=True, path_type=Path)
_DEFAULT_BASELINE = ""
_STEPS = click.option("--steps", is_flag=True, help="Print the first calls, for `step reply`.")
_FIXED_BY_WORKFLOW = ["paradigm", "mode", "intensity", "threshold"]
_SCOPE = flags.together(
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
@_SCOPE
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
@_STEPS
@flags.run_options(without=[*_FIXED_BY_WORKFLOW, *flags.EDITING], own=["--threshold"])
def review(
    sarif: Path | None,
    quick: bool,
    task: str,
    steps: bool,
    everything: bool,
    **choices: Any,
) -> None:
    """Scan code for security faults and complexity, with no model.

    No model is called unless --model names one.
    """
    settings, language = _settings(by_steps=steps).only_given_model(), flags.language()
    if not steps:
        settings.require("model", ["files", *flags.WORKSPACE, "placement", "steer", *flags.CHECK])
    only_sarif = str(sarif) == "-"
    sarif_file = _sarif_file(sarif) if sarif and not only_sarif else None
    report = _run_review(**choices, with_history=True)
    if report.coverage_warning:
        flags.say(report.coverage_warning)
    if quick:
        report.drop_red_hat_findings()
    if sarif:
        _write_sarif(report, sarif_file)
    data = report.as_json(language) if flags.wants_json() or steps else {}
    if not data and not only_sarif:
        _print(report, everything)
    failed = False
    if steps or (settings.options.model and any(file.metrics for file in report.files)):
        from think_different.review.runs import start_review

        # Unless standard input is the code under review, it adds to the task.
        has_no_diff = not choices["diff"] and "-" not in map(str, choices["paths"])
        full_task = flags.with_piped(task) if has_no_diff and not steps else task
        files = flags.files(settings, task, full_task)
        run = start_review(report, full_task, settings, files, quick=quick)
        failed = _run_hats(run, data)
    if data:
        print_json(data)
    raise SystemExit(int(_report_gate_failure(report) or failed))


@click.command()
@_SCOPE
@click.option("--fail-on-bloat", is_flag=True, expose_value=False, help="Always on.")
@flags.report
def ponytail(everything: bool, **choices: Any) -> None:
    """Find over-engineering.

    Exits with 1 when a file's bloat score passes the threshold.
    """
    language = flags.language()
    report = _run_review(**choices, fail_on=("bloat",))
    report.keep_only_bloat_findings()
    if flags.wants_json():
        print_json(report.as_audit_json(language))
    else:
        _print(report, everything)
    raise SystemExit(int(_report_gate_failure(report)))


@click.command()
@click.argument("proposal")
@_STEPS
@flags.run_options(without=[*_FIXED_BY_WORKFLOW, *flags.EDITING])
def debate(proposal: str, steps: bool) -> None:
    """Have a design proposal defended, attacked and judged."""
    from think_different.hosts.cli import headless
    from think_different.review.runs import start_debate
    from think_different.runs.runner.steps import progress

    settings = _settings(by_steps=steps)
    task = proposal if steps else flags.with_piped(proposal)
    run = start_debate(task, settings, flags.files(settings, proposal, task))
    if not steps:
        raise SystemExit(headless.execute(run))
    print_json(progress(run).model_dump(mode="json"))


def _settings(*, by_steps: bool) -> Settings:
    settings = flags.settings()
    if not by_steps:
        return settings
    reason = NOT_WITH.format(name="{name}", command="--steps")
    return settings.refuse(reason, in_groups("model", "workspace", "check", "steering"))


def _run_review(paths: tuple[Path, ...], **choices: Any) -> "Report":
    from think_different.review import extra

    extra.require()
    # Syntax trees are many objects with no cycles, which the collector would scan for nothing.
    gc.set_threshold(200_000)
    from think_different.review import pipeline

    return pipeline.review(paths, pipeline.ReviewOptions(**choices))


def _report_gate_failure(report: "Report") -> bool:
    if failure := report.gate_failure:
        flags.say(failure)
    return failure is not None


def _sarif_file(path: Path) -> "OutputFile":
    from think_different.review.sarif import is_our_report
    from think_different.workspace.outputs import OutputFile

    return OutputFile(path, is_our_report)


def _write_sarif(report: "Report", file: "OutputFile | None") -> None:
    from think_different.review.sarif import as_sarif

    written = json.dumps(as_sarif(report, flags.language()), indent=1)
    if file:
        file.write(written.encode())
    else:
        click.echo(written)


def _print(report: "Report", everything: bool) -> None:
    from think_different.review.terminal_text import as_text

    size = None if everything else shutil.get_terminal_size((100, 24))
    colour = False if os.environ.get("NO_COLOR") else None
    click.echo(as_text(report, flags.language(), size), color=colour)


def _run_hats(run: "Run", data: dict[str, Any]) -> bool:
    """Run the hats, and add the result to `data`, or print it if that is empty. True on failure."""
    import asyncio

    from think_different.hosts.cli import headless
    from think_different.runs import runner
    from think_different.runs.runner import steps

    if run.options.model is None:
        data |= steps.progress(run).model_dump(mode="json")
        return False
    if not data:
        click.echo()
        return bool(headless.execute(run))
    result = asyncio.run(runner.execute(run))
    patches = (patch.text for step in result.steps for patch in step.candidates)
    data |= {"patch": next(patches, None), "result": result.model_dump(mode="json")}
    return result.status != "complete"
