"""Markdown that is safe to open in any viewer: a model's HTML, links and images stay text."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from think_different.text import fence_for

_ACTIVE_TOKENS = ("html_block", "html_inline", "image", "link_open")
# Matches the start of a tag or of a link's URL. Escapes and code spans match only to be skipped.
_ACTIVE_SYNTAX = re.compile(
    r"\\.|(?<!`)(?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`)|(?P<tag><(?=\S))|(?P<link>\][(:])"
)


def as_text(markdown: str) -> str:
    """Escape HTML, links and images. Keep other formatting, and leave no block open at the end."""
    lines = markdown.split("\n")
    code = (token for token in _parser().parse(markdown) if token.type in ("fence", "code_block"))
    in_code = {n for token in code for n in range(*token.map or (0, 0))}
    escaped = "\n".join(
        line if n in in_code else _ACTIVE_SYNTAX.sub(_escape, line) for n, line in enumerate(lines)
    )
    fences = [token for token in _parser().parse(escaped) if token.type == "fence"]
    for candidate in (escaped, *(f"{escaped}\n{fence.markup}" for fence in fences[-1:])):
        if _is_harmless(candidate):
            return candidate
    # Markdown has too many corners to escape them all for certain. In a fence, all is text.
    fence = fence_for(markdown)
    return f"{fence}text\n{markdown}\n{fence}"


def _escape(match: re.Match[str]) -> str:
    if match["tag"]:
        return "&lt;"
    return f"]\\{match[0][1]}" if match["link"] else match[0]


def _is_harmless(markdown: str) -> bool:
    """Whether no markup is active, parsed with and without tables, since a cell can cut a span."""
    for parser in (_parser(), _parser().enable("table")):
        link_definitions: dict[str, object] = {}
        tokens = parser.enable("html_block").parse(f"{markdown}\n\n---\n", link_definitions)
        if link_definitions or tokens[-1].type != "hr" or any(map(_is_active, tokens)):
            return False
    return True


def _is_active(token: Token) -> bool:
    return token.type in _ACTIVE_TOKENS or any(map(_is_active, token.children or ()))


class _PermissiveParser(MarkdownIt):
    """A parser that accepts every URL, as the most permissive viewer would."""

    def validateLink(self, url: str) -> bool:
        return True


def _parser() -> MarkdownIt:
    return _PermissiveParser("commonmark", {"maxNesting": 100}).disable("html_block")
