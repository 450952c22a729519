"""Measures a file's size, symbols, imports, complexity and maintainability."""

import math
import re
from dataclasses import dataclass

import lizard

from think_different.review import grammar
from think_different.review.code import ParsedFile, children, field, text

_SUFFIXES = {"python": "py", "javascript": "js", "typescript": "ts", "rust": "rs"}
_SYMBOLS = (
    *("function_definition", "class_definition", "function_declaration", "class_declaration"),
    *("method_definition", "interface_declaration", "type_alias_declaration", "enum_declaration"),
    *("method_declaration", "type_spec", "function_item", "struct_item", "enum_item", "trait_item"),
    *("arrow_function", "abstract_class_declaration"),
)


@dataclass(frozen=True, slots=True)
class FunctionMetrics:
    """A function's position, and its cyclomatic and cognitive complexity."""

    name: str
    line: int
    end_line: int
    cyclomatic: int
    cognitive: int


@dataclass(frozen=True, slots=True)
class Metrics:
    """A file's measurements. `lines` leaves out comments and blank lines."""

    lines: int
    symbols: list[str]
    imports: list[str]
    functions: list[FunctionMetrics]
    maintainability: int | None


def measure(code: ParsedFile, language: str) -> Metrics:
    analyser = lizard.FileAnalyzer(lizard.get_extensions(["cognitive"]))
    file = analyser.analyze_source_code(f"a.{_SUFFIXES.get(language, language)}", code.source)
    functions = [
        FunctionMetrics(
            f.name, f.start_line, f.end_line, f.cyclomatic_complexity, f.cognitive_complexity
        )
        for f in sorted(file.function_list, key=lambda f: f.start_line)
    ]
    symbols = [name for node in code.nodes(*_SYMBOLS) if (name := code.name_of(node))]
    index = _maintainability(code.source, file.nloc, functions) if file.nloc else None
    return Metrics(file.nloc, symbols, _imports(code), functions, index)


def _imports(code: ParsedFile) -> list[str]:
    names = []
    for node in code.nodes(*grammar.IMPORTS):
        source = field(node, "module_name", "source", "path", "argument")
        names += [source] if source else [field(name, "name") or name for name in children(node)]
    names += [call.arguments[0] for call in code.calls if call.path == "require" and call.arguments]
    return list(dict.fromkeys(" ".join(text(name).split()).strip("\"'`") for name in names))


def _maintainability(source: str, lines: int, functions: list[FunctionMetrics]) -> int:
    """Oman and Hagemeister's index on a scale of 100, from the averages for a function."""
    count = len(functions) or 1
    tokens = re.findall(r"\w+|\S", source)
    volume = len(tokens) * math.log2(len(set(tokens)) + 1) / count
    cyclomatic = sum(function.cyclomatic for function in functions) / count
    index = 171 - 5.2 * math.log1p(volume) - 0.23 * cyclomatic - 16.2 * math.log(lines / count)
    return round(min(max(index / 1.71, 0), 100))
