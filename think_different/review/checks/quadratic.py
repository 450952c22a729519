"""Finds loops that take quadratic time, by shifting, searching or copying a list or a string."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import (
    CallSite,
    ParsedFile,
    children,
    field,
    finding_at,
    text,
    within,
)
from think_different.review.rules import Finding
from think_different.review.values import Binding, Values, unwrap

_ITERATORS = r"forEach|map|filter|reduce|flatMap|some|every|for_each|filter_map"
_FRONT_EDITS = {
    "python": r"pop\(0\)|insert\(0,",
    "javascript": r"shift\(\)|unshift\(|splice\(0,1\)",
    "rust": r"remove\(0\)|insert\(0,",
    "go": r"append\((?:\[\][\w.*]+\{.*\},\w+\.\.\.\)|\w+\[:0\],\w+\[1:\]\.\.\.\))",
}
_SEARCHES = {
    "python": ("index", "count", "remove"),
    "javascript": ("includes", "indexOf", "find", "findIndex", "some"),
    "rust": ("contains", "position", "find", "any"),
    "go": (),
}


def check(values: Values) -> Iterator[Finding]:
    code = values.code
    for call in code.calls:
        if call.name in ("pop", "insert", "shift", "unshift", "splice", "remove", "append"):
            yield from _front_edit(values, call)
        if call.name == "reduce" and call.arguments:
            yield from _spread_in_reduce(call.arguments[0])
        if call.name in _SEARCHES[code.family] and call.receiver and call.arguments:
            is_call = call.receiver.type == "call_expression"
            is_iter = is_call and call.path.endswith(f".iter().{call.name}")
            searched = CallSite.at(call.receiver).receiver if is_iter else call.receiver
            yield from _linear_search(values, call.node, searched)
        elif re.fullmatch(r"slices\.(?:Contains|Index)(?:Func)?", call.path) and call.arguments:
            yield from _linear_search(values, call.node, call.arguments[0], is_list=True)
    for node in code.nodes("comparison_operator"):
        if text(field(node, "operators")) in ("in", "not in"):
            yield from _linear_search(values, node, children(node)[-1])
    for node in code.nodes("delete_statement"):
        target = field(children(node)[0], "value")
        is_first = text(node).endswith("[0]")
        if target and is_first and values.type_of(target) == "list" and _loop_around(code, node):
            yield finding_at("pop-front", node, text(target))
    for binding in values.assignments:
        yield from _repeated_copy(values, binding)


def _loop_around(code: ParsedFile, node: Node) -> Node | None:
    """The nearest loop that repeats a node, unless it runs over a list that is written out."""
    for outer in code.ancestors(node):
        if outer.type in grammar.FUNCTIONS:
            call = code.parent(code.parent(outer))
            callee = CallSite.at(call).name if call.type == "call_expression" else ""
            return outer if re.fullmatch(_ITERATORS, callee) else None
        if outer.type in grammar.LOOPS | grammar.COMPREHENSIONS:
            clause = children(outer)[1] if outer.type in grammar.COMPREHENSIONS else outer
            source = field(clause, "right", "value")
            once = within(node, source) or within(node, field(outer, "alternative"))
            if not once and not (source and source.type in grammar.LISTS):
                return outer
    return None


def _outlives(values: Values, name: Node, loop: Node) -> bool:
    """Whether a variable persists across a loop's iterations, and is not made anew in each."""
    root = re.match(r"\w*", text(name))
    loop_names = re.findall(r"\w+", text(field(loop, "left", "pattern", "parameter", "parameters")))
    if root and root[0] in loop_names:
        return False
    return not any(
        within(binding.node, loop) and binding.operator in ("=", "in") and not _reuses(binding)
        for binding in values.bindings(name)
    )


def _reuses(binding: Binding) -> bool:
    """Whether a variable's new value uses its old one. The `in` test is only for speed."""
    name, value = binding.name, text(binding.value)
    return name in value and bool(re.search(rf"(?<!\w)(?<![\w)]\.){re.escape(name)}\b", value))


def _front_edit(values: Values, call: CallSite) -> Iterator[Finding]:
    compact = call.name + "".join(text(field(call.node, "arguments"))[:200].split())
    if not re.match(_FRONT_EDITS[values.code.family], compact) or call.path.startswith("sys.path"):
        return
    target = call.receiver or (call.arguments[-1] if call.arguments else None)
    loop = _loop_around(values.code, call.node)
    if target and loop and values.type_of(target) != "other" and _outlives(values, target, loop):
        yield finding_at("pop-front", call.node, _leading_name(target))


def _linear_search(
    values: Values, node: Node, sequence: Node | None, *, is_list: bool = False
) -> Iterator[Finding]:
    if sequence is None or not (loop := _loop_around(values.code, node)):
        return
    value_type = values.type_of(sequence)
    name = text(sequence)
    # JavaScript has no types to say so, but only a list has these methods and a plural name.
    is_untyped = values.code.family == "javascript" and value_type is None
    plural = is_untyped and re.fullmatch(r"\w+[^s]s", name)
    if not (is_list or value_type == "list" or plural) or not _outlives(values, sequence, loop):
        return
    origins = values.origins(sequence)
    is_literal = all(o.type in grammar.LISTS and values.is_trusted(o) for o in origins)
    if not is_literal or re.search(rf"\b{re.escape(name)}\.(?:append|push|extend)", text(loop)):
        yield finding_at("search-in-loop", node, _leading_name(sequence))


def _spread_in_reduce(reducer: Node) -> Iterator[Finding]:
    """Find a reducer that copies its accumulator for each item: `(all, x) => [...all, x]`."""
    accumulator = text(next(iter(children(field(reducer, "parameters"))), None)).partition(":")[0]
    copies = rf"(?:^\(?|return )[\[{{]\s*\.\.\.{re.escape(accumulator)}\s*,"
    if accumulator and re.search(copies, text(field(reducer, "body"))):
        yield finding_at("copy-in-loop", reducer, accumulator)


def _repeated_copy(values: Values, binding: Binding) -> Iterator[Finding]:
    target = field(binding.node, "left")
    if not target or not binding.value or binding.operator not in ("=", "+="):
        return
    if binding.operator == "=" and not _reuses(binding):
        return
    loop = _loop_around(values.code, binding.node)
    if not loop or not _outlives(values, target, loop):
        return
    name, value = re.escape(binding.name), text(binding.value)
    parts = [text(unwrap(piece)) for piece in values.pieces(unwrap(binding.value)) or ()]
    joins = binding.name in parts and re.search(r"\+|format!|Sprintf|^f?[\"'`]", value)
    value_type = values.type_of(target)
    copies = re.match(rf"{name} \+ \[|[\[{{].*\.\.\.{name}\b", value)
    concatenates = value_type == "list" and (joins or ".concat(" in value)
    if binding.operator == "=" and (copies or concatenates):
        yield finding_at("copy-in-loop", binding.node, _leading_name(target))
    elif value_type == "string" and (joins or binding.operator == "+="):
        # JavaScript engines mostly put the copying off, and Rust appends in place.
        if values.code.family == "javascript":
            yield finding_at("concat-in-loop", binding.node, _leading_name(target)).lower("low")
        elif values.code.family != "rust" or re.search(r"format!|\.clone\(\)", value):
            yield finding_at("concat-in-loop", binding.node, _leading_name(target))


def _leading_name(node: Node) -> str:
    named = re.match(r"[\w.]*\w", text(node))
    return named[0] if named else "…"
