"""A hat collection: roles that pass work to each other by publishing events on topics."""

from collections.abc import Mapping
from dataclasses import dataclass, field

TASK_START = "task.start"
TASK_RESUME = "task.resume"
LOOP_COMPLETE = "LOOP_COMPLETE"


@dataclass(frozen=True, slots=True, eq=False)
class Hat:
    """One role in a collection, with the topics that trigger it and those that it publishes.

    `tag` is its id in a form that is safe as a marker. `lines` has each field's line number.
    """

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
        """The topic that is published when the hat has used up its activations."""
        return f"{self.id}.exhausted"

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.line)


@dataclass(frozen=True, slots=True)
class Collection:
    """A parsed preset: its hats, and the settings of its event loop.

    `promise` is the topic that completes the work. `advice` is the `events` section, by topic and
    key. `unused` names the fields that are ignored.
    """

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

    @property
    def endings(self) -> tuple[str, str | None]:
        """The topics that end a run."""
        return self.promise, self.cancellation

    def receivers(self, topic: str) -> list[Hat]:
        """The hats that a topic triggers. A lone `*` gets only what no other trigger matches."""
        claimed = [
            hat for hat in self.hats if any(t != "*" and _matches(t, topic) for t in hat.triggers)
        ]
        return claimed or [hat for hat in self.hats if "*" in hat.triggers]

    def topics_of(self, hat: Hat) -> tuple[str, ...]:
        """What a hat may publish. Many collections give the promise only in the instructions."""
        implied = (hat.default, self.promise if self.promise in hat.instructions else None)
        return tuple(dict.fromkeys((*hat.publishes, *filter(None, implied))))

    def exits(self, hat: Hat) -> list[tuple[str, list[Hat]]]:
        """Each event that can follow a hat, with the hats that it reaches."""
        found = [(t, [] if t in self.endings else self.receivers(t)) for t in self.topics_of(hat)]
        if hat.max_activations is not None and (handlers := self.receivers(hat.exhausted)):
            found.append((hat.exhausted, handlers))
        return found

    def reachable(self) -> list[Hat]:
        """The hats that the starting event can lead to, nearest first."""
        found = self.receivers(self.start)
        for hat in found:
            following = dict.fromkeys(receiver for _, hats in self.exits(hat) for receiver in hats)
            found += [receiver for receiver in following if receiver not in found]
        return found


def _matches(pattern: str, topic: str) -> bool:
    """Whether a topic fits a trigger's pattern, in which `*` stands for one dotted segment."""
    if "*" not in pattern:
        return pattern == topic
    pattern_parts, topic_parts = pattern.split("."), topic.split(".")
    return len(pattern_parts) == len(topic_parts) and all(
        part in ("*", other) for part, other in zip(pattern_parts, topic_parts, strict=True)
    )
