"""Starts the runs in which a model deliberates on a review or a proposal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import harness
from think_different.paradigms import Paradigm
from think_different.review import workflows
from think_different.runs import runner
from think_different.settings import Settings, Turn
from think_different.text import within_limit
from think_different.workspace.attachments import Attached
from think_different.workspace.secrets import mask

if TYPE_CHECKING:
    from think_different.review.report import Report

Files = Sequence[Attachment] | None
# The calling agent does not say its size, and each step's prompt goes into its context.
_AGENT_WINDOW = 40_000


def start_review(
    report: "Report", task: str, settings: Settings, files: Files = None, *, quick: bool = False
) -> runner.Run:
    from think_different.review.brief import brief_of

    options = settings.options
    brief, code = brief_of(report, options.language)
    paradigm = workflows.QUICK_REVIEW if quick else workflows.REVIEW
    usual = "Review this change." if report.is_diff else "Review this code."
    turn = _turn(paradigm, task or usual, settings)
    given = Attached().plus(options.files).files if files is None else files
    run = runner.start(turn, files=[*code, *given], workflow_input=brief.model_dump_json())
    return run if options.model else runner.fit(run, _AGENT_WINDOW)


def start_debate(proposal: str, settings: Settings, files: Files = None) -> runner.Run:
    if not proposal.strip():
        raise UsageError(harness.TASK_EMPTY)
    return runner.start(_turn(workflows.DEBATE, proposal, settings), files=files)


def _turn(paradigm: Paradigm, task: str, settings: Settings) -> Turn:
    return settings.change(mode="run").turn(mask(within_limit(task)), paradigm)
