"""Runs a workflow step's calls to Pi's read-only tools.

These calls bypass Pi's permission hooks, so they are kept inside the project and away from secrets.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from think_different.harness.attachments import Attachment
from think_different.hosts.pi.channel import Channel, Json
from think_different.hosts.pi.messages import attachment_of
from think_different.workspace import secrets
from think_different.workspace.secrets.files import is_named_as_secret, is_secret_file, is_source

MAX_TOOL_CALLS = 8
_REFUSED = "Refused: this step reads only inside the project's folder, and no file of secrets."


async def run_tool_call(channel: Channel, call: Json) -> Attachment:
    """Run one tool call, and return its result with secrets masked, or a refusal."""
    refused = attachment_of(call, {"content": _REFUSED})
    arguments = call["arguments"]
    if (path := _allowed_path(arguments.get("path") or ".")) is None:
        return refused
    # Pi reads `~`, `@` and odd spaces in a path its own way, so it gets the one that was judged.
    result = await channel.ask("look", tool=call["name"], arguments=arguments | {"path": str(path)})
    output = attachment_of(call, result)
    if call["name"] == "grep":
        lines = (line for line in output.text.split("\n") if not _is_from_a_secret(line))
        output = replace(output, text="\n".join(lines))
    is_one_file = call["name"] == "read"
    if is_secret_file(path.name if is_one_file else "", output.text):
        return refused
    found = secrets.find(output.text, is_code=is_one_file and is_source(path.name))
    return replace(output, text=secrets.mask(output.text, found))


def _allowed_path(argument: object) -> Path | None:
    """Resolve a path. None if it is outside the project, or is named like a secret."""
    if not isinstance(argument, str) or "\0" in argument:
        return None
    path = Path(os.path.realpath(argument.removeprefix("@")))
    if not path.is_relative_to(Path.cwd()):
        return None
    inside = path.relative_to(Path.cwd()).as_posix()
    if os.path.isdir(path):  # noqa: PTH112 - unlike `Path`'s, it never raises
        inside += "/"
    return None if is_named_as_secret(inside) else path


def _is_from_a_secret(line: str) -> bool:
    """Whether a line of grep's output (`path:12: ` or `path-12- `) is from a file of secrets."""
    return is_named_as_secret(re.split(r"[:-]\d+[:-] ", line, maxsplit=1)[0])
