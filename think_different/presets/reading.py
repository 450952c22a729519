"""Loads a collection leniently: whatever can be run is accepted, and `check` lints the rest."""

import re

from think_different.locales import presets as words
from think_different.presets.collection import LOOP_COMPLETE, TASK_START, Collection, Hat
from think_different.presets.document import Node, PresetError, parse, put
from think_different.text import shorten

_MAX_HATS = 100
_MAX_TOPICS = 1000
_MAX_TOPIC_LENGTH = 200
_RESERVED_TAGS = ("answer", "think", "thinking", "event", "coordinator", "thinkingcontract")


class _Fields:
    """A typed reader of a YAML mapping. Keys ignore case, and unread ones are remembered."""

    def __init__(self, name: str, node: Node | None) -> None:
        self._unread: dict[str, Node] = {}
        for key, value in _mapping(name, node).items():
            put(self._unread, key.strip().lower(), value)
        self.lines = {key: value.line for key, value in self._unread.items()}

    def take(self, key: str) -> Node | None:
        node = self._unread.pop(key, None)
        return node if node and node.value is not None else None

    def text(self, key: str) -> str:
        node = self.take(key)
        return _text(key, node) if node else ""

    def texts(self, key: str) -> tuple[str, ...]:
        if not (node := self.take(key)):
            return ()
        items = node.value if isinstance(node.value, list) else [node]
        texts = (_text(key, item) for item in items if item.value is not None)
        return tuple(dict.fromkeys(filter(None, texts)))

    def topics(self, key: str) -> tuple[str, ...]:
        return tuple(self._valid_topic(key, text) for text in self.texts(key))

    def topic(self, key: str) -> str | None:
        return self._valid_topic(key, self.text(key)) or None

    def count(self, key: str, minimum: int = 1) -> int | None:
        if not (text := self.text(key)):
            return None
        if not re.fullmatch(r"[0-9]{1,12}", text) or int(text) < minimum:
            raise PresetError(self.lines[key], words.NOT_A_COUNT.format(key=key, least=minimum))
        return int(text)

    def unused(self, prefix: str = "") -> list[str]:
        return [prefix + shorten(key, 40) for key in self._unread]

    def _valid_topic(self, key: str, topic: str) -> str:
        if len(topic) > _MAX_TOPIC_LENGTH or re.search(r'["<>\n]', topic):
            raise PresetError(self.lines[key], words.BAD_TOPIC.format(topic=shorten(topic, 40)))
        return topic


def read(source: str) -> Collection:
    top = _Fields("a preset", parse(source))
    loop = _Fields("event_loop", top.take("event_loop"))
    core = _Fields("core", top.take("core"))
    unused: list[str] = []
    hats = _hats(top.take("hats"), unused)
    return Collection(
        summary=_summary(source) or shorten(" → ".join(hat.title for hat in hats), 100),
        hats=hats,
        start=loop.topic("starting_event") or TASK_START,
        promise=loop.topic("completion_promise") or LOOP_COMPLETE,
        cancellation=loop.topic("cancellation_promise"),
        max_iterations=loop.count("max_iterations") or 100,
        required=loop.topics("required_events"),
        enforces_scope=loop.text("enforce_hat_scope").lower() in ("true", "yes", "on"),
        guardrails=core.texts("guardrails"),
        advice=_advice(top.take("events"), unused),
        unused=tuple(
            dict.fromkeys(top.unused() + loop.unused("event_loop.") + core.unused("core.") + unused)
        ),
        lines=top.lines | loop.lines,
    )


def _hats(node: Node | None, unused: list[str]) -> tuple[Hat, ...]:
    written = _mapping("hats", node)
    if not node or not written:
        raise PresetError(node.line if node else 1, words.NO_HATS)
    if len(written) > _MAX_HATS:
        raise PresetError(node.line, words.TOO_MANY_HATS.format(n=len(written), limit=_MAX_HATS))
    hats: list[Hat] = []
    for hat_id, body in written.items():
        fields = _Fields(shorten(hat_id, 40), body)
        hat_id = shorten(hat_id, 80)
        instructions = (fields.text("instructions"), *fields.texts("extra_instructions"))
        hats.append(
            Hat(
                id=hat_id,
                tag=_unique_tag(hat_id, hats),
                name=shorten(fields.text("name"), 60),
                description=fields.text("description"),
                instructions="\n\n".join(filter(None, instructions)),
                triggers=fields.topics("triggers"),
                publishes=fields.topics("publishes"),
                default=fields.topic("default_publishes"),
                max_activations=fields.count("max_activations", minimum=0),
                concurrency=fields.count("concurrency") or 1,
                line=body.line,
                lines=fields.lines,
            )
        )
        unused += fields.unused("hats.*.")
    if sum(len(hat.triggers) + len(hat.publishes) for hat in hats) > _MAX_TOPICS:
        raise PresetError(node.line, words.TOO_MANY_TOPICS.format(limit=_MAX_TOPICS))
    return tuple(hats)


def _unique_tag(hat_id: str, earlier: list[Hat]) -> str:
    """Make a marker name for a hat: ASCII, and unique whatever its case and separators."""
    taken = {*_RESERVED_TAGS, *(hat.tag.replace("_", "") for hat in earlier)}
    tag = "_".join(re.findall("[a-z0-9]+", hat_id.lower()[:30])) or "hat"
    while tag.replace("_", "") in taken:
        tag += f"_{len(earlier) + 1}"
    return tag


def _advice(node: Node | None, unused: list[str]) -> dict[tuple[str, str], str]:
    advice = {}
    for topic, body in _mapping("events", node).items():
        fields = _Fields(shorten(topic, 40), body)
        for key in ("description", "on_trigger", "on_publish"):
            advice[topic, key] = fields.text(key)
        unused += fields.unused("events.*.")
    return advice


def _summary(source: str) -> str:
    """Return the comment that opens the file, since the format has no field for a summary."""
    for line in source[:4000].splitlines():
        if line.strip(" -") and not line.lstrip().startswith("#"):
            break
        if re.search(r"\w", line) and "yaml-language-server" not in line:
            return shorten(line.strip(" #"), 100)
    return ""


def _mapping(name: str, node: Node | None) -> dict[str, Node]:
    if node is None or node.value is None:
        return {}
    if not isinstance(node.value, dict):
        raise PresetError(node.line, words.WRONG_KIND.format(key=name, kind=words.A_MAPPING))
    return node.value


def _text(key: str, node: Node) -> str:
    if not isinstance(node.value, str):
        raise PresetError(node.line, words.WRONG_KIND.format(key=key, kind=words.A_TEXT))
    return node.value.strip()
