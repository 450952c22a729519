"""Code that could go: empty wrappers, a factory or interface with one use, a rewritten built-in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Node

from think_different.review.code import CALLS, Call, Code, children, field, found, statements, text
from think_different.review.rules import Finding
from think_different.review.values import Values, parameter_names

_NAMED = ("function_definition", "function_declaration", "function_item", "arrow_function")
_CLASSES = ("class_definition", "class_declaration", "abstract_class_declaration")
_NOISE = {*"{}();:,&*_", *("let", "mut", "const", "var", "return", "range", "else", "number")}
_LOOP = r"for (?P<x>\w+) (?:in|of|=) (?P<xs>\w+)(?: \. iter)?(?: \[ 1 (?:\. \. )?\])?"
_ADDS = r"(?P<n>\w+) = 0(?: \. 0)? {loop} (?P=n) (?:\+=|= (?P=n) \+) {step} (?P=n)"
_BEST = rf"(?P<m>\w+) = \w+ \[ 0 \] {_LOOP} if (?P=x) {{sign}}=? (?P=m) (?P=m) = (?P=x) (?P=m)"
_STANDARD = {
    "sum": _ADDS.format(loop=_LOOP, step="(?P=x)"),
    "length": _ADDS.format(loop=_LOOP, step="1"),
    "max": _BEST.format(sign=">"),
    "min": _BEST.format(sign="<"),
    "max or min": r"if (\w+) [<>]=? (\w+) (?:\1 \2|\2 \1)",
    "abs": r"if (\w+) < 0 - \1 \1|if (\w+) >=? 0 \2 - \2",
    "contains": rf"{_LOOP} if (?:(?P=x) ===? \w+|\w+ ===? (?P=x)) true false",
    "any": rf"{_LOOP} if (?P=x) true false",
    "all": rf"{_LOOP} if (?:not|!) (?P=x) false true",
    "reverse": rf"(?P<r>\w+) = \W \W {_LOOP} (?P=r) = (?:\[ )?(?P=x)(?: \])? \+ (?P=r) (?P=r)",
}
_NOT_STANDARD = {"go": ("sum", "abs", "any", "all"), "javascript": ("sum",)}


@dataclass(slots=True)
class Types:
    """A file's interfaces, and what it implements. Go does that by its sets of methods alone."""

    interfaces: list[tuple[Finding, frozenset[str]]] = default(default_factory=list)
    implemented: Counter[str] = default(default_factory=Counter)
    method_sets: list[set[str]] = default(default_factory=list)


def check(values: Values) -> Iterator[Finding]:
    code = values.code
    for function in code.nodes(*_NAMED):
        name = code.name_of(function)
        if not name or name.startswith("__") or code.scope(function) != code.root:
            continue
        if standard := _rewritten(code, function):
            yield found("reinvented-function", function, standard)
        elif _is_free(code, function) and not _is_factory(name) and _forwards(function):
            yield found("empty-wrapper", function, name)
    for node in code.nodes(*_NAMED, *_CLASSES, "impl_item", "method_declaration"):
        owner = text(
            field(node, "receiver") or (field(node, "type") if node.type == "impl_item" else None)
        )
        name = "".join(re.findall(r"\w+", owner)[-1:]) or code.name_of(node)
        if _is_factory(name) and _makes_one_thing(node) and _callers(code, node, name) <= 1:
            yield found("single-use-factory", node, name)


def _is_free(code: Code, function: Node) -> bool:
    """A method may be there for its interface, and a decorated function for its decorator."""
    holder = code.parent(function)
    marked = function.prev_named_sibling and function.prev_named_sibling.type == "attribute_item"
    return holder.type not in ("block", "declaration_list", "decorated_definition") and not marked


def _returned(function: Node) -> Node | None:
    """The one expression that a function consists of."""
    body = statements(function)
    wrappers = ("return_statement", "expression_statement", "expression_list", "return_expression")
    while len(body) == 1 and (body[0].type in wrappers or body[0].type.startswith("await")):
        body = children(body[0])
    return body[0] if len(body) == 1 else None


def _forwards(function: Node) -> bool:
    returned, listed = _returned(function), field(function, "parameters")
    if returned is None or returned.type not in CALLS - {"macro_invocation"} or "=" in text(listed):
        return False
    names = [name for each in children(listed) for name in parameter_names(each)]
    call = Call.at(returned)
    passed = [text(each).strip("*.") for each in call.arguments]
    plain = re.fullmatch(r"[\w.:]+", call.path) and call.path.split(".")[0] not in names
    return (
        bool(names and plain)
        and passed == names
        and " is " not in text(field(function, "return_type"))
    )


