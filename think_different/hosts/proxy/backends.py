"""What answers a request: another server, or a model of our own."""

from dataclasses import replace

from think_different.config import Settings
from think_different.harness.events import Result
from think_different.harness.model import Message
from think_different.hosts.proxy import wire, workflow
from think_different.hosts.proxy.reading import Asked
from think_different.hosts.proxy.relay import ChunkEditor, ScaffoldSplitter, relay
from think_different.hosts.proxy.upstream import StepModel, Upstream
from think_different.hosts.proxy.wire import CompletionWriter, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json
from think_different.models.server import Headers
from think_different.runs import turns
from think_different.session import scaffold
from think_different.text import valid_unicode

_ADVICE = (
    "<prior_thinking>\nThis was worked out for the message above, without tools. Build on it, and "
    "use your tools for whatever it could not know or do.\n\n{conclusion}\n</prior_thinking>"
)


class Forwarding:
    def __init__(self, upstream: Upstream, settings: Settings) -> None:
        self._upstream, self._settings = upstream, settings

    async def models(self, headers: Headers) -> list[Json]:
        async with self._upstream.open("models", headers) as response:
            listed = chat.parsed(await response.aread()).get("data")
        return [each for each in chat.objects(listed) if "id" in each]

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        return relay(self._upstream, "embeddings", headers, body)

    def answer(self, asked: Asked, headers: Headers) -> ResponseStream:
        asked = _with_defaults(asked, self._settings)

        def call(more: str = "", edit: ChunkEditor | None = None) -> ResponseStream:
            messages = list(asked.body["messages"])
            if more:
                messages[asked.at] = wire.with_appended_text(messages[asked.at], more)
            body = asked.body | {"messages": messages}
            return relay(self._upstream, "chat/completions", headers, body, edit)

        def hand_over(result: Result, edit: ChunkEditor) -> ResponseStream:
            return call(_ADVICE.format(conclusion=result.answer), edit)

        turn, settings = asked.turn, self._settings
        if asked.conclusion:
            return call(_ADVICE.format(conclusion=asked.conclusion))
        if turn is None or turn.paradigm is None or asked.wants_json:
            return call()
        if turn.mode == "scaffold":
            # The client's own history never holds the contracts that went with earlier turns.
            return call(next(scaffold.contracts([turn])), ScaffoldSplitter(turn, settings))
        if asked.in_tool_loop:
            return call()
        run = turns.start(
            replace(turn, task=valid_unicode(turn.task)), settings=settings, save=False
        )
        has_tools = asked.body.get("tools") and asked.body.get("tool_choice") != "none"
        outbox, completion = workflow.Outbox(), CompletionWriter(asked.body)
        model = StepModel(self._upstream, asked, headers, settings.reasoning_tags, outbox.room)
        budget = turns.budget(settings)
        return workflow.respond(
            run, model, budget, completion, outbox, hand_over if has_tools else None
        )


class OwnModel:
    """The embedded model or a provider's, through our own client, which carries text alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._model = settings, turns.open_chosen(settings)

    async def models(self, headers: Headers) -> list[Json]:
        return [
            {"id": self._model.name, "object": "model", "created": 0, "owned_by": "think-different"}
        ]

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        raise HttpError.of(404, words.NEEDS_UPSTREAM)

    def answer(self, asked: Asked, headers: Headers) -> ResponseStream:
        if asked.turn is None:
            raise HttpError.of(400, words.NEEDS_MESSAGES)
        earlier = asked.body["messages"][: asked.at]
        history = [_message(each) for each in earlier if wire.text_of(each)]
        paradigm = None if asked.wants_json else asked.turn.paradigm
        turn = replace(asked.turn, task=valid_unicode(asked.turn.task), paradigm=paradigm)
        run = turns.start(turn, history, settings=self._settings, save=False)
        budget = turns.budget(self._settings)
        return workflow.respond(
            run, self._model, budget, CompletionWriter(asked.body), workflow.Outbox()
        )


def _with_defaults(asked: Asked, settings: Settings) -> Asked:
    """Add our system prompt, effort and cap to a request. The client's own values win."""
    cap = None if "max_completion_tokens" in asked.body else settings.max_output
    ours = {"max_tokens": cap, "reasoning_effort": settings.effort}
    body = asked.body | {k: value for k, value in ours.items() if value and not asked.body.get(k)}
    if not (settings.system and asked.turn):
        return replace(asked, body=body)
    messages = [{"role": "system", "content": settings.system}, *asked.body["messages"]]
    return replace(asked, body=body | {"messages": messages}, at=asked.at + 1)


def _message(sent: Json) -> Message:
    role, text = sent.get("role"), valid_unicode(wire.text_of(sent))
    if role in ("system", "developer"):
        return Message("system", text)
    return Message("assistant" if role == "assistant" else "user", text)
