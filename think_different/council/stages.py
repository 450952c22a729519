"""The order of the meeting: who speaks next, what each may see, and what each is asked."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice

from think_different.council import changes, dimensions, findings
from think_different.council.contribution import Contribution
from think_different.council.meeting import CLASH_ROUND, Meeting, normalise
from think_different.harness.expected import Custom
from think_different.harness.requests import DataCall
from think_different.locales import Text
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.paradigms.base import KEY_FACT, material, shown
from think_different.paradigms.hat_roles import ROLES

SCORING = "blue.scores"
_ID_PREFIXES = {"white": "W", "green": "G", "yellow": "Y", "black": "K", "red": "R", "blue": "B"}


@dataclass(frozen=True, slots=True)
class Stage:
    """One hat's turn in a meeting, with its instruction (`duty`).

    `sees` names the earlier stages that its prompt shows. None stands for all of them.
    """

    id: str
    hat: str
    round: int
    sees: tuple[str, ...] | None
    duty: str

    @property
    def is_follow_up(self) -> bool:
        return self.round > CLASH_ROUND and self.id != SCORING

    @property
    def title(self) -> Text:
        label = HATS[self.hat].label
        if self.is_follow_up:
            return words.FOLLOW_UP.format(hat=label, round=self.round)
        return words.STAGE_TITLES.get(self.id, label)


@dataclass(frozen=True, kw_only=True)
class StageCall(DataCall):
    """The model call for one stage."""

    meeting: Meeting
    stage: Stage


_WHITE = Stage(
    "white",
    "white",
    1,
    (),
    f"{KEY_FACT} Make each fact that matters a claim. Ask at most three questions, and mark one "
    "decisive only if the person can answer it and the answer could flip the decision.",
)
_WHITE_AGAIN = replace(
    _WHITE,
    id="white.again",
    sees=("white",),
    duty=(
        "The person has answered. Set the facts out again in full, with their answers among them. "
        "Make each fact that matters a claim, and list only the questions that are still open."
    ),
)
_ATTACK = (
    "Now attack yellow's case. For each of its claims that you do not believe, make one new claim "
    "that says why, with yellow's id in opposes. Leave alone what you cannot fault."
)
_DEFEND = (
    "Now answer each attack on you with one new claim. If the attack is right, put its id in "
    "concedes and say what is left of your case. If not, say why, and leave concedes empty. Seek "
    "no compromise."
)
_CLOSE = (
    "Close the meeting. For each open conflict, say what fact or value would settle it. Do not "
    "choose: that is for the person. Under blind_spots, name what no hat considered."
)
_BENEFITS = "Make each benefit a claim that could prove false."
_RISKS = "Make each risk a claim. If it sinks one of green's options, put that id in opposes."
# The stages in order. Those of one wave run in parallel.
_WAVES = (
    (_WHITE,),
    (Stage("green", "green", 1, ("white",), "Make each option a claim."),),
    (
        Stage("yellow", "yellow", 1, ("white", "green"), _BENEFITS),
        Stage("black", "black", 1, ("white", "green"), _RISKS),
    ),
    (Stage("red", "red", 1, ("white", "green", "yellow", "black"), "A feeling needs no claim."),),
    (Stage("black.attack", "black", CLASH_ROUND, ("white", "yellow", "black"), _ATTACK),),
    (
        Stage(
            "yellow.defend",
            "yellow",
            CLASH_ROUND,
            ("white", "yellow", "black", "black.attack"),
            _DEFEND,
        ),
    ),
    (Stage("blue", "blue", 1, None, _CLOSE),),
)
_SCORE = (
    "Score each option on each of the person's criteria, from what the council has said: 0 is the "
    "worst for them and 10 the best, so a low cost or risk scores high. Where nothing supports a "
    "score, give null. Work out no total and name no winner: a program does that."
)
_SIT_AGAIN = (
    "The council sits again because of the new facts. Give your contribution again in full. Repeat "
    "each claim that still holds word for word, under its id. Reword, under its id, one that the "
    "facts alter, and leave out one that they end. Repeat the questions that are still open. Under "
    "why, say in a sentence what the facts changed for you and why, or that they changed nothing."
)
_STAGE_IDS = {(stage.hat, stage.round): stage.id for wave in _WAVES for stage in wave}


def pending_stages(meeting: Meeting) -> list[Stage]:
    """The stages still to run, in order."""
    return [stage for wave in _waves_left(meeting) for stage in wave]


def ready(meeting: Meeting) -> list[Stage]:
    """The stages that can run now, in parallel."""
    return [] if meeting.awaits_answers else next(iter(_waves_left(meeting)), [])


def _waves_left(meeting: Meeting) -> list[list[Stage]]:
    waves: list[tuple[Stage, ...]] = list(_WAVES)
    if meeting.to_score:
        waves.append((Stage(SCORING, "blue", meeting.next_round(), None, _SCORE),))
    for (hat, n), question in meeting.follow_ups.items():
        duty = f"The person asks you: {question}\nAnswer that alone."
        waves.append((Stage(f"{hat}.{n}", hat, n, None, duty),))
    left = [[s for s in wave if (s.hat, s.round) not in meeting.speeches] for wave in waves]
    if meeting.white_goes_again:
        left.insert(0, [_WHITE_AGAIN])
    return [wave for wave in left if wave]


def free_ids(meeting: Meeting, hat: str, round_: int, how_many: int) -> list[str]:
    """Return unused claim ids. One from an earlier sitting would read as that claim, revised."""
    taken = {*meeting.claims_except(hat, round_), *(k for m in meeting.earlier for k in m.claims)}
    ids = (f"{_ID_PREFIXES[hat]}{n}" for n in count(1))
    return list(islice((id_ for id_ in ids if normalise(id_) not in taken), how_many))


def previous_contribution(meeting: Meeting, stage: Stage) -> Contribution | None:
    """Return this stage's contribution at the last finished sitting, if there was one."""
    before = meeting.before if stage.round <= CLASH_ROUND else None
    return before.speeches[stage.hat, stage.round] if before else None


