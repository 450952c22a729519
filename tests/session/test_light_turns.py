import json

import pytest

from tests.generated import ROOT
from tests.scripts import state
from think_different.session.selector.features import tokens
from think_different.session.selector.light import kind_of
from think_different.session.state import advance

HARD_LOOKALIKES = [
    "Migrate 40 TB to Postgres",
    "Convert 401k to Roth",
    "Max dose 15 mg in children?",
    "Status code 502 on every deploy",
    "Which language for a trading engine?",
    "Replace Kafka with RabbitMQ",
]


def turn_for(line, **values):
    return advance(state(paradigm="auto", mode="run", **values), line).turn.options


def development_set():
    lines = (ROOT / "benchmarks/light_turns.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("last", [None, "tot"])
@pytest.mark.parametrize("prompt", HARD_LOOKALIKES)
def test_a_hard_question_that_looks_light_gets_the_full_method(prompt, last):
    turn = turn_for(prompt, last=last)
    assert (turn.mode, turn.intensity) == ("run", "standard")


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("thanks, that was really helpful", "acknowledgement"),
        ("好的，谢谢你啦", "acknowledgement"),
        ("make it a little less formal", "edit"),
        ("帮我改得再简短一点", "edit"),
        ("What's the capital of Peru?", "fact"),
        ("秘鲁的首都是哪里？", "fact"),
    ],
)
def test_a_light_turn_gets_one_light_call_unless_the_intensity_is_deep(prompt, kind):
    assert kind_of(prompt, follows_an_answer=True) == kind
    usual, deep = turn_for(prompt, last="tot"), turn_for(prompt, last="tot", intensity="deep")
    assert (usual.paradigm, usual.mode, usual.intensity) == ("cot", "scaffold", "light")
    assert (deep.mode, deep.intensity) == ("run", "deep")


def test_an_edit_needs_an_answer_before_it():
    assert turn_for("make it a little less formal").mode == "run"


@pytest.mark.parametrize(
    "prompt",
    [
        "yes",
        "go on",
        "继续",
        "still broken",
        "thanks, use six hats",
        "thanks\nthanks",
        "thanks " * 20,
        "Стоит ли продавать квартиру?",
        "هل يجب أن أستقيل؟",
    ],
)
def test_what_is_never_light(prompt):
    assert turn_for(prompt, last="tot").mode == "run"


def test_the_error_rates_on_the_development_set():
    hard, light = [], []
    for item in development_set():
        is_light = kind_of(item["prompt"], follows_an_answer=True) is not None
        (hard if item["kind"] == "hard" else light).append(is_light)
    assert sum(hard) / len(hard) <= 0.03
    assert sum(light) / len(light) >= 0.8


def test_the_prompts_that_measure_the_classifier_are_not_trained_on():
    trained = {
        tuple(tokens(line.partition("\t")[2]))
        for path in (ROOT / "training/light").glob("*.tsv")
        for line in path.read_text("utf-8").splitlines()
    }
    measured = [*HARD_LOOKALIKES, *(item["prompt"] for item in development_set())]
    assert trained
    # Prompts without a letter, such as "666" and "88", all have the same tokens.
    worded = [prompt for prompt in measured if any(map(str.isalpha, prompt))]
    assert [prompt for prompt in worded if tuple(tokens(prompt)) in trained] == []
