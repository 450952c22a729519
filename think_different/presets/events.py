"""Parses the `<event>` tags in a hat's reply."""

import re
from dataclasses import dataclass

_OPENING = re.compile(r"<event\s[^<>]{0,400}>")
_TOPIC = re.compile(r"""\btopic\s*=\s*(["'])([^"\n]+?)\1""")
_CLOSING = "</event>"


@dataclass(frozen=True, slots=True)
class Event:
    """A message that a hat publishes on a topic."""

    topic: str
    payload: str = ""
    sender: str = ""


@dataclass(frozen=True, slots=True)
class HatReply:
    """A hat's parsed reply: its events, and its `work`, which is the text outside their tags."""

    work: str
    events: tuple[Event, ...]


def read(reply: str, promise: str, sender: str = "") -> HatReply:
    """Parse a reply. The promise may also stand alone on its last line, but not in a payload."""
    work, events = [], []
    position = closing = 0
    while opening := _OPENING.search(reply, position):
        is_self_closing = opening[0].endswith("/>")
        # The last search's result is reused, so that many unclosed tags take linear time.
        if 0 <= closing < opening.end():
            closing = reply.find(_CLOSING, opening.end())
        end = opening.end() if is_self_closing else closing
        if end < 0:
            break
        work.append(reply[position : opening.start()])
        if _OPENING.search(reply, opening.end(), end):
            position = opening.end()  # It was never closed: that closing tag is a later one's.
            continue
        position = end if is_self_closing else end + len(_CLOSING)
        if topic := _TOPIC.search(opening[0]):
            events.append(Event(topic[2].strip(), reply[opening.end() : end].strip(), sender))
    rest, _, last = reply[position:].rstrip().rpartition("\n")
    if last.strip(" \t*`") in (promise, f"{promise}."):
        if not any(event.topic == promise for event in events):
            events.append(Event(promise, "", sender))
        last = ""
    return HatReply("".join([*work, rest, "\n", last]).strip(), tuple(events))
