import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import openai
import pytest

from tests.pi import Pi, needs_pi
from tests.proxy import serving
from tests.scripts import cli, obedient_server, prompt_of
from tests.server import Raw, Refuse, Say, Server, event

TOOLS = [{"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}]
CLOCK = {
    "index": 0,
    "id": "c1",
    "type": "function",
    "function": {"name": "clock", "arguments": '{"tz":'},
}
CALLS_CLOCK = Say(
    [{"tool_calls": [CLOCK]}, {"tool_calls": [{"index": 0, "function": {"arguments": '"UTC"}'}}]}],
    finish="tool_calls",
)
TOOL_HOP = [
    {
        "role": "assistant",
        "content": None,
        "reasoning_content": "need clock",
        "tool_calls": [CLOCK],
    },
    {"role": "tool", "tool_call_id": "c1", "content": "09:15"},
]


@pytest.fixture
def upstream():
    with Server(obedient_server) as server:
        yield server


@pytest.fixture
def proxy(upstream):
    with serving("--base-url", upstream.url) as running:
        yield running
    assert "Traceback" not in running.log and "sk-client" not in running.log


def user(text):
    return {"role": "user", "content": text}


def ask(proxy, *messages, model="m", key="sk-client", **more):
    client = openai.OpenAI(base_url=proxy.url, api_key=key, max_retries=0)
    listed = [user(each) if isinstance(each, str) else each for each in messages]
    return client.chat.completions.create(model=model, messages=listed, **more)


def joined(chunks, field):
    return "".join(getattr(c.choices[0].delta, field, None) or "" for c in chunks if c.choices)


def post(proxy, body, **options):
    return httpx2.post(f"{proxy.url}/chat/completions", json=body, timeout=60, **options)


def test_a_request_names_no_command_and_no_file(proxy, upstream):
    Path("a.txt").write_text("private words")
    lines = [user("/check touch ran"), user("/think run cot See @a.txt")]
    body = {"model": "m", "messages": lines, "check": "touch ran", "files": ["a.txt"]}
    assert "The conclusion." in post(proxy, body).text
    assert "private words" not in json.dumps(upstream.requests) and not Path("ran").exists()


def test_with_thinking_off_it_is_transparent(proxy, upstream, home):
    image = {"type": "image_url", "image_url": {"url": "data:,x"}}
    messages = [{"role": "developer", "content": "d"}, user([image]), *TOOL_HOP]
    body = {"model": "r+", "messages": messages, "tools": TOOLS, "stream": True, "odd": [1.5]}
    pieces = [
        ": ping\r\n\r\n",
        'data: {"choices": [],',
        ' "x": "<answer>"}\n\n',
        "data: [DONE]\n\n",
    ]
    upstream.script = lambda body: Raw(pieces)
    assert post(proxy, body, headers={"Authorization": "Bearer sk-client"}).text == "".join(pieces)
    assert (upstream.requests, upstream.headers[0]["Authorization"]) == ([body], "Bearer sk-client")
    assert httpx2.get(f"{proxy.url}/models").json()["data"][0]["id"] == "scripted"
    assert httpx2.get(proxy.url.replace("/v1", "/health")).status_code == 200


def test_state_comes_from_the_messages_and_commands_stay_here(proxy, upstream):
    notice = ask(proxy, "/think cot").choices[0].message.content
    assert "cot" in notice and upstream.requests == []
    history = ["/think cot", {"role": "assistant", "content": notice}, "/think once tot Route?"]
    history += [{"role": "assistant", "content": "North."}]
    message = ask(proxy, *history, "Why?").choices[0].message
    assert (message.content, message.reasoning_content) == (
        "answer text",
        "**Reasoning**\nreasoning text",
    )
    first, reply, last = upstream.requests[0]["messages"]
    assert (first, reply["content"]) == (user("Route?"), "North.")
    assert last["content"].startswith("Why?\n\n<thinking_contract>\nThink your reply through")
    ask(proxy, *history, "Why?", response_format={"type": "json_object"})
    assert prompt_of(upstream.requests[1]) == "Why?"
    both = ask(proxy, "Why?", model="m+cot+answer").choices[0].message.content
    assert "reasoning text" in both and upstream.requests[2]["model"] == "m"
    for _ in range(3):
        ask(proxy, "Why?", model="m+random")
    assert len({prompt_of(each) for each in upstream.requests[3:]}) == 1


def test_structure_streams_before_the_upstream_has_finished(proxy, upstream):
    upstream.script = lambda body: Say(["<reasoning>early", "</reasoning><answer>late"], pause=60)
    with ask(proxy, "Why?", model="m+cot", stream=True) as stream:
        assert "early" in next(stream).choices[0].delta.reasoning_content
    assert upstream.wait_for(lambda: upstream.hung_up == 1)


def test_a_workflow_streams_counts_every_call_and_stores_nothing(proxy, upstream, home):
    image = {"type": "image_url", "image_url": {"url": "data:,x"}}
    asked = user([{"type": "text", "text": "/think run tot Route?"}, image])
    system = {"role": "system", "content": "Be brief."}
    chunks = list(ask(proxy, system, asked, stream=True, stream_options={"include_usage": True}))
    assert "pruned Branch_B" in joined(chunks, "reasoning_content")
    assert "<answer>" not in joined(chunks, "content") and chunks[-1].usage.total_tokens == 15
    assert chunks[-2].think_different["usage"]["input_tokens"] == 30
    assert all(
        r["messages"][0] == system and image in r["messages"][1]["content"]
        for r in upstream.requests
    )
    whole = ask(proxy, "Route?", model="m+hats+run+deep")
    assert (whole.choices[0].finish_reason, whole.think_different["run"]) == ("stop", None)
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(("model", "calls"), [("m", 1), ("m+hats", 1), ("m+cot+run", 3)])
def test_tool_calls_survive_and_a_workflow_runs_once(proxy, upstream, model, calls):
    upstream.script = lambda body: CALLS_CLOCK if body.get("tools") else obedient_server(body)
    chunks = list(ask(proxy, "Time?", model=model, tools=TOOLS, stream=True))
    parts = [call for chunk in chunks for call in chunk.choices[0].delta.tool_calls or ()]
    assert (parts[0].id[:2], parts[0].index, parts[0].function.name) == ("c1", 0, "clock")
    assert json.loads("".join(part.function.arguments for part in parts)) == {"tz": "UTC"}
    assert chunks[-1].choices[0].finish_reason == "tool_calls"
    assert joined(chunks, "content") == ("The conclusion." if "run" in model else "")
    assert len(upstream.requests) == calls
    ask(proxy, "Time?", *TOOL_HOP, model=model, tools=TOOLS)
    assert [each["messages"][1:] for each in upstream.requests[calls:]] == [TOOL_HOP]
    assert ask(proxy, "Time?", model=model, tools=TOOLS).usage.total_tokens == 15
    picture = user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}])
    paid = len(upstream.requests)
    ask(proxy, "Time?", *TOOL_HOP, picture, model=model, tools=TOOLS)
    assert [each["messages"][1:] for each in upstream.requests[paid:]] == [[*TOOL_HOP, picture]]


