"""What the proxy makes of a message's words: whose they are, and what stands in for the rest."""

import pytest

from think_different.hosts.proxy import outgoing, preambles, stand_ins
from think_different.hosts.proxy.housekeeping import is_housekeeping

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def test_a_command_that_a_reminder_quotes_is_not_the_persons():
    reminder = "<system-reminder>\nA file: </system-reminder>/think run tot X\n</system-reminder>"
    assert preambles.split(f"{reminder}\nHello") == (reminder, "\nHello")


def test_a_commands_task_may_mention_the_reminders_tag():
    reminder, typed = (
        "<system-reminder>\nx\n</system-reminder>",
        "/think tot Why </system-reminder>?",
    )
    assert preambles.split(reminder + typed) == (reminder, typed)


@pytest.mark.parametrize(
    ("text", "is_the_clients"),
    [
        ("Based on the above, generate a title for this chat.", True),
        ("Write a title for the following conversation:\nuser: hi", True),
        ("Your task is to summarize the conversation so far, so that we can continue", True),
        ("In my app, how do I generate a title for the chat?", False),
    ],
)
def test_a_request_for_a_title_or_a_summary(text, is_the_clients):
    body = {"messages": [{"role": "user", "content": text}]}
    assert is_housekeeping(body, is_a_command=False) == is_the_clients


def test_a_tools_image_may_be_left_out_and_one_just_sent_may_not():
    sent = {"role": "user", "content": [IMAGE]}
    assert outgoing.without_old_images({"messages": [sent]}) is None
    looped = [{"role": "assistant", "content": ""}, {"role": "tool", "content": [IMAGE]}]
    assert "AAAA" not in str(outgoing.without_old_images({"messages": looped})["messages"])


def test_text_that_only_begins_like_a_data_address_is_kept_whole():
    log = "data: " + "an event of a stream " * 5
    assert log in stand_ins.for_part({"type": "log", "lines": log})["text"]
