"""Splits a reply into labelled blocks, and parses the field in each, such as `Score: 9/10`.

A cell is the span of text that holds a field. A value is never pieced together from several.
"""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from think_different.harness.expected import Field, FieldValue, label_key

# Maps one character to one, so that positions in the translated line match the original's.
HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
HALF_WIDTH |= str.maketrans("【】\u3000\xa0\t", "[]   ")
_LINE_PREFIX = r"[^\w\[]{0,16}+(?:\d{1,2}[.)、|] ?[^\w\[]{0,8}+|_{1,2}(?=[\[A-Z]))?"
_BRACKETED = r"\[([\w.#*\\ -]{1,30})\](?!\(http)"
_BARE_LABEL = (
    r"([A-Za-z]{1,20}(?:[\\_ #-]{0,3}[A-Z\d]{1,2}(?:\.\d)?)?)"
    r"(?=[*_` ]{0,4}(?:[:|(—–]|- |\. |$)|\*\*)"
)
_LABEL = rf"{_LINE_PREFIX}(?:{_BRACKETED}|\[?{_BARE_LABEL})"
_ITEM_LIKE = r"[A-Za-z]+[\\_ #]+\w{1,2}(?:\.\d)?"
_SYMBOLS = r"\u2190-\u2bff\ufe0f\U0001f300-\U0001faff"
_DECORATION = "*_`$\"'“”[] "
_SEPARATORS = "|｜:：—–-,，;； \t\r\n"
_MAX_CELL_LENGTH = 200


@dataclass(slots=True)
class ReplyBlock:
    """The lines of a reply from one label to the next, and the heading above that label."""

    label: str
    title: str = ""
    lines: list[str] = dataclasses.field(default_factory=list)
    # The lines that can hold no value: code, quotations and blanks.
    skipped: set[int] = dataclasses.field(default_factory=set)


@dataclass(slots=True)
class ParsedBlock:
    """A block's text and value. `rest` ends the value's paragraph, and `after` holds later ones."""

    label: str
    text: str
    value: FieldValue | None
    after: list[str]
    has_cell: bool = False
    rest: str = ""
    title: str = ""


class FieldCell(NamedTuple):
    """A field's position in a block, and the text of its value."""

    line: int
    start: int
    end: int
    text: str


def split_blocks(
    reply: str, labels: dict[str, str], field: Field | None, task: str, fences: bool = True
) -> Iterator[ReplyBlock]:
    """Cut a reply at its labels. The first block, which has no label, is what precedes them."""
    block = ReplyBlock("")
    task_lines = set(task.splitlines())
    in_code = False
    for raw_line in reply.splitlines():
        if is_fence := raw_line.lstrip().startswith(("```", "~~~")):
            in_code = fences and not in_code
        if in_code or is_fence or raw_line in task_lines or not raw_line.strip():
            block.skipped.add(len(block.lines))
            if fences or not is_fence:
                block.lines.append(raw_line)
            continue
        for line in _split_items(raw_line, labels, field):
            match = re.match(_LABEL, line.translate(HALF_WIDTH))
            raw_label = (match[1] or match[2]) if match else ""
            label = labels.get(label_key(raw_label))
            if match and labels and (label or (match[1] and re.fullmatch(_ITEM_LIKE, raw_label))):
                title = _pop_title(block)
                yield block
                block = ReplyBlock(label or raw_label, title)
                line = _after_label(line, match)
            block.lines.append(line)
    yield block


def _pop_title(block: ReplyBlock) -> str:
    """Remove and return the heading that ends a block, since it belongs to the next label."""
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


def _split_items(line: str, labels: dict[str, str], field: Field | None) -> list[str]:
    """Split a line that holds several items, at each label that follows a field."""
    if field is None:
        return [line]
    pattern = rf"(?i)(?:{field.name}|{field.other_names})[* ]{{0,3}}:[^|\[]{{1,30}}(?={_BRACKETED})"
    matches = re.finditer(pattern, line.translate(HALF_WIDTH))
    cuts = [0, *(match.end() for match in matches if label_key(match[1]) in labels), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]


