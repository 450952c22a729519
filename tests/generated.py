"""Text that derives from the registry. Run this module to rewrite it."""

import re
from pathlib import Path

from think_different import paradigms

ROOT = Path(__file__).parent.parent


def table(language):
    heads = {"en": "| id | Name | For |", "zh": "| id | 名称 | 适用于 |"}
    rows = (
        f"| `{p.id}` | {p.icon} {p.title[language]} | {p.suits[language]} |"
        for p in paradigms.built_in()
    )
    return "\n".join([heads[language], "|---|---|---|", *rows])


def expected():
    for name, language in {
        "README.md": "en",
        "README.zh-CN.md": "zh",
        "skills/think-different/SKILL.md": "en",
    }.items():
        path = ROOT / name
        between = r"(?s)(?<=<!-- paradigms -->\n).*(?=<!-- /paradigms -->)"
        yield path, re.sub(between, table(language) + "\n", path.read_text("utf-8"))


if __name__ == "__main__":
    for path, text in list(expected()):
        path.write_text(text, "utf-8")
