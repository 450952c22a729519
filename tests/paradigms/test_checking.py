import pytest

from tests.scripts import play
from think_different import paradigms


def only_right(answer):
    return answer.startswith("right"), f"expected right, got {answer}"


def says(answer, thought="Some thought."):
    return f"{thought}\n<answer>{answer}</answer>"


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize("mode", ["scaffold", "run"])
@pytest.mark.parametrize("paradigm", [None, *(each.id for each in paradigms.built_in())])
def test_a_failure_goes_back_to_the_model_and_the_last_answer_is_partial(paradigm, mode, intensity):
    played = play(paradigm, check=only_right, attempts=4, mode=mode, intensity=intensity)
    result = played.result
    assert (result.status, result.check.passed, result.check.attempts) == ("partial", False, 4)
    assert result.answer == "The conclusion."
    assert result.check.output == "expected right, got The conclusion." in result.error
    assert all(f"attempt {n} of 4 failed" in result.thinking for n in range(1, 5))
    assert "expected right, got" in [*played.prompts.values()][-1]


def test_the_first_answer_that_passes_ends_the_search():
    played = play(None, {"reply": "wrong", "mend.2": says("right")}, check=only_right)
    assert [*played.prompts] == ["reply", "mend.2"]
    assert (played.result.status, played.result.answer) == ("complete", "right")
    assert "attempt 2 of 3 passed" in played.gate("mend.2")


def test_critique_criticises_the_real_failure_and_leaves_a_passing_draft_alone():
    played = play("critique", {"draft": "wrong", "refinement": says("right")}, check=only_right)
    assert "expected right, got wrong" in played.prompts["criticism"]
    assert played.result.answer == "right"
    assert [*play("critique", {"draft": "right"}, check=only_right).prompts] == ["draft"]


def test_tot_takes_its_branches_best_first_and_backtracks():
    branches = "[Branch_A] second | Score: 7/10\n[Branch_B] best | Score: 9/10\n"
    replies = {"branch": f"{branches}[Branch_C] weak | Score: 2/10", "converge.A": says("right")}
    played = play("tot", replies, check=only_right)
    assert [*played.prompts] == ["branch", "converge.B", "mend.2", "converge.A"]
    assert "Branch_B keeps failing the check. Backtracking to Branch_A" in played.result.thinking
    assert "[Branch_B]" not in played.prompts["converge.A"]
    assert played.result.status == "complete"


def test_deep_cot_votes_only_among_samples_that_pass():
    answers = [says("wrong", "Result: 7"), says("wrong", "Result: 7"), says("right", "Result: 9")]
    samples = [*play("cot", intensity="deep", check=only_right).prompts][:3]
    played = play(
        "cot", dict(zip(samples, answers, strict=True)), intensity="deep", check=only_right
    )
    assert (played.result.answer, played.result.check.passed) == ("right", True)
    assert [step.status for step in played.result.steps] == ["pruned", "pruned", "done"]
