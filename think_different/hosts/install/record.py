"""The record of what `install` wrote and found, by which it is upgraded and undone.

A project's record is committed with its files, so it holds no machine's path and no setting. It is
untrusted for the same reason, and is consulted only about paths that `install` itself writes.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, StringConstraints, ValidationError

from think_different.errors import UsageError
from think_different.locales import install as words
from think_different.runs import storage

_Blank = Annotated[str, StringConstraints(pattern=r"^\s*$")]


class ConfigRecord(BaseModel):
    """What was done to one config: the tables with our entry, and its containers as found."""

    tables: list[str] = []
    containers: dict[str, _Blank | None] = {}


class InstallRecord(BaseModel):
    """An install's manifest: each file's digest, each config edited, and the paths created."""

    format: Literal[1] = 1
    files: dict[Path, str] = {}
    configs: dict[Path, ConfigRecord] = {}
    created: set[Path] = set()

    @classmethod
    def parse(cls, text: str, project: Path | None) -> Self:
        try:
            stored = cls.model_validate_json(text.removeprefix("\ufeff"))
        except ValidationError as error:
            raise UsageError(words.BAD_RECORD) from error
        root = project or Path()
        # A file that was moved, and linked to, is still the one written but not the one created.
        return cls(
            files={(root / path).resolve(): sha for path, sha in stored.files.items()},
            configs={(root / path).resolve(): config for path, config in stored.configs.items()},
            created={root / path for path in stored.created},
        )

    def forget(self, is_gone: Callable[[Path], bool]) -> None:
        self.files = {path: sha for path, sha in self.files.items() if not is_gone(path)}
        self.configs = {path: config for path, config in self.configs.items() if not is_gone(path)}

    def dump(self, project: Path | None) -> str:
        paths = {*self.files, *self.configs, *self.created}
        names = {path: str(path) for path in paths}
        if project:
            inside = (path for path in paths if path.is_relative_to(project))
            names = {path: path.relative_to(project).as_posix() for path in inside}
        stored = {
            "format": self.format,
            "files": {names[path]: sha for path, sha in self.files.items() if path in names},
            "configs": {names[p]: c.model_dump() for p, c in self.configs.items() if p in names},
            "created": sorted(names[path] for path in self.created if path in names),
        }
        return json.dumps(stored, indent=2, sort_keys=True) + "\n"


def record_path(project: Path | None) -> Path:
    if project:
        return project / ".think-different-install.json"
    return storage.folder("install") / "record.json"


def digest(text: str) -> str:
    """A file's fingerprint, which is the same however git or an editor ends its lines."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return hashlib.sha256(plain.encode(errors="surrogateescape")).hexdigest()[:12]
