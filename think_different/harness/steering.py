"""Steering: what the person may change at a gate, and how a workflow takes that in."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from think_different.errors import UsageError
from think_different.harness.gates import gate_line, listing
from think_different.harness.requests import Call, Candidate, Gate, Output, Workflow
from think_different.locales import COMMA, LINES, SPACE, Language, Text
from think_different.locales import steering as words
from think_different.text import fold, shorten, within_limit

AskLine = Callable[[str], Awaitable[str | None]]
"""Shows the person a text at a gate, and returns their line, or None if nobody is there."""

_CONTINUE_WORDS = ("", "go", "go-on", "continue", "ok", "y", "yes", "继续")
_VERBS = {
    "keep": "keep|保留",
    "drop": "drop|prune|去掉|剪除|丢弃",
    "at": "at",
    "add": "add|新增|添加",
    "note": "note|fact|补充|事实",
}
_VERB = "|".join(f"(?P<{name}>{spellings})" for name, spellings in _VERBS.items())
_LEADING_VERB = re.compile(rf"(?i)[\s,;，；]*(?:--)?(?:{_VERB})(?![a-z_])[\s:：=]*")
# A label as the screen shows it: `Branch A.1`.
_SPACED_LABEL = re.compile(r"^([A-Za-z]{4,}) (?=(?:[A-Za-z]|\d+)(?:\.\d+)*(?![\w.]))")


@dataclass(frozen=True, slots=True)
class Steering:
    """The person's changes at one gate. An empty one says to go on."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    add: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.keep or self.drop or self.add or self.notes)

    def then(self, later: "Steering") -> "Steering":
        keep = (*(label for label in self.keep if label not in later.drop), *later.keep)
        drop = (*(label for label in self.drop if label not in later.keep), *later.drop)
        return Steering(keep, drop, self.add + later.add, self.notes + later.notes)


