"""Draws what was kept and dropped, as the tree or the table that it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text as Styled

from think_different.harness.events import Step
from think_different.markers import inert
from think_different.session import readable
from think_different.text import shorten

_LONGEST_TEXT = 130
_MARKS = {True: ("✓", "green"), False: ("✗", "red"), None: ("•", "none")}


@dataclass(frozen=True, slots=True)
class Row:
    """An option. `kept` is None if code decided nothing about it."""

    label: str
    text: str
    value: str
    kept: bool | None


def of_steps(steps: Sequence[Step]) -> Iterator[RenderableType]:
    """The options at these steps' gates, and then what each gate said."""
    values = {i.label: i.value for step in steps for i in readable.items(step.text) if i.value}
    rows = {
        option.label: Row(
            option.label,
            option.text,
            values.get(option.label, "") if option.score is None else f"{option.score:g}/10",
            option.kept,
        )
        for step in steps
        for option in step.candidates
    }
    if rows:
        yield _table([*rows.values()])
    if lines := readable.gates_in_brief([step.gate or "" for step in steps]):
        yield Styled(inert("\n".join(lines)))


def of_a_reply(thinking: str) -> Iterator[RenderableType]:
    """The points that the model itself scored or rated, in a reply that follows a contract."""
    rows: dict[str, Row] = {}
    for item in readable.items(thinking):
        first = rows.get(item.label, item)
        rows[item.label] = Row(item.label, first.text, item.value or first.value, None)
    if rated := [row for row in rows.values() if row.value]:
        yield _table(rated)


def _table(rows: Sequence[Row]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    has_values = any(row.value for row in rows)
    if has_values:
        table.add_column(max_width=14)
    table.add_column(overflow="fold")
    for stem, row in _in_tree_order(rows):
        mark, colour = _MARKS[row.kept]
        name = Styled.assemble(stem, (f"{mark} {inert(readable.names(row.label))}", colour))
        gist = shorten(inert(readable.gist(row.text)), _LONGEST_TEXT)
        values = [Styled(inert(readable.names(row.value)), "bold")] if has_values else []
        table.add_row(name, *values, Styled(gist, "dim" if row.kept is False else "none"))
    return table


def _in_tree_order(rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """Each row after its parent, with the line that joins them."""
    children: dict[str, list[Row]] = {label: [] for label in ("", *(row.label for row in rows))}
    for row in rows:
        children.get(row.label.rpartition(".")[0], children[""]).append(row)

    def under(label: str, indent: str) -> Iterator[tuple[str, Row]]:
        for row in children[label]:
            joint = "└─ " if row is children[label][-1] else "├─ "
            yield indent + joint if label else "", row
            if row.label:
                yield from under(row.label, f"{indent}   " if label else "")

    return under("", "")
