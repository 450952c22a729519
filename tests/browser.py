"""Headless Chromium, to see what a page really lays out."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs chromium on PATH"
)
QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)


def evaluate(page, expression, widths):
    """The expression's value at each width. The page runs no script, so a frame's parent asks."""
    frames = "".join(
        f'<iframe src="{page.resolve().as_uri()}" width="{w}"></iframe>' for w in widths
    )
    probe = Path("probe.html")
    probe.write_text(
        f"{frames}<script>onload = () => document.body.textContent = JSON.stringify("
        f"Array.from(frames, ({{document, getComputedStyle}}) => ({expression})))</script>"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        CHROMIUM,
        *QUIET.split(),
        *as_root,
        "--user-data-dir=profile",
        probe.resolve().as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    return json.loads(html.unescape(re.search(r"(?s)<body>(.*)</body>", dom)[1]))
