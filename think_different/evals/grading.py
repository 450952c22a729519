"""Runs the `--grade` command, and tells a broken grader from one that fails wrong answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from think_different.config.options import OPTIONS, Options
from think_different.errors import ThinkError
from think_different.evals.items import EvalItem
from think_different.harness.requests import Verdict
from think_different.locales import LINES, Text, checks
from think_different.locales import evals as words
from think_different.workspace.checks import Checker

_TRIAL_ANSWER = "This made-up answer tests whether the command runs."


def grader(command: str, options: Options) -> Checker:
    """Build a checker that runs the `--grade` command."""
    return Checker.of(options.changed(check=OPTIONS["check"].validate(command, "--grade")))


async def grade(grader: Checker, item: EvalItem, answer: str) -> Verdict:
    """Grade an answer. Raise if the command exits without reading it."""
    verdict = await replace(grader, item=item.raw).judge(answer)
    if verdict.read_the_answer:
        return verdict
    message = words.DID_NOT_READ.format(id=item.id, output=verdict.output or checks.NO_OUTPUT)
    raise ThinkError(message if verdict.passed else LINES.join([message, *verdict.limits]))


async def try_out(command: Checker, item: EvalItem) -> None:
    """Run a grader or a check on a dummy answer, so that it fails before any call is paid for."""
    await grade(command, item, _TRIAL_ANSWER)


def doubt(grades: Sequence[Verdict]) -> Text | None:
    """Warn if the grader passed no answer at all, since it may then be broken."""
    if not grades or any(grade.passed for grade in grades):
        return None
    [(output, _)] = Counter(grade.output for grade in grades).most_common(1)
    return words.GRADER_PASSED_NONE.format(output=output or checks.NO_OUTPUT)
