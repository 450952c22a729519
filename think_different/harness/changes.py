"""A change to the person's folder, as a value that a copy holds and a check judges."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from think_different.harness.attachments import fenced


@dataclass(frozen=True, slots=True)
class Version:
    """What identifies a file's state."""

    sha256: str
    is_executable: bool = False


@dataclass(frozen=True, slots=True)
class Splice:
    """The bytes from `start` to `end` are replaced by `data`, which is in base64."""

    start: int
    end: int
    data: str


@dataclass(frozen=True, slots=True)
class Span:
    """The bytes from `start` to `end` of one of the person's files."""

    path: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class FileEdit:
    """How a file differs from the person's. A version is None where there is no file.

    The `splices` are exact, and hold only what is new. The `diff` is for reading, and is masked.
    No secret is stored: the splices work on texts in which a mark stands for each of `secrets`.
    """

    path: str
    before: Version | None
    after: Version | None
    splices: tuple[Splice, ...] = ()
    diff: str = ""
    secrets: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Change:
    """The files that differ from the person's folder, in the order of their paths."""

    edits: tuple[FileEdit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.edits)

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(edit.path for edit in self.edits)

    @property
    def diff(self) -> str:
        return "".join(edit.diff for edit in self.edits)

    @property
    def size(self) -> int:
        """The lines that it adds or removes."""
        hunks = "".join(edit.diff.partition("\n@@")[2] for edit in self.edits)
        return sum(line.startswith(("+", "-")) for line in hunks.split("\n"))

    @property
    def digest(self) -> str:
        states = [(edit.path, edit.before, edit.after) for edit in self.edits]
        return hashlib.sha256(repr(states).encode()).hexdigest()[:16]

    def then(self, later: Iterable[FileEdit]) -> "Change":
        """Take in later states of its files. One that is the person's again drops out."""
        by_path = {edit.path: edit for edit in (*self.edits, *later)}
        edits = (by_path[path] for path in sorted(by_path))
        return Change(tuple(edit for edit in edits if edit.before != edit.after))


@dataclass(frozen=True, slots=True)
class Copy:
    """Where a step works: the person's folder with a `change`. Steps of one `name` share builds.

    A step is there to `look`, to `experiment`, or to `deliver` the change that the person gets.
    Steps that `take_a_turn` make that change between them.
    """

    name: str
    change: Change = Change()
    purpose: Literal["look", "experiment", "deliver", "take_a_turn"] = "look"


@dataclass(frozen=True, slots=True)
class Ran:
    """A model's command, with its exit status, which is None after a timeout, and its output."""

    command: str
    status: int | None
    output: str

    @property
    def text(self) -> str:
        ending = "It timed out." if self.status is None else f"Exit status {self.status}."
        return f"{self.output}\n{ending}".lstrip("\n")

    @property
    def shown(self) -> str:
        return fenced(f"$ {self.command}\n{self.text}")
