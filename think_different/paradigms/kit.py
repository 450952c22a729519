"""All that a paradigm's author imports. These names are public."""

from think_different.harness.answers import final_result
from think_different.harness.expected import Choice, Items, Score
from think_different.harness.gates import decide, gate_line, score_gate, survivors
from think_different.harness.requests import Call, Candidate, Check, Gate, Job, Verdict, Workflow
from think_different.harness.votes import tally
from think_different.locales import Text
from think_different.markers import Section
from think_different.paradigms.base import Paradigm, closing
from think_different.paradigms.checking import CheckLoop

__all__ = [
    "Call",
    "Candidate",
    "Check",
    "CheckLoop",
    "Choice",
    "Gate",
    "Items",
    "Job",
    "Paradigm",
    "Score",
    "Section",
    "Text",
    "Verdict",
    "Workflow",
    "closing",
    "decide",
    "gate_line",
    "score_gate",
    "survivors",
    "vote",
]


def vote(replies: list[str]) -> list[tuple[str, list[int]]]:
    """Group replies by their final result, most votes first. Each group lists its replies' indexes.

    Only results that are certainly the same are grouped. A reply with no single result has no vote.
    """
    return tally(map(final_result, replies))
