import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import generated
from tests.generated import ROOT
from tests.scripts import obedient_server, on
from tests.server import Server

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("skills/**/*.md")])


def test_generated_text_is_current():
    for path, text in generated.expected():
        assert path.read_text("utf-8") == text, "run: python -m tests.generated"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_headless_example_runs():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with Server(obedient_server) as server:
        done = subprocess.run(
            ["bash", ROOT / "examples/headless.sh", *on(server)],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0 and "branch -> Harness gate" in done.stdout


def test_the_skill_is_valid_and_names_only_real_paradigms():
    from skills_ref import validate

    from think_different import paradigms, tool

    folder = ROOT / "skills/think-different"
    assert validate(folder) == []
    text = (folder / "SKILL.md").read_text("utf-8")
    advice = text.partition("When two seem to fit")[2].partition("##")[0]
    assert set(re.findall(r"`([\w-]+)`", advice)) <= {each.id for each in paradigms.built_in()}
    example = json.loads(re.search(r"```json\n(.*)", text)[1])
    assert example.keys() <= tool.definition().parameters["properties"].keys()
