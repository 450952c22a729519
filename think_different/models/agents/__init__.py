"""The person's own agents as models. Each is a module here that defines its `AGENT`."""

import os
import shutil
from importlib import import_module
from typing import TYPE_CHECKING

from think_different.text import fold

if TYPE_CHECKING:
    from think_different.models.agents.agent import Agent

PROGRAMS = {"claude-code": "claude", "codex": "codex", "pi": "pi"}
"""Each agent's name as a model, and its program."""

STEP_VARIABLE = "THINK_DIFFERENT_STEP"
"""Set for an agent that takes a step, so that nothing of ours starts inside it."""
STEP_MARK = "You are the model behind one step of think-different."
"""Opens that agent's system prompt, so that our proxy leaves its requests alone."""


def is_agent(name: str) -> bool:
    return name.partition(":")[0] in PROGRAMS


def meant_by(name: str) -> str | None:
    """The agent that a name nearly spells, as `claude` and `Codex` do."""
    written = fold(name.partition(":")[0])
    return next((agent for agent, program in PROGRAMS.items() if written in (agent, program)), None)


def load(name: str) -> "Agent":
    module = name.partition(":")[0].replace("-", "_")
    agent: Agent = import_module(f"{__name__}.{module}").AGENT
    return agent


def find_program(name: str) -> str | None:
    """An agent's program on the `PATH`. A relative entry there could be a repository's own file."""
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))  # noqa: PTH117
    return shutil.which(PROGRAMS[name], path=os.pathsep.join(folders))
