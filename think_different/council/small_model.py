"""The council's forms for the embedded model, which cannot write JSON and fills labelled lines."""

from think_different.council import findings
from think_different.council.meeting import CLASH_ROUND, Meeting, normalise
from think_different.council.stages import (
    SCORING,
    Stage,
    StageCall,
    free_ids,
    previous_contribution,
)
from think_different.harness.requests import Job
from think_different.models.local.blanks import Form, OneOf, Sentences, lines
from think_different.models.local.steps import OPENINGS, FormAndCue
from think_different.paradigms.hat_roles import ROLES

_ATTACK_OPENINGS = (
    "The biggest benefit may never arrive, because ",
    "The other gain is doubtful, because ",
)


def form_for_stage(call: StageCall, job: Job) -> FormAndCue:
    """Return the form that the embedded model fills in for a stage, and a short instruction."""
    meeting, stage = call.meeting, call.stage
    cue = stage.duty if stage.round > CLASH_ROUND else ROLES[stage.hat].brief
    if stage.id == SCORING:
        scores = OneOf(tuple(f"{n}/10" for n in range(11)))
        return lines(*((f"Score for {o} | {c}: ", scores) for o, c in meeting.to_score)), cue
    forms = _stage_lines(meeting, stage)
    if previous_contribution(meeting, stage):
        forms.append(("What changed: The new fact means that ", Sentences()))
    new_facts = "".join(f"New fact: {fact}\n" for fact in meeting.new_facts)
    return lines(*forms), new_facts + cue


def _stage_lines(meeting: Meeting, stage: Stage) -> list[Form]:
    earlier = previous_contribution(meeting, stage)
    openings = OPENINGS[stage.hat]
    taken = meeting.claims_except(stage.hat, stage.round)
    earlier_claims = earlier.claims if earlier else ()
    kept = [claim.id for claim in earlier_claims if normalise(claim.id) not in taken]
    ids = [*kept, *free_ids(meeting, stage.hat, stage.round, 2)][:2]
    claims: list[Form] = [(f"[{i}] {o}", Sentences()) for i, o in zip(ids, openings, strict=False)]
    if stage.round > CLASH_ROUND:
        return [(f"[{ids[0]}] ", Sentences(1, 3))]
    match stage.id:
        case "white":
            return [claims[0], ("Decisive question: How ", Sentences())]
        case "white.again":
            return claims[:1]
        case "blue":
            return [(openings[0], Sentences()), ("Blind spot: Nobody has considered ", Sentences())]
        case "black.attack":
            targets = [claim.id for hat, claim in meeting.claims.values() if hat == "yellow"]
            return [
                (f"[{id_}] {start}", Sentences(), f" | Opposes: {target}")
                for id_, target, start in zip(ids, targets, _ATTACK_OPENINGS, strict=False)
            ] or claims
        case "yellow.defend":
            attacks = [c.claim.id for c in findings.conflicts(meeting) if c.target_hat == "yellow"]
            return [
                (
                    f"[{id_}] To the objection {attack}, my answer is that ",
                    Sentences(),
                    " | ",
                    OneOf((f"Concedes: {attack}", "Stands")),
                )
                for id_, attack in zip(ids, attacks, strict=False)
            ] or claims
    return claims
