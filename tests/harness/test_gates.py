import pytest

from think_different.harness.gates import score_gate, survivors
from think_different.harness.requests import Candidate


def branches(*scores):
    return [Candidate(f"Branch_{c}", c, score) for c, score in zip("ABCD", scores, strict=False)]


def test_the_gate_line():
    line = score_gate("branch", branches(9, 3)).text.en
    assert line.splitlines() == [
        "Harness gate (external control): pruned Branch_B (3/10). Build only on: Branch_A (9/10).",
        "The scores are the model's own.",
    ]


def test_the_best_survives_when_all_are_under_six():
    line = score_gate("branch", branches(2, 5)).text.en
    assert "pruned Branch_A (2/10). Build only on: Branch_B (5/10). None reached 6/10" in line


def test_a_tie_is_broken_in_the_open():
    gate = score_gate("branch", branches(7, 8, 7), beam=2)
    assert [each.label for each in survivors(gate)] == ["Branch_B", "Branch_A"]
    assert "Tie with Branch_C: Branch_A is kept because it was proposed first" in gate.text.en


@pytest.mark.parametrize(
    ("scores", "beam", "kept"),
    [
        ((9, 6, 5.9), None, "AB"),
        ((6, 10, 8.5), None, "BCA"),
        ((6, 10, 8.5), 1, "B"),
        ((0, None, 1), None, "CB"),
        ((None, 0), None, "BA"),
        ((None, None), 1, "AB"),
    ],
)
def test_six_and_above_stay_best_first_and_so_does_the_unscored(scores, beam, kept):
    assert (
        "".join(each.text for each in survivors(score_gate("b", branches(*scores), beam=beam)))
        == kept
    )
