import json
from pathlib import Path

import pytest

import think_different
from tests.generated import ROOT
from tests.pi import Pi, needs_pi
from tests.scripts import cli, events, obedient_server, on, play
from tests.server import Server
from think_different import paradigms
from think_different.config import NamedModel
from think_different.config.options import Options
from think_different.models.router import resolve
from think_different.paradigms import catalog, seats


def configure(home, **keys):
    (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
    (home / ".pi/agent/pi-think-different.json").write_text(json.dumps(keys))


def models_asked(server):
    return [body["model"] for body in server.requests]


@pytest.mark.parametrize("paradigm", paradigms.built_in(), ids=lambda each: each.id)
def test_every_call_is_among_the_listed_steps(paradigm):
    calls = [*play(paradigm.id).prompts, *play(paradigm.id, intensity="deep").prompts]
    assert [call for call in calls if not seats.fits(call.casefold(), paradigm)] == []


def test_a_seat_takes_its_step_and_those_under_it_and_a_resume_keeps_it():
    with Server(obedient_server) as server:
        flags = ("--think", "debate", "--intensity", "deep", "--seat", "Judge=big", "--json")
        [stopped] = events(cli(*on(server), *flags, "--max-calls", 1, "-p", "Go").stdout, "result")
        [result] = events(cli("runs", "resume", stopped["run"], "--json").stdout, "result")
    assert [s["id"] for s in result["steps"] if s["model"] == "big"] == ["judge", "judge.swapped"]
    assert models_asked(server).count("big") == 2
    assert {k: v["calls"] for k, v in result["usage"]["by_model"].items()} == {
        "scripted": 5,
        "big": 2,
    }
    assert "\n  big · 2 calls · 20 tokens in" in cli("runs", "show", result["run"]).stdout


def test_each_key_goes_to_its_own_server_alone(home, monkeypatch):
    for name, key in {"THINK_DIFFERENT_API_KEY": "main-key", "ODD_NAME": "a-key"}.items():
        monkeypatch.setenv(name, key)
    with (
        Server(obedient_server) as main,
        Server(obedient_server) as a,
        Server(obedient_server) as b,
    ):
        first = {"model": "a1", "base_url": a.url, "api_key_env": "ODD_NAME", "effort": "high"}
        second = {"Model": "b1", "baseUrl": b.url, "headers": {"X-Team": "t-secret"}}
        named, seats = {"A": first, "b": second}, {"black": "a", "judge": "gone:x"}
        configure(home, model="m", base_url=main.url, models=named, seats=seats)
        check = ("--check", 'cat && test -z "$ODD_NAME"', "--no-sandbox")
        done = cli("--think", "hats", "--seat", "red=b", *check, "-p", "Go?")
        assert done.returncode == 0, done.stderr
        assert cli("--model", "b", "-p", "Hi").returncode == 0
    keys = [{each["Authorization"] for each in s.headers} for s in (main, a, b)]
    assert keys == [{"Bearer main-key"}, {"Bearer a-key"}, {None}]
    assert [len(s.requests) for s in (main, a, b)] == [4, 1, 2]
    assert a.requests[0]["reasoning_effort"] == "high" and b.headers[0]["X-Team"] == "t-secret"
    shown = cli("config").stdout + cli("config", "--json").stdout
    stored = "".join(path.read_text() for path in home.rglob("*.jsonl"))
    assert "b1" in shown and not any(each in shown + stored for each in ("t-secret", "a-key"))


@pytest.mark.parametrize(
    ("name", "url"),
    [("qwen3:8b", "u"), ("mistral:7b", "u"), ("mistral:large", None), ("local", None)],
)
def test_where_a_second_model_runs(name, url):
    assert resolve(name, Options(model="m", base_url="u")).base_url == url
    assert (
        resolve(name, Options.model_construct(models={name: NamedModel("x", "own")})).base_url
        == "own"
    )


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--think", "tot", "--seat", "judge=x"), "Its steps: branch, score, explore"),
        (("--think", "auto", "--seat", "jduge=x"), "No paradigm has"),
        (("--seat", "judge=x"), "thinking off"),
        (("--think", "debate", "--seat", "judge"), "STEP=MODEL"),
        (("--think", "debate", "--seat", "judge=x", "--scaffold"), "--scaffold has none"),
        (("--think", "debate", "--seat", "judge=keyed"), "UNSET_VARIABLE"),
    ],
)
def test_a_wrong_seat_is_refused_before_any_call(home, flags, said):
    with Server(obedient_server) as server:
        keyed = {"model": "k", "base_url": server.url, "api_key_env": "UNSET_VARIABLE"}
        configure(home, models={"keyed": keyed})
        done = cli(*on(server), *flags, "-p", "Go?")
    assert (done.returncode, server.requests) == (2, []) and said in done.stderr


