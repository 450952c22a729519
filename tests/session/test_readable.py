import pytest
from hypothesis import given
from hypothesis import strategies as st

from think_different.session import readable


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[Cause_A] A `a | b: c` lock | Status: ok", "**Cause A** A `a | b: c` lock (status: ok)"),
        ("- **[Branch_A.1]** Go | Score: 7/10", "- **Branch A.1** Go (score: 7/10)"),
        ("[Merged_1] Both | From: A1, B2", "**Merged 1** Both (from: A1, B2)"),
        ("[Cause_B] 缓存 | 状态：排除", "**Cause B** 缓存 (状态: 排除)"),
        ("Harness gate (external control): pruned Branch_B.", "→ Pruned Branch B."),
        ("*A first version, reread*", "*Writing the answer*"),
    ],
)
def test_the_syntax_that_code_reads_is_not_shown(written, shown):
    assert readable.thinking(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "```\n[Cause_A] x | Status: 503\n```",
        "| Plan | Cost: low |\n|---|---|",
        "Set MAX_A and `Foo_B`, as [A1](b) says.",
    ],
)
def test_code_tables_and_links_stay(text):
    assert readable.thinking(text) == text


PIECES = ["`", "```", "\n", "[Cause_A]", " | Status: ok", "word", "**", "\0", "Branch_B", "|"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_word_is_lost(text):
    assert readable.thinking(text).count("word") == text.count("word")


def test_gates_in_brief_keep_each_warning_and_cut_each_list():
    ranked = ", ".join(f"System_{n} (high, a.py:{n})" for n in range(40))
    gates = [
        "Harness gate (external control): Quotes checked: a.py:1 “x. Y”. Not where it was cited: "
        "z.",
        f"Harness gate (external control): ranked by severity: {ranked}. Reasoned, not observed: "
        f"{ranked}. The ratings are its own.",
        "Harness gate (external control): Quotes checked: b.py:2 “y”.",
    ]
    warning, ranking, quotes = readable.gates_in_brief(gates)
    assert (warning, quotes) == ("Not where it was cited: z.", "Quotes checked: b.py:2 “y”.")
    assert ranking.startswith("Reasoned, not observed: System 0")
    assert ranking.endswith("… The ratings are its own.") and len(ranking) < 220


def test_a_findings_gist_is_its_place_and_its_point():
    text = "Observed: `f(x)` (src/a.py:3)\nObserved: `g()` (b.py:9)\n\nIt is called twice.\n\nMore."
    assert readable.gist(text) == "a.py:3: It is called twice."
    assert readable.gist("Observed: `1998` (python3 -c)\nIt truncates.") == "It truncates."


def test_a_long_command_gives_way_to_what_it_printed():
    [line] = readable.gates_in_brief([f"✓ Cause_A is confirmed: `{'x' * 200}` printed “1998”"])
    assert line == f"✓ Cause A is confirmed: `{'x' * 37}…` printed “1998”"
