"""Reading a Hugging Face repository.

Files are streamed here, since `hf_hub_download` starts over after an interruption.
"""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from think_different.errors import ModelError
from think_different.locales import local as strings

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """A file on the hub, which may be partly downloaded."""

    name: str
    url: str
    size: int
    etag: str

    def path_in(self, folder: Path) -> Path:
        """The download's path. It depends on the ETag, so that no other version is resumed."""
        return folder / hashlib.sha256(f"{self.name} {self.etag}".encode()).hexdigest()[:16]

    def bytes_in(self, folder: Path) -> int:
        path = self.path_in(folder)
        return path.stat().st_size if path.exists() else 0


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    """Turn the hub's faults into one message, and keep its warnings off the terminal."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    except HFValidationError as error:
        raise ModelError(strings.BAD_NAME.format(name=f"local:{repo}")) from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise ModelError(strings.UNKNOWN_REPO.format(repo=repo, status=status)) from error
        raise ModelError(strings.NO_NETWORK.format(repo=repo, reason=f"HTTP {status}")) from error
    except (httpx2.HTTPError, OfflineModeIsEnabled, ValueError) as error:
        # A ValueError is an answer that is not the hub's JSON, as from a captive portal.
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise ModelError(strings.NO_NETWORK.format(repo=repo, reason=reason)) from error
    finally:
        logger.setLevel(level)


class Repository:
    """One revision of a repository."""

    def __init__(self, name: str) -> None:
        info = hub.model_info(name, timeout=_TIMEOUT_SECONDS)
        self.name = name
        self.files = sorted(sibling.rfilename for sibling in info.siblings or ())
        self._revision = info.sha

    def describe(self, file: str) -> RemoteFile:
        url = hub.hf_hub_url(self.name, file, revision=self._revision)
        metadata = hub.get_hf_file_metadata(url, timeout=_TIMEOUT_SECONDS)
        return RemoteFile(file, url, metadata.size or 0, metadata.etag or "")

    def cached_copy(self, file: str) -> Path | None:
        """The file in the user's own Hugging Face cache, which is only ever read."""
        found = hub.try_to_load_from_cache(self.name, file, revision=self._revision)
        return Path(found) if isinstance(found, str) else None

    def read(self, file: str) -> bytes:
        with _get(hub.hf_hub_url(self.name, file, revision=self._revision)) as response:
            return response.read()


def download(file: RemoteFile, folder: Path, on_progress: Callable[[], None]) -> Path:
    """Download a file or what is left of it, and verify it."""
    while (start := file.bytes_in(folder)) < file.size:
        try:
            _append(file, folder, start, on_progress)
        except httpx2.TransportError:
            if file.bytes_in(folder) <= start:
                raise
        if file.bytes_in(folder) <= start:
            break
    path = file.path_in(folder)
    if not path.exists() or file.bytes_in(folder) != file.size or not _has_digest(path, file.etag):
        path.unlink(missing_ok=True)
        raise ModelError(strings.DAMAGED_DOWNLOAD.format(file=file.name))
    return path


def _append(file: RemoteFile, folder: Path, start: int, on_progress: Callable[[], None]) -> None:
    with _get(file.url, start) as response:
        resumed = response.status_code == httpx2.codes.PARTIAL_CONTENT
        with file.path_in(folder).open("ab" if resumed else "wb") as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                on_progress()
            output.flush()
            os.fsync(output.fileno())


@contextmanager
def _get(url: str, start: int = 0) -> Iterator[httpx2.Response]:
    headers = build_hf_headers() | ({"Range": f"bytes={start}-"} if start else {})
    timeout = max(_TIMEOUT_SECONDS, hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
    with hub.get_session().stream(
        "GET", url, headers=headers, timeout=timeout, follow_redirects=True
    ) as response:
        hf_raise_for_status(response)
        yield response


def _has_digest(path: Path, etag: str) -> bool:
    # Only a large file's ETag is its SHA-256.
    if not re.fullmatch("[0-9a-f]{64}", etag):
        return True
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == etag
