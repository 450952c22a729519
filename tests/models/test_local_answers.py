from dataclasses import replace

import pytest

from tests.models.test_local_forms import fill
from tests.scripts import job
from think_different.models.local import answers
from think_different.models.local.blanks import Passage
from think_different.models.local.prose import rewords, unlabelled


@pytest.mark.parametrize(
    ("task", "opening"),
    [
        ("We are three. Should we move to microservices?", "I recommend "),
        ("Is it safe to store passwords with MD5?", "In short, "),
        ("Does adding a column rewrite the table?", "In short, "),
        ("My first draft is done. Should I translate it?", "I recommend "),
        ("why is the export slow", "The most likely reason is that "),
        ("My script fails. What happened?", "The most likely reason is that "),
        ("How can we cut our bill?", "The best way is to "),
    ],
)
def test_a_question_is_answered_first_and_in_a_few_sentences(task, opening):
    first, verdict, reasons = answers.form_of(job("standard", task))
    assert (first, verdict.most, reasons.lead, reasons.most) == (opening, 1, " That is because ", 2)


@pytest.mark.parametrize(
    "task",
    [
        "Plan the launch.",
        "Can you write a haiku?",
        "What is a haiku? Write one.",
        "How would I translate this line?",
        "How do I sort a list in Python?",
        "Which regex fits a ZIP code?",
    ],
)
def test_a_text_or_code_keeps_its_own_shape(task):
    assert [type(part) for part in answers.form_of(job("standard", task))] == [Passage]
    assert not answers.question_in(replace(job("standard", "Is it so?"), attempts=3))


def test_the_method_goes_unnamed_unless_the_task_has_its_words():
    avoid = answers.reasons(job("standard", "Should we open a second branch?")).avoid
    assert avoid.search("The red hat cautions us.") and not avoid.search("A branch costs rent.")
    assert unlabelled("Red hat:\nIt feels risky.") == "It feels risky."


@pytest.mark.parametrize(
    ("more", "kept"),
    [
        (" tests run faster. Deploys stay simple.", "tests run faster. Deploys stay simple."),
        (" tests run faster. Overall, it is good.", "tests run faster."),
        (" tests run faster. A single service tests faster.", "tests run faster."),
        (" a single service is what to keep.", None),
        (" the reasons are as follows.", None),
    ],
)
def test_a_reason_is_given_only_if_it_adds_something(more, kept):
    form = answers.form_of(job("standard", "Should we split it?"))
    because = f" That is because {kept}" if kept else ""
    answer = fill(form, " keeping a single service.", more)
    assert answer == f"I recommend keeping a single service.{because}"


@pytest.mark.parametrize(
    ("written", "verdict"),
    [
        ("waiting, because it is cheap.", "waiting."),
        ("a plan that is due to start soon.", "a plan that is due to start soon."),
        ("considering it carefully.", "staying."),
    ],
)
def test_a_verdict_decides_and_leaves_its_reason_for_later(written, verdict):
    opening, blank, _ = answers.form_of(job("standard", "Should we move?"))
    assert fill((opening, blank), f" {written}", " staying.") == f"I recommend {verdict}"


def test_the_answer_itself_may_open_as_a_summary_would():
    form = answers.form_of(job("standard", "How do plants get their energy?"))
    assert fill(form, " by absorbing light.") == "In short, by absorbing light."


def test_a_reworded_sentence_is_a_repeat():
    said = "Microservices add complexity for small teams."
    assert rewords("For a small team, microservices are complex.", said)
    assert not rewords("One service is cheaper to deploy.", said)
