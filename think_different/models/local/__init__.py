"""The embedded model: llama.cpp inside this process, with weights fetched on first use."""

from think_different.models.local.cache import gguf_path
from think_different.models.local.model import LocalModel

__all__ = ["LocalModel", "gguf_path"]
