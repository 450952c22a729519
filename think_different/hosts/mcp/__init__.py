"""The MCP server, over stdio. It greets the client first, and only then loads the SDK."""

import sys

from think_different.config import Settings
from think_different.hosts.mcp.greeting import greet, listed
from think_different.tools import think


def serve(settings: Settings, *, reviews: bool = False) -> None:
    background = None
    if think.has_model(settings):
        from think_different.hosts.mcp.background import Background

        # Before the greeting, so that a wrong model is a failure to start.
        background = Background(settings)
    tools = [think.definition(), think.reply_definition()]
    if reviews:
        from think_different.tools import review

        tools += [entry.definition for entry in review.tools()]
    listing = [listed(tool, calls_a_model=bool(background)) for tool in tools]
    greeted = greet(sys.stdin.buffer, sys.stdout.buffer, listing)

    import asyncio

    from think_different.hosts.mcp.server import Handlers, carry_on

    asyncio.run(carry_on(greeted, Handlers(settings, listing, background, reviews)))
