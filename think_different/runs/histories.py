"""The conversations that runs began in. Each message is stored once, however many runs follow it.

Histories with the same first two messages share a file. Each line extends an earlier one.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import accumulate
from typing import Literal

from think_different.errors import ThinkError
from think_different.harness.attachments import Attachment
from think_different.harness.events import FrozenModel
from think_different.harness.model import Message
from think_different.locales import harness as words
from think_different.runs import storage


class _Link(FrozenModel):
    """The messages that extend the history `after` into the history `id`."""

    type: Literal["history"] = "history"
    id: str
    after: str
    messages: tuple[Message, ...]


_LINES: storage.Lines[_Link] = storage.Lines(_Link, 2)


def save(history: Sequence[Message]) -> str | None:
    """Store what is new in a history, and return its id."""
    if not history:
        return None
    ids = list(accumulate(history, _chain_hash, initial=""))
    name = ids[min(2, len(history))]
    links = _links(name)
    stored_count = max(n for n, id_ in enumerate(ids) if not n or id_ in links)
    if history[stored_count:]:
        link = _Link(id=ids[-1], after=ids[stored_count], messages=tuple(history[stored_count:]))
        _LINES.append(storage.folder("histories") / f"{name}.jsonl", link)
    return f"{name}/{ids[-1]}"


def load(history_id: str) -> tuple[Message, ...]:
    name, _, id_ = history_id.partition("/")
    links, parts = _links(name), []
    while id_:
        if (link := links.pop(id_, None)) is None:
            raise ThinkError(words.HISTORY_GONE.format(folder=storage.folder("histories")))
        parts.append(link.messages)
        id_ = link.after
    return tuple(message for part in reversed(parts) for message in part)


def save_files(files: Sequence[Attachment]) -> str | None:
    """Store attachments as a history of their own: each file's name, and then its content."""
    pairs = ((Message("system", f.name), Message("user", f.text, f.images)) for f in files)
    return save([message for pair in pairs for message in pair])


def load_files(files_id: str) -> tuple[Attachment, ...]:
    messages = load(files_id)
    pairs = zip(messages[::2], messages[1::2], strict=True)
    return tuple(Attachment(name.content, file.content, file.images) for name, file in pairs)


def locked() -> AbstractContextManager[None]:
    return storage.locked("histories", wait=-1)


def keep_only(history_ids: Iterable[str]) -> None:
    """Delete every message that is in none of these histories."""
    ends = defaultdict[str, set[str]](set)
    for name, _, id_ in (history_id.partition("/") for history_id in history_ids):
        ends[name].add(id_)
    for path in storage.newest_first("histories"):
        links, needed = _links(path.stem), ends[path.stem]
        for link in reversed(links.values()):
            if link.id in needed:
                needed.add(link.after)
        if not links or links.keys() - needed:
            _LINES.rewrite(path, (link for link in links.values() if link.id in needed))


def _links(name: str) -> dict[str, _Link]:
    """Read a file's links, leaving out those that follow a damaged one."""
    links: dict[str, _Link] = {}
    for link in _LINES.read(path) if (path := storage.find("histories", name)) else ():
        if not link.after or link.after in links:
            links[link.id] = link
    return links


def _chain_hash(id_: str, message: Message) -> str:
    parts = (id_, message.role, message.content, *(image.data for image in message.images))
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]
