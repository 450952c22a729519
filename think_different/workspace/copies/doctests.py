"""Puts the person's doctests back into a changed file, since they share it with the code."""

import ast
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import accumulate

# An example runs from its prompt to the next empty line.
_EXAMPLES = re.compile(rb"(?m)^[ \t]*+(?:[rRuU]?(?:\"\"\"|''')[ \t]*+)?>>>.*(?:\n.*\S.*)*")
_Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def examples_in(text: bytes) -> list[bytes]:
    return _EXAMPLES.findall(text)


def restored(name: str, before: bytes, after: bytes) -> bytes:
    """The changed file, with the old docstring back wherever the examples differ.

    Where no docstring can take them back, as in a text file, the whole file is as it was.
    """
    if not name.endswith(".py"):
        return after if examples_in(before) == examples_in(after) else before
    try:
        old, new = _docstrings(before), _docstrings(after)
    except (SyntaxError, ValueError):
        return before
    tested = {owner: before[span] for owner, span in old.items() if examples_in(before[span])}
    if not tested.keys() <= new.keys():
        return before
    # From the end, so that the earlier spans stay true.
    for owner in sorted(tested, key=lambda owner: -new[owner].start):
        span = new[owner]
        if examples_in(after[span]) != examples_in(tested[owner]):
            after = after[: span.start] + tested[owner] + after[span.stop :]
    return after


def _docstrings(source: bytes) -> dict[str, slice]:
    """Where each docstring stands, by its owner's dotted name."""
    starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
    # Columns are counted from after a byte order mark.
    starts[0] = len(source) - len(source.removeprefix(BOM_UTF8))
    spans = {}
    for name, owner in _owners(ast.parse(source), ""):
        if ast.get_docstring(owner) is not None:
            node = owner.body[0]
            end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
            # A property and its setter share a name.
            while name in spans:
                name += "'"
            spans[name] = slice(starts[node.lineno - 1] + node.col_offset, end)
    return spans


def _owners(node: ast.AST, name: str) -> Iterator[tuple[str, _Documented]]:
    if isinstance(node, _Documented):
        name = f"{name}.{getattr(node, 'name', '')}"
        yield name, node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _owners(child, name)
