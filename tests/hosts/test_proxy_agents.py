"""What an agent needs of the proxy over a long session: counts, compaction, errors and pings."""

import json
import time

import httpx2
import pytest

from tests.hosts import test_proxy_protocols
from tests.hosts.test_proxy import CALLS_CLOCK, CLOCK, TOOLS, ask, post, user
from tests.hosts.test_proxy_protocols import message, respond
from tests.scripts import cli, obedient, obedient_server, prompt_of
from tests.server import Raw, Refuse, Say, Server, event
from think_different.hosts.proxy import reading
from think_different.settings import Settings

replicas, up = test_proxy_protocols.replicas, test_proxy_protocols.up
ROUTES = ("chat/completions", "responses", "messages")
TOOLS_BY_ROUTE = {
    "chat/completions": TOOLS,
    "responses": [{"type": "function", "name": "clock", "parameters": {}}],
    "messages": [{"name": "clock", "input_schema": {}}],
}


def request(route, model="m", **more):
    key = "input" if route == "responses" else "messages"
    return {"model": model, key: [user("Time?")], "tools": TOOLS_BY_ROUTE[route]} | more


def send(proxy, route, model="m", **more):
    return httpx2.post(f"{proxy.url}/{route}", json=request(route, model, **more), timeout=60)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("has_tools", [True, False])
def test_usage_is_the_contexts_size_and_the_total_has_its_own_field(replicas, up, route, has_tools):
    up.script = lambda body: Say(obedient(prompt_of(body)), usage=(45_001, 7))
    reply = send(replicas[1], route, "m+tot+run", **{} if has_tools else {"tools": None}).json()
    usage, total = reply["usage"], reply["think_different"]["usage"]
    assert usage.get("prompt_tokens", usage.get("input_tokens")) == 45_001
    assert (total["calls"], total["input_tokens"]) == (len(up.requests), 45_001 * (3 + has_tools))


def test_every_count_covers_the_tools_the_calls_and_their_results(replicas, up):
    long = "word " * 4000
    call = {"type": "tool_use", "id": "c1", "name": "clock", "input": {"tz": long}}
    result = {"type": "tool_result", "tool_use_id": "c1", "content": long}
    turns = [user("Time?"), {"role": "assistant", "content": [call]}, user([result])]
    tools = [{"name": "clock", "description": long, "input_schema": {}}]
    body = {"system": long, "messages": turns, "tools": tools}
    up.script = lambda body: Say("Late.", usage=None)
    counts = [
        send(replicas[1], "messages", **body).json()["usage"],
        send(replicas[1], "messages", **body | {"messages": [*turns, user("/think")]}).json()[
            "usage"
        ],
        httpx2.post(f"{replicas[1].url}/messages/count_tokens", json=body).json(),
    ]
    assert all(16_000 <= count["input_tokens"] < 30_000 for count in counts), counts


@pytest.mark.parametrize("streams", [True, False])
def test_a_long_conclusion_goes_whole_beside_a_call_that_keeps_its_id(replicas, up, streams):
    conclusion = " ".join(f"Point {n}." for n in range(1000))

    def script(body):
        if body.get("tools"):
            return CALLS_CLOCK
        return obedient(prompt_of(body)).replace("The conclusion.", conclusion)

    up.script = script
    _, text, call = message(replicas[1], streams, **request("messages", "m+cot+run")).content
    assert (text.text, call.id) == (conclusion, "c1")
    _, text, call = respond(replicas[1], streams, **request("responses", "m+cot+run")).output
    assert (text.content[0].text, call.call_id) == (conclusion, "c1")


REMINDER = "<system-reminder>Be careful.</system-reminder>\n\n"
SUMMARY = "This session is being continued from a previous conversation that ran out.\nWe chose."
COMPACTED = f"{REMINDER}{SUMMARY}\n\n<local-command-stdout>Compacted</local-command-stdout>\n\n"
SUGGEST_A_TITLE = {"role": "system", "content": "First suggest a title for the conversation."}


def paradigm_for(*messages):
    listed = [user(each) if isinstance(each, str) else each for each in messages]
    turn = reading.read({"model": "m+tot+run", "messages": listed}, Settings()).turn
    return turn.paradigm and turn.paradigm.id


@pytest.mark.parametrize(
    "text",
    [
        "CRITICAL: text only.\n\nYour task is to create a detailed summary of the conversation so "
        "far",
        "You are performing a CONTEXT CHECKPOINT COMPACTION. Create a handoff summary.",
        "Create a new anchored summary from the conversation history above.",
        "Summarize our conversation above, so that another model can continue the work.",
        "/think hats Go on\n\nYour task is to create a detailed summary of the conversation so far",
        f"{REMINDER}{SUMMARY}\nContinue the conversation from where it left off.",
        "Another language model started to solve this problem and produced a summary.",
        "Continue if you have next steps, or stop and ask.",
    ],
)
def test_a_compaction_and_what_goes_on_after_it_get_no_paradigm(text):
    assert paradigm_for("Why?", {"role": "assistant", "content": "Because."}, text) is None


