"""Writes a new collection as commented YAML."""

import json
from collections.abc import Sequence
from textwrap import indent

from think_different.locales import Language
from think_different.locales import preset_template as template
from think_different.presets.patterns import START, Role

_TURNS_PER_ROLE = 4


def as_yaml(
    purpose: str, pattern: str, roles: Sequence[Role], promise: str, language: Language = "en"
) -> str:
    hats = (indent(_hat_yaml(role, _one_line(purpose), promise, language), "  ") for role in roles)
    return template.FILE.format(
        purpose=_one_line(purpose),
        pattern=pattern,
        start=_quoted(START),
        promise=_quoted(promise),
        turns=_TURNS_PER_ROLE * len(roles),
        hats="\n".join(hats),
    )[language]


def _hat_yaml(role: Role, purpose: str, promise: str, language: Language) -> str:
    default = next(iter(role.publishes))
    events = "\n\n".join(
        template.EVENT.format(
            when=_one_line(when[language]),
            topic=topic,
            payload=template.LAST_PAYLOAD if topic == promise else template.PAYLOAD,
        )[language]
        for topic, when in role.publishes.items()
    )
    instructions = template.INSTRUCTIONS.format(
        name=_one_line(role.name), purpose=purpose, job=_one_line(role.job), events=events
    )[language]
    lines = [
        f"name: {_quoted(role.name)}",
        f"description: {_quoted(role.job)}",
        f"triggers: [{', '.join(map(_quoted, role.triggers))}]",
        f"publishes: [{', '.join(map(_quoted, role.publishes))}]",
    ]
    if len(role.publishes) > 1:
        lines.append(f"default_publishes: {_quoted(default)}  # {template.FOR_SILENCE[language]}")
    body = "\n".join([*lines, "instructions: |", indent(instructions, "  ")])
    return f"{_quoted(role.id)}:\n{indent(body, '  ')}"


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _quoted(text: str) -> str:
    return json.dumps(_one_line(text), ensure_ascii=False)
