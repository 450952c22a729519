"""Step mode: the calling agent answers a run's calls. The journal is the only state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import Field

from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.events import FrozenModel, Result
from think_different.harness.model import Reply
from think_different.harness.requests import Check, Verdict
from think_different.harness.run import Run
from think_different.locales import COMMA, checks
from think_different.locales import steps as words
from think_different.runs import runner
from think_different.runs.blocking import wait_for
from think_different.runs.journals import JournalFile
from think_different.settings import Turn
from think_different.text import within_limit
from think_different.workspace.checks import Checker

# Agents send a wave's replies at once, and each waits its turn.
_LOCK_SECONDS = 20
TASK_MARK = "{{task}}"


class Pending(FrozenModel):
    """A call that waits for the agent's reply. `without_task` has `TASK_MARK` for the task."""

    id: str
    prompt: str
    without_task: str = Field(exclude=True)


class Progress(FrozenModel):
    """How a run stands: the calls left, to be answered in any order, or else its result."""

    run: str
    calls: tuple[Pending, ...]
    result: Result | None
    task: str = Field(default="", exclude=True)
    notice: str | None = Field(default=None, exclude_if=lambda notice: notice is None)


def start(turn: Turn, files: Sequence[Attachment] | None = None) -> Progress:
    if images := [file.name for file in files or () if file.images]:
        raise UsageError(words.NO_IMAGES.format(path=images[0]))
    return progress(runner.start(turn, files=files, access="agent"))


def status(run_id: str, checker: Checker | None = None) -> Progress:
    run = _open(JournalFile.open(run_id), checker)
    if _ready_check(run) is None:
        return progress(run)
    with _locked(run_id, checker) as run:
        return progress(run, checker)


def reply(run_id: str, call_id: str | None, text: str, checker: Checker | None = None) -> Progress:
    """Take a call's reply. A repeat is ignored. `call_id` may be None if only one call waits."""
    text = within_limit(text)
    with _locked(run_id, checker) as run:
        if not text.strip():
            raise UsageError(words.EMPTY_REPLY)
        if call_id := _waiting_call(run, call_id, text):
            run.receive(call_id, Reply(text, supplied=True))
        return progress(run, checker)


def progress(run: Run, checker: Checker | None = None) -> Progress:
    """Run the checks that are ready, and list the calls that are left for the agent."""
    assert run.id
    while check := _ready_check(run):
        run.receive_verdict(check.id, _verdict(check, checker or Checker()))
    calls = tuple(_pending(run, call) for call in run.engine.ready)
    stale = run.stale_notice([call.id for call in calls])
    return Progress(
        run=run.id,
        calls=calls,
        result=None if calls else run.result(),
        task=run.header.task,
        notice=stale[run.options.language] if stale else None,
    )


def _verdict(check: Check, checker: Checker) -> Verdict:
    if check.judge:
        return check.judge(check.subject)
    return wait_for(checker.judge(check.subject)).if_it_read_the_answer()


def _open(journal: JournalFile, checker: Checker | None) -> Run:
    """Resume a run, unless it needs a check or a copy that the person has not given."""
    run = runner.resume(journal)
    if not run.is_finished:
        runner.changes.require_rights(run.header, Options.model_construct(), None)
        if run.header.is_checked and not (checker and checker.check):
            raise UsageError(checks.NOT_GIVEN)
    return run


def _ready_check(run: Run) -> Check | None:
    return next((r for r in run.engine.ready.values() if isinstance(r, Check)), None)


@contextmanager
def _locked(run_id: str, checker: Checker | None) -> Iterator[Run]:
    journal = JournalFile.open(run_id)
    with journal.locked(_LOCK_SECONDS):
        run = _open(journal, checker)
        yield run
        runner.add_to_chat(run)


def _waiting_call(run: Run, call_id: str | None, text: str) -> str | None:
    """Find the call that a reply is for. None means that it repeats an earlier reply."""
    ready = run.engine.ready
    earlier = {record.call: record.reply.text for record in run.recorder.received}
    if call_id is None:
        if not ready or (text in earlier.values() and not earlier.keys() & ready):
            return None
        if len(ready) > 1:
            raise UsageError(words.WHICH_CALL.format(calls=COMMA.join(ready)))
        [call_id] = ready
    if f"{call_id}.repair" in ready and text != earlier[call_id]:
        call_id += ".repair"
    if call_id not in ready and call_id not in earlier:
        waiting = COMMA.join(ready) if ready else words.NONE
        raise UsageError(words.NO_SUCH_CALL.format(call=call_id, calls=waiting))
    return call_id if call_id in ready else None


def _pending(run: Run, call_id: str) -> Pending:
    request = run.request(call_id)
    *earlier, last = request.messages
    conversation = "\n\n".join(f"{message.role}: {message.content}" for message in earlier)
    preamble = f"The conversation so far:\n\n{conversation}\n\n" if earlier else ""
    # The task ends the opening that all steps share. Elsewhere the same words are not the task.
    shared = request.shared[0] if request.shared else 0
    before, task, after = last.content[:shared].rpartition(run.header.task)
    marked = before + (TASK_MARK if task else "") + after + last.content[shared:]
    return Pending(id=call_id, prompt=preamble + last.content, without_task=preamble + marked)
