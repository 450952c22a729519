"""Prints a command's result to standard output, with terminal control codes made harmless."""

import json

from think_different.markers import inert


def print_json(data: object) -> None:
    """Print one line of JSON. If any character is unprintable, all non-ASCII is escaped."""
    line = json.dumps(data, ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(data), flush=True)


def print_text(text: str) -> None:
    print(inert(text), flush=True)
