"""A request as an agent takes it: one system prompt, and one message."""

from think_different.harness.attachments import Attachment, format_attachments
from think_different.harness.model import Request
from think_different.models.agents import STEP_MARK

_ROLE = (
    "Reply to the message itself, in full, in your last message. Nobody can answer a question of "
    "yours meanwhile. Do not say which model or program you are."
)
_NO_TOOLS = "You cannot see the person's files, or run anything."
_OUR_TOOLS = "Only the workspace's tools reach the person's files, or run anything."
# A prompt that opens with `/cost` would be taken for a command, and never reach the model.
_FIRST_LINE = "Here is the message."


def system_prompt(request: Request) -> str:
    own = [message.content for message in request.messages if message.role == "system"]
    return "\n\n".join([f"{STEP_MARK} {_ROLE} {_OUR_TOOLS if request.tools else _NO_TOOLS}", *own])


def flattened(request: Request) -> str:
    """The conversation as one text, with the tool calls of the step's earlier processes."""
    *earlier, last = (message for message in request.messages if message.role != "system")
    turns = [Attachment(message.role, message.content) for message in earlier]
    calls = [
        Attachment(str(call), result.text)
        for each in request.rounds
        for call, result in zip(each.reply.tool_calls, each.results, strict=True)
    ]
    before = format_attachments("This is the conversation so far.", turns)
    made = format_attachments("You have made these tool calls already.", calls)
    return f"{before}{_FIRST_LINE}\n\n{last.content}\n\n{made}".rstrip()
