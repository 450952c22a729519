"""Rebuilds the `/think` state from a request, by playing its messages through the session core."""

import re
import zlib
from dataclasses import dataclass, replace

from think_different import commands
from think_different.errors import UsageError
from think_different.hosts.proxy import echoes, preambles
from think_different.hosts.proxy.housekeeping import is_housekeeping
from think_different.hosts.proxy.wire import text_of, with_text
from think_different.locales import LINES
from think_different.locales import proxy as words
from think_different.models import chat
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

# These shape the client's one reply, and would spoil a step's.
_NOT_FOR_STEPS = {"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"}
_NOT_FOR_STEPS |= {"n", "stop", "seed", "logprobs", "top_logprobs", "prediction"}
# What opencode and Pi write there, even when they have put an apology in the file's place.
_TOOL_MEDIA = re.compile(r"Attached [\w()]+ from tool result")


@dataclass(frozen=True, slots=True)
class ClientRequest:
    """A client's request, as the `/think` core reads it.

    `body` is the request without its commands, their notices and the model's suffix.
    `user_index` locates its latest user message, which `turn` answers. A command with no task
    has a `notice` instead.
    """

    body: Json
    user_index: int
    turn: Turn | None
    notice: str | None

    @property
    def in_tool_loop(self) -> bool:
        return any(
            message.get("role") in ("assistant", "tool")
            for message in self.body["messages"][self.user_index :]
        )

    @property
    def has_tools(self) -> bool:
        offered = self.body.get("tools") or self.body.get("functions")
        choices = (self.body.get("tool_choice"), self.body.get("function_call"))
        return bool(offered) and "none" not in choices

    def for_a_step(self, prompt: str) -> Json:
        """The request without its tools, with a step's prompt as its user message."""
        messages = list(self.body["messages"])
        messages[self.user_index] = with_text(messages[self.user_index], prompt)
        kept = {key: value for key, value in self.body.items() if key not in _NOT_FOR_STEPS}
        return kept | {"messages": messages}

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

    @property
    def known_turn(self) -> Turn | None:
        """The latest turn, unless its paradigm would have to be picked first."""
        return None if self._deferred else self._outcome.turn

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
    is_a_command = False
    user_index, replay, after_command = 0, _Replay(state), False
    for message in messages:
        role = message.get("role")
        is_notice = after_command and role == "assistant" and not message.get("tool_calls")
        if role == "user" and not _is_tool_output(cleaned, message):
            is_turn, task = replay.play(text_of(message))
            after_command = not is_turn
            if is_turn:
                user_index, is_a_command = len(cleaned), task is not None
                cleaned.append(message if task is None else with_text(message, task))
        elif is_notice:
            after_command = False
        else:
            cleaned.append(echoes.without_our_thinking(message, replay.known_turn))
    outcome = replay.outcome()
    turn = outcome.turn
    body = body | {"messages": cleaned}
    if turn and turn.paradigm and is_housekeeping(body, is_a_command=is_a_command):
        turn = turn.without_paradigm()
    return ClientRequest(body, user_index, turn, _notice(outcome))


def _is_tool_output(before: list[Json], message: Json) -> bool:
    """Whether a user message only carries a tool's image or file, which its own cannot hold."""
    parts = message.get("content")
    if not (before and before[-1].get("role") == "tool" and isinstance(parts, list)):
        return False
    text = text_of(message)
    has_media = any("text" not in part for part in chat.objects_in(parts))
    return (has_media or bool(_TOOL_MEDIA.match(text))) and commands.argument_of(text) is None


def _apply_message(state: State, text: str) -> tuple[Outcome, str | None]:
    """A user message's outcome, and the task that replaces its text if it was a command."""
    preamble, typed = preambles.split(text)
    if preamble and commands.argument_of(typed) is not None:
        outcome, task = _apply_message(state, typed)
        if outcome.turn:
            task = f"{preamble}\n\n{task}"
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
    _, typed = preambles.split(text)
    return all(commands.argument_of(form) is None for form in (typed, _unquoted(text)))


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
