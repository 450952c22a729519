import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEPT = {"PATH", "LANG", "CI", "SYSTEMROOT", "TMPDIR", "PYTEST_CURRENT_TEST"}
KEPT_FOR_DOWNLOADS = {
    "HF_HUB_CACHE",
    "HF_HUB_DISABLE_XET",
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "HF_HUB_ETAG_TIMEOUT",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "XDG_CACHE_HOME",
}


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """Every test gets a scratch home and working folder, and no variable that could hold a key."""
    kept = KEPT | KEPT_FOR_DOWNLOADS if request.node.get_closest_marker("live") else KEPT
    for name in set(os.environ) - kept:
        monkeypatch.delenv(name)
    for folder in ("home", "work"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    # A closed port, so that no test finds a real Ollama.
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:9")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"
