"""Self-contained HTML pages. Every value is escaped, and no page runs a script or loads a file."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from think_different.locales import Language, Text
from think_different.markers import inert


def render(name: str, language: Language, **values: object) -> str:
    def shown(value: object) -> object:
        if isinstance(value, Text):
            value = value[language]
        return inert(value) if type(value) is str else value

    environment = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["markdown"] = _markdown
    return environment.get_template(f"{name}.html").render(values, language=language)


def _markdown(text: str) -> Markup:
    """A model's HTML, links and images stay text."""
    reader = MarkdownIt("js-default", {"breaks": True}).disable(["link", "image", "autolink"])
    return Markup(reader.render(inert(text)))
