"""Generates each host's subagent files: one for each of the six hats, and an orchestrator."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from think_different.paradigms.hat_roles import ROLES
from think_different.runs.runner.steps import TASK_MARK


@dataclass(frozen=True, slots=True)
class Subagent:
    """A subagent's definition, which renders as Markdown with front matter or as TOML."""

    name: str
    description: str
    prompt: str

    def markdown(self, limits: Mapping[str, object]) -> str:
        fields = {"description": self.description, **limits}
        head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        return f"---\nname: {self.name}\n{head}---\n\n{self.prompt}\n"

    def toml(self, limits: Mapping[str, object]) -> str:
        fields = {"name": self.name, "description": self.description, **limits}
        fields["developer_instructions"] = self.prompt
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


_GEMINI_READS = ["read_file", "grep_search", "glob", "list_directory"]
# Denials alone: to allow `read` would also lift the user's own limits on it.
_OPENCODE_DENIES = dict.fromkeys(("edit", "bash", "webfetch"), "deny")
# Each host's permissions for a hat, which only reads, and for the orchestrator, which also has
# our tools and the hats.
_LIMITS: dict[str, tuple[dict[str, object], dict[str, object]]] = {
    "claude": (
        {"tools": "Read, Grep, Glob"},
        {
            "tools": "Read, Grep, Glob, Agent, mcp__think-different__think, "
            "mcp__think-different__think_reply"
        },
    ),
    "codex": ({"sandbox_mode": "read-only"}, {"sandbox_mode": "read-only"}),
    # Cursor has only this switch, which may also withhold the tools that a run needs.
    "cursor": ({"readonly": True}, {}),
    "vscode": (
        {"tools": ["read", "search"]},
        {"tools": ["read", "search", "agent", "think-different/*"]},
    ),
    "opencode": (
        {"mode": "subagent", "permission": _OPENCODE_DENIES | {"think-different_*": "deny"}},
        {"mode": "all", "permission": _OPENCODE_DENIES},
    ),
    "gemini": ({"tools": _GEMINI_READS}, {"tools": [*_GEMINI_READS, "mcp_think-different_*"]}),
}


def files(host: str, suffix: str) -> dict[str, str]:
    """The text of each subagent file for a host, by file name."""
    hats, orchestrator = _subagents()
    hat_limits, orchestrator_limits = _LIMITS[host]
    render = Subagent.toml if suffix == ".toml" else Subagent.markdown
    limited = [*((hat, hat_limits) for hat in hats), (orchestrator, orchestrator_limits)]
    return {agent.name + suffix: render(agent, limits) for agent, limits in limited}


def _subagents() -> tuple[list[Subagent], Subagent]:
    hats = [
        Subagent(
            f"think-different-{colour}-hat",
            f"The {colour} hat. {role.brief.partition('.')[0]}. Give it one prompt of a hats run.",
            f"You wear the {colour} hat, and no other. {role.brief}\n\n"
            "Work from the prompt that you are given, and reply in the format that it asks for, "
            "with no preface. Do not look for what the other hats said. Change no file.",
        )
        for colour, role in ROLES.items()
    ]
    orchestrator = Subagent(
        "think-different-orchestrator",
        "Takes a decision through the six thinking hats, each in a context of its own.",
        "You run the meeting, and hold no view in it.\n\n"
        '1. Gather the facts, then call the `think` tool with them as `task`, `paradigm: "hats"` '
        'and `mode: "run"`. With no such tool, use `think-different step start --think hats`.\n'
        f"2. Each call's id begins with a colour. Put the task in place of {TASK_MARK} in its "
        "prompt, add nothing else, and hand it to that colour's subagent: "
        f"{', '.join(hat.name for hat in hats)}. Calls listed together may run "
        "at once. If you cannot start subagents, answer each yourself, and say that you did.\n"
        "3. Send each reply unedited with `think_reply` or `think-different step reply`, until a "
        "result appears.\n"
        "4. Report the result with its disagreements and warnings. The choice is the user's.",
    )
    return hats, orchestrator
