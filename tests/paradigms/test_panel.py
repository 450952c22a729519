import json
import re

import pytest

import think_different
from tests.scripts import cli, events, obedient, on, prompt_of, write
from tests.server import Refuse, Say, Server
from think_different.errors import UsageError

PANEL = "alder,birch"
COMPARISON = """
[Kept_1] Both want a queue. | From: View_A, View_B
[Kept_2] Retries need keys, which the task confirms. | From: View_A
[Rejected_1] Cron cannot run hourly: it can. | From: View_B
[Disputed_1] Cost: View_A is right. | From: View_A, View_B
[Kept_3] A stray point. | From: View_Z
"""


def part_of(body):
    return prompt_of(body).rpartition("Your part:")[2]


def comparing(body):
    return COMPARISON if "[Kept_1]" in part_of(body) else obedient(prompt_of(body))


def ask(server, paradigm, **options):
    given = {"model": "main", "base_url": server.url, "panel": PANEL} | options
    return think_different.think("Queue or cron?", paradigm, **given)


def models_of(result):
    return {step.id: step.model for step in result.steps if step.model != "main"}


def gates(result):
    return "\n".join(step.gate or "" for step in result.steps)


@pytest.mark.parametrize(
    ("paradigm", "intensity", "dealt"),
    [
        ("debate", "standard", ["advocate", "critic"]),
        ("hats", "standard", ["red", "black", "yellow", "green"]),
        ("angles", "standard", ["system", "adversary", "pragmatist"]),
        ("got", "deep", ["node.A", "node.B", "node.C"]),
        ("cot", "standard", ["sample.1", "sample.2", "sample.3", "sample.4"]),
    ],
)
def test_blind_steps_are_dealt_in_turn_and_no_prompt_names_a_model(paradigm, intensity, dealt):
    with Server(comparing) as server:
        result = ask(server, paradigm, intensity=intensity)
    assert result.status == "complete" and result.mode == "run"
    assert [*models_of(result).values()] == (["alder", "birch"] * 3)[: len(dealt)]
    assert [*models_of(result)] == dealt
    assert "alder took" in result.thinking and "birch took" in result.thinking
    assert not re.search("alder|birch", json.dumps([body["messages"] for body in server.requests]))


def test_one_model_judges_a_deep_debate_in_both_orders():
    with Server(comparing) as server:
        result = ask(server, "debate", intensity="deep")
    assert [step.model for step in result.steps if step.id.startswith("judge")] == ["main"] * 2


def test_code_says_where_the_models_stand_and_the_answer_gets_the_reasons():
    with Server(comparing) as server:
        said = gates(ask(server, "got"))
    assert "✓ Agreed by alder, birch: Both want a queue." in said
    assert "✓ Only alder, and kept: Retries need keys, which the task confirms." in said
    assert "✗ Only birch, and rejected: Cron cannot run hourly: it can." in said
    assert (
        "≠ alder, birch disagreed: Cost: Node A is right" in said
        and "unclear: A stray point." in said
    )
    assert "Rejected: Cron cannot run hourly" in prompt_of(server.requests[-1])


def test_two_views_of_one_model_are_not_an_agreement():
    def model(body):
        same = "[Kept_1] A queue. | From: View_A, View_C"
        return same if "[Kept_1]" in part_of(body) else comparing(body)

    with Server(model) as server:
        assert "✓ Only alder, and kept: A queue." in gates(ask(server, "hats"))


def test_a_vote_shows_which_model_gave_which_result():
    def model(body):
        return obedient(prompt_of(body)).replace("42", "41" if body["model"] == "birch" else "42")

    with Server(model) as server:
        said = gates(ask(server, "cot"))
    assert "The models disagreed" in said and "42: alder" in said and "41: birch" in said
    assert "The vote is tied" in said and "41" in prompt_of(server.requests[-1])


def test_a_finding_that_one_model_made_is_tested_and_falls_with_a_reason():
    def model(body):
        if "refuted" not in part_of(body):
            return obedient(prompt_of(body))
        first, *rest = re.findall(r"(?m)^\[(\w+)\]", part_of(body))
        lines = [f"[{label}] It does. | Status: confirmed" for label in rest]
        return "\n".join([f"[{first}] The task rules it out. | Status: refuted", *lines])

    with Server(model) as server:
        said = gates(ask(server, "angles"))
    assert re.search(r"✗ Only alder, and rejected: \w+\. The task rules it out", said)
    assert "✓ Only birch, and kept" in said


def test_a_seat_outranks_the_panel():
    with Server(comparing) as server:
        dealt = models_of(ask(server, "debate", seats={"critic": "cedar"}))
    assert dealt == {"advocate": "alder", "critic": "cedar"}


