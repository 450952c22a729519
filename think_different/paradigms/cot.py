"""Chain of thought: reason first, answer second, and check that the two agree."""

import math
from dataclasses import dataclass, field, replace

from think_different.harness.answers import final_result
from think_different.harness.expected import Choice, Custom, Items, Value
from think_different.harness.gates import listing
from think_different.harness.requests import Output, Steps
from think_different.harness.values import is_exact
from think_different.harness.votes import Votes, all_distinct, lead, max_possible, merge_groups
from think_different.harness.write_ups import agrees_with, leads_with
from think_different.locales import COMMA, LINES, checks, panel
from think_different.locales import gates as words
from think_different.paradigms.base import (
    KEY_FACT,
    THE_ANSWER,
    first_wave,
    material,
    shown,
)
from think_different.paradigms.checking import CheckLoop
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
from think_different.paradigms.panel import who_took_what

REASONING = Section("reasoning", Text("Reasoning", "推理"))

_FIRST_WAVE = 3
_NEXT_WAVE = 2
_MAX_SAMPLES = 7
_DECISIVE_LEAD = 3
_RESULT = "Result: <the final answer alone, as briefly as it can be put>"
_KEEP = "Give the result that the reasoning reached."
_REASON = Call(
    "reason",
    REASONING.label,
    REASONING,
    "Work it out step by step, in as many steps as it has. Start from all that is given and all "
    f"that is asked, and show every calculation. {KEY_FACT} Recheck by another route the step most "
    f"likely to hide a slip. End with one line:\n{_RESULT}",
)
_COMPUTE = (
    "Do any calculation, count or search that is more than trivial with run_command, and go by its "
    "output."
)
_SAME = (
    "Two results are the same if a person who asked this task would take them for one answer, "
    "whatever their wording, notation or unit. Do not judge which is right."
)
_MATCH = Value(Choice("Match", "匹配", {"same": "yes|相同|一致", "different": "no|不同|不一致"}))


@dataclass(frozen=True, slots=True)
class _Tally:
    """A count of the samples' results.

    `forms` are the votes as code grouped them, and `votes` those after the model joined equivalent
    ones. The count is not settled if the model's grouping could not be used.
    """

    votes: Votes = field(default_factory=list)
    forms: Votes = field(default_factory=list)
    groups: dict[str, object] = field(default_factory=dict)
    is_settled: bool = True

    @property
    def lead(self) -> int:
        return lead(self.votes, is_settled=self.is_settled)

    @property
    def is_undecided(self) -> bool:
        return not self.is_settled and self.lead <= 0

    @property
    def is_open_ended(self) -> bool:
        """Whether all results are different phrases, so that more samples would not agree."""
        return all(len(voters) == 1 and not is_exact(result) for result, voters in self.votes)


def workflow(job: Job) -> Workflow:
    if _votes(job):
        return (yield from _vote(job))
    [reasoning] = yield [_computing(job, _REASON)]
    result = final_result(reasoning.text)
    [reply] = yield [closing("answer", REASONING, shown("Reasoning", reasoning.text), _KEEP)]
    if result and not (agrees := agrees_with(reply.answer, result)):
        flag = words.MAY_MISMATCH if agrees is None else words.MISMATCH
        yield Gate("answer", gate_line(flag.format(result=result)))
    return reply.answer


def _computing(job: Job, call: Call) -> Call:
    return replace(call, instruction=f"{_COMPUTE} {call.instruction}") if job.may_run else call


def _votes(job: Job) -> bool:
    return job.intensity == "deep" or bool(job.options.panel)