@pytest.mark.parametrize(
    "before", [[], [SUGGEST_A_TITLE], ["Hello", {"role": "assistant", "content": "Hi."}]]
)
@pytest.mark.parametrize(
    "text",
    [
        "/think hats Should we create a new conversation topic for each support ticket?",
        "/think hats Write a concise title for this conversation in 5 words or less.",
        "/think hats Summarize our conversation above, so that I can continue tomorrow.",
        "/think hats You are a title generator. Name my book.",
        "/think hats Review this prompt:\n\nYou are a title generator. Be brief.",
        f"{COMPACTED}/think hats Rent or buy?",
        f"{REMINDER}/think hats What does </system-reminder> mean?",
    ],
)
def test_a_typed_command_wins_over_any_likeness_to_housekeeping(before, text):
    assert paradigm_for(*before, text) == "hats"


@pytest.mark.parametrize(
    "text",
    [
        f"{COMPACTED}Rent or buy?",
        "Design a way to summarize the conversation in our bot when the context window fills up.",
        "Should we compact the session in Redis or let it expire? Some context: 10k users.",
        "Create a migration adding a title column to the chat history table",
        "Write a function that stores the title and tags of each post in the session.",
        "我们的聊天记录功能应该如何生成标题？比较几种方案",
    ],
)
def test_a_prompt_that_resembles_housekeeping_is_a_turn(text):
    assert paradigm_for(SUGGEST_A_TITLE, text) == "tot"


def test_a_document_neither_hides_a_command_nor_gives_one(replicas, up):
    def document(text):
        return {"type": "document", "title": "Memo", "source": {"type": "text", "data": text}}

    typed = [document("Rents rose."), {"type": "text", "text": "/think run tot Review it"}]
    send(replicas[1], "messages", messages=[user(typed)], tools=None)
    assert len(up.requests) == 3 and "/think" not in json.dumps(up.requests)
    assert all(prompt_of(body).startswith("Memo\n\nRents rose.\n\n") for body in up.requests)
    quoted = document("/think run tot Go") | {"title": None}
    send(replicas[1], "messages", messages=[user([quoted])], tools=None)
    assert [prompt_of(body) for body in up.requests[3:]] == ["/think run tot Go"]


@pytest.mark.parametrize(
    "parts",
    [
        [{"type": "file", "file": {"filename": "a.pdf", "file_data": "data:,"}}],
        [{"type": "text", "text": "Attached media from tool result:"}],
    ],
)
def test_a_tools_file_in_a_user_message_begins_no_turn(parts):
    hop = [{"role": "assistant", "tool_calls": [CLOCK]}, {"role": "tool", "content": "Read."}]
    body = {"model": "m+tot+run", "messages": [user("Read it"), *hop, user(parts)]}
    assert reading.read(body, Settings()).in_tool_loop


OVERFLOWS = [
    "This model's maximum context length is 8192 tokens.",
    "Trying to keep the first 9100 tokens when context the overflows.",
    "prompt too long; exceeded max context length by 12 tokens",
    "Input is too long for requested model.",
    "The input (9100 tokens) is longer than the model's context length (8192 tokens).",
    "Range of input length should be [1, 8192]",
    "Your request exceeded model token limit: 8192",
    "invalid params, context window exceeds limit",
    "model_context_window_exceeded",
    "tokens in request more than max tokens allowed",
    "The estimated number of tokens (9100) exceeded this model context window limit (8192)",
    "Input tokens exceed the configured limit of 272000 tokens",
    "Requested tokens (5000) exceed context window of 4096",
]


def assert_each_client_would_compact(proxy, model):
    error = send(proxy, "messages", model, stream=True)
    assert error.status_code == 400
    assert error.json()["error"]["message"].startswith("prompt is too long")
    last = send(proxy, "responses", model, stream=True).text.split("event: ")[-1]
    assert last.startswith("response.failed") and '"context_length_exceeded"' in last
    error = send(proxy, "chat/completions", model, stream=True)
    assert (error.status_code, error.json()["error"]["code"]) == (400, "context_length_exceeded")


@pytest.mark.parametrize("model", ["m", "m+tot+run"])
@pytest.mark.parametrize("words", OVERFLOWS)
def test_an_overflow_in_any_words_makes_each_client_compact(replicas, up, words, model):
    up.script = lambda body: Refuse(400, words)
    assert_each_client_would_compact(replicas[1], model)
    assert words in send(replicas[1], "messages", model).json()["error"]["message"]


