"""Joins a council's folder to a run on the harness, in both directions."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from think_different.config import Settings
from think_different.council.brief import language_of
from think_different.council.feature import is_council
from think_different.council.folder import Folder
from think_different.council.meeting import RECORDS, Meeting
from think_different.council.workflow import workflow
from think_different.errors import UsageError
from think_different.harness.journal import Received, RunHeader, end_of
from think_different.harness.run import Plan, Run
from think_different.locales import council as words
from think_different.runs import storage, turns
from think_different.runs.journals import JournalFile
from think_different.session import Turn


def locate(given: str | None) -> Folder:
    """A folder, the id of a council that ran elsewhere, such as in a chat, or else the latest."""
    if given is None:
        folder = Folder.latest()
    elif Folder.exists(Path(given)) or not storage.find("runs", given):
        folder = Folder(Path(given))
    elif Folder.exists(path := storage.folder("councils") / given):
        folder = Folder(path)
    else:
        spec = JournalFile.open(given).spec()
        if not is_council(spec):
            raise UsageError(words.NOT_A_COUNCIL_RUN.format(run=given))
        folder = Folder.create(path, spec.task, language_of(spec.task, spec.language))
        folder.delegate(given)
    catch_up(folder)
    return folder


def last_spec(folder: Folder) -> RunHeader | None:
    """How the folder's last run was made, if its journal is still on this machine."""
    return (
        JournalFile.open(folder.run).spec()
        if folder.run and storage.find("runs", folder.run)
        else None
    )


def run_for(folder: Folder, settings: Settings) -> Run:
    """The run that was under way, or else a new one that starts where the folder stands."""
    if folder.run and catch_up(folder) and (run := turns.reopen(folder.run)).ready:
        return run
    turn = Turn(folder.meeting.question, "hats", "run", "deep", "thinking", settings.language)
    given = RECORDS.dump_json(folder.meeting.records).decode()
    spec, last = turns.spec_of(turn, settings, given), last_spec(folder)
    run = turns.create(spec.model_copy(update={"files": last.files}) if last else spec)
    assert run.id
    folder.delegate(run.id)
    return run


def catch_up(folder: Folder) -> bool:
    """Copy in what the folder's run has heard. False when the folder has gone its own way."""
    with suppress(UsageError):
        heard, kept = Meeting(folder.meeting.question), list(folder.meeting.records)
        spec, records = JournalFile.open(folder.run or "").read()
        if end_of(records):
            # A finished meeting's last words stand, however its prompts have changed since.
            replies = [each for each in reversed(records) if isinstance(each, Received)]
            records = [each.model_copy(update={"digest": None}) for each in replies]
        Run(spec, Plan(partial(workflow, meeting=heard)), records=records)
        if heard.records[: len(kept)] == kept:
            for record in heard.records[len(kept) :]:
                folder.add(record)
            return True
    return False
