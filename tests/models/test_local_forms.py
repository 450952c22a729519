"""Filling forms against a scripted model."""

import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from think_different.harness.model import Message, Request
from think_different.models.local.blanks import OneOf, Passage, Phrase, Sentences
from think_different.models.local.forms import FormFiller, form_tokens, shrink
from think_different.models.local.model import needs_form
from think_different.models.local.prose import unlabelled
from think_different.models.local.slots import Slots

RISK = "The biggest risk is that "
SCORE = OneOf(tuple(str(number) for number in range(1, 11)))


def fill(form, *continuations, calls=None):
    """Fill a form from a model that gives the continuations in turn, then the last for ever."""
    calls = [] if calls is None else calls
    deltas = []

    async def model(reply, sampling):
        text = continuations[min(len(calls), len(continuations) - 1)]
        calls.append((reply, sampling))
        for token in re.findall(r" ?[A-Za-z]+|.", text, re.DOTALL)[: sampling.tokens]:
            yield token

    asyncio.run(FormFiller(model, deltas.append, 0.3).fill(form))
    return "".join(deltas)


def test_fixed_words_are_prefilled_without_their_last_space():
    calls = []
    form = ("One way is to ", Sentences(), " | Score: ", SCORE, "/10")
    reply = fill(form, " cache it. Then", " 8/10", calls=calls)
    assert reply == "One way is to cache it. | Score: 8/10"
    assert [prefill for prefill, _ in calls] == [
        "One way is to",
        "One way is to cache it. | Score:",
    ]
    assert calls[0][1].grammar.startswith('root ::= " " ')
    assert calls[1][1].temperature == 0


@pytest.mark.parametrize(
    "sentence",
    [
        "version 3.5 breaks Node.js.",
        "a store, e.g. Redis, fails.",
        "disks, fans, etc. wear out.",
        "the U.S. market shrinks.",
        "the count drops to 1.",
        'they say "no."',
    ],
)
def test_a_sentence_ends_only_at_its_end(sentence):
    assert fill((RISK, Sentences()), f" {sentence} Next one.") == RISK + sentence


@pytest.mark.parametrize(
    "tail",
    [
        " Here are the steps:\n1. Plan.",
        " Do this: 1. Plan. 2. Act.",
        " And then it",
        " [Branch_B] Go.",
        " | Score: 3.",
        "\nAnother line.",
        " It fails.",
    ],
)
def test_sentences_drop_what_trails(tail):
    assert fill((RISK, Sentences(1, 3)), f" it fails.{tail}") == RISK + "it fails."


def test_too_few_sentences_are_continued():
    assert fill((RISK, Sentences(2, 3)), " it fails.", " We pay.") == RISK + "it fails. We pay."


def test_a_branch_that_repeats_another_is_tried_again():
    form = ("One way is to ", Sentences(), "\nAnother is to ", Sentences())
    reply = fill(form, " add a cache.", " add a cache.", " add an index.")
    assert reply == "One way is to add a cache.\nAnother is to add an index."


def test_a_run_on_is_closed_at_its_last_clause():
    assert fill((RISK, Sentences()), " it fails, and then the") == RISK + "it fails."


@given(st.text(alphabet="ab A1.:,!\n[|<", max_size=40))
def test_sentences_are_one_finished_line_whatever_the_model_writes(text):
    blank = fill((RISK, Sentences(1, 2)), f" {text}").removeprefix(RISK)
    assert re.fullmatch(r"[^\n\[|<]*[.!…]", blank)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [(" 42. So", "42"), (" 3.5 kg.", "3.5 kg"), (" Node.js\nMore", "Node.js"), (" -7", "-7")],
)
def test_a_phrase_has_no_full_stop(text, phrase):
    assert fill(("Result: ", Phrase()), text) == f"Result: {phrase}"


@pytest.mark.parametrize(("text", "score"), [(" 1/10", "1"), (" 10/10", "10"), (" 1", "1")])
def test_an_option_that_begins_another_is_reachable(text, score):
    assert fill(("Score: ", SCORE), text) == f"Score: {score}"


def test_a_passage_keeps_lists_and_code():
    text = "Steps:\n1. Add.\n2. Check.\n\n```python\nx += 1\nx += 1\n```\nDone"
    assert fill((Passage(200),), text + "\n") == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("One two three four five six. Seven eight.", "One two three four five six."),
        ("We do it like this:\n1. Add.\n2. Check.", "We do it like this:\n1. Add."),
        ("```py\nx = 1 + 2\ny = 3\n", "```py\nx = 1 + 2\n```"),
    ],
)
def test_a_long_passage_runs_on_to_an_end(text, kept):
    assert fill((Passage(6),), text) == kept


def test_a_passage_ends_where_more_thinking_would_begin_but_keeps_html():
    assert fill((Passage(99),), "Dear all.\n\n<criticism>\nIt is short.") == "Dear all."
    assert fill((Passage(99),), "Use:\n<code>\nx\n</code>") == "Use:\n<code>\nx\n</code>"


def test_a_passage_stops_when_it_loops():
    loop = "".join(f"{number}. Add the eggs.\n" for number in range(1, 30))
    assert fill((Passage(300),), loop) == "1. Add the eggs."
    assert len(fill((Passage(300),), "It is" + " very" * 300)) < 120


def test_an_answer_is_written_without_sight_of_the_labels_before_it():
    calls, listed = [], "[Merged_1] Cache it. | From: A1, B2\n<answer>\n"
    assert fill((listed, Passage(50)), "Cache it.", calls=calls) == f"{listed}Cache it."
    assert calls[0][0] == "Cache it.\n<answer>\n"


def test_only_labels_and_values_are_taken_off_the_notes():
    assert unlabelled("[Branch_A.1] a | Score: 9/10\n[B2] b") == "a\nb"
    kept = "[Date] Dear all\n| Rate | Note: high |\nsee [A1] here\nls | grep: x"
    assert unlabelled(kept) == kept


def test_passages_shrink_to_the_room_left():
    assert form_tokens(shrink(("Go.\n", Passage(300), Phrase()), 200)) == 200


@pytest.mark.parametrize(
    ("task", "parameters", "is_smollm", "expected"),
    [
        ("Should we move?", 1.5e9, False, True),
        ("Should we move?", 3.1e9, False, False),
        ("我们应该迁移到 Kubernetes 吗？", 1.5e9, False, False),
        ("我们应该迁移到 Kubernetes 吗？", 1.7e9, True, True),
    ],
)
def test_forms_are_for_small_models_writing_english(task, parameters, is_smollm, expected):
    assert needs_form(Request((Message("user", task),)), parameters, is_smollm) is expected


def test_a_call_returns_to_its_prefix_and_waits_for_room():
    slots, chat, other = Slots(4, 1000), [1] * 50, [2] * 50

    async def take(prompt, tokens):
        async with slots.hold(prompt, tokens) as slot:
            return slot

    async def scenario():
        async with slots.hold(chat, 600) as first:
            assert await take(other, 400) != first
            waiting = asyncio.create_task(take([*chat, 3], 600))
            await asyncio.sleep(0)
            assert not waiting.done()
        assert await waiting == first

    asyncio.run(scenario())
