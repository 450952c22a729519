"""The shapes that a new collection can take, wired up from its roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from think_different.errors import UsageError
from think_different.locales import Text
from think_different.locales import presets as words
from think_different.text import shorten

START = "work.start"


@dataclass(frozen=True, slots=True)
class Pattern:
    """`judge` counts from the end to the role that may send work back to the one before it."""

    about: Text
    roles: tuple[str, ...]
    least: int
    judge: int | None = None
    verdicts: tuple[str, str] = ("review.approved", "review.rejected")


PATTERNS = {
    "pipeline": Pattern(
        words.PIPELINE,
        (
            "Analyst: Set out what is known, what is asked and what is missing",
            "Planner: Turn the analysis into concrete steps",
            "Editor: Write the final answer for the user",
        ),
        least=2,
    ),
    "critic-actor": Pattern(
        words.CRITIC_ACTOR,
        (
            "Author: Write the complete response, and mend what the critic names",
            "Critic: Find what would make the response wrong or unfit for its purpose",
        ),
        least=2,
        judge=1,
    ),
    "supervisor": Pattern(
        words.SUPERVISOR,
        (
            "Supervisor: Split the task, assign each part and judge what comes back",
            "Researcher: Gather the facts that the assignment needs",
            "Designer: Work out a solution to the assignment",
            "Editor: Join the accepted parts into the final answer",
        ),
        least=3,
    ),
    "scientific": Pattern(
        words.SCIENTIFIC,
        (
            "Observer: List the facts, apart from any explanation",
            "Theorist: Propose one explanation, and what it predicts",
            "Tester: Hold the prediction against the facts",
            "Reporter: State the conclusion, and how sure it is",
        ),
        least=3,
        judge=2,
        verdicts=("hypothesis.confirmed", "hypothesis.rejected"),
    ),
}
_OTHER_NAMES = {"critic": "critic-actor", "actor": "critic-actor", "worker": "supervisor"}


@dataclass(slots=True)
class Role:
    """`publishes` says when to publish each topic. The first is the default."""

    id: str
    name: str
    job: str
    triggers: list[str] = field(default_factory=list)
    publishes: dict[str, str] = field(default_factory=dict)

    def hands(self, topic: str, to: "Role", when: str) -> None:
        self.publishes[topic] = when
        to.triggers.append(topic)


def pattern_named(written: str) -> str:
    """Its number, its name, or its name in full, such as `supervisor-worker`."""
    first = next(iter(re.findall(r"[a-z]+|\d+", written.lower())), "")
    numbered = {str(n): name for n, name in enumerate(PATTERNS, 1)}
    name = numbered.get(first) or _OTHER_NAMES.get(first, first)
    if name not in PATTERNS:
        raise UsageError(words.NO_SUCH_PATTERN.format(names=", ".join(PATTERNS)))
    return name


def wired(pattern_name: str, written_roles: Sequence[str], promise: str, done: str) -> list[Role]:
    pattern = PATTERNS[pattern_name]
    if len(written_roles) < pattern.least:
        raise UsageError(words.TOO_FEW_ROLES.format(pattern=pattern_name, n=pattern.least))
    roles = _roles(written_roles)
    roles[0].triggers.append(START)
    if pattern_name == "supervisor":
        supervisor, *workers, editor = roles
        supervisor.hands("work.accepted", editor, "every part has come back and is sound")
        for worker in workers:
            supervisor.hands(f"{worker.id}.assigned", worker, f"{worker.name} has a part to do")
            worker.hands(f"{worker.id}.done", supervisor, "your part is written out")
    else:
        _chain(roles, pattern)
    roles[-1].publishes[promise] = done
    return roles


def _chain(roles: list[Role], pattern: Pattern) -> None:
    passed, failed = pattern.verdicts
    for index, role in enumerate(roles):
        judges = len(roles) - index == pattern.judge
        if judges:
            role.hands(failed, roles[index - 1], "you found a real fault; name it in the payload")
        if role is not roles[-1]:
            topic = passed if judges else f"{role.id}.done"
            role.hands(
                topic, roles[index + 1], "it holds" if judges else "your part is written out"
            )


def _roles(written: Sequence[str]) -> list[Role]:
    """`Name: what it does`. A name alone will do."""
    roles: list[Role] = []
    for number, each in enumerate(written, 1):
        name, _, job = each.replace("：", ":", 1).partition(":")
        if not (name := shorten(name, 60)):
            raise UsageError(words.ROLE_NEEDS_NAME)
        role_id = "_".join(re.findall("[a-z][a-z0-9]*", name.lower())) or f"hat_{number}"
        while any(role.id == role_id for role in roles):
            role_id += f"_{number}"
        roles.append(Role(role_id, name, job.strip() or f"Do the part of the {name}"))
    return roles


def hand_offs(roles: Sequence[Role]) -> list[tuple[Role, str, Role]]:
    return [
        (a, topic, b) for a in roles for topic in a.publishes for b in roles if topic in b.triggers
    ]


def rename(roles: Sequence[Role], names: dict[str, str]) -> None:
    for role in roles:
        role.triggers = [names.get(topic, topic) for topic in role.triggers]
        role.publishes = {names.get(topic, topic): when for topic, when in role.publishes.items()}
