"""Reads the files, folders and images that a person attaches.

A file that they name by itself is sent as it is. Any other is guarded: one of secrets is left out,
and the secrets in the rest are masked.
"""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from think_different.config import values
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import COMMA, SPACE, Text, harness
from think_different.locales import files as words
from think_different.text import TASK_LIMIT
from think_different.workspace import listing, secrets
from think_different.workspace.reading import IMAGE_LIMIT, TooLargeError, name_of, read_file
from think_different.workspace.secrets import files as secret_files

_NAMES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Matches:
    """Several paths that were given at once, as a shell gives those that match a glob."""

    paths: Sequence[str]


@dataclass(frozen=True, slots=True)
class Mention:
    """A path after an `@`, with the first and last of the lines that are wanted."""

    path: Path
    lines: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Attached:
    """The files that go with a task, the names to announce them by, and what the guard did.

    `sources` give the files as they are now, when they are read again.
    """

    files: tuple[Attachment, ...] = ()
    names: tuple[Text, ...] = ()
    warnings: tuple[Text, ...] = ()
    sources: tuple[object, ...] = ()

    def plus(self, sources: Iterable[object], task: str = "") -> "Attached":
        """Read more paths, or refuse the one that cannot be taken with `task`, by its name."""
        reader = _Reader(task)
        for file in self.files:
            reader.keep(file)
        for source in sources:
            reader.add(source)
        return Attached(
            tuple(reader.files.values()),
            (*self.names, *reader.names),
            (*self.warnings, *reader.warnings),
            (*self.sources, *reader.sources),
        )

    def notices(self, already_told: "Attached | None" = None) -> list[Text]:
        """What to tell the person: every attachment, and then the warnings."""
        told = already_told or Attached()
        names, warnings = self.names[len(told.names) :], self.warnings[len(told.warnings) :]
        announced = [words.ATTACHED.format(names=COMMA.join(names))] if names else []
        return [*announced, *warnings]


@dataclass(slots=True)
class _Outcome:
    """What became of the files of one folder or glob."""

    taken: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    secret: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)

    def warnings(self) -> list[Text]:
        lists = {
            words.SECRETS_LEFT_OUT: self.secret,
            words.SECRETS_MASKED: self.masked,
            words.OTHERS_LEFT_OUT: self.unreadable,
            words.LARGE_LEFT_OUT: self.too_large,
        }
        said = [text.format(names=_some(names)) for text, names in lists.items() if names]
        if self.taken and (self.secret or self.masked):
            said.append(words.MAY_MISS)
        return [SPACE.join(said)] if said else []


class _Reader:
    """Gathers files, each once, up to the limits."""

    def __init__(self, task: str) -> None:
        self.files: dict[str, Attachment] = {}
        self.names: list[Text] = []
        self.warnings: list[Text] = []
        self.sources: list[object] = []
        self._text, self._images = len(task.encode(errors="replace")), 0

    def add(self, source: object) -> None:
        self.sources.append(source)
        if isinstance(source, Attachment):
            self.keep(source)
        elif isinstance(source, Mention):
            self._add_mention(source)
        elif isinstance(source, Matches):
            self._add_matches(", ".join(source.paths[:3]), [*map(_path, source.paths)])
        elif os.path.isdir(path := _path(source)):  # noqa: PTH112 - unlike `Path`'s, it never raises
            self._add_folder(path)
        elif not os.path.lexists(path) and glob.escape(str(path)) != str(path):
            self._add_matches(name_of(path), _matches(path))
        else:
            self._add_named(path)

    def keep(self, file: Attachment) -> None:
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

    def _add_named(self, path: Path) -> None:
        self.keep(file := _read_or_refuse(path))
        if not path.is_file() or path.parts[:2] == ("/", "dev"):
            self.sources[-1] = file  # A pipe can be read only once.
        self.names.append(Text(file.name))
        if _is_secret(path, file.text) or _secrets_in(file):
            self.warnings.append(words.SENT_WITH_SECRETS.format(path=file.name))

    def _add_mention(self, mention: Mention) -> None:
        if mention.path.is_dir():
            self._add_folder(mention.path)
            return
        file = None if _is_secret(mention.path) else _read_or_refuse(mention.path)
        if file is None or _is_secret(mention.path, file.text):
            self.warnings.append(words.MENTIONS_A_SECRET.format(path=name_of(mention.path)))
            return
        whole = replace(file, text=secrets.mask(file.text, _secrets_in(file)))
        wanted = _lines_of(whole, *mention.lines) if mention.lines else whole
        self.keep(wanted)
        self.names.append(Text(wanted.name))
        if whole != file and secrets.MASK in wanted.text:
            self.warnings += _Outcome(taken=[file.name], masked=[file.name]).warnings()

    def _add_folder(self, folder: Path) -> None:
        found = _Outcome()
        for path in listing.files_in(folder):
            self._guard(path, found, images=False)
        self._refuse_if_empty(name_of(folder), found)
        counted = words.FILES_IN if found.taken[1:] else words.FILE_IN
        self.names.append(counted.format(path=name_of(folder).rstrip("/"), n=len(found.taken)))
        self.warnings += found.warnings()

    def _add_matches(self, written: str, paths: Sequence[Path]) -> None:
        found = _Outcome()
        for path in paths:
            if not os.path.lexists(path):
                _read_or_refuse(path)
            for each in listing.files_in(path) if path.is_dir() else [path]:
                self._guard(each, found, images=each is path)
        self._refuse_if_empty(written, found)
        self.names.append(_some(found.taken))
        self.warnings += found.warnings()

    def _guard(self, path: Path, found: _Outcome, *, images: bool) -> None:
        name = name_of(path)
        if _is_secret(path):
            found.secret.append(name)
            return
        try:
            file = _read_if_possible(path, images)
        except TooLargeError:
            found.too_large.append(name)
            return
        if file is None:
            found.unreadable.append(name)
        elif _is_secret(path, file.text):
            found.secret.append(name)
        else:
            if held := _secrets_in(file):
                found.masked.append(name)
            self.keep(replace(file, text=secrets.mask(file.text, held)))
            found.taken.append(name)

    def _refuse_if_empty(self, written: str, found: _Outcome) -> None:
        if not found.taken:
            raise UsageError(SPACE.join([words.NOTHING_IN.format(path=written), *found.warnings()]))


