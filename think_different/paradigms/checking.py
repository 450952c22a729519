"""Runs a workflow under the user's check command, retrying until an answer passes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from think_different.harness.attachments import fenced
from think_different.harness.gates import gate_line
from think_different.harness.requests import Check, Gate, Job, Retry, Steps, Workflow
from think_different.locales import LINES
from think_different.locales import checks as words
from think_different.markers import Section

CHECK = Section("check", words.CHECK)
NO_OVERFIT = (
    "Do not bend the answer to the check's cases: it must be right for the task as a whole."
)
# Warm, since at a low temperature a model tends to write the failed answer again.
RETRY_TEMPERATURE = 0.7
_LINES_SHOWN = 6
_CHARACTERS_SHOWN = 600


@dataclass(slots=True)
class CheckLoop:
    """The state of a check-and-retry loop: attempts made, the last answer, and the failures."""

    limit: int
    section: Section = CHECK
    made: int = 0
    passed: bool = False
    got_empty_answer: bool = False
    check_ignored_answer: bool = False
    answer: str = ""
    outputs: list[str] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        """Whether to try again. An empty answer ends the search, until the run is resumed.

        So does a check that never read the answer, since it would say the same of the next.
        """
        is_over = self.passed or self.got_empty_answer or self.check_ignored_answer
        return self.made < self.limit and not is_over

    @property
    def failure(self) -> str:
        """The last answer and what the check said of it, as material for a prompt."""
        *earlier, last = self.outputs
        before = [f"An earlier answer failed with:\n{fenced(output)}" for output in earlier[-2:]]
        latest = f"The latest answer:\n{self.answer}\n\nIt failed the check, which printed:"
        return "\n\n".join([*before, f"{latest}\n{fenced(last)}"])

    def check(self, answer: str, after: str | None = None) -> Steps[bool]:
        """Check an answer, report the verdict in a gate, and return whether it passed."""
        self.got_empty_answer = not answer
        if not answer:
            return False
        self.answer = answer
        self.made += 1
        [verdict] = yield [Check(f"attempt.{self.made}", answer)]
        self.passed = verdict.passed
        self.check_ignored_answer = not verdict.read_the_answer
        message = words.PASSED if verdict.passed else words.FAILED
        if self.check_ignored_answer:
            message = words.UNREAD
        line = gate_line(message.format(n=self.made, limit=self.limit))
        if not verdict.passed:
            self.outputs.append(verdict.text)
            line = LINES.join(filter(None, [line, tail_of(verdict.text)]))
        yield Gate(after, line, section=self.section)
        return verdict.passed

    def mend(self, given: str = "") -> Steps[None]:
        """Send the failure back to the model, and check what it writes."""
        n = self.made + 1
        call = Retry(
            f"mend.{n}",
            words.ATTEMPT.format(n=n),
            self.section,
            "A program ran the person's check on the latest answer, and it failed. Work out from "
            "its output what went wrong, by tracing the failing case. Change the approach if a "
            f"patch will not do. {NO_OVERFIT} Last, between <answer> and </answer>, write the "
            "complete reply to the person, in the form that they asked for. They see nothing else, "
            "so say nothing of earlier attempts.",
            f"{given}\n\n{self.failure}".lstrip(),
            "proposal",
            temperature=RETRY_TEMPERATURE,
            failure=self.outputs[-1],
        )
        [reply] = yield [call]
        yield from self.check(reply.answer)


def tail_of(output: str) -> str:
    """The last lines of a check's output, as a gate shows them."""
    tail = "\n".join(output.splitlines()[-_LINES_SHOWN:])[-_CHARACTERS_SHOWN:]
    return fenced(tail) if tail else ""


Checked = Callable[[Job, CheckLoop], Workflow]
"""A workflow that runs the check itself. Its answer is final if it passed."""


def under_check(workflow: Callable[[Job], Workflow], checked: Checked | None, job: Job) -> Workflow:
    """Run a paradigm's `checked` workflow, or else its usual one, then retry failures."""
    loop = CheckLoop(job.attempts)
    if checked:
        answer = yield from checked(job, loop)
    else:
        answer = yield from workflow(job)
        yield from loop.check(answer)
    while loop.is_open:
        yield from loop.mend()
        answer = loop.answer
    return answer
