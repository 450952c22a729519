import asyncio
import json
import socket
from collections import Counter
from pathlib import Path

import anthropic
import httpx2
import openai
import pytest

from tests.hosts.test_proxy import CALLS_CLOCK, TOOLS, ask, post, user
from tests.proxy import serving
from tests.scripts import obedient_server, prompt_of
from tests.server import Raw, Refuse, Say, Server, event
from think_different.hosts.proxy.messages import MessagesAdapter

CLOCK = {"name": "clock", "description": "The time."}
SCHEMA = {"type": "object"}


def with_a_clock(body):
    if not body.get("tools"):
        return obedient_server(body)
    return "It is 09:15." if body["messages"][-1]["role"] == "tool" else CALLS_CLOCK


@pytest.fixture(scope="module")
def replicas(tmp_path_factory):
    home = {"HOME": str(tmp_path_factory.mktemp("home")), "THINK_DIFFERENT_API_KEY": ""}
    with (
        Server(with_a_clock) as upstream,
        serving("--base-url", upstream.url, **home) as one,
        serving("--base-url", upstream.url, **home) as two,
    ):
        yield upstream, one, two
    assert "Traceback" not in one.log + two.log


@pytest.fixture
def up(replicas):
    upstream = replicas[0]
    upstream.script = with_a_clock
    upstream.requests.clear()
    return upstream


def claude(proxy):
    return anthropic.Anthropic(base_url=proxy.url.removesuffix("/v1"), api_key="k", max_retries=0)


def responses(proxy):
    return openai.OpenAI(base_url=proxy.url, api_key="k", max_retries=0).responses


def respond(proxy, streams, **request):
    if not streams:
        return responses(proxy).create(**request)
    with responses(proxy).stream(**request) as stream:
        numbers = [each.sequence_number for each in stream]
        assert numbers == [*range(len(numbers))]
        return stream.get_final_response()


def message(proxy, streams, **request):
    if not streams:
        return claude(proxy).messages.create(max_tokens=99, **request)
    with claude(proxy).messages.stream(max_tokens=99, **request) as stream:
        return stream.get_final_message()


def assert_the_conclusion_reached_the_last_hop(up):
    *steps, first, last = up.requests
    assert len(steps) == 2 and "The conclusion." in prompt_of(first)
    asked, called, result = last["messages"][-3:]
    assert (asked["content"], called["content"]) == ("Time?", "The conclusion.")
    assert called["tool_calls"][0]["id"] == result["tool_call_id"] == "c1"
    assert json.loads(called["tool_calls"][0]["function"]["arguments"]) == {"tz": "UTC"}
    assert "reasoning_content" not in called and result["content"].startswith("09:15")


@pytest.mark.parametrize("streams", [True, False])
def test_responses_with_tools_on_two_replicas(replicas, up, streams):
    _, one, two = replicas
    tools = [{"type": "function", "parameters": SCHEMA, "strict": False} | CLOCK]
    request = {"model": "m+cot+run", "tools": tools, "instructions": "Be brief."}
    first = respond(one, streams, input="Time?", **request)
    thinking, _, call = first.output
    assert "**Reasoning**" in thinking.summary[0].text and first.usage.total_tokens == 15
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "09:15"}
    said = [each.model_dump(exclude_none=True) for each in first.output]
    last = respond(two, streams, input=[user("Time?"), *said, result], **request)
    assert (last.output_text, last.status) == ("It is 09:15.", "completed")
    assert_the_conclusion_reached_the_last_hop(up)


@pytest.mark.parametrize("streams", [True, False])
def test_messages_with_tools_on_two_replicas(replicas, up, streams):
    _, one, two = replicas
    request = {"model": "m+cot+run", "tools": [CLOCK | {"input_schema": SCHEMA}], "system": "Hi."}
    first = message(one, streams, messages=[user("Time?")], **request)
    thinking, _, call = first.content
    assert (first.stop_reason, call.input, thinking.type) == ("tool_use", {"tz": "UTC"}, "thinking")
    result = {"type": "tool_result", "tool_use_id": call.id, "content": "09:15"}
    hop = [
        {"role": "assistant", "content": first.content},
        user([result, {"type": "text", "text": "<system-reminder>PS"}]),
    ]
    last = message(two, streams, messages=[user("Time?"), *hop], **request)
    assert (last.content[0].text, last.stop_reason) == ("It is 09:15.", "end_turn")
    assert up.headers[-1]["Authorization"] == "Bearer k" and "x-api-key" not in up.headers[-1]
    assert_the_conclusion_reached_the_last_hop(up)


