"""Deletes runs and chats, and the stored conversations that only they needed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from think_different.errors import ThinkError
from think_different.harness.journal import Spec
from think_different.runs import storage
from think_different.runs.chats import ChatFile
from think_different.runs.journals import JournalFile

_DAY = 24 * 60 * 60


def old_runs(days: float | None, keep: int | None) -> list[JournalFile]:
    """Those that are both older than `days` and not among the latest `keep`, and not running."""
    paths = storage.newest_first("runs")[keep or 0 :]
    old = (JournalFile(p) for p in paths if time.time() - p.stat().st_mtime >= (days or 0) * _DAY)
    return [journal for journal in old if not journal.is_running()]


def delete_chats(chats: Sequence[ChatFile]) -> list[str]:
    """Return the ids of the runs that went with them."""
    ids, runs = {chat.id for chat in chats}, set[str]()
    for chat in chats:
        with suppress(ThinkError):
            runs |= {*chat.runs()}
    theirs = [journal for journal, spec in _headers() if spec.chat in ids or journal.id in runs]
    delete_runs(theirs)
    for chat in chats:
        chat.path.unlink(missing_ok=True)
    return [journal.id for journal in theirs]


def delete_runs(journals: Sequence[JournalFile]) -> None:
    ids = {journal.id for journal in journals}
    used = {journal.id: (spec.history_id or "").partition("/")[0] for journal, spec in _headers()}
    for journal in journals:
        with journal.locked(wait=0):
            journal.path.unlink(missing_ok=True)
        (storage.folder("locks") / journal.id).unlink(missing_ok=True)
    for name in {*used.values()} - {name for run, name in used.items() if run not in ids}:
        if path := storage.find("histories", name):
            path.unlink()


def _headers() -> Iterator[tuple[JournalFile, Spec]]:
    for journal in map(JournalFile, storage.newest_first("runs")):
        with suppress(ThinkError):
            yield journal, journal.spec()
