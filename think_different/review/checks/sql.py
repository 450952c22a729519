"""Values that are spliced into SQL, each judged by where it comes from and where it lands."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import (
    BINARIES,
    STRINGS,
    Call,
    children,
    field,
    found,
    text,
    within,
)
from think_different.review.flow import Flow
from think_different.review.rules import Finding, Reach
from think_different.review.values import Values, bare

_SQL = (
    r"""(?is)[\W_]{0,12}(?:[rfb]{1,2}#*["'\s]+)?(?:select\s.{0,600}?\sfrom\s|insert\s+(?:or\s\w+\s)?"""
    r"into\s|update\s.{1,80}?\sset\s|delete\s+from\s|(?:drop|alter|truncate)\s+table\s|"
    r"with\s\w+\sas\s*\()"
)
# Prose such as "Select a file from the list" is written in neither capitals nor all lower case.
_PROSE = r"\W*[rfb]?\W*[A-Z][a-z]|(?s:.)*\bfrom (?:the|a|an|this|your)\b"
_RUNS_SQL = r"(?i)^(?:execute\w*|exec(?:context)?|query\w*|raw|prepare|\$\w+unsafe)$"
_MAY_RUN_SQL = rf"{_RUNS_SQL}|^(?:all|get|run|each|select|text|fetch\w*|read_sql\w*|sql|\w*one)$"
_QUOTES_NAMES = r"wrap$|columni[sz]e|(?:quote|escape|format)_?(?:id|table|column|constraint|schema)"
_ENCODES = rf"(?i)^_*(?:{_QUOTES_NAMES}|wrap|bind|literal|param(?:eter(?:i[sz]e)?)?$|add_?param)"
_MOST_HOLES = 50
_HOLE = "\0"
_FORMAT_MARK = r"%(?:\(\w+\))?[sdvrq]|\{[\w.:!?]*\}"
_IN_QUOTES = r"^[^']*(?:'[^']*'[^']*)*'[^']*\0"
_AS_VALUE = r"""(?i)(?:[=<>]|\b(?:like|limit|offset|in|values\s*\())[\s(]*\0|["`]\0["`]"""


def check(values: Values) -> Iterator[Finding]:
    flow, wary = Flow(values, _ENCODES, trusts_own=True), Flow(values, _ENCODES)
    for node, spliced in _statements(values):
        holes = list(_holes(values, spliced))
        # A builder's methods make names and clauses. Where a value belongs, none is trusted.
        names = [
            each
            for each in holes[:_MOST_HOLES]
            if not re.search(_AS_VALUE, _shape(values, spliced, [each]))
        ]
        reaches = [(flow if each in names else wary).reach(each) for each in holes]
        reach = max(reaches, default=Reach.FIXED)
        worst = [hole for hole, each in zip(holes, reaches, strict=True) if each == reach]
        shape = _shape(values, spliced, worst)
        # What stands between quotes is data, wherever it was read from.
        is_data = re.search(_IN_QUOTES, shape)
        finding = found("sql-injection", node, reach=reach)
        if reach == Reach.UNKNOWN and is_data:
            finding = found("sql-injection", node, reach=Reach.GIVEN)
        is_value = is_data or re.search(_AS_VALUE, shape)
        is_fragment = reach == Reach.GIVEN and not is_value and _is_builder(values, holes, worst)
        if is_fragment and not _is_run(values, node):
            finding = finding.lower("medium", "builder")
        yield finding


def _statements(values: Values) -> Iterator[tuple[Node, Node]]:
    """Each place that builds SQL, with the expression that it builds."""
    code = values.code
    for node in code.nodes(*STRINGS):
        written, whole = text(node), _built_from(values, node)
        onward = text(whole)[text(whole).find(written) :] + " "
        if not re.match(_SQL, onward) or _is_tagged(values, node):
            continue
        if re.match(_PROSE, written) and not _is_run_as_sql(values, whole):
            continue
        if not values.is_fixed(whole) and not _is_message(values, whole):
            yield whole, whole
    for each in values.assignments:
        target = field(each.node, "left")
        grows = each.operator == "+=" or text(each.value).startswith(f"{each.name} +")
        if grows and target and each.value and _holds_sql(values, target):
            added = values.pieces(bare(each.value)) or [each.value]
            if any(text(p) != each.name and not values.is_fixed(p) for p in added):
                yield each.node, each.value
    for call in code.calls:
        template = call.receiver if call.name == "format" else next(iter(call.arguments), None)
        is_named = template and template.type == "identifier" and call.name in ("format", "Sprintf")
        if is_named and template and _holds_sql(values, template):
            yield call.node, call.node


