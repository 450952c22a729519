"""The proxy's Starlette application and its routes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from think_different import paradigms
from think_different.config import LOCAL
from think_different.errors import UsageError
from think_different.hosts.proxy import adapter, reading, replies, wire
from think_different.hosts.proxy.backends import Backend, Embedded, Forwarding, Hosted
from think_different.hosts.proxy.guard import Guard
from think_different.hosts.proxy.handler import ConcurrencyLimit, GuardedHandler
from think_different.hosts.proxy.messages import MessagesAdapter
from think_different.hosts.proxy.pings import with_pings
from think_different.hosts.proxy.responses import ResponsesAdapter
from think_different.hosts.proxy.upstream import Upstream
from think_different.hosts.proxy.wire import CompletionWriter, HttpError, ResponseStream
from think_different.locales import proxy as words
from think_different.locales import seats
from think_different.locales.agents import NOT_SERVED
from think_different.markers import Splitter
from think_different.models import chat, counting, router
from think_different.models.chat import Json
from think_different.paradigms import catalog
from think_different.session.state import State
from think_different.settings import Settings
from think_different.text import shorten


def application(settings: Settings, guard: Guard, max_concurrent: int) -> Starlette:
    routes, limit = _Routes(settings, passes_keys=not guard.token), ConcurrencyLimit(max_concurrent)
    handlers: list[tuple[str, str | None, Callable[[Request, bytes], ResponseStream]]] = [
        ("/v1/chat/completions", "POST", routes.chat),
        ("/v1/responses", "POST", partial(routes.adapted, ResponsesAdapter)),
        ("/v1/messages", "POST", partial(routes.adapted, MessagesAdapter)),
        ("/v1/messages/count_tokens", "POST", routes.count_tokens),
        ("/v1/embeddings", "POST", routes.embeddings),
        ("/v1/models", "GET", routes.models),
        ("/v1/models/{name:path}", "GET", routes.models),
        ("/{rest:path}", None, routes.not_found),
    ]
    for paradigm in paradigms.built_in():
        Splitter(paradigm.sections)  # Compiles its markers now, not before a first token.

    async def health(request: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    served = [
        Route(path, GuardedHandler(guard, limit, respond), methods=[method] if method else None)
        for path, method, respond in handlers
    ]
    cors = Middleware(
        CORSMiddleware, allow_origins=guard.origins, allow_methods=["*"], allow_headers=["*"]
    )
    return Starlette(
        routes=[Route("/health", health), *served], middleware=[cors] if guard.origins else []
    )


class _Routes:
    """The handler of each route, over the backend that the settings choose."""

    def __init__(self, settings: Settings, *, passes_keys: bool) -> None:
        options = settings.options
        named = router.chosen(options)
        if agents := router.agents_in(options.changed(seats={}) if named.base_url else options):
            raise UsageError(NOT_SERVED.format(model=agents[0]))
        self._default_model = None if named.model == LOCAL else named.model
        # What `/think config` shows a client has no path of this computer in it.
        settings = replace(settings.change(store=False), origins={}, warnings=())
        self._backend: Backend
        if named.base_url:
            settings = settings.refuse(seats.NOT_BY_PROXY, ["seats"])
            settings = settings.change(
                model=self._default_model, effort=named.effort or options.effort
            )
            # A named server has a key of its own, or none.
            upstream = Upstream(named, passes_keys=passes_keys and not options.has_named_model)
            self._backend = Forwarding(upstream, settings.options)
        else:
            is_embedded = named.model.partition(":")[0] == LOCAL
            self._backend = (Embedded if is_embedded else Hosted)(settings.options)
        # A client must not choose which of our models and keys are spent.
        locked = settings.options.select(["seats", "panel", "steer"])
        self._settings = settings.check(catalog.available()).fix(seats.NOT_BY_PROXY, **locked)

    def chat(self, request: Request, content: bytes) -> ResponseStream:
        return self._answer(request, _parse_body(content))

    def adapted(
        self, protocol: Callable[[Json], adapter.ProtocolAdapter], request: Request, content: bytes
    ) -> ResponseStream:
        writer = protocol(body := _parse_body(content))
        completion = self._answer(request, converted := writer.chat_request())
        return replies.translate(completion, writer, converted, body.get("stream") is True)

    async def count_tokens(self, request: Request, content: bytes) -> ResponseStream:
        body = MessagesAdapter(_parse_body(content)).chat_request()
        yield wire.JSON_HEAD
        yield chat.encode_json({"input_tokens": counting.tokens_in(body)})

    def embeddings(self, request: Request, content: bytes) -> ResponseStream:
        return self._backend.embeddings(_parse_body(content), request.headers.raw)

    async def models(self, request: Request, content: bytes) -> ResponseStream:
        """List each model, and then each with each paradigm, so that a picker can offer them."""
        plain = await self._backend.models(request.headers.raw)
        if name := request.path_params.get("name"):
            base_name = reading.split_model_name(name, State(self._settings))[0]
            if not (found := [model | {"id": name} for model in plain if model["id"] == base_name]):
                raise HttpError.of(404, words.NO_SUCH_MODEL.format(name=shorten(name, 80)))
            body = found[0]
        else:
            suffixes = [*(paradigm.id for paradigm in catalog.available()), "auto"]
            variants = [
                model | {"id": f"{model['id']}+{suffix}"} for model in plain for suffix in suffixes
            ]
            body = {"object": "list", "data": plain + variants, "has_more": False}
        yield wire.JSON_HEAD
        yield chat.encode_json(body)

    def not_found(self, request: Request, content: bytes) -> ResponseStream:
        route = shorten(f"{request.method} {request.url.path}", 80)
        raise HttpError.of(404, words.NO_SUCH_ROUTE.format(route=route))

    def _answer(self, request: Request, body: Json) -> ResponseStream:
        parsed = reading.read(body, self._settings)
        if self._default_model and not parsed.body.get("model"):
            parsed.body["model"] = self._default_model
        if parsed.notice is not None:
            return _notice_response(CompletionWriter(body), parsed.notice)
        response = self._backend.answer(parsed, request.headers.raw)
        return with_pings(response) if body.get("stream") is True else response


def _parse_body(content: bytes) -> Json:
    if body := chat.parse_object(content):
        return body
    raise UsageError(words.NOT_AN_OBJECT)


async def _notice_response(completion: CompletionWriter, text: str) -> ResponseStream:
    # An agent takes this for the size of its context.
    usage = wire.usage(counting.tokens_in(completion.request), counting.estimate_tokens([text]))
    if completion.streams:
        yield wire.STREAM_HEAD
        yield completion.chunk({"role": "assistant", "content": text})
        yield completion.final_chunks("stop", usage)
    else:
        yield wire.JSON_HEAD
        yield completion.whole({"content": text}, "stop", usage)
