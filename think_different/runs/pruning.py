"""Deletes runs and chats, and all that was stored only for them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from think_different.errors import ThinkError
from think_different.harness.journal import Steered
from think_different.runs import histories, named, storage, typed_lines
from think_different.runs.chats import ChatFile
from think_different.runs.journals import JournalFile, journals_with_headers

_NANOSECONDS_PER_DAY = 24 * 60 * 60 * 10**9
# Long enough to outlast another process that is only reading, or is deleting the same run.
_LOCK_SECONDS = 1


def old_runs(days: float | None, keep: int | None) -> list[JournalFile]:
    """Return the idle runs that are older than `days` and not among the latest `keep`."""
    return _older_than(days, storage.newest_first("runs")[keep or 0 :])


def old_trials(days: float | None, keep: int | None) -> list[JournalFile]:
    """Evals' journals that are older than `days`, and older than the latest `keep` runs."""
    trials, runs = storage.newest_first("evals"), storage.newest_first("runs")
    if keep:
        oldest_kept = storage.changed_at(runs[keep - 1]) if len(runs) >= keep else 0
        trials = [path for path in trials if storage.changed_at(path) < oldest_kept]
    return _older_than(days, trials)


def delete_chats(chats: Sequence[ChatFile]) -> list[str]:
    """Delete chats with their runs, forks and typed lines. Return the ids of the runs."""
    runs = {chat: _with_forks(chat) for chat in chats}
    texts = {chat: set(_texts_of(chat, runs[chat])) for chat in chats}
    journals = {journal.id: journal for of_chat in runs.values() for journal in of_chat}
    delete_runs([*journals.values()])
    for chat in chats:
        typed_lines.delete(chat.id, texts[chat])
        chat.path.unlink(missing_ok=True)
    return [*journals]


def delete_runs(journals: Sequence[JournalFile]) -> None:
    for journal in journals:
        with journal.locked(_LOCK_SECONDS):
            journal.path.unlink(missing_ok=True)
        named.delete(journal.id)
        (storage.folder("locks") / journal.id).unlink(missing_ok=True)
    with histories.locked():
        journals = [*map(JournalFile, storage.newest_first("runs"))]
        histories.keep_only(id_ for journal in journals for id_ in journal.history_ids())


def _older_than(days: float | None, paths: Sequence[Path]) -> list[JournalFile]:
    cutoff = time.time_ns() - (days or 0) * _NANOSECONDS_PER_DAY
    old = (JournalFile(path) for path in paths if storage.changed_at(path) <= cutoff)
    return [journal for journal in old if not journal.is_running()]


def _with_forks(chat: ChatFile) -> list[JournalFile]:
    """Return a chat's runs and their forks, which hold copies of its task, files and messages."""
    ids = {journal.id for journal in chat.journals()}
    with suppress(ThinkError):
        ids |= {*chat.runs()}
    # Oldest first, so that a fork is met after the run that it came from.
    headers = sorted(journals_with_headers(), key=lambda pair: pair[1].created)
    for journal, header in headers:
        if header.forked_from in ids or header.forked_from_chat == chat.id:
            ids.add(journal.id)
    return [journal for journal, _ in headers if journal.id in ids]


def _texts_of(chat: ChatFile, journals: Sequence[JournalFile]) -> Iterator[str]:
    """Yield all that the user wrote in a chat, including failed and undone turns."""
    with suppress(ThinkError):
        yield from (turn.task for turn in chat.all_turns())
    for journal in journals:
        header, records = journal.read()
        yield header.task
        for steered in (record for record in records if isinstance(record, Steered)):
            yield from (*steered.steering.notes, *steered.steering.add)