def test_a_project_sets_neither_models_nor_seats_and_a_warning_quotes_no_secret(home):
    Path(".pi").mkdir()
    given = {"models": {"a": {"model": "x"}}, "seats": {"judge": "a"}}
    Path(".pi/pi-think-different.json").write_text(json.dumps(given))
    configure(home, models={"a": {"model": "x", "api_key_env": "sk-pasted-key"}})
    done = cli("config", "--json")
    assert [json.loads(done.stdout)[key]["value"] for key in given] == [None, None]
    assert done.stderr.count("may not set") == 2 and "never the key" in done.stderr
    assert "sk-pasted" not in done.stderr


def test_in_a_chat_in_python_and_in_the_council():
    with Server(obedient_server) as server:
        lines = ["/think debate", "/think seat judge = big", "Go", "/think seat judge=off", "Go"]
        cli(*on(server), *(word for line in lines for word in ("-p", line)))
        assert models_asked(server) == [*["scripted"] * 3, "big", *["scripted"] * 4]
        result = think_different.think(
            "Go", "cot", model="m", base_url=server.url, seats={"answer": "b"}
        )
        assert [step.model for step in result.steps] == ["m", "b"]
        cli("council", "run", "Go?", *on(server), "--seat", "black=dark")
        assert models_asked(server).count("dark") == 2


def test_a_presets_steps_are_its_hats():
    preset = ROOT / "examples/presets/pre-mortem.yml"
    first = catalog.get(str(preset)).steps[0]
    with Server(obedient_server) as server:
        for command in ("--think", preset), ("preset", "run", "-c", preset):
            server.requests.clear()
            assert first in cli(*command, *on(server), "--seat", "nobody=x", "-p", "Go").stderr
            cli(*command, *on(server), "--seat", f"{first}=big", "--max-calls", 2, "-p", "Go")
            assert models_asked(server) == ["big", "scripted"]


@needs_pi
@pytest.mark.parametrize(
    ("seated", "asked"),
    [
        ("answer=big", ["m", "big"]),
        ("reason=mock/big", ["big", "m"]),
        ("reason=mock:big answer=big", ["big", "big", "m"]),
        ("answer=unknown", ["m"]),
    ],
)
def test_in_pi_on_pis_models(seated, asked):
    with Server(obedient_server) as server:
        done = Pi(server.url).run("--think", "cot", "-p", f"/think seat {seated}", "Go?")
    assert models_asked(server) == asked
    assert "The conclusion." in done.stdout or "Pi has no model 'unknown'" in done.stderr


def test_a_seat_in_the_config_takes_no_run_from_a_model_that_was_named(home):
    Path("set.jsonl").write_text('{"task": "6 times 7?", "answer": "42"}')
    tot = ("--think", "tot", "--run")
    with Server(obedient_server) as own, Server(obedient_server) as cloud:
        named = {"cloud": {"model": "big", "base_url": cloud.url}}
        configure(home, model="m", base_url=own.url, models=named, seats={"converge": "cloud"})
        stopped = events(cli(*tot, "--max-calls", 1, "--json", "-p", "Go").stdout, "result")
        for arguments in [
            ("--continue", "--model", "m", "-p", "Go"),
            ("runs", "resume", stopped[0]["run"], "--model", "m"),
            (*tot, "--model", "m", "-p", "Go"),
            (*tot, "-p", "/model small", "-p", "Go"),
            ("eval", "set.jsonl", *tot, "--model", "m"),
            ("eval", "set.jsonl", *tot, "--model", "one,two"),
        ]:
            assert cli(*arguments).returncode == 0 and not cloud.requests, arguments
        think_different.think("Go", "tot", mode="run", model="m")
        assert not cloud.requests
        cli(*tot, "-p", "Go")
        cli(*tot, "--model", "m", "--seat", "converge=cloud", "-p", "Go")
    assert len(cloud.requests) == 2


