"""Reads what a step expects from its reply. A reply with no single reading is called unclear.

Each line is visited a fixed number of times, so the work grows as the text does.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from think_different.harness.blocks import FOLD, Entry, blocks_of, cells_of, entry_of, labels_in
from think_different.harness.expected import (
    Custom,
    Expected,
    Field,
    FieldValue,
    Items,
    Value,
    label_key,
)
from think_different.harness.observations import LEAD, masked

_SECOND_THOUGHTS = (
    r"(?i)(?:^|[.!?。] ?)\W{0,6}(?:correction|actually|wait[,:]|on (?:reflection|second)|"
    r"scratch that|(?:edit|update)\W{0,3}:|更正|纠正|其实|等等)"
)
_LONGEST_QUOTE = 200
_MOST_COMPLAINTS = 12


@dataclass(frozen=True, slots=True)
class Item:
    """`value` is None when it could not be read."""

    label: str
    text: str
    value: FieldValue | None = None

    @property
    def score(self) -> float | None:
        return self.value if isinstance(self.value, float) else None


@dataclass(frozen=True, slots=True)
class Reading:
    """`prose` is all that stands outside the items. `unclear` is empty when all was read."""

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
    replies, show = masked(replies)
    found = _read(expected, replies, task, seen)
    items = tuple(replace(item, text=show(item.text)) for item in found.items)
    unclear = tuple(map(show, found.unclear))
    return Reading(items, found.value, show(found.prose), show(found.aside), unclear)


def _read(expected: Value | Items, replies: Sequence[str], task: str, seen: str) -> Reading:
    match expected:
        case Value():
            block = next(blocks_of(replies[-1], {}, None, task, fences=False))
            entry = entry_of(block, expected.field)
            disputed = _disputes([entry], {"": Item("", "", entry.value)}, expected.field, {})
            value = None if disputed else entry.value
            unclear = f"It has no single line that is exactly `{expected.shape}`, with one value."
            return Reading(value=value, unclear=(unclear,) if value is None else ())
        case Items():
            first, *repairs = (_read_items(expected, each, task, seen) for each in replies)
            return _mended(expected, first, repairs[0]) if repairs else first


def _mended(expected: Items, first: Reading, repair: Reading) -> Reading:
    """Take the texts from the first reply, and the values from its repair."""
    items = {item.label: item for item in first.items}
    for new in repair.items:
        old = items.get(new.label, new)
        value = old.value if new.value is None else new.value
        items[new.label] = Item(new.label, old.text or new.text, value)
    mended = replace(first, items=tuple(items.values()), aside=first.aside or repair.aside)
    missing = _missing(expected, mended.items)
    unsettled = [each for each in repair.unclear if each not in _missing(expected, repair.items)]
    return replace(mended, unclear=(*missing, *unsettled))


def _read_items(expected: Items, reply: str, task: str, seen: str) -> Reading:
    names, rated = (*expected.labels, *expected.spare), expected.field
    labels = {label_key(each): each for each in (*names, expected.aside) if each}
    opening, *blocks = blocks_of(reply, labels, rated, task)
    if not blocks:
        # With no label outside it, a fence is only dress.
        opening, *blocks = blocks_of(reply, labels, rated, task, fences=False)
    entries = [entry_of(block, rated) for block in blocks if block.label in names]
    asides = [block for block in blocks if block.label == expected.aside]
    strays = [block for block in blocks if block.label not in (*names, expected.aside)]
    disputes = _disputes(entries, _joined(entries), rated, labels) if rated else {}
    closing = _take_closing_remarks(entries)
    items = _joined(entries)

    quoted = set(task.splitlines())
    own = "\n".join(line for line in reply.splitlines() if line not in quoted).translate(FOLD)
    unknown = {block.label for block in strays if f"[{block.label}]" not in seen}
    mentions = {label: line for line in own.splitlines() for label in labels_in(line, labels)}
    unlisted = sorted(mentions.keys() - {*items, expected.aside})
    unclear = [f"[{label}] is not one of the labels." for label in sorted(unknown)]
    unclear += [f"It names {label}, but gives it no entry." for label in unlisted]
    if rated and any(cells_of(opening, rated)):
        unclear.append(f"It has a {rated.name} that belongs to no label.")
    if not items and not _says_none(expected, own):
        unclear.append("It has no labelled entry.")
    unclear += [f"This may change a value: {line}" for line in dict.fromkeys(disputes.values())]
    items |= {label: replace(items[label], value=None) for label in disputes}
    items |= {label: Item(label, mentions[label]) for label in unlisted}
    found = tuple(items.values())
    return Reading(
        found,
        prose=_text([*("\n".join(block.lines) for block in (opening, *strays)), *closing]),
        aside=_text(["\n".join(block.lines) for block in asides]),
        unclear=(*_missing(expected, found), *unclear)[:_MOST_COMPLAINTS],
    )


def _disputes(
    entries: Sequence[Entry], items: dict[str, Item], rated: Field, labels: dict[str, str]
) -> dict[str, str]:
    """Find the labels whose value a later line puts in doubt, with that line.

    A line that names no label is about its own entry, or about them all if it closes the reply.
    """
    disputes: dict[str, str] = {}
    for entry in entries:
        # Under a value that came first stands the entry's own text, and not a remark on it.
        is_remark = bool(entry.text)
        closes = is_remark and entry is entries[-1]
        later = "\n".join([entry.rest, *entry.after]) if entry.has_cell else ""
        for line in filter(None, later.translate(FOLD).splitlines()):
            about = labels_in(line, labels) & items.keys() or {
                *(items if closes else [entry.label])
            }
            hinted = rated.hints(line, is_remark) - {items[label].value for label in about}
            if hinted or re.search(_SECOND_THOUGHTS, line):
                disputes |= dict.fromkeys(about, line[:_LONGEST_QUOTE])
    return disputes


def _joined(entries: Sequence[Entry]) -> dict[str, Item]:
    """Join the entries of each label, as when prose comes first and a list of values last."""
    by_label: dict[str, list[Entry]] = {}
    for entry in entries:
        by_label.setdefault(entry.label, []).append(entry)
    items = {}
    for label, parts in by_label.items():
        values = {part.value for part in parts if part.has_cell}
        texts = [("\n".join(filter(None, (p.title, p.text, p.rest))), *p.after) for p in parts]
        text = _text([paragraph for each in texts for paragraph in each])
        items[label] = Item(label, text, values.pop() if len(values) == 1 else None)
    return items


def _missing(expected: Items, items: Sequence[Item]) -> list[str]:
    found = {item.label for item in items}
    absent = [f"[{x}] is missing." for x in expected.labels if expected.every and x not in found]
    if expected.field is None:
        return absent
    unrated = f"has no single {expected.field.name}, with nothing else in its field."
    return absent + [f"[{item.label}] {unrated}" for item in items if item.value is None]


def _take_closing_remarks(entries: Sequence[Entry]) -> list[str]:
    """Take from the last entry the paragraphs that close the reply: they may speak of a rival.

    It keeps as many as another entry has, so a layout with the text under the value loses none.
    """
    if not entries:
        return []
    *earlier, last = entries
    own = max([not (last.text + last.rest).strip(), *(len(each.after) for each in earlier)])
    while last.after[own:] and re.match(rf"\W{{0,9}}{LEAD}", last.after[own]):
        own += 1
    closing, last.after = last.after[own:], last.after[:own]
    return closing


def _says_none(expected: Items, reply: str) -> bool:
    """Whether the reply ends by saying so of the whole, and not under one of its headings."""
    *_, above, last = ["", "", *(line.strip() for line in reply.splitlines() if line.strip())]
    phrase = "|".join(expected.none)
    pattern = rf"(?i)(?:^[^\w+•-]{{0,9}}|[.!。] ?\**)(?:{phrase})(?: (?:were )?found)?\W{{0,9}}$"
    is_heading = above.endswith(":") or re.fullmatch(r".{0,60}[^.!?。)`|]", above)
    has_verdict = expected.field and any(map(expected.field.hints, reply.splitlines()))
    says_so = phrase and re.search(pattern, last[-_LONGEST_QUOTE:])
    return bool(says_so and not is_heading and not has_verdict)


def _text(parts: Sequence[str]) -> str:
    bare = (part.strip("|｜ \t\n") for part in parts)
    return "\n\n".join(dict.fromkeys(filter(None, bare)))
