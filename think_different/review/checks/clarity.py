"""Finds code that is hard to read: deep nesting, dense lines and confusable names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import ParsedFile, field, finding_at
from think_different.review.rules import Finding
from think_different.review.values import Values

MAX_NESTING = 4
MAX_DECISIONS_A_LINE = 5
_LOOK_ALIKES = str.maketrans("1I0Oаеорсх", "llooaeopcx", "_")
_NESTING = grammar.IFS | grammar.LOOPS | grammar.SWITCHES


def check(values: Values) -> Iterator[Finding]:
    yield from _deep_nesting(values.code)
    yield from _dense_lines(values.code)
    yield from _confusable_names(values)


def _deep_nesting(code: ParsedFile) -> Iterator[Finding]:
    depths: dict[int, int] = {}
    deepest: dict[int, Node] = {}
    for node in code.nodes(*_NESTING):
        parent = code.parent(node)
        is_else_if = node.type in grammar.IFS and (
            parent.type in grammar.IFS or (parent.type == "else_clause" and code.family != "python")
        )
        outer = code.enclosing(node, _NESTING | grammar.FUNCTIONS) or code.root
        depths[node.id] = depth = depths.get(outer.id, 0) + (0 if is_else_if else 1)
        if depth > MAX_NESTING:
            scope = code.scope(node).id
            if depth > depths[deepest.setdefault(scope, node).id]:
                deepest[scope] = node
    for node in deepest.values():
        yield finding_at("deep-nesting", node, str(depths[node.id]))


def _dense_lines(code: ParsedFile) -> Iterator[Finding]:
    branches = code.nodes(*grammar.TERNARIES, *_NESTING, "for_in_clause", "if_clause", "lambda")
    decisions = Counter(node.start_point[0] + 1 for node in branches)
    for node in code.nodes(*grammar.BINARIES):
        operator = field(node, "operator")
        if operator and operator.type in ("and", "or", "&&", "||"):
            decisions[operator.start_point[0] + 1] += 1
    for line, count in decisions.items():
        if count > MAX_DECISIONS_A_LINE:
            yield Finding("dense-line", line, line, str(count))


def _confusable_names(values: Values) -> Iterator[Finding]:
    """Names in one scope that differ only in underscores, in look-alike letters, or by a swap."""
    seen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for scope, binding in values.declared():
        name = binding.name
        if not re.fullmatch(r"[^\W_]\w*(?<!_)", name) or (name[0].isupper() and name not in "IO"):
            continue
        anagrams = seen[scope, "".join(sorted(name.translate(_LOOK_ALIKES).lower()))]
        if name not in anagrams and len(anagrams) < 10:
            if similar := next((other for other in anagrams if _are_confusable(other, name)), None):
                line = binding.node.start_point[0] + 1
                yield Finding("confusable-names", line, line, f"{similar[:40]}, {name[:40]}")
            anagrams.append(name)


def _are_confusable(first: str, second: str) -> bool:
    a, b = (name.translate(_LOOK_ALIKES).lower() for name in (first, second))
    differ = [index for index, pair in enumerate(zip(a, b, strict=True)) if pair[0] != pair[1]]
    return not differ or (len(a) > 5 and len(differ) == 2 and differ[1] == differ[0] + 1)
