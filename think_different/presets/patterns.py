"""The team patterns that `preset new` offers, and how each connects its roles by topics."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from think_different.errors import UsageError
from think_different.locales import Language, Text
from think_different.locales import preset_template as template
from think_different.locales import presets as words
from think_different.text import shorten

START = "work.start"


@dataclass(frozen=True, slots=True)
class TeamPattern:
    """A team's structure, with its suggested roles and the fewest that it needs.

    `judge` is the position, from the end, of the role that may send work back to the previous one.
    """

    about: Text
    roles: tuple[Text, ...]
    min_roles: int
    judge: int | None = None
    verdicts: tuple[str, str] = ("review.approved", "review.rejected")


PATTERNS = {
    "pipeline": TeamPattern(words.PIPELINE, template.PIPELINE, min_roles=2),
    "critic-actor": TeamPattern(words.CRITIC_ACTOR, template.CRITIC_ACTOR, min_roles=2, judge=1),
    "supervisor": TeamPattern(words.SUPERVISOR, template.SUPERVISOR, min_roles=3),
    "scientific": TeamPattern(
        words.SCIENTIFIC,
        template.SCIENTIFIC,
        min_roles=3,
        judge=2,
        verdicts=("hypothesis.confirmed", "hypothesis.rejected"),
    ),
}
_ALIASES = {"critic": "critic-actor", "actor": "critic-actor", "worker": "supervisor"}
# Ids and topics are ASCII, so the suggested roles have the same ones in both languages.
_ENGLISH_NAMES = {
    role.zh.partition("：")[0]: role.en.partition(":")[0]
    for pattern in PATTERNS.values()
    for role in pattern.roles
}


@dataclass(slots=True)
class Role:
    """A hat being designed. `publishes` says when to publish each topic, the default first."""

    id: str
    name: str
    job: str
    triggers: list[str] = field(default_factory=list)
    publishes: dict[str, Text] = field(default_factory=dict)

    def send_to(self, topic: str, to: "Role", when: Text) -> None:
        self.publishes[topic] = when
        to.triggers.append(topic)


def pattern_named(written: str) -> str:
    """Resolve a pattern's number, name or long name, such as `supervisor-worker`."""
    first = next(iter(re.findall(r"[a-z]+|\d+", written.lower())), "")
    numbered = {str(n): name for n, name in enumerate(PATTERNS, 1)}
    name = numbered.get(first) or _ALIASES.get(first, first)
    if name not in PATTERNS:
        raise UsageError(words.NO_SUCH_PATTERN.format(names=", ".join(PATTERNS)))
    return name


def connect_roles(
    pattern_name: str,
    written_roles: Sequence[str],
    promise: str,
    done: str,
    language: Language = "en",
) -> list[Role]:
    """Parse the roles, and connect them by topics as the pattern says."""
    pattern = PATTERNS[pattern_name]
    if len(written_roles) < pattern.min_roles:
        raise UsageError(words.TOO_FEW_ROLES.format(pattern=pattern_name, n=pattern.min_roles))
    roles = _parse_roles(written_roles, language)
    roles[0].triggers.append(START)
    if pattern_name == "supervisor":
        supervisor, *workers, editor = roles
        supervisor.send_to("work.accepted", editor, template.ALL_BACK)
        for worker in workers:
            when = template.HAS_A_PART.format(name=worker.name)
            supervisor.send_to(f"{worker.id}.assigned", worker, when)
            worker.send_to(f"{worker.id}.done", supervisor, template.WRITTEN_OUT)
    else:
        _chain(roles, pattern)
    roles[-1].publishes[promise] = Text(done)
    return roles


def _chain(roles: list[Role], pattern: TeamPattern) -> None:
    passed, failed = pattern.verdicts
    for index, role in enumerate(roles):
        is_judge = len(roles) - index == pattern.judge
        if is_judge:
            role.send_to(failed, roles[index - 1], template.FAULT_FOUND)
        if role is not roles[-1]:
            topic = passed if is_judge else f"{role.id}.done"
            when = template.HOLDS if is_judge else template.WRITTEN_OUT
            role.send_to(topic, roles[index + 1], when)


def _parse_roles(written: Sequence[str], language: Language) -> list[Role]:
    """Parse each `Name: what it does`. A name alone is enough."""
    roles: list[Role] = []
    for number, text in enumerate(written, 1):
        name, _, job = text.replace("：", ":", 1).partition(":")
        if not (name := shorten(name, 60)):
            raise UsageError(words.ROLE_NEEDS_NAME)
        latin = _ENGLISH_NAMES.get(name, name).lower()
        role_id = "_".join(re.findall("[a-z][a-z0-9]*", latin)) or f"hat_{number}"
        while any(role.id == role_id for role in roles):
            role_id += f"_{number}"
        job = job.strip() or template.ANY_JOB.format(name=name)[language]
        roles.append(Role(role_id, name, job))
    return roles


def hand_offs(roles: Sequence[Role]) -> list[tuple[Role, str, Role]]:
    return [
        (a, topic, b) for a in roles for topic in a.publishes for b in roles if topic in b.triggers
    ]


def rename(roles: Sequence[Role], names: dict[str, str]) -> None:
    """Rename topics in place."""
    for role in roles:
        role.triggers = [names.get(topic, topic) for topic in role.triggers]
        role.publishes = {names.get(topic, topic): when for topic, when in role.publishes.items()}
