from contextlib import contextmanager

import pytest

from tests.server import Server
from think_different.models import policy


@pytest.fixture
def hosted(monkeypatch):
    monkeypatch.setattr(policy, "FIRST_WAIT_SECONDS", 0.001)

    @contextmanager
    def serve(scripted):
        with Server(scripted if callable(scripted) else lambda _: scripted) as server:
            monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
            monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-anthropic")
            monkeypatch.setenv("OPENAI_API_KEY", "dummy-openai")
            yield server

    return serve
