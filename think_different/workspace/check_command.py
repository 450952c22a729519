"""Runs a check's shell command on an answer, and turns its exit status into a verdict."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from think_different.errors import ThinkError
from think_different.harness.requests import Verdict
from think_different.locales import LINES
from think_different.locales import checks as words
from think_different.workspace import process, sandbox, secrets, variables
from think_different.workspace.answer_files import AnswerFiles
from think_different.workspace.sandbox.scratch import Scratch, scratch_folder
from think_different.workspace.sandbox.view import View, for_command

OUTPUT_LIMIT = 4000
CANNOT_EXECUTE = (126, 127)
_INVALID_ANSWER = ")("
_COPIES_CODE = re.compile(r"\b(?:cp|mv|install|cat) [^;&|]*THINK_DIFFERENT_CODE[^;&|]*(?:&&|;|\n)")


@dataclass(frozen=True, slots=True)
class _Run:
    """One run of the command. `was_read` is None if the file system records no reads."""

    answer: str
    verdict: Verdict
    status: int | None
    was_read: bool | None


@dataclass(frozen=True, slots=True)
class CheckCommand:
    """A shell command that judges answers. `checks.Checker` describes the fields."""

    command: str
    timeout: float
    item: str
    withheld: Sequence[str]
    passed: Sequence[str]
    sandboxed: bool
    judges_project: bool

    async def judge(self, answer: str) -> Verdict:
        run = await self._run(answer)
        if run.status in CANNOT_EXECUTE and not await self._is_the_answers_fault(run):
            raise cannot_start(run.status, run.verdict)
        if self.judges_project or await self._depends_on_the_answer(run):
            return run.verdict
        return replace(run.verdict, read_the_answer=False)

    async def _is_the_answers_fault(self, run: _Run) -> bool:
        """Whether "command not found" came from the answer's code, as a dummy answer avoids it."""
        if run.was_read is False:
            return False
        return (await self._run_control(run, _INVALID_ANSWER)).status not in CANNOT_EXECUTE

    async def _depends_on_the_answer(self, run: _Run) -> bool:
        """Whether the verdict comes from the answer, and would not be the same for any other."""
        if run.was_read:
            # A copy is a read, but the tests that follow may never import it.
            if run.verdict.passed and self.sandboxed and _COPIES_CODE.search(self.command):
                return await self._can_fail(run)
            return True
        # A command can use a file without reading it, as `test -s` and a cloning `cp` do.
        names_answer_file = re.search("THINK_DIFFERENT_(?:ANSWER|CODE)", self.command) is not None
        if not names_answer_file and run.was_read is False:
            return False
        if run.verdict.passed:
            # Outside the sandbox, a copy of the dummy answer would stay on disk.
            is_trusted = names_answer_file and (run.was_read is None or not self.sandboxed)
            return is_trusted or await self._can_fail(run)
        if run.was_read is None:
            return True
        return (await self._run_control(run, _INVALID_ANSWER)).verdict != run.verdict

    async def _can_fail(self, run: _Run) -> bool:
        """Whether the command fails an invalid answer or an empty one."""
        for control in (_INVALID_ANSWER * 50_000, ""):
            if not (await self._run_control(run, control)).verdict.passed:
                return True
        return False

    async def _run_control(self, run: _Run, control: str) -> _Run:
        """Run on a made-up answer. With no sandbox, rerun the real one to overwrite any copy."""
        control_run = await self._run(control)
        if not self.sandboxed and control_run.was_read is not False:
            await self._run(run.answer)
        return control_run

    async def _run(self, answer: str) -> _Run:
        with scratch_folder() as scratch:
            files = AnswerFiles(scratch.path / "answer", answer, self.item)
            launch = await process.in_a_thread(lambda: self._prepare(scratch))
            launch = replace(launch, environment=launch.environment | files.variables)
            result = await sandbox.run(launch, scratch, self.timeout, files.answer)
            # The paths of the scratch folder differ each time, and tell a model nothing.
            printed = result.output.replace(f"{files.folder}{os.sep}", "")
            verdict = self.verdict_of(result.status, printed, launch)
            if not result.has_started:
                raise cannot_start(result.status, verdict)
            was_read = files.were_read() if files.records_reads else None
            return _Run(answer, verdict, result.status, was_read)

    def _prepare(self, scratch: Scratch) -> sandbox.Confinement:
        if not self.sandboxed:
            return sandbox.Confinement(self.command, [], Path.cwd(), self.variables, set())
        return sandbox.confine(self.view_of(Path.cwd()), self.command, self.variables, scratch)

    @property
    def variables(self) -> dict[str, str]:
        if self.sandboxed:
            return variables.harmless(self.passed)
        return variables.without_keys(self.passed, self.withheld)

    def view_of(self, folder: Path, sources: Collection[Path] = ()) -> View:
        return for_command(self.command, self.variables, self.passed, folder, sources)

    def verdict_of(self, status: int | None, printed: str, launch: sandbox.Confinement) -> Verdict:
        output = masked_tail(printed)
        backend = sandbox.backend().NAME if self.sandboxed else None
        if status == 0:
            return Verdict(True, output, backend)
        if status is None:
            output = f"{output}\n{timeout_message(self.timeout)}".strip()
        text = f"{self.command}\n{output}"
        withheld = os.environ.keys() - launch.environment.keys()
        hidden = {path.name for path in launch.hidden if path.is_file() or path.name == ".git"}
        return Verdict(
            False,
            output or f"It exited with status {status}.",
            backend,
            missed_variables=tuple(sorted(withheld.intersection(re.findall(r"\w{2,}", text)))),
            missed_files=tuple(sorted(hidden.intersection(re.findall(r"[\w.-]*\w", text)))),
        )


def masked_tail(output: str) -> str:
    """The end of the output, masked first: a cut could separate a secret from its name."""
    return secrets.mask(secrets.mask_variables(output, os.environ))[-OUTPUT_LIMIT:].strip()


def timeout_message(seconds: float) -> str:
    return f"The check timed out after {seconds:g} seconds."


def cannot_start(status: int | None, verdict: Verdict) -> ThinkError:
    cause = words.EXIT.format(code=status, output=verdict.output)
    return ThinkError(LINES.join([words.CANNOT_START.format(cause=cause), *verdict.limits]))
