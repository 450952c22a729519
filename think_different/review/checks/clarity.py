"""Code that is hard to read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import (
    BINARIES,
    FUNCTIONS,
    IFS,
    LOOPS,
    SWITCHES,
    TERNARIES,
    Code,
    field,
    found,
)
from think_different.review.rules import Finding
from think_different.review.values import Values

MOST_NESTING = 4
MOST_DECISIONS_A_LINE = 5
_LOOK_ALIKES = str.maketrans("1I0Oаеорсх", "llooaeopcx", "_")
_NESTS = IFS | LOOPS | SWITCHES


def check(values: Values) -> Iterator[Finding]:
    yield from _nesting(values.code)
    yield from _density(values.code)
    yield from _names(values)


def _nesting(code: Code) -> Iterator[Finding]:
    depths: dict[int, int] = {}
    deepest: dict[int, Node] = {}
    for node in code.nodes(*_NESTS):
        parent = code.parent(node)
        is_else_if = node.type in IFS and (
            parent.type in IFS or (parent.type == "else_clause" and code.family != "python")
        )
        outer = next((a for a in code.ancestors(node) if a.type in _NESTS | FUNCTIONS), code.root)
        depths[node.id] = depth = depths.get(outer.id, 0) + (not is_else_if)
        if depth > MOST_NESTING:
            scope = code.scope(node).id
            if depth > depths[deepest.setdefault(scope, node).id]:
                deepest[scope] = node
    for node in deepest.values():
        yield found("deep-nesting", node, str(depths[node.id]))


def _density(code: Code) -> Iterator[Finding]:
    decisions = Counter(
        node.start_point[0] + 1
        for node in code.nodes(*TERNARIES, *_NESTS, "for_in_clause", "if_clause", "lambda")
    )
    for node in code.nodes(*BINARIES):
        operator = field(node, "operator")
        if operator and operator.type in ("and", "or", "&&", "||"):
            decisions[operator.start_point[0] + 1] += 1
    for line, count in decisions.items():
        if count > MOST_DECISIONS_A_LINE:
            yield Finding("dense-line", line, line, str(count))


def _names(values: Values) -> Iterator[Finding]:
    """Names in one scope that differ only in underscores, in look-alike letters, or by a swap."""
    seen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for scope, binding in values.declared():
        name = binding.name
        if not re.fullmatch(r"[^\W_]\w*(?<!_)", name) or (name[0].isupper() and name not in "IO"):
            continue
        rivals = seen[scope, "".join(sorted(name.translate(_LOOK_ALIKES).lower()))]
        if name not in rivals and len(rivals) < 10:
            if twin := next((each for each in rivals if _confusable(each, name)), None):
                line = binding.node.start_point[0] + 1
                yield Finding("confusable-names", line, line, f"{twin[:40]}, {name[:40]}")
            rivals.append(name)


def _confusable(first: str, second: str) -> bool:
    a, b = (name.translate(_LOOK_ALIKES).lower() for name in (first, second))
    differ = [index for index, pair in enumerate(zip(a, b, strict=True)) if pair[0] != pair[1]]
    return not differ or (len(a) > 5 and len(differ) == 2 and differ[1] == differ[0] + 1)
