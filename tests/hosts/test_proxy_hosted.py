"""`serve --model`: a hosted provider, or the embedded model, as the upstream."""

import json
from contextlib import contextmanager

import pytest

from tests.hosts.test_proxy import TOOL_HOP, TOOLS, post, user
from tests.hosts.test_proxy_agents import assert_each_client_would_compact, request
from tests.hosts.test_proxy_protocols import message, with_a_clock
from tests.hosts.test_proxy_translation import after_a_result
from tests.models.test_provider_hosted import CLAUDE, claude, typed
from tests.proxy import serving
from tests.scripts import prompt_of
from tests.server import Raw, Refuse, Server

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@contextmanager
def hosting(model, script, home):
    with Server(script) as server:
        variables = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "dummy", "HOME": str(home)}
        variables |= {"ANTHROPIC_BASE_URL": server.url[:-3], "ANTHROPIC_API_KEY": "dummy"}
        with serving("--model", model, **variables) as proxy:
            yield server, proxy
    assert "Traceback" not in proxy.log


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with hosting("openai-chat:gpt-4o", with_a_clock, tmp_path_factory.mktemp("home")) as both:
        yield both


@pytest.fixture
def gpt(running):
    running[0].script = with_a_clock
    running[0].requests.clear()
    return running


def test_tools_images_and_settings_reach_the_provider(gpt):
    server, proxy = gpt
    settings = {"tool_choice": "required", "temperature": 0.2, "seed": 4}
    body = {"messages": [user([{"type": "text", "text": "Time?"}, IMAGE])], "tools": TOOLS}
    reply = post(proxy, body | settings | {"max_tokens": 77, "logprobs": True}).json()
    (sent,), (choice,) = server.requests, reply["choices"]
    assert sent.items() >= settings.items() and sent["max_completion_tokens"] == 77
    assert (
        sent["tools"][0]["function"]["name"] == "clock" and IMAGE in sent["messages"][0]["content"]
    )
    assert choice["finish_reason"] == "tool_calls"
    assert json.loads(choice["message"]["tool_calls"][0]["function"]["arguments"]) == {"tz": "UTC"}
    assert reply["think_different"]["left_out"] == ["logprobs"]


def test_a_tools_schema_and_its_late_result_with_an_image_arrive_whole(gpt):
    server, proxy = gpt
    schema = {"type": "object", "properties": {"headers": {"type": "object"}}}
    tools = [{"type": "function", "function": {"name": "clock", "parameters": schema}}]
    result = TOOL_HOP[1] | {"content": [{"type": "text", "text": "09:15"}, IMAGE]}
    broken = user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAAA"}}])
    body = {"messages": [broken, TOOL_HOP[0], user("Hurry."), result], "tools": tools}
    reply = post(proxy, body | {"reasoning_effort": "high"}).json()
    sent = server.requests[0]
    headers = sent["tools"][0]["function"]["parameters"]["properties"]["headers"]
    assert headers.get("additionalProperties") is not False
    assert sent["messages"][2]["content"] == "09:15" and IMAGE in sent["messages"][-1]["content"]
    assert reply["think_different"]["left_out"] == ["reasoning_effort"]


def test_a_long_wait_is_left_to_the_client(gpt):
    gpt[0].script = lambda body: Refuse(429, "Slow down.", {"Retry-After": "40"})
    refusal = post(gpt[1], {"messages": [user("Time?")]})
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "40")


def test_a_response_format_reaches_the_provider(gpt):
    server, proxy = gpt
    schema = {"type": "object", "properties": {"hour": {"type": "integer"}}}
    shape = {"type": "json_schema", "json_schema": {"name": "time", "schema": schema}}
    assert post(proxy, {"messages": [user("Time?")], "response_format": shape}).is_success
    assert "hour" in json.dumps(server.requests[0]["response_format"])


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("model", ["m", "m+cot", "m+cot+run"])
def test_a_tool_loop_goes_round(gpt, model, streams):
    server, proxy = gpt
    first = message(proxy, streams, **request("messages", model))
    assert (first.stop_reason, first.content[-1].input) == ("tool_use", {"tz": "UTC"})
    asked, _, result = after_a_result("09:15")
    turns = [asked, {"role": "assistant", "content": first.content}, result]
    last = message(proxy, streams, **request("messages", model, messages=turns))
    assert last.content[-1].text == "It is 09:15."
    assert server.requests[-1]["messages"][-1]["content"] == "09:15"


def test_a_step_sees_earlier_tool_results(gpt):
    server, proxy = gpt
    turns = [*after_a_result("09:15"), {"role": "assistant", "content": "Late."}, user("Why?")]
    message(proxy, False, model="m+cot+run", messages=turns)
    assert all("09:15" in json.dumps(b) and "Why?" in prompt_of(b) for b in server.requests)
    assert len(server.requests) == 2


@pytest.mark.parametrize("model", ["m", "m+cot+run"])
def test_a_providers_overflow_makes_each_client_compact(gpt, model):
    gpt[0].script = lambda body: Refuse(400, "This model's maximum context length is 8192 tokens.")
    assert_each_client_would_compact(gpt[1], model)


def test_anthropic_gets_its_signed_thinking_back(home):
    start, *rest = claude([], "tool_use")
    signature = {"type": "signature_delta", "signature": "c2lnbmVk"}
    use = {"type": "tool_use", "id": "c1", "name": "clock", "input": {}}
    calling = [start, *rest[:3], typed("content_block_delta", index=0, delta=signature), rest[3]]
    calling += [typed("content_block_start", index=1, content_block=use), *rest[5:]]
    with hosting(CLAUDE, lambda body: Raw(calling), home) as (server, proxy):
        first = message(proxy, True, **request("messages"))
        asked, _, result = after_a_result("09:15")
        turns = [asked, {"role": "assistant", "content": first.content}, result]
        message(proxy, True, **request("messages", messages=turns))
    thinking = server.requests[1]["messages"][1]["content"][0]
    assert thinking == {"type": "thinking", "thinking": "carry 1", "signature": "c2lnbmVk"}


def test_the_embedded_model_refuses_what_it_cannot_take_by_name():
    with serving("--model", "local") as proxy:
        tools = post(proxy, {"messages": [user("Time?")], "tools": TOOLS})
        image = post(proxy, {"messages": [user([IMAGE])]})
    assert (tools.status_code, image.status_code) == (400, 400)
    assert "tools" in tools.text and "an image" in image.text
