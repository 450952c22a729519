import pytest

from tests.scripts import play


def test_hypothesis_sorts_the_causes():
    causes = "[Cause_A] dns\n[Cause_B] lock\n[Cause_C] moon"
    verdicts = "[Cause_A] resolves | Status: eliminated\n[Cause_B] waits | Status: supported"
    played = play(
        "hypothesis", {"hypotheses": causes, "validate": verdicts, "validate.repair": "?"}
    )
    assert "eliminated Cause_A. Surviving: Cause_B. Untested: Cause_C." in played.gate("validate")
    assert "No status could be read for: Cause_C." in played.gate("validate")
    assert (
        "eliminated, by reasoning alone:\ndns\n\nEvidence:\nresolves" in played.prompts["conclude"]
    )
    assert "supported, by reasoning alone:\nlock" in played.prompts["conclude"]
    assert "untested:\nmoon" in played.prompts["conclude"]


def test_a_cause_first_named_late_reaches_the_conclusion():
    verdicts = (
        "[Cause_A] no | Status: eliminated\n[Cause_C] the clock | Status: supported\n\nOr NAT."
    )
    played = play("hypothesis", {"hypotheses": "[Cause_A] dns", "validate": verdicts})
    assert "Surviving: Cause_C" in played.gate("validate")
    assert "the clock" in played.prompts["conclude"] and "Or NAT." in played.prompts["conclude"]


def test_deep_hypothesis_looks_again_when_all_fall():
    fallen = dict.fromkeys(["validate.A", "validate.B"], "Status: eliminated")
    played = play("hypothesis", fallen | {"hypotheses.2": "[Cause_A] fresh"}, intensity="deep")
    assert "cause_b" not in played.prompts["validate.A"]
    assert "Every cause fell" in played.gate("validate.B")
    assert "Surviving: Cause_J" in played.gate("validate.J")
    assert "fresh" in played.prompts["conclude"]


@pytest.mark.parametrize(
    ("intensity", "replies", "all_fell"),
    [
        ("deep", {"validate.A": "Status: eliminated", "validate.B": "Status: supported"}, False),
        ("standard", {"validate": "[Cause_A] | Status: eliminated\n[Cause_B] | supported"}, False),
        ("standard", {"validate": "[Cause_A] | Status: eliminated\n[Cause_B] | eliminated"}, True),
    ],
)
def test_a_second_round_needs_deep_and_every_cause_fallen(intensity, replies, all_fell):
    played = play("hypothesis", replies, intensity=intensity)
    assert "hypotheses.2" not in played.prompts
    [gated] = [step for step in played.result.steps if step.gate]
    assert ("Every cause fell" in gated.gate) == all_fell
    assert [each.kept for each in gated.candidates] == [False, not all_fell]
    pruned = [step.id for step in played.result.steps if step.status == "pruned"]
    assert pruned == ["validate.A"] * (intensity == "deep")
