"""A parsed source file, and helpers that read its nodes in the same way in every language."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.rules import Finding, Taint

MAX_DEPTH = 1000


class TooDeepError(Exception):
    """The syntax tree is nested more deeply than hand-written code ever is."""


@dataclass(frozen=True, slots=True)
class CallSite:
    """A call in the source. `path` is the callee as written, and `name` its last part."""

    node: Node
    path: str
    name: str
    receiver: Node | None
    arguments: list[Node]

    @classmethod
    def at(cls, node: Node) -> "CallSite":
        callee = field(node, "function", "constructor", "macro") or node
        if callee.type == "generic_function":
            callee = field(callee, "function") or callee
        path = "".join(text(callee)[-200:].split()).replace("?.", ".")
        arguments = field(node, "arguments") or node.named_children[-1]
        is_list = arguments.type in ("argument_list", "arguments", "token_tree")
        receiver = field(callee, "object", "operand", "value", "path")
        name = re.split(r"[.:]", path)[-1]
        return cls(node, path, name, receiver, children(arguments) if is_list else [arguments])


class ParsedFile:
    """A file's syntax tree, indexed by node type. Its `family` counts TypeScript as JavaScript."""

    def __init__(self, source: str, language: str) -> None:
        self.source = source
        self.family = "javascript" if language in ("typescript", "tsx") else language
        self.root = grammar.parse(source, language)
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        # tree-sitter finds a parent by walking down from the root.
        self._parents: dict[int, Node] = {}
        level = [self.root]
        for _ in range(MAX_DEPTH):
            below = []
            for node in level:
                for child in node.named_children:
                    self._parents[child.id] = node
                    self._by_type[child.type].append(child)
                    below.append(child)
            if not (level := below):
                return
        raise TooDeepError

    def nodes(self, *types: str) -> list[Node]:
        found = (node for node_type in types for node in self._by_type.get(node_type, ()))
        return sorted(found, key=lambda node: node.start_byte)

    @cached_property
    def calls(self) -> list[CallSite]:
        return [CallSite.at(node) for node in self.nodes(*grammar.CALLS)]

    def parent(self, node: Node) -> Node:
        return self._parents.get(node.id, self.root)

    def ancestors(self, node: Node) -> Iterator[Node]:
        while (above := self._parents.get(node.id)) is not None:
            yield (node := above)

    def enclosing(self, node: Node, types: Container[str]) -> Node | None:
        return next((outer for outer in self.ancestors(node) if outer.type in types), None)

    def scope(self, node: Node) -> Node:
        return self.enclosing(node, grammar.FUNCTIONS) or self.root

    def name_of(self, function: Node) -> str:
        """A function's own name, or that of the variable that holds it."""
        holder = self.parent(function)
        named = holder if holder.type == "variable_declarator" else function
        return text(field(named, "name"))


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(node: Node, *names: str) -> Node | None:
    """The child under the first of these field names that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def children(node: Node | None) -> list[Node]:
    named = node.named_children if node else []
    return [child for child in named if child.type not in grammar.COMMENTS]


def within(node: Node, outer: Node | None) -> bool:
    return bool(outer and outer.start_byte <= node.start_byte and node.end_byte <= outer.end_byte)


def statements(function: Node) -> list[Node]:
    """A body without its docstring and comments. An arrow's expression is its one statement."""
    body = field(function, "body")
    if body is None or body.type not in ("block", "statement_block"):
        return [body] if body else []
    inner = children(body)
    if len(inner) == 1 and inner[0].type == "statement_list":
        return children(inner[0])
    return [statement for statement in inner if [c.type for c in statement.children] != ["string"]]


def finding_at(rule: str, node: Node, subject: str = "", taint: Taint | None = None) -> Finding:
    return Finding(rule, node.start_point[0] + 1, node.end_point[0] + 1, subject[-60:], taint)
