"""Subagent files for the six hats and an orchestrator, made from the hats' one set of roles."""

import json
from dataclasses import dataclass

from think_different.paradigms.hat_roles import ROLES


@dataclass(frozen=True, slots=True)
class Subagent:
    name: str
    description: str
    prompt: str

    def markdown(self) -> str:
        head = f"name: {self.name}\ndescription: {json.dumps(self.description)}"
        return f"---\n{head}\n---\n\n{self.prompt}\n"

    def toml(self) -> str:
        fields = ("name", "description", "developer_instructions")
        values = (self.name, self.description, self.prompt)
        return "".join(f"{k} = {json.dumps(v)}\n" for k, v in zip(fields, values, strict=True))


def subagents() -> list[Subagent]:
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
        "2. Each call's id begins with a colour. Hand its prompt, with nothing added, to that "
        f"colour's subagent: {', '.join(hat.name for hat in hats)}. Calls listed together may run "
        "at once. If you cannot start subagents, answer each yourself, and say that you did.\n"
        "3. Send each reply unedited with `think_reply` or `think-different step reply`, until a "
        "result appears.\n"
        "4. Report the result with its disagreements and warnings. The choice is the user's.",
    )
    return [*hats, orchestrator]
