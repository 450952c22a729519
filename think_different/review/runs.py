"""Starts the runs in which a model deliberates on a review or a proposal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from think_different.config import LOCAL
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import harness
from think_different.paradigms import Paradigm
from think_different.review import workflows
from think_different.runs import runner
from think_different.settings import Settings, Turn
from think_different.text import within_limit
from think_different.workspace.secrets import mask

if TYPE_CHECKING:
    from think_different.review.report import Report

Files = Sequence[Attachment] | None
# How many characters of code a model is shown.
_CODE_LIMIT, _EMBEDDED_CODE_LIMIT = 80_000, 6_000


def start_review(
    report: "Report", task: str, settings: Settings, files: Files = None, *, quick: bool = False
) -> runner.Run:
    from think_different.review.brief import ReviewBrief

    options = settings.options
    room = _EMBEDDED_CODE_LIMIT if (options.model or "").startswith(LOCAL) else _CODE_LIMIT
    brief = ReviewBrief.of(report, options.language, room).model_dump_json()
    paradigm = workflows.QUICK_REVIEW if quick else workflows.REVIEW
    turn = _turn(paradigm, task or "Review this code.", settings)
    return runner.start(turn, files=files, workflow_input=brief)


def start_debate(proposal: str, settings: Settings, files: Files = None) -> runner.Run:
    if not proposal.strip():
        raise UsageError(harness.TASK_EMPTY)
    return runner.start(_turn(workflows.DEBATE, proposal, settings), files=files)


def _turn(paradigm: Paradigm, task: str, settings: Settings) -> Turn:
    return settings.change(mode="run").turn(mask(within_limit(task)), paradigm)
