"""A hat collection, and how events travel in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

TASK_START = "task.start"
TASK_RESUME = "task.resume"
LOOP_COMPLETE = "LOOP_COMPLETE"


@dataclass(frozen=True, slots=True, eq=False)
class Hat:
    """`tag` is the id in a form that is safe as a marker. `lines` has each field as written."""

    id: str
    tag: str
    name: str
    description: str = ""
    instructions: str = ""
    triggers: tuple[str, ...] = ()
    publishes: tuple[str, ...] = ()
    default: str | None = None
    max_activations: int | None = None
    concurrency: int = 1
    line: int = 1
    lines: Mapping[str, int] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def exhausted(self) -> str:
        return f"{self.id}.exhausted"

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.line)


@dataclass(frozen=True, slots=True)
class Collection:
    """`advice` is the `events` section, by topic and key. `unused` names what we do not act on."""

    summary: str
    hats: tuple[Hat, ...]
    start: str
    promise: str
    cancellation: str | None
    max_iterations: int
    required: tuple[str, ...]
    enforces_scope: bool
    guardrails: tuple[str, ...]
    advice: Mapping[tuple[str, str], str]
    unused: tuple[str, ...]
    lines: Mapping[str, int]

    def receivers(self, topic: str) -> list[Hat]:
        """A lone `*` gets only what no other trigger claims."""
        claimed = [
            hat for hat in self.hats if any(t != "*" and matches(t, topic) for t in hat.triggers)
        ]
        return claimed or [hat for hat in self.hats if "*" in hat.triggers]

    def topics_of(self, hat: Hat) -> tuple[str, ...]:
        """What a hat may publish. Many collections give the promise only in the instructions."""
        implied = (hat.default, self.promise if self.promise in hat.instructions else None)
        return tuple(dict.fromkeys((*hat.publishes, *filter(None, implied))))

    def exits(self, hat: Hat) -> list[tuple[str, list[Hat]]]:
        """Each event that can follow a hat, with the hats that it reaches."""
        ends = (self.promise, self.cancellation)
        found = [(t, [] if t in ends else self.receivers(t)) for t in self.topics_of(hat)]
        if hat.max_activations is not None and (handlers := self.receivers(hat.exhausted)):
            found.append((hat.exhausted, handlers))
        return found

    def reachable(self) -> list[Hat]:
        """The hats that the starting event can lead to, nearest first."""
        found = self.receivers(self.start)
        for hat in found:
            following = dict.fromkeys(each for _, hats in self.exits(hat) for each in hats)
            found += [each for each in following if each not in found]
        return found


def matches(pattern: str, topic: str) -> bool:
    """`*` stands for one dotted segment."""
    if "*" not in pattern:
        return pattern == topic
    wanted, given = pattern.split("."), topic.split(".")
    return len(wanted) == len(given) and all(
        part in ("*", other) for part, other in zip(wanted, given, strict=True)
    )
