"""Reads the files, documents, folders and images that the user attaches.

A file named by itself is sent as it is. Files from a folder, a glob or an `@` mention are screened:
a secrets file is left out, and the secrets in the rest are masked.
"""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from think_different.config import values
from think_different.errors import UsageError
from think_different.harness.attachments import Attachment
from think_different.locales import COMMA, SPACE, Text, harness
from think_different.locales import files as words
from think_different.text import TASK_LIMIT
from think_different.workspace import listing, secrets
from think_different.workspace.reading import IMAGE_LIMIT, name_of, read_file, refuse_url
from think_different.workspace.screening import is_secret, masked, read_unless_left_out, secrets_in

_NAMES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Matches:
    """Several paths given to one flag, as when the shell expands a glob."""

    paths: Sequence[str]


@dataclass(frozen=True, slots=True)
class Mention:
    """An `@path` in a prompt, with an optional range of lines."""

    path: Path
    lines: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Attached:
    """The files attached to a task, with the names and warnings to show the user.

    `sources` can be passed to `plus` to read the same files again.
    """

    files: tuple[Attachment, ...] = ()
    names: tuple[Text, ...] = ()
    warnings: tuple[Text, ...] = ()
    sources: tuple[object, ...] = ()

    def plus(self, sources: Iterable[object], task: str = "") -> "Attached":
        """Return a copy with more paths read. They and `task` together must fit the size limit."""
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

    def notices(self, already_shown: "Attached | None" = None) -> list[Text]:
        """The attachments' names and then the warnings, except those in `already_shown`."""
        shown = already_shown or Attached()
        names = self.names[len(shown.names) :]
        announced = [words.ATTACHED.format(names=COMMA.join(names))] if names else []
        return [*announced, *self.warnings[len(shown.warnings) :]]


@dataclass(slots=True)
class _Screening:
    """The names of one folder's or glob's files, by what happened to each."""

    attached: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    documents: list[Text] = field(default_factory=list)  # Why each of these gave no text.

    def warnings(self) -> list[Text]:
        lists = {
            words.SECRETS_LEFT_OUT: self.left_out["secret"],
            words.SECRETS_MASKED: self.masked,
            words.OTHERS_LEFT_OUT: self.left_out["unreadable"],
            words.LARGE_LEFT_OUT: self.left_out["too_large"],
        }
        messages = [text.format(names=_abridged(names)) for text, names in lists.items() if names]
        messages += (words.DOCUMENT_LEFT_OUT.format(cause=cause) for cause in self.documents)
        if self.attached and (self.left_out["secret"] or self.masked):
            messages.append(words.MAY_MISS)
        return [SPACE.join(messages)] if messages else []


