"""What a paradigm is, and the pieces that workflows share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from think_different.config import Intensity
from think_different.harness.reading import Item
from think_different.harness.requests import (
    Call,
    Candidate,
    Job,
    Output,
    PlainCall,
    Steps,
    Workflow,
)
from think_different.locales import Text
from think_different.locales import paradigms as words
from think_different.markers import Section
from think_different.paradigms.checking import Checked

KEY_FACT = (
    "Look for the one fact that would change the answer: a constraint that is easy to miss, a "
    "number that does not add up, a false premise, a way that it fails in use. Work the numbers "
    "out. If there is no such fact, say so."
)
IN_USE = (
    "picture the person acting on the reply: what it depends on and what they do if that fails, "
    "what they will run into next, and whether anything that they pass on is ready for its reader."
)
# A heading in the first version could be read as the answer's marker.
REREAD = (
    "write a first version of the reply, without headings. Then reread the task, and that version "
    "as a strict reviewer would: redo each sum, hold it against each thing asked and each limit "
    f"set, and look for what is wrong, missing, vague or hard to follow. Also {IN_USE} List "
    "briefly what to mend, and what to cut."
)
THE_ANSWER = (
    "the complete reply to the person, as you would write it if they had asked you directly and "
    "you already knew all this: everything that they asked for, in the form and at the length that "
    "they asked for, ready to use. Show where figures come from, unless they asked for the result "
    "alone. Keep all that a direct reply would have held, and add what the thinking found only "
    "where it changes the result or what they should do. It should be more right than a direct "
    "reply, and hardly longer. They see nothing else, so say nothing of the thinking, its method "
    "or its labels."
)
_FROM_NOTES = (
    "The notes are a colleague's: fallible, and far more than the person should read. Reread the "
    "task for each thing that it asks, and form your own view. Take from the notes only the few "
    "points that you have checked and that matter, and no figure that they merely assumed. Prefer "
    "one clear course to a blend of several. To save space drop a lesser point, and never compress "
    "the wording: it must be easy to act on at first reading."
)
_FROM_PLAIN = (
    "Then compare the first answer with what was found, and list briefly what you will change in "
    "it and why, or say that nothing needs changing. Change only what you have a reason to."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Paradigm:
    """A way of thinking: a contract for one reply, and a workflow of several calls.

    The contract is built from `moves` (what each section must do), `answer` (what the answer must
    not lose, and never its shape) and `depth`.
    `aliases` name the paradigm wherever they appear; `everyday` words do so only after `/think`.
    `steps` are its calls' ids, each up to its first dot: where a model can be seated.
    `calls` is about how many it makes, and how many at `deep`. A workflow that reads the parts of
    a large input itself, and not notes on them, has `calls_in_parts` to count its calls.
    A preset has its YAML as `source`, and a `caveat` if some of that is not acted on.
    `checked` replaces the workflow under a check, and the paradigm named `at_deep` replaces it at
    that intensity. A workflow that `owes_sections` is reported if it leaves one out.
    `blind_at` are the intensities at which it has views to deal to a panel. One that
    `compares_models` says itself where they agreed.
    `edits` names the workflow that replaces it under `--edit`, as `module:function`. Otherwise the
    step that answers makes the change, or all steps do in turn if it `shares_a_copy`.
    """

    id: str
    title: Text
    suits: Text
    workflow: Callable[[Job], Workflow]
    moves: Mapping[Section, str] = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    calls: tuple[int, int] | None = None
    calls_in_parts: Callable[[Job], int] | None = None
    icon: str = "🔌"
    order: int = 0
    aliases: tuple[str, ...] = ()
    everyday: tuple[str, ...] = ()
    answer: str = ""
    depth: Mapping[Intensity, str] = field(default_factory=dict)
    source: str = ""
    caveat: Text | None = None
    checked: Checked | None = None
    uses_threshold: bool = False
    at_deep: str | None = None
    owes_sections: bool = True
    blind_at: tuple[Intensity, ...] = ("light", "standard", "deep")
    compares_models: bool = False
    edits: str | None = None
    shares_a_copy: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (self.id, self.title.en, self.title.zh, *self.aliases, *self.everyday)

    @property
    def sections(self) -> tuple[Section, ...]:
        return tuple(self.moves)


def shown(heading: str, text: str) -> str:
    """Put a heading over a text, for a prompt. An empty text gives an empty string."""
    return f"{heading}:\n{text}" if text else ""


def material(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def listed(items: Iterable[Item | Candidate]) -> str:
    return "\n".join(f"[{item.label}] {item.text}" for item in items)


def items_of(output: Output, label: str) -> tuple[Item, ...]:
    """Return a reply's items. One that has none is kept whole, under `label`."""
    return output.read.items or (Item(label, output.text),)


def plain_answer(call_id: str, title: Text, section: Section | None) -> Call:
    instruction = "Reply to the person in full, exactly as you would if there were no other steps."
    return PlainCall(call_id, title, section, instruction, is_view=False)


def first_wave(job: Job, *calls: Call) -> Steps[tuple[list[Output], str]]:
    """Make the calls. At `deep`, also return a plain answer from an independent parallel call."""
    if job.intensity != "deep":
        return (yield calls), ""
    plain, *outputs = yield [plain_answer("plain", words.PLAIN_ANSWER, calls[0].section), *calls]
    return outputs, plain.text


def closing(
    call_id: str,
    section: Section,
    found: str,
    keep: str = "",
    plain: str = "",
    work: str = "",
    *,
    reread: bool = True,
) -> Call:
    """Build the last call, which writes the answer from what was `found`.

    Under `section` it does its own `work`, if it has any, and says what to change in the `plain`
    answer, or else in a first version that it writes. `keep` is what the answer must not lose.
    Turn `reread` off if there is a draft already, or if a gate reads the work.
    """
    instruction = material(
        work,
        f"{_FROM_NOTES} Before you answer, {REREAD if reread and not plain else IN_USE}",
        _FROM_PLAIN if plain else "",
        f"Last, between <answer> and </answer>, write {THE_ANSWER} {keep}",
    )
    notes = material(shown("The first answer, written without the notes", plain), found)
    title = words.CHANGES if plain else words.FIRST_VERSION
    return Call(call_id, section.label if work else title, section, instruction, notes, "closing")
