import pytest

from tests.scripts import job, play, turn
from think_different.harness.model import Reply
from think_different.models.local.blanks import OneOf
from think_different.models.local.steps import form_for
from think_different.runs import runner


def test_cot_flags_an_answer_that_leaves_its_reasoning():
    reasoning = {"reason": "6 x 2\nResult: 12"}
    assert "arrived at 12" in play("cot", reasoning | {"answer": "It is 15."}).gate("answer")
    assert play("cot", reasoning | {"answer": "It is $12."}).gate("answer") is None


def samples(*results):
    return {f"sample.{n}": f"Working.\nResult: {r}" for n, r in enumerate(results, 1)}


def test_deep_cot_stops_early_when_the_samples_agree():
    played = play("cot", samples(12, "12.0", "$12") | {"answer": "12."}, intensity="deep")
    assert list(played.prompts) == ["plain", "sample.1", "sample.2", "sample.3", "answer"]
    assert "12 wins with 3 of 3 blind samples. The vote stopped early" in played.gate("sample.3")


def test_the_model_is_asked_of_a_write_up_that_code_cannot_vouch_for():
    write_ups = {
        "answer": "The capital is Lyon.",
        "match.answer": "It gives Lyon.\nMatch: different",
        "answer.again": "Paris is the capital.",
    }
    played = play("cot", samples("Paris", "Paris", "Paris") | write_ups, intensity="deep")
    assert (played.result.answer, played.result.status) == ("Paris is the capital.", "complete")


def test_the_write_up_cannot_override_the_vote():
    write_ups = {"answer": "It is 15.", "answer.again": "She has 12."}
    played = play("cot", samples(12, 12, 15, 12, 12) | write_ups, intensity="deep")
    assert (played.result.answer, played.result.status) == ("She has 12.", "complete")
    assert "Dissent: 15 ×1" in played.gate("sample.5") and "again" in played.gate("answer")
    assert "15" not in played.prompts["answer"] + played.prompts["answer.again"]
    assert not any(call.startswith(("group", "match")) for call in played.prompts)


@pytest.mark.parametrize(
    "write_ups",
    [{"answer": "It is 15.", "answer.again": "It is 15."}, {"answer": "", "answer.repair": ""}],
)
def test_with_no_faithful_write_up_the_run_is_partial_and_gives_no_working(write_ups):
    result = play("cot", samples(12, 12, 12) | write_ups, intensity="deep").result
    assert (result.answer, result.status) == ("12", "partial") and "no write-up" in result.error


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize(
    ("result", "answer"),
    [("90 minutes", "It takes 1.5 hours."), ("50%", "It is 0.5."), ("15:30", "At 3:30 pm.")],
)
def test_a_write_up_in_another_form_stands(result, answer, intensity):
    replies = samples(*[result] * 3) | {"reason": f"Result: {result}", "answer": answer}
    played = play("cot", replies, intensity=intensity)
    assert (played.result.answer, played.gate("answer")) == (answer, None)
    assert [*played.prompts][-1] == "answer"


@pytest.mark.parametrize(
    ("verdict", "answer", "gate"),
    [
        ("Match: different", "Use 3.10.", "written again"),
        ("Match: same", "Use 3.1.", "The model says"),
        ("Hard to say.", "Use 3.1.", "may differ"),
    ],
)
def test_the_model_settles_a_write_up_that_is_in_doubt(verdict, answer, gate):
    replies = {"answer": "Use 3.1.", "match.answer": verdict, "answer.again": "Use 3.10."}
    played = play("cot", samples("3.1", *["3.10"] * 4) | replies, intensity="deep")
    assert "3.10 wins with 4 of 5" in played.gate("sample.5")
    assert played.result.answer == answer and gate in played.gate("answer")


def test_standard_cot_flags_a_doubt_as_a_doubt():
    played = play("cot", {"reason": "Result: 3.10", "answer": "Use 3.1."})
    assert "may differ" in played.gate("answer") and len(played.prompts) == 2


def groups(*numbers):
    return "\n".join(f"[Result_{n}] meaning | Group: g{g}" for n, g in enumerate(numbers, 1))


TWELVES = ("12", "12 apples", "twelve", "12 apples in total", "12 in all")
NINETIES = ("90 minutes", "1.5 hours", "an hour and a half", "1 h 30 min", "90")


def test_spellings_that_the_model_calls_the_same_vote_together():
    played = play("cot", samples(*TWELVES) | {"group.3": groups(1, 1)}, intensity="deep")
    assert "12 wins with 3 of 3" in played.gate("sample.3")
    assert "the same: 12 = 12 apples" in played.gate("sample.3")


