"""The files that go with each turn of a conversation."""

from collections.abc import Mapping
from pathlib import Path

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import COMMA, Text
from think_different.locales import files as words
from think_different.workspace.attachments import Attached
from think_different.workspace.edited_files import with_edited
from think_different.workspace.mentions import with_mentioned


class ConversationFiles:
    """The files of `--file`, which go with every turn and are read again for each."""

    def __init__(self, sources: tuple[object, ...]) -> None:
        self._attached = Attached().plus(sources)
        self._is_announced = False

    def for_turn(
        self, task: str, typed: str, sent: Mapping[Path, str], paths: tuple[object, ...] = ()
    ) -> tuple[tuple[Attachment, ...], list[Text]]:
        """Return a turn's files, and what to tell the person about them.

        It adds `paths`, those that `typed` mentions, and any `sent` that were edited.
        """
        notices = self._read_again() if self._is_announced and self._attached.files else []
        attached = with_mentioned(self._attached.plus(paths, task), typed, task)
        attached = with_edited(attached, sent, task)
        notices += attached.notices(self._attached if self._is_announced else None)
        self._is_announced = True
        return attached.files, notices

    def _read_again(self) -> list[Text]:
        before = self._attached
        try:
            self._attached = Attached().plus(before.sources)
        except UsageError as error:
            return [words.AS_BEFORE.format(cause=error.text)]
        changed = [file.name for file in self._attached.files if file not in before.files]
        notices = [words.CHANGED.format(names=COMMA.join(changed))] if changed else []
        return notices + [text for text in self._attached.warnings if text not in before.warnings]