def test_chat_with_no_reasoning_sent_back_and_one_role(replicas, up):
    _, one, two = replicas
    request = {"model": "m+cot+run", "tools": TOOLS}
    chunks = [chunk.choices[0].delta for chunk in ask(one, "Time?", stream=True, **request)]
    assert [each.role for each in chunks if each.role] == ["assistant"]
    assert "\n\nThe conclusion." in "".join(getattr(c, "reasoning_content", "") for c in chunks)
    call_id = next(each.tool_calls[0].id for each in chunks if each.tool_calls)
    call = {
        "id": call_id,
        "type": "function",
        "function": {"name": "clock", "arguments": '{"tz": "UTC"}'},
    }
    hop = [
        {
            "role": "assistant",
            "content": "".join(c.content or "" for c in chunks),
            "tool_calls": [call],
        },
        {"role": "tool", "tool_call_id": call_id, "content": "09:15"},
    ]
    ask(two, "Time?", *hop, **request)
    assert_the_conclusion_reached_the_last_hop(up)


def test_codexs_namespaces_free_text_tools_and_parallel_calls(replicas, up):
    calls = [
        {"index": 0, "id": name, "function": {"name": name, "arguments": '{"input": "x"}'}}
        for name in ("mcp__a__think", "patch")
    ]
    up.script = lambda body: Say([{"tool_calls": [call]} for call in calls], "tool_calls")
    within = {
        "type": "namespace",
        "name": "mcp__a",
        "tools": [{"type": "function", "name": "think"}],
    }
    tools = [within, {"type": "custom", "name": "patch"}, {"type": "web_search"}]
    think, patch = respond(replicas[1], False, model="m", input="Go", tools=tools).output
    assert (think.namespace, think.name, patch.type, patch.input) == (
        "mcp__a",
        "think",
        "custom_tool_call",
        "x",
    )


def test_a_contracts_thinking_is_in_its_place_and_only_ours_is_taken_out_again(replicas, up):
    parts = [
        {"type": "thinking", "thinking": "mine"},
        {"type": "text", "text": "<reasoning>r</reasoning><answer>a"},
    ]
    whole = json.dumps({"choices": [{"message": {"content": parts}}]})
    up.script = lambda body: Raw([whole], "application/json")
    first = message(replicas[1], True, model="m+cot", messages=[user("Why?")])
    assert [first.content[0].thinking, first.content[1].text] == ["mine\n\n**Reasoning**\nr", "a"]
    history = [user("Why?"), {"role": "assistant", "content": first.content}, user("And?")]
    message(replicas[1], False, model="m+cot", messages=history)
    assert up.requests[-1]["messages"][1]["reasoning_content"] == "mine"


def test_errors_have_each_protocols_shape(replicas, up):
    proxy = replicas[1]
    with pytest.raises(openai.BadRequestError, match="previous_response_id: it stores nothing"):
        responses(proxy).create(model="m", input="a", previous_response_id="resp_1")
    with pytest.raises(openai.NotFoundError, match="stores nothing"):
        responses(proxy).retrieve("resp_1")
    for route in ("responses", "messages"):
        for odd in (
            {"input": [3, {"role": [], "content": [{}]}]},
            {"messages": [{"content": [{"type": []}]}]},
            {"tools": 1},
        ):
            assert httpx2.post(f"{proxy.url}/{route}", json=odd).status_code == 400
    assert not up.requests
    up.script = lambda body: Refuse(429, "slow down", {"Retry-After": "70"})
    with pytest.raises(anthropic.RateLimitError, match="slow down") as caught:
        message(proxy, True, model="m", messages=[user("a")])
    assert caught.value.body["error"]["type"] == "rate_limit_error"
    assert caught.value.response.headers["Retry-After"] == "70"
    up.script = lambda body: Say("half", "abort")
    with pytest.raises(anthropic.APIStatusError, match="ended before"):
        message(proxy, True, model="m", messages=[user("a")])
    assert [*responses(proxy).create(model="m", input="a", stream=True)][
        -1
    ].type == "response.failed"
    call = {"index": 0, "id": "c", "function": {"name": "f", "arguments": '{"path": '}}
    up.script = lambda body: Say([{"tool_calls": [call]}], "tool_calls")
    with pytest.raises(anthropic.APIStatusError, match="no JSON object"):
        message(proxy, False, model="m", messages=[user("a")])
    up.script = lambda body: Say("a", usage=(2048, 1))
    with pytest.raises(openai.BadRequestError, match="cut the prompt to 2048"):
        respond(proxy, False, model="m+cot", input="word " * 9000)
    up.script = lambda body: Say("half", "length")
    assert (
        respond(proxy, False, model="m", input="a").incomplete_details.reason == "max_output_tokens"
    )


