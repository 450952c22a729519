"""Printing for commands that report, rather than run, something."""

import json

from think_different.markers import inert


def print_json(data: object) -> None:
    """One line. Where the text holds what a terminal would obey, all of it is escaped."""
    line = json.dumps(data, ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(data), flush=True)


def print_text(text: str) -> None:
    print(inert(text), flush=True)
