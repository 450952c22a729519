"""Chain of thought: reason first, answer second, and check that the two agree."""

from dataclasses import replace

from think_different.harness.answers import contradicts, final_result, is_exact
from think_different.harness.expected import Custom
from think_different.harness.gates import listing
from think_different.harness.requests import Output, Steps
from think_different.locales import checks
from think_different.locales import gates as words
from think_different.paradigms.base import HUNT, THE_ANSWER, first_wave, material, shown
from think_different.paradigms.checking import Trial
from think_different.paradigms.kit import (
    Call,
    Gate,
    Job,
    Paradigm,
    Section,
    Text,
    Workflow,
    closing,
    gate_line,
    vote,
)

REASONING = Section("reasoning", Text("Reasoning", "推理"))

_FIRST_WAVE, _NEXT_WAVE, _MOST_SAMPLES = 3, 2, 7
_DECISIVE_LEAD = 3
_RESULT = "Result: <the final answer alone, as briefly as it can be put>"
_KEEP = "Give the result that the reasoning reached."
_REASON = Call(
    "reason",
    REASONING.label,
    REASONING,
    "Work it out step by step, in as many steps as it has. Start from all that is given and all "
    f"that is asked, and show every calculation. {HUNT} Recheck by another route the step most "
    f"likely to hide a slip. End with one line:\n{_RESULT}",
)

Votes = list[tuple[str, list[int]]]


def workflow(job: Job) -> Workflow:
    if job.intensity == "deep":
        return (yield from _vote(job))
    [reasoning] = yield [_REASON]
    result = final_result(reasoning.text)
    [reply] = yield [closing("answer", REASONING, shown("Reasoning", reasoning.text), _KEEP)]
    if result and contradicts(reply.answer, result):
        yield Gate("answer", gate_line(words.MISMATCH.format(result=result)))
    return reply.answer


def checked(job: Job, trial: Trial) -> Workflow:
    """At `deep` each sample writes its own answer, and only those that pass have a vote."""
    trial.section = REASONING
    if job.intensity != "deep":
        yield from trial.check((yield from workflow(job)))
        return trial.answer
    ending = f"\nAfter that line, between <answer> and </answer>, write {THE_ANSWER}"
    calls = [
        replace(call, instruction=call.instruction + ending, role="proposal", expects=None)
        for call in map(_sample, range(min(_FIRST_WAVE, trial.limit)))
    ]
    passing: dict[str, Output] = {}
    for call, sample in zip(calls, (yield calls), strict=True):
        if (yield from trial.check(sample.answer, call.id)):
            passing[call.id] = sample
    if not passing:
        return trial.answer
    trial.passed, samples = True, [*passing.values()]
    votes = vote([each.text for each in samples])
    only = listing(checks.ONLY_PASSING, passing)
    failed = tuple(call.id for call in calls if call.id not in passing)
    if not votes or len(votes[0][1]) == 1:
        yield Gate(None, gate_line(checks.FIRST_PASSING, only), pruned=failed)
        return samples[0].answer
    yield Gate(None, gate_line(_won(votes, len(samples)), only, _dissent(votes)), pruned=failed)
    return samples[votes[0][1][0]].answer


def _vote(job: Job) -> Workflow:
    samples, plain = yield from first_wave(job, *map(_sample, range(_FIRST_WAVE)))
    votes = yield from _sample_until_decided(samples)
    last = _sample(len(samples) - 1).id
    if _is_open_ended(votes):
        yield Gate(last, gate_line(words.NO_VOTE.format(samples=len(samples))))
        attempts = material(*(shown(f"Attempt {n}", s.text) for n, s in enumerate(samples, 1)))
        [reply] = yield [closing("answer", REASONING, attempts, "", plain)]
        return reply.answer
    (winner, voters), *others = votes
    dissent = tuple(_sample(n).id for _, losers in others for n in losers)
    yield Gate(last, _count(votes, len(samples)), pruned=dissent)
    winning, rivals = samples[voters[0]].text, [result for result, _ in others]
    # A plain answer that lost the vote is no place to start from.
    if contradicts(plain, winner, rivals):
        plain = ""
        yield Gate("plain", gate_line(words.PLAIN_OUTVOTED), pruned=("plain",))
    call = closing("answer", REASONING, shown("Reasoning", winning), _KEEP, plain)
    [reply] = yield [replace(call, role="proposal")]
    if contradicts(reply.answer, winner, rivals):
        yield Gate("answer", gate_line(words.OVERRULED), pruned=("answer",))
        return winning
    return reply.answer


def _sample(n: int) -> Call:
    title = Text("Sample {n}", "样本 {n}").format(n=n + 1)
    expects = Custom(_RESULT, lambda text: "" if final_result(text) else "It has no single result.")
    return replace(_REASON, id=f"sample.{n + 1}", title=title, temperature=0.7, expects=expects)


def _sample_until_decided(samples: list[Output]) -> Steps[Votes]:
    """Add blind samples in waves, until the lead is decisive or cannot be caught."""
    while True:
        votes = vote([sample.text for sample in samples])
        left = _MOST_SAMPLES - len(samples)
        if not left or _lead(votes) >= min(_DECISIVE_LEAD, left + 1) or _is_open_ended(votes):
            return votes
        samples += yield [_sample(len(samples) + n) for n in range(_NEXT_WAVE)]


def _lead(votes: Votes) -> int:
    first, second, *_ = [len(voters) for _, voters in votes] + [0, 0]
    return first - second


def _is_open_ended(votes: Votes) -> bool:
    """Phrases that never match would not begin to with more samples; numbers and choices might."""
    return all(len(voters) == 1 and not is_exact(result) for result, voters in votes)


def _won(votes: Votes, samples: int) -> Text:
    winner, voters = votes[0]
    return words.VOTE.format(winner=winner, votes=len(voters), samples=samples)


def _dissent(votes: Votes) -> Text | None:
    return listing(words.DISSENT, (f"{result} ×{len(each)}" for result, each in votes[1:]))


def _count(votes: Votes, samples: int) -> Text:
    silent = set(range(samples)).difference(*(each for _, each in votes))
    return gate_line(
        _won(votes, samples),
        None if _lead(votes) else words.VOTE_TIE,
        words.VOTE_EARLY if samples < _MOST_SAMPLES else None,
        _dissent(votes),
        listing(words.NO_RESULT, (_sample(n).id for n in sorted(silent))),
        words.AGREEMENT,
    )


PARADIGM = Paradigm(
    id="cot",
    order=1,
    icon="🧠",
    title=Text("Chain of thought", "思维链"),
    suits=Text("a hard question where a quiet mistake is costly", "小错也代价高昂的难题"),
    aliases=("chain-of-thoughts", "链式思考"),
    everyday=("chain", "step-by-step", "一步一步", "逐步推理"),
    moves={
        REASONING: (
            "State what is given and what is asked. Go in numbered steps, one inference each,"
            " showing every calculation and naming each assumption where you make it. Then find the"
            " step most likely to hide a slip, and check it by another route."
        )
    },
    answer=_KEEP,
    depth={
        "light": "Keep to the few steps that matter.",
        "standard": "Use as many steps as the problem has, and no more.",
        "deep": (
            "Solve it a second time by a different method. If the two disagree, find the slip "
            "before you answer."
        ),
    },
    workflow=workflow,
    calls=(2, 6),
    steps=("reason", "sample", "plain", "answer"),
    checked=checked,
)
