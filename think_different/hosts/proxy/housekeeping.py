"""Tells a client's own requests, such as for a title or a summary, from the person's."""

import re

from think_different.hosts.proxy import preambles
from think_different.hosts.proxy.wire import text_of
from think_different.models.agents import STEP_MARK
from think_different.models.chat import Json
from think_different.paradigms import naming

# What clients are known to write, at the start of a line. They may quote the person's command.
_OWN_WORDS = re.compile(
    r"(?im)^\W{0,3}(?:you are a title generator\."
    r"|analyze if this message indicates a new conversation topic"
    r"|you are performing a context checkpoint compaction"
    r"|you are an? (?:anchored )?context summarization (?:assistant|agent)"
    r"|(?:create a new|update the) anchored summary\b)"
)
# Claude Code adds this to the message that overflowed, which may be a command.
_SUMMARY_ORDER = re.compile(
    r"(?m)^Your task is to create a detailed summary of .{0,30}conversation"
)
# What they send, in the person's place, to go on after a compaction.
_GOING_ON = re.compile(
    r"(?i)\s*(?:another language model started to solve this problem"
    r"|continue if you have next steps"
    r"|the previous request exceeded the provider's size limit"
    r"|the conversation history before this point was compacted)"
)
_CHAT_REFERENCE = (
    r"\b(?:the|this|our|following|past|coding|above) (?:chat|conversation|thread|session)"
    r"(?=\s*(?:[.,:;(\n]|$)| (?:in|history|above|below|using|based|that|so far|as|with)\b)"
)
# A client gives an order. A person who asks how to do such a thing begins otherwise.
_ORDER = r"(?:^|[.:\n][ *-]*|above, |task is to )(?:(?:please|now|briefly) )*"
_ASKS_FOR_A_TITLE = re.compile(
    rf"(?is){_ORDER}(?:generate|write|create|suggest|provide|reply with|extract)\b[^.\n]{{0,40}}"
    r"\b(?:title|tags|follow-up questions)\b[^\n]{0,160}?"
    rf"\b(?:for|of|from|on|summari[sz]\w+|describ\w+|captur\w+) (?:the )?{_CHAT_REFERENCE}"
    rf"|{_CHAT_REFERENCE}[^.\n]{{0,60}}\b(?:as|into) a (?:short )?title"
    r"|^### Task:\s.{0,400}\b(?:chat history|autocompletion)"
    r"|(?:以上|上述|以下|下面|这段|这次|本次|当前)的?(?:对话|会话|聊天记录)"
    r".{0,12}(?:生成|起|取|总结|概括).{0,20}(?:标题|标签)"
)
_ASKS_FOR_A_SUMMARY = re.compile(
    rf"(?is){_ORDER}(?:summari[sz]e|condense|compact|(?:write|provide|create) [\w ]{{0,30}}summary)"
    rf"\b[^.\n]{{0,20}}{_CHAT_REFERENCE}.{{0,400}}\b(?:continu|resum|hand-?off|context)"
)
_SEARCHED = 20_000


def is_housekeeping(body: Json, *, is_a_command: bool) -> bool:
    """`body` has no command left in it. One that the person has just typed outranks a guess."""
    messages: list[Json] = body["messages"]
    system = [text_of(m) for m in messages[:3] if m.get("role") in ("system", "developer")]
    asked = [text_of(message) for message in messages if message.get("role") == "user"]
    latest = asked[-1] if asked else ""
    if any(STEP_MARK in text or _OWN_WORDS.match(text) for text in system):
        return True
    if _SUMMARY_ORDER.search(latest[-_SEARCHED:], 1 if is_a_command else 0):
        return True
    if is_a_command:
        return False
    if _OWN_WORDS.search(latest[-_SEARCHED:]):
        return True
    if _is_going_on(latest) or _ASKS_FOR_A_SUMMARY.search(naming.edges(latest)):
        return True
    has_replies = any(message.get("role") == "assistant" for message in messages)
    texts = [latest] if has_replies else [*system, *asked][:3]
    return not body.get("tools") and any(_ASKS_FOR_A_TITLE.search(naming.edges(t)) for t in texts)


def _is_going_on(text: str) -> bool:
    _, rest = preambles.split(text)
    # Claude Code's summary shares its message with whatever the person types next.
    if preambles.SUMMARY_OPENING in text and "Continue the conversation from where" in rest:
        return True
    return bool(_GOING_ON.match(rest))
