from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from think_different.hosts.proxy import reading
from think_different.session import selector
from think_different.session.state import State, advance
from think_different.settings import Settings

SETTINGS = Settings()
LINES = [
    "Why has the export been failing since Tuesday?",
    "Should we rent or buy?",
    "use six hats on the launch",
    "thanks!",
    "make it shorter",
    "go on",
    "/think status",
    "/think deep",
    "/think standard",
    "/think once debate",
    "/think hats or tot: plan the launch",
    "2",
    "/think off",
    "/think auto",
]


def read(lines, **reply):
    messages = []
    for line in lines:
        messages += [{"role": "user", "content": line}, {"role": "assistant", **reply}]
    return reading.read({"model": "m+auto", "messages": messages[:-1]}, SETTINGS)


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=12))
def test_the_proxy_reaches_the_turn_that_a_chat_would(lines):
    state = State(SETTINGS).changed(paradigm="auto")
    for line in lines:
        outcome = advance(state, line)
        state = outcome.state
    assert read(lines, content="ok").turn == outcome.turn


def test_a_long_conversation_needs_no_more_picks_than_a_short_one():
    def picks(repeats):
        with mock.patch.object(selector, "pick", wraps=selector.pick) as pick:
            read(LINES[:6] * repeats, content="ok")
        return pick.call_count

    assert 0 < picks(2) == picks(200)


def test_our_reasoning_is_taken_out_of_each_earlier_reply():
    asked = read(["use six hats on it"] * 4, content="ok", reasoning="mine\n\n⚫ Black hat: risk")
    replies = [each for each in asked.body["messages"] if each["role"] == "assistant"]
    assert [each["reasoning"] for each in replies] == ["mine"] * 3
