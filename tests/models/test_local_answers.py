from dataclasses import replace

import pytest

from tests.scripts import job
from think_different.models.local import answers
from think_different.models.local.blanks import Passage, Sentences
from think_different.models.local.prose import rewords, unlabelled


@pytest.mark.parametrize(
    ("task", "opening"),
    [
        ("We are three. Should we move to microservices?", "I recommend "),
        ("Is it safe to store passwords with MD5?", "In short, "),
        ("why is the export slow", "The most likely reason is that "),
        ("How can we cut our bill?", "The best way is to "),
    ],
)
def test_a_question_is_answered_first_and_in_a_few_sentences(task, opening):
    first, reasons = answers.form_of(job("standard", task))
    assert first == opening and isinstance(reasons, Sentences)


@pytest.mark.parametrize(
    "task", ["Plan the launch.", "Can you write a haiku?", "How do I sort a list in Python?"]
)
def test_a_text_or_code_keeps_its_own_shape(task):
    assert [type(part) for part in answers.form_of(job("standard", task))] == [Passage]
    assert not answers.question_in(replace(job("standard", "Is it so?"), attempts=3))


def test_the_method_goes_unnamed_unless_the_task_has_its_words():
    avoid = answers.reasons(job("standard", "Should we open a second branch?")).avoid
    assert avoid.search("The red hat cautions us.") and not avoid.search("A branch costs rent.")
    assert unlabelled("Red hat:\nIt feels risky.") == "It feels risky."


def test_a_reworded_sentence_is_a_repeat():
    said = "Microservices add complexity for small teams."
    assert rewords("For a small team, microservices are complex.", said)
    assert not rewords("One service is cheaper to deploy.", said)
