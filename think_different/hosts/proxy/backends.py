"""What answers a request: another server, or a model of our own."""

from dataclasses import replace

from think_different.config.options import Options
from think_different.harness.events import Result
from think_different.harness.model import Message
from think_different.hosts.proxy import wire, workflow
from think_different.hosts.proxy.reading import ClientRequest
from think_different.hosts.proxy.relay import ChunkEditor, ScaffoldSplitter, relay
from think_different.hosts.proxy.upstream import StepModel, Upstream
from think_different.hosts.proxy.wire import CompletionWriter, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.models import chat
from think_different.models.chat import Json
from think_different.models.router import ModelRouter, OpenModels
from think_different.models.server import Headers
from think_different.runs import runner
from think_different.session import scaffold
from think_different.text import valid_unicode


class Forwarding:
    """The backend that passes requests on to another server."""

    def __init__(self, upstream: Upstream, options: Options) -> None:
        self._upstream = upstream
        self._options = options

    async def models(self, headers: Headers) -> list[Json]:
        async with self._upstream.open("models", headers) as response:
            listed = chat.parse_object(await response.aread()).get("data")
        return [model for model in chat.objects_in(listed) if "id" in model]

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        return relay(self._upstream, "embeddings", headers, body)

    def answer(self, request: ClientRequest, headers: Headers) -> ResponseStream:
        request = _with_defaults(request, self._options)

        def call(appended: str = "", editor: ChunkEditor | None = None) -> ResponseStream:
            messages, index = list(request.body["messages"]), request.user_index
            if appended:
                messages[index] = wire.with_appended_text(messages[index], appended)
            body = request.body | {"messages": messages}
            return relay(self._upstream, "chat/completions", headers, body, editor)

        def hand_over(result: Result, editor: ChunkEditor) -> ResponseStream:
            return call(scaffold.prior_thinking(result.answer), editor)

        turn = request.turn
        if request.conclusion:
            return call(scaffold.prior_thinking(request.conclusion))
        if turn is None or turn.paradigm is None or request.wants_json:
            return call()
        if not turn.is_workflow:
            # The client's own history never holds the contracts that went with earlier turns.
            return call(next(scaffold.contracts([turn])), ScaffoldSplitter(turn))
        if request.in_tool_loop:
            return call()
        run = runner.start(replace(turn, task=valid_unicode(turn.task)))
        has_tools = request.body.get("tools") and request.body.get("tool_choice") != "none"
        outbox, completion = workflow.Outbox(), CompletionWriter(request.body)
        model = StepModel(
            self._upstream, request, headers, run.options.reasoning_tags, outbox.wait_for_room
        )
        return workflow.respond(run, model, completion, outbox, hand_over if has_tools else None)


class OwnModel:
    """The backend that answers on the embedded model or a provider's. It carries text alone."""

    def __init__(self, options: Options) -> None:
        self._opened: OpenModels = {}
        self._name = ModelRouter(options, opened=self._opened).name

    async def models(self, headers: Headers) -> list[Json]:
        return [{"id": self._name, "object": "model", "created": 0, "owned_by": "think-different"}]

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        raise HttpError.of(404, words.NEEDS_UPSTREAM)

    def answer(self, request: ClientRequest, headers: Headers) -> ResponseStream:
        if request.turn is None:
            raise HttpError.of(400, words.NEEDS_MESSAGES)
        earlier = request.body["messages"][: request.user_index]
        history = [_to_message(message) for message in earlier if wire.text_of(message)]
        turn = request.turn.without_paradigm() if request.wants_json else request.turn
        run = runner.start(replace(turn, task=valid_unicode(turn.task)), history)
        model = ModelRouter(run.options, opened=self._opened)
        return workflow.respond(run, model, CompletionWriter(request.body), workflow.Outbox())


def _with_defaults(request: ClientRequest, options: Options) -> ClientRequest:
    """Add our system prompt, effort and cap to a request. The client's own values win."""
    cap = None if "max_completion_tokens" in request.body else options.max_output
    defaults = {"max_tokens": cap, "reasoning_effort": options.effort}
    body = request.body | {k: v for k, v in defaults.items() if v and not request.body.get(k)}
    if not (options.system and request.turn):
        return replace(request, body=body)
    messages = [{"role": "system", "content": options.system}, *request.body["messages"]]
    return replace(request, body=body | {"messages": messages}, user_index=request.user_index + 1)


def _to_message(message: Json) -> Message:
    role, text = message.get("role"), valid_unicode(wire.text_of(message))
    if role in ("system", "developer"):
        return Message("system", text)
    return Message("assistant" if role == "assistant" else "user", text)
