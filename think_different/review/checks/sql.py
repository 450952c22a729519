"""Finds values spliced into SQL, and rates each by its taint and its place in the statement."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import CallSite, children, field, finding_at, text, within
from think_different.review.flow import TaintTracker
from think_different.review.rules import Finding, Taint
from think_different.review.values import Values, unwrap

_SQL = (
    r"""(?is)[\W_]{0,12}(?:[rfb]{1,2}#*["'\s]+)?(?:select\s.{0,600}?\sfrom\s|insert\s+(?:or\s\w+\s)?"""
    r"into\s|update\s.{1,80}?\sset\s|delete\s+from\s|(?:drop|alter|truncate)\s+table\s|"
    r"with\s\w+\sas\s*\()"
)
# Prose such as "Select a file from the list" is written in neither capitals nor all lower case.
_PROSE = r"\W*[rfb]?\W*[A-Z][a-z]|(?s:.)*\bfrom (?:the|a|an|this|your)\b"
_RUNS_SQL = r"(?i)^(?:execute\w*|exec(?:context)?|query\w*|raw|prepare|\$\w+unsafe)$"
_MAY_RUN_SQL = rf"{_RUNS_SQL}|^(?:all|get|run|each|select|text|fetch\w*|read_sql\w*|sql|\w*one)$"
_LOGS = r"(?i)print|^(?:log|debug|info|warn(?:ing)?)f?$|error|exception"
_QUOTES_NAMES = r"wrap$|columni[sz]e|(?:quote|escape|format)_?(?:id|table|column|constraint|schema)"
_SANITISERS = rf"(?i)^_*(?:{_QUOTES_NAMES}|wrap|bind|literal|param(?:eter(?:i[sz]e)?)?$|add_?param)"
_GROUPS = ("concatenated_string", "parenthesized_expression")
_MAX_HOLES = 50
_HOLE = "\0"
_FORMAT_MARK = r"%(?:\(\w+\))?[sdvrq]|\{[\w.:!?]*\}"
_IN_QUOTES = r"^[^']*(?:'[^']*'[^']*)*'[^']*\0"
_AS_VALUE = r"""(?i)(?:[=<>]|\b(?:like|limit|offset|in|values\s*\())[\s(]*\0|["`]\0["`]"""


def check(values: Values) -> Iterator[Finding]:
    lenient = TaintTracker(values, _SANITISERS, trusts_own=True)
    strict = TaintTracker(values, _SANITISERS)
    for node, expression in _statements(values):
        holes = list(_holes(values, expression))
        # A builder's methods make names and clauses. Where a value belongs, none is trusted.
        names = [
            hole
            for hole in holes[:_MAX_HOLES]
            if not re.search(_AS_VALUE, _render(values, expression, [hole]))
        ]
        taints = [(lenient if hole in names else strict).taint(hole) for hole in holes]
        taint = max(taints, default=Taint.SAFE)
        worst = [hole for hole, level in zip(holes, taints, strict=True) if level == taint]
        statement = _render(values, expression, worst)
        # What stands between quotes is data, wherever it was read from.
        is_quoted = re.search(_IN_QUOTES, statement)
        if taint == Taint.UNKNOWN and is_quoted:
            taint = Taint.CALLER
        finding = finding_at("sql-injection", node, taint=taint)
        is_value = is_quoted or re.search(_AS_VALUE, statement)
        is_fragment = taint == Taint.CALLER and not is_value and _is_builder(values, holes, worst)
        if is_fragment and not _is_executed(values, node):
            finding = finding.lower("medium", "builder")
        yield finding


def _statements(values: Values) -> Iterator[tuple[Node, Node]]:
    """Each place that builds SQL, with the expression that it builds."""
    code = values.code
    for node in code.nodes(*grammar.STRINGS):
        string = text(node)
        whole = _whole_expression(values, node)
        from_string = text(whole)[text(whole).find(string) :] + " "
        if not re.match(_SQL, from_string) or _is_tagged(values, node):
            continue
        if re.match(_PROSE, string) and not re.search(_RUNS_SQL, _callee_name(values, whole)):
            continue
        if not values.is_trusted(whole) and not re.search(_LOGS, _callee_name(values, whole)):
            yield whole, whole
    for binding in values.assignments:
        target = field(binding.node, "left")
        grows = binding.operator == "+=" or text(binding.value).startswith(f"{binding.name} +")
        if grows and target and binding.value and _holds_sql(values, target):
            added = values.pieces(unwrap(binding.value)) or [binding.value]
            if any(text(p) != binding.name and not values.is_trusted(p) for p in added):
                yield binding.node, binding.value
    for call in code.calls:
        template = call.receiver if call.name == "format" else next(iter(call.arguments), None)
        variable = template if template and template.type == "identifier" else None
        if variable and call.name in ("format", "Sprintf") and _holds_sql(values, variable):
            yield call.node, call.node


