"""The help that a small model gets with each step: a form to fill, and a shorter instruction.

A step that is not named here gets a form made from what it expects, so a new paradigm needs no
entry. A feature with its own kind of `Call` registers with `form_for`.
"""

import re
from functools import singledispatch
from itertools import cycle

from think_different.harness.answers import final_result
from think_different.harness.expected import Choice, Field, Items, Score, Sources, Value
from think_different.harness.requests import Call, Job, Retry
from think_different.locales.paradigms import FIRST_VERSION
from think_different.models.local import answers
from think_different.models.local.blanks import Form, OneOf, Passage, Phrase, Sentences, lines
from think_different.models.local.prose import unlabelled

FormAndCue = tuple[Form, str | None]
"""A form, and the cue that replaces the step's instruction. With None the instruction stays."""

# The first words of each item or sentence, by a step's id or the part of it before the dot.
OPENINGS = {
    "match": ("The reply gives ",),
    "branch": ("The simplest way is to ", "Another way is to ", "A bolder way is to "),
    "score": ("This approach is ",),
    "node.A": ("The task specifically mentions ", "It also mentions ", "One more detail is "),
    "node.B": ("The end result must ", "For that, we need ", "It also has to "),
    "node.C": ("The main conflict is ", "The parts overlap in ", "What is easily missed is "),
    "merge": ("The combined result must include ", "It must also "),
    "crosscheck": ("This point ",),
    "criticism": ("The weakest point of the draft is that ",),
    "questions": ("What ", "How "),
    "refinement": ("To mend this, I will ",),
    "hypotheses": ("The most likely cause is that ", "Another cause is that ", "It could be that "),
    "validate": ("If so, we would see ",),
    "white": ("What we know is that ", "We do not yet know how "),
    "red": ("My gut feeling about this is one of ", "The people involved will probably feel "),
    "black": ("The biggest risk is that ", "Another danger is that "),
    "yellow": ("The biggest benefit is that ", "Another gain is that "),
    "green": ("Instead, a smaller experiment would be to ", "A completely different option is to "),
    "blue": ("The decision turns on whether ",),
    "advocate": ("I argue in favour. The strongest reason to do it is that ", "Also, "),
    "critic": ("I argue against. The strongest reason not to do it is that ", "Also, "),
    "rebuttal": ("The critic is right that ", "But it is still worth doing, because "),
    "judge": ("This argument is ",),
    "decompose": ("The basic need is to ", "The usual way assumes that ", "By convention, "),
    "axioms": ("This is ",),
    "challenge": ("Without this, ",),
    "rebuild": ("Starting from nothing, all that is really needed is ",),
    "system": ("As this grows over time, the main problem will be that ",),
    "adversary": ("To abuse or break this, an attacker would ",),
    "pragmatist": ("In day-to-day use, the main difficulty is that ",),
    "choose": ("The point of view of ", "The point of view of "),
    "verify": ("The source shows that ",),
    "synthesis": ("What these findings have in common is ",),
}
_WORDS_IN_A_RESULT = 6
_ANSWER_CUE = "Using these notes, reply to the task above in full."


def notes_for(call: Call) -> str:
    """The earlier steps' text, to go with a cue."""
    if isinstance(call, Retry):
        # Shown its failed answer, a small model writes it out again.
        return f"Take care: an earlier answer failed with this.\n{call.failure}"
    return call.material if call.expects else unlabelled(call.material)


@singledispatch
def form_for(call: Call, job: Job) -> FormAndCue:
    """The form and the cue for a step."""
    step = call.id.partition(".")[0]
    if call.role == "whole":
        return (), None
    if isinstance(call, Retry):
        return ("<answer>\n", Passage(job.words(400)), "\n</answer>"), ""
    if step in ("draft", "plain", "part"):
        return (Passage(job.words(300)),) if step == "part" else answers.form_of(job), ""
    if step in ("reason", "sample"):
        working = ("Let's think step by step.\n", Passage(job.words(320)))
        form: Form = (*working, "\nSo the final answer is ", Phrase(), ".")
        if call.role != "step":
            form += ("\n<answer>\n", Passage(job.words(300)), "\n</answer>")
        return form, ""
    if step == "group" and isinstance(call.expects, Items):
        # The results are written for it, so that it has only to choose their groups.
        results = re.findall(r"(?m)^\[Result_\d\] .*", call.material)
        if results:
            group = _value_form(" | ", call.expects.field)
            return lines(*((result, *group) for result in results)), None
    openings = OPENINGS.get(call.id) or OPENINGS.get(step, ("",))
    thinking = _thinking_form(call, _explore_openings(call) if step == "explore" else openings)
    if call.role == "step":
        return thinking, None
    answer = answers.form_of(job)
    cue = "Rewrite the draft without these defects." if step == "refinement" else _ANSWER_CUE
    if question := answers.question_in(job):
        cue = answers.CUE.format(question=question)
    # Asked afresh, a small model solves it again and often lands somewhere else. A result of many
    # words is no value, but a sentence that was cut short.
    result = final_result(call.material) if step == "answer" else None
    if result and len(result.split()) <= _WORDS_IN_A_RESULT:
        answer = (f"The answer is {result}, because ", answers.reasons(job))
        cue = "State the answer that this reasoning reached, briefly."
    # A first version would double the wait for a slow model's answer.
    if call.title == FIRST_VERSION:
        return ("<answer>\n", *answer, "\n</answer>"), cue
    if step == "judge":
        thinking += ("\nWinner: ", OneOf(("for", "against", "tie")))
    elif openings == ("",):
        thinking = ("Compared with the first answer, the notes add that ", Sentences(1, 1))
    return (*thinking, "\n<answer>\n", *answer, "\n</answer>"), cue


def _thinking_form(call: Call, openings: tuple[str, ...]) -> Form:
    expects = call.expects
    if isinstance(expects, Items):
        count = len(expects.labels) if expects.every else len(openings)
        pairs = zip((*expects.labels, *expects.spare)[:count], cycle(openings))
        sentences = Sentences(1, 2 if count < 3 else 1)
        blank = Phrase() if call.id in ("questions", "choose") else sentences
        ending = _value_form(" | ", expects.field)
        return lines(*((f"[{label}] {opening}", blank, *ending) for label, opening in pairs))
    spaced = [*openings[:1], *(f" {opening}" for opening in openings[1:])]
    prose = tuple(part for opening in spaced for part in (opening, Sentences(1, 2)) if part)
    return prose + _value_form("\n", expects.field if isinstance(expects, Value) else None)


def _value_form(separator: str, field: Field | None) -> Form:
    match field:
        case Score():
            return (f"{separator}{field.name}: ", OneOf(tuple(map(str, range(1, 11)))), "/10")
        case Choice():
            return (f"{separator}{field.name}: ", OneOf(tuple(field.values)))
        case Sources():
            return (f"{separator}{field.name}: ", OneOf(field.labels), ", ", OneOf(field.labels))
    return ()


def _explore_openings(call: Call) -> tuple[str, ...]:
    """Open each line with its parent's gist, or a small model loses track of which it is under."""
    assert isinstance(call.expects, Items)
    ends = r"[,.;:(\n]| (?:such as|like|which|that|where|and then|so|to|by) |$"
    gists = dict(re.findall(rf"(?m)^\[(\w+)\] [\w ]+? way is to (.*?)(?:{ends})", call.material))
    templates = {"1": "To {}, the first step is to ", "2": "Another way to {} is to "}
    children = (label.partition(".") for label in call.expects.labels)
    return tuple(templates[n].format(gists.get(parent, "do so")) for parent, _, n in children)
