"""Finds and attaches again the files that were edited since a chat sent them."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import files as words
from think_different.workspace.attachments import Attached, Mention
from think_different.workspace.reading import name_of, read_file


def digests(files: Iterable[Attachment]) -> dict[str, str]:
    """Map the URI of each whole text file to the SHA-256 of the text that is sent."""
    return {
        Path(os.path.realpath(file.name)).as_uri(): hashlib.sha256(file.text.encode()).hexdigest()
        for file in files
        if not file.images and os.path.isfile(file.name)  # noqa: PTH113 - it never raises
    }


def with_edited(attached: Attached, sent: Mapping[Path, str], task: str) -> Attached:
    """Attach the files in `sent` that have changed, screened as an `@path` is."""
    already_attached = {Path(os.path.realpath(file.name)) for file in attached.files}
    for path, digest in sent.items():
        if path in already_attached or not _is_edited(path, digest):
            continue
        is_inside = path.is_relative_to(Path.cwd())
        display_path = path.relative_to(Path.cwd()) if is_inside else path
        if is_inside and path.resolve() == path:
            with suppress(UsageError):
                attached = attached.plus([Mention(display_path)], task)
                continue
        notice = words.CHANGED_NOT_SENT.format(path=name_of(display_path))
        attached = replace(attached, warnings=(*attached.warnings, notice))
    return attached


def _is_edited(path: Path, digest: str) -> bool:
    """Whether a file differs from a digest of its raw or masked text. A deleted one does not."""
    if not os.path.isfile(path):  # noqa: PTH113
        return False
    try:
        # Most are unchanged and were not masked, which spares the search for secrets.
        if (file := read_file(path)) and digest in digests([file]).values():
            return False
        return digest not in digests(Attached().plus([Mention(path)]).files).values()
    except (UsageError, OSError):
        return True
