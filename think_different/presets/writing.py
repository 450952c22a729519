"""Writes a new collection as commented YAML."""

import json
from collections.abc import Sequence
from textwrap import indent

from think_different.presets.patterns import START, Role

_TURNS_A_ROLE = 4
_PAYLOAD = "what the next hat needs to know"
_LAST_PAYLOAD = "the whole answer for the user, or nothing if it is already written out"


def as_yaml(purpose: str, pattern: str, roles: Sequence[Role], promise: str) -> str:
    hats = "\n".join(indent(_hat(role, _line(purpose), promise), "  ") for role in roles)
    return f"""\
# {_line(purpose)}
#
# Pattern: {pattern}. The line above is what `/think list` shows.
# After an edit, run `think-different preset check` on this file.

event_loop:
  starting_event: {_quoted(START)}  # the task arrives as this event
  completion_promise: {_quoted(promise)}  # publishing it ends the run
  max_iterations: {_TURNS_A_ROLE * len(roles)}  # a run that takes more turns stops as partial

hats:
{hats}"""


def _hat(role: Role, purpose: str, promise: str) -> str:
    default = next(iter(role.publishes))
    events = "\n\n".join(
        f'When {_line(when)}:\n<event topic="{topic}">'
        f"{_LAST_PAYLOAD if topic == promise else _PAYLOAD}</event>"
        for topic, when in role.publishes.items()
    )
    instructions = f"""\
You are the {_line(role.name)}, in a team with this purpose: {purpose}

## Steps
1. Read the task, the latest work of the others, and the event that reached you.
2. {_line(role.job)}
3. Check what you wrote against the task, and publish.

## Event format
{events}

## Don't
- Don't do another role's part.
- Don't invent facts: say what is unknown.
"""
    lines = [
        f"name: {_quoted(role.name)}",
        f"description: {_quoted(role.job)}",
        f"triggers: [{', '.join(map(_quoted, role.triggers))}]",
        f"publishes: [{', '.join(map(_quoted, role.publishes))}]",
    ]
    if len(role.publishes) > 1:
        lines.append(f"default_publishes: {_quoted(default)}  # for a reply with no event tag")
    body = "\n".join([*lines, "instructions: |", indent(instructions, "  ")])
    return f"{_quoted(role.id)}:\n{indent(body, '  ')}"


def _line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _quoted(text: str) -> str:
    return json.dumps(_line(text), ensure_ascii=False)
