"""What a client or an upstream sends is carried, told as text, or named as left out."""

import json
from base64 import b64encode
from pathlib import Path

import pytest

from tests.hosts import test_proxy_protocols
from tests.hosts.test_proxy import CLOCK, TOOL_HOP, ask, user
from tests.hosts.test_proxy_agents import ROUTES, request, send
from tests.hosts.test_proxy_protocols import message, respond
from tests.proxy import serving
from tests.scripts import obedient_server
from tests.server import Refuse, Say

replicas, up = test_proxy_protocols.replicas, test_proxy_protocols.up
DOCUMENTS = Path(__file__).parents[1] / "fixtures/documents"
USES_CLOCK = {
    "role": "assistant",
    "content": [{"type": "tool_use", "id": "c1", "name": "clock", "input": {}}],
}


def after_a_result(content, **more):
    result = {"type": "tool_result", "tool_use_id": "c1", "content": content} | more
    return [user("Time?"), USES_CLOCK, user([result])]


def roles(body):
    return [each["role"] for each in body["messages"]]


@pytest.mark.parametrize("model", ["m", "m+cot", "m+cot+run"])
def test_one_system_message_goes_first_and_a_steps_prompt_last(replicas, up, model):
    developer, late = ({"role": r, "content": f"From {r}."} for r in ("developer", "system"))
    turns = [developer, user("Time?"), late]
    send(replicas[1], "responses", model, instructions="Be brief.", input=turns)
    send(replicas[1], "messages", model, system="Be brief.\n\nFrom developer.", messages=turns[1:])
    for body in up.requests:
        system, asked = (each["content"] for each in body["messages"])
        assert (roles(body), system) == (["system", "user"], "Be brief.\n\nFrom developer.")
        assert asked.index("From system.") < asked.index("Time?")


def test_our_options_join_the_clients(up):
    flags = ("--system", "Ours.", "--max-output", "8000", "--effort", "low")
    with serving("--base-url", up.url, *flags) as proxy:
        high = {"output_config": {"effort": "high"}}
        send(proxy, "messages", system="Theirs.", max_tokens=32_000, **high)
        send(proxy, "responses", max_output_tokens=50, reasoning={"effort": "medium"})
        send(proxy, "chat/completions")
    sent = [(body["max_tokens"], body["reasoning_effort"]) for body in up.requests]
    assert sent == [(8000, "high"), (50, "medium"), (8000, "low")]
    assert up.requests[0]["messages"] == [
        {"role": "system", "content": "Ours.\n\nTheirs."},
        user("Time?"),
    ]


@pytest.mark.parametrize("route", ROUTES[1:])
def test_a_tool_stays_strict(replicas, up, route):
    send(replicas[1], route, tools=[request(route)["tools"][0] | {"strict": True}])
    assert up.requests[0]["tools"][0]["function"]["strict"] is True


def test_a_tools_grammar_and_its_failure_are_told_to_the_model(replicas, up):
    grammar = {"type": "grammar", "syntax": "lark", "definition": "start: hunk+"}
    send(replicas[1], "responses", tools=[{"type": "custom", "name": "patch", "format": grammar}])
    assert "lark grammar:\nstart: hunk+" in up.requests[0]["tools"][0]["function"]["description"]
    send(replicas[1], "messages", messages=after_a_result("No clock.", is_error=True))
    assert up.requests[1]["messages"][-1]["content"] == "[The tool failed.]\n\nNo clock."


def test_what_cannot_be_carried_is_named(replicas, up):
    tools = [*request("responses")["tools"], {"type": "web_search"}]
    reply = send(replicas[1], "responses", tools=tools, top_logprobs=2).json()
    assert reply["tools"] == tools[:1]
    assert reply["think_different"]["left_out"] == ["top_logprobs", "web_search"]
    assert "not available here: web_search" in up.requests[0]["messages"][0]["content"]


SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
DETAILS = [{"type": "reasoning.encrypted", "data": "opaque", "index": 0}]
CALL = CLOCK | {"function": {"name": "clock", "arguments": "{}"}}


