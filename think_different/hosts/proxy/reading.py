"""Rebuilds the `/think` state from a request, by playing its messages through the session core."""

import re
import zlib
from dataclasses import dataclass, replace

from think_different import commands, session
from think_different.config import Settings
from think_different.errors import UsageError
from think_different.hosts.proxy import echoes
from think_different.hosts.proxy.wire import REMINDER, text_of, with_text
from think_different.locales import LINES, seats
from think_different.locales import proxy as words
from think_different.models.chat import Json
from think_different.paradigms import catalog, naming
from think_different.session import Outcome, State, Turn, listings
from think_different.text import well_formed

_THE_CHAT = (
    r"\b(?:the|this|following|past|coding|above) (?:chat|conversation|thread|session)"
    r"(?=\s*(?:[.,:;(\n]|$)| (?:in|history|above|below|using|based|that|so far|as|with)\b)"
)
_HOUSEKEEPING = re.compile(
    r"(?is)\byou are a title generator\b|new conversation topic"
    r"|\b(?:generate|write|create|suggest|provide|reply with|extract)\b[^.\n]{0,60}"
    rf"\b(?:title|tags|follow-up questions)\b[^\n]{{0,160}}?{_THE_CHAT}"
    rf"|{_THE_CHAT}[^.\n]{{0,60}}\b(?:as|into) a (?:short )?title"
    r"|^### Task:\s.{0,400}\b(?:chat history|autocompletion)"
    r"|(?:对话|会话|聊天记录).{0,12}(?:生成|起|取|总结|概括).{0,20}(?:标题|标签)"
)


@dataclass(frozen=True, slots=True)
class Asked:
    """`body` is the request without its commands, their notices and the model's suffix.

    `at` is the index there of the latest user message, which `turn` answers. A command with no
    task has a `notice` instead. `conclusion` is that of a workflow earlier in the same turn.
    """

    body: Json
    at: int
    turn: Turn | None
    notice: str | None
    conclusion: str = ""

    @property
    def in_tool_loop(self) -> bool:
        return any(
            each.get("role") in ("assistant", "tool") for each in self.body["messages"][self.at :]
        )

    @property
    def wants_json(self) -> bool:
        shape = self.body.get("response_format")
        return isinstance(shape, dict) and shape.get("type") not in (None, "text")


def read(body: Json, settings: Settings) -> Asked:
    messages = body.get("messages")
    if not (isinstance(messages, list) and messages and all(isinstance(m, dict) for m in messages)):
        raise UsageError(words.NEEDS_MESSAGES)
    opening = next((text_of(each) for each in messages if each.get("role") == "user"), "")
    state = State.at_start(settings, zlib.crc32(well_formed(opening).encode()))
    if isinstance(name := body.get("model"), str):
        name, state = chosen(name, state)
        body = body | {"model": name}
    kept: list[Json] = []
    hops: list[Json] = []
    at, outcome, after_command = 0, Outcome(state), False
    for message in messages:
        is_notice = (
            after_command and message.get("role") == "assistant" and not message.get("tool_calls")
        )
        if message.get("role") == "user" and not _is_tool_output(kept, message):
            outcome, task = _line(outcome.state, text_of(message), settings)
            after_command = outcome.turn is None
            if outcome.turn:
                at, hops = len(kept), []
                kept.append(message if task is None else with_text(message, task))
        elif is_notice:
            after_command = False
        else:
            kept.append(echoes.as_the_upstream_wrote(message, outcome.turn))
            hops.append(message)
    turn = outcome.turn
    if turn and not body.get("tools") and _is_housekeeping(kept):
        turn = replace(turn, paradigm=None)
    return Asked(body | {"messages": kept}, at, turn, _notice(outcome), echoes.conclusion_in(hops))


def _is_housekeeping(messages: list[Json]) -> bool:
    """Whether the client asks for itself: for the chat's title, its tags or what to ask next."""
    asking = [each for each in messages if each.get("role") in ("system", "developer", "user")]
    has_replies = len(asking) < len(messages)
    texts = map(text_of, asking[-1:] if has_replies else asking[:3])
    return any(_HOUSEKEEPING.search(naming.edges(text)) for text in texts)


def _is_tool_output(before: list[Json], message: Json) -> bool:
    """A tool's message cannot hold an image, so clients send that next, as the user."""
    parts = message.get("content")
    if not (before and before[-1].get("role") == "tool" and isinstance(parts, list)):
        return False
    has_image = any(isinstance(part, dict) and part.get("type") == "image_url" for part in parts)
    return has_image and commands.argument_of(text_of(message)) is None


def _line(state: State, text: str, settings: Settings) -> tuple[Outcome, str | None]:
    """With the task that replaces the line, if it was a command."""
    # An agent puts its own reminders before what the person typed.
    reminders, end, typed = text.rpartition(REMINDER.replace("<", "</"))
    if text.lstrip().startswith(REMINDER) and commands.argument_of(typed) is not None:
        outcome, task = _line(state, typed, settings)
        if outcome.turn:
            task = f"{reminders}{end}\n\n{task}"
            outcome = replace(outcome, turn=replace(outcome.turn, task=task))
        return outcome, task
    # opencode quotes a prompt that was given as one argument.
    if re.match(r'\s*"', text) and (line := text.strip()).endswith('"'):
        unquoted = line[1:-1].replace('\\"', '"')
        text = text if commands.argument_of(unquoted) is None else unquoted
    if commands.argument_of(text) is not None or session.answers_question(state, text):
        outcome = session.advance(state, text, settings)
        # A client must not choose which of our models and keys are spent.
        if outcome.state.seats != state.seats or outcome.state.steer:
            return Outcome(state, seats.NOT_BY_PROXY, refused=True), None
        return outcome, outcome.turn.task if outcome.turn else None
    # A message may be an image alone, or longer than a task of ours. Its ends do for a pick.
    outcome = session.prompt(state, naming.edges(text.strip()) or "(see attached)")
    assert outcome.turn
    return replace(outcome, turn=replace(outcome.turn, task=text or outcome.turn.task)), None


def _notice(outcome: Outcome) -> str | None:
    if outcome.turn or not outcome.notice:
        return None
    is_picker = outcome.menu and not outcome.state.waiting
    text = LINES.join([outcome.notice, listings.paradigm_list()]) if is_picker else outcome.notice
    shown = text[outcome.state.language]
    # Clients render Markdown, which would run a table's lines together.
    return f"```text\n{shown}\n```" if "\n" in shown else shown


def chosen(name: str, state: State) -> tuple[str, State]:
    """`MODEL+tot+run`. A plus that no selection follows is part of the model's own name."""
    parts = name.split("+", 8)
    for index, part in enumerate(parts[1:], 1):
        if catalog.is_path(part):
            raise UsageError(words.NO_FILES)
        if len(part) < 80 and catalog.choice(part):
            return "+".join(parts[:index]), session.modified(state, parts[index:])
    return name, state