def call(
    meeting: Meeting,
    stage: Stage,
    expects: Custom | None = None,
    render: Callable[[str], str] = str,
) -> StageCall:
    earlier = previous_contribution(meeting, stage)
    return StageCall(
        stage.id,
        stage.title,
        ROLES[stage.hat].section,
        _scoring_instruction(meeting)
        if stage.id == SCORING
        else _instruction(meeting, stage, earlier),
        material(
            minutes(meeting, stage.sees),
            shown("What you said at the last sitting", _format_speech(earlier) if earlier else ""),
            shown("Of those, you gave up", _given_up_reminder(meeting, earlier)),
            _last_scores(meeting) if stage.id == SCORING else "",
        ),
        expects=expects,
        uses_tools=stage.hat == "white",
        render=render,
        meeting=meeting,
        stage=stage,
    )


def _given_up_reminder(meeting: Meeting, earlier: Contribution | None) -> str:
    """Remind a hat of the claims that it conceded, which if repeated might pass as agreed."""
    if not (earlier and meeting.before):
        return ""
    ids = ", ".join(c.id for _, c in findings.given_up(meeting.before) if c in earlier.claims)
    return f"{ids}. Leave that out, unless the new facts revive it." if ids else ""


def _instruction(meeting: Meeting, stage: Stage, earlier: Contribution | None) -> str:
    [free] = free_ids(meeting, stage.hat, stage.round, 1)
    example_id = earlier.claims[0].id if earlier and earlier.claims else free
    claim: dict[str, object] = {"id": example_id, "text": "one sentence"}
    if stage.hat != "white":
        claim |= {"opposes": [], "concedes": []}
    example: dict[str, object] = {"speech": "…", "claims": [claim]}
    example["questions"] = [{"text": "…", "decisive": False}]
    if stage.hat == "blue":
        example["blind_spots"] = ["…"]
    duties = [stage.duty]
    if earlier:
        example["why"] = "…"
        duties.append(_SIT_AGAIN)
    if stage.id == "blue":
        for fields, duty in _closing_duties(meeting):
            example |= fields
            duties.append(duty)
    # Yellow's rule against caveats would forbid it to concede.
    brief = "" if stage.round == CLASH_ROUND else f" {ROLES[stage.hat].brief}"
    return (
        f"Wear the {stage.hat} hat in a council on this decision.{brief} {' '.join(duties)}\nReply"
        f" with one JSON object:\n{json.dumps(example, ensure_ascii=False)}\nspeech is what you"
        f" would say aloud, in at most {40 if stage.hat == 'red' else 250} words. Make at most four"
        f" claims, {'any new one ' if earlier else ''}numbered from {free}. Any list may be empty."
    )