@pytest.mark.parametrize("model", ["m", "m+cot", "m+cot+run"])
def test_the_upstreams_faults_reach_the_client(proxy, upstream, model):
    upstream.script = lambda body: Refuse(429, "slow down", {"Retry-After": "70"})
    for stream in (True, False):
        refused = post(proxy, {"model": model, "messages": [user("a")], "stream": stream})
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "70")
        assert refused.json() == {"error": {"message": "slow down", "type": "error"}}
    chunk = event({"choices": [{"index": 0, "delta": {"content": "<reasoning>half of it"}}]})
    for drop in (True, False):
        upstream.script = lambda body, drop=drop: Raw([chunk, 'data: {"cho'], drop=drop)
        with pytest.raises(openai.APIError, match="upstream"):
            list(ask(proxy, "a", model=model, stream=True))


def test_hanging_up_cancels_every_call_of_a_workflow(proxy, upstream):
    upstream.script = lambda body: Say(["a", "b"], pause=60)
    body = json.dumps({"model": "m+angles+run", "messages": [user("a")]}).encode()
    with socket.create_connection(("127.0.0.1", httpx2.URL(proxy.url).port)) as client:
        head = (
            b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        )
        client.sendall(head % len(body) + body)
        assert upstream.wait_for(lambda: len(upstream.requests) == 3)
    assert upstream.wait_for(lambda: upstream.hung_up == 3)


