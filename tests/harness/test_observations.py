import pytest

from tests.scripts import Scripted, driven, play, reopen, turn
from think_different.harness.attachments import Attachment
from think_different.harness.model import Reply
from think_different.runs import runner

FILE = Attachment("db.log", "pool   = 5\nStatus: eliminated | unknown host")
REASONED = "[Cause_A] likely, I guess | Status: supported\n"


@pytest.mark.parametrize(
    "entry",
    [
        "[Cause_B] Observed: `pool = 5` (db.log) | Status: supported",
        '[Cause_B] small. **Observed:** "pool = 5 … unknown host"\nStatus: supported',
        "[Cause_B] small | Status: supported\nObserved: `Status: eliminated | unknown host`",
        "[Cause_B] small | Status: supported\n\n- Observed:\n```log\npool = 5\n```",
        "[Cause_B] 太小。观察到：`pool = 5` | 状态：成立",
    ],
)
def test_a_cause_is_observed_only_with_a_quote_that_is_there(entry):
    played = play("hypothesis", {"validate": REASONED + entry}, files=[FILE])
    assert "validate.repair" not in played.prompts
    assert "output: Cause_B. Reasoned, not observed: Cause_A." in played.gate("validate")
    reasoned, observed = played.prompts["conclude"].split("supported, by what was observed")
    assert "supported, by reasoning alone" in reasoned and (
        "pool" in observed or "host" in observed
    )


def test_an_invented_quote_is_named_and_one_from_the_task_is_no_observation():
    reply = (
        "[Cause_A] Observed: `pool = 50` | Status: supported\n"
        "[Cause_B] Observed: `it is slow` | Status: eliminated"
    )
    gate = play("hypothesis", {"validate": reply}, files=[FILE], task="it is slow").gate("validate")
    assert (
        "not observed: Cause_A, Cause_B. Quoted, but in no file or tool output: “pool = 50”."
        in gate
    )


def test_an_agent_is_asked_to_look_and_taken_at_its_word():
    reply = Reply(f"{REASONED}[Cause_B] Observed: `2 failed` | Status: supported", supplied=True)
    played = play("hypothesis", {"validate": reply}, access="agent")
    assert "run what you safely can" in played.prompts["validate"]
    assert "agent's own report: Cause_B. Reasoned, not observed: Cause_A." in played.gate(
        "validate"
    )


@pytest.mark.parametrize(
    ("paradigm", "intensity", "steps"),
    [
        ("hats", "standard", ["white"]),
        ("hats", "deep", ["white"]),
        ("angles", "standard", ["system", "adversary", "pragmatist"]),
        ("hypothesis", "deep", ["validate.A", "validate.B"]),
    ],
)
def test_the_steps_that_look(paradigm, intensity, steps):
    prompts = play(paradigm, access="agent", intensity=intensity).prompts
    assert [step for step, prompt in prompts.items() if "look for yourself" in prompt] == steps
    assert not any("Observed" in each for each in play(paradigm).prompts.values())


def test_looking_spends_the_budget_has_an_end_and_is_kept_for_a_resume():
    def looks_for_ever(prompt):
        if not model.requests[-1].tools:
            return "Observed: `line 1`\n<answer>Done.</answer>"
        return Reply(
            "",
            finish="tool_calls",
            tool_results=(Attachment("read", f"line {len(model.requests)}"),),
        )

    model = Scripted(looks_for_ever)
    run = runner.start(turn("hats"), access="tools")
    assert "budget of 2 calls" in driven(run, model, max_calls=2)[0].error
    result, _ = driven(reopen(run.id), model)
    assert (result.status, result.usage.calls) == ("complete", 12)
    assert "from what was seen: 1" in result.steps[0].gate
    assert all(f"line {n}" in model.requests[-1].messages[-1].content for n in range(1, 7))
