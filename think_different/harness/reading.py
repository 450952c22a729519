"""Parses a reply into the items or the value that its step expects, and reports ambiguities.

Each line is visited a fixed number of times, so parsing takes linear time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.harness import blocks
from think_different.harness.blocks import HALF_WIDTH, ParsedBlock, labels_in
from think_different.harness.expected import (
    Custom,
    Expected,
    Field,
    FieldValue,
    Items,
    Value,
    label_key,
)
from think_different.harness.observations import QUOTE_PREFIX, mask_quotes

_SELF_CORRECTION = (
    r"(?i)(?:^|[.!?。] ?)\W{0,6}(?:correction|actually|wait[,:]|on (?:reflection|second)|"
    r"scratch that|(?:edit|update)\W{0,3}:|更正|纠正|其实|等等)"
)
_LABEL = r"\**\[[\w.]{1,40}\]\**"
_QUOTES_ABOVE_A_LABEL = rf"(?m)((?:^[^\w\n]{{0,4}}{QUOTE_PREFIX}[^\n]{{1,400}}\n){{1,8}})({_LABEL})"
_MAX_QUOTE_LENGTH = 200
_MAX_PROBLEMS = 12


@dataclass(frozen=True, slots=True)
class Item:
    """One labelled entry of a reply. `value` is None when it could not be parsed."""

    label: str
    text: str
    value: FieldValue | None = None

    @property
    def score(self) -> float | None:
        return self.value if isinstance(self.value, float) else None


@dataclass(frozen=True, slots=True)
class Reading:
    """A parsed reply. `prose` is the text outside the items, and `unclear` lists the problems."""

    items: tuple[Item, ...] = ()
    value: FieldValue | None = None
    prose: str = ""
    aside: str = ""
    unclear: tuple[str, ...] = ()

    @property
    def score(self) -> float | None:
        return self.value if isinstance(self.value, float) else None

    @property
    def by_label(self) -> dict[str, Item]:
        return {item.label: item for item in self.items}


def read(expected: Expected, replies: Sequence[str], task: str = "", seen: str = "") -> Reading:
    """Read a reply, and its repair if there was one. `seen` is the prompt's material."""
    if isinstance(expected, Custom):
        return Reading(unclear=tuple(filter(None, [expected.fault(replies[-1])])))
    replies, unmask = mask_quotes(replies)
    if isinstance(expected, Value):
        return _read_value(expected, replies[-1], task)
    replies = [*map(_with_labels_first, replies)]
    parsed = _read_items(expected, replies[0], task, seen)
    if len(replies) > 1:
        parsed = _merge_repair(expected, parsed, _read_items(expected, replies[1], task, seen))
    items = tuple(replace(item, text=unmask(item.text)) for item in parsed.items)
    unclear = tuple(map(unmask, parsed.unclear))
    return Reading(items, prose=unmask(parsed.prose), aside=unmask(parsed.aside), unclear=unclear)


def _with_labels_first(reply: str) -> str:
    """Move a label above the quotes that introduce it, so that they are part of its entry.

    They are its own if they open a paragraph, or if the reply's first label has some too.
    """
    first_label = re.search(rf"(?m)^{_LABEL}", reply)
    first_match = re.search(_QUOTES_ABOVE_A_LABEL, reply)
    is_the_layout = first_label and first_match and first_match.start(2) == first_label.start()

    def moved(match: re.Match[str]) -> str:
        opens_a_paragraph = reply.endswith("\n\n", 0, match.start())
        return f"{match[2]} {match[1]}" if is_the_layout or opens_a_paragraph else match[0]

    return re.sub(_QUOTES_ABOVE_A_LABEL, moved, reply)


def _read_value(expected: Value, reply: str, task: str) -> Reading:
    block = next(blocks.split_blocks(reply, {}, None, task, fences=False))
    entry = blocks.parse_block(block, expected.field)
    disputed = _disputes([entry], {"": Item("", "", entry.value)}, expected.field, {})
    if entry.value is not None and not disputed:
        return Reading(value=entry.value)
    problem = f"It has no single line that is exactly `{expected.shape}`, with one value."
    return Reading(unclear=(problem,))


def _merge_repair(expected: Items, first: Reading, repair: Reading) -> Reading:
    """Take the texts from the first reply, and the values from its repair."""
    items = {item.label: item for item in first.items}
    for new in repair.items:
        old = items.get(new.label, new)
        value = old.value if new.value is None else new.value
        items[new.label] = Item(new.label, old.text or new.text, value)
    merged = replace(first, items=tuple(items.values()), aside=first.aside or repair.aside)
    missing = _missing(expected, merged.items)
    missing_in_repair = _missing(expected, repair.items)
    remaining = [problem for problem in repair.unclear if problem not in missing_in_repair]
    return replace(merged, unclear=(*missing, *remaining))


