"""Finds needless code: empty wrappers, single-use factories and interfaces, copied built-ins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from think_different.review import grammar
from think_different.review.code import (
    CallSite,
    ParsedFile,
    children,
    field,
    finding_at,
    statements,
    text,
)
from think_different.review.rules import Finding
from think_different.review.values import Values, parameter_names

_FUNCTIONS = ("function_definition", "function_declaration", "function_item", "arrow_function")
_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration")
# A function's tokens, less the noise, are matched against the shapes in `_BUILTIN_SHAPES`.
_NOISE = {*"{}();:,&*_", *("let", "mut", "const", "var", "return", "range", "else", "number")}
_LOOP = r"for (?P<x>\w+) (?:in|of|=) (?P<xs>\w+)(?: \. iter)?(?: \[ 1 (?:\. \. )?\])?"
_ACCUMULATES = r"(?P<n>\w+) = 0(?: \. 0)? {loop} (?P=n) (?:\+=|= (?P=n) \+) {step} (?P=n)"
_EXTREME = rf"(?P<m>\w+) = \w+ \[ 0 \] {_LOOP} if (?P=x) {{sign}}=? (?P=m) (?P=m) = (?P=x) (?P=m)"
_BUILTIN_SHAPES = {
    "sum": _ACCUMULATES.format(loop=_LOOP, step="(?P=x)"),
    "length": _ACCUMULATES.format(loop=_LOOP, step="1"),
    "max": _EXTREME.format(sign=">"),
    "min": _EXTREME.format(sign="<"),
    "max or min": r"if (\w+) [<>]=? (\w+) (?:\1 \2|\2 \1)",
    "abs": r"if (\w+) < 0 - \1 \1|if (\w+) >=? 0 \2 - \2",
    "contains": rf"{_LOOP} if (?:(?P=x) ===? \w+|\w+ ===? (?P=x)) true false",
    "any": rf"{_LOOP} if (?P=x) true false",
    "all": rf"{_LOOP} if (?:not|!) (?P=x) false true",
    "reverse": rf"(?P<r>\w+) = \W \W {_LOOP} (?P=r) = (?:\[ )?(?P=x)(?: \])? \+ (?P=r) (?P=r)",
}
_MISSING_BUILTINS = {"go": ("sum", "abs", "any", "all"), "javascript": ("sum",)}


class DeclaredTypes:
    """A file's interfaces, and those it implements: by name, or in Go by its method sets."""

    def __init__(self) -> None:
        self.interfaces: list[tuple[Finding, frozenset[str]]] = []
        self.implemented: Counter[str] = Counter()
        self.method_sets: list[set[str]] = []


def check(values: Values) -> Iterator[Finding]:
    code = values.code
    for function in code.nodes(*_FUNCTIONS):
        name = code.name_of(function)
        if not name or name.startswith("__") or code.scope(function) != code.root:
            continue
        if standard := _builtin_equivalent(code, function):
            yield finding_at("reinvented-function", function, standard)
        elif _is_standalone(code, function) and not _is_factory(name) and _only_forwards(function):
            yield finding_at("empty-wrapper", function, name)
    for node in code.nodes(*_FUNCTIONS, *_CLASSES, "impl_item", "method_declaration"):
        owner = field(node, "type" if node.type == "impl_item" else "receiver")
        name = _last_word(owner) or code.name_of(node)
        if _is_factory(name) and _makes_one_type(node) and _count_callers(code, node, name) <= 1:
            yield finding_at("single-use-factory", node, name)


def _last_word(node: Node | None) -> str:
    words = re.findall(r"\w+", text(node))
    return words[-1] if words else ""


def _is_standalone(code: ParsedFile, function: Node) -> bool:
    """Whether a function is neither a method nor decorated, either of which may justify it."""
    holder = code.parent(function)
    marked = function.prev_named_sibling and function.prev_named_sibling.type == "attribute_item"
    return holder.type not in ("block", "declaration_list", "decorated_definition") and not marked


def _only_expression(function: Node) -> Node | None:
    """The one expression that a function consists of."""
    body = statements(function)
    wrappers = ("return_statement", "expression_statement", "expression_list", "return_expression")
    while len(body) == 1 and (body[0].type in wrappers or body[0].type.startswith("await")):
        body = children(body[0])
    return body[0] if len(body) == 1 else None


def _only_forwards(function: Node) -> bool:
    """Whether a function only passes its parameters, unchanged, to another."""
    returned = _only_expression(function)
    if returned is None or returned.type not in grammar.CALLS - {"macro_invocation"}:
        return False
    parameters = field(function, "parameters")
    names = [name for node in children(parameters) for name in parameter_names(node)]
    call = CallSite.at(returned)
    passed = [text(node).strip("*.") for node in call.arguments]
    plain = re.fullmatch(r"[\w.:]+", call.path) and call.path.split(".")[0] not in names
    is_type_guard = " is " in text(field(function, "return_type"))
    has_defaults = "=" in text(parameters)
    return bool(names and plain) and passed == names and not (is_type_guard or has_defaults)


