"""Follows a value back through its file, to see whose text can be in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from think_different.review.code import (
    CALLS,
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    Call,
    children,
    field,
    text,
    within,
)
from think_different.review.rules import Reach
from think_different.review.values import ASSIGNMENTS, Binding, Values, bare

_OUTSIDE = (
    r"(?:^|\.)(?:req|request|Request|rfile|searchParams|localStorage|urlopen|recv\w*|FormValue)$|"
    r"^(?:(?:window|document)\.)?location$|^document\.(?:cookie|URL|referrer|.*\.value)$|^fetch$|"
    r"^(?:requests|httpx|axios|http)\.(?i:get|post)$|^self\.(?:headers|get_argument)$|"
    r"\.URL\.(?:Query|Path|RawQuery)$"
)
_TYPED = r"(?:^|[.:])(?:argv|[sS]tdin|parse_args|env::args)$|^(?:os\.Args|input|prompt|flag\.\w+)$"
# Whoever runs the program chooses these, as a caller chooses an argument.
_GIVEN = (
    r"(?:^|[.:])(?:environ|[gG]etenv|process\.env|env::var|open|Open|[rR]ead_?(?:File\w*|text|bytes"
    r"|to_string)|listdir|readdir\w*|glob|fetch(?:one|all|many))$|^this\.(?:props|state)$|"
    r"^document\.(?:getElementById|querySelector)$|Redis$"
)
_OWN = r"(?:self|this|cls|super)\b"
_AMBIENT = r"[A-Z]\w*|__\w+|document|window|process|module|require|str|int|bytes"
_MEMBERS = {
    *("attribute", "member_expression", "selector_expression", "field_expression"),
    *("subscript", "subscript_expression", "index_expression"),
}
_NAMES = ("identifier", "shorthand_property_identifier")
_FILLS = r"(?i)append|push(?:_str)?|unshift|extend|add|insert|update|write(?:String)?"
_ITERATES = r"map|flatMap|forEach|filter"
_IMPORTS = ("import_statement", "import_from_statement", "import_spec", "use_declaration")
_DEFINITIONS = ("function_definition", "function_declaration", "function_item", "class_definition")
_MOST_DEPTH = 60
_MOST_STEPS = 2000


class Flow:
    """A call passes on what it is given, unless its name matches `encodes`.

    With `trusts_own`, an object's own methods may well do the same, so what they return is unknown.
    """

    def __init__(self, values: Values, encodes: str = "", *, trusts_own: bool = False) -> None:
        self._trusts_own = trusts_own
        self._values, self._code, self._encodes = values, values.code, encodes

    def reach(self, *nodes: Node) -> Reach:
        """The least trusted source of any of them."""
        self._seen: set[int] = set()
        self._steps = 0
        return self._worst(nodes, 0)

    def _worst(self, nodes: Iterable[Node | None], depth: int) -> Reach:
        return max((self._of(each, depth + 1) for each in nodes if each), default=Reach.FIXED)

    def _of(self, node: Node, depth: int) -> Reach:
        node = bare(node)
        is_filled = node.type in _NAMES and text(node) in self._fed
        if node.id in self._seen or (self._values.is_fixed(node) and not is_filled):
            return Reach.FIXED
        self._steps += 1
        if depth > _MOST_DEPTH or self._steps > _MOST_STEPS:
            return Reach.GIVEN
        self._seen.add(node.id)
        if (pieces := self._values.pieces(node)) is not None:
            return self._worst(pieces, depth)
        if node.type in CALLS:
            return self._of_call(Call.at(node), depth)
        if node.type in _NAMES or node.type in _MEMBERS or node.type in ("self", "this"):
            return self._of_name(node, depth)
        if node.type == "unary_expression" and text(node)[0] in "+-!":
            return Reach.FIXED
        if node.type == "keyword_argument":
            return self._worst([field(node, "value")], depth)
        if node.type in COMPREHENSIONS:
            return self._worst([field(node, "body")], depth)
        return self._worst(children(node), depth)

    def _of_call(self, call: Call, depth: int) -> Reach:
        if self._encodes and re.search(self._encodes, call.name):
            return Reach.FIXED
        named = _source(call.path)
        if named == Reach.GIVEN and re.search(r"\b__(?:file__|dirname)\b", text(call.node)):
            return Reach.UNKNOWN
        # What a program waits for comes from beyond it.
        if self._code.parent(call.node).type in ("await", "await_expression"):
            named = max(named, Reach.GIVEN)
        is_own = re.fullmatch(rf"(?:{_OWN}\.)?\w+", call.path)
        returned = self._returns.get(call.name, []) if is_own else []
        callback = call.arguments[0] if call.name == "map" and call.arguments else None
        if callback and callback.type == "arrow_function":
            return self._worst([field(callback, "body")], depth)
        passed = max(named, self._worst([call.receiver, *call.arguments], depth))
        # A helper's own parameters say nothing: its arguments, here, do.
        seen = set(self._seen)
        if (inner := self._worst(returned, depth)) > Reach.GIVEN:
            return max(inner, passed)
        self._seen = seen | {each.id for each in returned}
        if self._trusts_own and re.match(_OWN, call.path) and passed < Reach.TYPED:
            return Reach.UNKNOWN
        return passed

    def _of_name(self, node: Node, depth: int) -> Reach:
        name, bindings = text(node), self._live(node)
        named = _source(name[-200:])
        is_local = node.type in _NAMES and any(each.value for each in bindings)
        if named > Reach.UNKNOWN and not is_local:
            return named
        fed = [each for scope, each in self._fed.get(name, ()) if within(node, scope)]
        found = [self._worst(fed, depth), *(self._of_binding(each, depth) for each in bindings)]
        if node.type in _MEMBERS:
            found += [Reach.UNKNOWN, self._worst(children(node)[:1], depth)]
            if name in self._constructed:
                found.append(Reach.GIVEN)
        elif re.fullmatch(_OWN, name):
            return Reach.UNKNOWN
        elif not (bindings or fed):
            # A name from nowhere is the input of a snippet or a hunk.
            known = name in self._defined or re.fullmatch(_AMBIENT, name)
            return Reach.UNKNOWN if known else Reach.GIVEN
        return max(found)

    def _live(self, use: Node) -> list[Binding]:
        """The bindings that can hold here: one that is sure to have run hides those before it."""
        bindings, scope = self._values.bindings(use), self._code.scope(use)
        repeats = any(each.type in LOOPS for each in self._code.ancestors(use))
        live: list[Binding] = []
        for each in bindings:
            if each.node.type in ASSIGNMENTS and self._code.scope(each.node) == scope:
                if each.node.end_byte > use.start_byte:
                    if not repeats and use.type in _NAMES:
                        continue
                elif each.operator in ("=", ":=") and within(use, self._block(each.node)):
                    live.clear()
            live.append(each)
        return live or bindings

    def _block(self, assignment: Node) -> Node:
        holder = self._code.parent(assignment)
        is_statement = re.search("expression_statement|_declaration", holder.type)
        return self._code.parent(holder) if is_statement else holder

    def _of_binding(self, binding: Binding, depth: int) -> Reach:
        if binding.value:
            return self._of(binding.value, depth + 1)
        if binding.operator == "in":
            return self._worst([field(binding.node, "right", "value")], depth)
        if binding.node.type in ASSIGNMENTS:
            return Reach.UNKNOWN
        function, listed = self._code.scope(binding.node), self._code.parent(binding.node)
        if listed == field(function, "receiver") or re.fullmatch(_OWN, binding.name):
            return Reach.UNKNOWN
        if self._values.is_number(binding):
            return Reach.FIXED
        if call := self._called_back_by(function):
            if re.fullmatch(_ITERATES, call.name):
                is_index = children(listed)[1:2] == [binding.node]
                return Reach.FIXED if is_index else self._worst([call.receiver], depth)
            if call.name == "then" and self._trusts_own and re.match(_OWN, text(call.node)):
                return Reach.UNKNOWN
            return max(Reach.GIVEN, self._worst([call.receiver], depth))
        return max(Reach.GIVEN, self._worst(self._passed(function, binding.node), depth))

    def _called_back_by(self, function: Node) -> Call | None:
        listed = self._code.parent(function)
        return Call.at(self._code.parent(listed)) if listed.type == "arguments" else None

    def _passed(self, function: Node, parameter: Node) -> Iterator[Node]:
        """What this file's own calls give for a parameter."""
        listed = children(self._code.parent(parameter))
        listed = [each for each in listed if not re.fullmatch(_OWN, text(each))]
        name = self._code.name_of(function)
        for call in self._code.calls if name and parameter in listed else ():
            if call.name == name and re.fullmatch(rf"(?:{_OWN}\.)?\w+", call.path):
                yield from call.arguments[listed.index(parameter) :][:1]

    @cached_property
    def _fed(self) -> dict[str, list[tuple[Node, Node]]]:
        """What gets into a name other than by plain assignment, with the scope where it does."""
        fed: dict[str, list[tuple[Node, Node]]] = defaultdict(list)
        for target, value in self._feeds():
            fed[target].append((self._code.scope(value), value))
        return fed

    def _feeds(self) -> Iterator[tuple[str, Node]]:
        for node in self._code.nodes("as_pattern"):
            yield text(field(node, "alias")), node.children[0]
        for node in self._code.nodes("named_expression"):
            yield text(field(node, "name")), node.children[-1]
        for each in self._values.assignments:
            if each.value and re.match(r"[(\[]|\w+\s*,", each.name):
                yield from ((name, each.value) for name in re.findall(r"\w+", each.name))
            elif each.value and (table := re.match(r"(\w+)\[", each.name)):
                yield table[1], each.value
        for call in self._code.calls:
            if re.fullmatch(_FILLS, call.name):
                yield from ((text(call.receiver), each) for each in call.arguments)
            for argument in call.arguments if self._code.family in ("go", "rust") else ():
                borrowed = r"&mut (\w+)" if self._code.family == "rust" else r"&(\w+)"
                if filled := re.fullmatch(borrowed, text(argument)):
                    yield filled[1], call.node

    @cached_property
    def _returns(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = defaultdict(list)
        for node in self._code.nodes("return_statement"):
            if (function := self._code.scope(node)).type in FUNCTIONS:
                found[self._code.name_of(function)] += children(node)
        return found

    @cached_property
    def _constructed(self) -> set[str]:
        """Fields that a constructor takes with no assignment in sight, as a dataclass does."""
        fields = (
            f"self.{each.name}"
            for each in self._values.assignments
            if each.type and not each.value and self._code.scope(each.node) == self._code.root
        )
        marked = map(self._code.parent, self._code.nodes("accessibility_modifier"))
        return {*fields, *(f"this.{text(field(each, 'pattern'))}" for each in marked)}

    @cached_property
    def _defined(self) -> set[str]:
        imported = " ".join(map(text, self._code.nodes(*_IMPORTS)))
        declared = map(self._code.name_of, self._code.nodes(*_DEFINITIONS))
        return {*re.findall(r"\w+", imported), *declared}


def _source(path: str) -> Reach:
    if re.search(_OUTSIDE, path):
        return Reach.OUTSIDE
    if re.search(_TYPED, path):
        return Reach.TYPED
    return Reach.GIVEN if re.search(_GIVEN, path) else Reach.UNKNOWN
