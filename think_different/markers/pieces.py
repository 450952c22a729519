"""The parts of a marked reply, and the sections of the six hats."""

from dataclasses import dataclass
from typing import Literal

from think_different.locales import Text
from think_different.locales import markers as labels


@dataclass(frozen=True, slots=True)
class Section:
    """A part of a paradigm's structure. `id` is its tag; a hat is marked by `emoji` instead."""

    id: str
    label: Text
    emoji: str = ""


# The emoji are written as code points, since a look-alike would go unnoticed.
HATS = {
    "white": Section("hat:white", labels.WHITE_HAT, "\u26aa"),
    "red": Section("hat:red", labels.RED_HAT, "\U0001f534"),
    "black": Section("hat:black", labels.BLACK_HAT, "\u26ab"),
    "yellow": Section("hat:yellow", labels.YELLOW_HAT, "\U0001f7e1"),
    "green": Section("hat:green", labels.GREEN_HAT, "\U0001f7e2"),
    "blue": Section("hat:blue", labels.BLUE_HAT, "\U0001f535"),
}
HAT_IDS = frozenset(hat.id for hat in HATS.values())


@dataclass(frozen=True, slots=True)
class Opening:
    """The start of a section. If `written`, its text begins with the model's own hat label."""

    section: Section
    written: bool = False


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text in one region: native reasoning, the open section, or the answer.

    `echo` is the last section repeated as the answer, for a reply that had no other.
    """

    region: Literal["reasoning", "section", "answer", "echo"]
    text: str


Piece = Opening | Span


@dataclass(frozen=True, slots=True)
class Markers:
    """A report on a reply's markers. `missing` holds the ids of absent sections, and `answer`."""

    status: Literal["complete", "degraded", "absent"]
    missing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Shown:
    """Laid-out text for one output channel: `thinking`, or `text` for the answer."""

    channel: Literal["thinking", "text"]
    text: str
