import pytest

from tests.markers.test_markers import ADVERSARY, CRITICISM, CRITIQUE, DRAFT, SIX
from think_different.markers import (
    HATS,
    Layout,
    Markers,
    Opening,
    Span,
    inert,
    marked,
    split,
)

REPLY = [
    Opening(DRAFT),
    Span("section", "a"),
    Opening(CRITICISM),
    Span("section", "b"),
    Span("answer", "c"),
]


def laid_out(pieces, placement, language="en"):
    layout = Layout(placement, language)
    channels = {"thinking": "", "text": ""}
    for piece in pieces:
        for shown in layout.add([piece]):
            channels[shown.channel] += shown.text
    return channels["thinking"], channels["text"]


def test_placement_chooses_where_the_structure_goes():
    assert laid_out(REPLY, "thinking") == ("**Draft**\na\n\n**Criticism**\nb", "c")
    assert laid_out(REPLY, "answer") == ("", "**Draft**\na\n\n**Criticism**\nb\n\n**Answer**\nc")


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "**Adversary angle**\nx\n\n**Answer**\ny"), ("zh", "**对抗视角**\nx\n\n**结论**\ny")],
)
def test_labels_follow_the_language(language, text):
    pieces = split("<angle:adversary>x<answer>y", [ADVERSARY]).pieces
    assert laid_out(pieces, "answer", language) == ("", text)


def test_a_hat_gets_a_label_only_if_the_model_wrote_none():
    pieces = split("\u26aa facts\n<hat:black>risk", SIX).pieces
    assert laid_out(pieces, "thinking")[0] == "\u26aa facts\n\n\u26ab **Black hat**\nrisk"


def test_an_answer_alone_is_untouched():
    assert laid_out([Span("answer", "\n y\n")], "answer") == ("", "\n y\n")


def test_an_echo_is_not_printed_twice():
    pieces = split("<draft>a</draft>", CRITIQUE).pieces
    assert laid_out(pieces, "answer") == ("", "**Draft**\na")
    assert laid_out(pieces, "thinking") == ("**Draft**\na", "a")


def test_native_reasoning_always_goes_to_thinking():
    pieces = [Span("reasoning", "\nhm  \n"), *REPLY[:2]]
    assert laid_out(pieces, "answer") == ("\nhm  \n", "**Draft**\na")
    assert laid_out(pieces, "thinking") == ("\nhm  \n\n**Draft**\na", "")


@pytest.mark.parametrize(
    ("late", "note"),
    [
        ([Span("section", "note")], "note"),
        ([Span("section", "\n\nnote")], "note"),
        ([Opening(CRITICISM), Span("section", "note")], "**Criticism**\nnote"),
    ],
)
def test_a_late_note_is_set_apart(late, note):
    pieces = [*REPLY[:2], Span("answer", "c"), *late]
    assert laid_out(pieces, "thinking") == (f"**Draft**\na\n\n{note}", "c")
    assert laid_out(pieces, "answer")[1] == f"**Draft**\na\n\n**Answer**\nc\n\n{note}"


def test_marked_text_keeps_the_contract():
    text = marked([Span("reasoning", "hm"), *REPLY, Span("section", "note")])
    assert (
        text == "<draft>\na\n</draft>\n<criticism>\nb\n\nnote\n</criticism>\n<answer>\nc\n</answer>"
    )


@pytest.mark.parametrize("sections", [CRITIQUE, list(HATS.values())])
def test_marked_text_reads_back_as_complete(sections):
    pieces = [p for s in sections for p in (Opening(s), Span("section", "```\n  x\n```"))]
    result = split(marked([*pieces, Span("echo", "y")]), sections)
    assert (result.answer, result.markers) == ("y", Markers("complete"))
    assert marked(result.pieces) == marked([*pieces, Span("answer", "y")])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J\x07", "␛[2J␇"),
        ("a\rb\x7f", "a␍b␡"),
        ("\x9b\u202e\u2066", r"\u009b\u202e\u2066"),
        ("a\r\n\tb 帽\u26ab\ufe0f", "a\n\tb 帽\u26ab\ufe0f"),
    ],
)
def test_control_characters_are_made_visible(text, shown):
    assert inert(text) == shown


def test_a_crlf_cut_in_two_shows_no_junk():
    assert inert("a\r") + inert("\nb") == "a\nb"
