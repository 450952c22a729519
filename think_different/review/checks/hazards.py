"""Finds risks that need no tainted input: unsafe settings, weak crypto, races and recursion."""

import re
from collections import defaultdict
from collections.abc import Iterator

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
    within,
)
from think_different.review.rules import Finding
from think_different.review.values import Values, unwrap

_SET_TO = r"[^\w!=]*=?[^\w!=]*"
_NO_TLS_CHECK = (
    rf"(?:rejectUnauthorized|strictSSL){_SET_TO}false|InsecureSkipVerify{_SET_TO}true|"
    rf"NODE_TLS_REJECT_UNAUTHORIZED{_SET_TO}0\W*|"
    r"check_hostname = False|verify_mode = (?:ssl\.)?CERT_NONE|"
    r"\.verify = False"
)
_OPTS_OUT = (
    r"(?i)(?:\bnot |!|\bno_?|skip_?|disable_?)[\w.]*?(?:verif|check|strict|unauthori|cert_req)|"
    r"(?:verif|check|strict|unauthori[sz]ed|cert_reqs)[\w.]* (?:is|===?) (?:false|0|\S*NONE)|"
    r"(?<!not )(?<![!\w.])[\w.]*(?:insecure|unsafe|self_?signed|invalid_?cert)"
)
_WEAK_CRYPTO = (
    r"(?:md5|sha1)\.(?:New|Sum)|(?:des|rc4)\.New\w*Cipher|"
    r"(?:.*::)?(?:md5::compute|(?:Md5|Sha1)::\w+)"
)
_SECRET_NAME = r"(?i)(?:token|secret|password|nonce|salt|otp|session_?id|api_?key)$"
_PREDICTABLE = (
    r"\bMath\.random\(|\brandom\.(?:random|randint|choices?|randrange|getrandbits|sample)\("
)
_EXISTS = (
    r"os\.path\.(?:exists|isfile|isdir)|os\.access|(?:fs\.)?(?:existsSync|accessSync)|os\.L?[sS]tat|"
    r"(?:std::)?fs::(?:metadata|exists)"
)
_USES_PATH = (
    r"open|os\.(?:remove|unlink|mkdir|makedirs|rename|chmod)|shutil\.rmtree|"
    r"(?:fs\.)?(?:readFile|writeFile|unlink|mkdir|open|rm)(?:Sync)?|"
    r"(?:os|ioutil)\.(?:Open|OpenFile|Create|Remove|Mkdir|ReadFile|WriteFile)|"
    r"(?:std::)?(?:fs::)?(?:File::(?:open|create)|read_to_string|remove_file|create_dir)|"
    r"(?:std::)?fs::(?:read|write)"
)
_PATH_METHODS = ("open", "unlink", "mkdir", "read_text", "read_bytes", "write_text", "write_bytes")
_BRANCHES = grammar.IFS | grammar.SWITCHES | grammar.TERNARIES | {"try_statement"}
_CONDITIONALS = _BRANCHES | grammar.LOOPS | grammar.COMPREHENSIONS
_SHORT_CIRCUITS = ("and", "or", "&&", "||", "??")
_EXITS = r"\b(?:return|raise|throw|panic|assert|exit|yield|await)\b|\?[;.)]"


def check(values: Values) -> Iterator[Finding]:
    yield from _unsafe_assignments(values)
    yield from _unsafe_calls(values.code)
    yield from _check_then_use(values.code)
    yield from _unbounded_recursion(values)
    yield from _recursive_getters(values.code)


def _unsafe_assignments(values: Values) -> Iterator[Finding]:
    code = values.code
    assignments = [binding.node for binding in values.assignments]
    for node in code.nodes("pair", "keyed_element") + assignments:
        if node.end_byte - node.start_byte < 200 and re.search(f"(?:{_NO_TLS_CHECK})$", text(node)):
            yield _tls_finding(code, node)
    predictable = _PREDICTABLE + (r"|\brand\.\w+\(" if '"math/rand' in code.source else "")
    for binding in values.assignments:
        if re.search(_SECRET_NAME, binding.name) and re.search(predictable, text(binding.value)):
            yield finding_at("weak-random", binding.node, binding.name)
    for node in code.nodes("return_statement"):
        name = code.name_of(code.scope(node))
        if re.search(_SECRET_NAME, name) and re.search(predictable, text(node)):
            yield finding_at("weak-random", node, name)


def _tls_finding(code: ParsedFile, node: Node) -> Finding:
    """Report disabled TLS checks, at a lower severity in a branch such as `if not verify`."""
    finding = finding_at("tls-unverified", node)
    inner = node
    for outer in code.ancestors(node):
        if outer.type in (*grammar.IFS, "elif_clause"):
            condition = text(field(outer, "condition"))
            negated = "" if inner == field(outer, "consequence") else "not "
            if condition and re.search(_OPTS_OUT, negated + condition.strip("()")):
                return finding.lower("medium", "optional")
        inner = outer
    return finding


def _unsafe_calls(code: ParsedFile) -> Iterator[Finding]:
    if code.family == "python":
        return
    for call in code.calls:
        first = text(call.arguments[0])[:40] if call.arguments else ""
        accepts_any = "danger_accept_invalid_" in call.name and first == "true"
        if accepts_any or first == "SslVerifyMode::NONE" or call.name == "InsecureIgnoreHostKey":
            # In a chain of calls, the line that matters is this call's own.
            yield _tls_finding(code, field(call.node, "arguments") or call.node)
        weak_name = re.fullmatch(r"(?i)\W(md5|sha-?1|des[\w-]*|rc4|aes-\d+-ecb)\W", first)
        if weak_name and re.fullmatch(r"create(?:Hash|Cipher(?:iv)?)", call.name):
            yield finding_at("weak-crypto", call.node, weak_name[1])
        elif re.fullmatch(_WEAK_CRYPTO, call.path):
            yield finding_at("weak-crypto", call.node, call.path)
        if re.fullmatch(r"http\.(?:Get|Post|PostForm|Head)", call.path):
            yield finding_at("no-timeout", call.node, call.path)
        sets_mode = re.fullmatch(r"(?i)chmod(?:sync)?|from_mode|set_mode", call.name)
        if sets_mode and any(re.fullmatch("0o?(?:777|666)", text(a)) for a in call.arguments):
            yield finding_at("unsafe-setting", call.node, call.name)