@pytest.mark.parametrize("model", ["m", "m+cot+run"])
@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize(
    ("fields", "of_the_call"),
    [
        ({}, {"extra_content": SIGNATURE}),
        ({"reasoning": "Need the time.", "reasoning_details": DETAILS}, {}),
        ({"reasoning": "Need the time."}, {}),
        ({"reasoning_content": "Need the time."}, {}),
    ],
)
def test_an_upstream_gets_its_signatures_and_reasoning_back_from_another_replica(
    replicas, up, model, streams, fields, of_the_call
):
    _, one, two = replicas
    signed = Say([fields, {"tool_calls": [CALL | of_the_call]}], "tool_calls")
    up.script = lambda body: signed if body.get("tools") else obedient_server(body)

    def assert_returned():
        called = up.requests[-1]["messages"][1]
        own = {k: v for k, v in called.items() if k not in ("role", "content", "tool_calls")}
        assert own == fields and called["tool_calls"][0].items() >= of_the_call.items()

    said = {
        "role": "assistant",
        "content": message(one, streams, **request("messages", model)).content,
    }
    asked, _, result = after_a_result("09:15")
    message(two, streams, **request("messages", model, messages=[asked, said, result]))
    assert_returned()
    items = respond(one, streams, **request("responses", model)).output
    items = [asked, *(each.model_dump(exclude_none=True) for each in items)]
    items.append({"type": "function_call_output", "call_id": "c1", "output": "09:15"})
    respond(two, streams, **request("responses", model, input=items))
    assert_returned()


@pytest.mark.parametrize(
    ("name", "expected"), [("offer.pdf", "Page 1"), ("scanned.pdf", "A file is left out here")]
)
def test_a_pdf_in_the_history_becomes_text_and_blocks_no_turn(replicas, up, name, expected):
    data = b64encode((DOCUMENTS / name).read_bytes()).decode()
    block = {"type": "document", "source": {"type": "base64", "data": data}}
    later = [{"role": "assistant", "content": "Read."}, user("Never mind. Say hi.")]
    assert send(replicas[1], "messages", messages=after_a_result([block]) + later).is_success
    file = {"type": "input_file", "file_data": f"data:application/pdf;base64,{data}"}
    assert send(replicas[1], "responses", input=[user([file]), *later]).is_success
    assert [expected in json.dumps(body) for body in up.requests] == [True, True]


@pytest.mark.parametrize("model", ["m", "m+cot+run"])
def test_a_file_goes_as_it_is_and_as_text_only_if_it_is_refused(replicas, up, model):
    data = b64encode((DOCUMENTS / "offer.pdf").read_bytes()).decode()
    file = {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{data}"}}
    up.script = lambda b: Refuse(400, "Bad part") if data in json.dumps(b) else obedient_server(b)
    assert ask(replicas[1], user([file]), model=model).choices
    assert data in json.dumps(up.requests[0]) and "Page 1" in json.dumps(up.requests[-1])


def test_a_block_that_only_its_provider_knows_is_told_as_text(replicas, up):
    found = {"type": "web_search_tool_result", "content": [{"title": "Tides"}]}
    turns = [user("Search"), {"role": "assistant", "content": [found]}, user("And?")]
    assert send(replicas[1], "messages", messages=turns).is_success
    turns[1] = {"type": "web_search_call", "action": {"query": "Tides"}}
    assert send(replicas[1], "responses", input=turns).is_success
    assert ["Tides" in body["messages"][1]["content"] for body in up.requests] == [True, True]


@pytest.mark.parametrize("model", ["m", "m+cot+run"])
def test_an_old_image_does_not_block_a_model_that_cannot_see(replicas, up, model):
    def blind(body):
        if "image_url" in json.dumps(body):
            return Refuse(400, "This model does not support image input.")
        return obedient_server(body)

    up.script = blind
    image = user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}])
    later = [{"role": "assistant", "content": "Hm."}, "Say hi."]
    assert ask(replicas[1], "Look", *TOOL_HOP, image, *later, model=model).choices
    assert "An image is left out here" in json.dumps(up.requests[-1])
    refused = send(replicas[1], "chat/completions", model, messages=[image])
    assert refused.status_code == 400 and "image input" in refused.text
