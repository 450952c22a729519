"""Finds tainted input that reaches a shell, an interpreter, an HTML page or a file path."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import CallSite, children, field, finding_at, text
from think_different.review.flow import TaintTracker
from think_different.review.rules import Finding, Taint
from think_different.review.values import Values, unwrap

_SHELL = r"""["'`](?:/\w+)*/?(?:(?:ba|z|da)?sh|cmd(?:\.exe)?|powershell|pwsh)["'`]"""
_SHELL_FLAG = r"""["'`](?:-l?c|/[cC]|-Command)["'`]"""
_REQUEST = (
    r"\breq(?:uest)?\.(?:query|params|body|args|form|values|GET|POST)\b|"
    r"\.(?:URL\.Query\(\)|URL\.Path|(?:Post)?FormValue\()"
)
_FILE_CALLS = (
    r"open|send_file|(?:fs\.|fsp\.|fs\.promises\.)?(?:(?:read|write)File|create(?:Read|Write)Stream)"
    r"(?:Sync)?|res\.(?:sendFile|download)|(?:os|ioutil)\.(?:Open|Create|ReadFile|WriteFile|Remove)\w*|os\.remove"
)
_BASENAME = r"basename|\.Base\(|secure_filename"
_PATH_CHECKS = r"(?i)startswith|HasPrefix|is_?relative|IsLocal|\{\s*root\b"
_HTML_CALLS = {
    "javascript": r"document\.write(?:ln)?|.*\.insertAdjacentHTML|.*\)\.html|.*TrustHtml",
    "go": r"template\.(?:HTML|JS|HTMLAttr)",
    "rust": r"(?:.*::)?PreEscaped|.*\.set_inner_html",
    "python": r"render_template_string",
}
_RESPONDS = (
    r"res(?:ponse)?\.(?:.*\.)?(?:send|write|end)|(?:fmt\.Fprint\w*|io\.WriteString|w\.Write)|"
    r"(?:.*::)?Html|HttpResponse.*|HTMLResponse|make_response"
)

Sink = tuple[str, Node, str, list[Node]]
"""A dangerous use: its rule, node, subject and inputs. No inputs means a known request."""


def check(values: Values) -> Iterator[Finding]:
    tracker = TaintTracker(values)
    for rule, node, subject, inputs in _sinks(values):
        yield finding_at(rule, node, subject, tracker.taint(*inputs) if inputs else Taint.REMOTE)


def _sinks(values: Values) -> Iterator[Sink]:
    family = values.code.family
    shells = _shell_functions(values.code.source) if family == "javascript" else ""
    for call in values.code.calls:
        if not call.arguments:
            continue
        if commands := _shell_commands(values, call, shells):
            yield "shell-injection", call.node, call.name, commands
        if family == "javascript":
            yield from _code_sinks(values, call)
        if markup := _html_arguments(values, call):
            yield "html-injection", call.node, call.name, markup
        if re.fullmatch(_FILE_CALLS, call.path) and _is_chosen_by_request(values, call):
            yield "path-traversal", call.node, call.name, []
        if re.fullmatch(r"yaml\.unsafe_load(?:_all)?", call.path):
            yield "unsafe-deserialisation", call.node, call.name, call.arguments[:1]
    if family == "javascript":
        yield from _html_properties(values)
    elif family == "python":
        yield from _html_from_routes(values)


def _shell_functions(source: str) -> str:
    """A pattern for Node's `exec`, under whatever names this file gives it."""
    module = r"""["'](?:node:)?(?:child_process|shelljs)["']"""
    modules = re.findall(rf"\b(\w+)\s*(?:=\s*require\(|from\s*){module}", source)
    owners = "|".join(["child_process", "childProcess", rf"require\({module}\)", *modules])
    names = [rf"(?:{owners})\.exec(?:Sync)?", "execSync"]
    if re.search(module, source):
        names += ["exec", *re.findall(r"\bexec(?:Sync)?(?:\s+as\s|\s*:)\s*(\w+)", source)]
        names += re.findall(r"\b(\w+)\s*=\s*(?:util\.)?promisify\([\w.]*\bexec\)", source)
    return "|".join(names)


def _shell_commands(values: Values, call: CallSite, shells: str) -> list[Node]:
    """The arguments of this call that a shell would run."""
    if shells and re.fullmatch(shells, call.path):
        return call.arguments[:1]
    spawns = r"Command(?:Context)?|(?:spawn|execFile)(?:Sync)?|run|call|check_\w+|Popen|args?"
    if not re.fullmatch(spawns, call.name):
        return []
    arguments = [item for argument in call.arguments for item in _list_items(argument)]
    if shells and any(re.search(r"\bshell\s*:\s*true", text(node)) for node in arguments):
        return [node for node in arguments if node.type != "object"]
    # Rust gives the flag in one call of a chain, and the command in the next.
    if call.name == "arg" and re.search(rf"\.arg\({_SHELL_FLAG}\)\.arg$", call.path):
        commands = arguments
    else:
        flags = [n for n, node in enumerate(arguments) if re.fullmatch(_SHELL_FLAG, text(node))]
        commands = arguments[flags[0] + 1 :][:1] if flags else []
    if not commands:
        return []
    root = call.node
    while root.type == "call_expression" and (receiver := CallSite.at(root).receiver):
        root = receiver
    is_shell = any(re.search(_SHELL, text(node)) for node in (call.node, *values.origins(root)))
    return commands[:1] if is_shell else []


def _list_items(node: Node) -> list[Node]:
    node = unwrap(node)
    return children(node) if node.type in ("list", "array", "array_expression") else [node]


def _code_sinks(values: Values, call: CallSite) -> Iterator[Sink]:
    runs = r"(?:window\.|globalThis\.)?(?:eval|Function)|vm\.(?:runIn\w+|Script|compileFunction)"
    first = call.arguments[0]
    if re.fullmatch(runs, call.path):
        code = call.arguments[-1] if call.name == "Function" else first
        yield "code-injection", call.node, call.name, [code]
    elif call.name in ("setTimeout", "setInterval") and re.match("[\"'`]", text(first)):
        yield "code-injection", call.node, call.name, [first]
    elif call.name == "unserialize" and "node-serialize" in values.code.source:
        yield "unsafe-deserialisation", call.node, call.name, [first]


def _html_arguments(values: Values, call: CallSite) -> list[Node]:
    if re.fullmatch(_HTML_CALLS[values.code.family], call.path):
        return [call.arguments[0 if values.code.family == "python" else -1]]
    if not re.fullmatch(_RESPONDS, call.path):
        return []
    if call.path.startswith(("fmt.", "io.", "w.")):
        if "ResponseWriter" not in text(field(values.code.scope(call.node), "parameters")):
            return []
        arguments = call.arguments if call.path == "w.Write" else call.arguments[1:]
    else:
        arguments = call.arguments[:1]
    return arguments if _is_markup(values, arguments) else []


def _html_from_routes(values: Values) -> Iterator[Sink]:
    """Find the markup that a Flask view returns as a string, which is sent as HTML."""
    code = values.code
    for node in code.nodes("return_statement"):
        holder = code.parent(code.scope(node))
        decorators = (text(child) for child in children(holder)[:5] if child.type == "decorator")
        if any(re.search(r"\.(?:route|get|post)\(", decorator) for decorator in decorators):
            strings = [value for value in children(node) if values.pieces(values.origins(value)[0])]
            if _is_markup(values, strings):
                yield "html-injection", node, "return", strings


def _is_markup(values: Values, nodes: list[Node]) -> bool:
    source = " ".join(text(origin) for node in nodes for origin in values.origins(node))
    return bool(re.search(r"</?[a-z]\w*[ >]", source))


def _html_properties(values: Values) -> Iterator[Sink]:
    for binding in values.assignments:
        name = binding.name.rpartition(".")[2]
        is_markup = name in ("innerHTML", "outerHTML") and name != binding.name
        takes_nothing = re.fullmatch(r"\w+\(\)", text(binding.value))
        if is_markup and binding.value and not takes_nothing:
            yield "html-injection", binding.node, name, [binding.value]
    for pair in values.code.nodes("pair"):
        value = field(pair, "value")
        if text(field(pair, "key")) == "__html" and value:
            yield "html-injection", pair, "dangerouslySetInnerHTML", [value]


def _is_chosen_by_request(values: Values, call: CallSite) -> bool:
    nodes = values.origins(call.arguments[0])
    for node in list(nodes):
        joined = CallSite.at(node).arguments if node.type in ("call", "call_expression") else []
        nodes += [origin for p in values.pieces(node) or joined for origin in values.origins(p)]
    if not any(re.search(_REQUEST, text(node)) for node in nodes):
        return False
    if any(re.search(_BASENAME, text(node)) for node in nodes):
        return False
    guards = rf"{_PATH_CHECKS}|\bif\b.{{0,80}}(?:{_BASENAME})"
    return not re.search(guards, text(values.code.scope(call.node)))
