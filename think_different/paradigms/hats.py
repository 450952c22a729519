"""Six thinking hats: the facts, then four views that cannot see each other, then the overview."""

from think_different.harness.requests import Output, Steps
from think_different.locales import gates as words
from think_different.paradigms.base import KEY_FACT, material, shown
from think_different.paradigms.hat_roles import ROLES
from think_different.paradigms.kit import (
    Call,
    Gate,
    Job,
    Paradigm,
    Text,
    Workflow,
    closing,
    gate_line,
)

KEEP = "If they must choose, recommend one way, and be fair to what speaks for the other."


def workflow(job: Job) -> Workflow:
    replies = yield from _run_hats(job, ["white"], "")
    replies |= yield from _run_hats(job, ["red", "black", "yellow", "green"], _transcript(replies))
    blue = ROLES["blue"]
    work = f"Wear the blue hat. {blue.brief}"
    [reply] = yield [closing("blue", blue.section, _transcript(replies), KEEP, work=work)]
    return reply.answer


def _run_hats(job: Job, colours: list[str], notes: str) -> Steps[dict[str, Output]]:
    """Call these hats side by side, and warn of any that leaves its role."""
    outputs = yield [_hat_call(job, colour, notes) for colour in colours]
    replies = dict(zip(colours, outputs, strict=True))
    for colour, output in replies.items():
        if warning := ROLES[colour].warning(output.text):
            yield Gate(colour, warning)
        if colour == "white" and job.can_observe:
            count = words.FACTS_OBSERVED.format(n=len(output.observed.found))
            yield Gate(colour, gate_line(count))
    return replies


def _hat_call(job: Job, colour: str, notes: str) -> Call:
    role = ROLES[colour]
    focus = "Look at each option in play, doing nothing included."
    if colour == "white":
        focus = KEY_FACT
    length = job.words(80 if colour == "red" else 300)
    instruction = f"Wear the {colour} hat. {role.brief} {focus} Write up to about {length} words."
    return Call(
        colour, role.section.label, role.section, instruction, notes, uses_tools=colour == "white"
    )


def _transcript(replies: dict[str, Output]) -> str:
    return material(*(shown(ROLES[c].section.label.en, out.text) for c, out in replies.items()))


PARADIGM = Paradigm(
    id="hats",
    order=6,
    icon="🎩",
    title=Text("Six thinking hats", "六顶思考帽"),
    suits=Text("adopt or not, buy or build, policy", "要不要采用、自建还是购买、定政策"),
    aliases=("six-hats", "6-hats", "thinking-hats", "de-bono", "思考帽", "六顶帽子", "六帽"),
    everyday=("帽子",),
    moves={role.section: role.brief for role in ROLES.values()},
    answer=KEEP,
    depth={
        "light": "One or two sentences a hat, each hat on a new line.",
        "standard": "A short paragraph a hat, each hat on a new line.",
        "deep": (
            "A full paragraph a hat, each on a new line. Under the blue hat, set black's "
            "strongest risk against yellow's strongest claim, and say which gives way."
        ),
    },
    workflow=workflow,
    at_deep="hats/council",
    calls=(6, 10),
    steps=("white", "red", "black", "yellow", "green", "blue", "plain", "answer"),
)
