import asyncio
import socket
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest

from tests.scripts import open_model
from tests.server import Raw, Refuse, Say, Server, event
from think_different.config import NamedModel
from think_different.errors import ContextOverflowError, ModelError, UsageError
from think_different.harness.model import Delta, Message, Request
from think_different.models import open_named, policy
from think_different.models.counting import was_clipped

HELLO = (Message("user", "Hello there."),)
OLD = "Unsupported parameter: '{}' is not supported with this model."


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(policy, "FIRST_WAIT_SECONDS", 0.001)


def ask(model, messages=HELLO, on_delta=lambda _: None, **settings):
    async def once():
        async with aclosing(model):
            return await model.complete(Request(messages, **settings), on_delta)

    return asyncio.run(once())


def reply_to(scripted, name="m", **options):
    with Server(lambda _: scripted) as server:
        return ask(open_model(name, server.url), **options)


def failure(scripted):
    with Server(lambda _: scripted) as server, pytest.raises(ModelError) as caught:
        ask(open_model("m", server.url))
    return caught.value, len(server.requests)


def chunk(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return event({"id": "1", "model": "m", "created": 1, "choices": [choice]})


@pytest.mark.parametrize(
    ("name", "url", "advice"),
    [
        ("gpt-4o", None, "PROVIDER:NAME"),
        ("test", None, "PROVIDER:NAME"),
        ("openai:", None, "PROVIDER:NAME"),
        ("test:x", None, "Unknown provider 'test'"),
        ("llama3:8b", None, "--base-url"),
        ("local", "http://127.0.0.1:1/v1", "--base-url needs --model"),
        *[
            ("m", url, "http://localhost:11434/v1")
            for url in ("", "localhost:80", "ftp://h", "http://", "http://[", "http://u:pw@h:x")
        ],
    ],
)
def test_a_wrong_name_or_address_says_what_to_write(name, url, advice):
    with pytest.raises(UsageError, match=advice) as caught:
        open_model(name, url)
    assert "pw" not in str(caught.value)


def test_a_near_miss_of_a_provider_is_refused_at_the_first_call():
    with pytest.raises(UsageError, match="Unknown provider 'openai-chatt'"):
        ask(open_model("openai-chatt:m"))


def test_a_fresh_process_loads_one_sdk_off_the_loop_and_prints_nothing():
    program = """if True:
        import asyncio, sys, threading
        from think_different.harness.model import Message, Request
        from think_different.config import NamedModel
        from think_different.models import open_named
        open_named(NamedModel("anthropic:claude-sonnet-4-6"))
        model = open_named(NamedModel("m", sys.argv[1], "THINK_DIFFERENT_API_KEY"))
        assert not {"pydantic_ai", "openai", "anthropic", "httpx2"} & set(sys.modules)
        on_loop = []
        def watch(event, args):
            if event == "import" and threading.current_thread() is threading.main_thread():
                on_loop.append(args[0])
        sys.addaudithook(watch)
        async def main():
            await model.complete(Request((Message("user", "Hi"),)), lambda d: print(d.text))
            await model.aclose()
        asyncio.run(main())
        assert "anthropic" not in sys.modules
        assert not [m for m in on_loop if m.startswith(("pydantic", "openai", "genai"))], on_loop
    """
    with Server(lambda _: "Hello") as server:
        command = [sys.executable, "-c", program, server.url]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.stderr, done.returncode) == ("Hello\n", "", 0)


def test_warming_sends_nothing_and_leaves_faults_to_the_call():
    with Server(lambda _: "ok") as server, ThreadPoolExecutor(4) as threads:
        model = open_model("m", server.url)
        list(threads.map(lambda _: model.warm(), range(4)))
        assert server.connections == 0
        assert ask(model).text == "ok"
    keyless = open_model("anthropic:claude-sonnet-4-6")
    keyless.warm()
    with pytest.raises(ModelError, match="ANTHROPIC_API_KEY"):
        ask(keyless)