def parse(line: str) -> tuple[Steering, str | None]:
    """Parse `keep A, B drop C at STEP note …` into a steering and the step that `at` names."""
    arguments: dict[str, list[str]] = {name: [] for name in _VERBS}
    rest, verb = line.strip(), None
    while rest:
        if match := _LEADING_VERB.match(rest):
            verb, rest = match.lastgroup, rest[match.end() :]
        if verb is None or not rest:
            raise UsageError(words.NOT_UNDERSTOOD.format(word=shorten(line, 40)))
        if verb in ("add", "note"):
            arguments[verb].append(re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", rest))
            break
        rest = _SPACED_LABEL.sub(r"\1_", rest)
        word, _, rest = re.sub(r"[\s,;，；、]+", " ", rest, count=1).partition(" ")
        if word:
            arguments[verb].append(word)
    parts = (tuple(arguments[name]) for name in ("keep", "drop", "add", "note"))
    return Steering(*parts), next(iter(arguments["at"]), None)


def find(label: str, candidates: Sequence[Candidate]) -> Candidate | None:
    """Find an option by its label in any letter case, or by the label's end, as `B`."""
    wanted = fold(label).strip("[]")
    exact = [option for option in candidates if fold(option.label) == wanted]
    by_suffix = [option for option in candidates if fold(option.label).endswith(f"-{wanted}")]
    if exact:
        return exact[0]
    return by_suffix[0] if len(by_suffix) == 1 else None


def for_gate(asked: Steering, gate: Gate, earlier: Steering | None = None) -> Steering:
    """Resolve the labels against a gate, and add `earlier`. Raise if a change is not possible."""
    earlier = earlier or Steering()
    options = options_after(earlier, gate)
    if (asked.keep or asked.drop or asked.add) and not options:
        raise UsageError(words.NO_OPTIONS)

    def gate_label(label: str) -> str:
        if found := find(label, options):
            return found.label
        names = COMMA.join(option.label for option in options)
        raise UsageError(words.NO_SUCH_LABEL.format(label=shorten(label, 40), names=names))

    asked = replace(
        asked, keep=(*map(gate_label, asked.keep),), drop=(*map(gate_label, asked.drop),)
    )
    if both := {*asked.keep} & {*asked.drop}:
        raise UsageError(words.BOTH.format(label=min(both)))
    steering = earlier.then(asked)
    if gate.needs_one and not any(option.kept for option in options_after(steering, gate)):
        raise UsageError(words.NONE_LEFT)
    return steering


def options_after(steering: Steering, gate: Gate) -> tuple[Candidate, ...]:
    options = list(gate.candidates)
    for text in steering.add:
        options.append(Candidate(_next_label(options), text))
    return tuple(
        replace(c, kept=(c.kept or c.label in steering.keep) and c.label not in steering.drop)
        for c in options
    )


def gate_after(steering: Steering, gate: Gate) -> Gate:
    """Return the gate with the user's changes applied, and a text that describes them."""
    options = options_after(steering, gate)
    changes = [
        listing(words.KEPT, dict.fromkeys(steering.keep)),
        listing(words.DROPPED, dict.fromkeys(steering.drop)),
        *(words.ADDED.format(label=c.label, text=c.text) for c in options[len(gate.candidates) :]),
        *(words.TOLD.format(text=note) for note in steering.notes),
    ]
    summary = words.PERSON.format(changes=words.AND.join(filter(None, changes)))
    kept = [option.label for option in options if option.kept] if options != gate.candidates else []
    line = SPACE.join(filter(None, [summary, listing(words.GOING_ON, kept)]))
    revived = tuple(f".{label.rpartition('_')[2]}" for label in steering.keep)
    pruned = tuple(call for call in gate.pruned if not call.endswith(revived))
    return replace(gate, text=line, candidates=options, pruned=pruned)


def instructions_from(steering: Steering, gate: Gate) -> Iterable[str]:
    """Yield the user's changes as prompt lines for later steps. A dropped option has no text."""
    options = options_after(steering, gate)
    for option in options:
        if option.label in steering.drop:
            yield f"They dropped {option.label}: do not use it."
        elif option.label in steering.keep or option in options[len(gate.candidates) :]:
            yield f"They want this weighed in earnest: [{option.label}] {option.text}"
    yield from (f"They add a fact: {note}" for note in steering.notes)


def with_steering(workflow: Workflow, *, stops_before_answer: bool) -> Workflow:
    """Wrap a workflow: add a gate before its answer, and revise an answer steered too late."""
    outputs: list[Output] | None = None
    has_gate, steered_after_last_call, last_call = True, False, None
    while True:
        try:
            yielded = next(workflow) if outputs is None else workflow.send(outputs)
        except StopIteration as finished:
            answer = str(finished.value)
            break
        calls = [r for r in yielded if isinstance(r, Call)] if isinstance(yielded, Sequence) else []
        if stops_before_answer and not has_gate and any(call.role == "closing" for call in calls):
            yield Gate(None, gate_line(words.BEFORE_THE_ANSWER))
        outputs = yield yielded
        if calls:
            has_gate, steered_after_last_call, last_call = False, False, calls[-1]
        elif isinstance(yielded, Gate) and not yielded.is_final:
            has_gate = True
            steered_after_last_call |= bool(outputs)
    if not (steered_after_last_call and last_call and answer):
        return answer
    [revised] = yield [_revision_call(last_call, answer)]
    return revised.answer


def _revision_call(last: Call, answer: str) -> Call:
    instruction = (
        "The person stepped in after this answer was written. Say briefly what that changes. Then, "
        "between <answer> and </answer>, write the complete reply again, in the form that they "
        "asked for. They have not seen the earlier one."
    )
    material = f"The answer so far:\n{answer}"
    return Call("revise", words.REVISING, last.section, instruction, material, "proposal")


def _next_label(options: Sequence[Candidate]) -> str:
    """Name an option like the others: `Branch_X` beside `Branch_C`, `Claim_5` after `Claim_4`."""
    taken = {option.label for option in options}
    last = options[-1].label
    stem = re.sub(r"(?:\d+|(?<=_)[A-Z])$", "", last)
    # From the alphabet's end, since a later round of the workflow may want the next letters.
    letters = "XYZ" if last[len(stem) :].isalpha() else ""
    labels = (f"{stem}{end}" for end in (*letters, *range(1, len(taken) + 2)))
    return next(label for label in labels if label not in taken)


async def ask_at(gate: Gate, ask: AskLine, language: Language) -> Steering | None:
    """Read the user's changes, a line each, until an empty one. None if nobody is there."""
    steering, problem = Steering(), None
    while (line := await ask((problem or _menu(gate, steering))[language])) is not None:
        if fold(line) in _CONTINUE_WORDS:
            return steering
        try:
            asked, step = parse(within_limit(line))
            if step:
                raise UsageError(words.NOT_UNDERSTOOD.format(word="at"))
            steering, problem = for_gate(asked, gate, steering), None
        except UsageError as error:
            problem = error.text
    return None


def _menu(gate: Gate, steering: Steering) -> Text:
    rows = [
        f"{'✓' if option.kept else '✗'} {option.label} {shorten(option.text, 60)}"
        for option in options_after(steering, gate)
    ]
    notes = [f"+ {shorten(note, 70)}" for note in steering.notes]
    return LINES.join([*rows, *notes, words.HOW if rows else words.HOW_WITH_NO_OPTIONS])
