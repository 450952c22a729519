"""The embedded model: llama.cpp inside this process, with weights fetched on first use."""

from think_different.models.local.cache import gguf_path
from think_different.models.local.model import LocalModel
from think_different.models.local.runtime import load

__all__ = ["LocalModel", "gguf_path", "serve"]


def serve(name: str) -> tuple[str, str]:
    """Load a model for another program: its Chat Completions address on loopback, and its key."""
    runtime = load(gguf_path(name, lambda text, fraction: None))
    return f"{runtime.connection['base_url']}/v1", runtime.key