@pytest.mark.parametrize(
    "failure", [Refuse(401, "no"), Say("Half a", finish=None), Say("", finish="content_filter"), ""]
)
def test_the_run_goes_on_without_a_member_that_fails_and_says_so(failure):
    with Server(lambda body: failure if body["model"] == "birch" else comparing(body)) as server:
        done = cli(*on(server), "--think", "debate", "--panel", PANEL, "--json", "Go")
    [result] = events(done.stdout, "result")
    assert result["status"] == "complete" and "birch failed" in result["note"]
    assert "No step went to birch" in result["thinking"] and "Agreed" not in result["thinking"]
    assert "Half a" not in result["thinking"]
    assert "birch failed" in cli("runs", "show", "last", "--json").stdout


def test_if_every_member_fails_the_run_stops_and_resumes_with_its_panel():
    with Server(lambda body: Refuse(401, "no")) as server:
        assert cli(*on(server), "--think", "got", "--panel", PANEL, "Go").returncode == 1
        server.script = comparing
        [result] = events(cli("runs", "resume", "last", "--json").stdout, "result")
    assert result["status"] == "complete" and "Agreed by alder, birch" in result["thinking"]
    assert "failed" not in (result["note"] or "")


@pytest.mark.parametrize(
    ("paradigm", "panel", "says"),
    [
        ("tot", PANEL, "no blind steps"),
        ("critique", PANEL, "Add --intensity deep"),
        ("off", PANEL, "no blind steps"),
        ("debate", "alder", "two or more different"),
        ("debate", "alder,Alder", "two or more different"),
        ("debate", [1, 2], "two or more different"),
    ],
)
def test_a_panel_that_cannot_apply_is_refused(paradigm, panel, says):
    with Server(comparing) as server, pytest.raises(UsageError, match=says):
        ask(server, paradigm, panel=panel)
    assert not server.requests


def test_the_chat_sets_and_clears_a_panel_but_a_sessions_message_cannot():
    lines = ["/think got", "/think panel alder, birch", "Go", "/think panel off", "Go"]
    with Server(comparing) as server:
        cli(*on(server), *(word for line in lines for word in ("-p", line)))
        models = [body["model"] for body in server.requests]
        assert models.count("alder") == models.count("birch") == 1 and len(models) > 6
        with pytest.raises(UsageError):
            think_different.Session("got", model="m", base_url=server.url).ask(lines[1])


def test_an_eval_takes_a_panel_as_an_arm():
    write({"set.jsonl": '{"task": "6 times 7?", "answer": "42"}'})
    arms = ["--think", "got+run,got+panel", "--panel", PANEL, "--no-vote"]
    with Server(comparing) as server:
        done = cli("eval", "set.jsonl", *on(server), *arms)
    assert done.returncode == 0 and "got+panel" in done.stdout and "got+run" in done.stdout
    assert [body["model"] for body in server.requests].count("birch") == 1


def test_an_eval_counts_a_failed_member_as_a_failure_and_tries_again():
    write({"set.jsonl": '{"task": "6 times 7?", "answer": "42"}'})
    arms = ["--think", "got+panel", "--panel", PANEL, "--no-vote", "--json"]
    with Server(lambda b: Refuse(401, "no") if b["model"] == "birch" else comparing(b)) as server:
        assert "denied access" in cli("eval", "set.jsonl", *on(server), *arms).stdout
        server.script = comparing
        assert "denied access" not in cli("eval", "set.jsonl", *on(server), *arms).stdout


def test_a_main_model_that_is_a_member_is_replaced_in_every_step():
    with Server(lambda b: Refuse(401, "no") if b["model"] == "alder" else comparing(b)) as server:
        result = ask(server, "debate", model="alder")
    assert result.status == "complete" and {step.model for step in result.steps} == {"birch"}
    assert "alder failed" in result.note


@pytest.mark.parametrize("paradigm", ["debate", "angles", "cot"])
def test_a_later_turn_does_not_learn_who_wrote_what(paradigm):
    with Server(comparing) as server:
        session = think_different.Session(paradigm, model="m", base_url=server.url, panel=PANEL)
        assert all("alder" in session.ask(task).thinking for task in ("One?", "Two?"))
    assert not re.search("alder|birch", json.dumps([body["messages"] for body in server.requests]))


def test_two_models_that_name_one_line_have_not_agreed_by_that_alone():
    def model(body):
        if "Severity" in part_of(body):
            label = re.search(r"(?m)^\[(\w+)\]", part_of(body))[1]
            return f"[{label}] A fault. Observed: `eval(x) / n` (a.py:2) | Severity: high"
        return obedient(prompt_of(body))

    write({"a.py": "def f(x, n):\n    return eval(x) / n\n"})
    with Server(model) as server:
        said = gates(ask(server, "angles", files=["a.py"]))
    assert "Only alder" in said and "Only birch" in said and "Agreed" not in said


def test_a_panel_is_not_added_to_a_run_that_had_none():
    with Server(comparing) as server:
        cli(*on(server), "--think", "cot", "--run", "Go")
        assert (
            "had no panel" in cli("runs", "fork", "last", "--at", "answer", "--panel", PANEL).stderr
        )
