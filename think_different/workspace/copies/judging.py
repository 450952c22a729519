"""Runs the person's check on a change: with their tests as they were, and with the change's."""

from dataclasses import replace

from think_different.errors import ThinkError
from think_different.harness.changes import Change
from think_different.harness.requests import Verdict
from think_different.locales import changes as words
from think_different.workspace import access_times, process, sandbox
from think_different.workspace.check_command import (
    CANNOT_EXECUTE,
    CheckCommand,
    masked_tail,
)
from think_different.workspace.copies.disk import DiskCopy
from think_different.workspace.copies.own_tests import OwnTests, is_test_file
from think_different.workspace.copies.snapshot import Snapshot
from think_different.workspace.sandbox.scratch import scratch_folder


async def judge(snapshot: Snapshot, check: CheckCommand, change: Change) -> Verdict:
    snapshot.require_fit(change)
    own = OwnTests(snapshot, check.command)
    code = own.restored_in(change)
    first, read = await _run(snapshot, check, code)
    second = first
    if code != change:
        second, also_read = await _run(snapshot, check, change)
        read |= also_read
    tests = [edit for edit in change.edits if edit not in code.edits]
    added = [e.path for e in tests if e.before is None and own.is_test(e.path)]
    present = {edit.path for edit in (code or change).edits if edit.after}
    return replace(
        second if first.passed else first,
        command=masked_tail(check.command),
        read_the_answer=bool(read & present) or not present,
        changed_tests=tuple(
            edit.path for edit in tests if edit.path not in added or not first.passed
        ),
        needs_its_tests=second.passed and not first.passed,
        unrun_tests=tuple(name for name in added if name not in read and is_test_file(name)),
    )


async def _run(snapshot: Snapshot, check: CheckCommand, change: Change) -> tuple[Verdict, set[str]]:
    """Run it in a new copy, which holds nothing but the change. Also return the files it read."""
    names = [edit.path for edit in change.edits if edit.after]
    with scratch_folder() as store:
        copy = DiskCopy(snapshot, snapshot.for_check, store.path / "check")

        def prepare() -> sandbox.Confinement:
            copy.bring_to(change)
            for name in names if access_times.are_recorded(store.path) else ():
                access_times.mark_unread(copy.path / name)
            start = sandbox.confine if check.sandboxed else sandbox.redirect
            return copy.lend(start, check.command, check.variables)

        launch = await process.in_a_thread(prepare)
        result = await sandbox.run(launch, copy.scratch, check.timeout)
        verdict = check.verdict_of(result.status, snapshot.secrets.masked(result.output), launch)
        if not change and (result.status in CANNOT_EXECUTE or not result.has_started):
            raise ThinkError(words.CHECK_CANNOT_START.format(output=verdict.output))
        return verdict, {name for name in names if access_times.was_read(launch.folder / name)}
