"""A real Ollama, which cuts a long prompt without a word. CI has none, and skips this."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.models.test_live import SMALLEST
from tests.scripts import cli, events
from think_different.models import finding
from think_different.models.local.cache import gguf_path

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not shutil.which("ollama"), reason="needs ollama"),
]


def test_it_is_found_and_a_prompt_that_it_cut_is_not_complete(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{probe.getsockname()[1]}")
    Path("Modelfile").write_text(f"FROM {gguf_path(SMALLEST, lambda text, fraction: None)}")
    variables = os.environ | {"OLLAMA_CONTEXT_LENGTH": "256", "OLLAMA_NO_CLOUD": "1"}
    with subprocess.Popen(["ollama", "serve"], env=variables, stderr=subprocess.DEVNULL) as server:
        try:
            while subprocess.run(["ollama", "create", "tiny"], capture_output=True).returncode:
                assert server.poll() is None
                time.sleep(1)
            [offer] = finding.available_models()
            flags = ("--model", offer.model, "--base-url", offer.base_url, "--max-output", 12)

            def result(task):
                return events(cli(*flags, "--json", "-p", task, timeout=600).stdout, "result")[0]

            whole = result("Say hello.")
            assert whole["answer"] and "cut the prompt" not in str(whole["error"])
            cut = result("The fox ran over the hill. " * 170 + "Where did it run?")
        finally:
            server.terminate()
    assert cut["status"] != "complete" and "cut the prompt to 25" in cut["error"]
