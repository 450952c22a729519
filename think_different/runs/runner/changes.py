"""A stored run's change: the rights that it needs again, and applying it."""

from collections.abc import Sequence
from pathlib import Path

from think_different.config.options import Options
from think_different.errors import UsageError
from think_different.harness.changes import Change
from think_different.harness.journal import Checked, Record, RunHeader, change_in, end_of
from think_different.harness.requests import Rights
from think_different.locales import COMMA, SPACE, Text
from think_different.locales import changes as words
from think_different.locales.checks import NOT_GIVEN
from think_different.locales.harness import NEEDS_THE_WORKSPACE
from think_different.runs import named
from think_different.runs.journals import JournalFile
from think_different.workspace.check_command import masked_tail
from think_different.workspace.folder import Folder

_FLAGS = {"run": "--allow-commands", "edit": "--edit"}


def rights_of(options: Options) -> Rights:
    return "edit" if options.edit else "run" if options.allow_commands else "read"


def require_rights(header: RunHeader, options: Options, run_id: str | None) -> None:
    """Refuse to go on with other rights than a run began with, or unasked in another folder."""
    given, lacks_check = rights_of(options), header.is_checked and options.check is None
    if given != header.rights:
        if given == "read" or header.rights == "edit":
            flags = _FLAGS[header.rights] + (" --check CMD" if lacks_check else "")
            raise UsageError(words.NEEDS_THE_FLAG.format(flag=flags))
        raise UsageError(words.HAD_NO_FLAG.format(flag=_FLAGS[given]))
    if given != "read" and lacks_check:
        raise UsageError(NOT_GIVEN)
    if given != "read" and header.access == "workspace" and not options.workspace:
        raise UsageError(NEEDS_THE_WORKSPACE)
    known = named.load(run_id) if run_id and options.workspace == "." else None
    if known and known.folder != Folder(".").root:
        raise UsageError(words.OTHER_FOLDER.format(path=known.folder))


def require_same_check(header: RunHeader, records: Sequence[Record], options: Options) -> None:
    """A recorded verdict on a change is reused, so it must be this check's."""
    if header.rights != "edit" or not isinstance(options.check, str):
        return
    if not header.is_checked:
        raise UsageError(words.HAD_NO_FLAG.format(flag="--check"))
    for record in records:
        if isinstance(record, Checked) and record.verdict.command != masked_tail(options.check):
            raise UsageError(words.OTHER_CHECK.format(command=record.verdict.command))


def latest_with_a_copy(runs: Sequence[str | None]) -> JournalFile | None:
    journals = filter(None, map(JournalFile.find, reversed(runs)))
    return next((journal for journal in journals if journal.header().rights == "edit"), None)


def remember_folder(run_id: str | None, options: Options) -> None:
    if run_id and options.edit and options.workspace:
        named.save(run_id, named.Named(folder=Folder(options.workspace).root))


def apply(journal: JournalFile, folder: str | None = None) -> tuple[Change, Text]:
    """Put a run's change into its folder, or the one given. Return it, and what to say."""
    from think_different.workspace.copies import applying

    header, records = journal.read()
    if not (change := _left_by(header, records)):
        raise UsageError(words.NOTHING_TO_APPLY.format(run=journal.id))
    applying.apply(_folder_of(journal, folder), change)
    end = end_of(records)
    unpassed = [] if end and end.result.status == "complete" else [words.APPLIED_UNPASSED]
    if end and end.result.check and not end.result.check.passed:
        unpassed = [words.APPLIED_FAILING]
    return change, SPACE.join([words.APPLIED.format(names=COMMA.join(change.files)), *unpassed])


def is_applied(journal: JournalFile) -> bool:
    """Whether a run's folder now has its change."""
    from think_different.workspace.copies import applying

    change, known = change_in(journal.read()[1]), named.load(journal.id)
    return bool(change and known and applying.is_applied(known.folder, change))


def unapplied(journal: JournalFile, options: Options) -> tuple[Change | None, Text | None]:
    """A run's change if a next turn can build on it, and what to tell the person of that."""
    from think_different.workspace.copies import applying

    change, known = _left_by(*journal.read()), named.load(journal.id)
    if not (change and known) or applying.is_applied(known.folder, change):
        return None, None
    is_same_folder = options.workspace and Folder(options.workspace).root == known.folder
    if options.allow_commands and is_same_folder and applying.fits(known.folder, change):
        return change, words.BUILDS_ON.format(names=COMMA.join(change.files))
    return None, words.LEFT_BEHIND if options.workspace else None


def _left_by(header: RunHeader, records: Sequence[Record]) -> Change | None:
    """A run's own change, or else the one that it was to build on."""
    return header.change if (own := change_in(records)) is None else own


def _folder_of(journal: JournalFile, given: str | None) -> Path:
    if given:
        return Folder(given).root
    if known := named.load(journal.id):
        return Folder(known.folder).root
    raise UsageError(words.WHICH_FOLDER.format(run=journal.id))
