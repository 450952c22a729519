"""Outside text that reaches SQL, a shell, an interpreter, a page or a path."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from think_different.review.code import BINARIES, STRINGS, Call, children, field, found, text
from think_different.review.rules import Finding
from think_different.review.values import Values, bare

_SQL = (
    r"""(?is)[\W_]{0,12}(?:[rfb]{1,2}#*["'\s]+)?(?:select\s.{0,600}?\sfrom\s|insert\s+(?:or\s\w+\s)?"""
    r"into\s|update\s.{1,80}?\sset\s|delete\s+from\s|(?:drop|alter|truncate)\s+table\s|"
    r"with\s\w+\sas\s*\()"
)
# Prose such as "Select a file from the list" is written in neither capitals nor all lower case.
_PROSE = r"\W*[rfb]?\W*[A-Z][a-z]|(?s:.)*\bfrom (?:the|a|an|this|your)\b"
_RUNS_SQL = r"(?i)^(?:execute\w*|exec(?:context)?|query\w*|raw|prepare|\$\w+unsafe)$"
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


def check(values: Values) -> Iterator[Finding]:
    yield from _sql(values)
    family = values.code.family
    shells = _shell_functions(values.code.source) if family == "javascript" else ""
    for call in values.code.calls:
        if not call.arguments:
            continue
        if _reaches_shell(values, call, shells):
            yield found("shell-injection", call.node, call.name)
        if family == "javascript":
            yield from _runs_code(values, call)
        if _reaches_html(values, call):
            yield found("html-injection", call.node, call.name)
        if re.fullmatch(_FILE_CALLS, call.path) and _is_chosen_by_request(values, call):
            yield found("path-traversal", call.node, call.name)
        if re.fullmatch(r"yaml\.unsafe_load(?:_all)?", call.path):
            yield found("unsafe-deserialisation", call.node, call.name)
    yield from _html_properties(values) if family == "javascript" else _html_from_routes(values)


def _sql(values: Values) -> Iterator[Finding]:
    code = values.code
    for node in code.nodes(*STRINGS):
        written = text(node)
        whole = _built_from(values, node)
        if not re.match(_SQL, text(whole)[text(whole).find(written) :] + " ") or _is_tagged(
            values, node
        ):
            continue
        if re.match(_PROSE, written) and not _is_run_as_sql(values, whole):
            continue
        if not values.is_fixed(whole) and not _is_message(values, whole):
            yield found("sql-injection", whole)
    for each in values.assignments:
        target = field(each.node, "left")
        grows = each.operator == "+=" or text(each.value).startswith(f"{each.name} +")
        if grows and target and each.value and _holds_sql(values, target):
            added = values.pieces(bare(each.value)) or [each.value]
            if any(text(p) != each.name and not values.is_fixed(p) for p in added):
                yield found("sql-injection", each.node)
    for call in code.calls:
        template = call.receiver if call.name == "format" else next(iter(call.arguments), None)
        is_filled = (
            call.name in ("format", "Sprintf") and template and template.type == "identifier"
        )
        if (
            is_filled
            and template
            and _holds_sql(values, template)
            and not values.is_fixed(call.node)
        ):
            yield found("sql-injection", call.node)


def _holds_sql(values: Values, name: Node) -> bool:
    starts = (text(each) for each in values.origins(name))
    return any(re.match(_SQL, each + " ") and not re.match(_PROSE, each) for each in starts)


def _built_from(values: Values, node: Node) -> Node:
    """The whole expression that a string is joined or formatted into."""
    code = values.code
    while True:
        parent = code.parent(node)
        above = code.parent(parent)
        if parent.type in ("concatenated_string", "parenthesized_expression") or (
            parent.type in BINARIES and text(field(parent, "operator")) in ("+", "%")
        ):
            node = parent
        elif above.type in ("call", "call_expression", "macro_invocation") and (
            values.pieces(above) is not None or bare(above).id == bare(node).id
        ):
            node = above
        else:
            return node


def _is_tagged(values: Values, node: Node) -> bool:
    """A tagged template, such as sql`…`, binds its values."""
    return node.type == "template_string" and values.code.parent(node).type == "call_expression"


def _taken_by(values: Values, node: Node) -> str:
    listed = values.code.parent(node)
    is_argument = listed.type in ("argument_list", "arguments")
    return Call.at(values.code.parent(listed)).name if is_argument else ""


def _is_run_as_sql(values: Values, node: Node) -> bool:
    return re.search(_RUNS_SQL, _taken_by(values, node)) is not None


