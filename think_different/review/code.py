"""One file's syntax tree, in terms that are the same for every language."""

import importlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from tree_sitter import Language, Node, Parser

from think_different.review.rules import Finding, Reach

MOST_DEPTH = 1000

FUNCTIONS = {
    *("function_definition", "lambda"),
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function_declaration", "method_declaration", "func_literal"),
    *("function_item", "closure_expression"),
}
LOOPS = {
    *("for_statement", "for_in_statement", "while_statement", "do_statement"),
    *("for_expression", "while_expression", "loop_expression"),
}
COMPREHENSIONS = {
    *("list_comprehension", "set_comprehension", "dictionary_comprehension"),
    "generator_expression",
}
IFS = {"if_statement", "if_expression"}
SWITCHES = {
    *("match_statement", "switch_statement", "match_expression", "select_statement"),
    *("expression_switch_statement", "type_switch_statement"),
}
TERNARIES = {"conditional_expression", "ternary_expression"}
COMMENTS = {"comment", "line_comment", "block_comment"}
STRINGS = {
    *("string", "template_string", "concatenated_string", "string_literal"),
    *("interpreted_string_literal", "raw_string_literal"),
}
BINARIES = {"binary_operator", "binary_expression", "boolean_operator"}
CALLS = {"call", "call_expression", "new_expression", "macro_invocation"}


class TooDeepError(Exception):
    """Nested so deeply that no person wrote it."""


@dataclass(frozen=True, slots=True)
class Call:
    """`path` is the callee as written, and `name` its last part."""

    node: Node
    path: str
    name: str
    receiver: Node | None
    arguments: list[Node]

    @classmethod
    def at(cls, node: Node) -> "Call":
        callee = field(node, "function", "constructor", "macro") or node
        if callee.type == "generic_function":
            callee = field(callee, "function") or callee
        path = "".join(text(callee)[-200:].split()).replace("?.", ".")
        listed = field(node, "arguments") or node.named_children[-1]
        is_list = listed.type in ("argument_list", "arguments", "token_tree")
        receiver = field(callee, "object", "operand", "value", "path")
        name = re.split(r"[.:]", path)[-1]
        return cls(node, path, name, receiver, children(listed) if is_list else [listed])


@cache
def parser(language: str) -> Parser:
    typed = language in ("typescript", "tsx")
    module = importlib.import_module(f"tree_sitter_{'typescript' if typed else language}")
    return Parser(Language(getattr(module, f"language_{language}" if typed else "language")()))


class Code:
    """`family` is the language, with TypeScript and TSX counted as JavaScript."""

    def __init__(self, source: str, language: str) -> None:
        self.source = source
        self.family = "javascript" if language in ("typescript", "tsx") else language
        self.root = parser(language).parse(source.encode()).root_node
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        # tree-sitter finds a parent by walking down from the root.
        self._parents: dict[int, Node] = {}
        level = [self.root]
        for _ in range(MOST_DEPTH):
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
        found = (node for kind in types for node in self._by_type.get(kind, ()))
        return sorted(found, key=lambda node: node.start_byte)

    @cached_property
    def calls(self) -> list[Call]:
        return [Call.at(node) for node in self.nodes(*CALLS)]

    def parent(self, node: Node) -> Node:
        return self._parents.get(node.id, self.root)

    def ancestors(self, node: Node) -> Iterator[Node]:
        while (above := self._parents.get(node.id)) is not None:
            yield (node := above)

    def scope(self, node: Node) -> Node:
        return next((each for each in self.ancestors(node) if each.type in FUNCTIONS), self.root)

    def name_of(self, function: Node) -> str:
        """A function's own name, or that of the variable that holds it."""
        holder = self.parent(function)
        named = holder if holder.type == "variable_declarator" else function
        return text(field(named, "name"))


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def children(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type not in COMMENTS] if node else []


def within(node: Node, outer: Node | None) -> bool:
    return bool(outer and outer.start_byte <= node.start_byte and node.end_byte <= outer.end_byte)


def statements(function: Node) -> list[Node]:
    """A body without its docstring and comments. An arrow's expression is its one statement."""
    body = field(function, "body")
    if body is None or body.type not in ("block", "statement_block"):
        return [body] if body else []
    found = children(body)
    if len(found) == 1 and found[0].type == "statement_list":
        return children(found[0])
    return [each for each in found if [c.type for c in each.children] != ["string"]]


def found(rule: str, node: Node, subject: str = "", reach: Reach | None = None) -> Finding:
    return Finding(rule, node.start_point[0] + 1, node.end_point[0] + 1, subject[-60:], reach)