def _holes(values: Values, node: Node) -> Iterator[Node]:
    """The expressions that are spliced into a statement."""
    pieces = values.pieces(node := unwrap(node))
    if pieces is None:
        yield node
    for piece in pieces or ():
        yield from _holes(values, piece)


def _render(values: Values, node: Node, marked: list[Node]) -> str:
    """The statement as the database would see it, with `_HOLE` for each marked expression."""
    node = unwrap(node)
    pieces = values.pieces(node)
    if pieces is None:
        return _HOLE if node in marked else "x"
    if node.type in grammar.STRINGS and node.type != "concatenated_string":
        inner = [part for part in node.named_children if not part.type.endswith(("start", "end"))]
        parts = (_render(values, p, marked) if p in pieces else text(p) for p in inner)
        return "".join(parts).replace("\\", "")
    is_format = "call" in node.type or node.type == "macro_invocation"
    if not pieces or not (is_format or text(field(node, "operator")) == "%"):
        return "".join(_render(values, piece, marked) for piece in pieces)
    template = _render(values, values.origins(pieces[0])[0], marked)
    groups = (children(piece) if piece.type == "tuple" else [piece] for piece in pieces[1:])
    fills = [_render(values, piece, marked) for group in groups for piece in group]
    marks = re.findall(_FORMAT_MARK, template)
    # Where marks are filled by name, any value may be in any of them.
    if len(marks) != len(fills) or any(re.match(r"%\(|\{\w", mark) for mark in marks):
        fills = [_HOLE if _HOLE in "".join(fills) else "x"] * len(marks)
    return re.sub(_FORMAT_MARK, lambda _: fills.pop(0), template)


def _is_builder(values: Values, holes: list[Node], tainted: list[Node]) -> bool:
    """Whether it is a query builder's: it uses an object's fields, or its file quotes names."""
    if any(re.match(rf"(?i)_*(?:{_QUOTES_NAMES})", call.name) for call in values.code.calls):
        return True
    origins = (origin for hole in holes if hole not in tainted for origin in values.origins(hole))
    return any(re.search(r"\b(?:this|self|cls)\.", text(origin)) for origin in origins)


def _is_executed(values: Values, node: Node) -> bool:
    code = values.code
    variables = {binding.name for binding in values.assignments if within(node, binding.node)}
    scope = code.scope(node)
    return any(
        within(node, argument) or text(unwrap(argument)) in variables
        for call in code.calls
        if within(call.node, scope) and re.search(_MAY_RUN_SQL, call.name)
        for argument in call.arguments[:2]
    )


def _holds_sql(values: Values, name: Node) -> bool:
    starts = (text(start) for start in values.origins(name))
    return any(re.match(_SQL, start + " ") and not re.match(_PROSE, start) for start in starts)


def _whole_expression(values: Values, node: Node) -> Node:
    """The whole expression that a string is joined or formatted into."""
    code = values.code
    while True:
        parent = code.parent(node)
        above = code.parent(parent)
        operator = text(field(parent, "operator")) if parent.type in grammar.BINARIES else ""
        is_call = above.type in ("call", "call_expression", "macro_invocation")
        if parent.type in _GROUPS or operator in ("+", "%"):
            node = parent
        elif is_call and (values.pieces(above) is not None or unwrap(above).id == unwrap(node).id):
            node = above
        else:
            return node


def _is_tagged(values: Values, node: Node) -> bool:
    """Whether it is a tagged template, such as sql`…`, which binds its values safely."""
    return node.type == "template_string" and values.code.parent(node).type == "call_expression"


def _callee_name(values: Values, node: Node) -> str:
    """The name of the call that takes this node as an argument, or ""."""
    parent = values.code.parent(node)
    is_argument = parent.type in ("argument_list", "arguments")
    return CallSite.at(values.code.parent(parent)).name if is_argument else ""
