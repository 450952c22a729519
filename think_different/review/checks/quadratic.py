"""Work inside a loop that grows with the loop."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import (
    COMPREHENSIONS,
    FUNCTIONS,
    LOOPS,
    Call,
    Code,
    children,
    field,
    found,
    text,
    within,
)
from think_different.review.rules import Finding
from think_different.review.values import LISTS, Binding, Values, bare

_EACH = {"forEach", "map", "filter", "reduce", "flatMap", "some", "every", "for_each", "filter_map"}
_FRONT = {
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
            yield from _front(values, call)
        if call.name == "reduce" and call.arguments:
            yield from _spread(call.arguments[0])
        if call.name in _SEARCHES[code.family] and call.receiver and call.arguments:
            is_iter = call.receiver.type == "call_expression" and call.path.endswith(
                f".iter().{call.name}"
            )
            yield from _search(
                values, call.node, Call.at(call.receiver).receiver if is_iter else call.receiver
            )
        elif re.fullmatch(r"slices\.(?:Contains|Index)(?:Func)?", call.path) and call.arguments:
            yield from _search(values, call.node, call.arguments[0], is_list=True)
    for node in code.nodes("comparison_operator"):
        if text(field(node, "operators")) in ("in", "not in"):
            yield from _search(values, node, children(node)[-1])
    for node in code.nodes("delete_statement"):
        listed = field(children(node)[0], "value")
        if (
            listed
            and text(node).endswith("[0]")
            and values.kind(listed) == "list"
            and _loop(code, node)
        ):
            yield found("pop-front", node, text(listed))
    for binding in values.assignments:
        yield from _growth(values, binding)


def _loop(code: Code, node: Node) -> Node | None:
    """The nearest loop that repeats a node, unless it runs over a list that is written out."""
    for above in code.ancestors(node):
        if above.type in FUNCTIONS:
            taker = code.parent(code.parent(above))
            is_callback = taker.type == "call_expression" and Call.at(taker).name in _EACH
            return above if is_callback else None
        if above.type in LOOPS | COMPREHENSIONS:
            source = field(
                children(above)[1] if above.type in COMPREHENSIONS else above, "right", "value"
            )
            once = within(node, source) or within(node, field(above, "alternative"))
            if not once and not (source and source.type in LISTS):
                return above
    return None


def _outlives(values: Values, name: Node, loop: Node) -> bool:
    """False for a variable that each round of the loop makes anew."""
    root = re.match(r"\w*", text(name))
    own = re.findall(r"\w+", text(field(loop, "left", "pattern", "parameter", "parameters")))
    if root and root[0] in own:
        return False
    return not any(
        within(each.node, loop) and each.operator in ("=", "in") and not _reuses(each)
        for each in values.bindings(name)
    )


def _reuses(binding: Binding) -> bool:
    """A pattern for each name is slow to compile, so most are ruled out first."""
    name, value = binding.name, text(binding.value)
    return name in value and bool(re.search(rf"(?<!\w)(?<![\w)]\.){re.escape(name)}\b", value))


def _front(values: Values, call: Call) -> Iterator[Finding]:
    written = call.name + "".join(text(field(call.node, "arguments"))[:200].split())
    if not re.match(_FRONT[values.code.family], written) or call.path.startswith("sys.path"):
        return
    listed = call.receiver or (call.arguments[-1] if call.arguments else None)
    loop = _loop(values.code, call.node)
    if listed and loop and values.kind(listed) != "other" and _outlives(values, listed, loop):
        yield found("pop-front", call.node, _name(listed))


def _search(
    values: Values, node: Node, listed: Node | None, *, is_list: bool = False
) -> Iterator[Finding]:
    if listed is None or not (loop := _loop(values.code, node)):
        return
    kind, name = values.kind(listed), text(listed)
    # JavaScript has no types to say so, but only a list has these methods and a plural name.
    plural = values.code.family == "javascript" and kind is None and re.fullmatch(r"\w+[^s]s", name)
    if not (is_list or kind == "list" or plural) or not _outlives(values, listed, loop):
        return
    origins = values.origins(listed)
    written_out = all(each.type in LISTS and values.is_fixed(each) for each in origins)
    if not written_out or re.search(rf"\b{re.escape(name)}\.(?:append|push|extend)", text(loop)):
        yield found("search-in-loop", node, _name(listed))


def _spread(reducer: Node) -> Iterator[Finding]:
    """`(all, x) => [...all, x]` copies all that it has, for each item."""
    total = text(next(iter(children(field(reducer, "parameters"))), None)).partition(":")[0]
    copies = rf"(?:^\(?|return )[\[{{]\s*\.\.\.{re.escape(total)}\s*,"
    if total and re.search(copies, text(field(reducer, "body"))):
        yield found("copy-in-loop", reducer, total)


def _growth(values: Values, binding: Binding) -> Iterator[Finding]:
    target = field(binding.node, "left")
    if not target or not binding.value or binding.operator not in ("=", "+="):
        return
    if binding.operator == "=" and not _reuses(binding):
        return
    loop, family = _loop(values.code, binding.node), values.code.family
    if not loop or not _outlives(values, target, loop):
        return
    name, value = re.escape(binding.name), text(binding.value)
    parts = [text(bare(each)) for each in values.pieces(bare(binding.value)) or ()]
    joins = binding.name in parts and re.search(r"\+|format!|Sprintf|^f?[\"'`]", value)
    if (binding.operator == "=" and re.match(rf"{name} \+ \[|[\[{{].*\.\.\.{name}\b", value)) or (
        values.kind(target) == "list" and binding.operator == "=" and (joins or ".concat(" in value)
    ):
        yield found("copy-in-loop", binding.node, _name(target))
    elif values.kind(target) == "string" and (joins or binding.operator == "+="):
        # JavaScript engines mostly put the copying off, and Rust appends in place.
        if family == "javascript":
            yield found("concat-in-loop", binding.node, _name(target)).lower("low")
        elif family != "rust" or re.search(r"format!|\.clone\(\)", value):
            yield found("concat-in-loop", binding.node, _name(target))


def _name(node: Node) -> str:
    named = re.match(r"[\w.]*\w", text(node))
    return named[0] if named else "…"
