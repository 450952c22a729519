"""Debate: two blind openings, a rebuttal, and a verdict computed from the judge's scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.harness.expected import Value
from think_different.harness.reading import read
from think_different.harness.requests import Output
from think_different.locales import gates as words
from think_different.paradigms.base import KEY_FACT, first_wave, material, shown
from think_different.paradigms.kit import (
    Call,
    Choice,
    Gate,
    Items,
    Job,
    Paradigm,
    Score,
    Section,
    Text,
    Workflow,
    closing,
    gate_line,
)

ADVOCATE = Section("advocate", Text("Advocate", "正方"))
CRITIC = Section("critic", Text("Critic", "反方"))
REBUTTAL = Section("rebuttal", Text("Rebuttal", "反驳"))
JUDGE = Section("judge", Text("Judge", "裁判"))

_SPEECHES = ("Advocate", "Critic", "Rebuttal")
_MOTION = (
    "The motion is the proposal that the task makes or leans towards; if it lists options, the "
    "first; if it has none, the most obvious answer."
)
_WINNER = Value(
    Choice(
        "Winner",
        "胜方|获胜方",
        {
            "for": "for the motion|(?:the )?advocate|正方",
            "against": "against the motion|(?:the )?critic|反方",
            "tie": "a tie|平局",
        },
    )
)
_WINNER_LINE = re.compile(r"(?i)\W{0,9}(?:winner|胜方|获胜方)\W{0,4}[:：]")
_KEEP = "Take the side that the evidence does, and keep what was true on the other."
_VERDICT_NOTES = {
    "for": "The case for the motion won.",
    "against": "The case against the motion won.",
    "tie": "Neither side won: it is a close call, so name what would settle it.",
    None: "The debate could not be scored. Weigh it yourself.",
}


@dataclass(frozen=True, slots=True)
class _Scores:
    """A judge's scores for the three speeches."""

    advocate: float
    critic: float
    rebuttal: float

    @property
    def pro(self) -> float:
        """The mean of the motion's two speeches, so that speaking twice is no advantage."""
        return (self.advocate + self.rebuttal) / 2

    @property
    def verdict(self) -> str:
        if self.pro == self.critic:
            return "tie"
        return "for" if self.pro > self.critic else "against"

    @property
    def tally(self) -> Text:
        return words.TALLY.format(
            pro=self.pro, advocate=self.advocate, rebuttal=self.rebuttal, critic=self.critic
        )


def workflow(job: Job) -> Workflow:
    length = f"Claim only what you can back, in up to about {job.words(300)} words."
    (advocate, critic), plain = yield from first_wave(
        job,
        Call(
            "advocate",
            ADVOCATE.label,
            ADVOCATE,
            f"Argue for the motion. {_MOTION} State it in a line, then give its strongest reasons, "
            f"each with its evidence or mechanism, and the best way to carry it out. {length}",
        ),
        Call(
            "critic",
            CRITIC.label,
            CRITIC,
            f"Argue against the motion. {_MOTION} State it in a line, then attack its strongest "
            f"form, and say what is better. {KEY_FACT} {length}",
        ),
    )
    speeches = {"Advocate": advocate.text, "Critic": critic.text}
    [rebuttal] = yield [
        Call(
            "rebuttal",
            REBUTTAL.label,
            REBUTTAL,
            "As the advocate, check the critic's facts and figures, and answer the strongest "
            f"objection head on. Concede what is true, and say what is left of your case. {length}",
            _transcript(speeches, list(speeches)),
        )
    ]
    speeches["Rebuttal"] = rebuttal.text
    judges = _judge_calls(job, speeches)
    rulings = yield judges
    scored = [scores for ruling in rulings if (scores := _read_scores(ruling))]
    verdicts = {scores.verdict for scores in scored}
    verdict = "tie" if len(verdicts) > 1 else next(iter(verdicts), None)
    yield Gate(
        judges[-1].id,
        gate_line(
            words.VERDICT.format(verdict=words.VERDICTS[verdict]),
            *(scores.tally for scores in scored),
            words.REVERSED if len(verdicts) > 1 else None,
            words.ONE_ORDER if 0 < len(scored) < len(judges) else None,
            words.SELF_SCORED if scored else None,
        ),
    )
    # Use the judge's answer only if its named winner agrees with its scores.
    ruling = rulings[0]
    if ruling.answer and verdict in (None, _named_winner(ruling.text)):
        return ruling.answer
    notes = material(
        _transcript(speeches, _SPEECHES),
        *(shown(f"The judge, on the {i.label.lower()}", i.text) for i in ruling.read.items),
    )
    keep = f"{_VERDICT_NOTES[verdict]} The reply must be in keeping with that. {_KEEP}"
    [reply] = yield [closing("verdict", JUDGE, notes, keep, plain)]
    return reply.answer


