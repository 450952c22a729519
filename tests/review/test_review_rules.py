import re

import pytest

from tests.generated import ROOT
from think_different.locales.review_rules import RULE_TEXTS, RULE_TITLES
from think_different.review import analysis, sources
from think_different.review.rules import RULES, UNPARSED
from think_different.workspace import secrets

TWINS = re.findall(
    r"(?ms)^== (\S+) (\w+)\n(.*?)^--\n(.*?)(?=^==|\Z)",
    (ROOT / "tests/fixtures/review_twins.txt").read_text("utf-8"),
)


def review(text, suffix="py"):
    data = text if isinstance(text, bytes) else text.encode()
    return analysis.analyse([sources.from_bytes(f"a.{suffix}", data)])[0]


def rules(text, suffix="py"):
    return [f.rule for f in review(text, suffix).findings]


@pytest.mark.parametrize(
    ("rule", "suffix", "defect", "twin"), TWINS, ids=[" ".join(t[:2]) for t in TWINS]
)
def test_a_defect_is_found_and_its_twin_is_clean(rule, suffix, defect, twin):
    found = {f.rule: f for f in review(defect, suffix).findings}
    if rule == "syntax-error" and suffix != "py":
        # How sure this is depends on the parsers that are installed.
        assert found.keys() & set(UNPARSED)
    else:
        assert found[rule].blocks == (RULES[rule].severity in ("critical", "high"))
    assert rules(twin, suffix) == []


def test_every_rule_has_words_and_a_case():
    assert RULES.keys() == RULE_TEXTS.keys() == RULE_TITLES.keys()
    assert RULES.keys() == {twin[0] for twin in TWINS} | {"complex-function", "partly-read"}


@pytest.mark.parametrize(
    ("suffix", "start", "branch", "end"),
    [
        ("py", "def f(a):\n", "    if a:\n        g()\n", ""),
        ("ts", "function f(a) {\n", "if (a) { g(); }\n", "}\n"),
        ("go", "package a\nfunc f(a bool) {\n", "if a { g() }\n", "}\n"),
        ("rs", "fn f(a: bool) {\n", "if a { g(); }\n", "}\n"),
    ],
)
def test_complexity_is_judged_a_function_not_a_file(suffix, start, branch, end):
    [function] = review(start + branch * 26 + end, suffix).metrics.functions
    assert (function.cyclomatic, function.cognitive) == (27, 26)
    assert rules(start + branch * 26 + end, suffix) == ["complex-function"]
    second = start.removeprefix("package a\n").replace("f(", "h(")
    assert rules(start + branch * 20 + end + second + branch * 20 + end, suffix) == []


def test_lines_are_true_whatever_the_file_was_saved_with():
    text = "\ufeff# é\x0c\r\n\r\nx = '中'; y = eval(z)\r\n"
    assert [(f.rule, f.line, f.subject) for f in review(text).findings] == [
        ("code-injection", 3, "eval")
    ]
    assert rules(b"# caf\xe9\neval(z)\n") == ["code-injection"]


def test_a_comment_waives_one_rule_on_one_line():
    file = review(
        "eval(a)  # think-different: ignore[code-injection]\n"
        "# think-different: ignore[code-injection] the input is ours\n"
        "eval(b)\n"
        "eval(c)  # think-different: ignore[secret]\n"
        "eval(d + '# think-different: ignore[code-injection]')\n"
    )
    assert ([f.line for f in file.findings], file.waived) == ([4, 5], 2)


def test_masking_keeps_lines_and_leaves_nothing():
    body = "MIIEow" + "Qk7Zp2" * 9
    key = "AKIA" + "Q3F7ZL2MX9VB4TRD"
    text = f'k = """-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----"""\n# {key}\n'
    masked = secrets.mask(text)
    assert body not in masked and key not in masked and masked.count("\n") == text.count("\n")


def test_absurd_nesting_is_skipped():
    assert review("x = " + "[" * 5000 + "]" * 5000, "js").source.skipped == "oversized"


def test_one_string_built_on_several_lines_is_one_finding():
    assert rules("s = ''\nfor r in rows:\n    s += r\n    s += ','\n") == ["concat-in-loop"]


def test_a_short_password_is_masked_without_masking_its_namesakes():
    assert secrets.mask('url = "db://me:url@host"') == 'url = "db://me:[masked]@host"'
