"""A collection as a paradigm: a contract derived from its hats, and its loop as the workflow."""

from functools import lru_cache
from pathlib import Path

from think_different.errors import UsageError
from think_different.locales import COMMA, Text
from think_different.locales import presets as words
from think_different.paradigms.base import Paradigm, material
from think_different.presets.collection import Collection, Hat
from think_different.presets.document import PresetError
from think_different.presets.prompts import section_of
from think_different.presets.reading import read
from think_different.presets.workflow import EventLoop
from think_different.text import read_file

SIZE_LIMIT = 2**20
_IN_ONE_REPLY = (
    "You play every hat yourself, so write no event tag and run no `ralph` command. Where a hat "
    "would send the work back, mend it there and then."
)


def from_file(name: str, path: Path) -> Paradigm:
    try:
        return from_source(name, read_file(path, SIZE_LIMIT))
    except PresetError as error:
        message = words.AT_LINE.format(path=path, line=error.line, cause=error.text)
        raise UsageError(message) from error


@lru_cache(maxsize=64)
def from_source(name: str, source: str) -> Paradigm:
    collection = read(source)
    hats = dict.fromkeys((*collection.reachable(), *collection.hats))
    rules = "\n".join((_IN_ONE_REPLY, *collection.guardrails))
    return Paradigm(
        id=name,
        icon="🧩",
        title=Text(name, name),
        suits=Text(collection.summary, collection.summary),
        moves={section_of(hat): _hat_instruction(hat) for hat in hats},
        answer="Give the finished work itself.",
        depth={
            "light": f"{rules}\nKeep each hat to a few lines.",
            "standard": rules,
            "deep": f"{rules}\nLet each hat go through every one of its steps in full.",
        },
        workflow=lambda job: EventLoop(collection, job).run(),
        steps=(*(hat.tag for hat in hats), "coordinator"),
        owes_sections=False,  # Events decide which hats speak.
        source=source,
        shares_a_copy=True,
        caveat=unused(collection),
    )


def unused(collection: Collection) -> Text | None:
    return words.UNUSED.format(fields=COMMA.join(collection.unused)) if collection.unused else None


def _hat_instruction(hat: Hat) -> str:
    return material(f"{hat.title}. {hat.description}", hat.instructions)
