"""A run driven one reply at a time by somebody else's model. The journal is its only state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pydantic import Field

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.events import FrozenModel, Result
from think_different.harness.journal import Received
from think_different.harness.model import Reply
from think_different.harness.requests import Check
from think_different.harness.run import Run
from think_different.locales import COMMA, checks
from think_different.locales import steps as words
from think_different.runs import turns
from think_different.runs.journals import JournalFile
from think_different.session import Turn
from think_different.text import within_limit

# Agents send a wave's replies at once, and each waits its turn.
_LOCK_SECONDS = 20
TASK_MARK = "{{task}}"


class Pending(FrozenModel):
    id: str
    prompt: str
    without_task: str = Field(exclude=True)


class Progress(FrozenModel):
    """`calls` may be answered in any order. `result` comes once none is left."""

    run: str
    calls: tuple[Pending, ...]
    result: Result | None
    task: str = Field(default="", exclude=True)
    notice: str | None = Field(default=None, exclude_if=lambda notice: notice is None)


def start(turn: Turn, files: Sequence[Attachment] = ()) -> Progress:
    if pictured := [each.name for each in files if each.images]:
        raise UsageError(words.NO_IMAGES.format(path=pictured[0]))
    # The agent takes every step, and the person is the agent's to ask.
    turn = replace(turn, seats={}, steer=False)
    return progress(turns.start(turn, files=files, access="agent"))


def status(run_id: str) -> Progress:
    run = turns.reopen(run_id)
    if _own_check(run) is None:
        return progress(run)
    with _holding(run_id) as run:
        return progress(run)


def reply(run_id: str, call_id: str | None, text: str) -> Progress:
    """Take a call's reply. The first stands, so a repeat is harmless. A lone call needs no name."""
    text = within_limit(text)
    with _holding(run_id) as run:
        if not text.strip():
            raise UsageError(words.EMPTY_REPLY)
        if call_id := _waiting_call(run, call_id, text):
            run.receive(call_id, Reply(text, supplied=True))
        return progress(run)


def progress(run: Run) -> Progress:
    """Run the checks that are ready, and list the calls that are left for the agent."""
    assert run.id
    while (check := _own_check(run)) and check.judge:
        run.receive_verdict(check.id, check.judge(check.subject))
    calls = tuple(_pending(run, call) for call in run.ready)
    result = None if calls else run.result()
    notice = run.stale_notice([*run.ready])
    return Progress(run=run.id, calls=calls, result=result, task=run.spec.task, notice=notice)


def _own_check(run: Run) -> Check | None:
    """Find a check that the workflow makes itself. The person's cannot be given here."""
    if run.spec.attempts and not run.is_finished:
        raise UsageError(checks.NOT_GIVEN)
    return next((each for each in run.ready.values() if isinstance(each, Check)), None)


@contextmanager
def _holding(run_id: str) -> Iterator[Run]:
    journal = JournalFile.open(run_id)
    with journal.locked(_LOCK_SECONDS):
        _own_check(run := turns.replay(journal))
        yield run
        turns.add_to_chat(run)


def _waiting_call(run: Run, call_id: str | None, text: str) -> str | None:
    """Find the call that a reply is for. None means that it repeats an earlier reply."""
    earlier = {r.call: r.reply.text for r in run.records if isinstance(r, Received)}
    if call_id is None:
        if not run.ready or (text in earlier.values() and not earlier.keys() & run.ready):
            return None
        if len(run.ready) > 1:
            raise UsageError(words.WHICH_CALL.format(calls=COMMA.join(run.ready)))
        [call_id] = run.ready
    if f"{call_id}.repair" in run.ready and text != earlier[call_id]:
        call_id += ".repair"
    if call_id not in run.ready and call_id not in earlier:
        waiting = COMMA.join(run.ready) if run.ready else words.NONE
        raise UsageError(words.NO_SUCH_CALL.format(call=call_id, calls=waiting))
    return call_id if call_id in run.ready else None


def _pending(run: Run, call_id: str) -> Pending:
    request = run.request(call_id)
    *earlier, last = request.messages
    conversation = "\n\n".join(f"{message.role}: {message.content}" for message in earlier)
    lead = f"The conversation so far:\n\n{conversation}\n\n" if earlier else ""
    # The task ends the opening that all steps share. Elsewhere the same words are not the task.
    before, task, after = last.content[: request.shared].rpartition(run.spec.task)
    marked = before + (task and TASK_MARK) + after + last.content[request.shared :]
    return Pending(id=call_id, prompt=lead + last.content, without_task=lead + marked)
