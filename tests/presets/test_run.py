import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.presets.test_presets import DONE, GOOD, saved
from tests.scripts import cli, events, obedient_server, on, play, prompt_of
from tests.server import Server
from think_different.hosts.cli import cli as root
from think_different.paradigms import catalog
from think_different.presets import check, patterns, reading
from think_different.runs import storage
from think_different.session.state import State, advance
from think_different.settings.loading import load_settings

CHAIN = """\
hats:
  builder: {triggers: [task.start], default_publishes: build.done}
  closer: {triggers: [build.done], %s}
"""


def preset(*arguments, code=0):
    done = CliRunner().invoke(root, ["preset", *map(str, arguments)])
    assert done.exit_code == code, (done.output, done.exception)
    return done


def planned(*arguments):
    return json.loads(preset("run", *arguments, "--dry-run", "--json").stdout)


@pytest.mark.parametrize(
    "last",
    [
        "default_publishes: LOOP_COMPLETE",
        "publishes: [LOOP_COMPLETE]",
        "publishes: [LOOP_COMPLETE], default_publishes: LOOP_COMPLETE",
        "instructions: End with LOOP_COMPLETE",
    ],
)
def test_a_default_event_alone_never_reports_success(last):
    saved(CHAIN % last)
    silent = {f"closer.{n}{again}": "Hm." for n in (1, 2, 3) for again in ("", ".repair")}
    silent["closer.1"] = "The whole letter, written out."
    result = play("duo", silent).result
    assert result.status == "partial" and "The whole letter" in result.answer
    result = play("duo", silent | {"closer.2": "Done." + DONE}).result
    assert result.status == "complete" and "The whole letter" in result.answer


def test_it_runs_as_ralphs_users_type_it():
    saved(GOOD, "hats", ".")
    Path("ralph.yml").write_text("cli: {backend: claude}\ncore: {guardrails: [Be brief.]}\n")
    Path("PROMPT.md").write_bytes("\ufeff/think off @ralph.yml\r\n".encode())
    with Server(obedient_server) as server:
        done = cli("preset", "run", "-H", "hats.yml", "--no-tui", "--json", *on(server))
        cut = cli("preset", "run", "-c", "hats.yml", "-p", "Go", "--max-iterations", 1, *on(server))
    [result] = events(done.stdout, "result")
    assert (result["status"], result["task"]) == ("complete", "/think off @ralph.yml")
    assert "Be brief." in prompt_of(server.requests[0]) and "not acted on" not in done.stderr
    assert cut.returncode == 1 and "max_iterations of 1" in cut.stderr


def test_a_dry_run_shows_the_plan_and_stores_nothing():
    path = saved(GOOD.replace("max_iterations: 9", "prompt: Its own task"))
    Path("t.txt").write_text("From a file")
    assert "review.rejected" in preset("run", "-c", path, "--dry-run").stdout
    assert planned("--config", path)["task"] == "Its own task"
    assert planned("duo", "Two", "words")["task"] == "Two words"
    assert planned("-H", "builtin:duo", "-P", "t.txt")["task"] == "From a file"
    plan = planned("-c", path, "-c", "event_loop.max_iterations=3", "--completion-promise", "END")
    assert (plan["max_iterations"], plan["completion_promise"]) == (3, "END") and plan["problems"]
    assert not storage.newest_first("runs")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "no ralph.yml"),
        (("-c", "gone.yml"), "gone.yml"),
        (("-c", "duo"), "no task"),
        (("-c", "duo", "-p", "a", "-P", "b"), "once"),
        (("-H", "builtin:debug"), "presets/debug.yml"),
        (("-c", "http://127.0.0.1/a.yml"), "URL"),
        (("-c", "broken", "--dry-run"), "broken.yml, line 2"),
        (("-c", "duo", "-c", "event_loop.prompt_file=../x.md", "--dry-run"), "within this folder"),
        (("-c", "duo", "-c", "event_loop.prompt_file=.env", "--dry-run"), "within this folder"),
    ],
)
def test_a_refusal_names_its_cause(arguments, said):
    saved()
    saved("hats:\n\t- a", "broken")
    assert said in preset("run", *arguments, code=2).stderr


@pytest.mark.parametrize("name", ["debug", "Six_Hats", "list"])
def test_a_preset_with_a_taken_name_is_reached_and_takes_nothing_over(name):
    before = catalog.named(name)
    saved(GOOD, name)
    listed = catalog.listed_name(name)

    def think(line):
        return advance(State(load_settings()), f"/think {line}")

    assert catalog.named(name) == before and listed in think("list").notice.en
    for spelling in (listed, f"preset:{name}", f"presets/{name}"):
        assert think(f"{spelling} why?").turn.paradigm.id == listed
    assert play(listed).result.status == "complete" and planned("-c", name)["name"] == listed
    assert "Reviewer" in preset("show", name).stdout and listed in preset("check", name).stdout


@pytest.mark.parametrize("pattern", patterns.PATTERNS)
def test_new_writes_chinese(pattern):
    preset("new", "mine", "--pattern", pattern, "--purpose", "把关", "--lang", "zh")
    text = Path("presets/mine.yml").read_text("utf-8")
    assert check.problems(reading.read(text)) == [] and "hat_" not in text
    assert not re.search("[A-Za-z]+ [a-z]+", re.sub("`.*`|<event topic", "", text))
