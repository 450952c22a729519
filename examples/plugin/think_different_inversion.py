"""Inversion: ask how a plan would fail, and guard against what is likely."""

from think_different.paradigms.kit import (
    Call,
    Candidate,
    Check,
    Gate,
    Items,
    Job,
    Paradigm,
    Score,
    Section,
    Text,
    Verdict,
    Workflow,
    closing,
    decide,
    gate_line,
    score_gate,
    survivors,
    vote,
)

FAILURES = Section("failures", Text("Ways to fail", "失败的方式"))
WAYS = Items(("Way_1", "Way_2"), "how it fails", Score(), spare=("Way_3", "Way_4", "Way_5"))
LONGEST_ANSWER = 600


def workflow(job: Job) -> Workflow:
    instruction = f"Say how this would fail, and score how likely each way is:\n{WAYS.shape}"
    [found] = yield [Call("invert", FAILURES.label, FAILURES, instruction, expects=WAYS)]
    ways = [Candidate(way.label, way.text, way.score) for way in found.read.items]
    gate = yield from decide(score_gate("invert", ways, job.threshold))
    likely = "\n".join(way.text for way in survivors(gate)) or found.text

    question = (
        "Given these ways to fail, is it worth doing? End with `Result: yes` or `Result: no`."
    )
    ballots = yield [
        Call(f"ballot.{n}", Text(f"Ballot {n}"), FAILURES, question, likely, temperature=0.7)
        for n in (1, 2, 3)
    ]
    for result, voters in vote([ballot.text for ballot in ballots])[:1]:
        yield Gate(None, gate_line(Text(f"{len(voters)} of 3 say {result}.")))
        likely += f"\n\nIs it worth doing? Most say: {result}"

    [reply] = yield [closing("answer", FAILURES, likely, f"Use under {LONGEST_ANSWER} words.")]
    [length] = yield [Check("length", reply.answer, is_brief)]
    if not length.passed:
        yield Gate(None, gate_line(Text(length.text)))
    return reply.answer


def is_brief(answer: str) -> Verdict:
    words = len(answer.split())
    return Verdict(words <= LONGEST_ANSWER, f"the answer runs to {words} words.")


PARADIGM = Paradigm(
    id="inversion",
    icon="🙃",
    title=Text("Inversion", "逆向思考"),
    suits=Text("a plan that must not fail", "不容失败的计划"),
    moves={FAILURES: "Say how this would most surely fail, and which of those ways are likely."},
    workflow=workflow,
    steps=("invert", "ballot", "answer"),
)
