"""Tree of thoughts: propose routes, score them, and build only on those that pass the gate."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from think_different.harness.attachments import fenced
from think_different.harness.expected import Value, numbered_labels
from think_different.harness.requests import Output, Steps
from think_different.locales import checks
from think_different.locales import gates as words
from think_different.paradigms.base import (
    KEY_FACT,
    first_wave,
    items_of,
    listed,
    material,
    shown,
)
from think_different.paradigms.checking import CheckLoop
from think_different.paradigms.kit import (
    Call,
    Candidate,
    Gate,
    Items,
    Job,
    Paradigm,
    Score,
    Section,
    Text,
    Workflow,
    closing,
    decide,
    gate_line,
    score_gate,
    survivors,
)

TREE = Section("thought_tree", Text("Thought tree", "思维树"))

_BRANCHES = tuple(f"Branch_{letter}" for letter in "ABCDEFGH")
_BEAM = 2
_TRIES_PER_BRANCH = 2
_SCALE = (
    "Score the chance of meeting the goal within the task's limits: 9 is near certain, 6 is"
    " workable, and 5 or less is doubtful."
)
_KEEP = (
    "Carry the best route through to what was asked for. If they named options, say briefly why "
    "the others lose."
)


def workflow(job: Job) -> Workflow:
    [proposed], plain = yield from first_wave(job, _propose_call(job))
    search = _beam_search if job.intensity == "deep" else _two_levels
    facts = [proposed.read.aside]
    paths = yield from search(job, proposed, facts)
    notes = material(_facts_block(facts), shown("The routes that held up, best first", paths))
    [reply] = yield [closing("converge", TREE, notes, _KEEP, plain)]
    return reply.answer


def checked(job: Job, loop: CheckLoop) -> Workflow:
    """Try each surviving branch in turn until one passes the check. There is no second level."""
    loop.section = TREE
    branches, facts = yield from surviving_branches(job)
    failure = ""
    for branch, following in zip_longest(branches, branches[1:]):
        route = material(facts, shown("The approach to take", listed([branch])))
        work = "Carry the approach out, in order and with the real figures."
        notes = material(route, failure)
        call = closing(f"converge.{suffix(branch)}", TREE, notes, _KEEP, work=work)
        [reply] = yield [replace(call, title=checks.ANSWER_FROM.format(label=branch.label))]
        give_up_at = loop.made + _TRIES_PER_BRANCH if following else loop.limit
        yield from loop.check(reply.answer)
        while loop.is_open and loop.made < give_up_at:
            yield from loop.mend(route)
        if not loop.is_open:
            break
        message = checks.BACKTRACK.format(branch=branch.label, next=following.label)
        yield Gate(None, gate_line(message), (replace(branch, kept=False),), pruned=(call.id,))
        failure = shown("Another approach failed the person's check with", fenced(loop.outputs[-1]))
    return loop.answer


def surviving_branches(job: Job, preface: str = "") -> Steps[tuple[list[Candidate], str]]:
    """Propose and score the first level alone. Return what is left of it, and the facts."""
    call = _propose_call(job)
    [proposed] = yield [replace(call, instruction=material(preface, call.instruction))]
    facts = [proposed.read.aside]
    branches = _candidates(proposed, "Branch_A")
    if job.intensity == "deep":
        gate = yield from _score_singly(job, branches, [], facts)
    else:
        gate = yield from decide(_inline_score_gate(job, "branch", proposed))
    return survivors(gate) or branches, _facts_block(facts)


def _two_levels(job: Job, proposed: Output, facts: list[str]) -> Steps[str]:
    """Search with scores given beside the ideas. Each step adds to `facts`."""
    gate = yield from decide(_inline_score_gate(job, "branch", proposed))
    parents = survivors(gate) or _candidates(proposed, "Branch_A")
    [explored] = yield [_explore_call(job, "explore", parents, facts)]
    facts.append(explored.read.aside)
    gate = yield from decide(_inline_score_gate(job, "explore", explored))
    return _list_paths(parents, survivors(gate)) or material(listed(parents), explored.text)


def _beam_search(job: Job, proposed: Output, facts: list[str]) -> Steps[str]:
    """Search with each idea scored alone, and backtrack when no next step is workable."""
    gate = yield from _score_singly(job, _candidates(proposed, "Branch_A"), [], facts)
    frontier = survivors(gate)
    # What the gate pruned may be tried later, but not what the person dropped.
    pruned = (c for c in gate.candidates if not c.kept and f"score.{suffix(c)}" in gate.pruned)
    reserve = sorted(pruned, key=lambda c: -(c.score or 0))
    parents: list[Candidate] = []
    leaves: list[Candidate] = []
    while True:
        parents += frontier
        explored = yield [_explore_call(job, f"explore.{suffix(p)}", [p], facts) for p in frontier]
        facts += [output.read.aside for output in explored]
        children = [
            child
            for parent, output in zip(frontier, explored, strict=True)
            for child in _candidates(output, f"{parent.label}.1")
        ]
        gate = yield from _score_singly(job, children, frontier, facts)
        leaves += survivors(gate)
        if not reserve or any(leaf.score is None or leaf.score >= job.threshold for leaf in leaves):
            break
        frontier = [reserve.pop(0)]
        message = words.BACKTRACK.format(threshold=job.threshold, branch=frontier[0].label)
        revived = tuple(replace(c, kept=True) for c in frontier)
        gate = yield from decide(Gate(gate.after, gate_line(message), revived, needs_one=True))
        frontier = survivors(gate)
    if len(parents) > len(frontier):
        gate = yield from decide(score_gate(gate.after, leaves, job.threshold, _BEAM))
    return _list_paths(parents, survivors(gate))


def _score_singly(
    job: Job, candidates: Sequence[Candidate], parents: Sequence[Candidate], facts: list[str]
) -> Steps[Gate]:
    """Score each candidate in its own call, which sees no label and no other candidate."""
    calls = [
        Call(
            f"score.{suffix(option)}",
            Text("Scoring {label}", "为 {label} 评分").format(label=option.label),
            TREE,
            "Judge this approach alone, as a sceptical expert: whether it would solve the task, "
            f"and where it is most likely to fail. {_SCALE} End with one line:\nScore: N/10",
            material(
                _facts_block(facts),
                shown("An approach", "\nThen: ".join(c.text for c in _path(parents, option))),
            ),
            expects=Value(Score()),
            is_view=False,
            temperature=0,
        )
        for option in candidates
    ]
    judged = list(zip(candidates, (yield calls), strict=True))
    scored = [replace(option, score=output.read.score) for option, output in judged]
    gate = score_gate(calls[-1].id, scored, job.threshold, _BEAM)
    kept = {option.label for option in survivors(gate)}
    pruned = tuple(f"score.{suffix(option)}" for option in candidates if option.label not in kept)
    gate = yield from decide(replace(gate, pruned=pruned))
    # The review is added to each candidate's text, so that later steps see it.
    reviewed = {c.label: material(c.text, shown("A reviewer", out.text)) for c, out in judged}
    candidates = [replace(c, text=reviewed.get(c.label, c.text)) for c in gate.candidates]
    return replace(gate, candidates=tuple(candidates))


def _propose_call(job: Job) -> Call:
    count = job.by_intensity(2, 3, 4)
    content = "the approach, and where it fails"
    expects = _expected_items(job, _BRANCHES[:count], _BRANCHES[count:], content)
    return Call(
        "branch",
        Text("Branches", "分支"),
        TREE,
        f"Begin with [Facts]: what is asked, and what holds whichever way is taken. {KEY_FACT}\n"
        f"Then give up to {count} approaches that an expert would really consider, and test each "
        f"against those facts. If only one is sensible, give one. {_reply_format(job, expects)}",
        expects=expects,
    )


def _explore_call(job: Job, call_id: str, parents: Sequence[Candidate], facts: list[str]) -> Call:
    width = job.by_intensity(1, 2, 2)
    labels = [label for p in parents for label in numbered_labels(f"{p.label}.", width)]
    spare = [label for p in parents for label in numbered_labels(f"{p.label}.", 4, width + 1)]
    expects = _expected_items(job, labels, spare, "how it is carried out, and what happens")
    title = Text("Exploring {labels}", "展开 {labels}")
    return Call(
        call_id,
        title.format(labels=", ".join(p.label for p in parents)),
        TREE,
        "Carry each approach out on paper, in order and with the real figures, until you can see "
        "whether it works and what it needs: what comes first, what can go wrong, and the way "
        "back. Give a second way only where there is a real choice. Begin with [Facts] if you find "
        f"something new that holds whichever way is taken. {_reply_format(job, expects)}",
        material(_facts_block(facts), shown("The approaches to build on", listed(parents))),
        expects=expects,
    )


def _expected_items(job: Job, labels: Sequence[str], spare: Sequence[str], content: str) -> Items:
    field = None if job.intensity == "deep" else Score()
    return Items(tuple(labels), content, field, tuple(spare), aside="Facts")


def _reply_format(job: Job, expects: Items) -> str:
    scale = f" {_SCALE}" if expects.field else ""
    return f"Write prose, up to about {job.words(200)} words each.{scale}\n{expects.shape}"


def _facts_block(facts: list[str]) -> str:
    return shown("Facts", material(*facts))


def _candidates(output: Output, label: str) -> list[Candidate]:
    return [Candidate(item.label, item.text, item.score) for item in items_of(output, label)]


def _inline_score_gate(job: Job, after: str, output: Output) -> Gate:
    if not output.read.items:
        return Gate(after, gate_line(words.UNREADABLE))
    return score_gate(after, _candidates(output, ""), job.threshold)


def suffix(candidate: Candidate) -> str:
    """Return a label without its prefix, such as `A.1`, for use in a call id."""
    return candidate.label.removeprefix("Branch_")


def _path(parents: Sequence[Candidate], leaf: Candidate) -> list[Candidate]:
    return [*(parent for parent in parents if leaf.label.startswith(f"{parent.label}.")), leaf]


def _list_paths(parents: Sequence[Candidate], leaves: Sequence[Candidate]) -> str:
    return listed(dict.fromkeys(node for leaf in leaves for node in _path(parents, leaf)))


PARADIGM = Paradigm(
    id="tot",
    order=2,
    icon="🌳",
    title=Text("Tree of thoughts", "思维树"),
    suits=Text("several viable routes", "有多条可行路线的问题"),
    aliases=("tree-of-thought", "thought-tree"),
    everyday=("tree", "bfs", "dfs"),
    moves={
        TREE: (
            "Set out the facts that hold whichever way is taken. Then give the approaches that an "
            "expert would really consider, each tested against those facts before its score:\n"
            "[Branch_A] the approach, and where it fails | Score: N/10\n"
            "Name those under 6 as pruned, always keeping the best. Carry each survivor out on "
            "paper, with the real figures, until you can see whether it works:\n"
            "[Branch_A.1] how it is carried out, and what happens | Score: N/10"
        )
    },
    answer=_KEEP,
    depth={
        "light": "Up to two branches, and one child for each survivor.",
        "standard": "Up to three branches, and a second child only where there is a real choice.",
        "deep": (
            "Up to four branches; expand the best two. If no child reaches 6, say so and backtrack "
            "to the next best branch."
        ),
    },
    workflow=workflow,
    blind_at=(),
    uses_threshold=True,
    calls=(3, 13),
    steps=("branch", "score", "explore", "plain", "converge"),
    edits="think_different.paradigms.hands_on.branches:workflow",
    checked=checked,
)
