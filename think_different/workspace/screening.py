"""The guard for a file that the user did not name by itself: in a folder, a glob or a workspace."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Literal

from think_different.harness.attachments import Attachment
from think_different.locales import Text
from think_different.workspace import secrets
from think_different.workspace.documents import DocumentError
from think_different.workspace.reading import TooLargeError, read_file
from think_different.workspace.secrets import files as secret_files

LeftOut = Literal["secret", "unreadable", "too_large"] | Text
"""Why a file is not shown. A `Text` is a document's own reason."""


def read_unless_left_out(path: Path, *, images: bool = False) -> Attachment | LeftOut:
    """Read a file, or say why it is left out. What is read has yet to be `masked`."""
    if is_secret(path):
        return "secret"
    try:
        # A pipe or a device is never opened, unless it is named by itself.
        file = read_file(path, images=images) if path.is_file() else None
    except TooLargeError:
        return "too_large"
    except DocumentError as error:
        return error.text
    except OSError:
        return "unreadable"
    if file is None:
        return "unreadable"
    return "secret" if is_secret(path, file.text) else file


def masked(file: Attachment) -> Attachment:
    return replace(file, text=secrets.mask(file.text, secrets_in(file)))


def secrets_in(file: Attachment) -> list[secrets.Secret]:
    return secrets.find(file.text, is_code=secret_files.is_source(file.name))


def is_secret(path: Path, text: str = "") -> bool:
    """Whether this is a secrets file. A link is judged by its own name and by its target's."""
    paths = {Path(os.path.abspath(path)), Path(os.path.realpath(path))}  # noqa: PTH100
    return any(secret_files.is_secret_file(_project_relative(form), text) for form in paths)


def _project_relative(path: Path) -> str:
    """Drop the folders above the working one, which may happen to be called `secrets`."""
    above = Path.cwd().parent
    return (path.relative_to(above) if path.is_relative_to(above) else path).as_posix()
