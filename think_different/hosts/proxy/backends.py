"""What answers a request: another server, a hosted provider, or the embedded model."""

from abc import ABC, abstractmethod
from dataclasses import replace

from think_different.config.options import Options
from think_different.harness.events import Result
from think_different.harness.model import Model
from think_different.hosts.proxy import adapter, hosted, outgoing, wire, workflow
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

_READ_BY_EMBEDDED = {
    *("model", "messages", "stream", "stream_options", "max_tokens", "max_completion_tokens"),
    *("response_format", "n"),
}


class Backend(ABC):
    """Decides what a request gets: a plain call, a contract, or a workflow and then its tools."""

    def __init__(self, options: Options) -> None:
        self._options = options

    @abstractmethod
    async def models(self, headers: Headers) -> list[Json]: ...

    @abstractmethod
    def _call(self, body: Json, headers: Headers, editor: ChunkEditor | None) -> ResponseStream: ...

    @abstractmethod
    def _step_model(
        self, request: ClientRequest, headers: Headers, run: runner.Run, outbox: workflow.Outbox
    ) -> Model: ...

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        raise HttpError.of(404, words.NEEDS_UPSTREAM)

    def answer(self, request: ClientRequest, headers: Headers) -> ResponseStream:
        request = outgoing.with_options(request, self._options)

        def call(appended: str = "", editor: ChunkEditor | None = None) -> ResponseStream:
            messages, index = list(request.body["messages"]), request.user_index
            if appended:
                messages[index] = wire.with_appended_text(messages[index], appended)
            return self._call(request.body | {"messages": messages}, headers, editor)

        def hand_over(result: Result, editor: ChunkEditor) -> ResponseStream:
            return call(scaffold.prior_thinking(result.answer), editor)

        turn = request.turn
        if turn is None or turn.paradigm is None or request.wants_json:
            return call()
        if not turn.is_workflow:
            # The client's own history never holds the contracts that went with earlier turns.
            return call(next(scaffold.contracts([turn])), ScaffoldSplitter(turn))
        if request.in_tool_loop:
            return call()
        if request.body.get("n") not in (None, 1):
            raise adapter.cannot_serve("n", words.ONE_CHOICE)
        run = runner.start(replace(turn, task=valid_unicode(turn.task)))
        outbox, completion = workflow.Outbox(), CompletionWriter(request.body)
        model = self._step_model(request, headers, run, outbox)
        return workflow.respond(
            run, model, completion, outbox, hand_over if request.has_tools else None
        )


class Forwarding(Backend):
    """The backend that passes requests on to another server."""

    def __init__(self, upstream: Upstream, options: Options) -> None:
        super().__init__(options)
        self._upstream = upstream

    async def models(self, headers: Headers) -> list[Json]:
        async with self._upstream.open("models", headers) as response:
            listed = chat.parse_object(await response.aread()).get("data")
        return [model for model in chat.objects_in(listed) if "id" in model]

    def embeddings(self, body: Json, headers: Headers) -> ResponseStream:
        return relay(self._upstream, "embeddings", headers, body)

    def _call(self, body: Json, headers: Headers, editor: ChunkEditor | None) -> ResponseStream:
        body = outgoing.with_one_system_message(body)
        return relay(self._upstream, "chat/completions", headers, body, editor)

    def _step_model(
        self, request: ClientRequest, headers: Headers, run: runner.Run, outbox: workflow.Outbox
    ) -> Model:
        tags = run.options.reasoning_tags
        return StepModel(self._upstream, request, headers, tags, outbox.wait_for_room)


class Hosted(Backend):
    """The backend that answers on a provider's model."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._opened: OpenModels = {}
        self._model = ModelRouter(options, opened=self._opened)

    async def models(self, headers: Headers) -> list[Json]:
        name = self._model.name
        return [{"id": name, "object": "model", "created": 0, "owned_by": "think-different"}]

    def _call(self, body: Json, headers: Headers, editor: ChunkEditor | None) -> ResponseStream:
        return hosted.relay(self._model, body, editor)

    def _step_model(
        self, request: ClientRequest, headers: Headers, run: runner.Run, outbox: workflow.Outbox
    ) -> Model:
        return hosted.StepModel(ModelRouter(run.options, opened=self._opened), request)


class Embedded(Hosted):
    """The backend that answers on the embedded model, which takes text alone."""

    def answer(self, request: ClientRequest, headers: Headers) -> ResponseStream:
        if request.turn is None:
            raise HttpError.of(400, words.NEEDS_MESSAGES)
        if request.has_tools:
            raise adapter.cannot_serve("tools", words.NOT_BY_EMBEDDED)
        body = request.for_a_step(request.turn.task)
        body = outgoing.with_one_system_message(outgoing.without_old_images(body) or body)
        whole = hosted.request_of(body | {"response_format": request.body.get("response_format")})
        *history, last = whole.messages
        if last.images:
            raise adapter.cannot_serve("an image", words.NOT_BY_EMBEDDED)
        turn = request.turn.without_paradigm() if request.wants_json else request.turn
        caps = filter(None, (whole.max_tokens, turn.options.max_output))
        options = turn.options.changed(max_output=min(caps, default=None))
        run = runner.start(replace(turn, task=last.content, options=options), history)
        model = ModelRouter(run.options, opened=self._opened)
        left_out = adapter.unread_fields(request.body, _READ_BY_EMBEDDED)
        completion = CompletionWriter(request.body)
        return workflow.respond(run, model, completion, workflow.Outbox(), left_out=left_out)
