"""What can be told about a value from its own file: is it fixed, and what kind of thing is it?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from tree_sitter import Node

from think_different.review.code import (
    BINARIES,
    CALLS,
    LOOPS,
    STRINGS,
    TERNARIES,
    Call,
    Code,
    children,
    field,
    text,
)

Kind = Literal["list", "string", "other"]

ASSIGNMENTS = (
    *("assignment", "augmented_assignment", "variable_declarator", "assignment_expression"),
    *("augmented_assignment_expression", "public_field_definition", "field_definition"),
    *("short_var_declaration", "assignment_statement", "var_spec", "const_spec"),
    *("let_declaration", "const_item", "static_item", "compound_assignment_expr"),
)
LISTS = {"list", "tuple", "array", "array_expression"}
_PARAMETER_LISTS = ("parameters", "formal_parameters", "parameter_list", "lambda_parameters")
_SEE_THROUGH = {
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
_NUMBER_TYPE = r"[:\s]*(?:u?int\d*|float\d*|number|bool(?:ean)?|[iuf](?:\d+|size))"
_LIST_TYPE = r"[:&\s]*(?:mut |readonly )?(?:(?:list|List|Sequence|Vec|Array)\b|\[|[\w.]+\[\]$)"
_STRING_TYPE = r"[:&\s]*(?:mut )?(?:str|string|String|bytes)$"
_MOST_HOPS = 6
_MOST_BINDINGS = 20


@dataclass(frozen=True, slots=True)
class Binding:
    """With no `value`, it comes from outside: a parameter, or the item of a loop."""

    node: Node
    name: str
    value: Node | None
    type: str = ""
    operator: str = "="


class Values:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.assignments = [b for node in code.nodes(*ASSIGNMENTS) for b in _assigned(node)]
        self._bound: dict[tuple[int, str], list[Binding]] = defaultdict(list)
        self._fixed: dict[int, bool] = {}
        for binding in (*self._from_outside(), *self.assignments):
            shared = "." in binding.name
            scope = code.root if shared else code.scope(binding.node)
            self._bound[scope.id, binding.name].append(binding)

    def bindings(self, node: Node) -> list[Binding]:
        """Those of a name, in the nearest scope that has any."""
        name, scope = text(node), node
        while scope.id != self.code.root.id:
            scope = self.code.scope(scope)
            if bound := self._bound.get((scope.id, name)):
                return bound[:_MOST_BINDINGS]
        return []

    def declared(self) -> Iterator[tuple[int, Binding]]:
        """Each name's first binding, with the id of its scope."""
        return ((scope, bound[0]) for (scope, _), bound in self._bound.items())

    def origins(self, node: Node) -> list[Node]:
        """The expression, or what the variable that it names was set to."""
        node = bare(node)
        return [bare(each.value) for each in self.bindings(node) if each.value] or [node]

    def is_fixed(self, node: Node, hops: int = _MOST_HOPS) -> bool:
        """True when no outside text can be in it: a constant, a number, or something escaped."""
        node = bare(node)
        if node.id not in self._fixed:
            # A variable that is built from itself adds nothing by that route.
            self._fixed[node.id] = True
            self._fixed[node.id] = hops > 0 and self._is_fixed(node, hops)
        return self._fixed[node.id]

    def _is_fixed(self, node: Node, hops: int) -> bool:
        if node.type in _LITERALS:
            return True
        if (pieces := self.pieces(node)) is not None:
            return all(self.is_fixed(each, hops - 1) for each in pieces)
        if node.type in CALLS:
            call = Call.at(node)
            repeats_marks = call.name.lower() in ("join", "repeat") and re.search(
                r"""["'`][(, ]*(?:\?|%s|\$%d|\$\$\{[^}]*\}|\$\{\})[), ]*["'`]""", text(node)
            )
            if call.name.lower() == "join" and not repeats_marks:
                parts = [*filter(None, [call.receiver]), *call.arguments][-2:]
                return all(self.is_fixed(each, hops - 1) for each in parts)
            return bool(repeats_marks or re.search(_MAKES_SAFE, call.path))
        return self._name_is_fixed(node, hops)

    def _name_is_fixed(self, node: Node, hops: int) -> bool:
        if node.type in ("subscript", "subscript_expression", "index_expression"):
            table = self.origins(children(node)[0])
            return all(t.type in ("dictionary", "object") and children(t) for t in table)
        bindings = self.bindings(node)
        if re.search(r"(?i)placeholders?$|\.length$", text(node)):
            return True
        if not bindings:
            # Capitals make no constant of Go's `user.ID` or Django's `request.GET`.
            is_field = node.type == "selector_expression" or re.search(r"\brequest\.", text(node))
            return not is_field and bool(re.search(r"(?:^|[.:])[A-Z][A-Z0-9_]+$", text(node)))
        return all(
            self.is_number(each)
            or (
                self.is_fixed(each.value, hops - 1) if each.value else each.node.type in ASSIGNMENTS
            )
            for each in bindings
        )

    def is_number(self, binding: Binding) -> bool:
        return re.fullmatch(_NUMBER_TYPE, binding.type) is not None

    def pieces(self, node: Node) -> list[Node] | None:
        """What an expression is put together from, or None if it is not of that sort."""
        if node.type == "concatenated_string" or (node.type in LISTS and children(node)):
            return children(node)
        if node.type in STRINGS:
            holes = ("interpolation", "template_substitution")
            return [each for each in node.named_children if each.type in holes]
        if node.type in BINARIES:
            parts = []
            while node.type in BINARIES and len(sides := children(node)) == 2:
                node = sides[0]
                parts.append(sides[1])
            return [node, *reversed(parts)] if parts else None
        if node.type in TERNARIES:
            sides = children(node)
            return sides[1:] if node.type == "ternary_expression" else sides[::2]
        if node.type in CALLS and (call := Call.at(node)).name in _FORMATTERS:
            own = [call.receiver] if call.receiver and call.path[:4] != "fmt." else []
            given = [field(each, "value") or each for each in call.arguments]
            if node.type == "macro_invocation":
                given = [*_macro_arguments(call), *self._captured(call)]
            return [*own, *given]
        return None

    def _captured(self, call: Call) -> Iterator[Node]:
        """Rust's `format!("{name}")` reads a variable that is no argument."""
        if call.arguments:
            names = set(re.findall(r"(?<!\{)\{([a-z_]\w*)[:}]", text(call.arguments[0])))
            scope = self.code.scope(call.node)
            for name in sorted(names):
                for binding in self._bound.get((scope.id, name), ())[:1]:
                    yield field(binding.node, "pattern") or binding.node

    def kind(self, node: Node) -> Kind | None:
        """None when nothing is known, or the bindings disagree."""
        kinds = {_kind_of(each) for each in self.bindings(bare(node)) if each.operator == "="}
        kinds.discard(None)
        return kinds.pop() if len(kinds) == 1 else None

    def _from_outside(self) -> Iterator[Binding]:
        for listed in self.code.nodes(*_PARAMETER_LISTS):
            for parameter in children(listed):
                for name in parameter_names(parameter):
                    yield Binding(parameter, name, None, text(field(parameter, "type")))
        for loop in self.code.nodes(*LOOPS, "range_clause", "for_in_clause"):
            source = field(loop, "right", "value")
            listed_out = source if source and source.type in LISTS else None
            for name in re.findall(r"\w+", text(field(loop, "left", "pattern"))):
                yield Binding(loop, name, listed_out, operator="in")