def _read_items(expected: Items, reply: str, task: str, seen: str) -> Reading:
    names = (*expected.labels, *expected.spare)
    field = expected.field
    labels = {label_key(label): label for label in (*names, expected.aside) if label}
    opening, *labelled = blocks.split_blocks(reply, labels, field, task)
    if not labelled:
        # If all labels are inside a code fence, parse the fence's contents.
        opening, *labelled = blocks.split_blocks(reply, labels, field, task, fences=False)
    entries = [blocks.parse_block(block, field) for block in labelled if block.label in names]
    asides = [block for block in labelled if block.label == expected.aside]
    strays = [block for block in labelled if block.label not in (*names, expected.aside)]
    disputes = _disputes(entries, _items_by_label(entries), field, labels) if field else {}
    closing = _pop_closing_remarks(entries)
    items = _items_by_label(entries)

    task_lines = set(task.splitlines())
    unquoted = "\n".join(line for line in reply.splitlines() if line not in task_lines)
    unquoted = unquoted.translate(HALF_WIDTH)
    unknown = {block.label for block in strays if f"[{block.label}]" not in seen}
    mentions = {label: line for line in unquoted.splitlines() for label in labels_in(line, labels)}
    unlisted = sorted(mentions.keys() - {*items, expected.aside})
    unclear = [f"[{label}] is not one of the labels." for label in sorted(unknown)]
    unclear += [f"It names {label}, but gives it no entry." for label in unlisted]
    if field and any(blocks.find_cells(opening, field)):
        unclear.append(f"It has a {field.name} that belongs to no label.")
    if not items and not _says_none(expected, unquoted):
        unclear.append("It has no labelled entry.")
    unclear += [f"This may change a value: {line}" for line in dict.fromkeys(disputes.values())]
    items |= {label: replace(items[label], value=None) for label in disputes}
    items |= {label: Item(label, mentions[label]) for label in unlisted}
    all_items = tuple(items.values())
    prose = ["\n".join(block.lines) for block in (opening, *strays)]
    return Reading(
        all_items,
        prose=_join_paragraphs(prose + closing),
        aside=_join_paragraphs(["\n".join(block.lines) for block in asides]),
        unclear=(*_missing(expected, all_items), *unclear)[:_MAX_PROBLEMS],
    )


def _disputes(
    entries: Sequence[ParsedBlock], items: dict[str, Item], field: Field, labels: dict[str, str]
) -> dict[str, str]:
    """Find the labels whose value a later line puts in doubt, with that line.

    A line that names no label is about its own entry, or about them all if it closes the reply.
    """
    disputes: dict[str, str] = {}
    for entry in entries:
        # If the value came first, what follows is the entry's own text, not a remark on the value.
        is_remark = bool(entry.text)
        closes = is_remark and entry is entries[-1]
        later = "\n".join([entry.rest, *entry.after]) if entry.has_cell else ""
        for line in filter(None, later.translate(HALF_WIDTH).splitlines()):
            about = labels_in(line, labels) & items.keys()
            if not about:
                about = set(items) if closes else {entry.label}
            hinted = field.hints(line, is_remark) - {items[label].value for label in about}
            if hinted or re.search(_SELF_CORRECTION, line):
                disputes |= dict.fromkeys(about, line[:_MAX_QUOTE_LENGTH])
    return disputes


def _items_by_label(entries: Sequence[ParsedBlock]) -> dict[str, Item]:
    """Join the entries of each label, as when prose comes first and a list of values last."""
    by_label: dict[str, list[ParsedBlock]] = {}
    for entry in entries:
        by_label.setdefault(entry.label, []).append(entry)
    items = {}
    for label, parts in by_label.items():
        values = {part.value for part in parts if part.has_cell}
        texts = [("\n".join(filter(None, (p.title, p.text, p.rest))), *p.after) for p in parts]
        text = _join_paragraphs([paragraph for paragraphs in texts for paragraph in paragraphs])
        items[label] = Item(label, text, values.pop() if len(values) == 1 else None)
    return items


def _missing(expected: Items, items: Sequence[Item]) -> list[str]:
    """Describe the required labels and values that the items lack."""
    present = {item.label for item in items}
    absent = [f"[{x}] is missing." for x in expected.labels if expected.every and x not in present]
    if expected.field is None:
        return absent
    unrated = f"has no single {expected.field.name}, with nothing else in its field."
    return absent + [f"[{item.label}] {unrated}" for item in items if item.value is None]


def _pop_closing_remarks(entries: Sequence[ParsedBlock]) -> list[str]:
    """Remove the reply's closing paragraphs from the last entry, since they may be about others.

    It keeps as many as another entry has, so a layout with the text under the value loses none.
    """
    if not entries:
        return []
    *earlier, last = entries
    at_least = 0 if (last.text + last.rest).strip() else 1
    kept = max([at_least, *(len(entry.after) for entry in earlier)])
    while last.after[kept:] and re.match(rf"\W{{0,9}}{QUOTE_PREFIX}", last.after[kept]):
        kept += 1
    closing, last.after = last.after[kept:], last.after[:kept]
    return closing


def _says_none(expected: Items, reply: str) -> bool:
    """Whether the reply ends by saying that it has no items at all, not just under one heading."""
    lines = [line.strip() for line in reply.splitlines() if line.strip()]
    if not lines:
        return False
    above = lines[-2] if len(lines) > 1 else ""
    phrase = "|".join(expected.none)
    pattern = rf"(?i)(?:^[^\w+•-]{{0,9}}|[.!。] ?\**)(?:{phrase})(?: (?:were )?found)?\W{{0,9}}$"
    is_heading = above.endswith(":") or re.fullmatch(r".{0,60}[^.!?。)`|]", above)
    has_verdict = expected.field and any(map(expected.field.hints, reply.splitlines()))
    ends_with_phrase = phrase and re.search(pattern, lines[-1][-_MAX_QUOTE_LENGTH:])
    return bool(ends_with_phrase and not is_heading and not has_verdict)


def _join_paragraphs(parts: Sequence[str]) -> str:
    bare = (part.strip("|｜ \t\n") for part in parts)
    return "\n\n".join(dict.fromkeys(filter(None, bare)))
