"""Claude Code's prompt hook. It is a new process each prompt, so the state is kept on disk."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from think_different import commands
from think_different.errors import ThinkError
from think_different.harness.events import FrozenModel
from think_different.locales import install as words
from think_different.locales.config import NOT_IN_HOOK
from think_different.models.agents import STEP_VARIABLE
from think_different.runs import storage
from think_different.session import scaffold
from think_different.session.state import State, advance
from think_different.settings.loading import load_settings

# The hook only adds words to a prompt, and the `think` tool takes none of these.
_CANNOT_APPLY = ("model", "base_url", "seats", "panel", "steer", "threshold", "placement")


class _PromptEvent(FrozenModel):
    """What Claude Code sends the hook."""

    session_id: str
    prompt: str
    cwd: Path | None = None


class _SavedSession(FrozenModel):
    """A session's `/think` state. `shaped` says whether the last reply followed a contract."""

    format: int = 1
    state: dict[str, Any]
    shaped: bool = False


def respond(data: bytes) -> dict[str, object]:
    if os.environ.get(STEP_VARIABLE):
        return {}
    try:
        event = _PromptEvent.model_validate_json(data)
    except ValidationError as error:
        # Exit code 2 would block the person's prompt.
        raise ThinkError(words.BAD_HOOK_INPUT) from error
    is_think_command = commands.argument_of(event.prompt) is not None
    if not is_think_command and re.match(r"/[\w:-]+(?:\s|$)", event.prompt):
        return {}
    settings = load_settings(cwd=event.cwd).refuse(NOT_IN_HOOK, _CANNOT_APPLY)
    path = storage.folder("hooks") / hashlib.sha256(event.session_id.encode()).hexdigest()[:32]
    state, had_markers, warnings = State(settings), False, settings.warnings
    with suppress(FileNotFoundError, ValueError):
        saved = _SavedSession.model_validate_json(path.read_bytes())
        state, had_markers, warnings = state.restored(saved.state), saved.shaped, ()

    outcome = advance(state, event.prompt)
    turn, language = outcome.turn, outcome.state.options.language
    has_markers = bool(turn.paradigm) if turn else had_markers
    session = _SavedSession(state=outcome.state.saved(), shaped=has_markers)
    storage.save(path, session.model_dump_json())

    notice = "\n".join(text[language] for text in (*warnings, outcome.notice) if text)
    if turn is None and (is_think_command or not outcome.refused):
        return {"decision": "block", "reason": notice}
    reply: dict[str, object] = {"systemMessage": notice} if notice else {}
    if turn and (context := scaffold.for_agent(turn, event.prompt, after_marked=had_markers)):
        reply["hookSpecificOutput"] = {
            "hookEventName": "UserPromptSubmit",
            "additionalContext": context,
        }
    return reply
