"""Parses YAML into a tree of strings with line numbers. No tag is ever constructed or run."""

import re
from dataclasses import dataclass

import yaml

from think_different.errors import UsageError
from think_different.locales import Text
from think_different.locales import presets as words
from think_different.text import shorten

_MAX_DEPTH = 30
_MAX_NODES = 20_000
_MAX_CHARACTERS = 4 * 2**20
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class PresetError(UsageError):
    """A preset that cannot be loaded. `text` is the cause, and includes the remedy."""

    def __init__(self, line: int, text: Text) -> None:
        super().__init__(text)
        self.line = line


@dataclass(frozen=True, slots=True)
class Node:
    """A YAML value and its line. In a mapping, `line` is that of the node's key."""

    line: int
    value: "str | list[Node] | dict[str, Node] | None"


def parse(source: str) -> Node:
    try:
        _check_limits(source)
        root = yaml.compose(source, _LOADER)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = " ".join(filter(None, (error.context, error.problem)))
        raise PresetError(line, words.BROKEN_YAML.format(cause=cause)) from error
    except yaml.YAMLError as error:
        control = re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", source)
        line = source.count("\n", 0, control.start() if control else 0) + 1
        raise PresetError(line, words.CONTROL_CHARACTER) from error
    return _tree(root, 1) if root else Node(1, None)


def _check_limits(source: str) -> None:
    """Refuse custom tags, and a document too large once its aliases expand, without expanding."""
    nodes = characters = 0
    anchored: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(source, _LOADER):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if (tag := getattr(event, "tag", None)) and not re.fullmatch(r"!|tag:yaml\S+:\w+", tag):
            raise PresetError(line, words.TAGGED.format(tag=shorten(tag, 60)))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                raise PresetError(line, words.BAD_ALIAS.format(name=shorten(str(event.anchor), 40)))
            nodes += anchored[event.anchor][0]
            characters += anchored[event.anchor][1]
        elif isinstance(event, yaml.ScalarEvent):
            nodes += 1
            characters += len(event.value)
            anchored[event.anchor] = (1, len(event.value))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes, characters))
            nodes += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before, characters_before = opened.pop()
            anchored[anchor] = (nodes - nodes_before, characters - characters_before)
        if len(opened) > _MAX_DEPTH:
            raise PresetError(line, words.TOO_DEEP.format(limit=_MAX_DEPTH))
        if nodes > _MAX_NODES or characters > _MAX_CHARACTERS:
            raise PresetError(line, words.TOO_MANY_VALUES.format(limit=_MAX_NODES))


def _tree(node: yaml.Node, line: int, depth: int = 0) -> Node:
    if depth > _MAX_DEPTH:
        raise PresetError(line, words.TOO_DEEP.format(limit=_MAX_DEPTH))
    if isinstance(node, yaml.ScalarNode):
        return Node(line, None if node.tag.endswith(":null") else node.value)
    if isinstance(node, yaml.SequenceNode):
        return Node(line, [_tree(item, item.start_mark.line + 1, depth + 1) for item in node.value])
    explicit: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key, value in node.value:
        child = _tree(value, key.start_mark.line + 1, depth + 1)
        if not isinstance(key, yaml.ScalarNode):
            raise PresetError(child.line, words.KEY_NOT_TEXT)
        if key.tag.endswith(":merge"):
            for base in child.value if isinstance(child.value, list) else [child]:
                merged = (base.value if isinstance(base.value, dict) else {}) | merged
        else:
            put(explicit, key.value, child)
    return Node(line, merged | explicit)


def put(mapping: dict[str, Node], key: str, node: Node) -> None:
    """Add a key to a mapping, refusing a duplicate."""
    if key in mapping:
        repeated = words.REPEATED_KEY.format(key=shorten(key, 40), first=mapping[key].line)
        raise PresetError(node.line, repeated)
    mapping[key] = node
