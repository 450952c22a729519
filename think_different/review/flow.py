"""Taint analysis: follows a value back through its file to the least trusted source of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import CallSite, children, field, text, within
from think_different.review.rules import Taint
from think_different.review.values import Binding, Values, unwrap

_REMOTE = (
    r"(?:^|\.)(?:req|request|Request|rfile|searchParams|localStorage|urlopen|recv\w*|FormValue)$|"
    r"^(?:(?:window|document)\.)?location$|^document\.(?:cookie|URL|referrer|.*\.value)$|^fetch$|"
    r"^(?:requests|httpx|axios|http)\.(?i:get|post)$|^self\.(?:headers|get_argument)$|"
    r"\.URL\.(?:Query|Path|RawQuery)$"
)
_ARGV = r"(?:^|[.:])(?:argv|[sS]tdin|parse_args|env::args)$|^(?:os\.Args|input|prompt|flag\.\w+)$"
# Whoever runs the program chooses these, as a caller chooses an argument.
_CALLER = (
    r"(?:^|[.:])(?:environ|[gG]etenv|process\.env|env::var|open|Open|[rR]ead_?(?:File\w*|text|bytes"
    r"|to_string)|listdir|readdir\w*|glob|fetch(?:one|all|many))$|^this\.(?:props|state)$|"
    r"^document\.(?:getElementById|querySelector)$|Redis$"
)
_SELF = r"(?:self|this|cls|super)\b"
_GLOBALS = r"[A-Z]\w*|__\w+|document|window|process|module|require|str|int|bytes"
_FIELDS = ("attribute", "member_expression", "selector_expression", "field_expression")
_MEMBERS = {*_FIELDS, *grammar.SUBSCRIPTS}
_NAMES = ("identifier", "shorthand_property_identifier")
_MUTATORS = r"(?i)append|push(?:_str)?|unshift|extend|add|insert|update|write(?:String)?"
_ITERATORS = r"map|flatMap|forEach|filter"
_DEFINITIONS = ("function_definition", "function_declaration", "function_item", "class_definition")
_MAX_DEPTH = 60
_MAX_STEPS = 2000


class TaintTracker:
    """Traces expressions to their sources. A call passes its arguments' taint on.

    A call whose name matches `sanitisers` is safe. With `trusts_own`, an object's own methods may
    be sanitisers too, so what they return is unknown.
    """

    def __init__(self, values: Values, sanitisers: str = "", *, trusts_own: bool = False) -> None:
        self._trusts_own = trusts_own
        self._values = values
        self._code = values.code
        self._sanitisers = sanitisers

    def taint(self, *nodes: Node) -> Taint:
        """Return the taint of the least trusted source that reaches any of these nodes."""
        self._seen: set[int] = set()
        self._steps = 0
        return self._worst(nodes, 0)

    def _worst(self, nodes: Iterable[Node | None], depth: int) -> Taint:
        return max((self._trace(node, depth + 1) for node in nodes if node), default=Taint.SAFE)

    def _trace(self, node: Node, depth: int) -> Taint:
        node = unwrap(node)
        has_inflow = node.type in _NAMES and text(node) in self._inflows
        if node.id in self._seen or (self._values.is_trusted(node) and not has_inflow):
            return Taint.SAFE
        self._steps += 1
        if depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return Taint.CALLER
        self._seen.add(node.id)
        if (pieces := self._values.pieces(node)) is not None:
            return self._worst(pieces, depth)
        if node.type in grammar.CALLS:
            return self._trace_call(CallSite.at(node), depth)
        if node.type in _NAMES or node.type in _MEMBERS or node.type in ("self", "this"):
            return self._trace_name(node, depth)
        if node.type == "unary_expression" and text(node)[0] in "+-!":
            return Taint.SAFE
        if node.type == "keyword_argument":
            return self._worst([field(node, "value")], depth)
        if node.type in grammar.COMPREHENSIONS:
            return self._worst([field(node, "body")], depth)
        return self._worst(children(node), depth)

    def _trace_call(self, call: CallSite, depth: int) -> Taint:
        if self._sanitisers and re.search(self._sanitisers, call.name):
            return Taint.SAFE
        by_name = _taint_of_path(call.path)
        if by_name == Taint.CALLER and re.search(r"\b__(?:file__|dirname)\b", text(call.node)):
            return Taint.UNKNOWN
        # An awaited value comes from outside the program.
        if self._code.parent(call.node).type in ("await", "await_expression"):
            by_name = max(by_name, Taint.CALLER)
        is_local_call = re.fullmatch(rf"(?:{_SELF}\.)?\w+", call.path)
        returned = self._returns.get(call.name, []) if is_local_call else []
        callback = call.arguments[0] if call.name == "map" and call.arguments else None
        if callback and callback.type == "arrow_function":
            return self._worst([field(callback, "body")], depth)
        passed = max(by_name, self._worst([call.receiver, *call.arguments], depth))
        # A helper's parameters are ignored, since this call's arguments say what they hold.
        seen = set(self._seen)
        if (inner := self._worst(returned, depth)) > Taint.CALLER:
            return max(inner, passed)
        self._seen = seen | {node.id for node in returned}
        if self._trusts_own and re.match(_SELF, call.path) and passed < Taint.COMMAND_LINE:
            return Taint.UNKNOWN
        return passed

    def _trace_name(self, node: Node, depth: int) -> Taint:
        name = text(node)
        bindings = self._reaching_bindings(node)
        by_name = _taint_of_path(name[-200:])
        is_local = node.type in _NAMES and any(binding.value for binding in bindings)
        if by_name > Taint.UNKNOWN and not is_local:
            return by_name
        inflows = [value for scope, value in self._inflows.get(name, ()) if within(node, scope)]
        taints = [self._worst(inflows, depth)]
        taints += [self._trace_binding(binding, depth) for binding in bindings]
        if node.type in _MEMBERS:
            taints += [Taint.UNKNOWN, self._worst(children(node)[:1], depth)]
            if name in self._constructor_fields:
                taints.append(Taint.CALLER)
        elif re.fullmatch(_SELF, name):
            return Taint.UNKNOWN
        elif not (bindings or inflows):
            # In a snippet or a hunk, an undefined name is an input.
            known = name in self._defined_names or re.fullmatch(_GLOBALS, name)
            return Taint.UNKNOWN if known else Taint.CALLER
        return max(taints)

    def _reaching_bindings(self, use: Node) -> list[Binding]:
        """The bindings that may hold here. One that is sure to have run hides those before it."""
        bindings = self._values.bindings(use)
        scope = self._code.scope(use)
        in_loop = self._code.enclosing(use, grammar.LOOPS)
        live: list[Binding] = []
        for binding in bindings:
            if binding.node.type in grammar.ASSIGNMENTS and self._code.scope(binding.node) == scope:
                if binding.node.end_byte > use.start_byte:
                    if not in_loop and use.type in _NAMES:
                        continue
                elif binding.operator in ("=", ":=") and within(use, self._block_of(binding.node)):
                    live.clear()
            live.append(binding)
        return live or bindings

    def _block_of(self, assignment: Node) -> Node:
        holder = self._code.parent(assignment)
        is_statement = re.search("expression_statement|_declaration", holder.type)
        return self._code.parent(holder) if is_statement else holder

    def _trace_binding(self, binding: Binding, depth: int) -> Taint:
        if binding.value:
            return self._trace(binding.value, depth + 1)
        if binding.operator == "in":
            return self._worst([field(binding.node, "right", "value")], depth)
        if binding.node.type in grammar.ASSIGNMENTS:
            return Taint.UNKNOWN
        function = self._code.scope(binding.node)
        parameters = self._code.parent(binding.node)
        if parameters == field(function, "receiver") or re.fullmatch(_SELF, binding.name):
            return Taint.UNKNOWN
        if self._values.is_number(binding):
            return Taint.SAFE
        if (holder := self._code.parent(function)).type == "arguments":
            # The function is a callback, so its parameters come from the call that takes it.
            call = CallSite.at(self._code.parent(holder))
            if re.fullmatch(_ITERATORS, call.name):
                is_index = children(parameters)[1:2] == [binding.node]
                return Taint.SAFE if is_index else self._worst([call.receiver], depth)
            if call.name == "then" and self._trusts_own and re.match(_SELF, text(call.node)):
                return Taint.UNKNOWN
            return max(Taint.CALLER, self._worst([call.receiver], depth))
        return max(Taint.CALLER, self._worst(self._arguments_for(function, binding.node), depth))

    def _arguments_for(self, function: Node, parameter: Node) -> Iterator[Node]:
        """What this file's own calls pass for a parameter."""
        parameters = children(self._code.parent(parameter))
        parameters = [node for node in parameters if not re.fullmatch(_SELF, text(node))]
        name = self._code.name_of(function)
        if not name or parameter not in parameters:
            return
        index = parameters.index(parameter)
        for call in self._code.calls:
            if call.name == name and re.fullmatch(rf"(?:{_SELF}\.)?\w+", call.path):
                yield from call.arguments[index : index + 1]

    @cached_property
    def _inflows(self) -> dict[str, list[tuple[Node, Node]]]:
        """What gets into a name other than by plain assignment, with the scope where it does."""
        inflows: dict[str, list[tuple[Node, Node]]] = defaultdict(list)
        for target, value in self._find_inflows():
            inflows[target].append((self._code.scope(value), value))
        return inflows

    def _find_inflows(self) -> Iterator[tuple[str, Node]]:
        for node in self._code.nodes("as_pattern"):
            yield text(field(node, "alias")), node.children[0]
        for node in self._code.nodes("named_expression"):
            yield text(field(node, "name")), node.children[-1]
        for binding in self._values.assignments:
            if binding.value and re.match(r"[(\[]|\w+\s*,", binding.name):
                yield from ((name, binding.value) for name in re.findall(r"\w+", binding.name))
            elif binding.value and (table := re.match(r"(\w+)\[", binding.name)):
                yield table[1], binding.value
        # A call may write to a variable that it borrows.
        borrowed = {"rust": r"&mut (\w+)", "go": r"&(\w+)"}.get(self._code.family)
        for call in self._code.calls:
            if re.fullmatch(_MUTATORS, call.name):
                yield from ((text(call.receiver), argument) for argument in call.arguments)
            for argument in call.arguments:
                if borrowed and (filled := re.fullmatch(borrowed, text(argument))):
                    yield filled[1], call.node

    @cached_property
    def _returns(self) -> dict[str, list[Node]]:
        """What each function returns, by its name."""
        returns: dict[str, list[Node]] = defaultdict(list)
        for node in self._code.nodes("return_statement"):
            if (function := self._code.scope(node)).type in grammar.FUNCTIONS:
                returns[self._code.name_of(function)] += children(node)
        return returns

    @cached_property
    def _constructor_fields(self) -> set[str]:
        """Fields that a constructor takes with no assignment in sight, as a dataclass does."""
        declared = (b for b in self._values.assignments if b.type and not b.value)
        fields = (f"self.{b.name}" for b in declared if self._code.scope(b.node) == self._code.root)
        marked = map(self._code.parent, self._code.nodes("accessibility_modifier"))
        return {*fields, *(f"this.{text(field(node, 'pattern'))}" for node in marked)}

    @cached_property
    def _defined_names(self) -> set[str]:
        imported = " ".join(map(text, self._code.nodes(*grammar.IMPORTS)))
        declared = map(self._code.name_of, self._code.nodes(*_DEFINITIONS))
        return {*re.findall(r"\w+", imported), *declared}


def _taint_of_path(path: str) -> Taint:
    if re.search(_REMOTE, path):
        return Taint.REMOTE
    if re.search(_ARGV, path):
        return Taint.COMMAND_LINE
    return Taint.CALLER if re.search(_CALLER, path) else Taint.UNKNOWN
