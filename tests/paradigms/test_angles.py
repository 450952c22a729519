import re

import pytest

from tests.scripts import Scripted, driven, obedient, play, turn
from think_different.harness.attachments import Attachment
from think_different.harness.model import Message
from think_different.runs import runner


def test_angles_rank_by_severity():
    played = play(
        "angles",
        {
            "system": "[System_1] slow | Severity: low",
            "adversary": "[Adversary_1] injection | Severity: high",
            "pragmatist": "No findings.",
        },
    )
    assert "Adversary_1 (high), System_1 (low)." in played.gate("pragmatist")
    assert played.prompts["synthesis"].index("injection") < played.prompts["synthesis"].index(
        "slow"
    )


def test_deep_angles_adds_angles_chosen_for_the_task():
    played = play(
        "angles", {"choose": "[Angle_1] a regulator\n[Angle_2] a child"}, intensity="deep"
    )
    assert "a regulator" in played.prompts["fourth"] and "a child" in played.prompts["fifth"]


def test_an_unrated_finding_ranks_above_a_medium_one():
    replies = {"system": "[System_1] slow | Severity: medium", "adversary": "It leaks keys."}
    played = play("angles", replies | {"adversary.repair": "It does."})
    assert "Pragmatist_1 (high), Adversary_1 (unscored), System_1 (medium)" in played.gate(
        "pragmatist"
    )
    assert "It leaks keys." in played.prompts["synthesis"]


def test_only_an_unrated_finding_is_called_so_and_each_angle_has_its_title():
    unrated = {"system": "It is slow.", "system.repair": "It is."}
    played = play("angles", unrated, intensity="deep")
    assert "taken as serious: System_1." in played.gate("fifth")
    titles = {step.id: step.title for step in played.result.steps}
    assert titles["fourth"] == "Angle Fourth" and "Angle " not in titles["system"]


SOURCE = Attachment("src/app.py", "".join(f"line_{n} = compute({n})\n" for n in range(1, 301)))


def finding(label, line, severity="high"):
    return f"[{label}] Observed: `line_{line} = compute` Fault {line}. | Severity: {severity}\n"


def reviewed(replies, **options):
    quiet = dict.fromkeys(("system", "adversary", "pragmatist"), "No findings.")
    return play("angles", quiet | replies, files=[SOURCE], **options)


def test_no_cap_holds_and_each_finding_reaches_the_answer_with_its_file_and_line():
    played = reviewed({"system": "".join(finding(f"System_{n}", n) for n in range(1, 121))})
    assert "at most" not in played.prompts["system"] and "system.repair" not in played.prompts
    tests = "".join(prompt for call, prompt in played.prompts.items() if call.startswith("verify"))
    for n in range(1, 121):
        assert f"[System_{n}] (high, src/app.py:{n})" in tests
        assert f"(high, src/app.py:{n})" in played.result.answer


def test_findings_at_one_line_are_merged_and_both_texts_are_tested():
    other = finding("Adversary_1", 7).replace("Fault 7", "Another view")
    played = reviewed({"system": finding("System_1", 7, "low"), "adversary": other})
    assert "same line: Adversary_1 = System_1." in played.gate("pragmatist")
    assert "Fault 7" in played.prompts["verify"] and "Another view" in played.prompts["verify"]
    assert played.result.answer.count("src/app.py:7") == 1
    assert "Fault 7" in played.result.answer and "Another view" in played.result.answer


def test_a_finding_leaves_the_answer_only_with_a_reason_in_the_thinking():
    verdicts = (
        "[System_1] It is so. | Status: confirmed\n"
        "[System_2] Line 3 guards it. | Status: refuted\n"
        "[System_3] The same as System_1. | Status: duplicate\n"
        "[System_4] The same as System_2. | Status: duplicate\n"
        "[System_5] | Status: refuted\n"
        "[System_6] The caller is not shown. | Status: unsure\n"
        "[System_7] It is so. | Status: confirmed\n"
    )
    synthesis = (
        "Left out [System_6]: it is in dead code.\n"
        "<answer>Mend one. [System_1]\nMend app.py:7, and keep a[Index_1].</answer>"
    )
    system = "".join(finding(f"System_{n}", n) for n in range(1, 8))
    result = reviewed({"system": system, "verify": verdicts, "synthesis": synthesis}).result
    assert result.answer.startswith("Mend one.\nMend app.py:7, and keep a[Index_1].\n\nAlso found")
    assert re.findall(r"Fault (\d)", result.answer) == ["4", "5"]
    for reason in ("refuted: Line 3 guards it.", "same as System_1.", "out: it is in dead code."):
        assert reason in result.thinking