@pytest.mark.parametrize(("spellings", "rival"), [(TWELVES, "15"), (NINETIES, "80 minutes")])
def test_five_spellings_beat_two_of_a_kind(spellings, rival):
    replies = {"group.5": groups(1, 2, 2), "group.7": groups(1, 2, 2, 2, 2)}
    played = play("cot", samples(rival, rival, *spellings) | replies, intensity="deep")
    assert f"{spellings[0]} wins with 5 of 7" in played.gate("sample.7")
    assert f"Dissent: {rival} ×2." in played.gate("sample.7")


@pytest.mark.parametrize("grouping", ["No idea.", groups(1, 1, 1, 1, 1), groups(1, 2)])
def test_a_grouping_that_cannot_be_used_gives_a_minority_no_win(grouping):
    replies = {f"group.{n}{repair}": grouping for n in (5, 7) for repair in ("", ".repair")}
    played = play("cot", samples(15, 15, *TWELVES) | replies, intensity="deep")
    assert "is sure to lead" in played.gate("sample.7") and "not used" in played.gate("sample.7")
    assert "12 in all" in played.prompts["answer"]


def test_a_lead_that_no_grouping_could_undo_needs_none():
    replies = dict.fromkeys(["group.3", "group.3.repair"], "No idea.")
    played = play("cot", samples(12, "12 apples", 12, 12, 12) | replies, intensity="deep")
    assert "12 wins with 4 of 5" in played.gate("sample.5") and "group.5" not in played.prompts


def passes(answer):
    return True, ""


@pytest.mark.parametrize("grouping", [groups(1, 2, 2), "No idea."])
def test_under_a_check_the_minority_does_not_win(grouping):
    replies = {
        call: f"{text}\n<answer>Answer of {call}</answer>"
        for call, text in samples(15, 12, "12 apples").items()
    }
    replies |= dict.fromkeys(["group.3", "group.3.repair"], grouping)
    assert play("cot", replies, intensity="deep", check=passes).result.answer.endswith("sample.2")


def test_under_a_check_a_working_with_no_answer_is_written_up():
    result = play("cot", samples(12, 12, 12), intensity="deep", check=passes).result
    assert (result.answer, result.status) == ("The conclusion.", "complete")


def test_the_embedded_model_only_chooses_the_groups():
    run = runner.start(turn("cot", intensity="deep", store=False))
    for call, text in ({"plain": "12"} | samples(12, "12 apples", 12)).items():
        run.receive(call, Reply(text))
    form, _ = form_for(run.engine.ready["group.3"], job("deep"))
    filled = "".join(part.options[0] if isinstance(part, OneOf) else part for part in form)
    assert filled == "[Result_1] 12 | Group: g1\n[Result_2] 12 apples | Group: g1"
    run.receive("group.3", Reply(filled))
    assert [*run.engine.ready] == ["answer"]


def test_an_open_question_gets_no_vote():
    played = play("cot", samples("use a queue", "try cron", "ask ops"), intensity="deep")
    assert "no vote" in played.gate("sample.3")
    assert "try cron" in played.prompts["answer"]


def test_a_plain_answer_that_lost_the_vote_is_set_aside():
    played = play("cot", samples(12, 12, 12) | {"plain": "It is 15."}, intensity="deep")
    assert "15" not in played.prompts["answer"] and "lost the vote" in played.gate("plain")


def test_the_vote_compares_whole_answers():
    votes = samples("Alice, by 2 votes", *["Bob, by 2 votes"] * 4)
    replies = {"answer": "Alice wins.", "match.answer": "Match: no", "answer.again": "Bob wins."}
    played = play("cot", votes | replies, intensity="deep")
    assert "Bob, by 2 votes wins with 4 of 5" in played.gate("sample.5")
    assert played.result.answer == "Bob wins."
    assert [step.id for step in played.result.steps if step.status == "pruned"] == [
        "sample.1",
        "answer",
    ]


@pytest.mark.parametrize(
    ("results", "line"),
    [
        ((1, 1, 2, 1, 2, 1, 2), "1 wins with 4 of 7 blind samples. Dissent: 2 ×3."),
        ((1, 2, 3, 2, 1, 4, 5), "1 wins with 2 of 7 blind samples. It was a tie"),
        ((1, 1, "?", 1, 1), "No readable result: sample.3."),
        (("use cron", "use cron", "ask ops", "use cron", "use cron"), "4 of 5"),
    ],
)
def test_sampling_goes_on_until_the_lead_is_decisive(results, line):
    played = play("cot", samples(*results) | {"sample.3.repair": "Unsure."}, intensity="deep")
    assert line in played.gate(f"sample.{len(results)}")
