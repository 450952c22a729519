"""What the person typed in each chat, for the ↑ key. A chat's lines are deleted with it."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from think_different.errors import ThinkError
from think_different.runs import storage
from think_different.runs.formats import SHARED_TYPED_LINES
from think_different.text import contains_all_words, valid_unicode

_LINES: storage.Lines[str] = storage.Lines(str, 1)
_CHATS_RECALLED = 200


def add(chat_id: str, line: str) -> None:
    """Store a typed line. A failure to save it is ignored."""
    with suppress(ThinkError):
        _LINES.append(storage.folder("input") / f"{chat_id}.jsonl", valid_unicode(line))


def newest_first() -> Iterator[str]:
    paths = storage.newest_first("input")
    recent = [path for path in paths if path.stem != SHARED_TYPED_LINES][:_CHATS_RECALLED]
    for path in (*recent, *(path for path in paths if path.stem == SHARED_TYPED_LINES)):
        with suppress(ThinkError):
            yield from reversed([*_LINES.read(path)])


def delete(chat_id: str, texts: Collection[str]) -> None:
    """Delete a chat's lines. In the shared file they are known by its tasks' `texts`."""
    (storage.folder("input") / f"{chat_id}.jsonl").unlink(missing_ok=True)
    if path := storage.find("input", SHARED_TYPED_LINES):
        kept = [
            line for line in _LINES.read(path) if not any(_is_source_of(line, t) for t in texts)
        ]
        _LINES.rewrite(path, kept)


def _is_source_of(line: str, text: str) -> bool:
    """Whether a typed line produced this task. A command has extra words, such as `/think tot`."""
    is_command = line.lstrip()[:1] in ("/", "／", "、")
    return line.strip() == text.strip() or (is_command and contains_all_words([text], [line]))