def test_in_parts_each_finding_is_tested_against_its_own_part():
    run = runner.start(turn("angles", store=False), files=[SOURCE])
    run.split(4000)

    def script(prompt):
        if "[System_1] the problem" not in prompt:
            return "No findings." if "Review the work" in prompt else obedient(prompt)
        return finding("System_1", re.search(r"line_(\d+)", prompt)[1])

    result, _ = driven(run, model := Scripted(script))
    assert len(model.requests) == run.expected_calls == 9
    [(first, second)] = re.findall(r"(?s)app.py:(\d+).*app.py:(\d+)", result.answer)
    test = model.requests[-2].messages[-1].content
    assert f"[System_2] (high, src/app.py:{second})" in test and "line_300 " in test
    assert first == "1" and "line_1 " not in test


def test_a_line_that_stands_twice_merges_nothing_and_its_cited_number_chooses():
    source = Attachment("a.py", "return None\nx\nreturn None\ny\nreturn None\n")
    cited = ("a.py", "a.py", "a.py:5")
    system = "".join(
        f"[System_{n}] Observed: `return None` ({place}) Fault {n}. | Severity: low\n"
        for n, place in enumerate(cited, 1)
    )
    answer = play("angles", {"system": system}, files=[source]).result.answer
    assert answer.count("(low, a.py:1 or a line like it)") == 2 and "(low, a.py:5)" in answer


@pytest.mark.parametrize(
    ("written", "added"),
    [
        ("api/utils.py:2 is wrong.", ["2"]),
        ("utils.py:2 is wrong.", ["1", "2"]),
        ("**[System_1]** One. Two (System_2).", []),
    ],
)
def test_a_place_stands_for_a_finding_only_if_it_is_that_ones_alone(written, added):
    system = "".join(
        f"[System_{n}] Fault {n} at {folder}/utils.py:2 | Severity: low\n"
        for n, folder in enumerate(("api", "db"), 1)
    )
    synthesis = f"Left out [System_2]:\nNow the answer.\n<answer>{written}</answer>"
    answer = reviewed({"system": system, "synthesis": synthesis}).result.answer
    assert re.findall(r"Fault (\d)", answer) == added and not re.search(r"\*|System", answer)


def test_json_stays_json_and_a_finding_that_it_lacks_makes_it_partial():
    result = reviewed({"system": finding("System_1", 1), "synthesis": "<answer>[]</answer>"}).result
    assert (result.answer, result.status) == ("[]", "partial") and "System_1" in result.error


def test_what_was_just_written_in_a_chat_is_a_source():
    history = [Message("user", "Write pay"), Message("assistant", "def pay(): ...")]
    result, _ = driven(runner.start(turn("angles", "Review that"), history))
    assert "verify" in [step.id for step in result.steps] and "about system_1" in result.answer


@pytest.mark.parametrize(
    "layout",
    [
        "{quote}\n[{label}] Fault {n}. | {end}\n",
        "{quote}\nObserved: `line_9 =`\n[{label}] Fault {n}. | {end}\n\n",
        "[{label}] Fault {n}. | {end}\n{quote}\n",
    ],
)
def test_a_quote_above_or_below_its_entry_gives_that_entry_its_place(layout):
    system = "".join(
        layout.format(
            quote=f"Observed: `line_{n} =` (app.py)", label=f"System_{n}", n=n, end="Severity: low"
        )
        for n in (1, 2, 3)
    )
    gate = reviewed({"system": system}).gate("pragmatist")
    assert re.findall(r"System_(\d) \(low, src/app.py:(\d)", gate) == [(n, n) for n in "123"]


def test_a_synthesis_that_stops_before_its_answer_is_asked_for_it():
    replies = {
        "system": finding("System_1", 1) + finding("System_2", 2),
        "synthesis": "System_1 matters most.\nLeft out [System_2]: dead code.",
        "synthesis.2": "<answer>Mend it. [System_1]</answer>",
    }
    result = reviewed(replies).result
    assert result.answer == "Mend it." and "System_2 is left out: dead code." in result.thinking