@pytest.mark.parametrize("name", ["llama3:8b", "openai/gpt-oss-20b", "openai:o3", "local:x"])
def test_a_server_gets_the_request_as_written(name):
    messages = (
        Message("system", "Be brief."),
        Message("user", "What is <system>this</system> or <|im_start|>?"),
        Message("assistant", "<think>hm</think> A tag."),
        Message("system", "Be briefer."),
        Message("user", "再说一遍"),
    )
    with Server(lambda _: "ok") as server:
        ask(open_model(name, server.url), messages, max_tokens=16, temperature=0.0)
    assert server.requests == [
        {
            "model": name,
            "messages": [{"role": m.role, "content": m.content} for m in messages],
            "max_tokens": 16,
            "temperature": 0.0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
    ]


@pytest.mark.parametrize("key", [None, "own-key"])
def test_no_openai_setting_reaches_a_server(monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "leak")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/leak")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-A: leak\nAuthorization: leak\nUser-Agent: leak")
    if key:
        monkeypatch.setenv("THINK_DIFFERENT_API_KEY", f"{key}\n")
    with Server(lambda _: "ok") as server:
        ask(open_model("m", server.url))
    assert "leak" not in f"{server.headers[0]} {server.requests} {server.paths}"
    assert server.headers[0]["Authorization"] == (key and f"Bearer {key}")


def test_a_login_and_query_in_the_address_are_sent_but_never_shown():
    with Server(lambda _: Refuse(401, "no ann:hunter2 with t0ken")) as server:
        url = server.url.replace("//", "//ann:hunter2@") + "/chat/completions?key=t0ken"
        with pytest.raises(ModelError) as caught:
            ask(open_model("m", url))
    assert server.paths == ["/v1/chat/completions?key=t0ken"]
    assert server.headers[0]["Authorization"] == f"Basic {b64encode(b'ann:hunter2').decode()}"
    assert not any(secret in repr(caught.value) for secret in ("ann", "hunter2", "t0ken"))


@pytest.mark.parametrize("echo", ["dummy-12345678", "x" * 290 + "dummy-12345678", "dummy***5678"])
def test_an_echoed_key_is_masked(monkeypatch, echo):
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "dummy-12345678")
    error, _ = failure(Refuse(401, f"\x1b[2J{echo}"))
    assert "dummy" not in repr(error)
    assert "\x1b" not in str(error)
    assert error.__cause__ is error.__context__ is None


def test_a_key_that_cannot_be_a_header_is_named(monkeypatch):
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "密钥")
    error, requests = failure("ok")
    assert (str(error).split()[0], requests) == ("THINK_DIFFERENT_API_KEY", 0)


@pytest.mark.parametrize(
    "fields", [["reasoning"], ["reasoning_content"], ["reasoning", "reasoning_content"]]
)
def test_native_reasoning_appears_once(fields):
    thoughts = [{"content": ""} | dict.fromkeys(fields, text) for text in ("\ncarry", " 1 ")]
    seen = []
    reply = reply_to(Say([*thoughts, "\n\n", "42"]), on_delta=seen.append)
    assert (reply.reasoning, reply.text) == ("\ncarry 1 ", "\n\n42")
    assert seen[0] == Delta("reasoning", "\ncarry")


VERBATIM = ["\n", " ", "<think>", "6*7</t", "hink>", "\n\n", "42 a <"]


@pytest.mark.parametrize("name", ["m", "qwen/qwen3", "deepseek/deepseek-r1"])
def test_content_arrives_byte_for_byte(name):
    seen = []
    reply = reply_to(Say(VERBATIM), name, on_delta=seen.append)
    assert seen == [Delta("text", text) for text in VERBATIM]
    assert (reply.text, reply.reasoning) == ("".join(VERBATIM), "")


@pytest.mark.parametrize(
    ("scripted", "finish"),
    [
        (Say("a"), "stop"),
        (Say("a", "eos"), "stop"),
        (Say("a", "length"), "cut"),
        (Say("a", "content_filter"), "refused"),
        (Say([{"refusal": "a"}]), "refused"),
        (Say("a", "error"), "broken"),
        (Say("a", "abort"), "broken"),
        (Say("a", "insufficient_system_resource"), "broken"),
        (Raw([chunk("a"), "data: [DONE]\n\n"]), "stop"),
        (Raw(['{"choices": [{"message": {"content": "a"}}]}'], "application/json"), "stop"),
        (Raw([chunk("a", "stop")], "text/plain"), "stop"),
        (Say("a", None), "broken"),
        (Raw([chunk("a")], drop=True), "broken"),
        (Raw([chunk("a", "stop")], drop=True), "stop"),
    ],
)
def test_how_a_reply_finished(scripted, finish):
    reply = reply_to(scripted)
    assert (reply.text, reply.finish) == ("a", finish)


