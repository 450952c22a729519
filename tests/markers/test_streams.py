"""The readers that stand between the network and the splitter."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.server import event
from think_different.markers.leading import LeadingReasoning
from think_different.models import chat
from think_different.review.patches import split_prose_and_diff


def chunk(delta, finish=None, **more):
    return event({"choices": [{"delta": delta, "finish_reason": finish}], **more}).encode()


def cut(data, cuts):
    cuts = sorted(cuts)
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@given(st.sets(st.integers(0, 60)))
@pytest.mark.parametrize(
    ("reply", "reasoning", "text"),
    [
        ("\n<thought>a </t b</thought>c", "a </t b", "c"),
        ("[THINK]a[/THINK]c [THINK]", "a", "c [THINK]"),
        ("<pad>a</pad>c", "a", "c"),
        ("<thought_tree>a", "", "<thought_tree>a"),
        (" [THI", "", " [THI"),
        ("[THINK]never closed", "never closed", ""),
    ],
)
def test_a_leading_tag_holds_reasoning_however_it_is_cut(reply, reasoning, text, cuts):
    stream = LeadingReasoning(["pad"])
    spans = [span for piece in cut(reply, cuts) for span in stream.feed(piece)]
    spans += stream.feed("", final=True)
    parts = ["".join(s.text for s in spans if s.region == r) for r in ("reasoning", "answer")]
    assert parts == [reasoning, text]


@given(st.lists(st.integers(0, 50), max_size=20))
def test_the_proxy_finds_the_same_events_however_the_stream_is_cut(cuts):
    sent = [b"data: a\n\n", b"data: b\r\ndata: c\r\n\r\n", b": d\n\r\n", b"data: [DONE]\n\n"]

    async def pieces():
        for piece in cut(b"".join(sent), cuts):
            yield piece

    async def read():
        return [raw async for batch in chat.events(pieces()) for raw in batch]

    assert asyncio.run(read()) == sent


def test_a_diff_that_was_cut_off_stays_prose():
    cut_off = "```diff\n--- b\n```diff\n--- c"
    assert split_prose_and_diff(f"```diff\n--- a\n```\n{cut_off}") == (cut_off, "--- a\n")
