"""Made-up questions, laid out as published sets lay out theirs."""

import json
from pathlib import Path

import pytest

from tests.evals.test_deciding import report
from tests.evals.test_files import read
from tests.scripts import cli, on, prompt_of
from tests.server import Server
from think_different.errors import UsageError
from think_different.evals.items import TaskSetReader

ASKED, ANIMALS = "Which is a mammal?", ["trout", "whale", "wren"]
SHOWN = "(A) trout\n(B) whale\n(C) wren"
LABELLED = [{"label": label, "text": text} for label, text in zip("ABC", ANIMALS, strict=True)]
PASSAGE = "The mill was built by Ada Pike."


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def indexed(*answers, options=ANIMALS):
    return lines(*({"question": ASKED, "choices": options, "answer": each} for each in answers))


LAYOUTS = {
    "MMLU": indexed(1, 0),
    "from one": indexed(2, 3),
    "letter": indexed("b"),
    "text": indexed("Whale"),
    "mixed": indexed("whale", "C", "A"),
    "lettered options": indexed("(B) whale", options=SHOWN.split("\n")),
    "ARC": lines({"question": {"stem": ASKED, "choices": LABELLED}, "answerKey": "B"}),
    "ARC with numbers": lines(
        {"question": ASKED, "choices": {"text": ANIMALS, "label": [1, 2, 3]}, "answerKey": "2"}
    ),
    "OpenBookQA": lines(
        {"question_stem": ASKED, "choices": {"text": ANIMALS, "label": [*"ABC"]}, "answerKey": "B"}
    ),
    "HellaSwag": lines(*({"ctx": ASKED, "endings": ANIMALS, "label": n} for n in "10")),
    "by letter": lines(
        {"question": ASKED, "options": dict(zip("ABC", ANIMALS, strict=True)), "answer": "whale"}
    ),
    "C-Eval": f"id,question,A,B,C,D,answer,explanation\n0,{ASKED},trout,whale,wren,,B,It suckles.",
    "WinoGrande": "sentence,option1,option2,option3,answer\n"
    f"{ASKED},trout,whale,wren,2\n{ASKED},trout,wren,whale,3",
    "data frame": f',question,choices,answer\n0,{ASKED},"{ANIMALS}",1.0\n1,Q,"{ANIMALS}",0.0',
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_options_are_shown_and_the_answer_becomes_a_letter(text):
    item = read("set.txt", text)[0]
    assert item.task.startswith(ASKED) and item.task.endswith(SHOWN) and "suckles" not in item.task
    assert (item.kind, item.expected) == ("choice", "(B)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (indexed(1, 2), r"B \(0-based\), A \(1-based\).*--answer-format"),
        (indexed(2, options=[2, 4, 6]), r"A \(text\), C \(0-based\), B \(1-based\)"),
        (indexed("A", options=["O", "A"]), r"A \(letter\), B \(text\)"),
        (indexed(0, 3), "names no single option"),
        (indexed("D"), "names no single option"),
        (indexed("shark"), "names no single option"),
        (indexed("A", options="trout or whale"), "not a list"),
        (f"question,A,B,C,answer\n{ASKED},trout,,wren,C", "no gap"),
        (f"question,choices,answer\n{ASKED},['trout' 'whale'],A", "not a list"),
    ],
)
def test_an_uncertain_option_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        read("set.txt", text)


@pytest.mark.parametrize(("form", "right"), [("text", "A"), ("1-based", "B"), ("0-based", "C")])
def test_a_flag_says_how_an_answer_names_its_option(form, right):
    [item] = read("a.jsonl", indexed(2, options=[2, 4, 6]), answer_format=form)
    assert item.expected == f"({right})"


def test_a_row_past_the_limit_can_show_where_counting_starts():
    Path("a.jsonl").write_text(f"{indexed(1, 2)}\nnot JSON\n{indexed(0)}")
    assert [each.expected for each in TaskSetReader().read(Path("a.jsonl"), 1)] == ["(B)"]


def test_several_letters_are_all_wanted():
    assert {each.expected for each in read("a.jsonl", indexed("CA", "A, C"))} == {"(A) (C)"}


@pytest.mark.parametrize(
    ("row", "task", "reference"),
    [
        ({"question": "Is it old?", "passage": PASSAGE, "answer": True}, "\n\nIs it old?", "true"),
        ({"context": PASSAGE, "question": "Who?", "answer": "Ada"}, "\n\nWho?", "Ada"),
        ({"instruction": PASSAGE, "input": 3, "output": "6"}, "\n\n3", "6"),
        ({"instruction": PASSAGE, "input": "", "output": "6"}, "", "6"),
        ({"context": PASSAGE, "instruction": "Who?", "response": "Ada"}, "\n\nWho?", "Ada"),
    ],
    ids=["BoolQ", "context", "Alpaca", "Alpaca with no input", "Dolly"],
)
def test_a_context_or_an_instruction_is_shown(row, task, reference):
    [item] = read("a.jsonl", lines(row), judged=True)
    assert (item.task, item.reference) == (PASSAGE + task, reference)


def test_squad_reads_nested_or_flat_and_any_of_its_answers_is_right():
    names = ["Ada Pike", "Pike"]
    asked = {"id": "q", "question": "Who built it?"}
    spans = [{"text": name, "answer_start": 0} for name in names]
    paragraph = {"context": PASSAGE, "qas": [asked | {"answers": spans}]}
    nested = {"version": "1.1", "data": [{"title": "Mill", "paragraphs": [paragraph]}]}
    flat = asked | {"context": PASSAGE, "title": "Mill", "answers": {"text": names}}
    with Server(lambda body: "Answer: Pike") as server:
        for whole in (nested, flat):
            Path("a.json").write_text(json.dumps(whole))
            done, _, arms = report("a.json", "--think", "off", "--html", "r.html", *on(server))
            assert arms["off"]["correct"] == 1 and "title. To show one" in done.stderr
    assert prompt_of(server.requests[0]).startswith(f"{PASSAGE}\n\nWho built it?")
    assert "ada pike | pike" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(("reply", "correct"), [("Answer: B", 1), ("A whale.", 1), ("(C)", 0)])
def test_a_reply_may_give_the_letter_or_the_text(reply, correct):
    Path("a.jsonl").write_text(indexed(1))
    with Server(lambda body: reply) as server:
        flags = ("a.jsonl", "--think", "off", *on(server))
        assert (cli("eval", *flags).returncode, server.requests) == (2, [])
        assert report(*flags, "--answer-format", "0-based")[2]["off"]["correct"] == correct
    assert SHOWN in prompt_of(server.requests[0])


def test_unused_columns_are_named_and_flags_bring_them_in():
    Path("a.csv").write_text(f"task,story,x,y,answer,\n{ASKED},{PASSAGE},trout,whale,B,stray")
    more = ("--context-column", "story", "--options-column", "x", "--options-column", "y")
    with Server(lambda body: "Answer: B") as server:
        flags = ("eval", "a.csv", "--think", "off", *on(server))
        said = cli(*flags).stderr
        assert said.index("Left unused: story, x, y, #6.") < said.index("Items: 1")
        assert "Shown with each task: story, x, y.\nLeft unused: #6." in cli(*flags, *more).stderr
        assert "it has no 'tale'" in cli(*flags, "--context-column", "tale").stderr
    bare, whole = map(prompt_of, server.requests)
    assert bare == ASKED and whole.startswith(PASSAGE) and whole.endswith("(B) whale")
