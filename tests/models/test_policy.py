"""Refused parameters and schemas are handled alike for a server, a provider and the proxy."""

import asyncio
from contextlib import aclosing

import pytest

from tests.models.test_provider import HELLO, OLD, ask
from tests.models.test_provider_hosted import CLAUDE, claude
from tests.scripts import open_model
from tests.server import Raw, Refuse, Say
from think_different.config import NamedModel
from think_different.errors import ImageRefusedError, ModelError
from think_different.harness.attachments import Image
from think_different.harness.model import Message, Request
from think_different.hosts.proxy.reading import ClientRequest
from think_different.hosts.proxy.upstream import StepModel, Upstream
from think_different.hosts.proxy.wire import HttpError

CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
CITIES = {"type": "array", "items": {"type": "string"}}
JSON = '{ "city":  "Oslo" }'
PICTURE = (Message("user", "What is it?", (Image(media_type="image/png", data="AAAA"),)),)


@pytest.fixture(params=["server", "provider"])
def opened(request):
    """Opens a model on a scripted server, through either client."""

    def open_on(server, name="gpt-4o", **options):
        if request.param == "server":
            return open_model(name, server.url, **options)
        return open_model(f"openai-chat:{name}", **options)

    return open_on


def refusing(parameter, message=None):
    return lambda body: Refuse(400, message or OLD.format(parameter)) if parameter in body else JSON


@pytest.mark.parametrize("message", [None, '"llama3" does not support thinking'])
def test_a_refused_effort_is_dropped_and_announced_once(hosted, opened, message):
    statuses = []

    async def three(model):
        request = Request(HELLO, effort="high")
        async with aclosing(model):
            await asyncio.gather(*(model.complete(request, repr) for _ in range(3)))

    with hosted(refusing("reasoning_effort", message)) as server:
        model = opened(server, "gpt-5", on_status=lambda text, _: statuses.append(text.en))
        asyncio.run(three(model))
        server.requests.clear()
        ask(model, effort="high")
    assert len(server.requests) == 1
    assert ["refused the effort" in status for status in statuses] == [True]


def test_only_the_parameter_that_was_refused_is_dropped(hosted, opened):
    with hosted(refusing("temperature")) as server:
        ask(opened(server), temperature=0.5, schema=CITY)
    assert ["temperature" in body for body in server.requests] == [True, False]
    assert "response_format" in server.requests[-1]


def test_a_refusal_does_not_use_up_the_retries(hosted, opened):
    script = iter([Refuse(503, "busy"), Refuse(400, OLD.format("temperature")), Refuse(503, "no")])
    with hosted(lambda _: next(script, "ok")) as server:
        assert ask(opened(server), temperature=0.5).text == "ok"


def test_a_schema_is_sent_non_strict_and_its_json_streams_unchanged(hosted, opened):
    seen = []
    with hosted(Say([JSON[:5], JSON[5:]])) as server:
        reply = ask(opened(server), on_delta=seen.append, schema=CITY)
    sent = server.requests[0]["response_format"]["json_schema"]
    assert (sent["schema"]["properties"], sent["strict"]) == (CITY["properties"], False)
    assert reply.text == "".join(delta.text for delta in seen) == JSON


def test_a_refused_schema_is_dropped_and_remembered(hosted, opened):
    with hosted(refusing("response_format", "no grammars here")) as server:
        model = opened(server)
        assert [ask(model, schema=CITY).text for _ in range(2)] == [JSON, JSON]
    assert ["response_format" in body for body in server.requests] == [True, False, False]


def test_a_rejection_that_is_not_the_schemas_fault_is_still_reported(hosted, opened):
    with hosted(Refuse(400, "odd")) as server, pytest.raises(ModelError, match="odd"):
        ask(opened(server), schema=CITY)
    assert len(server.requests) == 2
    with hosted(Refuse(400, "no images")) as server, pytest.raises(ImageRefusedError):
        ask(opened(server), PICTURE, schema=CITY)
    assert len(server.requests) == 1


def test_an_array_schema_goes_to_a_server_but_not_to_a_provider(hosted):
    with hosted("[]") as server:
        ask(open_model("m", server.url), schema=CITIES)
        ask(open_model("openai-chat:gpt-4o"), schema=CITIES)
    assert ["response_format" in body for body in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("field", "is_sent"),
    [
        ({"type": "string"}, True),
        ({"type": "object", "additionalProperties": {"type": "integer"}}, False),
        ({"title": "Anything"}, False),
    ],
)
def test_anthropic_gets_a_schema_only_if_its_strict_mode_can_hold_it(hosted, field, is_sent):
    with hosted(Raw(claude([JSON]))) as server:
        reply = ask(open_model(CLAUDE), schema={"type": "object", "properties": {"city": field}})
    [body] = server.requests
    assert (reply.text, "format" in body.get("output_config", {})) == (JSON, is_sent)


def test_a_proxys_step_is_named_by_its_client_and_shares_the_policy(hosted):
    body = {"model": "qwen3", "messages": [{"role": "user"}], "reasoning_effort": "low"}

    async def step(url):
        upstream = Upstream(NamedModel("local", url), passes_keys=False)
        model = StepModel(
            upstream, ClientRequest(body, 0, None, None), (), (), lambda: asyncio.sleep(0)
        )
        async with aclosing(upstream.server):
            return model.name, (await model.complete(Request(HELLO), repr)).text

    with hosted(refusing("reasoning_effort")) as server:
        assert asyncio.run(step(server.url)) == ("qwen3", JSON)


def test_the_proxy_never_drops_a_clients_own_response_format(hosted):
    body = {"model": "m", "messages": [], "response_format": {"type": "json_object"}}

    async def relay(url):
        upstream = Upstream(NamedModel("local", url), passes_keys=False)
        async with aclosing(upstream.server), upstream.open("chat/completions", (), body):
            pass

    with hosted(refusing("response_format")) as server, pytest.raises(HttpError):
        asyncio.run(relay(server.url))
    assert len(server.requests) == 1