def _check_then_use(code: ParsedFile) -> Iterator[Finding]:
    checked: dict[tuple[int, str], Node] = {}
    for call in code.calls:
        first = text(unwrap(call.arguments[0])) if call.arguments else ""
        if re.fullmatch(_EXISTS, call.path) or (call.name in ("exists", "is_file") and not first):
            test = code.enclosing(call.node, grammar.IFS)
            if test and not within(call.node, field(test, "consequence")):
                checked[code.scope(call.node).id, first or _path_of(call.receiver)] = test
            continue
        if not checked:
            continue
        is_method = call.name in _PATH_METHODS and not re.fullmatch(_USES_PATH, call.path)
        if not (is_method or re.fullmatch(_USES_PATH, call.path)):
            continue
        path = text(call.receiver) if is_method else first
        test = checked.pop((code.scope(call.node).id, path), None)
        if test and _relies_on(code, call, test):
            last_line = call.node.end_point[0] + 1
            yield Finding("check-then-use", test.start_point[0] + 1, last_line, call.name)


def _path_of(receiver: Node | None) -> str:
    return re.sub(r"^Path(?:::new)?\(&?(.*)\)$", r"\1", text(receiver))


def _relies_on(code: ParsedFile, use: CallSite, test: Node) -> bool:
    """Whether a use is in the test's branch or soon after its exit, and handles no failure."""
    if re.search(r"exist_ok|missing_ok|recursive|O_EXCL|\Wwx\W", text(use.node)):
        return False
    tries = (outer for outer in code.ancestors(use.node) if outer.type == "try_statement")
    if any(not within(test, block) for block in tries):
        return False
    soon = use.node.start_point[0] - test.end_point[0] <= 3
    return within(use.node, test) or (soon and re.search(_EXITS, text(test)) is not None)


def _unbounded_recursion(values: Values) -> Iterator[Finding]:
    code = values.code
    by_name: dict[str, list[CallSite]] = defaultdict(list)
    for call in code.calls:
        by_name[call.name].append(call)
    named = ("function_definition", "function_declaration", "method_declaration", "function_item")
    for function in code.nodes(*named, "method_definition", "arrow_function"):
        name = code.name_of(function)
        calls = (call for call in by_name.get(name, ()) if _calls_itself(values, function, call))
        if any(_always_runs(code, function, call.node) for call in calls):
            yield finding_at("unbounded-recursion", function, name)


def _recursive_getters(code: ParsedFile) -> Iterator[Finding]:
    """Find properties that return themselves, and so recurse with no explicit call."""
    for function in code.nodes("function_definition", "method_definition"):
        holder = code.parent(function)
        decorator = text(holder.children[0]) if holder.type == "decorated_definition" else ""
        if decorator == "@property" or any(child.type == "get" for child in function.children):
            name, body = code.name_of(function), statements(function)
            if body and re.fullmatch(rf"return (?:self|this)\.{re.escape(name)};?", text(body[0])):
                yield finding_at("unbounded-recursion", function, name)


def _calls_itself(values: Values, function: Node, call: CallSite) -> bool:
    code = values.code
    if not within(call.node, function) or call.node.type not in ("call", "call_expression"):
        return False
    if code.scope(call.node) != function or call.node.children[0].type == "generic_function":
        return False
    holder = code.parent(function)
    owner = code.parent(code.parent(holder) if holder.type == "decorated_definition" else holder)
    if function.type == "method_declaration":
        receivers = children(field(function, "receiver"))
        return bool(receivers) and call.path == f"{text(field(receivers[0], 'name'))}.{call.name}"
    if function.type == "method_definition" or owner.type in ("class_definition", "impl_item"):
        # Inside a Rust trait's method, the same name is usually the type's own method.
        is_on_self = call.path in (f"self.{call.name}", f"this.{call.name}", f"Self::{call.name}")
        return is_on_self and text(field(owner, "trait")) in ("", "Default")
    # A parameter, an import or an inner function may have taken the name.
    name = re.escape(call.name)
    body = text(field(function, "body"))
    inner = re.search(rf"\b(?:def|fn|function) {name}\b", body)
    bound = any(within(b.node, function) for b in values.bindings(call.node.children[0]))
    is_mentioned = re.search(rf"\b{name}\b(?!\()", body)
    rebinds = is_mentioned and re.search(r"\b(?:import|use)\b", text(function))
    return call.path == call.name and owner.type != "trait_item" and not (inner or bound or rebinds)


def _always_runs(code: ParsedFile, function: Node, call: Node) -> bool:
    for node in code.ancestors(call):
        if node == function:
            break
        operator = text(field(node, "operator")) if node.type in grammar.BINARIES else ""
        if operator in _SHORT_CIRCUITS or node.type in _CONDITIONALS:
            return False
    before = (node for node in statements(function) if node.end_byte <= call.start_byte)
    is_generator = re.search(r"\byield\b", text(function))
    return not is_generator and not any(re.search(_EXITS, text(node)) for node in before)