def _is_factory(name: str) -> bool:
    return name.lower().endswith("factory")


def _makes_one_type(node: Node) -> bool:
    body = text(field(node, "body"))
    construction = r"(?:return\s+|[{>]\s*|Box::new\()(?:new\s+|&)?([A-Z]\w*)\s*(?:[({]|::)"
    made = set(re.findall(construction, body))
    branches = re.search(r"\b(?:if|switch|match|for)\b", body)
    return len(made - {"Box"}) == 1 and not branches and body.count("\n") < 12


def _count_callers(code: ParsedFile, factory: Node, name: str) -> int:
    inside = range(factory.start_byte, factory.end_byte)
    uses = (call.node for call in code.calls if re.search(rf"\b{name}\b", call.path))
    return len({node.start_point[0] for node in uses if node.start_byte not in inside})


def _builtin_equivalent(code: ParsedFile, function: Node) -> str | None:
    """The name of the built-in function that this one reimplements, if any."""
    if function.end_point[0] - function.start_point[0] > 20:
        return None
    body = " ".join(map(text, statements(function))).replace(":=", "=")
    tokens = re.findall(r"\w+|[-+<>=!]=+|\+\+|\S", re.sub(r"(?m)(?:#|//) .*", "", body.lower()))
    shape = " ".join(token for token in tokens if token not in _NOISE)
    if counted := re.search(r"for (\w+) = [01] \1 < (?:len )?(\w+)(?: \. length)? \1 \+\+", shape):
        shape = shape.replace(counted[0], f"for each in {counted[2]}")
        shape = shape.replace(f"{counted[2]} [ {counted[1]} ]", "each")
    absent = _MISSING_BUILTINS.get(code.family, ())
    matching = (name for name, pattern in _BUILTIN_SHAPES.items() if re.fullmatch(pattern, shape))
    return next((name for name in matching if name not in absent), None)


def declared_types(code: ParsedFile) -> DeclaredTypes:
    types = DeclaredTypes()

    def declare(node: Node, methods: Sequence[str] = ()) -> None:
        finding = finding_at("single-use-interface", node, text(field(node, "name")))
        types.interfaces.append((finding, frozenset(methods)))

    for node in code.nodes("class_definition"):
        bases = re.findall(r"\w+", text(field(node, "superclasses")))
        types.implemented.update(bases)
        methods = text(node).count("def ")
        if {"ABC", "ABCMeta"} & {*bases} and text(node).count("abstractmethod") >= methods > 0:
            declare(node)
    for node in code.nodes("interface_declaration", "trait_item"):
        kinds = {member.type for member in children(field(node, "body"))}
        # Rust needs a trait to add a method to a type that it does not own.
        is_extension = code.name_of(node).endswith("Ext")
        if kinds & {"method_signature", "function_signature_item"} and not is_extension:
            declare(node)
    for node in code.nodes("implements_clause", "extends_type_clause"):
        # An interface that another extends is in use beyond its one class.
        times = 1 if node.type == "implements_clause" else 2
        types.implemented.update(re.findall(r"\w+", text(node)) * times)
    for node in code.nodes("impl_item"):
        if trait := re.search(r"(\w+)(?:<|$)", text(field(node, "trait"))):
            types.implemented[trait[1]] += 2 if field(node, "type_parameters") else 1
    for node in code.nodes("interface_type"):
        names = [text(field(member, "name")) for member in children(node)]
        if names and all(names) and code.parent(node).type == "type_spec":
            declare(code.parent(node), names)
    by_receiver: dict[str, set[str]] = defaultdict(set)
    for node in code.nodes("method_declaration"):
        by_receiver[_last_word(field(node, "receiver"))].add(code.name_of(node))
    types.method_sets = list(by_receiver.values())
    return types


def single_use_interfaces(files: Sequence[DeclaredTypes]) -> Iterator[list[Finding]]:
    """For each file, the interfaces whose only implementation in any file is beside them."""
    implemented: Counter[str] = Counter()
    sets_with: dict[str, list[set[str]]] = defaultdict(list)
    for file in files:
        implemented.update(file.implemented)
        for methods in file.method_sets:
            for method in methods:
                sets_with[method].append(methods)

    def is_single(file: DeclaredTypes, name: str, methods: frozenset[str]) -> bool:
        if not methods:
            return implemented[name] == file.implemented[name] == 1
        fitting = [other for other in sets_with[min(methods)] if methods <= other]
        return len(fitting) == 1 and fitting[0] in file.method_sets

    for file in files:
        yield [f for f, methods in file.interfaces if is_single(file, f.subject, methods)]
