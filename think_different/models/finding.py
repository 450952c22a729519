"""Discovers the models that a user already has, by agents, key variables and a running Ollama."""

import os
from contextlib import suppress
from dataclasses import dataclass

from think_different.locales import Text
from think_different.locales import setup as words
from think_different.locales.agents import ON_PATH
from think_different.models import agents

_HOSTED = {
    "ANTHROPIC_API_KEY": "anthropic:claude-sonnet-4-6",
    "OPENAI_API_KEY": "openai:gpt-5",
    "GEMINI_API_KEY": "google:gemini-2.5-flash",
    "GOOGLE_API_KEY": "google:gemini-2.5-flash",
    "DEEPSEEK_API_KEY": "deepseek:deepseek-chat",
    "OPENROUTER_API_KEY": "openrouter:openai/gpt-5",
    "MISTRAL_API_KEY": "mistral:mistral-large-latest",
    "GROQ_API_KEY": "groq:llama-3.3-70b-versatile",
}
_OLLAMA_PORT = 11434
_OLLAMA_SECONDS = 1
_MAX_OLLAMA_MODELS = 5


@dataclass(frozen=True, slots=True)
class Offer:
    """A model that `setup` can suggest."""

    model: str
    about: Text
    base_url: str | None = None


EMBEDDED = tuple(Offer(name, about) for name, about in words.EMBEDDED.items())


def available_models() -> list[Offer]:
    offers = {
        model: Offer(model, words.HAS_KEY.format(variable=variable))
        for variable, model in _HOSTED.items()
        if os.environ.get(variable, "").strip()
    }
    installed = [Offer(name, ON_PATH) for name in agents.PROGRAMS if agents.find_program(name)]
    return [*installed, *offers.values(), *_ollama_offers()]


def _ollama_offers() -> list[Offer]:
    import httpx2

    address = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError):
        url = httpx2.URL(address if "://" in address else f"http://{address}")
        host = "127.0.0.1" if url.host in ("", "0.0.0.0") else url.host
        default_port = None if "://" in address else _OLLAMA_PORT
        url = url.copy_with(host=host, port=url.port or default_port)
        reply = httpx2.get(url.join("/api/tags"), timeout=_OLLAMA_SECONDS, trust_env=False)
        # One that is marked remote runs in Ollama's cloud.
        names = [str(tag["name"]) for tag in reply.json()["models"] if "remote_host" not in tag]
        chat_models = [name for name in names if "embed" not in name][:_MAX_OLLAMA_MODELS]
        return [Offer(name, words.IN_OLLAMA, str(url.join("/v1"))) for name in chat_models]
    return []