def _path(written: object) -> Path:
    if not isinstance(written, str | os.PathLike) or not str(written) or "\0" in str(written):
        raise values.refusal("--file", written, words.A_PATH)
    return Path(os.path.expanduser(written))  # noqa: PTH111 - unlike `Path`'s, it never raises


def _matches(pattern: Path) -> list[Path]:
    """The files that a glob matches, of those that count in the folder where it starts."""
    # A folder's own name may look like a pattern, as `app/[id]` does.
    start = next(each for each in pattern.parents if os.path.isdir(each))  # noqa: PTH112
    names = glob.iglob(str(pattern.relative_to(start)), root_dir=start, recursive=True)  # noqa: PTH207
    if not (matched := {start / name for name in names}):
        raise UsageError(words.NO_MATCH.format(pattern=name_of(pattern)))
    return [path for path in listing.files_in(start) if {path, *path.parents} & matched]


def _is_secret(path: Path, text: str = "") -> bool:
    """A link is judged by its own name and by its target's."""
    places = {Path(os.path.abspath(path)), Path(os.path.realpath(path))}  # noqa: PTH100
    return any(secret_files.is_secret_file(_from_the_project(each), text) for each in places)


def _from_the_project(path: Path) -> str:
    """The folders above the working one say nothing of a file: they may be called `secrets`."""
    above = Path.cwd().parent
    return (path.relative_to(above) if path.is_relative_to(above) else path).as_posix()


def _secrets_in(file: Attachment) -> list[secrets.Secret]:
    return secrets.find(file.text, is_code=secret_files.is_source(file.name))


def _read_or_refuse(path: Path) -> Attachment:
    try:
        file = read_file(path)
    except OSError as error:
        fault = harness.CANNOT_READ.format(path=name_of(path), cause=error.strerror)
        raise UsageError(fault) from error
    if file is None:
        raise UsageError(words.NOT_TEXT.format(path=name_of(path)))
    return file


def _read_if_possible(path: Path, images: bool) -> Attachment | None:
    """Read a file that was found, not named. A pipe or a device is never opened."""
    try:
        return read_file(path, images=images) if path.is_file() else None
    except OSError:
        return None


def _lines_of(file: Attachment, first: int, last: int) -> Attachment:
    lines = file.text.removesuffix("\n").split("\n") if file.text else []
    if not 1 <= first <= min(last, len(lines)):
        wrong = words.NO_SUCH_LINES.format(path=file.name, first=first, last=last, n=len(lines))
        raise UsageError(wrong)
    last = min(last, len(lines))
    return Attachment(f"{file.name}:{first}-{last}", "\n".join(lines[first - 1 : last]))


def _some(names: list[str]) -> Text:
    more = [words.MORE.format(n=len(names) - _NAMES_SHOWN)] if names[_NAMES_SHOWN:] else []
    return COMMA.join([*names[:_NAMES_SHOWN], *more])
