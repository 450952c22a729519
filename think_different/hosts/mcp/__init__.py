"""The MCP server, over stdio. It answers the handshake first, and only then loads the SDK."""

import sys
from dataclasses import replace

from think_different.hosts.mcp.greeting import greet, tool_entry
from think_different.settings import Settings
from think_different.tools import think

LONGEST_WAIT = 50.0
_EDITS = "It also makes the task's change in a copy of the project, and gives its diff."
_APPLIES = f"{_EDITS} A change that is complete is written to the project's own files."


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
    options = settings.options
    if options.edit:
        effect = _APPLIES if options.apply else _EDITS
        tools[0] = replace(tools[0], description=f"{tools[0].description} {effect}")
    listing = [tool_entry(t, calls_a_model=bool(background), applies=options.apply) for t in tools]
    handshake = greet(sys.stdin.buffer, sys.stdout.buffer, listing)

    import asyncio

    from think_different.hosts.mcp.server import Handlers, serve_after

    asyncio.run(serve_after(handshake, Handlers(settings, listing, background, reviews)))
