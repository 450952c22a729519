"""Prints answers side by side, as many across as the terminal has room for."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as Plain

from think_different.evals.compare import Column
from think_different.hosts.terminal.markdown import render
from think_different.locales import Language
from think_different.markers import inert

_COLUMN_WIDTH = 36


def side_by_side(columns: Sequence[Column], language: Language) -> None:
    console = Console()
    across = max(console.width // _COLUMN_WIDTH, 1) if console.is_terminal else 1
    for start in range(0, len(columns), across):
        row = columns[start : start + across]
        table = Table(box=box.ROUNDED, expand=True, show_footer=True, footer_style="dim")
        for column in row:
            header = inert(column.name)
            footer = inert("\n".join(filter(None, (column.result.error, column.price[language]))))
            table.add_column(Plain(header), Plain(footer), ratio=1, overflow="fold")
        table.add_row(*(render(inert(column.result.answer)) for column in row))
        console.print(table)