def _closing_duties(meeting: Meeting) -> Iterator[tuple[dict[str, object], str]]:
    """Yield blue's further instructions, each with the JSON field that it asks for."""
    if missed := dimensions.undiscussed(meeting):
        names = ", ".join(f"{name} ({words.DIMENSIONS[name].en.lower()})" for name in missed)
        yield (
            {"covered": {}},
            f"A word search found nothing on: {names}. If a hat did deal with one in other words, "
            f'put the claim\'s id or its exact words under covered, as in {{"{missed[0]}": "ID"}}.',
        )
    if len(meeting.options) < 2:
        yield (
            {"options": []},
            "If the person is choosing among several options, name each briefly under options.",
        )
    if not meeting.criteria:
        yield (
            {"criteria": []},
            "Only if the person said what they judge the options by, list that under criteria, each"
            ' as {"name": "…", "weight": null}, with a weight only where they gave a number.',
        )


def _scoring_instruction(meeting: Meeting) -> str:
    scores: dict[str, dict[str, object]] = {}
    for option, criterion in meeting.to_score:
        scores.setdefault(option, {})[criterion] = {"score": "N", "why": "…"}
    example = json.dumps({"scores": scores, "speech": "…"}, ensure_ascii=False)
    return (
        f"Wear the blue hat in a council on this decision. {_SCORE}\nReply with one JSON object, "
        f"keeping these names exactly:\n{example}\nN is a number, each why is one short sentence, "
        "and speech says which scores are least sure."
    )


def _last_scores(meeting: Meeting) -> str:
    """List earlier scores, without weights or totals, which would bias blue towards a winner."""

    def listed(sitting: Meeting | None) -> str:
        table = sitting.table if sitting else None
        if table is None:
            return ""
        ratings = ((o, c.name, table.rating(o, c)) for o in table.options for c in table.criteria)
        return "\n".join(
            f"{option} / {name}: {rating.score:g}. {rating.why}".strip()
            for option, name, rating in ratings
            if rating.score is not None
        )

    return material(
        shown("Your last scores. Change only what the new facts bear on", listed(meeting.before)),
        shown("Scores already given in this sitting", listed(meeting)),
    )


def minutes(meeting: Meeting, sees: tuple[str, ...] | None = None) -> str:
    """Write the meeting so far for a prompt: the stages named in `sees`, or else all of it."""
    blocks = _user_input(meeting)
    if meeting.answered and meeting.answered.text:
        asked = "\n".join(f"{n}. {q}" for n, q in enumerate(meeting.answered.questions, 1))
        blocks.append(shown("The person was asked", asked))
        blocks.append(shown("They answered", meeting.answered.text))
    for (hat, round_), contribution in meeting.speeches.items():
        if sees is None or _STAGE_IDS.get((hat, round_)) in sees:
            heading = f"{HATS[hat].label.en}, round {round_}"
            blocks.append(shown(heading, _format_speech(contribution)))
    if sees is None and (conflicts := findings.conflicts(meeting)):
        listed = "\n".join(f"{c.claim.id} opposes {c.opposes.id}: {c.status}" for c in conflicts)
        blocks.append(shown("Conflicts, computed", listed))
    if sees is None and meeting.before:
        changed = changes.Changes(meeting.before, meeting).claims
        listed = "\n".join(f"{c.id} is {c.kind}. It was: {c.before or 'absent'}" for c in changed)
        blocks.append(shown("Changes since the last sitting, computed", listed))
    return material(*blocks)


def _user_input(meeting: Meeting) -> list[str]:
    new = meeting.new_facts
    lists = {
        "The person's options": meeting.options,
        "The person's criteria": [criterion.name for criterion in meeting.criteria],
        "Facts that the person added earlier": meeting.facts[: len(meeting.facts) - len(new)],
        "New facts from the person. A later one outranks the task and all before it": new,
    }
    return [shown(heading, "\n".join(f"- {x}" for x in items)) for heading, items in lists.items()]


def _format_speech(contribution: Contribution) -> str:
    lines = [] if findings.only_claims(contribution) else [contribution.speech]
    for claim in contribution.claims:
        links = {"opposes": claim.opposes, "concedes": claim.concedes}
        suffix = "".join(f" ({verb} {', '.join(ids)})" for verb, ids in links.items() if ids)
        lines.append(f"[{claim.id}] {claim.text}{suffix}")
    lines += [f"Asks: {question.text}" for question in contribution.questions]
    return "\n".join(lines)
