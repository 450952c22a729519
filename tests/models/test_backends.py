"""What each backend says that it can do, and what `check` finds without sending anything."""

import asyncio
import subprocess
import sys

import pytest

from tests.models.test_provider import ask
from tests.models.test_provider_hosted import CLAUDE, claude
from tests.scripts import open_model
from tests.server import Raw, Server
from think_different.errors import ModelError, ThinkError
from think_different.models import Capabilities, names_its_host


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("local", True),
        ("local:7b", True),
        (CLAUDE, True),
        ("pydantic-ai:x", True),
        ("pydantic-ai:latest", True),
        ("mistral:7b", False),
        ("llama3:8b", False),
        ("gpt-4o", False),
    ],
)
def test_which_names_need_no_address(name, expected):
    assert names_its_host(name) is expected


def test_only_a_server_can_tell_what_it_can_do_and_checking_sends_it_nothing():
    with Server(lambda _: "ok") as server:
        model = open_model("m", server.url)
        asyncio.run(model.check())
        assert model.capabilities == Capabilities(None, None, None, None)
        assert server.connections == 0
        assert ask(model).text == "ok"


def test_a_providers_capabilities_come_from_its_profile(hosted):
    with hosted("ok") as server:
        model = open_model("openai:gpt-4o")
        asyncio.run(model.check())
        assert model.capabilities == Capabilities(tools=True, schema=True, context_tokens=128_000)
        assert open_model("openai:gpt-4o").capabilities == model.capabilities
    assert server.connections == 0


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (CLAUDE, "Set the ANTHROPIC_API_KEY"),
        ("openai-chatt:m", "Unknown provider"),
        ("groq:llama", r"pydantic-ai-slim\[groq\]"),
    ],
)
def test_checking_names_what_is_missing(monkeypatch, name, words):
    monkeypatch.setitem(sys.modules, "groq", None)
    model = open_model(name)
    with pytest.raises(ThinkError, match=words):
        asyncio.run(model.check())
    assert model.capabilities == Capabilities()


def test_checking_a_server_finds_a_malformed_key(monkeypatch):
    monkeypatch.setenv("THINK_DIFFERENT_API_KEY", "密钥")
    with Server(lambda _: "ok") as server, pytest.raises(ModelError, match="no key has"):
        asyncio.run(open_model("m", server.url).check())


def test_a_hosted_call_installs_no_warning_filter_and_prints_nothing(hosted):
    program = f"""if True:
        import asyncio, warnings
        import anthropic, pydantic_ai.direct, pydantic_ai.models.anthropic
        from think_different.harness.model import Message, Request
        from think_different.config import NamedModel
        from think_different.models import open_named
        before = list(warnings.filters)
        async def main():
            model = open_named(NamedModel({CLAUDE!r}))
            await model.complete(Request((Message("user", "Hi"),), temperature=0.3), repr)
            await model.aclose()
        asyncio.run(main())
        assert warnings.filters == before, warnings.filters
    """
    with hosted(Raw(claude(["ok"]))):
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stderr, done.returncode) == ("", 0)
