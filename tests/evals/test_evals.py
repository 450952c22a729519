import json
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.scripts import cli, obedient_server, on, prompt_of
from tests.server import Refuse, Say, Server
from think_different.evals import items, statistics


def task_set(n):
    lines = (
        json.dumps({"id": k, "task": f"Double #{k}#", "answer": 2 * k}) for k in range(1, n + 1)
    )
    Path("set.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    return "set.jsonl"


def right_when_thinking(body):
    """The right number also stands in a wrong reply's reasoning, where it must not count."""
    prompt = prompt_of(body)
    right = 2 * int(prompt.split("#")[1])
    if "<thinking_contract>" in prompt:
        return f"<reasoning>Answer: {right}</reasoning><answer>0</answer>"
    return f"Result: {right}" if "Your part:" in prompt else f"It is {right if right < 5 else 0}."


def evaluate(server, *arguments):
    done = cli("eval", *arguments, "--json", *on(server))
    return done.returncode, {each["name"]: each for each in json.loads(done.stdout)["arms"]}


def test_arms_stand_beside_both_baselines():
    with Server(right_when_thinking) as server:
        arguments = (task_set(12), "--think", "cot+run,cot", "--limit", "10", "--concurrency", "3")
        code, arms = evaluate(server, *arguments)
        paid = len(server.requests)
        shown = cli("eval", *arguments, *on(server)).stdout
        assert (code, paid, len(server.requests)) == (0, 50, 50) and server.peak <= 3
    assert [(a["paradigm"], a["correct"], a["total"]) for a in arms.values()] == [
        (None, 2, 10),
        ("cot", 10, 10),
        ("cot", 0, 10),
        ("vote", 2, 10),
    ]
    assert arms["cot+run"]["interval"] == pytest.approx([0.7225, 1], abs=1e-4)
    assert "+80 points" in shown and "It is better" in shown and "Reused" in shown
    assert "cot against no paradigm: -20 points" in shown and "within noise" in shown


def test_a_failure_is_shown_apart_and_is_all_that_a_second_run_pays_for():
    def script(body):
        refused = "#2#" in prompt_of(body) and "Reasoning:" in prompt_of(body)
        return Refuse(400, "no") if refused else right_when_thinking(body)

    with Server(script) as server:
        arguments = (task_set(3), "--think", "cot", "--run", "--no-vote")
        code, arms = evaluate(server, *arguments)
        assert (code, arms["cot"]["correct"], arms["cot"]["failed"]) == (1, 2, 1)
        server.script, paid = right_when_thinking, len(server.requests)
        code, arms = evaluate(server, *arguments)
        assert (code, arms["cot"]["correct"], len(server.requests) - paid) == (0, 3, 1)
        evaluate(server, *arguments, "--fresh")
        assert len(server.requests) - paid == 10


def test_a_bad_line_is_named_before_any_call():
    Path("bad.jsonl").write_text('{"task": "a", "answer": 1}\n\n{"task": "b"}\n{oops\n')
    with Server(obedient_server) as server:
        done = cli("eval", "bad.jsonl", "--think", "cot", "--limit", "3", *on(server))
    assert (done.returncode, server.requests) == (2, [])
    assert "line 3" in done.stderr and "line 4" in done.stderr


def test_a_cut_reply_is_reported():
    with Server(lambda body: Say(["So far 2"], "length")) as server:
        arguments = (task_set(2), "--think", "off")
        assert evaluate(server, *arguments)[1]["off"]["cut"] == 2
        assert "cut at the token cap" in cli("eval", *arguments, *on(server)).stdout


def test_the_statistics_match_worked_values():
    assert statistics.wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    difference = statistics.paired([True] * 8 + [False] * 2, [False] * 8 + [True] * 2)
    assert (difference.value, difference.p, difference.within_noise) == (0.6, 112 / 1024, True)
    assert statistics.paired([True], [True]).p == 1


def test_the_example_set_reads():
    read = items.TaskSetReader().read(ROOT / "examples/tasks.jsonl")
    assert [each.expected for each in read[4:]] == ["1200", "(A)", "no", "wednesday"]


def test_compare_shows_each_conclusion_and_keeps_markup_as_text():
    def script(body):
        return obedient_server(body).replace("answer text", "**Go** <script>x</script> [/b]\x1b[2J")

    with Server(script) as server:
        done = cli("compare", "<b>Why?", "--think", "tot,hats,off", "--html", "c.html", *on(server))
    page = Path("c.html").read_text("utf-8")
    assert (
        done.returncode == 0 and done.stdout.count("15 tokens") == 3 and "\x1b" not in done.stdout
    )
    assert page.count("<strong>Go</strong> &lt;script&gt;") == 2 and "<b>" not in page
