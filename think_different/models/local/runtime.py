"""llama.cpp's server, run inside this process: one for each model file."""

import atexit
import importlib.util
import os
import secrets
import threading
from pathlib import Path
from typing import Any

from think_different.errors import ModelError
from think_different.locales import local as strings
from think_different.models.local.slots import Slots

CONTEXT_TOKENS = 8192
SLOTS = 4
# A batch cannot be interrupted, so its size bounds the wait after a cancellation.
_BATCH_TOKENS = 64
_NO_LOGS = -1
_EXTRA_MODULES = ("xllamacpp", "gguf", "huggingface_hub", "numpy", "httpx2")

_loading = threading.Lock()
_loaded: dict[Path, "Runtime"] = {}


def require_extra() -> None:
    """Raise unless the `local` extra is installed."""
    if not all(importlib.util.find_spec(module) for module in _EXTRA_MODULES):
        raise ModelError(strings.MISSING_EXTRA)


def import_llama() -> Any:
    require_extra()
    # Read when OpenMP loads. Spinning threads decode three times slower on a busy computer.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        return importlib.import_module("xllamacpp")
    except ImportError as error:
        if "libgomp" in str(error):
            raise ModelError(strings.MISSING_LIBGOMP) from error
        raise ModelError(strings.BROKEN_RUNTIME.format(reason=error)) from error


class Runtime:
    """A llama.cpp server with one model loaded.

    It is called over its loopback port, not through its Python methods: only there can it tokenize,
    and a closed connection stops a call even while its prompt is read.
    """

    def __init__(self, path: Path) -> None:
        llama = import_llama()
        import httpx2

        self.key = key = secrets.token_urlsafe(32)
        try:
            # xllamacpp holds the GIL while it loads, so every thread pauses for these seconds.
            self._server = llama.Server(_parameters(llama, path, key))
        except RuntimeError as error:
            raise ModelError(strings.CANNOT_LOAD.format(path=path)) from error
        self.connection: dict[str, Any] = {
            "base_url": self._server.listening_address,
            "headers": {"Authorization": f"Bearer {key}"},
            "timeout": None,
            # No proxy may see the prompts, and plain HTTP needs no certificates loaded.
            "trust_env": False,
            "verify": False,
        }
        with httpx2.Client(**self.connection) as client:
            properties = client.get("/props").json()
            metadata = client.get("/v1/models").json()["data"][0]["meta"]
        self.context: int = min(CONTEXT_TOKENS, properties["default_generation_settings"]["n_ctx"])
        self.parameters: int = metadata["n_params"]
        self.is_smollm = "smollm" in f"{path.name} {properties['chat_template']}".lower()
        self.slots = Slots(SLOTS, CONTEXT_TOKENS)

    def close(self) -> None:
        del self._server


def load(path: Path) -> Runtime:
    key = path.resolve()
    with _loading:
        if key not in _loaded:
            _loaded[key] = Runtime(path)
        return _loaded[key]


@atexit.register
def _close_all() -> None:
    # llama.cpp's threads must end before the process destroys the static objects that they use.
    with _loading:
        while _loaded:
            _loaded.popitem()[1].close()


def _parameters(llama: Any, path: Path, key: str) -> Any:
    parameters = llama.CommonParams()
    parameters.model.path = str(path)
    parameters.n_ctx = CONTEXT_TOKENS
    parameters.n_parallel = SLOTS
    parameters.kv_unified = True
    parameters.n_batch = parameters.n_ubatch = _BATCH_TOKENS
    # An idle slot keeps its prompt in place, since a form's next blank is about to continue it.
    parameters.cache_idle_slots = False
    parameters.cache_ram_mib = 0
    parameters.hostnames = ["127.0.0.1"]
    parameters.api_keys = [key]
    parameters.ui = parameters.endpoint_slots = parameters.warmup = False
    parameters.verbosity = _NO_LOGS
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()
    return parameters


def _threads() -> int:
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    # Beyond four, half are usually hyperthreads or efficiency cores, which slow the rest down.
    return min(cores, max(4, cores // 2), 16)
