"""Tracks a file's variables: what each is bound to, its type, and whether it is trusted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import CallSite, ParsedFile, children, field, text

ValueType = Literal["list", "string", "other"]

_PARAMETER_LISTS = ("parameters", "formal_parameters", "parameter_list", "lambda_parameters")
_WRAPPERS = {
    *("parenthesized_expression", "reference_expression", "await", "await_expression"),
    *("as_expression", "non_null_expression", "try_expression", "literal_element"),
    *("interpolation", "template_substitution", "jsx_expression"),
}
_LITERALS = {
    *("integer", "float", "number", "int_literal", "float_literal", "integer_literal"),
    *("true", "false", "none", "null", "nil", "undefined", "boolean_literal", "char_literal"),
}
_CONVERSIONS = {"to_string", "to_owned", "as_str", "into", "clone", "toString", "strip", "trim"}
_FORMATTERS = {"format", "Sprintf", "Sprint", "concat"}
_MAKES_SAFE = (
    r"(?i)(?<!un)(?:escap|quot)|saniti[sz]|purify|encode_?(?:uri|text)|placeholder|"
    r"\.clean$|ident(?:ifier)?$|"
    r"(?:^|\.)(?:int|float|len|number|parseint|parsefloat|itoa|formatint|tofixed|esc)$"
)
_PLACEHOLDER = r"""["'`][(, ]*(?:\?|%s|\$%d|\$\$\{[^}]*\}|\$\{\})[), ]*["'`]"""
_NUMBER_TYPE = r"[:\s]*(?:u?int\d*|float\d*|number|bool(?:ean)?|[iuf](?:\d+|size))"
_LIST_TYPE = r"[:&\s]*(?:mut |readonly )?(?:(?:list|List|Sequence|Vec|Array)\b|\[|[\w.]+\[\]$)"
_STRING_TYPE = r"[:&\s]*(?:mut )?(?:str|string|String|bytes)$"
_MAX_HOPS = 6
_MAX_BINDINGS = 20


@dataclass(frozen=True, slots=True)
class Binding:
    """One place where a name gets a value. A parameter or a loop's item has no `value`."""

    node: Node
    name: str
    value: Node | None
    type: str = ""
    operator: str = "="


class Values:
    """A file's bindings by scope, and what they tell of an expression."""

    def __init__(self, code: ParsedFile) -> None:
        self.code = code
        nodes = code.nodes(*grammar.ASSIGNMENTS)
        self.assignments = [binding for node in nodes for binding in _bindings_in(node)]
        self._bindings: dict[tuple[int, str], list[Binding]] = defaultdict(list)
        self._trusted: dict[int, bool] = {}
        for binding in (*self._parameters_and_loop_variables(), *self.assignments):
            shared = "." in binding.name
            scope = code.root if shared else code.scope(binding.node)
            self._bindings[scope.id, binding.name].append(binding)

    def bindings(self, node: Node) -> list[Binding]:
        """The bindings of a name, in the nearest scope that has any."""
        name = text(node)
        scope = node
        while scope.id != self.code.root.id:
            scope = self.code.scope(scope)
            if bound := self._bindings.get((scope.id, name)):
                return bound[:_MAX_BINDINGS]
        return []

    def declared(self) -> Iterator[tuple[int, Binding]]:
        """Each name's first binding, with the id of its scope."""
        return ((scope, bound[0]) for (scope, _), bound in self._bindings.items())

    def origins(self, node: Node) -> list[Node]:
        """The expression, or what the variable that it names was set to."""
        node = unwrap(node)
        return [unwrap(binding.value) for binding in self.bindings(node) if binding.value] or [node]

    def is_trusted(self, node: Node, hops: int = _MAX_HOPS) -> bool:
        """True when no outside text can be in it: a constant, a number, or something escaped."""
        node = unwrap(node)
        if node.id not in self._trusted:
            # A variable that is built from itself adds nothing by that route.
            self._trusted[node.id] = True
            self._trusted[node.id] = hops > 0 and self._is_trusted(node, hops)
        return self._trusted[node.id]

    def _is_trusted(self, node: Node, hops: int) -> bool:
        if node.type in _LITERALS:
            return True
        if (pieces := self.pieces(node)) is not None:
            return all(self.is_trusted(part, hops - 1) for part in pieces)
        if node.type in grammar.CALLS:
            call = CallSite.at(node)
            joins = call.name.lower() in ("join", "repeat")
            repeats_placeholders = joins and re.search(_PLACEHOLDER, text(node))
            if call.name.lower() == "join" and not repeats_placeholders:
                parts = [*filter(None, [call.receiver]), *call.arguments][-2:]
                return all(self.is_trusted(part, hops - 1) for part in parts)
            return bool(repeats_placeholders or re.search(_MAKES_SAFE, call.path))
        return self._name_is_trusted(node, hops)

    def _name_is_trusted(self, node: Node, hops: int) -> bool:
        if node.type in grammar.SUBSCRIPTS:
            table = self.origins(children(node)[0])
            return all(t.type in ("dictionary", "object") and children(t) for t in table)
        bindings = self.bindings(node)
        if re.search(r"(?i)placeholders?$|\.length$", text(node)):
            return True
        if not bindings:
            # Capitals mean a constant, but not in Go's `user.ID` or Django's `request.GET`.
            is_field = node.type == "selector_expression" or re.search(r"\brequest\.", text(node))
            return not is_field and bool(re.search(r"(?:^|[.:])[A-Z][A-Z0-9_]+$", text(node)))
        return all(self._binding_is_trusted(binding, hops - 1) for binding in bindings)

    def _binding_is_trusted(self, binding: Binding, hops: int) -> bool:
        if self.is_number(binding):
            return True
        if binding.value:
            return self.is_trusted(binding.value, hops)
        return binding.node.type in grammar.ASSIGNMENTS

    def is_number(self, binding: Binding) -> bool:
        return re.fullmatch(_NUMBER_TYPE, binding.type) is not None

    def pieces(self, node: Node) -> list[Node] | None:
        """The parts of a string, list, operation or format call. None for any other node."""
        if node.type == "concatenated_string" or (node.type in grammar.LISTS and children(node)):
            return children(node)
        if node.type in grammar.STRINGS:
            holes = ("interpolation", "template_substitution")
            return [part for part in node.named_children if part.type in holes]
        if node.type in grammar.BINARIES:
            parts = []
            while node.type in grammar.BINARIES and len(sides := children(node)) == 2:
                node = sides[0]
                parts.append(sides[1])
            return [node, *reversed(parts)] if parts else None
        if node.type in grammar.TERNARIES:
            sides = children(node)
            return sides[1:] if node.type == "ternary_expression" else sides[::2]
        if node.type in grammar.CALLS and (call := CallSite.at(node)).name in _FORMATTERS:
            receiver = [call.receiver] if call.receiver and not call.path.startswith("fmt.") else []
            arguments = [field(part, "value") or part for part in call.arguments]
            if node.type == "macro_invocation":
                arguments = [*_macro_arguments(call), *self._captured_variables(call)]
            return [*receiver, *arguments]
        return None

    def _captured_variables(self, call: CallSite) -> Iterator[Node]:
        """The variables that Rust's `format!("{name}")` reads from inside its template."""
        if call.arguments:
            names = set(re.findall(r"(?<!\{)\{([a-z_]\w*)[:}]", text(call.arguments[0])))
            scope = self.code.scope(call.node)
            for name in sorted(names):
                if bound := self._bindings.get((scope.id, name)):
                    yield field(bound[0].node, "pattern") or bound[0].node

    def type_of(self, node: Node) -> ValueType | None:
        """None when nothing is known, or the bindings disagree."""
        types = {_type_of(b) for b in self.bindings(unwrap(node)) if b.operator == "="} - {None}
        return types.pop() if len(types) == 1 else None

    def _parameters_and_loop_variables(self) -> Iterator[Binding]:
        for parameters in self.code.nodes(*_PARAMETER_LISTS):
            for parameter in children(parameters):
                for name in parameter_names(parameter):
                    yield Binding(parameter, name, None, text(field(parameter, "type")))
        for loop in self.code.nodes(*grammar.LOOPS, "range_clause", "for_in_clause"):
            source = field(loop, "right", "value")
            literal = source if source and source.type in grammar.LISTS else None
            for name in re.findall(r"\w+", text(field(loop, "left", "pattern"))):
                yield Binding(loop, name, literal, operator="in")


def parameter_names(parameter: Node) -> list[str]:
    if named := parameter.children_by_field_name("name"):
        return [text(name) for name in named]
    inner = field(parameter, "pattern", "left") or next(iter(children(parameter)), parameter)
    return [text(inner).lstrip("*.")]


def unwrap(node: Node) -> Node:
    """The expression inside any brackets, borrows and conversions."""
    while True:
        if node.type in _WRAPPERS and (inner := children(node)):
            node = inner[-1] if node.type == "reference_expression" else inner[0]
        elif node.type in grammar.CALLS and not (call := CallSite.at(node)).arguments:
            if call.name not in _CONVERSIONS or call.receiver is None:
                return node
            node = call.receiver
        elif node.type in grammar.CALLS and call.path in ("String::from", "[]byte"):
            node = call.arguments[0]
        else:
            return node


def _macro_arguments(call: CallSite) -> Iterator[Node]:
    """The first token of each macro argument that is not a sanitiser's call."""
    tokens = call.node.named_children[-1].children[1:-1]
    for is_comma, group in groupby(tokens, lambda token: token.type == ","):
        argument = list(group)
        callee, opens, _ = "".join(map(text, argument)).lstrip("&").partition("(")
        if not is_comma and not (opens and re.search(_MAKES_SAFE, callee)):
            yield from [token for token in argument if token.is_named][:1]


def _bindings_in(node: Node) -> Iterator[Binding]:
    left, right = field(node, "left", "name", "pattern", "property"), field(node, "right", "value")
    if left is None:
        return
    names = children(left) if left.type == "expression_list" else [left]
    if left.type == "object_pattern":
        names = [field(entry, "value", "left") or entry for entry in children(left)]
    values = children(right) if right and right.type == "expression_list" else [right]
    prefix = "this." if node.type.endswith("field_definition") else ""
    operator = text(field(node, "operator")) or "="
    for index, name in enumerate(names):
        value = values[min(index, len(values) - 1)] if values else None
        yield Binding(node, prefix + text(name), value, text(field(node, "type")), operator)


def _type_of(binding: Binding) -> ValueType | None:
    if binding.type:
        if re.match(_LIST_TYPE, binding.type):
            return "list"
        return "string" if re.match(_STRING_TYPE, binding.type) else "other"
    if binding.value is None:
        return None
    value = unwrap(binding.value)
    value_text = text(binding.value)[:200]
    if value.type in grammar.STRINGS or re.match(r"String::(?:new|with_capacity)\(", value_text):
        return "string"
    makes_list = r"(?:list|sorted|Array\.from|new Array|Vec::\w+)\(|vec!|(?:make\()?\[\]\w"
    if value.type in ("list", "list_comprehension", "array") or re.match(makes_list, value_text):
        return "list"
    other = r"(?:[\w.]+\.|new )?(?:set|frozenset|dict|deque|Set|Map|\w+(?:Set|Map|Deque|[dD]ict))\b"
    if value.type in ("set", "dictionary", "integer", "number") or re.match(other, value_text):
        return "other"
    return None
