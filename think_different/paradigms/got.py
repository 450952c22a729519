"""Graph of thoughts: independent nodes are merged, and each merged point cites its sources."""

from collections.abc import Sequence
from dataclasses import replace

from think_different.harness.expected import Sources, numbered_labels
from think_different.harness.gates import listing
from think_different.harness.reading import Item
from think_different.harness.requests import Steps
from think_different.locales import gates as words
from think_different.paradigms.base import (
    KEY_FACT,
    first_wave,
    items_of,
    listed,
    material,
    shown,
)
from think_different.paradigms.kit import (
    Call,
    Candidate,
    Choice,
    Gate,
    Items,
    Job,
    Paradigm,
    Section,
    Text,
    Workflow,
    closing,
    decide,
    gate_line,
)

GRAPH = Section("thought_graph", Text("Thought graph", "思维网"))

_LENSES = {
    "A": "Work from the parts up: what each piece, source or demand in the task gives or requires.",
    "B": "Work from the goal down: what the whole must achieve, and what has to be true for that.",
    "C": "Work on the seams: where the pieces depend on each other, conflict, or leave a gap.",
}
_MAX_POINTS = 30
_HOLDS = Choice(
    "Check",
    "检查",
    {"holds": "hold|held|pass(?:es|ed)?|成立|通过", "fails": "fail(?:ed)?|不成立|不通过"},
)
_KEEP = "Make it one coherent whole. Where the sources conflict, say so, and how you settled it."


def workflow(job: Job) -> Workflow:
    nodes = "ABC" if job.intensity == "deep" else "AB"
    outputs, plain = yield from first_wave(job, *(_node_call(job, node) for node in nodes))
    points = [p for n, out in zip(nodes, outputs, strict=True) for p in items_of(out, f"{n}1")]
    remarks = shown("Their other notes", material(*(o.read.prose for o in outputs if o.read.items)))
    [merge] = yield [_merge_call(job, points, remarks)]
    yield _sources_gate(points, merge.read.items)
    if job.intensity != "deep":
        return merge.answer
    checked = yield from _cross_check(items_of(merge, "Merged_1"))
    [reply] = yield [closing("converge", GRAPH, checked, _KEEP, plain)]
    return reply.answer


def _node_call(job: Job, node: str) -> Call:
    expects = Items(
        numbered_labels(node, 2), "a point, and why", spare=numbered_labels(node, _MAX_POINTS, 3)
    )
    return Call(
        f"node.{node}",
        Text("Node {node}", "节点 {node}").format(node=node),
        GRAPH,
        f"{_LENSES[node]} {KEY_FACT} Give up to {job.by_intensity(4, 7, 9)} specific points, "
        f"each a short paragraph that stands alone:\n{expects.shape}",
        expects=expects,
    )


def _merge_call(job: Job, points: Sequence[Item], remarks: str) -> Call:
    expects = Items(
        numbered_labels("Merged_", 2),
        "the combined point",
        Sources(tuple(point.label for point in points)),
        numbered_labels("Merged_", _MAX_POINTS, 3),
    )
    work = (
        "Merge these points. Fuse those that agree, settle from the task those that conflict, and "
        "leave out any that is wrong or beside the point. End each with the labels that it came "
        f"from, and nothing else:\n{expects.shape}"
    )
    notes = material(
        shown("Points from nodes that could not see each other", listed(points)), remarks
    )
    call = Call("merge", GRAPH.label, GRAPH, work, notes)
    if job.intensity != "deep":
        call = closing("merge", GRAPH, notes, _KEEP, work=work, reread=False)
    return replace(call, title=Text("Merge", "合并"), expects=expects)


def _sources_gate(points: Sequence[Item], merged: Sequence[Item]) -> Gate:
    """Build the gate that says where each merged point came from, and which were dropped."""
    origins = {point.label: point.value for point in merged if isinstance(point.value, tuple)}
    used = {source for sources in origins.values() for source in sources}
    if not used or len(origins) < len(merged):
        return Gate("merge", gate_line(words.UNTRACED))
    traced = (
        (words.SOURCED if sources else words.UNSOURCED).format(
            point=label, sources="+".join(sources)
        )
        for label, sources in origins.items()
    )
    shared = (label for label, sources in origins.items() if len({s[0] for s in sources}) > 1)
    dropped = (point.label for point in points if point.label not in used)
    line = gate_line(
        listing(words.MERGED, traced),
        listing(words.IN_SEVERAL, shared),
        listing(words.DROPPED, dropped) or words.NONE_DROPPED,
    )
    candidates = tuple(Candidate(p.label, p.text, kept=p.label in used) for p in points)
    return Gate("merge", line, candidates)


def _cross_check(merged: Sequence[Item]) -> Steps[str]:
    expects = Items(tuple(point.label for point in merged), "what you found", _HOLDS, every=True)
    instruction = (
        "Check each point against the task and against every other point. It fails if it "
        "contradicts the task or a better-founded point; if it only needs mending, it holds, "
        f"and you say how to mend it:\n{expects.shape}"
    )
    title = Text("Cross-check", "交叉检查")
    points = shown("Merged points", listed(merged))
    [output] = yield [Call("crosscheck", title, GRAPH, instruction, points, expects=expects)]
    verdicts = {check.label: check.value for check in output.read.items}
    judged = [Candidate(m.label, m.text, kept=verdicts.get(m.label) != "fails") for m in merged]
    line = gate_line(
        listing(words.CHECK_FAILED, (c.label for c in judged if not c.kept)) or words.CHECK_PASSED,
        listing(words.UNCHECKED, (c.label for c in judged if not verdicts.get(c.label))),
        words.SELF_JUDGED,
    )
    gate = yield from decide(Gate("crosscheck", line, tuple(judged)))
    held = [point for point in gate.candidates if point.kept]
    notes = listed(check for check in output.read.items if check.label in {c.label for c in held})
    return material(
        shown("Merged points", listed(held) or "(none held)"),
        shown("The cross-check", notes if verdicts else output.text),
    )


PARADIGM = Paradigm(
    id="got",
    order=3,
    icon="🔗",
    title=Text("Graph of thoughts", "思维网"),
    suits=Text("parts to merge and cross-check", "需要合并并交叉核对的多个部分"),
    aliases=("graph-of-thought", "thought-graph", "思维图"),
    everyday=("graph", "merge"),
    moves={
        GRAPH: "Build separate nodes, each as if the others did not exist: A from the parts up, B "
        "from the goal down. Number their points [A1], [A2], [B1]. Then draw the edges: which "
        "points agree, depend on each other or conflict. Merge them, settling each conflict:\n"
        "[Merged_1] the combined point | From: A1, B2\n"
        "End by naming the points that you dropped, and why."
    },
    answer=_KEEP,
    depth={
        "light": "Two nodes of two or three points.",
        "standard": "Two nodes of up to seven points.",
        "deep": "Add a node C for the seams between the parts. After merging, check each merged "
        "point against the others, and mend what fails.",
    },
    workflow=workflow,
    calls=(3, 7),
    steps=("node", "merge", "crosscheck", "plain", "converge"),
)
