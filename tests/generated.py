"""Text that derives from the code. Run this module to rewrite it."""

import re
from pathlib import Path

from tests import reference
from think_different import paradigms
from think_different.paradigms.hat_roles import ROLES

ROOT = Path(__file__).parent.parent


def table(language):
    heads = {"en": "| id | Name | For |", "zh": "| id | 名称 | 适用于 |"}
    rows = (
        f"| `{p.id}` | {p.icon} {p.title[language]} | {p.suits[language]} |"
        for p in paradigms.built_in()
    )
    return "\n".join([heads[language], "|---|---|---|", *rows])


def roles():
    rows = (f"| {r.section.emoji} {colour} | {r.brief} |" for colour, r in ROLES.items())
    return "\n".join(["| Hat | Role |", "|---|---|", *rows])


def expected():
    for name, mark, text in (
        ("README.md", "paradigms", table("en")),
        ("docs/paradigms.md", "paradigms", table("en")),
        ("README.zh-CN.md", "paradigms", table("zh")),
        ("skills/think-different/SKILL.md", "paradigms", table("en")),
        ("skills/think-different/references/roles.md", "roles", roles()),
    ):
        path = ROOT / name
        between = rf"(?s)(?<=<!-- {mark} -->\n).*(?=<!-- /{mark} -->)"
        yield path, re.sub(between, text + "\n", path.read_text("utf-8"))
    yield ROOT / "docs/reference/cli.md", reference.command_line()
    yield ROOT / "docs/reference/api.md", reference.python_api()


if __name__ == "__main__":
    for path, text in list(expected()):
        path.write_text(text, "utf-8")
