"""The attempts at a change: what the check said of each, and which of them is delivered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from think_different.harness.attachments import fenced
from think_different.harness.changes import Change, Copy
from think_different.harness.gates import gate_line, listing
from think_different.harness.requests import Check, Delivery, Gate, Job, Retry, Steps, Verdict
from think_different.locales import COMMA, LINES, Text
from think_different.locales import changes as words
from think_different.markers import Section
from think_different.paradigms.base import material, shown
from think_different.paradigms.checking import NO_OVERFIT, RETRY_TEMPERATURE
from think_different.paradigms.hands_on.tallies import excerpt, tally

CHANGE = Section("change", words.CHANGE)
_BEFORE = Section("before", words.BEFORE)
ANSWER = (
    "Last, between <answer> and </answer>, write the reply to the person: what was wrong or "
    "wanted, the whole change as it now stands, and anything that they must still do or know. They "
    "see nothing else but the diff, so say nothing of earlier attempts, notes or labels."
)
_OWN_TESTS = (
    "It is run with the person's own tests and their settings as they were, so changing those "
    "cannot make it pass. Tests that you add are run as well."
)


@dataclass(frozen=True, slots=True, eq=False)
class Attempt:
    """A change, with its answer. It `is_empty` if it leaves the copy as it found it."""

    name: Text
    change: Change
    answer: str
    verdict: Verdict | None
    is_empty: bool

    @property
    def is_good(self) -> bool:
        return not self.is_empty and (self.verdict is None or self.verdict.passed)

    @property
    def merit(self) -> tuple[int, ...]:
        """Higher is better. Of changes that fail, that is the one that passes the most tests."""
        if self.is_good or self.verdict is None:
            return (2 * self.is_good,)
        passed, failed = tally(self.verdict.output)
        return (1, passed, -failed, self.verdict.needs_its_tests, -self.change.size)


class ChangeLoop:
    """The changes of one run. `head` is the one that the next step builds on."""

    def __init__(self, job: Job) -> None:
        self.attempts: list[Attempt] = []
        self.section = CHANGE
        self.head = self.start = job.change or Change()
        self._limit = job.attempts
        self._before: Verdict | None = None
        self._verdicts: dict[Change, Verdict] = {}
        self._rounds = 0
        self._first_in_force = 0
        self._chosen: Attempt | None = None

    @property
    def evidence(self) -> str:
        """What every step is told of the check."""
        if not (before := self._before):
            return ""
        outcome = "passed" if before.passed else "failed"
        return (
            f"The person's check will judge the change:\n{fenced(before.command)}\n{_OWN_TESTS} "
            f"Before any change it {outcome}, and printed:\n{fenced(before.output)}"
        )

    @property
    def best(self) -> Attempt:
        """Of equals the later, which was written with more in view."""
        in_force = self.attempts[self._first_in_force :]
        if self._chosen and self._chosen in in_force:
            return self._chosen
        if all(attempt.is_empty for attempt in in_force):
            return in_force[0]  # It answers the person, and the rest only answer the check.
        return max(reversed(in_force), key=lambda attempt: attempt.merit)

    def check_before(self) -> Steps[None]:
        if self._limit:
            [output] = yield [Check("before", self.start.digest, change=self.start)]
            self._before = before = output.verdict
            assert before
            template = words.PASSED_BEFORE if before.passed else words.FAILED_BEFORE
            line = gate_line(template.format(command=before.command))
            shown_output = "" if before.passed else excerpt(before.output)
            yield Gate(
                None, LINES.join(filter(None, [line, shown_output])), section=_BEFORE, is_final=True
            )
        yield Delivery(None, "", None, self._before, 0)

    def supersede(self) -> None:
        """Let later attempts outrank those so far, as they answer a review or the person."""
        self._first_in_force = len(self.attempts)
        self._rounds = 0

    def submit(self, change: Change | None, answer: str, name: Text) -> Steps[Attempt]:
        [attempt] = yield from self.submit_all({name: (change, answer)})
        return attempt

    def submit_all(self, made: Mapping[Text, tuple[Change | None, str]]) -> Steps[list[Attempt]]:
        """Have the check judge these changes side by side. Together they count as one round."""
        self._rounds += 1
        changes = {name: change or Change() for name, (change, _) in made.items()}
        unjudged = (
            c for c in changes.values() if c and c != self.start and c not in self._verdicts
        )
        if self._limit and (new := [*dict.fromkeys(unjudged)]):
            numbered = enumerate(new, len(self._verdicts) + 1)
            outputs = yield [Check(f"attempt.{n}", c.digest, change=c) for n, c in numbered]
            for change, output in zip(new, outputs, strict=True):
                assert output.verdict
                self._verdicts[change] = self._as_counted(output.verdict, change)
        attempts = [
            Attempt(name, c, made[name][1], self._verdicts.get(c), is_empty=c == self.start)
            for name, c in changes.items()
        ]
        self.attempts += attempts
        for attempt in attempts:
            yield Gate(None, self._report(attempt), section=self.section, is_final=True)
        yield from self._deliver(self.best)
        return attempts

    def choose(self, attempt: Attempt) -> Steps[None]:
        self._chosen = attempt
        yield from self._deliver(attempt)

    def mend(self) -> Steps[None]:
        """Send the best failure back, until a change passes, stops changing or is the last."""
        while self._rounds < self._limit and self._is_worth_mending(self.best):
            n = len(self.attempts) + 1
            [reply] = yield [self._mend_call(self.best, n)]
            known = {attempt.change for attempt in self.attempts}
            attempt = yield from self.submit(reply.change, reply.answer, words.ATTEMPT.format(n=n))
            if attempt.change in known:
                self._rounds = self._limit

    def finish(self) -> Steps[str]:
        """Mend what fails, and deliver the best. Unless that is good, the run ends as partial."""
        yield from self.mend()
        best = self.best
        problem = self._problem(best)
        of_all = max(self.attempts, key=lambda attempt: attempt.merit)
        if problem and of_all.merit > best.merit:
            best = of_all
            problem = self._problem(best) or words.LATER_WORK_FAILED.format(name=best.name)
            yield from self._deliver(best)
        if problem:
            yield Gate(None, problem, stops=True, is_final=True)
        return best.answer

    def _is_worth_mending(self, attempt: Attempt) -> bool:
        if attempt.is_good or not (attempt.answer and self._before):
            return False
        # A check that has passed all along, and has read no change, has no failure to work from.
        has_judged = attempt.verdict is not None and attempt.verdict.read_the_answer
        return has_judged or not self._before.passed

    def _deliver(self, attempt: Attempt) -> Steps[None]:
        self.head = attempt.change
        change = None if attempt.is_empty else attempt.change
        yield Delivery(change, attempt.answer, attempt.verdict, self._before, len(self._verdicts))

    def _as_counted(self, verdict: Verdict, change: Change) -> Verdict:
        """A pass that never read the change is none, unless a file's mere presence explains it."""
        adds_or_removes = any(
            not (e.before and e.after) or e.before.sha256 == e.after.sha256 for e in change.edits
        )
        if verdict.passed and adds_or_removes and self._before and not self._before.passed:
            return replace(verdict, read_the_answer=True)
        if verdict.passed and not verdict.read_the_answer:
            return replace(verdict, passed=False)
        return verdict

    def _report(self, attempt: Attempt) -> Text:
        if attempt.is_empty:
            return gate_line(words.CHANGED_NOTHING.format(name=attempt.name))
        if not attempt.change:
            return gate_line(words.TOOK_BACK.format(name=attempt.name))
        made = words.CHANGED.format(name=attempt.name, files=COMMA.join(attempt.change.files))
        if not (verdict := attempt.verdict) or not self._before:
            return gate_line(made, words.NOT_CHECKED)
        outcome = words.FAILS
        if verdict.passed:
            outcome = words.STILL_PASSES if self._before.passed else words.PASSES_NOW
        elif verdict.needs_its_tests:
            outcome = words.PASSES_ONLY_WITH_ITS_TESTS
        elif not verdict.read_the_answer:
            outcome = words.DID_NOT_READ
        line = gate_line(
            made,
            outcome,
            listing(words.TESTS_RESTORED, verdict.changed_tests),
            listing(words.TESTS_UNRUN, verdict.unrun_tests),
        )
        return LINES.join(filter(None, [line, "" if verdict.passed else excerpt(verdict.output)]))

    def _problem(self, best: Attempt) -> Text | None:
        if best.is_empty:
            return words.NO_FURTHER_CHANGE if self.start else words.NO_CHANGE
        if best.is_good or not (verdict := best.verdict):
            return None
        details = {"n": len(self._verdicts), "name": best.name, "output": fenced(verdict.output)}
        if verdict.needs_its_tests:
            return words.NEEDS_ITS_TESTS.format(names=COMMA.join(verdict.changed_tests), **details)
        template = words.NONE_PASSED if verdict.read_the_answer else words.NEVER_READ
        # If some tests passed in the sandbox, it is hardly the cause.
        has_run = not verdict.read_the_answer or tally(verdict.output)[0]
        limits = replace(verdict, sandbox=None).limits if has_run else verdict.limits
        return LINES.join([template.format(**details), *limits])

    def _mend_call(self, best: Attempt, n: int) -> Retry:
        failure = best.verdict.output if best.verdict else ""
        worse = self.attempts[self.attempts.index(best) + 1 :]
        notes = material(
            self.evidence,
            shown("The reply that came with the change so far", best.answer),
            *_failures(worse[-1:], "A later change did no better, and was thrown away"),
            _what_failed(best),
        )
        return Retry(
            f"mend.{n}",
            words.ATTEMPT.format(n=n),
            self.section,
            "Work out from the output what is still wrong, and mend it. Change the approach if a "
            f"patch will not do. {NO_OVERFIT} If the task itself needs a test to change, or the "
            f"failure has nothing to do with it, change nothing more, and say so. {ANSWER}",
            notes,
            "proposal",
            temperature=RETRY_TEMPERATURE,
            failure=failure,
            copy=Copy("change", best.change, "deliver"),
        )


def _what_failed(attempt: Attempt) -> str:
    if not (verdict := attempt.verdict):
        return "No file was changed, so the check still fails."
    restored = ", ".join(verdict.changed_tests)
    return material(
        shown("The check failed on this change, and printed", fenced(verdict.output)),
        f"It passes only with your changes to {restored}." if verdict.needs_its_tests else "",
        "" if verdict.read_the_answer else "It never opened the files that you changed.",
    )


def _failures(attempts: Sequence[Attempt], heading: str) -> list[str]:
    return [
        shown(heading, material(fenced(a.change.diff[:4000]), excerpt(a.verdict.output)))
        for a in attempts
        if a.verdict
    ]
