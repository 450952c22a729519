"""Outside text that reaches a shell, an interpreter, a page or a path."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import Call, children, field, found, text
from think_different.review.flow import Flow
from think_different.review.rules import Finding, Reach
from think_different.review.values import Values, bare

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
_LAST_PART = r"basename|\.Base\(|secure_filename"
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
"""A rule, its place and subject, and the input; none if a request is known to choose it."""


def check(values: Values) -> Iterator[Finding]:
    flow = Flow(values)
    for rule, node, subject, given in _sinks(values):
        yield found(rule, node, subject, flow.reach(*given) if given else Reach.OUTSIDE)


def _sinks(values: Values) -> Iterator[Sink]:
    family = values.code.family
    shells = _shell_functions(values.code.source) if family == "javascript" else ""
    for call in values.code.calls:
        if not call.arguments:
            continue
        if commands := _shell_commands(values, call, shells):
            yield "shell-injection", call.node, call.name, commands
        if family == "javascript":
            yield from _runs_code(values, call)
        if markup := _markup(values, call):
            yield "html-injection", call.node, call.name, markup
        if re.fullmatch(_FILE_CALLS, call.path) and _is_chosen_by_request(values, call):
            yield "path-traversal", call.node, call.name, []
        if re.fullmatch(r"yaml\.unsafe_load(?:_all)?", call.path):
            yield "unsafe-deserialisation", call.node, call.name, call.arguments[:1]
    yield from _html_properties(values) if family == "javascript" else _html_from_routes(values)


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


def _shell_commands(values: Values, call: Call, shells: str) -> list[Node]:
    if shells and re.fullmatch(shells, call.path):
        return call.arguments[:1]
    starts = r"Command(?:Context)?|(?:spawn|execFile)(?:Sync)?|run|call|check_\w+|Popen|args?"
    if not re.fullmatch(starts, call.name):
        return []
    given = [p for each in call.arguments for p in _listed(each)]
    if shells and any(re.search(r"\bshell\s*:\s*true", text(each)) for each in given):
        return [each for each in given if each.type != "object"]
    # Rust gives the flag in one call of a chain, and the command in the next.
    if call.name == "arg" and re.search(rf"\.arg\({_SHELL_FLAG}\)\.arg$", call.path):
        commands = given
    else:
        flags = [n for n, each in enumerate(given) if re.fullmatch(_SHELL_FLAG, text(each))]
        commands = given[flags[0] + 1 :][:1] if flags else []
    if not commands:
        return []
    root = call.node
    while root.type == "call_expression" and (receiver := Call.at(root).receiver):
        root = receiver
    is_shell = any(re.search(_SHELL, text(each)) for each in (call.node, *values.origins(root)))
    return commands[:1] if is_shell else []


def _listed(node: Node) -> list[Node]:
    node = bare(node)
    return children(node) if node.type in ("list", "array", "array_expression") else [node]


def _runs_code(values: Values, call: Call) -> Iterator[Sink]:
    runs = r"(?:window\.|globalThis\.)?(?:eval|Function)|vm\.(?:runIn\w+|Script|compileFunction)"
    first = call.arguments[0]
    if re.fullmatch(runs, call.path):
        code = call.arguments[-1] if call.name == "Function" else first
        yield "code-injection", call.node, call.name, [code]
    elif call.name in ("setTimeout", "setInterval") and re.match("[\"'`]", text(first)):
        yield "code-injection", call.node, call.name, [first]
    elif call.name == "unserialize" and "node-serialize" in values.code.source:
        yield "unsafe-deserialisation", call.node, call.name, [first]


def _markup(values: Values, call: Call) -> list[Node]:
    if re.fullmatch(_HTML_CALLS[values.code.family], call.path):
        return [call.arguments[0 if values.code.family == "python" else -1]]
    if not re.fullmatch(_RESPONDS, call.path):
        return []
    if call.path.startswith(("fmt.", "io.", "w.")):
        if "ResponseWriter" not in text(field(values.code.scope(call.node), "parameters")):
            return []
        given = call.arguments[call.path != "w.Write" :]
    else:
        given = call.arguments[:1]
    return given if _is_markup(values, given) else []


def _html_from_routes(values: Values) -> Iterator[Sink]:
    """Flask sends a string that a view returns as HTML."""
    code = values.code
    for node in code.nodes("return_statement") if code.family == "python" else ():
        holder = code.parent(code.scope(node))
        marks = (text(each) for each in children(holder)[:5] if each.type == "decorator")
        if any(re.search(r"\.(?:route|get|post)\(", each) for each in marks):
            strings = [each for each in children(node) if values.pieces(values.origins(each)[0])]
            if _is_markup(values, strings):
                yield "html-injection", node, "return", strings


def _is_markup(values: Values, given: list[Node]) -> bool:
    written = " ".join(text(origin) for each in given for origin in values.origins(each))
    return bool(re.search(r"</?[a-z]\w*[ >]", written))


def _html_properties(values: Values) -> Iterator[Sink]:
    for each in values.assignments:
        name = each.name.rpartition(".")[2]
        is_markup = name in ("innerHTML", "outerHTML") and name != each.name
        takes_nothing = re.fullmatch(r"\w+\(\)", text(each.value))
        if is_markup and each.value and not takes_nothing:
            yield "html-injection", each.node, name, [each.value]
    for pair in values.code.nodes("pair"):
        value = field(pair, "value")
        if text(field(pair, "key")) == "__html" and value:
            yield "html-injection", pair, "dangerouslySetInnerHTML", [value]


def _is_chosen_by_request(values: Values, call: Call) -> bool:
    nodes = values.origins(call.arguments[0])
    for node in list(nodes):
        joined = Call.at(node).arguments if node.type in ("call", "call_expression") else []
        nodes += [origin for p in values.pieces(node) or joined for origin in values.origins(p)]
    if not any(re.search(_REQUEST, text(node)) for node in nodes):
        return False
    if any(re.search(_LAST_PART, text(node)) for node in nodes):
        return False
    guards = rf"{_PATH_CHECKS}|\bif\b.{{0,80}}(?:{_LAST_PART})"
    return not re.search(guards, text(values.code.scope(call.node)))