def _judge_calls(job: Job, speeches: dict[str, str]) -> list[Call]:
    """Build the judges' calls: one for each reading order at `deep`, else one that also answers."""
    call = _judge_call(speeches, _SPEECHES)
    if job.intensity == "deep":
        swapped = _judge_call(speeches, ("Critic", "Advocate", "Rebuttal"))
        title = Text("Judge, reading the critic first", "裁判（先读反方）")
        return [call, replace(swapped, id="judge.swapped", title=title)]
    winner = (
        "The side for the motion wins if the mean of its two scores beats the critic's. Name the "
        f"winner alone, without the sum, on one line:\n{_WINNER.shape}"
    )
    last = closing("judge", JUDGE, call.material, _KEEP, work=call.instruction, reread=False)
    thinking, _, answer = last.instruction.rpartition("\n\n")
    return [replace(call, instruction=material(thinking, winner, answer), role="proposal")]


def _named_winner(ruling: str) -> object:
    """Return the side that the judge names, or None if it names none or several."""
    lines = [line for line in ruling.splitlines() if _WINNER_LINE.match(line)] or [ruling]
    named = {read(_WINNER, [line]).value for line in lines}
    return named.pop() if len(named) == 1 else None


def _judge_call(speeches: dict[str, str], order: tuple[str, ...]) -> Call:
    expects = Items(order, "what held and what did not", Score(), every=True)
    return Call(
        "judge",
        JUDGE.label,
        JUDGE,
        "Judge the debate. Check each speech's claims against the task, and score how well its "
        f"side stands on evidence and logic, not on confidence, length or order:\n{expects.shape}",
        _transcript(speeches, order),
        expects=expects,
        temperature=0,
        is_view=False,
    )


def _transcript(speeches: dict[str, str], order: Sequence[str]) -> str:
    return material(*(shown(name, speeches[name]) for name in order))


def _read_scores(ruling: Output) -> _Scores | None:
    by_speech = {item.label: item.score for item in ruling.read.items}
    scores = [score for name in _SPEECHES if (score := by_speech.get(name)) is not None]
    return _Scores(*scores) if len(scores) == len(_SPEECHES) else None


PARADIGM = Paradigm(
    id="debate",
    order=7,
    icon="🥊",
    title=Text("Debate", "正反辩论"),
    suits=Text("one side already has the momentum", "某一方已经占了上风的问题"),
    aliases=("devil's-advocate", "devils-advocate"),
    everyday=("dialectic", "red-team", "steelman", "devil", "辩论", "反驳", "抬杠"),
    moves={
        ADVOCATE: (
            "State the motion: the proposal that the user makes or leans towards. Give the "
            "strongest reasons for it, each with its evidence or mechanism."
        ),
        CRITIC: (
            "Argue to win against its strongest form: the assumption it rests on, how it "
            "fails, and what is better. No straw man."
        ),
        REBUTTAL: (
            "The advocate answers the strongest objection head on, and concedes what is true."
        ),
        JUDGE: (
            "Say what held and what did not in each speech, then score each out of 10. Name the "
            "winner, even if it is not the side that the user favours."
        ),
    },
    answer=_KEEP,
    depth={
        "light": "One argument a side.",
        "standard": "Two or three arguments a side.",
        "deep": (
            "Three arguments a side. Judge a second time, starting from the critic; if the "
            "winner changes, call it a tie and name what would settle it."
        ),
    },
    workflow=workflow,
    calls=(4, 7),
    steps=("advocate", "critic", "rebuttal", "judge", "plain", "verdict"),
)
