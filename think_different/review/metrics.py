"""The white hat's measurements of one file."""

import math
import re
from dataclasses import dataclass

import lizard

from think_different.review.code import Code, children, field, text

_SUFFIXES = {"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs"}
_SYMBOLS = (
    *("function_definition", "class_definition", "function_declaration", "class_declaration"),
    *("method_definition", "interface_declaration", "type_alias_declaration", "enum_declaration"),
    *("method_declaration", "type_spec", "function_item", "struct_item", "enum_item", "trait_item"),
    *("arrow_function", "abstract_class_declaration"),
)
_IMPORTS = ("import_statement", "import_from_statement", "import_spec", "use_declaration")


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    line: int
    end_line: int
    cyclomatic: int
    cognitive: int


@dataclass(frozen=True, slots=True)
class Metrics:
    """`lines` leaves out comments and blank lines."""

    lines: int
    symbols: list[str]
    imports: list[str]
    functions: list[Function]
    maintainability: int | None


def measure(code: Code, language: str) -> Metrics:
    analyser = lizard.FileAnalyzer(lizard.get_extensions(["cognitive"]))
    file = analyser.analyze_source_code(f"a.{_SUFFIXES.get(language, language)}", code.source)
    functions = [
        Function(f.name, f.start_line, f.end_line, f.cyclomatic_complexity, f.cognitive_complexity)
        for f in sorted(file.function_list, key=lambda f: f.start_line)
    ]
    symbols = [name for node in code.nodes(*_SYMBOLS) if (name := code.name_of(node))]
    index = _maintainability(code.source, file.nloc, functions) if file.nloc else None
    return Metrics(file.nloc, symbols, _imports(code), functions, index)


def _imports(code: Code) -> list[str]:
    names = []
    for node in code.nodes(*_IMPORTS):
        source = field(node, "module_name", "source", "path", "argument")
        names += [source] if source else [field(each, "name") or each for each in children(node)]
    names += [call.arguments[0] for call in code.calls if call.path == "require" and call.arguments]
    return list(dict.fromkeys(" ".join(text(each).split()).strip("\"'`") for each in names))


def _maintainability(source: str, lines: int, functions: list[Function]) -> int:
    """Oman and Hagemeister's index on a scale of 100, from the averages for a function."""
    count = len(functions) or 1
    tokens = re.findall(r"\w+|\S", source)
    volume = len(tokens) * math.log2(len(set(tokens)) + 1) / count
    cyclomatic = sum(each.cyclomatic for each in functions) / count
    index = 171 - 5.2 * math.log1p(volume) - 0.23 * cyclomatic - 16.2 * math.log(lines / count)
    return round(min(max(index / 1.71, 0), 100))