def parameter_names(parameter: Node) -> list[str]:
    if named := parameter.children_by_field_name("name"):
        return [text(each) for each in named]
    inner = field(parameter, "pattern", "left") or next(iter(children(parameter)), parameter)
    return [text(inner).lstrip("*.")]


def bare(node: Node) -> Node:
    """Without brackets, borrows and conversions."""
    while True:
        if node.type in _SEE_THROUGH and (inner := children(node)):
            node = inner[-1] if node.type == "reference_expression" else inner[0]
        elif node.type in CALLS and (call := Call.at(node)).arguments[:1] == []:
            if call.name not in _CONVERSIONS or call.receiver is None:
                return node
            node = call.receiver
        elif node.type in CALLS and call.path in ("String::from", "[]byte"):
            node = call.arguments[0]
        else:
            return node


def _macro_arguments(call: Call) -> Iterator[Node]:
    """A macro holds bare tokens, so an argument is judged by its text and its first token."""
    tokens = call.node.named_children[-1].children[1:-1]
    for is_comma, group in groupby(tokens, lambda token: token.type == ","):
        written = list(group)
        callee, opens, _ = "".join(map(text, written)).lstrip("&").partition("(")
        if not is_comma and not (opens and re.search(_MAKES_SAFE, callee)):
            yield from [token for token in written if token.is_named][:1]


def _assigned(node: Node) -> Iterator[Binding]:
    left, right = field(node, "left", "name", "pattern", "property"), field(node, "right", "value")
    names = children(left) if left and left.type == "expression_list" else [left] if left else []
    if left and left.type == "object_pattern":
        names = [field(each, "value", "left") or each for each in children(left)]
    given = children(right) if right and right.type == "expression_list" else [right]
    prefix = "this." if node.type.endswith("field_definition") else ""
    operator = text(field(node, "operator")) or "="
    for index, name in enumerate(names):
        value = given[min(index, len(given) - 1)] if given else None
        yield Binding(node, prefix + text(name), value, text(field(node, "type")), operator)


def _kind_of(binding: Binding) -> Kind | None:
    if binding.type:
        is_list, is_string = (re.match(p, binding.type) for p in (_LIST_TYPE, _STRING_TYPE))
        return "list" if is_list else "string" if is_string else "other"
    if binding.value is None:
        return None
    value, written = bare(binding.value), text(binding.value)[:200]
    if value.type in STRINGS or re.match(r"String::(?:new|with_capacity)\(", written):
        return "string"
    makes_list = r"(?:list|sorted|Array\.from|new Array|Vec::\w+)\(|vec!|(?:make\()?\[\]\w"
    if value.type in ("list", "list_comprehension", "array") or re.match(makes_list, written):
        return "list"
    other = r"(?:[\w.]+\.|new )?(?:set|frozenset|dict|deque|Set|Map|\w+(?:Set|Map|Deque|[dD]ict))\b"
    is_other = value.type in ("set", "dictionary", "integer", "number") or re.match(other, written)
    return "other" if is_other else None