def checked(job: Job, loop: CheckLoop) -> Workflow:
    """At `deep` each sample writes its own answer, and only those that pass have a vote."""
    loop.section = REASONING
    if not _votes(job):
        answer = yield from workflow(job)
        yield from loop.check(answer)
        return loop.answer
    ending = f"\nAfter that line, between <answer> and </answer>, write {THE_ANSWER}"
    calls = [
        replace(call, instruction=call.instruction + ending, role="proposal", expects=None)
        for call in (_computing(job, _sample(n)) for n in range(min(_FIRST_WAVE, loop.limit)))
    ]
    passing: dict[str, Output] = {}
    for call, sample in zip(calls, (yield calls), strict=True):
        answer = sample.answer
        # A sample that wrote no answer has only its reasoning to offer.
        if final_result(answer) and answer == sample.text:
            write_up = closing(f"answer.{call.id}", REASONING, shown("Reasoning", answer), _KEEP)
            [reply] = yield [replace(write_up, role="proposal")]
            answer = reply.answer
        if (yield from loop.check(answer, call.id)):
            passing[call.id] = replace(sample, answer=answer)
    if not passing:
        return loop.answer
    loop.passed = True
    samples = list(passing.values())
    tally = yield from _count_votes(samples, _Tally())
    votes = tally.votes
    if job.options.panel:
        yield Gate(
            None,
            _panel_text(job, [c for c in calls if c.id in passing], samples, tally),
            names_models=True,
        )
    only_passing = listing(checks.ONLY_PASSING, passing)
    failed = tuple(call.id for call in calls if call.id not in passing)
    if tally.is_undecided:
        result, voters = max(votes, key=lambda entry: max_possible(entry[0], votes))
        line = gate_line(words.LIKELIEST.format(result=result), only_passing, _grouping_text(tally))
    elif votes and len(votes[0][1]) > 1:
        voters = votes[0][1]
        winner = _winner_text(votes, len(samples))
        line = gate_line(winner, only_passing, _grouping_text(tally), _dissent_text(votes))
    else:
        voters = [0]
        line = gate_line(checks.FIRST_PASSING, only_passing)
    yield Gate(None, line, pruned=failed)
    return samples[voters[0]].answer


def _vote(job: Job) -> Workflow:
    """Self-consistency: sample independent solutions, and write up the most common result."""
    # A model repeats itself, so each member has as many votes as the next, in one wave.
    members = len(job.options.panel)
    count = members * math.ceil(_FIRST_WAVE / members) if members else _FIRST_WAVE
    samples, plain = yield from first_wave(
        job, *(_computing(job, _sample(n)) for n in range(count))
    )
    if members:
        tally = yield from _count_votes(samples, _Tally())
    else:
        tally = yield from _sample_until_decided(job, samples)
    last = _sample(len(samples) - 1).id
    if job.options.panel:
        yield Gate(
            last,
            _panel_text(job, [*map(_sample, range(len(samples)))], samples, tally),
            names_models=True,
        )
    is_tied = bool(members) and tally.lead <= 0
    if tally.is_open_ended or tally.is_undecided or is_tied:
        why = panel.TIED if is_tied and tally.is_settled else words.UNDECIDED
        why = words.NO_VOTE if tally.is_open_ended else why
        yield Gate(last, gate_line(why.format(samples=len(samples)), _grouping_text(tally)))
        attempts = material(*(shown(f"Attempt {n}", s.text) for n, s in enumerate(samples, 1)))
        [reply] = yield [closing("answer", REASONING, attempts, "", plain)]
        return reply.answer
    (winner, _), *others = tally.votes
    dissent = tuple(_sample(n).id for _, losers in others for n in losers)
    yield Gate(last, _outcome_text(tally, len(samples)), pruned=dissent)
    rivals = [result for result, _ in others]
    # Do not build on a plain answer that lost the vote.
    if agrees_with(plain, winner, rivals) is False:
        plain = ""
        yield Gate("plain", gate_line(words.PLAIN_OUTVOTED), pruned=("plain",))
    working = samples[dict(tally.forms)[winner][0]].text
    return (yield from _write_up(shown("Reasoning", working), plain, winner, rivals))


def _write_up(reasoning: str, plain: str, winner: str, rivals: list[str]) -> Workflow:
    """Write the answer for the winning result, retrying once if it gives a different one."""
    insist = f"The result is settled. State it in so many words, and give no other: {winner}"
    first = closing("answer", REASONING, reasoning, _KEEP, plain)
    for call in (first, closing("answer.again", REASONING, reasoning, insist)):
        [reply] = yield [replace(call, role="proposal")]
        if not reply.answer:
            break
        agrees = agrees_with(reply.answer, winner, rivals)
        if agrees is None or (agrees and not leads_with(reply.answer, winner)):
            [verdict] = yield [_compare_with_vote_call(call.id, reply.answer, winner)]
            agrees = verdict.read.value != "different"
            if agrees:
                note = words.MATCHED if verdict.read.value else words.MAY_MISMATCH
                yield Gate(call.id, gate_line(note.format(result=winner)))
        if agrees:
            return reply.answer
        if call is first:
            yield Gate(call.id, gate_line(words.OVERRULED), pruned=(call.id,))
    yield Gate(call.id, gate_line(words.NO_WRITE_UP), pruned=(call.id,), stops=True)
    return winner


def _sample(n: int) -> Call:
    title = Text("Sample {n}", "样本 {n}").format(n=n + 1)
    expects = Custom(_RESULT, lambda text: "" if final_result(text) else "It has no single result.")
    return replace(_REASON, id=f"sample.{n + 1}", title=title, temperature=0.7, expects=expects)


