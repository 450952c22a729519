"""Tells a grader that cannot run from one that fails wrong answers."""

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
    """Make `--grade`'s command a check, with the options of one."""
    return Checker.of(options.changed(check=OPTIONS["check"].validate(command, "--grade")))


async def grade(grader: Checker, item: EvalItem, answer: str) -> Verdict:
    """Score an answer. A command that ends without reading it has scored nothing, and raises."""
    verdict = await replace(grader, item=item.raw).judge(answer)
    if verdict.read_the_answer:
        return verdict
    said = words.DID_NOT_READ.format(id=item.id, output=verdict.output or checks.NO_OUTPUT)
    raise ThinkError(said if verdict.passed else LINES.join([said, *verdict.limits]))


async def try_out(command: Checker, item: EvalItem) -> None:
    """Show that a grader or a check runs, before any call is paid for."""
    await grade(command, item, _TRIAL_ANSWER)


def doubt(grades: Sequence[Verdict]) -> Text | None:
    """Only a pass shows that a grader works. With none, its zeros say nothing of the arms."""
    if not grades or any(grade.passed for grade in grades):
        return None
    [(output, _)] = Counter(grade.output for grade in grades).most_common(1)
    return words.GRADER_PASSED_NONE.format(output=output or checks.NO_OUTPUT)