@pytest.fixture
def two_servers(home, monkeypatch):
    """The default model's server, and one that two named models share, each with its own key."""
    for name in ("THINK_DIFFERENT_API_KEY", "HOME_KEY", "WORK_KEY"):
        monkeypatch.setenv(name, f"made-up-{name}")
    with Server(obedient_server) as usual, Server(obedient_server) as shared:
        named = {
            name: {"model": "big", "base_url": shared.url, "api_key_env": f"{name.upper()}_KEY"}
            for name in ("home", "work")
        }
        configure(home, model="m", base_url=usual.url, models=named)
        yield usual, shared


@pytest.mark.parametrize(
    ("first", "key"),
    [
        (("-p", "/model work", "-p", "/model mini"), "WORK_KEY"),
        (("--model", "mini", "--base-url", "{url}"), "THINK_DIFFERENT_API_KEY"),
    ],
)
def test_a_resume_and_a_continued_chat_keep_the_key_that_they_began_with(first, key, two_servers):
    usual, shared = two_servers
    first = [word.format(url=shared.url) for word in first]
    cli(*first, "--think", "tot", "--run", "--max-calls", 1, "-p", "Go")
    assert cli("runs", "resume", "last").returncode == 0
    assert cli("--continue", "last", "-p", "Go").returncode == 0
    assert [body["model"] for body in shared.requests] == ["mini"] * 6 and not usual.requests
    assert {headers["authorization"] for headers in shared.headers} == {f"Bearer made-up-{key}"}


def test_an_address_is_used_or_refused_and_the_default_model_is_on_its_own_server(two_servers):
    usual, shared = two_servers
    for last in (f"/model mini {usual.url}", "/model m"):
        cli("-p", "/model work", "-p", "/model mini", "-p", last, "-p", "Go")
    for flag in (("--base-url", usual.url), ("--header", "X-Team: a")):
        assert "its own address" in cli("--model", "work", *flag, "-p", "Go").stderr
    assert [body["model"] for body in usual.requests] == ["mini", "m"] and not shared.requests
    think_different.Session("off", model="work").ask("Go", model="mini")
    assert [body["model"] for body in shared.requests] == ["mini"]


def test_livecheck_tests_a_named_model_on_its_own_server(two_servers):
    usual, shared = two_servers
    assert cli("livecheck", "cot", "--model", "work").returncode == 0 and not usual.requests
    assert (shared.requests[0]["model"], shared.headers[0]["authorization"]) == (
        "big",
        "Bearer made-up-WORK_KEY",
    )


def test_an_address_beside_a_named_default_model_is_used_or_refused(two_servers, home):
    usual, shared = two_servers
    cli("config", "set", "model", "work")
    Path("set.jsonl").write_text('{"task": "6 times 7?", "answer": "42"}')
    with Server(obedient_server) as given:
        assert "its own address" in cli("--base-url", given.url, "-p", "Go").stderr
        done = cli("eval", "set.jsonl", "--model", "x,y", "--base-url", given.url)
    assert done.returncode == 0 and {body["model"] for body in given.requests} == {"x", "y"}
    assert not usual.requests + shared.requests


def test_a_council_asks_the_model_that_is_named_and_not_an_earlier_seat(two_servers):
    usual, shared = two_servers
    cli("council", "run", "Move?", "--run", "c", "--seat", "black=work")
    shared.requests.clear()
    cli("council", "ask", "--run", "c", "--hat", "black", "--question", "Why?", "--model", "mine")
    assert usual.requests[-1]["model"] == "mine" and not shared.requests
