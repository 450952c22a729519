"""Claude Code's prompt hook. It is a new process each prompt, so the state is kept on disk."""

import hashlib
import json
import random
import re
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from think_different import commands, session
from think_different.errors import ThinkError
from think_different.harness.events import FrozenModel
from think_different.locales import install as words
from think_different.runs import storage
from think_different.session import State, Turn, scaffold
from think_different.session.settings import load_settings


class _Event(FrozenModel):
    session_id: str
    prompt: str
    cwd: Path | None = None


class _Kept(FrozenModel):
    """`shaped` says whether the last reply followed a contract."""

    format: int = 1
    state: State
    shaped: bool = False


def respond(data: bytes) -> dict[str, object]:
    try:
        event = _Event.model_validate_json(data)
    except ValidationError as error:
        # Exit code 2 would block the person's prompt.
        raise ThinkError(words.BAD_HOOK_INPUT) from error
    is_ours = commands.argument_of(event.prompt) is not None
    if not is_ours and re.match(r"/[\w:-]+(?:\s|$)", event.prompt):
        return {}
    settings = load_settings({"model": "claude"}, event.cwd)
    path = storage.folder("hooks") / hashlib.sha256(event.session_id.encode()).hexdigest()[:32]
    kept = _Kept(state=State.at_start(settings, seed=random.getrandbits(32)))
    warnings = settings.warnings
    with suppress(FileNotFoundError, ValidationError):
        kept, warnings = _Kept.model_validate_json(path.read_bytes()), ()
    outcome = session.advance(kept.state, event.prompt, settings)
    turn, language = outcome.turn, outcome.state.language
    shaped = bool(turn.paradigm) if turn else kept.shaped
    storage.save(path, _Kept(state=outcome.state, shaped=shaped).model_dump_json())
    notice = "\n".join(text[language] for text in (*warnings, outcome.notice) if text)
    if turn is None and not (outcome.refused and not is_ours):
        return {"decision": "block", "reason": notice}
    reply: dict[str, object] = {"systemMessage": notice} if notice else {}
    if turn and (context := _context(turn, event.prompt, kept.shaped)):
        reply["hookSpecificOutput"] = {
            "hookEventName": "UserPromptSubmit",
            "additionalContext": context,
        }
    return reply


def _context(turn: Turn, prompt: str, was_shaped: bool) -> str:
    """Say how to think. Earlier turns are not counted on, as a compaction may have dropped them."""
    [context] = scaffold.contracts([turn], after_marked=was_shaped)
    if turn.paradigm is None:
        return context
    if turn.mode == "run":
        arguments = {"paradigm": turn.paradigm, "mode": "run", "intensity": turn.intensity}
        context = (
            f"Answer this with the think tool: pass {json.dumps(arguments)}, and the request with "
            "the facts that it needs as task. Follow the run to its result, and report that."
        )
    if commands.argument_of(prompt) is not None:
        return f"The /think words only chose how to think. The rest is the request.\n{context}"
    if turn.task != prompt:
        return f"The user has now chosen how to think about their request: {turn.task}\n{context}"
    return context