def _is_message(values: Values, node: Node) -> bool:
    says = r"(?i)print|^(?:log|debug|info|warn(?:ing)?)f?$|error|exception"
    return re.search(says, _taken_by(values, node)) is not None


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


def _reaches_shell(values: Values, call: Call, shells: str) -> bool:
    if shells and re.fullmatch(shells, call.path):
        return not values.is_fixed(call.arguments[0])
    starts = r"Command(?:Context)?|(?:spawn|execFile)(?:Sync)?|run|call|check_\w+|Popen|args?"
    if not re.fullmatch(starts, call.name):
        return False
    given = [p for each in call.arguments for p in _listed(each)]
    if shells and any(re.search(r"\bshell\s*:\s*true", text(each)) for each in given):
        return not all(each.type == "object" or values.is_fixed(each) for each in given)
    # Rust gives the flag in one call of a chain, and the command in the next.
    if call.name == "arg" and re.search(rf"\.arg\({_SHELL_FLAG}\)\.arg$", call.path):
        commands = given
    else:
        flags = [n for n, each in enumerate(given) if re.fullmatch(_SHELL_FLAG, text(each))]
        commands = given[flags[0] + 1 :][:1] if flags else []
    if not commands or values.is_fixed(commands[0]):
        return False
    root = call.node
    while root.type == "call_expression" and (receiver := Call.at(root).receiver):
        root = receiver
    return any(re.search(_SHELL, text(each)) for each in (call.node, *values.origins(root)))


def _listed(node: Node) -> list[Node]:
    node = bare(node)
    return children(node) if node.type in ("list", "array", "array_expression") else [node]


def _runs_code(values: Values, call: Call) -> Iterator[Finding]:
    runs = r"(?:window\.|globalThis\.)?(?:eval|Function)|vm\.(?:runIn\w+|Script|compileFunction)"
    first = call.arguments[0]
    if re.fullmatch(runs, call.path):
        code = call.arguments[-1] if call.name == "Function" else first
        if not values.is_fixed(code):
            yield found("code-injection", call.node, call.name)
    elif call.name in ("setTimeout", "setInterval") and re.match("[\"'`]", text(first)):
        if not values.is_fixed(first):
            yield found("code-injection", call.node, call.name)
    elif call.name == "unserialize" and "node-serialize" in values.code.source:
        yield found("unsafe-deserialisation", call.node, call.name)


def _reaches_html(values: Values, call: Call) -> bool:
    if re.fullmatch(_HTML_CALLS[values.code.family], call.path):
        last = call.arguments[0 if values.code.family == "python" else -1]
        return not values.is_fixed(last)
    if not re.fullmatch(_RESPONDS, call.path):
        return False
    if call.path.startswith(("fmt.", "io.", "w.")):
        if "ResponseWriter" not in text(field(values.code.scope(call.node), "parameters")):
            return False
        given = call.arguments[call.path != "w.Write" :]
    else:
        given = call.arguments[:1]
    return _is_unsafe_markup(values, given)


def _html_from_routes(values: Values) -> Iterator[Finding]:
    """Flask sends a string that a view returns as HTML."""
    code = values.code
    for node in code.nodes("return_statement") if code.family == "python" else ():
        holder = code.parent(code.scope(node))
        marks = (text(each) for each in children(holder)[:5] if each.type == "decorator")
        if any(re.search(r"\.(?:route|get|post)\(", each) for each in marks):
            strings = [each for each in children(node) if values.pieces(values.origins(each)[0])]
            if _is_unsafe_markup(values, strings):
                yield found("html-injection", node, "return")


def _is_unsafe_markup(values: Values, given: list[Node]) -> bool:
    written = " ".join(text(origin) for each in given for origin in values.origins(each))
    return bool(re.search(r"</?[a-z]\w*[ >]", written)) and not all(map(values.is_fixed, given))


def _html_properties(values: Values) -> Iterator[Finding]:
    for each in values.assignments:
        name = each.name.rpartition(".")[2]
        is_markup = name in ("innerHTML", "outerHTML") and name != each.name
        takes_nothing = re.fullmatch(r"\w+\(\)", text(each.value))
        if is_markup and each.value and not takes_nothing and not values.is_fixed(each.value):
            yield found("html-injection", each.node, name)
    for pair in values.code.nodes("pair"):
        value = field(pair, "value")
        if text(field(pair, "key")) == "__html" and value and not values.is_fixed(value):
            yield found("html-injection", pair, "dangerouslySetInnerHTML")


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
