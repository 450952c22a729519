"""A pydantic-ai model object that a Python caller passes in."""

import asyncio

import pytest
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel as CannedModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.providers.openai import OpenAIProvider

from tests.models.test_policy import CITY, PICTURE
from tests.models.test_provider import HELLO, ask
from tests.models.test_provider_hosted import claude
from tests.scripts import open_model
from tests.server import Raw, Refuse
from think_different.config import NamedModel
from think_different.errors import ImageRefusedError, ModelError, UsageError
from think_different.harness.model import Request
from think_different.models import Capabilities, open_named


def opened(instance, **options):
    name = f"pydantic-ai:{instance.model_name}"
    return open_named(NamedModel(name, instance=instance, **options))


def whole(messages, info):
    return ModelResponse([TextPart("ok")])


async def streamed(messages, info):
    yield "o"
    yield "k"


def overloaded(messages, info):
    raise ModelHTTPError(503, "m")


class OwnModel(Model):
    model_name = system = "own"

    async def request(self, messages, model_settings, model_request_parameters):
        return whole(messages, None)


@pytest.mark.parametrize(
    "instance",
    [
        FunctionModel(whole),
        FunctionModel(stream_function=streamed),
        CannedModel(custom_output_text="ok"),
        OwnModel(),
        WrapperModel(FunctionModel(whole)),
        FallbackModel(FunctionModel(overloaded), FunctionModel(whole)),
        FallbackModel(FunctionModel(stream_function=streamed), CannedModel()),
    ],
)
@pytest.mark.parametrize("schema", [None, CITY])
def test_an_object_answers_with_or_without_a_stream(instance, schema, recwarn):
    seen = []
    model = opened(instance)
    asyncio.run(model.check())
    reply = ask(model, on_delta=seen.append, temperature=0.3, schema=schema)
    assert (reply.text, reply.finish, reply.cost) == ("ok", "stop", None)
    assert "".join(delta.text for delta in seen) == "ok" and reply.output_tokens > 0
    assert not [warning for warning in recwarn if warning.category is not ResourceWarning]


def test_a_whole_response_keeps_its_reasoning_and_finish_reason():
    response = ModelResponse([ThinkingPart("hm"), TextPart("a")], finish_reason="length")
    reply = ask(opened(FunctionModel(lambda *_: response)))
    assert (reply.reasoning, reply.text, reply.finish) == ("hm", "a", "cut")


def test_a_function_gets_plain_text_its_own_settings_and_the_schema():
    calls = []

    def record(messages, info):
        calls.append((messages[-1].parts[-1].content, info))
        return whole(messages, info)

    own = {"temperature": 0.1, "max_tokens": 77, "seed": 5}
    instance = FunctionModel(record, settings=dict(own))
    ask(opened(instance), temperature=0.9, shared=5, schema=CITY)
    ask(opened(instance), max_tokens=9)
    (prompt, first), (_, second) = calls
    assert (prompt, first.model_settings) == (HELLO[0].content, own)
    assert first.model_request_parameters.output_object.json_schema == CITY
    assert (second.model_settings["max_tokens"], instance.settings) == (9, own)


def test_its_profile_says_what_it_can_do():
    profile = {"supports_image_input": False, "context_window": 4096}
    model = opened(FunctionModel(whole, profile=profile))
    assert model.capabilities == Capabilities(
        tools=True, images=False, schema=False, context_tokens=4096
    )
    with pytest.raises(ImageRefusedError, match="cannot read images"):
        ask(model, PICTURE)


def test_the_callers_client_stays_open_and_its_key_is_masked(hosted):
    script = iter([Refuse(503, "busy"), "ok", Refuse(401, "bad key made-up-key")])

    async def use(url):
        provider = OpenAIProvider(base_url=url, api_key="made-up-key")
        model = opened(OpenAIChatModel("gpt-4o", provider=provider))
        assert (await model.complete(Request(HELLO), repr)).text == "ok"
        await model.aclose()
        assert not provider.client.is_closed()
        with pytest.raises(ModelError, match=r"bad key \*\*\*"):
            await model.complete(Request(HELLO), repr)
        await provider.client.close()

    with hosted(lambda _: next(script)) as server:
        asyncio.run(use(server.url))
    assert (len(server.requests), server.connections) == (3, 1)


def test_a_providers_stream_that_ends_early_is_still_broken(hosted):
    with hosted(Raw(claude(["a"], None))):
        assert ask(opened(AnthropicModel("claude-sonnet-4-6"))).finish == "broken"


def test_a_fallback_that_runs_out_is_retried_and_names_its_last_fault(hosted):
    calls = []

    def count(messages, info):
        calls.append(messages)
        overloaded(messages, info)

    with pytest.raises(ModelError, match="HTTP 503"):
        ask(opened(FallbackModel(FunctionModel(overloaded), FunctionModel(count))))
    assert len(calls) == 3


def test_a_function_that_fails_or_hangs_is_one_message():
    async def hang(messages, info):
        await asyncio.Event().wait()

    with pytest.raises(ModelError, match="division by zero"):
        ask(opened(FunctionModel(lambda *_: 1 / 0)))
    with pytest.raises(ModelError, match="timed out"):
        ask(opened(FunctionModel(hang), timeout=0.05))


@pytest.mark.parametrize("instance", [FunctionModel(whole), CannedModel()])
def test_a_listeners_own_exception_is_not_blamed_on_the_object(instance):
    with pytest.raises(ZeroDivisionError):
        ask(opened(instance), on_delta=lambda _: 1 / 0)


@pytest.mark.parametrize("url", [None, "http://127.0.0.1:1/v1"])
def test_its_name_alone_is_refused(url):
    with pytest.raises(UsageError, match=r"Python.*--model"):
        open_model("pydantic-ai:test", url)