def find_cells(block: ReplyBlock, field: Field) -> Iterator[FieldCell]:
    """Find each `Name: value` in a block. A longer name, such as "relevance score:", is prose."""
    name = rf"(?:(?:overall|final|total) |总体?|综合|最终)?(?:{field.name}|{field.other_names})"
    named = rf"[*_` ]{{0,6}}{name}[*_` ]{{0,4}}[:=]"
    opening = rf"^{_LINE_PREFIX}|[|.,;!?。—–{_SYMBOLS}]| - |(?= \*\*)"
    pattern = rf"(?i)[(\[]{named}([^|()\]]{{0,99}})[)\]]|(?:{opening}){named}([^|]*)"
    for n, line in enumerate(block.lines):
        if n in block.skipped:
            continue
        for match in re.finditer(pattern, line.translate(HALF_WIDTH)):
            start = match.start() + match[0].startswith((".", "!", "?", "。"))
            yield FieldCell(n, start, match.end(), match[1] or match[2] or "")


def _unnamed_cells(block: ReplyBlock, field: Field) -> Iterator[FieldCell]:
    """Find a value that stands alone on the label's line: in a table's cell, or in brackets."""
    if not block.label or not (line := block.lines[0].translate(HALF_WIDTH)):
        return
    for match in re.finditer(r"(?:^|\|)([^|]*)|", line):
        if _parse(field, match[1] or "") is not None and not match[1].strip(_DECORATION).isdigit():
            yield FieldCell(0, match.start(), match.end(), match[1])
    for match in re.finditer(r"^\(([^()]*)\)|\(([^()]*/10)\)[*. ]{0,4}$", line):
        if _parse(field, cell := match[1] or match[2] or "") is not None:
            yield FieldCell(0, match.start(), match.end(), cell)


def _parse(field: Field, cell: str) -> FieldValue | None:
    if len(cell) > _MAX_CELL_LENGTH:
        return None
    bare = re.sub(rf"^[{_SYMBOLS}{re.escape(_DECORATION)}]+|\\[()]", "", cell)
    bare = re.sub(rf"[{_SYMBOLS}{re.escape(_DECORATION)}.,;。]+$", "", bare)
    return field.parse(" ".join(bare.replace("*", "").casefold().split()))


def parse_block(block: ReplyBlock, field: Field | None) -> ParsedBlock:
    """Separate a block's text from its value, which is in its last cell."""
    cells = (list(find_cells(block, field)) or list(_unnamed_cells(block, field))) if field else []
    if not (field and cells):
        first, *after = _paragraphs(block.lines)
        return ParsedBlock(block.label, first, None, after, title=block.title)
    *earlier, (n, start, end, cell_text) = cells
    before = "\n".join([*block.lines[:n], block.lines[n][:start]]).rstrip(_SEPARATORS)
    line_end = block.lines[n][end:].lstrip(f"*{_SEPARATORS}")
    rest, *after = _paragraphs([line_end, *block.lines[n + 1 :]])
    # An earlier `kind: StatefulSet` is text, but an earlier cell with a valid value is a conflict.
    parts = (part for cell in earlier for part in [cell.text, *cell.text.split()])
    is_ambiguous = any(_parse(field, part) is not None for part in parts)
    value = None if is_ambiguous else _parse(field, cell_text)
    # An unread field may hold a reason, such as a condition, which later steps should see.
    unparsed = block.lines[n][start:end].strip(_SEPARATORS) if value is None else ""
    text = "\n".join(filter(None, [before, unparsed]))
    return ParsedBlock(block.label, text, value, after, True, rest, block.title)


def labels_in(text: str, labels: dict[str, str]) -> set[str]:
    matches = re.findall(rf"{_BRACKETED}|(?a:\b([A-Za-z]{{1,20}}\\?_\w{{1,2}}(?:\.\d)?)\b)", text)
    return {labels[key] for groups in matches if (key := label_key("".join(groups))) in labels}


def _paragraphs(lines: Sequence[str]) -> list[str]:
    """Split at blank lines, but not inside a code fence. The first paragraph may be empty."""
    groups: list[list[str]] = [[]]
    in_code = False
    for line in lines:
        in_code ^= line.lstrip().startswith("```")
        if line.strip() or in_code:
            groups[-1].append(line)
        elif groups[-1] or len(groups) == 1:
            groups.append([])
    first, *others = ("\n".join(group) for group in groups)
    return [first, *filter(None, others)]