def _holes(values: Values, node: Node) -> Iterator[Node]:
    pieces = values.pieces(node := bare(node))
    if pieces is None:
        yield node
    for each in pieces or ():
        yield from _holes(values, each)


def _shape(values: Values, node: Node, marked: list[Node]) -> str:
    """The statement as the database would see it, with a mark for each of some holes."""
    node = bare(node)
    pieces = values.pieces(node)
    if pieces is None:
        return _HOLE if node in marked else "x"
    if node.type in STRINGS and node.type != "concatenated_string":
        inner = [each for each in node.named_children if not each.type.endswith(("start", "end"))]
        parts = (_shape(values, p, marked) if p in pieces else text(p) for p in inner)
        return "".join(parts).replace("\\", "")
    is_format = "call" in node.type or node.type == "macro_invocation"
    if not pieces or not (is_format or text(field(node, "operator")) == "%"):
        return "".join(_shape(values, each, marked) for each in pieces)
    template = _shape(values, values.origins(pieces[0])[0], marked)
    given = [p for each in pieces[1:] for p in (children(each) if each.type == "tuple" else [each])]
    fills = [_shape(values, each, marked) for each in given]
    marks = re.findall(_FORMAT_MARK, template)
    # Where marks are filled by name, any value may be in any of them.
    if len(marks) != len(fills) or any(re.match(r"%\(|\{\w", each) for each in marks):
        fills = [_HOLE if _HOLE in "".join(fills) else "x"] * len(marks)
    return re.sub(_FORMAT_MARK, lambda _: fills.pop(0), template)


def _is_builder(values: Values, holes: list[Node], given: list[Node]) -> bool:
    """A statement that is made partly of an object's own names, or in a file that quotes names."""
    if any(re.match(rf"(?i)_*(?:{_QUOTES_NAMES})", call.name) for call in values.code.calls):
        return True
    origins = (text(o) for each in holes if each not in given for o in values.origins(each))
    return any(re.search(r"\b(?:this|self|cls)\.", each) for each in origins)


def _is_run(values: Values, node: Node) -> bool:
    code = values.code
    held = {each.name for each in values.assignments if within(node, each.node)}
    scope = code.scope(node)
    return any(
        within(node, each) or text(bare(each)) in held
        for call in code.calls
        if within(call.node, scope) and re.search(_MAY_RUN_SQL, call.name)
        for each in call.arguments[:2]
    )


def _holds_sql(values: Values, name: Node) -> bool:
    starts = (text(each) for each in values.origins(name))
    return any(re.match(_SQL, each + " ") and not re.match(_PROSE, each) for each in starts)


def _built_from(values: Values, node: Node) -> Node:
    """The whole expression that a string is joined or formatted into."""
    code = values.code
    while True:
        parent = code.parent(node)
        above = code.parent(parent)
        if parent.type in ("concatenated_string", "parenthesized_expression") or (
            parent.type in BINARIES and text(field(parent, "operator")) in ("+", "%")
        ):
            node = parent
        elif above.type in ("call", "call_expression", "macro_invocation") and (
            values.pieces(above) is not None or bare(above).id == bare(node).id
        ):
            node = above
        else:
            return node


def _is_tagged(values: Values, node: Node) -> bool:
    """A tagged template, such as sql`…`, binds its values."""
    return node.type == "template_string" and values.code.parent(node).type == "call_expression"


def _taken_by(values: Values, node: Node) -> str:
    listed = values.code.parent(node)
    is_argument = listed.type in ("argument_list", "arguments")
    return Call.at(values.code.parent(listed)).name if is_argument else ""


def _is_run_as_sql(values: Values, node: Node) -> bool:
    return re.search(_RUNS_SQL, _taken_by(values, node)) is not None


def _is_message(values: Values, node: Node) -> bool:
    says = r"(?i)print|^(?:log|debug|info|warn(?:ing)?)f?$|error|exception"
    return re.search(says, _taken_by(values, node)) is not None
