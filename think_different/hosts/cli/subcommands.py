"""The subcommands. Each is imported only when it is named, so that `--help` stays quick."""

from pkgutil import resolve_name

import click

# Where each is defined, and the first line of its help. One with none is hidden.
_SUBCOMMANDS = {
    "setup": ("setup:setup", "Pick a model, make one test call, and save the choice."),
    "eval": (
        "evals:evaluate",
        "Measure paradigms and models on your own tasks, and get a recommendation.",
    ),
    "compare": ("evals:compare", "Put one question to several paradigms or models."),
    "install": ("install:install", "Add the tools, the skill and the hats' subagents to an agent."),
    "chats": ("chats:chats", "List, search, show, export or delete chats."),
    "config": ("config:show_config", "Show each setting and where it came from, or change one."),
    "council": ("council:council", "Weigh a decision from six sides, and see where they disagree."),
    "debate": ("review:debate", "Have a design proposal defended, attacked and judged."),
    "export-tools": ("tools:export_tools", "Print the think tools' definitions."),
    "hook": ("hosts:hook", None),
    "list": ("config:list_paradigms", "Show the paradigms, and what each suits."),
    "livecheck": ("hosts:livecheck", "Check a real model, in real sessions and a scratch home."),
    "mcp": ("tools:serve_mcp", "Serve the think tools over MCP, on standard input and output."),
    "pi-bridge": ("hosts:pi_bridge", None),
    "plugin": ("install:plugin", "Install the review tools, as six-hats' command does."),
    "ponytail": ("review:ponytail", "Find over-engineering."),
    "preset": ("preset:preset", "Write, check and run paradigms of your own, in YAML."),
    "review": ("review:review", "Scan code for security faults and complexity, with no model."),
    "runs": ("runs:runs", "List, search, show, resume, fork, apply or prune runs."),
    "serve": ("serve:serve", "Give /think to any chat client, as a proxy."),
    "skill": ("skill:skill", "Pack the skill as a zip that carries the wheel, or verify one."),
    "step": ("step:step", "Run a workflow on your own model, one reply at a time."),
}

GROUPS = {
    "Think": ("council", "compare", "eval", "list", "preset"),
    "Review code": ("review", "ponytail", "debate"),
    "Look back": ("runs", "chats"),
    "Set up": ("setup", "config", "livecheck"),
    "Use in another agent": ("install", "mcp", "serve", "step", "export-tools", "skill", "plugin"),
}
"""The headings of `--help`, with their commands."""


def placeholders() -> list[click.Command]:
    """Stand-ins that have only a name and a summary, for the list in `--help`."""
    return [
        click.Command(name, help=summary, hidden=summary is None)
        for name, (_, summary) in _SUBCOMMANDS.items()
    ]


def load(name: str) -> click.Command:
    command: click.Command = resolve_name(f"{__package__}.{_SUBCOMMANDS[name][0]}")
    return command