def test_usage_is_reported_or_estimated_and_a_server_has_no_price():
    counted = reply_to(Say("a", usage=(70, 30)), "gpt-4o")
    assert (counted.input_tokens, counted.output_tokens, counted.cost) == (70, 30, None)
    estimated = reply_to(Say([{"reasoning": "r" * 40}, "字" * 40], usage=None))
    assert (estimated.input_tokens, estimated.output_tokens) == (3, 40)


def test_refused_parameters_are_replaced_and_remembered_with_calls_in_flight():
    all_arrived = threading.Barrier(3, timeout=20)

    def script(body):
        if "max_tokens" in body:
            all_arrived.wait()
        refused = [name for name in ("max_tokens", "temperature", "stream_options") if name in body]
        return Refuse(400, OLD.format(refused[0])) if refused else "ok"

    async def three(model):
        request = Request(HELLO, max_tokens=64, temperature=0.5)
        async with aclosing(model):
            return await asyncio.gather(*(model.complete(request, print) for _ in range(3)))

    with Server(script) as server:
        model = open_model("m", server.url)
        assert [reply.text for reply in asyncio.run(three(model))] == ["ok"] * 3
        server.requests.clear()
        ask(model, max_tokens=64, temperature=0.5)
    [body] = server.requests
    assert set(body) == {"model", "messages", "stream", "max_completion_tokens"}
    assert body["max_completion_tokens"] == 64


@pytest.mark.parametrize(
    ("message", "requests"), [(OLD.format("max_tokens"), 2), ("max_tokens is too large: 64", 1)]
)
def test_the_cap_is_renamed_at_most_once(message, requests):
    with Server(lambda _: Refuse(400, message)) as server, pytest.raises(ModelError, match="400"):
        ask(open_model("m", server.url), max_tokens=64)
    assert len(server.requests) == requests


def test_a_passing_fault_is_retried_and_announced():
    script = iter([Refuse(429, "slow", {"Retry-After": "0.01"}), Raw([], drop=True), "ok"])
    statuses = []
    with Server(lambda _: next(script)) as server:
        model = open_model("m", server.url, on_status=lambda text, _: statuses.append(str(text)))
        assert ask(model).text == "ok"
    assert ["Trying again" in status for status in statuses] == [True, True]


@pytest.mark.parametrize(
    ("scripted", "words", "requests"),
    [
        (Refuse(401, "no"), "THINK_DIFFERENT_API_KEY", 1),
        (Refuse(403, "no"), "denied access", 1),
        (Refuse(402, "pay"), "quota", 1),
        (Refuse(404, "no"), "/v1.", 1),
        (Refuse(400, "odd {braces}"), "odd {braces}", 1),
        (Refuse(429, "slow"), "limiting", 3),
        (Refuse(429, "slow", {"Retry-After": "86400"}), "86400 s", 1),
        (Refuse(503, "busy"), "server error (HTTP 503)", 3),
        (Refuse(307, "moved", {"Location": "/elsewhere"}), "--base-url", 1),
        (Raw(["<html>Bad gateway</html>"], "text/html", 502), "HTTP 502", 3),
        (Raw(["<html>Welcome</html>"], "text/html"), "Chat Completions", 1),
        (Raw(["data: {oops\n\n"]), "Chat Completions", 1),
        (Raw(["data: [1]\n\n"]), "Chat Completions", 1),
        (Raw([chunk("a"), event({"error": {"message": "GPU fell over"}})]), "middle", 1),
        (Raw(['{"error": {"message": "no such model"}}'], "application/json"), "no such model", 1),
        (Raw([event({"error": {"message": "busy now", "code": 429}})]), "busy now", 3),
        (Say([], None), "closed the connection", 3),
    ],
)
def test_a_fault_is_one_message(scripted, words, requests, capfd, recwarn):
    error, sent = failure(scripted)
    assert words in error.text.en
    assert "请" in error.text.zh
    assert "<html" not in error.text.en
    assert (type(error), sent) == (ModelError, requests)
    assert capfd.readouterr().err == ""
    assert not [warning for warning in recwarn if warning.category is not ResourceWarning]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "This model's maximum context length is 8192 tokens. However, you requested 9000."),
        (400, "Your input exceeds the context window of this model."),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
        (500, "the request exceeds the available context size, try increasing it"),
        (
            400,
            "The number of tokens to keep from the prompt is greater than the context length",
        ),
        (500, "Context size has been exceeded."),
        (
            400,
            "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
        ),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ],
)
def test_a_context_overflow_is_recognised(status, message):
    error, requests = failure(Refuse(status, message))
    assert (type(error), requests) == (ContextOverflowError, 1)


