"""Rebuilds the `/think` state from a request, by playing its messages through the session core."""

import re
import zlib
from dataclasses import dataclass, replace

from think_different import commands
from think_different.errors import UsageError
from think_different.hosts.proxy import echoes
from think_different.hosts.proxy.wire import REMINDER_TAG, text_of, with_text
from think_different.locales import LINES
from think_different.locales import proxy as words
from think_different.models.agents import STEP_MARK
from think_different.models.chat import Json
from think_different.paradigms import catalog, naming
from think_different.session import listings
from think_different.session.state import (
    Outcome,
    State,
    advance,
    after_auto_prompts,
    is_command,
    prompt,
    with_modifiers,
)
from think_different.settings import Settings, Turn
from think_different.text import valid_unicode

_CHAT_REFERENCE = (
    r"\b(?:the|this|following|past|coding|above) (?:chat|conversation|thread|session)"
    r"(?=\s*(?:[.,:;(\n]|$)| (?:in|history|above|below|using|based|that|so far|as|with)\b)"
)
_HOUSEKEEPING = re.compile(
    r"(?is)\byou are a title generator\b|new conversation topic"
    r"|\b(?:generate|write|create|suggest|provide|reply with|extract)\b[^.\n]{0,60}"
    rf"\b(?:title|tags|follow-up questions)\b[^\n]{{0,160}}?{_CHAT_REFERENCE}"
    rf"|{_CHAT_REFERENCE}[^.\n]{{0,60}}\b(?:as|into) a (?:short )?title"
    r"|^### Task:\s.{0,400}\b(?:chat history|autocompletion)"
    r"|(?:对话|会话|聊天记录).{0,12}(?:生成|起|取|总结|概括).{0,20}(?:标题|标签)"
)


@dataclass(frozen=True, slots=True)
class ClientRequest:
    """A client's request, as the `/think` core reads it.

    `body` is the request without its commands, their notices and the model's suffix.
    `user_index` locates its latest user message, which `turn` answers. A command with no task
    has a `notice` instead. `conclusion` is that of a workflow earlier in the same turn.
    """

    body: Json
    user_index: int
    turn: Turn | None
    notice: str | None
    conclusion: str = ""

    @property
    def in_tool_loop(self) -> bool:
        return any(
            message.get("role") in ("assistant", "tool")
            for message in self.body["messages"][self.user_index :]
        )

    @property
    def wants_json(self) -> bool:
        shape = self.body.get("response_format")
        return isinstance(shape, dict) and shape.get("type") not in (None, "text")


class _Replay:
    """A conversation's user messages, played in order.

    Under `auto`, choosing a paradigm is slow and few earlier choices matter, so those prompts are
    deferred until an outcome is asked for.
    """

    def __init__(self, state: State) -> None:
        self._outcome = Outcome(state)
        self._deferred: list[str] = []

    def play(self, text: str) -> tuple[bool, str | None]:
        """Whether the message starts a turn, and the task that replaces it if it is a command."""
        state = self._outcome.state
        is_auto = state.options.paradigm == "auto"
        if is_auto and state.last and not state.waiting and _is_prompt(text):
            self._deferred.append(text)
            return True, None
        self._outcome, task = _apply_message(self.outcome().state, text)
        return self._outcome.turn is not None, task

    def outcome(self) -> Outcome:
        """The outcome of the latest message."""
        if self._deferred:
            *earlier, latest = self._deferred
            state = after_auto_prompts(self._outcome.state, [*map(_as_task, earlier)])
            self._outcome, _ = _apply_message(state, latest)
            self._deferred = []
        return self._outcome


def read(body: Json, settings: Settings) -> ClientRequest:
    messages = body.get("messages")
    if not (isinstance(messages, list) and messages and all(isinstance(m, dict) for m in messages)):
        raise UsageError(words.NEEDS_MESSAGES)
    opening = next((text_of(message) for message in messages if message.get("role") == "user"), "")
    state = State(settings, seed=zlib.crc32(valid_unicode(opening).encode()))
    if isinstance(name := body.get("model"), str):
        name, state = split_model_name(name, state)
        body = body | {"model": name}
    cleaned: list[Json] = []
    turn_messages: list[Json] = []
    user_index, replay, after_command = 0, _Replay(state), False
    for message in messages:
        role = message.get("role")
        is_notice = after_command and role == "assistant" and not message.get("tool_calls")
        if role == "user" and not _is_tool_output(cleaned, message):
            is_turn, task = replay.play(text_of(message))
            after_command = not is_turn
            if is_turn:
                user_index, turn_messages = len(cleaned), []
                cleaned.append(message if task is None else with_text(message, task))
        elif is_notice:
            after_command = False
        else:
            turn = replay.outcome().turn if echoes.has_reasoning(message) else None
            cleaned.append(echoes.restore_message(message, turn))
            turn_messages.append(message)
    outcome = replay.outcome()
    turn = outcome.turn
    is_our_step = any(STEP_MARK in text_of(m) for m in cleaned[:3] if m.get("role") != "user")
    if turn and (is_our_step or (not body.get("tools") and _is_housekeeping(cleaned))):
        turn = turn.without_paradigm()
    conclusion = echoes.extract_conclusion(turn_messages)
    body = body | {"messages": cleaned}
    return ClientRequest(body, user_index, turn, _notice(outcome), conclusion)


