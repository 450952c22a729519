"""The order of the meeting: who speaks next, what each may see, and what each is asked."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, islice

from think_different.council import findings
from think_different.council.contribution import Contribution
from think_different.council.meeting import CLASH, Meeting, key
from think_different.harness.expected import Custom
from think_different.harness.requests import DataCall
from think_different.locales import Text
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.paradigms.base import HUNT, material, shown
from think_different.paradigms.hat_roles import ROLES

_LETTERS = {"white": "W", "green": "G", "yellow": "Y", "black": "K", "red": "R", "blue": "B"}


@dataclass(frozen=True, slots=True)
class Stage:
    """`sees` names earlier stages, and None stands for all that has been said."""

    id: str
    hat: str
    round: int
    sees: tuple[str, ...] | None
    duty: str

    @property
    def title(self) -> Text:
        label = HATS[self.hat].label
        if self.round > CLASH:
            return words.FOLLOW_UP.format(hat=label, round=self.round)
        return words.STAGE_TITLES.get(self.id, label)


@dataclass(frozen=True, kw_only=True)
class StageCall(DataCall):
    meeting: Meeting
    stage: Stage


_WHITE = Stage(
    "white",
    "white",
    1,
    (),
    f"{HUNT} Make each fact that matters a claim. Ask at most three questions, and mark one "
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
_WAVES = (
    (_WHITE,),
    (Stage("green", "green", 1, ("white",), "Make each option a claim."),),
    (
        Stage(
            "yellow",
            "yellow",
            1,
            ("white", "green"),
            "Make each benefit a claim that could prove false.",
        ),
        Stage(
            "black",
            "black",
            1,
            ("white", "green"),
            "Make each risk a claim. If it sinks one of green's options, put that id in opposes.",
        ),
    ),
    (Stage("red", "red", 1, ("white", "green", "yellow", "black"), "A feeling needs no claim."),),
    (
        Stage(
            "black.attack",
            "black",
            CLASH,
            ("white", "yellow", "black"),
            "Now attack yellow's case. For each of its claims that you do not believe, make one new"
            " claim that says why, with yellow's id in opposes. Leave alone what you cannot fault.",
        ),
    ),
    (
        Stage(
            "yellow.defend",
            "yellow",
            CLASH,
            ("white", "yellow", "black", "black.attack"),
            "Now answer each attack on you with one new claim. If the attack is right, put its id "
            "in concedes and say what is left of your case. If not, say why, and leave concedes "
            "empty. Seek no compromise.",
        ),
    ),
    (
        Stage(
            "blue",
            "blue",
            1,
            None,
            "Close the meeting. For each open conflict, say what fact or value would settle it. "
            "Do not choose: that is for the person. Under blind_spots, name what no hat"
            " considered.",
        ),
    ),
)
_IDS = {(stage.hat, stage.round): stage.id for wave in _WAVES for stage in wave}


def unspoken(meeting: Meeting) -> list[Stage]:
    return [stage for wave in _waves_left(meeting) for stage in wave]


def ready(meeting: Meeting) -> list[Stage]:
    """The stages that can be taken now, side by side."""
    return [] if meeting.waits else next(iter(_waves_left(meeting)), [])


def _waves_left(meeting: Meeting) -> list[list[Stage]]:
    follow_ups = [
        (Stage(f"{hat}.{n}", hat, n, None, f"The person asks you: {text}\nAnswer that alone."),)
        for (hat, n), text in meeting.follow_ups.items()
    ]
    left = (
        [s for s in wave if (s.hat, s.round) not in meeting.speeches]
        for wave in (*_WAVES, *follow_ups)
    )
    return [*([[_WHITE_AGAIN]] if meeting.white_goes_again else []), *filter(None, left)]


def free_ids(meeting: Meeting, hat: str, round_: int, wanted: int) -> list[str]:
    taken = meeting.claims_beside(hat, round_)
    ids = (f"{_LETTERS[hat]}{n}" for n in count(1))
    return list(islice((id_ for id_ in ids if key(id_) not in taken), wanted))


def call(
    meeting: Meeting,
    stage: Stage,
    expects: Custom | None = None,
    render: Callable[[str], str] = str,
) -> StageCall:
    role, ids = ROLES[stage.hat], free_ids(meeting, stage.hat, stage.round, 2)
    claim: dict[str, object] = {"id": ids[0], "text": "one sentence"}
    claim |= {} if stage.hat == "white" else {"opposes": [], "concedes": []}
    example: dict[str, object] = {"speech": "…", "claims": [claim]}
    example["questions"] = [{"text": "…", "decisive": False}]
    example |= {"blind_spots": ["…"]} if stage.hat == "blue" else {}
    # Yellow's rule against caveats would forbid it to concede.
    brief = "" if stage.round == CLASH else f" {role.brief}"
    instruction = (
        f"Wear the {stage.hat} hat in a council on this decision.{brief} {stage.duty}\nReply with"
        f" one JSON object:\n{json.dumps(example, ensure_ascii=False)}\nspeech is what you would"
        f" say aloud, in at most {40 if stage.hat == 'red' else 250} words. Make at most four"
        f" claims, numbered from {ids[0]}. Any list may be empty."
    )
    return StageCall(
        stage.id,
        stage.title,
        role.section,
        instruction,
        minutes(meeting, stage.sees),
        expects=expects,
        looks=stage.hat == "white",
        render=render,
        meeting=meeting,
        stage=stage,
    )


def minutes(meeting: Meeting, sees: tuple[str, ...] | None = None) -> str:
    """Set out what was said in the stages that are seen, or else in all."""
    blocks = [
        shown(f"{HATS[hat].label.en}, round {round_}", _speech(contribution))
        for (hat, round_), contribution in meeting.speeches.items()
        if sees is None or _IDS.get((hat, round_)) in sees
    ]
    if meeting.answered and meeting.answered.text:
        asked = "\n".join(f"{n}. {q}" for n, q in enumerate(meeting.answered.questions, 1))
        blocks[:0] = [
            shown("The person was asked", asked),
            shown("They answered", meeting.answered.text),
        ]
    if sees is None and (conflicts := findings.conflicts(meeting)):
        listed = "\n".join(f"{c.claim.id} opposes {c.opposes.id}: {c.status}" for c in conflicts)
        blocks.append(shown("Conflicts, computed", listed))
    return material(*blocks)


def _speech(contribution: Contribution) -> str:
    claims = [
        f"[{claim.id}] {claim.text}"
        + "".join(
            f" ({name} {', '.join(ids)})"
            for name in ("opposes", "concedes")
            if (ids := getattr(claim, name))
        )
        for claim in contribution.claims
    ]
    asked = [f"Asks: {question.text}" for question in contribution.questions]
    return "\n".join(
        [*([] if findings.only_claims(contribution) else [contribution.speech]), *claims, *asked]
    )
