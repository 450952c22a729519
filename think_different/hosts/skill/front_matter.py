"""Parses, writes and lints SKILL.md's front matter, in its standard and WorkBuddy variants."""

import json
import re
from typing import Any

import yaml

from think_different.errors import ThinkError
from think_different.locales import Text
from think_different.locales import skill as words

WORKBUDDY: dict[str, Any] = {
    "display_name": "换个思路",
    "display_name_en": "Think different",
    "description_zh": "按问题的形态选用九种思维范式之一。六帽会议呈现分歧所在，决定权留给你。",
    "examples_zh": ["用六顶思考帽帮我看看该不该接这个 offer", "用第一性原理重新设计注册流程"],
    "examples_en": ["Hold a six hats council on this offer", "Redo signup from first principles"],
    "author": "think-different",
    "allowed-tools": "Bash Read Write",
}

_STANDARD = {"name", "description", "license", "compatibility", "allowed-tools", "metadata"}
_LONGEST_DESCRIPTION = 1024
_QUOTED_LINE = r' *(?:[\w-]+:|(?:[\w-]+:|-) "(?:[^"\\]|\\.)*")'


def split(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter's fields and the body."""
    head, body = _parts(text)
    try:
        fields = yaml.safe_load(head)
    except yaml.YAMLError as error:
        raise ThinkError(words.BAD_FRONT_MATTER.format(cause=error)) from error
    return fields if isinstance(fields, dict) else {}, body


def join(fields: dict[str, Any], body: str) -> str:
    """Write the file. Strings are quoted and lists are blocks, as some readers need that."""

    def as_yaml(value: object) -> str:
        if isinstance(value, dict):
            return "".join(f"\n  {key}:{as_yaml(item)}" for key, item in value.items())
        if isinstance(value, list):
            return "".join(f"\n  -{as_yaml(item)}" for item in value)
        return f" {json.dumps(value, ensure_ascii=False)}"

    head = "\n".join(f"{key}:{as_yaml(value)}" for key, value in fields.items())
    return f"---\n{head}\n---\n{body}"


def lint(text: str, variant: str) -> list[Text]:
    fields, _ = split(text)
    extra = {*WORKBUDDY, "version", "description_en"} if variant == "workbuddy" else set()
    required = sorted({"name", "description"} | extra)
    problems = [words.MISSING_KEY.format(key=key) for key in required if not fields.get(key)]
    problems += [
        words.UNKNOWN_KEY.format(key=key) for key in fields if key not in _STANDARD | extra
    ]
    problems += [
        words.UNQUOTED.format(line=number)
        for number, line in enumerate(_parts(text)[0].split("\n"), 2)
        if not re.fullmatch(_QUOTED_LINE, line) or "---" in line
    ]
    if fields.get("name") != "think-different":
        problems.append(words.WRONG_NAME)
    if len(str(fields.get("description"))) > _LONGEST_DESCRIPTION:
        problems.append(words.TOO_LONG.format(limit=_LONGEST_DESCRIPTION))
    return problems


def _parts(text: str) -> tuple[str, str]:
    found = re.fullmatch(r"(?s)---\n(.*?)\n---\n(.*)", text)
    return (found[1], found[2]) if found else ("", text)