def _is_housekeeping(messages: list[Json]) -> bool:
    """Whether this is the client's own request, for a chat's title, tags or follow-up questions."""
    prompts = [
        message for message in messages if message.get("role") in ("system", "developer", "user")
    ]
    has_replies = len(prompts) < len(messages)
    texts = map(text_of, prompts[-1:] if has_replies else prompts[:3])
    return any(_HOUSEKEEPING.search(naming.edges(text)) for text in texts)


def _is_tool_output(before: list[Json], message: Json) -> bool:
    """Whether a user message only carries a tool's image, which a tool message cannot hold."""
    parts = message.get("content")
    if not (before and before[-1].get("role") == "tool" and isinstance(parts, list)):
        return False
    has_image = any(isinstance(part, dict) and part.get("type") == "image_url" for part in parts)
    return has_image and commands.argument_of(text_of(message)) is None


def _apply_message(state: State, text: str) -> tuple[Outcome, str | None]:
    """A user message's outcome, and the task that replaces its text if it was a command."""
    reminders, typed = _split_reminders(text)
    if reminders and commands.argument_of(typed) is not None:
        outcome, task = _apply_message(state, typed)
        if outcome.turn:
            task = f"{reminders}\n\n{task}"
            outcome = replace(outcome, turn=replace(outcome.turn, task=task))
        return outcome, task
    if commands.argument_of(unquoted := _unquoted(text)) is not None:
        text = unquoted
    if is_command(state, text):
        outcome = advance(state, text)
        return outcome, outcome.turn.task if outcome.turn else None
    outcome = prompt(state, _as_task(text))
    assert outcome.turn
    return replace(outcome, turn=replace(outcome.turn, task=text or outcome.turn.task)), None


def _is_prompt(text: str) -> bool:
    """Whether the message holds no command, in any of the forms that clients send one."""
    _, typed = _split_reminders(text)
    return all(commands.argument_of(form) is None for form in (typed, _unquoted(text)))


def _split_reminders(text: str) -> tuple[str, str]:
    """The reminders that an agent puts first, and what the person typed."""
    if not text.lstrip().startswith(REMINDER_TAG):
        return "", text
    reminders, end, typed = text.rpartition(REMINDER_TAG.replace("<", "</"))
    return reminders + end, typed


def _unquoted(text: str) -> str:
    """The text without the quotes that opencode puts round a prompt given as one argument."""
    line = text.strip()
    if line.startswith('"') and line.endswith('"'):
        return line[1:-1].replace('\\"', '"')
    return text


def _as_task(text: str) -> str:
    """The text that a paradigm is chosen by: a message's two ends, or a stand-in for an image."""
    return naming.edges(text.strip()) or "(see attached)"


def _notice(outcome: Outcome) -> str | None:
    if outcome.turn or not outcome.notice:
        return None
    is_picker = outcome.menu and not outcome.state.waiting
    text = LINES.join([outcome.notice, listings.paradigm_list()]) if is_picker else outcome.notice
    message = text[outcome.state.options.language]
    # Clients render Markdown, which would run a table's lines together.
    return f"```text\n{message}\n```" if "\n" in message else message


def split_model_name(name: str, state: State) -> tuple[str, State]:
    """Split `MODEL+tot+run` into the model and a state. Any other plus stays in the name."""
    parts = name.split("+", 8)
    for index, part in enumerate(parts[1:], 1):
        if catalog.is_path(part):
            raise UsageError(words.NO_FILES)
        if len(part) < 80 and catalog.choice(part):
            return "+".join(parts[:index]), with_modifiers(state, parts[index:])
    return name, state
