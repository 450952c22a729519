"""Draws a collection's event flow as text, JSON or Mermaid."""

import re
from collections.abc import Iterator

from think_different.locales import Language
from think_different.locales import presets as words
from think_different.presets.collection import Collection, Hat


def as_data(name: str, collection: Collection) -> dict[str, object]:
    ids: dict[Hat | None, str] = {hat: hat.id for hat in collection.hats}
    return {
        "name": name,
        "hats": [{"id": hat.id, "name": hat.title} for hat in collection.hats],
        "edges": [
            {"from": ids.get(sender), "topic": topic, "to": ids.get(receiver)}
            for sender, topic, receiver in _edges(collection)
        ],
        "unused": collection.unused,
    }


def as_text(collection: Collection, language: Language) -> str:
    """List the hats in the order they are reached, each with where its events go."""
    reached = collection.reachable()
    hats = list(dict.fromkeys((*reached, *collection.hats)))

    def arrow(topic: str, receivers: list[Hat], sender: int) -> str:
        if topic in collection.endings:
            return f"{topic} ■ {words.FLOW_END[language]}"
        names = (f"{'↺ ' if hats.index(h) <= sender else ''}{h.title}" for h in receivers)
        return f"{topic} ─▶ {', '.join(names) or words.FLOW_NOBODY[language]}"

    lines = [f"● {arrow(collection.start, collection.receivers(collection.start), -1)}"]
    for index, hat in enumerate(hats):
        notes = [] if hat in reached else [words.FLOW_UNREACHED]
        if hat.max_activations is not None:
            notes.append(words.FLOW_AT_MOST.format(n=hat.max_activations))
        lines += ["", "  ".join([hat.title, *(f"({note[language]})" for note in notes)])]
        exits = collection.exits(hat)
        for number, (topic, receivers) in enumerate(exits, 1):
            branch = "└─" if number == len(exits) else "├─"
            lines.append(f"  {branch} {arrow(topic, receivers, index)}")
            if topic == hat.default and len(exits) > 1:
                lines[-1] += f"  ({words.FLOW_DEFAULT[language]})"
    lines += ["", words.FLOW_LIMIT.format(n=collection.max_iterations)[language]]
    if collection.required:
        lines.append(words.FLOW_REQUIRED.format(topics=", ".join(collection.required))[language])
    return "\n".join(lines)


def _edges(collection: Collection) -> Iterator[tuple[Hat | None, str, Hat | None]]:
    """Yield (sender, topic, receiver). The start has no sender; an unhandled topic, no receiver."""
    start = (collection.start, collection.receivers(collection.start))
    for sender in (None, *collection.hats):
        for topic, receivers in collection.exits(sender) if sender else [start]:
            yield from ((sender, topic, receiver) for receiver in receivers)
            if not receivers:
                yield sender, topic, None


def as_mermaid(collection: Collection) -> str:
    nodes: dict[Hat | None, str] = {hat: f"h{n}" for n, hat in enumerate(collection.hats, 1)}
    lines = [f'{nodes[hat]}["{_escaped(hat.title)}"]' for hat in collection.hats]
    for sender, topic, receiver in _edges(collection):
        ends = topic in collection.endings
        target = nodes.get(receiver, "done(((done)))" if ends else "coordinator{{coordinator}}")
        lines.append(f'{nodes.get(sender, "start((start))")} -->|"{_escaped(topic)}"| {target}')
    return "\n  ".join(["flowchart TD", *lines])


def _escaped(label: str) -> str:
    return re.sub(r"[^\w .-]", lambda match: f"#{ord(match[0])};", label)