def test_a_workflow_has_our_retries_and_fallbacks(replicas, up):
    faults = iter([Refuse(429, "slow", {"Retry-After": "0.01"})])

    def script(body):
        refused = Refuse(400, "unknown field stream_options") if "stream_options" in body else None
        return next(faults, refused) or obedient_server(body)

    up.script = script
    assert (
        ask(replicas[1], "Go", model="fussy+cot+run").choices[0].message.content
        == "The conclusion."
    )


@pytest.mark.parametrize(
    ("messages", "calls"),
    [
        (['"/think run cot Say \\"hi\\""'], 2),
        ([{"role": "system", "content": "You are a title generator."}, '"/think run cot Go"'], 1),
        (
            ["### Task:\nGenerate 1-3 broad tags categorizing the main themes of the chat history"],
            1,
        ),
        (["Write a concise title for this conversation in 5 words or less."], 1),
        (["请为以上对话生成一个简短的标题"], 1),
        (["Summarize the conversation in 5 words or less as a title"], 1),
        (["Write a title for this chat product"], 2),
        (["Should we build a title generator?"], 2),
        (["<system-reminder>a</system-reminder>\n\n/think run tot Go"], 3),
    ],
)
def test_a_quoted_command_is_heard_and_housekeeping_gets_no_paradigm(replicas, up, messages, calls):
    ask(replicas[1], *messages, model="m+cot+run")
    assert len(up.requests) == calls and "/think" not in json.dumps(up.requests)


def test_models_and_embeddings(replicas, up):
    client = openai.OpenAI(base_url=replicas[1].url, api_key="k", max_retries=0)
    assert "scripted+tot" in [each.id for each in client.models.list()]
    assert client.models.retrieve("scripted+tot+run").id == "scripted+tot+run"
    up.script = lambda body: Raw(['{"data": [{"embedding": [0.5]}]}'], "application/json")
    assert client.embeddings.create(model="e", input="a").data[0].embedding == [0.5]
    assert (
        claude(replicas[1])
        .messages.count_tokens(model="m", messages=[user("word " * 40)])
        .input_tokens
        > 40
    )
    refused = post(replicas[1], {}, headers={"Host": "host.docker.internal:8787"})
    assert refused.status_code == 403 and "--token" in refused.text


@pytest.mark.parametrize(
    ("limits", "is_enough"), [("ulimit -Sn 64", True), ("ulimit -n 64", False)]
)
def test_the_file_limit_is_raised_and_past_it_a_client_is_told_to_retry(limits, is_enough):
    async def many(url):
        async with httpx2.AsyncClient(timeout=100) as client:
            body = {"model": "m", "messages": [user("a")], "stream": True}
            return await asyncio.gather(*(client.post(url, json=body) for _ in range(60)))

    with (
        Server(lambda body: Say(["a", "b"], pause=2)) as up,
        serving("--base-url", up.url, limits=limits) as proxy,
    ):
        post(proxy, {"model": "m", "messages": [user("a")]})
        replies = asyncio.run(many(f"{proxy.url}/chat/completions"))
    statuses = Counter((each.status_code, each.headers.get("Retry-After")) for each in replies)
    assert {*statuses} <= {(200, None), (503, "2")} and (statuses[200, None] == 60) == is_enough
    assert "Traceback" not in proxy.log


def test_a_stalled_reader_holds_a_workflows_upstream_back(replicas, up):
    piece = event({"choices": [{"delta": {"content": "word " * 20_000}}]})
    up.script, left = (lambda body: Raw([piece] * 600)), up.hung_up
    body = json.dumps({"model": "m+cot+run", "messages": [user("a")], "stream": True}).encode()
    status = Path(f"/proc/{replicas[1].process.pid}/stat")

    def is_idle():
        before = status.read_text().split()[13:15]
        return not up.wait_for(lambda: False, 1) and status.read_text().split()[13:15] == before

    with socket.create_connection(("127.0.0.1", httpx2.URL(replicas[1].url).port)) as client:
        head = (
            b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        )
        client.sendall(head % len(body) + body)
        assert client.recv(1) and any(is_idle() for _ in range(100))
    # Had the proxy read it all, the upstream would have finished before the client left.
    assert up.wait_for(lambda: up.hung_up > left) and len(up.requests) == 1


@pytest.mark.parametrize("schema", [{}, {"type": "object"}])
def test_an_output_schema_becomes_a_response_format_even_if_it_is_empty(schema):
    request = {"messages": [user("Hi")], "output_config": {"format": {"schema": schema}}}
    assert MessagesAdapter(request).chat_request()["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "reply", "schema": schema},
    }
