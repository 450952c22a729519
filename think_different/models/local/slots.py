"""Sharing the server's slots, and the one context that they all draw on, between calls."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import takewhile

# A shorter match is only the chat template's opening, not worth another slot's cached prompt.
_USEFUL_PREFIX = 32
_POLL_SECONDS = 0.02


@dataclass(slots=True)
class _Slot:
    """One of the server's parallel sequences, with the prompt that it last cached."""

    number: int
    prompt: list[int] = field(default_factory=list)
    reserved: int = 0

    def cached_prefix(self, prompt: list[int]) -> int:
        pairs = zip(self.prompt, prompt, strict=False)
        length = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        return length if length >= _USEFUL_PREFIX else 0


class Slots:
    """A pool of slots. A call waits for room, as a full context fails every running call."""

    def __init__(self, count: int, context: int) -> None:
        self._slots = [_Slot(number) for number in range(count)]  # least recently used first
        self._context = context
        self._lock = threading.Lock()

    @asynccontextmanager
    async def hold(self, prompt: list[int], tokens: int) -> AsyncIterator[int]:
        """Reserve `tokens` of context in the free slot that has read the most of `prompt`."""
        # Polled, because callers may be on different event loops.
        while (slot := self._take(prompt, tokens)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        try:
            yield slot.number
        finally:
            slot.reserved = 0

    def _take(self, prompt: list[int], tokens: int) -> _Slot | None:
        with self._lock:
            free = [slot for slot in self._slots if not slot.reserved]
            if not free or tokens + sum(slot.reserved for slot in self._slots) > self._context:
                return None
            slot = max(free, key=lambda slot: slot.cached_prefix(prompt))
            slot.prompt, slot.reserved = prompt, tokens
            self._slots.remove(slot)
            self._slots.append(slot)
            return slot