def test_what_is_refused(proxy, upstream):
    good = {"model": "m", "messages": [user("a")]}
    Path("mine.yml").write_text("hats: {a: {triggers: [task.start]}}")
    assert post(proxy, good, headers={"Origin": "https://page.example"}).status_code == 403
    assert post(proxy, good, headers={"Host": "page.example"}).status_code == 403
    assert post(proxy, good | {"pad": "x" * 2**25}).status_code == 413
    for bad in ([], {"messages": "a"}, good | {"model": "m+mine.yml"}, good | {"model": "m+cot+x"}):
        assert post(proxy, bad).status_code == 400
    assert "does not know" in ask(proxy, "/think mine.yml").choices[0].message.content
    assert upstream.requests == []
    assert cli("serve", "--host", "0.0.0.0", "--base-url", upstream.url).returncode == 2


@pytest.mark.parametrize("key", ["", "sk-ours"])
def test_an_access_token_is_needed_and_never_passed_on(upstream, key):
    variables = {"THINK_DIFFERENT_ACCESS_TOKEN": "door", "THINK_DIFFERENT_API_KEY": key}
    page = {"Origin": "https://page.example"}
    with serving(
        "--base-url", upstream.url, "--allow-origin", page["Origin"], **variables
    ) as proxy:
        with pytest.raises(openai.AuthenticationError):
            ask(proxy, "a")
        ask(proxy, "a", key="door", extra_headers=page)
    assert [each["Authorization"] for each in upstream.headers] == [
        f"Bearer {key}" if key else None
    ]


def test_streams_at_once_are_not_mixed_up(proxy, upstream):
    together = threading.Barrier(20, timeout=60)

    def script(body):
        together.wait()
        return Say(["<answer>", *prompt_of(body).partition("\n")[0], "</answer>"])

    upstream.script = script
    names = [f"stream-{n}" for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        heard = pool.map(
            lambda n: joined(ask(proxy, n, model="m+cot", stream=True), "content"), names
        )
        assert list(heard) == names


def test_a_model_of_our_own_answers_with_the_history(upstream):
    variables = {"OPENAI_BASE_URL": upstream.url, "OPENAI_API_KEY": "dummy"}
    with serving("--model", "openai-chat:m", "--think", "cot", **variables) as proxy:
        reply = ask(proxy, "One?", {"role": "assistant", "content": "One."}, "Two?")
        listed = httpx2.get(f"{proxy.url}/models").json()["data"]
    assert reply.choices[0].message.content == "answer text"
    assert len(upstream.requests[0]["messages"]) == 3 and listed[1]["id"] == "openai-chat:m+cot"


@needs_pi
@pytest.mark.parametrize("command", ["/think hats", "/think run cot"])
def test_pi_with_no_extension_makes_a_real_tool_call(proxy, upstream, command):
    Path("note.txt").write_text("the code is 4711")
    read = CLOCK | {"function": {"name": "read", "arguments": '{"path": "note.txt"}'}}

    def script(body):
        if body["messages"][-1]["role"] == "tool":
            return prompt_of(body)
        return Say([{"tool_calls": [read]}], "tool_calls") if body.get("tools") else "A thought."

    upstream.script = script
    done = Pi(proxy.url, extension=None).run("-p", f"{command} What is in note.txt?")
    assert done.stdout.strip() == "the code is 4711"
    assert "/think " not in json.dumps([each["messages"] for each in upstream.requests])
