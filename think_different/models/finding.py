"""Finds the models that a person already has. It sends no prompt, and reads no key's value out."""

import os
from contextlib import suppress
from dataclasses import dataclass

from think_different.locales import Text
from think_different.locales import setup as words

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
_MOST_OF_OLLAMAS = 5


@dataclass(frozen=True, slots=True)
class Offer:
    model: str
    about: Text
    base_url: str | None = None


EMBEDDED = tuple(Offer(name, about) for name, about in words.EMBEDDED.items())


def found() -> list[Offer]:
    keyed = {model: name for name, model in _HOSTED.items() if os.environ.get(name, "").strip()}
    return [*(Offer(m, words.HAS_KEY.format(variable=v)) for m, v in keyed.items()), *_in_ollama()]


def _in_ollama() -> list[Offer]:
    import httpx2

    written = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError):
        url = httpx2.URL(written if "://" in written else f"http://{written}")
        host = "127.0.0.1" if url.host in ("", "0.0.0.0") else url.host
        url = url.copy_with(
            host=host, port=url.port or (None if "://" in written else _OLLAMA_PORT)
        )
        reply = httpx2.get(url.join("/api/tags"), timeout=_OLLAMA_SECONDS, trust_env=False)
        # One that is marked remote runs in Ollama's cloud.
        names = [str(each["name"]) for each in reply.json()["models"] if "remote_host" not in each]
        chatting = [name for name in names if "embed" not in name][:_MOST_OF_OLLAMAS]
        return [Offer(name, words.IN_OLLAMA, str(url.join("/v1"))) for name in chatting]
    return []
