"""The linter for hat collections, which is stricter than the loader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from think_different.locales import COMMA, Text
from think_different.locales import presets as words
from think_different.presets.collection import TASK_RESUME, TASK_START, Collection, Hat

_WRONG_KEYS = {
    "emoji": words.INSTEAD_OF_EMOJI,
    "system_prompt": words.WRITE_INSTEAD.format(key="instructions"),
    "subscriptions": words.WRITE_INSTEAD.format(key="triggers"),
    "publications": words.WRITE_INSTEAD.format(key="publishes"),
}
_INSTRUCTION_PARTS = {
    words.A_ROLE: r"\byou(?: are|'re| act)\b|\brole\b|^#.*\bmode\b|你是|角色",
    words.STEPS: r"^\W{0,8}\d[.)、]|\bsteps?\b|^#+ process|步骤",
    words.AN_EVENT_FORMAT: r"<event\b|ralph emit|event format",
    words.DONTS: r"\bdon['’]?ts?\b|\b(?:do|must) not\b|\bnever\b|不要|禁止|不得",
}
_TOPIC_CONVENTION = r"(?:[a-z][a-z0-9_-]*|\*)(?:\.(?:[a-z0-9][a-z0-9_-]*|\*))+|\*"


@dataclass(frozen=True, slots=True)
class Problem:
    """A lint finding: its severity, its line in the file, and how to fix it."""

    level: Literal["error", "warning"]
    line: int
    message: Text
    remedy: Text


def problems(collection: Collection) -> list[Problem]:
    reached = collection.reachable()
    found = [*_shared_trigger_errors(collection), *_completion_errors(collection, reached)]
    for hat in collection.hats:
        found += [*_hat_errors(hat), *_hat_warnings(collection, hat, reached)]
    return sorted(found, key=lambda problem: problem.line)


def _hat_errors(hat: Hat) -> Iterator[Problem]:
    for key, remedy in _WRONG_KEYS.items():
        if key in hat.lines:
            yield Problem("error", hat.lines[key], words.NOT_A_FIELD.format(key=key), remedy)
    for key in ("name", "description", "triggers", "publishes", "instructions"):
        if not getattr(hat, key):
            message = words.LACKS.format(hat=hat.id, key=key)
            yield Problem("error", hat.line_of(key), message, words.ADD[key])
    for topic in (TASK_START, TASK_RESUME):
        if topic in hat.triggers:
            message = words.RESERVED_TRIGGER.format(hat=hat.id, topic=topic)
            yield Problem("error", hat.line_of("triggers"), message, words.USE_OWN_START)
    choose = words.CHOOSE_DEFAULT.format(topics=COMMA.join(hat.publishes))
    if hat.default is None and len(hat.publishes) > 1:
        message = words.NO_DEFAULT.format(hat=hat.id)
        yield Problem("error", hat.line_of("publishes"), message, choose)
    if hat.default and hat.default not in hat.publishes:
        message = words.STRAY_DEFAULT.format(hat=hat.id, topic=hat.default)
        yield Problem("error", hat.line_of("default_publishes"), message, choose)


def _hat_warnings(collection: Collection, hat: Hat, reached: list[Hat]) -> Iterator[Problem]:
    if hat not in reached and reached:
        yield Problem("warning", hat.line, words.UNREACHED.format(hat=hat.id), words.REACH_IT)
    if hat.default == collection.promise:
        message = words.DEFAULT_ENDS.format(hat=hat.id, promise=hat.default)
        yield Problem("warning", hat.line_of("default_publishes"), message, words.SAY_IT)
    for topic in hat.publishes:
        if topic not in collection.endings and not collection.receivers(topic):
            message = words.UNHANDLED.format(topic=topic)
            yield Problem("warning", hat.line_of("publishes"), message, words.HANDLE_IT)
    for key in ("triggers", "publishes"):
        for topic in getattr(hat, key):
            if topic not in collection.endings and not re.fullmatch(_TOPIC_CONVENTION, topic):
                message = words.OFF_CONVENTION.format(topic=topic)
                yield Problem("warning", hat.line_of(key), message, words.NOUN_VERB)
    lacking = [
        part
        for part, pattern in _INSTRUCTION_PARTS.items()
        if not re.search(f"(?im){pattern}", hat.instructions)
    ]
    if hat.instructions and lacking:
        message = words.THIN_INSTRUCTIONS.format(hat=hat.id, parts=COMMA.join(lacking))
        yield Problem("warning", hat.line_of("instructions"), message, words.FULL_INSTRUCTIONS)


def _shared_trigger_errors(collection: Collection) -> Iterator[Problem]:
    reported: set[tuple[str, str]] = set()
    triggers = [(hat, t, t.split(".")) for hat in collection.hats for t in hat.triggers]
    for (first, _, ours), (second, trigger, theirs) in combinations(triggers, 2):
        if first is not second and _overlap(ours, theirs) and (second.id, trigger) not in reported:
            reported.add((second.id, trigger))
            topic = ".".join(b if a == "*" else a for a, b in zip(ours, theirs, strict=True))
            message = words.SHARED_TRIGGER.format(topic=topic, first=first.id, second=second.id)
            yield Problem("error", second.line_of("triggers"), message, words.ONE_HAT_A_TOPIC)


def _overlap(ours: list[str], theirs: list[str]) -> bool:
    if len(ours) != len(theirs) or len(ours) == 1:
        return ours == theirs
    return all(a == b or "*" in (a, b) for a, b in zip(ours, theirs, strict=True))


def _completion_errors(collection: Collection, reached: list[Hat]) -> Iterator[Problem]:
    def line(key: str) -> int:
        lines = collection.lines
        return lines.get(key) or lines.get("event_loop") or lines["hats"]

    if not reached:
        message = words.NO_START.format(topic=collection.start)
        yield Problem("error", line("starting_event"), message, words.USE_OWN_START)
        return
    published = {collection.start, *(t for hat in reached for t, _ in collection.exits(hat))}
    if collection.promise not in published:
        message = words.NO_COMPLETION.format(promise=collection.promise)
        remedy = words.PUBLISH_IT.format(topic=collection.promise)
        yield Problem("error", line("completion_promise"), message, remedy)
    for topic in collection.required:
        if topic not in published:
            message = words.NEVER_REQUIRED.format(topic=topic)
            remedy = words.PUBLISH_IT.format(topic=topic)
            yield Problem("error", line("required_events"), message, remedy)
