"""Removes our thinking from a reply, when a client echoes it back as history."""

import re
from functools import lru_cache

from think_different.models.chat import Json
from think_different.paradigms import Paradigm, installed
from think_different.settings import Turn

END_OF_WORKFLOW = "\n\n* * *\n\n"
_REASONING_KEYS = ("reasoning_content", "reasoning")


def without_our_thinking(message: Json, turn: Turn | None) -> Json:
    """Leave only the upstream's own reasoning, which some need back. `turn` is None if unknown."""
    keys = [key for key in _REASONING_KEYS if isinstance(message.get(key), str) and message[key]]
    if not (keys and message.get("role") == "assistant"):
        return message
    own = {key: _upstream_reasoning(message[key], turn) for key in keys}
    return {key: value for key, value in (message | own).items() if key not in own or value}


def _upstream_reasoning(reasoning: str, turn: Turn | None) -> str:
    """Ours follows the upstream's in scaffold mode, and precedes it after a workflow."""
    heading = _heading((turn.paradigm,) if turn and turn.paradigm else installed())
    is_off = turn is not None and turn.paradigm is None
    if not (found := heading.match(reasoning) if is_off else heading.search(reasoning)):
        return reasoning
    _, ended, after = f"{reasoning}\n\n".rpartition(END_OF_WORKFLOW)
    if ended and not (turn and turn.paradigm and turn.options.mode == "scaffold"):
        return after.strip()
    return "" if turn and turn.options.mode == "run" else reasoning[: found.start()].rstrip()


@lru_cache(maxsize=64)
def _heading(paradigms: tuple[Paradigm, ...]) -> re.Pattern[str]:
    sections = [section for paradigm in paradigms for section in paradigm.sections]
    labels = "|".join({re.escape(label) for s in sections for label in (s.label.en, s.label.zh)})
    emojis = "|".join(section.emoji for section in sections if section.emoji) or "(?!)"
    return re.compile(rf"(?m)^(?:\*\*(?:{labels})\*\*$|[#* ]*(?:{emojis}))")