class _Reader:
    """Collects attachments, skipping duplicates and enforcing the size limits."""

    def __init__(self, task: str) -> None:
        self.files: dict[str, Attachment] = {}
        self.names: list[Text] = []
        self.warnings: list[Text] = []
        self.sources: list[object] = []
        self._text_bytes = len(task.encode(errors="replace"))
        self._image_bytes = 0

    def add(self, source: object) -> None:
        self.sources.append(source)
        if isinstance(source, Attachment):
            self.keep(source)
        elif isinstance(source, Mention):
            self._add_mention(source)
        elif isinstance(source, Matches):
            self._add_matches(", ".join(source.paths[:3]), [*map(_parse_path, source.paths)])
        elif os.path.isdir(path := _parse_path(source)):  # noqa: PTH112 - unlike `Path`'s, it never raises
            self._add_folder(path)
        elif not os.path.lexists(path) and glob.escape(str(path)) != str(path):
            self._add_matches(name_of(path), _expand_glob(path))
        else:
            self._add_named(path)

    def keep(self, file: Attachment) -> None:
        if (real_path := os.path.realpath(file.name)) in self.files:
            return
        self.files[real_path] = file
        # An empty file counts as its name, so that a folder of them is bounded too.
        self._text_bytes += len((file.text or file.name).encode())
        self._image_bytes += sum(len(image.data.rstrip("=")) * 3 // 4 for image in file.images)
        if self._text_bytes > TASK_LIMIT:
            raise UsageError(words.TOO_MUCH_TEXT.format(path=file.name))
        if self._image_bytes > IMAGE_LIMIT:
            raise UsageError(words.TOO_MANY_IMAGES.format(path=file.name))

    def _add_named(self, path: Path) -> None:
        self.keep(file := _read_or_refuse(path))
        if not path.is_file() or path.parts[:2] == ("/", "dev"):
            self.sources[-1] = file  # A pipe can be read only once.
        self.names.append(Text(file.name))
        if is_secret(path, file.text) or secrets_in(file):
            self.warnings.append(words.SENT_WITH_SECRETS.format(path=file.name))

    def _add_mention(self, mention: Mention) -> None:
        if mention.path.is_dir():
            self._add_folder(mention.path)
            return
        file = None if is_secret(mention.path) else _read_or_refuse(mention.path)
        if file is None or is_secret(mention.path, file.text):
            self.warnings.append(words.MENTIONS_A_SECRET.format(path=name_of(mention.path)))
            return
        whole = masked(file)
        selected = _lines_of(whole, *mention.lines) if mention.lines else whole
        self.keep(selected)
        self.names.append(Text(selected.name))
        if whole != file and secrets.MASK in selected.text:
            self.warnings += _Screening(attached=[file.name], masked=[file.name]).warnings()

    def _add_folder(self, folder: Path) -> None:
        screening = _Screening()
        for path in listing.files_in(folder):
            self._screen(path, screening, images=False)
        self._report(name_of(folder), screening)
        counted = words.FILES_IN if len(screening.attached) > 1 else words.FILE_IN
        name = name_of(folder).rstrip("/")
        self.names.append(counted.format(path=name, n=len(screening.attached)))

    def _add_matches(self, argument: str, paths: Sequence[Path]) -> None:
        screening = _Screening()
        for path in paths:
            if not os.path.lexists(path):
                _read_or_refuse(path)  # Raises the error that names the missing file.
            for file in listing.files_in(path) if path.is_dir() else [path]:
                self._screen(file, screening, images=file is path)
        self._report(argument, screening)
        self.names.append(_abridged(screening.attached))

    def _screen(self, path: Path, screening: _Screening, *, images: bool) -> None:
        """Attach a file with its secrets masked, or record why it is left out."""
        name = name_of(path)
        file = read_unless_left_out(path, images=images)
        if isinstance(file, Attachment):
            self.keep(safe := masked(file))
            screening.attached.append(name)
            if safe != file:
                screening.masked.append(name)
        elif isinstance(file, Text):
            screening.documents.append(file)
        else:
            screening.left_out[file].append(name)

    def _report(self, argument: str, screening: _Screening) -> None:
        if not screening.attached:
            nothing = words.NOTHING_IN.format(path=argument)
            raise UsageError(SPACE.join([nothing, *screening.warnings()]))
        self.warnings += screening.warnings()


def _parse_path(argument: object) -> Path:
    if not isinstance(argument, str | os.PathLike) or not str(argument) or "\0" in str(argument):
        raise values.refusal("--file", argument, words.A_PATH)
    refuse_url(str(argument))
    return Path(os.path.expanduser(argument))  # noqa: PTH111 - unlike `Path`'s, it never raises


def _expand_glob(pattern: Path) -> list[Path]:
    """The files that match a glob, except those that Git ignores."""
    # A folder's own name may look like a pattern, as `app/[id]` does.
    start = next(folder for folder in pattern.parents if os.path.isdir(folder))  # noqa: PTH112
    names = glob.iglob(str(pattern.relative_to(start)), root_dir=start, recursive=True)  # noqa: PTH207
    if not (matched := {start / name for name in names}):
        raise UsageError(words.NO_MATCH.format(pattern=name_of(pattern)))
    return [path for path in listing.files_in(start) if {path, *path.parents} & matched]


def _read_or_refuse(path: Path) -> Attachment:
    try:
        file = read_file(path)
    except OSError as error:
        message = harness.CANNOT_READ.format(path=name_of(path), cause=error.strerror)
        raise UsageError(message) from error
    if file is None:
        raise UsageError(words.NOT_TEXT.format(path=name_of(path)))
    return file


def _lines_of(file: Attachment, first: int, last: int) -> Attachment:
    lines = file.text.removesuffix("\n").split("\n") if file.text else []
    if not 1 <= first <= min(last, len(lines)):
        message = words.NO_SUCH_LINES.format(path=file.name, first=first, last=last, n=len(lines))
        raise UsageError(message)
    last = min(last, len(lines))
    return Attachment(f"{file.name}:{first}-{last}", "\n".join(lines[first - 1 : last]))


def _abridged(names: list[str]) -> Text:
    if len(names) <= _NAMES_SHOWN:
        return COMMA.join(names)
    return COMMA.join([*names[:_NAMES_SHOWN], words.MORE.format(n=len(names) - _NAMES_SHOWN)])
