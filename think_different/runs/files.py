"""Reads the files, folders and images that a person attaches."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from think_different.config import folders, values
from think_different.errors import UsageError
from think_different.harness.evidence import Exhibit, Image
from think_different.locales import COMMA, SPACE, Text, harness
from think_different.locales import files as words
from think_different.text import TASK_LIMIT, decode, well_formed

IMAGE_LIMIT = 20 * 2**20
_IMAGES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
}
_SECRET_PATH = re.compile(
    r"""(?ix) (?:^|/) (?: \.env (?:rc|[._-][^/]*)? | [^/]+ \.env | \.dev\.vars | auth\.json
    | [^/]* \. (?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfstate|tfvars)
    | id_ (?:rsa|dsa|ecdsa|ed25519) [^/]*
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd)
    | (?:[^/]*[._-])? (?:secrets?|credentials?|passwords?|api[_-]?keys?|token|service[_-]account)
      (?: [_-][^/.]* | (?:[._-][^/]*)? \.(?:json|ya?ml|toml|ini|txt|cfg|conf) )?
    | (?:\.(?:ssh|aws|gnupg|kube|docker)|\.?secrets) / .* )
    (?: ~ | \.(?:bak|backup|old|orig|save) )? $"""
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[\w+/]")
_HEAD = 8192
_NAMES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Attached:
    """`notices` say what was left out."""

    files: tuple[Exhibit, ...] = ()
    notices: tuple[Text, ...] = ()

    def plus(self, paths: Iterable[object], task: str = "") -> "Attached":
        """Read more paths, or refuse the one that cannot be taken with `task`, by its name."""
        reader = _Reader(task)
        for file in self.files:
            reader.keep(file)
        for each in paths:
            if not isinstance(each, str | os.PathLike) or not str(each) or "\0" in str(each):
                raise values.refusal("--file", each, words.A_PATH)
            reader.add(Path(os.path.expanduser(each)))  # noqa: PTH111 - it never raises
        return Attached(tuple(reader.files.values()), (*self.notices, *reader.notices))


def is_named_as_secret(path: str) -> bool:
    return bool(_SECRET_PATH.search(path))


def holds_a_key(text: str) -> bool:
    return bool(_PRIVATE_KEY.search(text))


class _Reader:
    def __init__(self, task: str) -> None:
        self.files: dict[str, Exhibit] = {}
        self.notices: list[Text] = []
        self._text, self._images = len(task.encode(errors="replace")), 0

    def add(self, path: Path) -> None:
        """A file that is named is taken, even if its folder would leave it out."""
        try:
            if path.is_dir():
                self._add_folder(path)
            elif file := _read(path):
                self.keep(file)
            else:
                raise UsageError(words.NOT_TEXT.format(path=_name(path)))
        except OSError as error:
            fault = harness.CANNOT_READ.format(path=_name(path), cause=error.strerror)
            raise UsageError(fault) from error

    def keep(self, file: Exhibit) -> None:
        if (place := os.path.realpath(file.name)) in self.files:
            return
        self.files[place] = file
        # An empty file counts as its name, so that a folder of them is bounded too.
        self._text += len((file.text or file.name).encode())
        self._images += sum(len(each.data.rstrip("=")) * 3 // 4 for each in file.images)
        if self._text > TASK_LIMIT:
            raise UsageError(words.TOO_MUCH_TEXT.format(path=file.name))
        if self._images > IMAGE_LIMIT:
            raise UsageError(words.TOO_MANY_IMAGES.format(path=file.name))

    def _add_folder(self, folder: Path) -> None:
        secrets, others, taken = [], [], 0
        for path in folders.walk(folder):
            name = _name(path.relative_to(folder))
            if is_named_as_secret(f"{folder.resolve().name}/{name}"):
                secrets.append(name)
            elif (file := _text_of(path)) is None:
                others.append(name)
            elif holds_a_key(file.text):
                secrets.append(name)
            else:
                self.keep(file)
                taken += 1
        notices = [
            template.format(path=_name(folder), names=_some(names))
            for template, names in (
                (words.SECRETS_LEFT_OUT, secrets),
                (words.OTHERS_LEFT_OUT, others),
            )
            if names
        ]
        if not taken:
            raise UsageError(SPACE.join([words.NOTHING_IN.format(path=_name(folder)), *notices]))
        self.notices += notices


def _text_of(path: Path) -> Exhibit | None:
    """Read a file that was found in a folder. A pipe or a device there is never opened."""
    try:
        return _read(path, images=False) if path.is_file() else None
    except OSError:
        return None


def _read(path: Path, *, images: bool = True) -> Exhibit | None:
    """Return None for a file that is neither text nor an image."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
        kind = next((k for k, magic in _IMAGES.items() if re.match(magic, head, re.DOTALL)), None)
        if kind and images:
            data = b64encode(head + file.read(IMAGE_LIMIT)).decode()
            return Exhibit(_name(path), images=(Image(kind, data),))
        if kind or b"\0" in head or head.startswith(b"%PDF-"):
            return None
        whole = head + file.read(TASK_LIMIT)
    if len(whole) > TASK_LIMIT:
        raise UsageError(words.TOO_MUCH_TEXT.format(path=_name(path)))
    try:
        return None if b"\0" in whole else Exhibit(_name(path), decode(whole))
    except UnicodeDecodeError:
        return None


def _name(path: Path) -> str:
    return " ".join(well_formed(path.as_posix()).splitlines())


def _some(names: list[str]) -> Text:
    more = [words.MORE.format(n=len(names) - _NAMES_SHOWN)] if names[_NAMES_SHOWN:] else []
    return COMMA.join([*names[:_NAMES_SHOWN], *more])
