import os
import shutil
from pathlib import Path

import pytest

from tests.scripts import write
from think_different.workspace import sandbox


def program(path, script):
    write({path: f"#!/bin/sh\n{script}\n"})
    Path(path).chmod(0o755)


def first_on_the_path(folder, monkeypatch):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def bubblewrap_is_denied(tmp_path, monkeypatch):
    """As on a stock Ubuntu 24.04."""
    program(tmp_path / "denied/bwrap", "echo 'bwrap: setting up uid map: denied' >&2; exit 1")
    first_on_the_path(tmp_path / "denied", monkeypatch)


@pytest.fixture(params=["bubblewrap", "nono-py"])
def backend(request):
    if request.param == "nono-py":
        request.getfixturevalue("bubblewrap_is_denied")
    elif not shutil.which("bwrap") and not os.environ.get("CI"):
        pytest.skip("needs bubblewrap")
    assert request.param == sandbox.backend().NAME
    return request.param
