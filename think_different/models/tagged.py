"""Takes reasoning that a model wrote inside a tag out of its text."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace

from think_different.harness.model import Delta, Reply
from think_different.markers.leading import LeadingReasoning

OnDelta = Callable[[Delta], None]


async def split_reasoning(
    call: Callable[[OnDelta], Awaitable[Reply]], on_delta: OnDelta, tags: Iterable[str]
) -> Reply:
    """Make a call, moving a leading `<think>` block or the like from text to reasoning."""
    stream = LeadingReasoning(tags)

    def pass_on(delta: Delta, final: bool = False) -> None:
        if delta.kind == "reasoning":
            on_delta(delta)
            return
        for span in stream.feed(delta.text, final=final):
            on_delta(Delta("reasoning" if span.region == "reasoning" else "text", span.text))

    reply = await call(pass_on)
    pass_on(Delta("text", ""), final=True)
    whole = {span.region: span.text for span in LeadingReasoning(tags).feed(reply.text, final=True)}
    reasoning = reply.reasoning + whole.get("reasoning", "")
    return replace(reply, text=whole.get("answer", ""), reasoning=reasoning)
