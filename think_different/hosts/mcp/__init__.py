"""The MCP server, over stdio. It answers the handshake first, and only then loads the SDK."""

import sys

from think_different.hosts.mcp.greeting import greet, tool_entry
from think_different.settings import Settings
from think_different.tools import think

LONGEST_WAIT = 50.0


def serve(settings: Settings, *, reviews: bool = False) -> None:
    background = None
    if settings.options.model:
        from think_different.hosts.mcp.background import Background

        wait = min(settings.options.max_seconds or LONGEST_WAIT, LONGEST_WAIT)
        if wait == settings.options.max_seconds:
            # The limit bounds only the wait. If it ended calls too, a slow one could never finish.
            settings = settings.change(max_seconds=None)
        # Before the greeting, so that a wrong model is a failure to start.
        background = Background(settings.options, wait)
    tools = [think.definition(), think.reply_definition()]
    if reviews:
        from think_different.tools import review

        tools += [entry.definition for entry in review.tools()]
    listing = [tool_entry(tool, calls_a_model=bool(background)) for tool in tools]
    handshake = greet(sys.stdin.buffer, sys.stdout.buffer, listing)

    import asyncio

    from think_different.hosts.mcp.server import Handlers, serve_after

    asyncio.run(serve_after(handshake, Handlers(settings, listing, background, reviews)))
