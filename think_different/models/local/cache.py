"""The cache of GGUF files on disk. A file gets its final name only once it is whole."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from think_different.errors import ModelError
from think_different.locales import local as strings
from think_different.models import OnStatus
from think_different.models.local.names import HubModel, parse_name
from think_different.models.local.runtime import require_extra

# Names the file that `local:REPO` stands for, so that finding it again needs no network.
_CHOICE_FILE = "choice.txt"


def gguf_path(name: str, on_status: OnStatus) -> Path:
    """The GGUF file for a `local…` name, downloaded and converted first if need be."""
    model = parse_name(name)
    if isinstance(model, Path):
        if not os.path.isfile(model):  # noqa: PTH113 - Path.is_file raises on an unreadable folder
            raise ModelError(strings.NO_FILE.format(path=model))
        return model.absolute()
    folder = _folder(model)
    try:
        return _cached(model, folder) or _fetch_once(model, folder, on_status)
    except OSError as error:
        reason = error.strerror or error
        raise ModelError(strings.CANNOT_WRITE.format(folder=folder, reason=reason)) from error


def is_cached(name: str) -> bool:
    """Whether a `local…` name can run with no download."""
    model = parse_name(name)
    with suppress(OSError):
        return isinstance(model, Path) or _cached(model, _folder(model)) is not None
    return False


def _folder(model: HubModel) -> Path:
    root = platformdirs.user_cache_path("think-different", appauthor=False)
    return root / "models" / model.repo.replace("/", "--")


def _cached(model: HubModel, folder: Path) -> Path | None:
    try:
        path = folder / (model.file or (folder / _CHOICE_FILE).read_text("utf-8"))
    except FileNotFoundError:
        return None
    return path if path.is_file() else None


def _fetch_once(model: HubModel, folder: Path, on_status: OnStatus) -> Path:
    """Fetch under a lock, so that processes which start together download only once."""
    require_extra()
    from filelock import FileLock, Timeout

    from think_different.models.local.fetch import fetch

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_status(strings.WAITING.format(repo=model.repo), None)
        lock.acquire()
    try:
        if path := _cached(model, folder):
            return path
        file = fetch(model, folder, on_status)
        if model.file is None:
            draft = folder / f"{_CHOICE_FILE}.part"
            draft.write_text(file, "utf-8")
            draft.replace(folder / _CHOICE_FILE)
        return folder / file
    finally:
        lock.release()
