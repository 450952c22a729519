"""Prints a command's result to standard output, with terminal control codes made harmless."""

import json
import sys

from think_different.markers import inert


def print_json(data: object) -> None:
    """Print one line of JSON. If any character is unprintable, all non-ASCII is escaped."""
    line = json.dumps(data, ensure_ascii=False)
    print(line if line.isprintable() else json.dumps(data), flush=True)


def print_text(text: str) -> None:
    print(inert(text), flush=True)


def print_markdown(text: str) -> None:
    """Draw Markdown on a terminal. A pipe gets it as it is written."""
    if not sys.stdout.isatty():
        print_text(text)
        return
    from rich.console import Console

    from think_different.hosts.terminal.markdown import render

    Console().print(render(inert(text)))
