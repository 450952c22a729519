"""Self-contained HTML pages. Every value is escaped, and no page runs a script or loads a file."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from think_different.locales import Language, Text
from think_different.markers import inert

_SIGNATURE = (b"default-src 'none'; style-src 'unsafe-inline'", b"--page: #f7f6f3; --card: #fff;")
_CHINESE_BOLD = re.compile(r"\*\*(?=[^*`\n]*[\u3000-\u9fff\uff00-\uffef])([^*`\s][^*`\n]*)\*\*")


def render(name: str, language: Language, **values: object) -> str:
    """Render the template `NAME.html`. A `Text` is shown in the given language."""

    def finalize(value: object) -> object:
        if isinstance(value, Text):
            value = value[language]
        return inert(value) if type(value) is str else value

    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["markdown"] = _markdown
    environment.filters["inline"] = _inline
    return environment.get_template(f"{name}.html").render(values, language=language)


def is_page(data: bytes) -> bool:
    """Whether we wrote this page, judged by the security policy and colours that all ours have."""
    return data.startswith(b"<!doctype html>") and all(part in data for part in _SIGNATURE)


def _markdown(text: str) -> Markup:
    return Markup(_parser().render(inert(text)))


def _inline(text: str) -> Markup:
    return Markup(_parser().renderInline(inert(text)))


@cache
def _parser() -> MarkdownIt:
    """Build the parser. HTML stays text, as does `[K1]: …`, which would vanish as a reference."""
    parser = MarkdownIt("js-default", {"breaks": True}).disable(["autolink", "reference"])
    parser.inline.ruler.before("emphasis", "chinese_bold", _chinese_bold)
    parser.core.ruler.push("restrict", _restrict_markup)
    return parser


def _restrict_markup(state: StateCore) -> None:
    """Demote headings below the page's own, and turn links and images into text with their URL."""
    for block in state.tokens:
        if block.type in ("heading_open", "heading_close"):
            block.tag = "h4"
        address = ""
        for token in block.children or ():
            if token.type in ("link_open", "link_close", "image"):
                address = str(token.attrs.get("href", address))
                url = token.attrs.get("src", address)
                token.content = "" if token.type == "link_open" else f"{token.content} ({url})"
                token.type = "text"


def _chinese_bold(state: StateInline, silent: bool) -> bool:
    """CommonMark does not close `**风险：**很高`, since no space follows the punctuation."""
    match = _CHINESE_BOLD.match(state.src, state.pos, state.posMax)
    if not match or state.src.count("**", 0, state.pos) % 2:
        return False
    if not silent:
        state.push("strong_open", "strong", 1)
        state.push("text", "", 0).content = unescapeAll(match[1])
        state.push("strong_close", "strong", -1)
    state.pos = match.end()
    return True
