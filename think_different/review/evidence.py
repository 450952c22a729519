"""Lowers a finding's severity when the code or the kind of file gives no reason to block."""

import re
from collections.abc import Iterable, Iterator

from think_different.review import grammar
from think_different.review.code import ParsedFile, field, text
from think_different.review.kinds import NOT_WRITTEN_HERE, Kind
from think_different.review.rules import Finding, Taint
from think_different.workspace.secrets import PROVIDERS

_TEST_CALLS = r"(?:describe|it|test|(?:before|after)(?:Each|All)?)(?:\.\w+)*"
_TEST_NAMES = r"[tT]est|pytest_|Benchmark|\w+Test(?:s|Case)?$"


def weigh(
    findings: Iterable[Finding], code: ParsedFile, kind: Kind, *, is_by_path: bool
) -> Iterator[Finding]:
    """Drop or lower findings. `is_by_path` says that `kind` was guessed from the path alone."""
    tests = _inline_tests(code)
    for finding in findings:
        local_kind = kind
        if any(finding.line in lines for lines in tests):
            local_kind = "test"
        elif is_by_path and finding.taint == Taint.REMOTE:
            # A path can mislead: a shop's own code may be in `vendors/`.
            is_test = kind == "test" and _is_in_a_test_case(code, finding)
            local_kind = "test" if is_test else "source"
        is_irrelevant = local_kind in NOT_WRITTEN_HERE and finding.hat != "black"
        if finding.taint == Taint.SAFE or is_irrelevant:
            continue
        if _is_a_providers_key(finding) or _is_excused(finding, local_kind):
            yield lower_for_kind(finding, local_kind)
        elif finding.taint == Taint.UNKNOWN:
            yield finding.lower("medium", "untraced")
        elif finding.rule in ("secret", "possible-secret") and _is_documentation(code, finding):
            yield finding.lower("low", "docstring")
        else:
            yield finding


def lower_for_kind(finding: Finding, kind: Kind) -> Finding:
    """Lower a finding if a file of this kind excuses it."""
    if _is_a_providers_key(finding) or not _is_excused(finding, kind):
        return finding
    return finding.lower("medium" if kind in ("example", "build", "script") else "low", kind)


def _is_a_providers_key(finding: Finding) -> bool:
    return finding.rule == "secret" and finding.subject in PROVIDERS


def _is_excused(finding: Finding, kind: Kind) -> bool:
    if kind == "source" or finding.hat == "red" or finding.rule == "partly-read":
        return False
    if finding.rule == "syntax-error":
        return kind not in ("test", "build", "script")
    if kind in ("build", "script"):
        lowest_blocking = Taint.REMOTE if kind == "build" else Taint.COMMAND_LINE
        return finding.taint is not None and finding.taint < lowest_blocking
    # People copy an example into programs that face the world.
    return not (kind == "example" and finding.taint == Taint.REMOTE)


def _is_in_a_test_case(code: ParsedFile, finding: Finding) -> bool:
    """Whether a finding is in a test or a fixture, where a `request` is not remote input."""
    cases = [call.node for call in code.calls if re.fullmatch(_TEST_CALLS, call.path)]
    for node in code.nodes("function_definition", "function_declaration", "class_definition"):
        if re.match(_TEST_NAMES, text(field(node, "name"))):
            cases.append(node)
    cases += (code.parent(node) for node in code.nodes("decorator") if "fixture" in text(node))
    return any(case.start_point[0] < finding.line <= case.end_point[0] + 1 for case in cases)


def _inline_tests(code: ParsedFile) -> list[range]:
    """The lines of Rust's `#[test]` and `#[cfg(test)]` items."""
    spans = []
    for mark in code.nodes("attribute_item"):
        if re.fullmatch(r"#\[(?:cfg\(test\)|(?:\w+::)?test(?:\(.*\))?)\]", text(mark)):
            item = mark
            while item.type in ("attribute_item", *grammar.COMMENTS) and item.next_named_sibling:
                item = item.next_named_sibling
            spans.append(range(item.start_point[0] + 1, item.end_point[0] + 2))
    return spans


def _is_documentation(code: ParsedFile, finding: Finding) -> bool:
    """Whether it is in a docstring. A plain comment may be disabled code with a real password."""
    if finding.offset is None:
        return False
    start = len(code.source[: finding.offset].encode())
    node = code.root.named_descendant_for_byte_range(start, start)
    if node is None:
        return False
    for outer in (node, *code.ancestors(node)):
        if outer.type in grammar.COMMENTS:
            # Go has no mark for documentation, but indents the samples in it.
            return text(outer).startswith(("/**", "///", "//!", "/*!", "//\t"))
        if outer.type == "string" and code.family == "python":
            return code.parent(outer).type in ("expression_statement", "block", "module")
    return False
