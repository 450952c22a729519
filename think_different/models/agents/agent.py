"""What an agent is: how to start it for one step, and how to read its events."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from think_different.config import Effort
from think_different.harness.attachments import Image
from think_different.harness.model import Delta, Finish
from think_different.models.chat import Json

SERVER_NAME = "workspace"
"""The name under which an agent is given our tools."""

Rpc = Callable[[Json], Awaitable[Json | None]]
"""Answers one MCP message. A notification gets None."""


@dataclass(frozen=True, slots=True)
class Step:
    """What one process is to do. Its files go in `folder`, which is deleted afterwards.

    With `tools_url`, our tools are served there, to a request that has the `tools_token`.
    """

    model: str | None
    system_file: Path
    prompt: str
    images: Sequence[Image]
    folder: Path
    effort: Effort | None
    max_tokens: int | None
    has_tools: bool
    tools_url: str | None = None
    tools_token: str = ""

    def image_files(self) -> list[Path]:
        from base64 import b64decode

        paths = []
        for n, image in enumerate(self.images, 1):
            paths.append(self.folder / f"image-{n}.{image.media_type.rpartition('/')[2]}")
            paths[-1].write_bytes(b64decode(image.data))
        return paths


@dataclass(frozen=True, slots=True)
class Launch:
    """A process's arguments, the variables to add to its environment, and its standard input."""

    arguments: Sequence[str]
    variables: Mapping[str, str]
    input: str


@dataclass(slots=True)
class Tokens:
    """What a process has used so far. `cached` is a part of `input`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cost: float | None = None


@dataclass(slots=True)
class Progress:
    """What a process's events have said so far. Only its final event sets `is_over`.

    `deltas` are the pieces that have not been passed on yet, and `text` is the final reply.
    `replies` counts those of its model since it last called a tool of ours.
    """

    deltas: list[Delta] = field(default_factory=list)
    text: str = ""
    finish: Finish = "stop"
    error: str | None = None
    is_over: bool = False
    model: str | None = None
    replies: int = 0
    tokens: Tokens = field(default_factory=Tokens)


@dataclass(frozen=True, slots=True)
class Agent:
    """One agent's program. `oldest` is the first version whose isolation has been tested.

    `read` takes in an event. With `answer`, the agent asks for our tools in its events, and is
    answered on its standard input; the others get them over HTTP. `read_log` takes in a line of
    standard error. One of the `key_variables`, if set, is billed in place of the person's login.
    """

    title: str
    package: str
    oldest: tuple[int, ...]
    login: str
    launch: Callable[[Step], Launch]
    read: Callable[[Json, Progress], None]
    answer: Callable[[Json, Rpc], Awaitable[Json | None]] | None = None
    read_log: Callable[[str, Progress], None] | None = None
    key_variables: tuple[str, ...] = ()
    streams: bool = True
    takes_a_cap: bool = False
    has_running_cost: bool = False

    def billed_key(self) -> str | None:
        return next((name for name in self.key_variables if os.environ.get(name)), None)


def count(data: Json, key: str) -> int:
    value = data.get(key)
    return value if isinstance(value, int) else 0
