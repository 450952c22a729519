"""What steps are shown besides the task: the person's files, and what a tool returned."""

from collections.abc import Iterable
from dataclasses import dataclass

from think_different.text import fence_for


@dataclass(frozen=True, slots=True)
class Image:
    """An image, with its `data` in base64."""

    media_type: str
    data: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file, named by its path, or a tool's result, named by the call that returned it."""

    name: str
    text: str = ""
    images: tuple[Image, ...] = ()

    @property
    def shown(self) -> str:
        body = f"\n{fenced(self.text)}" if self.text or not self.images else " an attached image"
        return f"{self.name}:{body}\n\n"


def fenced(text: str) -> str:
    """Put a text in a code block that it cannot close."""
    fence = fence_for(text)
    lines = text.strip("\n")
    return f"{fence}\n{lines}\n{fence}"


def format_attachments(heading: str, attachments: Iterable[Attachment]) -> str:
    shown = "".join(attachment.shown for attachment in attachments)
    return f"{heading}\n\n{shown}" if shown else ""


def images_of(attachments: Iterable[Attachment]) -> tuple[Image, ...]:
    return tuple(image for attachment in attachments for image in attachment.images)