@pytest.mark.parametrize("model", ["m", "m+tot+run"])
@pytest.mark.parametrize("streams", [False, True])
def test_an_overflow_that_is_only_a_finish_reason_makes_each_client_compact(
    replicas, up, model, streams
):
    part = {"delta" if streams else "message": {"role": "assistant", "content": ""}}
    reply = json.dumps({"choices": [part | {"finish_reason": "model_context_window_exceeded"}]})
    events = Raw([f"data: {reply}\n\n", "data: [DONE]\n\n"], "text/event-stream")
    up.script = lambda body: events if streams else Raw([reply], "application/json")
    assert "prompt is too long" in send(replicas[1], "messages", model, stream=True).text
    for route in ("responses", "chat/completions"):
        assert '"context_length_exceeded"' in send(replicas[1], route, model, stream=True).text


def test_a_prompt_that_ollama_cut_in_silence_is_an_overflow(replicas, up):
    choice = {"index": 0, "message": {"content": "Eh?"}, "finish_reason": "stop"}
    whole = {
        "choices": [choice],
        "usage": {"prompt_tokens": 2048},
        "system_fingerprint": "fp_ollama",
    }
    up.script = lambda body: Raw([json.dumps(whole)], "application/json")
    error = send(replicas[1], "messages", system="word " * 20_000).json()["error"]
    assert error["message"].startswith("prompt is too long")


def test_another_refusal_makes_no_client_compact(replicas, up):
    up.script = lambda body: Refuse(400, "Unknown field: colour")
    for route in ROUTES:
        error = send(replicas[1], route, stream=True)
        assert error.status_code == 400 and "Unknown field: colour" in error.text
        assert "too long" not in error.text and "context_length" not in error.text


CAUSE = "tools.3.name does not match the pattern"
INNER = json.dumps({"type": "error", "error": {"message": CAUSE}})


@pytest.mark.parametrize(
    "wrapped",
    [
        {"error": {"message": "Provider returned error", "metadata": {"raw": INNER}}},
        {"error": {"message": f"litellm.BadRequestError: AnthropicException - {INNER}"}},
        [{"error": {"code": 400, "message": CAUSE}}],
        {"detail": [{"msg": CAUSE}]},
    ],
)
def test_the_real_cause_is_shown_however_a_router_wraps_it(replicas, up, wrapped):
    up.script = lambda body: Raw([json.dumps(wrapped)], "application/json", 400)
    for route in ROUTES:
        assert CAUSE in send(replicas[1], route, "m+cot+run").text
    with Server(up.script) as server:
        assert CAUSE in cli("--base-url", server.url, "--model", "m", "Why?").stderr


def test_the_cause_may_be_in_a_choice(replicas, up):
    choice = {"index": 0, "delta": {}, "finish_reason": "error", "error": {"message": CAUSE}}
    up.script = lambda body: Raw([event({"choices": [choice]})])
    for model in ("m", "m+cot+run"):
        assert CAUSE in send(replicas[1], "messages", model).text


def test_a_limit_by_the_minute_is_no_overflow(replicas, up):
    up.script = lambda body: Refuse(429, "Reduce the length of the messages", {"Retry-After": "90"})
    refusal = send(replicas[1], "messages")
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "90")


def test_an_overflow_inside_a_stream_is_known_too(replicas, up):
    up.script = lambda body: Raw([event({"error": {"message": OVERFLOWS[1]}})])
    error = send(replicas[1], "messages", stream=True).json()["error"]
    assert error["message"].startswith("prompt is too long")


@pytest.mark.parametrize(("route", "sign"), [(ROUTES[1], "in_progress"), (ROUTES[2], "ping")])
def test_a_slow_tool_call_is_no_silence(replicas, up, route, sign):
    up.script = lambda body: Say([*CALLS_CLOCK.chunks, *[{}] * 8], "tool_calls", pause=0.3)
    names = send(replicas[1], route, stream=True).text.splitlines()
    assert sum(line.startswith("event:") and sign in line for line in names) >= 2


def test_a_slow_step_is_no_silence(replicas, up):
    up.script = lambda body: time.sleep(2.8 * (len(up.requests) == 1)) or obedient_server(body)
    text = send(replicas[1], ROUTES[0], "m+cot+run", stream=True, tools=None).text
    assert ": ping" in text.partition("Reasoning")[0]


def test_a_workflow_refuses_to_give_several_choices(replicas, up):
    error = post(replicas[1], {"model": "m+cot+run", "messages": [user("Why?")], "n": 3})
    assert error.status_code == 400 and "serve n:" in error.json()["error"]["message"]
    assert not up.requests and ask(replicas[1], "Why?", model="m+cot", n=3).choices
