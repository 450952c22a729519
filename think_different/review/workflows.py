"""The workflows of review and debate: green proposes, black attacks, and blue decides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from think_different.harness.expected import Choice, Value
from think_different.harness.gates import gate_line
from think_different.harness.requests import (
    Call,
    Candidate,
    Check,
    Gate,
    Job,
    Output,
    Steps,
    Workflow,
)
from think_different.locales import COMMA, Text
from think_different.locales import review as words
from think_different.markers import HATS
from think_different.paradigms.base import Paradigm, closing, material, shown
from think_different.paradigms.hat_roles import ROLES
from think_different.text import fence_for, first_bytes, size_of

if TYPE_CHECKING:
    from think_different.review.brief import ReviewBrief

_MAX_REVISIONS = 2
_MAX_FACTS = 120_000  # bytes
_RISK = Value(
    Choice(
        "Risk", "风险", {"low": "none|低", "medium": "中", "high": "高", "critical": "严重|致命"}
    )
)
_REVIEW_DUTIES = {
    "white": "Say what this code does, and which measured fact matters most. Invent no figure.",
    "red": "Say how it feels to read and to change this code, and where a newcomer would stumble.",
    "yellow": "Say what is worth keeping, and where a change would gain most. Invent no figure.",
    "black": "Say which findings can really be triggered, and what fault the rules missed.",
    "green": (
        "Propose two or three designs that meet the task and the findings, each different in kind "
        "and not only in detail. Say which you would build."
    ),
}
_ATTACK_DESIGNS = (
    "Attack green's preferred design: the input, ordering or failure that breaks it. Then give two "
    "or three invariants that a property test should hold it to."
)
_FOR_PROPOSAL = (
    "Make the strongest concrete version of the proposal, and give one real alternative."
)
_REVISE = "Black found a critical risk. Propose a design that removes it."
_PATCH = (
    "Choose a design, and say why in a few sentences. Then give the smallest unified diff that"
    " makes it, in one ```diff fence, with `--- a/PATH` and `+++ b/PATH` headers and context lines"
    " copied exactly. Change no line that holds [masked]. If no change is worth making, give no"
    " diff."
)


def review(job: Job) -> Workflow:
    from think_different.review import patches

    brief = yield from _open_brief(job)
    hats = ("white", "red", "yellow")
    outputs = yield [_call(hat, _REVIEW_DUTIES[hat], brief.facts) for hat in hats]
    views = [_minutes(hat, output.text) for hat, output in zip(hats, outputs, strict=True)]
    propose = _REVIEW_DUTIES["green"]
    exchange, critical = yield from _propose_and_attack(brief.facts, propose, _ATTACK_DESIGNS)
    blue = _call("blue", _PATCH, material(brief.facts, *views, exchange))
    [output] = yield [blue]

    prose, diff = patches.split_prose_and_diff(output.text)
    checked = Output((words.STILL_CRITICAL if critical else words.NO_DIFF)[job.language])
    if diff and not critical:
        judge = partial(patches.check_patch, brief.sources_from(job.attachments), job.language)
        [checked] = yield [Check("patch", diff, judge)]
    if not checked.passed:
        decision = words.NO_PATCH.format(why=checked.text)
        yield Gate("blue", gate_line(decision))
        return material(prose, decision[job.language], brief.verdict)
    diff = checked.text
    yield Gate("blue", gate_line(words.PATCH_OFFERED), (Candidate("patch", diff),))
    fence = fence_for(diff)
    offered = f"{words.PATCH_OFFERED[job.language]}\n\n{fence}diff\n{diff}{fence}"
    return material(prose, offered, brief.verdict)


def quick_review(job: Job) -> Workflow:
    brief = yield from _open_brief(job)
    hats = ("white", "black", "yellow")
    yield [_call(hat, _REVIEW_DUTIES[hat], brief.facts) for hat in hats]
    return brief.verdict


def debate(job: Job) -> Workflow:
    exchange, critical = yield from _propose_and_attack("", _FOR_PROPOSAL, ROLES["black"].brief)
    rule = " A critical risk stands, so you may not approve it as it is." if critical else ""
    keep = "Say whether to adopt, change or drop the proposal, and on what terms."
    work = f"Wear the blue hat. {ROLES['blue'].brief}{rule}"
    blue = closing("blue", HATS["blue"], exchange, keep, work=work)
    [output] = yield [replace(blue, role="proposal")]
    return material(output.answer, words.STILL_CRITICAL[job.language] if critical else "")


def _open_brief(job: Job) -> Steps["ReviewBrief"]:
    """Read the brief, with as many of its facts as fit. Unread files make the result partial."""
    from think_different.review.brief import ReviewBrief

    brief = ReviewBrief.model_validate_json(job.workflow_input)
    if brief.unread:
        yield Gate(None, words.PAST_THE_LIMIT.format(names=COMMA.join(brief.unread)), stops=True)
    room = min(job.room // 3, _MAX_FACTS) if job.room else _MAX_FACTS
    if size_of(brief.facts) <= room:
        return brief
    facts = f"{first_bytes(brief.facts, room)}…\n(The rest of the measurements are left out.)"
    return brief.model_copy(update={"facts": facts})


def _propose_and_attack(facts: str, propose: str, attack: str) -> Steps[tuple[str, bool]]:
    """Let green propose and black attack. Return the last exchange, and if a risk is critical."""
    minutes = ""
    for revision in range(_MAX_REVISIONS + 1):
        suffix = f".{revision + 1}" if revision else ""
        proposal = _call("green", _REVISE if revision else propose, material(facts, minutes))
        [green] = yield [replace(proposal, id=f"green{suffix}")]
        black = _call(
            "black",
            f"{attack} Critical means lost data, a breach or an outage that you can show. End with "
            f"one line:\n{_RISK.shape}",
            material(facts, _minutes("green", green.text)),
        )
        black = replace(black, id=f"black{suffix}", expects=_RISK)
        [output] = yield [black]
        minutes = material(_minutes("green", green.text), _minutes("black", output.text))
        if (risk := output.read.value) != "critical":
            rated = (
                words.RISK.format(risk=words.SEVERITIES[str(risk)]) if risk else words.RISK_UNRATED
            )
            yield Gate(black.id, gate_line(rated))
            return minutes, False
        last = revision == _MAX_REVISIONS
        yield Gate(black.id, gate_line(words.STILL_CRITICAL if last else words.BACK_TO_GREEN))
    return minutes, True


def _call(hat: str, task: str, context: str) -> Call:
    instruction = f"Wear the {hat} hat. {task} Keep your prose under 200 words."
    return Call(hat, HATS[hat].label, HATS[hat], instruction, context)


def _minutes(hat: str, text: str) -> str:
    return shown(HATS[hat].label.en, text)


def _paradigm(id_: str, workflow: Callable[[Job], Workflow], *steps: str) -> Paradigm:
    return Paradigm(id=id_, title=Text(id_), suits=Text(""), workflow=workflow, steps=steps)


REVIEW = _paradigm("review", review, *HATS)
QUICK_REVIEW = _paradigm("review-quick", quick_review, "white", "black", "yellow")
DEBATE = replace(_paradigm("review-debate", debate, "green", "black", "blue"), blind_at=())
