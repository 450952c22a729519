"""The whole path on a real model, the 360M one, which is too small to judge quality by."""

import pytest

from tests.scripts import cli, events

pytestmark = pytest.mark.live
SMALLEST = "local:HuggingFaceTB/SmolLM2-360M-Instruct"


def test_a_gate_is_computed_from_a_real_models_scores():
    task = "Plan search for a recipe site"
    done = cli("--model", SMALLEST, "--think", "tot", "--run", "--json", "-p", task, timeout=600)
    [result] = events(done.stdout, "result")
    assert (done.returncode, result["markers"]["status"]) == (0, "complete")
    branch = result["steps"][0]
    best = max(branch["candidates"], key=lambda candidate: candidate["score"])
    assert f"Score: {best['score']:g}/10" in branch["text"]
    assert f"Build only on: {best['label']} ({best['score']:g}/10)" in branch["gate"]
    assert len(result["answer"].split()) > 8 and result["usage"]["output_tokens"] > 0
