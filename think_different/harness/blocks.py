"""Cuts a reply into blocks, each from one label to the next, and finds a block's one value.

A block has a value only when one cell holds it, whole.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from think_different.harness.expected import Field, FieldValue, label_key

# One character for one, so that a place in the folded line is the same place in the original.
FOLD = {c: c - 0xFEE0 for c in range(0xFF01, 0xFF5F)} | str.maketrans("【】\u3000\xa0\t", "[]   ")
_LEAD = r"[^\w\[]{0,16}+(?:\d{1,2}[.)、|] ?[^\w\[]{0,8}+|_{1,2}(?=[\[A-Z]))?"
_BRACKETED = r"\[([\w.#*\\ -]{1,30})\](?!\(http)"
_BARE = (
    r"([A-Za-z]{1,20}(?:[\\_ #-]{0,3}[A-Z\d]{1,2}(?:\.\d)?)?)"
    r"(?=[*_` ]{0,4}(?:[:|(—–]|- |\. |$)|\*\*)"
)
_ITEM_LIKE = r"[A-Za-z]+[\\_ #]+\w{1,2}(?:\.\d)?"
_SYMBOLS = r"\u2190-\u2bff\ufe0f\U0001f300-\U0001faff"
_DRESS = "*_`$\"'“”[] "
_EDGES = "|｜:：—–-,，;； \t\r\n"
_LONGEST_CELL = 200


@dataclass(slots=True)
class Block:
    label: str
    title: str = ""
    lines: list[str] = field(default_factory=list)
    # The lines that can hold no value: code, quotations and blanks.
    skipped: set[int] = field(default_factory=set)


@dataclass(slots=True)
class Entry:
    """A block, parted. `rest` follows the value in its paragraph, and `after` holds later ones."""

    label: str
    text: str
    value: FieldValue | None
    after: list[str]
    has_cell: bool = False
    rest: str = ""
    title: str = ""


def blocks_of(
    reply: str, labels: dict[str, str], rated: Field | None, task: str, fences: bool = True
) -> Iterator[Block]:
    """Cut a reply at its labels. The first block, which has no label, is what precedes them."""
    block, quoted, in_code = Block(""), set(task.splitlines()), False
    for whole in reply.splitlines():
        if is_fence := whole.lstrip().startswith(("```", "~~~")):
            in_code = fences and not in_code
        if in_code or is_fence or whole in quoted or not whole.strip():
            block.skipped.add(len(block.lines))
            block.lines += [whole] * (fences or not is_fence)
            continue
        for line in _one_item_a_line(whole, labels, rated):
            found = re.match(rf"{_LEAD}(?:{_BRACKETED}|\[?{_BARE})", line.translate(FOLD))
            written = (found[1] or found[2]) if found else ""
            label = labels.get(label_key(written))
            if found and labels and (label or (found[1] and re.fullmatch(_ITEM_LIKE, written))):
                title = _take_title(block)
                yield block
                block, line = Block(label or written, title), _after_label(line, found)
            block.lines.append(line)
    yield block


def _take_title(block: Block) -> str:
    """Take the heading that ends a block, which belongs to the label under it."""
    last = next((n for n in reversed(range(len(block.lines))) if block.lines[n].strip()), 0)
    line = block.lines[last].strip() if block.lines and (last or not block.label) else ""
    if last in block.skipped or not re.fullmatch(r"#+ [^:：/]+|\*\*[^*:：/]+\*\*", line):
        return ""
    block.lines[last] = ""
    return line.strip("#* ")


def _after_label(line: str, label: re.Match[str]) -> str:
    """Drop the label, and the closing half of the emphasis that opened before it."""
    rest = line[label.end() :]
    for mark in re.findall(r"\*\*|[*_`](?! )", label[0][: label.start(label.lastindex or 0)]):
        rest = rest.replace(mark, "", 1)
    return re.sub(r"^\.?[:： ]*(?:[-—–] )?", "", rest)


def _one_item_a_line(line: str, labels: dict[str, str], rated: Field | None) -> list[str]:
    if rated is None:
        return [line]
    pattern = rf"(?i)(?:{rated.name}|{rated.other_names})[* ]{{0,3}}:[^|\[]{{1,30}}(?={_BRACKETED})"
    found = re.finditer(pattern, line.translate(FOLD))
    cuts = [0, *(each.end() for each in found if label_key(each[1]) in labels), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]


def cells_of(block: Block, rated: Field) -> Iterator[tuple[int, int, int, str]]:
    """Find each `Name: cell`, as its line, start, end and content. "relevance score:" is prose."""
    name = rf"(?:(?:overall|final|total) |总体?|综合|最终)?(?:{rated.name}|{rated.other_names})"
    named = rf"[*_` ]{{0,6}}{name}[*_` ]{{0,4}}[:=]"
    opening = rf"^{_LEAD}|[|.,;!?。—–{_SYMBOLS}]| - |(?= \*\*)"
    pattern = rf"(?i)[(\[]{named}([^|()\]]{{0,99}})[)\]]|(?:{opening}){named}([^|]*)"
    for n, line in enumerate(block.lines):
        for found in () if n in block.skipped else re.finditer(pattern, line.translate(FOLD)):
            start = found.start() + found[0].startswith((".", "!", "?", "。"))
            yield n, start, found.end(), found[1] or found[2] or ""


def _unnamed_cells(block: Block, rated: Field) -> Iterator[tuple[int, int, int, str]]:
    """Find a value that stands alone on the label's line: in a table's cell, or in brackets."""
    line = block.lines[0].translate(FOLD) if block.label else ""
    for found in re.finditer(r"(?:^|\|)([^|]*)|", line) if line else ():
        if _parse(rated, found[1] or "") is not None and not found[1].strip(_DRESS).isdigit():
            yield 0, found.start(), found.end(), found[1]
    for found in re.finditer(r"^\(([^()]*)\)|\(([^()]*/10)\)[*. ]{0,4}$", line):
        if _parse(rated, cell := found[1] or found[2] or "") is not None:
            yield 0, found.start(), found.end(), cell


def _parse(rated: Field, cell: str) -> FieldValue | None:
    if len(cell) > _LONGEST_CELL:
        return None
    bare = re.sub(rf"^[{_SYMBOLS}{re.escape(_DRESS)}]+|\\[()]", "", cell)
    bare = re.sub(rf"[{_SYMBOLS}{re.escape(_DRESS)}.,;。]+$", "", bare)
    return rated.parse(" ".join(bare.replace("*", "").casefold().split()))


def entry_of(block: Block, rated: Field | None) -> Entry:
    cells = (list(cells_of(block, rated)) or list(_unnamed_cells(block, rated))) if rated else []
    if not (rated and cells):
        first, *after = _paragraphs(block.lines)
        return Entry(block.label, first, None, after, title=block.title)
    *earlier, (n, start, end, cell) = cells
    value = _parse(rated, cell)
    before = "\n".join([*block.lines[:n], block.lines[n][:start]]).rstrip(_EDGES)
    rest, *after = _paragraphs([block.lines[n][end:].lstrip(f"*{_EDGES}"), *block.lines[n + 1 :]])
    # `kind: StatefulSet` is text, but an earlier cell with a value in it is a rival.
    rivals = any(_parse(rated, word) is not None for *_, c in earlier for word in [c, *c.split()])
    if rivals:
        value = None
    # An unread field may hold a reason, such as a condition, which later steps should see.
    unread = block.lines[n][start:end].strip(_EDGES) if value is None else ""
    text = "\n".join(filter(None, [before, unread]))
    return Entry(block.label, text, value, after, True, rest, block.title)


def labels_in(text: str, labels: dict[str, str]) -> set[str]:
    written = re.findall(rf"{_BRACKETED}|(?a:\b([A-Za-z]{{1,20}}\\?_\w{{1,2}}(?:\.\d)?)\b)", text)
    return {labels[key] for each in written if (key := label_key("".join(each))) in labels}


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """Split at blank lines, but not inside a code fence. The first paragraph may be empty."""
    groups: list[list[str]] = [[]]
    in_code = False
    for line in lines:
        in_code ^= line.lstrip().startswith("```")
        if line.strip() or in_code:
            groups[-1].append(line)
        elif groups[-1] or not groups[1:]:
            groups.append([])
    first, *others = ("\n".join(group) for group in groups)
    return [first, *filter(None, others)]