def _sample_until_decided(job: Job, samples: list[Output]) -> Steps[_Tally]:
    """Add blind samples in waves, until the lead is decisive or cannot be caught."""
    tally = _Tally()
    while True:
        tally = yield from _count_votes(samples, tally)
        remaining = _MAX_SAMPLES - len(samples)
        if not remaining or tally.lead >= min(_DECISIVE_LEAD, remaining + 1) or tally.is_open_ended:
            return tally
        samples += yield [_computing(job, _sample(len(samples) + n)) for n in range(_NEXT_WAVE)]


def _count_votes(samples: list[Output], earlier: _Tally) -> Steps[_Tally]:
    """Count the results. The model groups them if code cannot, unless it has seen them all."""
    forms = vote([sample.text for sample in samples])
    if all_distinct(forms):
        return _Tally(forms, forms)
    results = [result for result, _ in forms]
    groups = earlier.groups
    if not groups.keys() >= {*results}:
        groups = yield from _ask_for_groups(f"group.{len(samples)}", results)
    votes = merge_groups(forms, [groups[result] for result in results])
    return _Tally(votes or forms, forms, groups, is_settled=votes is not None)


def _ask_for_groups(call_id: str, results: list[str]) -> Steps[dict[str, object]]:
    """Ask for each result's group. The model is not told how many votes any has."""
    labelled = {f"Result_{n}": result for n, result in enumerate(results, 1)}
    names = {f"g{n}": f"g?[ _]?{n}" for n in range(1, len(results) + 1)}
    expects = Items(tuple(labelled), "what it means", Choice("Group", "分组|组", names), every=True)
    instruction = (
        f"Sort the results into groups. {_SAME} Results that are the same share a group, and any "
        f"other has a group of its own. Write one line for each:\n{expects.shape}"
    )
    listed = "\n".join(f"[{label}] {result}" for label, result in labelled.items())
    notes = shown("Results of separate attempts", listed)
    call = Call(call_id, words.COMPARISON, REASONING, instruction, notes, expects=expects)
    [reply] = yield [call]
    groups = {item.label: item.value for item in reply.read.items}
    return {result: groups.get(label) for label, result in labelled.items()}


def _compare_with_vote_call(call_id: str, answer: str, result: str) -> Call:
    instruction = (
        f"Say in a sentence which result the reply gives, and compare it with the other. {_SAME} "
        "A reply that rounds the result, or that states none, counts as the same. "
        f"End with one line:\n{_MATCH.shape}"
    )
    notes = material(shown("A reply to the task", answer), shown("The other result", result))
    return Call(f"match.{call_id}", words.COMPARISON, REASONING, instruction, notes, expects=_MATCH)


def _winner_text(votes: Votes, samples: int) -> Text:
    winner, voters = votes[0]
    return words.VOTE.format(winner=winner, votes=len(voters), samples=samples)


def _panel_text(job: Job, calls: list[Call], samples: list[Output], tally: _Tally) -> Text:
    """Say which models gave which result."""
    results = [
        panel.RESULT_OF.format(
            result=result, models=COMMA.join(dict.fromkeys(str(samples[n].model) for n in voters))
        )
        for result, voters in tally.votes
    ]
    summary = who_took_what(job, [*zip(calls, samples, strict=True)])
    if len({samples[n].model for _, voters in tally.votes for n in voters}) < 2:
        return summary
    template = panel.RESULTS_DIFFER if results[1:] else panel.ALL_AGREED
    return LINES.join([summary, template.format(names=Text("; ", "；").join(results))])


def _dissent_text(votes: Votes) -> Text | None:
    return listing(words.DISSENT, (f"{result} ×{len(voters)}" for result, voters in votes[1:]))


def _grouping_text(tally: _Tally) -> Text | None:
    if not tally.is_settled:
        return words.NOT_GROUPED
    groups = (
        [form for form, indexes in tally.forms if indexes[0] in voters] for _, voters in tally.votes
    )
    return listing(words.SAME_RESULT, (" = ".join(forms) for forms in groups if len(forms) > 1))


def _outcome_text(tally: _Tally, samples: int) -> Text:
    no_result = set(range(samples)).difference(*(voters for _, voters in tally.votes))
    return gate_line(
        _winner_text(tally.votes, samples),
        None if tally.lead else words.VOTE_TIE,
        words.VOTE_EARLY if samples < _MAX_SAMPLES else None,
        _grouping_text(tally),
        _dissent_text(tally.votes),
        listing(words.NO_RESULT, (_sample(n).id for n in sorted(no_result))),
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
    compares_models=True,
    calls=(2, 6),
    steps=("reason", "sample", "plain", "group", "answer", "match"),
    checked=checked,
)