def _is_factory(name: str) -> bool:
    return name.lower().endswith("factory")


def _makes_one_thing(node: Node) -> bool:
    written = text(field(node, "body"))
    made = set(
        re.findall(
            r"(?:return\s+|[{>]\s*|Box::new\()(?:new\s+|&)?([A-Z]\w*)\s*(?:[({]|::)", written
        )
    )
    branches = re.search(r"\b(?:if|switch|match|for)\b", written)
    return len(made - {"Box"}) == 1 and not branches and written.count("\n") < 12


def _callers(code: Code, factory: Node, name: str) -> int:
    inside = range(factory.start_byte, factory.end_byte)
    uses = (
        c
        for c in code.calls
        if c.node.start_byte not in inside and re.search(rf"\b{name}\b", c.path)
    )
    return len({call.node.start_point[0] for call in uses})


def _rewritten(code: Code, function: Node) -> str | None:
    if function.end_point[0] - function.start_point[0] > 20:
        return None
    written = " ".join(map(text, statements(function))).replace(":=", "=")
    tokens = re.findall(r"\w+|[-+<>=!]=+|\+\+|\S", re.sub(r"(?m)(?:#|//) .*", "", written.lower()))
    shape = " ".join(token for token in tokens if token not in _NOISE)
    if counted := re.search(r"for (\w+) = [01] \1 < (?:len )?(\w+)(?: \. length)? \1 \+\+", shape):
        shape = shape.replace(counted[0], f"for each in {counted[2]}")
        shape = shape.replace(f"{counted[2]} [ {counted[1]} ]", "each")
    absent = _NOT_STANDARD.get(code.family, ())
    return next(
        (n for n, p in _STANDARD.items() if n not in absent and re.fullmatch(p, shape)), None
    )


def types_of(code: Code) -> Types:
    types = Types()

    def declare(node: Node, methods: Sequence[str] = ()) -> None:
        finding = found("single-use-interface", node, text(field(node, "name")))
        types.interfaces.append((finding, frozenset(methods)))

    for node in code.nodes("class_definition"):
        bases = re.findall(r"\w+", text(field(node, "superclasses")))
        types.implemented.update(bases)
        methods = text(node).count("def ")
        if {"ABC", "ABCMeta"} & {*bases} and text(node).count("abstractmethod") >= methods > 0:
            declare(node)
    for node in code.nodes("interface_declaration", "trait_item"):
        kinds = {each.type for each in children(field(node, "body"))}
        # Rust needs a trait to add a method to a type that it does not own.
        if kinds & {"method_signature", "function_signature_item"} and not code.name_of(
            node
        ).endswith("Ext"):
            declare(node)
    for node in code.nodes("implements_clause", "extends_type_clause"):
        # An interface that another extends is in use beyond its one class.
        times = 1 if node.type == "implements_clause" else 2
        types.implemented.update(re.findall(r"\w+", text(node)) * times)
    for node in code.nodes("impl_item"):
        for name in re.findall(r"(\w+)(?:<|$)", text(field(node, "trait")))[:1]:
            types.implemented[name] += 2 if field(node, "type_parameters") else 1
    for node in code.nodes("interface_type"):
        names = [text(field(each, "name")) for each in children(node)]
        if names and all(names) and code.parent(node).type == "type_spec":
            declare(code.parent(node), names)
    by_receiver: dict[str, set[str]] = defaultdict(set)
    for node in code.nodes("method_declaration"):
        receiver = "".join(re.findall(r"\w+", text(field(node, "receiver")))[-1:])
        by_receiver[receiver].add(code.name_of(node))
    types.method_sets = list(by_receiver.values())
    return types


def single_use_interfaces(files: Sequence[Types]) -> Iterator[list[Finding]]:
    """For each file, the interfaces whose only implementation in any file is beside them."""
    implemented: Counter[str] = Counter()
    having: dict[str, list[set[str]]] = defaultdict(list)
    for file in files:
        implemented.update(file.implemented)
        for methods in file.method_sets:
            for method in methods:
                having[method].append(methods)

    def is_single(file: Types, name: str, methods: frozenset[str]) -> bool:
        if not methods:
            return implemented[name] == file.implemented[name] == 1
        fitting = [each for each in having[min(methods)] if methods <= each]
        return len(fitting) == 1 and fitting[0] in file.method_sets

    for file in files:
        yield [each for each, methods in file.interfaces if is_single(file, each.subject, methods)]
