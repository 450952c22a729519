"""A step's use of Pi's read-only tools.

Pi's permission hooks never hear of these calls, so they stay in the project and away from secrets.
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

MOST_AT_ONCE = 8
_REFUSED = "Refused: this step reads only inside the project's folder, and no file of secrets."


async def look(channel: Channel, call: Json) -> Attachment:
    refused = attachment_of(call, {"content": _REFUSED})
    arguments = call["arguments"]
    if (path := _allowed(arguments.get("path") or ".")) is None:
        return refused
    # Pi reads `~`, `@` and odd spaces in a path its own way, so it gets the one that was judged.
    result = await channel.ask("look", tool=call["name"], arguments=arguments | {"path": str(path)})
    seen = attachment_of(call, result)
    if call["name"] == "grep":
        lines = (line for line in seen.text.split("\n") if not _is_from_a_secret(line))
        seen = replace(seen, text="\n".join(lines))
    is_one_file = call["name"] == "read"
    if is_secret_file(path.name if is_one_file else "", seen.text):
        return refused
    found = secrets.find(seen.text, is_code=is_one_file and is_source(path.name))
    return replace(seen, text=secrets.mask(seen.text, found))


def _allowed(written: object) -> Path | None:
    if not isinstance(written, str) or "\0" in written:
        return None
    path, project = Path(os.path.realpath(written.removeprefix("@"))), Path.cwd()
    if not path.is_relative_to(project):
        return None
    inside = path.relative_to(project).as_posix() + "/" * os.path.isdir(path)  # noqa: PTH112
    return None if is_named_as_secret(inside) else path


def _is_from_a_secret(line: str) -> bool:
    """A line of a search starts `path:12: `, or `path-12- ` beside a match."""
    return is_named_as_secret(re.split(r"[:-]\d+[:-] ", line, maxsplit=1)[0])