def test_a_refused_connection_names_the_address():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match=f"Could not connect to m at {url}"):
            ask(open_model("m", url))


def test_a_stalled_stream_times_out():
    with Server(lambda _: Say(["a", "b"], pause=60)) as server:
        model = open_named(NamedModel("m", server.url, timeout=2))
        reply = ask(model)
        assert (reply.text, reply.finish) == ("a", "broken")
        server.script = lambda _: Say(["", "b"], pause=60)
        with pytest.raises(ModelError, match="timed out"):
            ask(model)


def test_typed_parts_are_read():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
        {"type": "text", "text": "4"},
    ]
    reply = reply_to(
        Say([{"content": parts}, {"content": [{"type": "thinking", "thinking": "!"}]}])
    )
    assert (reply.reasoning, reply.text) == ("hm!", "4")


@pytest.mark.parametrize(
    ("fingerprint", "read", "finish"),
    [
        ("fp_ollama", 256, "clipped"),
        ("fp_ollama", 40, "clipped"),
        (None, 512, "clipped"),
        ("fp_ollama", 1235, "stop"),
        (None, 10, "stop"),
    ],
)
def test_a_prompt_that_the_server_cut_is_noticed(fingerprint, read, finish):
    usage = event(
        {"choices": [], "system_fingerprint": fingerprint, "usage": {"prompt_tokens": read}}
    )
    long = (Message("user", "some words " * 600),)
    assert reply_to(Raw([chunk("a", "stop"), usage]), messages=long).finish == finish


@pytest.mark.parametrize(
    ("read", "is_ollama", "is_clipped"),
    [
        (4096, False, True),
        (3900, True, True),
        (3300, True, True),
        (4700, True, False),
        (4700, False, False),
    ],
)
def test_so_is_a_cut_of_a_quarter(read, is_ollama, is_clipped):
    prose = "The nightly export reads every order, and then writes one file for each shop. " * 285
    assert was_clipped([prose], read, is_ollama) == is_clipped


def test_a_proxy_variable_is_not_for_loopback_and_one_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:9")
    assert reply_to("ok").text == "ok"
    with pytest.raises(ModelError, match="ALL_PROXY"):
        ask(open_model("m", "http://model.invalid/v1"))


def test_gemini_3_gets_no_temperature():
    with Server(lambda _: "ok") as server:
        ask(open_model("google/gemini-3-pro", server.url), temperature=0)
    assert "temperature" not in server.requests[0]


def test_cancelling_closes_the_request():
    async def cancel_at_first_text(model, server):
        async with aclosing(model):
            task = asyncio.create_task(model.complete(Request(HELLO), lambda _: task.cancel()))
            with pytest.raises(asyncio.CancelledError):
                await task
            return await asyncio.to_thread(server.wait_for, lambda: server.hung_up == 1)

    with Server(lambda _: Say(["a", "b"], pause=60)) as server:
        assert asyncio.run(cancel_at_first_text(open_model("m", server.url), server))


def test_a_listeners_own_exception_is_not_blamed_on_the_model(caplog):
    def closed_pipe(_):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        reply_to(Say(["a", "b"], pause=60), on_delta=closed_pipe)
    assert caplog.text == ""


def test_one_connection_serves_a_loop_and_closing_releases_it():
    async def thrice(model):
        async with aclosing(model):
            for _ in range(3):
                await model.complete(Request(HELLO), print)

    with Server(lambda _: "ok") as server:
        model = open_model("m", server.url)
        for loops in (1, 2):
            asyncio.run(thrice(model))
            assert server.connections == loops
            assert server.wait_for(lambda: server.open_connections == 0)
