"""Hosted providers, pointed at a loopback server through their own base URL variables."""

import sys

import pytest

from tests.models.test_provider import VERBATIM, ask
from tests.scripts import open_model
from tests.server import Raw, Refuse, Say, event
from think_different.errors import ContextOverflowError, ModelError
from think_different.harness.model import Message
from think_different.locales import Text
from think_different.models import server as server_module

CLAUDE = "anthropic:claude-sonnet-4-6"


def typed(kind, **fields):
    return event({"type": kind, **fields}, kind)


def claude(chunks, stop="end_turn"):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 1}
    message = {"id": "1", "role": "assistant", "model": "claude-sonnet-4-6", "content": []}
    events = [typed("message_start", message=message | {"type": "message", "usage": usage})]
    for index, (kind, texts) in enumerate([("thinking", ["carry", " 1"]), ("text", chunks)]):
        block = {"type": kind, kind: "", "signature": ""}
        events.append(typed("content_block_start", index=index, content_block=block))
        for text in texts:
            delta = {"type": f"{kind}_delta", kind: text}
            events.append(typed("content_block_delta", index=index, delta=delta))
        events.append(typed("content_block_stop", index=index))
    if stop:
        ending = typed("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 50})
        events += [ending, typed("message_stop")]
    return events


def responses(chunks, status="completed", **fields):
    response = {"id": "1", "object": "response", "created_at": 1, "model": "gpt-5", "output": []}
    place = {"item_id": "1", "output_index": 0, "content_index": 0, "sequence_number": 1}
    events = [typed("response.created", response=response, sequence_number=0)]
    events += [typed("response.output_text.delta", delta=text, **place) for text in chunks]
    if status:
        usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
        response |= {"status": status, "usage": usage, **fields}
        events.append(typed(f"response.{status}", response=response, sequence_number=2))
    return events


def test_anthropic_gets_the_prompt_as_written_with_caching_and_a_cap(hosted):
    messages = (Message("system", "Be brief."), Message("user", "Is <system>x</system> a tag?"))
    with hosted(Raw(claude(["ok"]))) as server:
        model = open_model(CLAUDE)
        reply = ask(model, messages)
        ask(model, max_tokens=64)
        assert server.wait_for(lambda: server.open_connections == 0)
    body, capped = server.requests
    assert [block["text"] for block in body["system"]] == ["Be brief."]
    assert [block["text"] for block in body["messages"][0]["content"]] == [messages[1].content]
    assert "cache_control" in str(body)
    assert (body["max_tokens"], capped["max_tokens"]) == (128_000, 64)
    assert "dummy-anthropic" in str(server.headers[0])
    assert (reply.reasoning, reply.input_tokens, reply.output_tokens) == ("carry 1", 1000, 50)
    assert reply.cost == pytest.approx((100 * 3 + 900 * 0.3 + 50 * 15) / 1e6)


@pytest.mark.parametrize(
    ("name", "scripted", "is_priced"),
    [
        (CLAUDE, Raw(claude(VERBATIM)), True),
        ("openai:gpt-5", Raw(responses(VERBATIM)), True),
        ("openai-chat:o3-mini", Say(VERBATIM), True),
        ("openai-chat:unheard-of", Say(VERBATIM), False),
        ("ollama:qwen3", Say(VERBATIM), False),
    ],
)
def test_text_is_untouched_and_nothing_is_warned(hosted, recwarn, name, scripted, is_priced):
    with hosted(scripted) as server:
        reply = ask(open_model(name), temperature=0.3)
    assert (reply.text, reply.finish) == ("".join(VERBATIM), "stop")
    assert (reply.cost is not None, len(server.requests)) == (is_priced, 1)
    assert not [warning for warning in recwarn if warning.category is not ResourceWarning]


CAPPED = {"incomplete_details": {"reason": "max_output_tokens"}}


@pytest.mark.parametrize(
    ("name", "scripted", "finish"),
    [
        (CLAUDE, Raw(claude(["a"], "max_tokens")), "cut"),
        (CLAUDE, Raw(claude(["a"], "refusal")), "refused"),
        (CLAUDE, Raw(claude(["a"], None)), "broken"),
        (CLAUDE, Raw(claude(["a"], None), drop=True), "broken"),
        ("openai:gpt-5", Raw(responses(["a"], "incomplete", **CAPPED)), "cut"),
        ("openai:gpt-5", Raw(responses(["a"], None)), "broken"),
        ("openai-chat:gpt-4o", Say("a", None), "broken"),
    ],
)
def test_an_unfinished_reply_says_so(hosted, name, scripted, finish):
    with hosted(scripted):
        reply = ask(open_model(name))
    assert (reply.text, reply.finish) == ("a", finish)
    assert reply.output_tokens > 0


OVERLOADED = typed("error", error={"type": "overloaded_error", "message": "Overloaded"})


@pytest.mark.parametrize(
    ("name", "scripted", "words", "requests"),
    [
        (CLAUDE, Refuse(401, "bad key dummy-anthropic"), "ANTHROPIC_API_KEY", 1),
        (CLAUDE, Refuse(429, "slow", {"Retry-After": "86400"}), "86400 s", 1),
        (CLAUDE, Refuse(529, "busy"), "HTTP 529", 3),
        (CLAUDE, Raw([*claude(["a"], None), OVERLOADED]), "middle.*Overloaded", 1),
        (CLAUDE, Raw([OVERLOADED]), "Overloaded", 3),
        (CLAUDE, Raw(["<html></html>"], "text/html"), "no readable reply", 1),
        ("openai:gpt-5", Refuse(401, "bad key dummy-openai"), "OPENAI_API_KEY", 1),
        ("openai:gpt-5", Refuse(404, "no"), "--model", 1),
        ("openai:gpt-5", Refuse(500, "oops"), "HTTP 500", 3),
    ],
)
def test_a_providers_fault_is_one_message(hosted, name, scripted, words, requests):
    with hosted(scripted) as server, pytest.raises(ModelError, match=words) as caught:
        ask(open_model(name))
    assert len(server.requests) == requests
    assert "dummy" not in repr(caught.value)


def test_anthropics_overflow_is_recognised(hosted):
    refusal = Refuse(400, "prompt is too long: 210000 tokens > 200000 maximum")
    with hosted(refusal), pytest.raises(ContextOverflowError):
        ask(open_model(CLAUDE))


@pytest.mark.parametrize("value", [None, ""])
@pytest.mark.parametrize("provider", ["anthropic", "openai", "deepseek", "openrouter"])
def test_a_missing_key_is_named(monkeypatch, provider, value):
    variable = f"{provider.upper()}_API_KEY"
    if value is not None:
        monkeypatch.setenv(variable, value)
    # Should the check ever fail, the request must still not leave this machine.
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    with pytest.raises(ModelError, match=f"Set the {variable} environment"):
        ask(open_model(f"{provider}:some/model"))


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "groq", None)
    with pytest.raises(ModelError, match=r'pip install "pydantic-ai-slim\[groq\]"'):
        ask(open_model("groq:llama"))


@pytest.mark.parametrize(
    ("name", "reply", "store"),
    [
        ("openai:gpt-5", Raw(responses(["ok"])), False),
        ("openai-chat:gpt-4o", "ok", False),
        ("ollama:qwen3:8b", "ok", None),
    ],
)
def test_openai_is_told_to_store_nothing(hosted, name, reply, store):
    with hosted(reply) as server:
        ask(open_model(name))
    assert server.requests[0].get("store") is store


@pytest.mark.parametrize(
    ("address", "store"),
    [
        ("https://api.openai.com/v1", False),
        ("https://mine.openai.azure.com/openai/v1", False),
        ("https://api.openai.com.example.org/v1", None),
    ],
)
def test_so_is_openai_under_its_address(address, store, monkeypatch):
    sent = []

    async def refuse_instead_of_sending(self, route, body, headers):
        sent.append(body)
        raise ModelError(Text("not sent"))

    monkeypatch.setattr(server_module.ServerClient, "_send", refuse_instead_of_sending)
    with pytest.raises(ModelError, match="not sent"):
        ask(open_model("gpt-4o", address))
    assert sent[0].get("store") is store
