import json
import os
from dataclasses import replace
from pathlib import Path

import json5
import pytest

from tests.generated import ROOT
from tests.scripts import cli
from think_different.config.files import parse
from think_different.errors import UsageError
from think_different.settings.loading import load_settings


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.fixture
def user(home):
    return home / ".pi/agent/pi-think-different.json"


@pytest.fixture
def project():
    Path(".git").mkdir()
    return Path.cwd() / ".pi/pi-think-different.json"


def test_later_layers_win_and_the_project_is_found_from_below(home, user, project):
    write(
        home / ".pi/agent/extensions/pi-think-different/config.json",
        '{startup:"cot",intensity:"light",language:"zh",placement:"answer"}',
    )
    write(user, '{"startup": "tot", "intensity": "deep", "language": "en"}')
    write(project, '{"startup": "hats", "intensity": "standard"}')
    below = write(Path("a/b/file"), "").parent.resolve()
    settings = load_settings({"paradigm": "angles"}, cwd=below).options
    assert (settings.paradigm, settings.intensity, settings.language, settings.placement) == (
        "angles",
        "standard",
        "en",
        "answer",
    )
    shown = json.loads(cli("config", "--json", cwd=below).stdout)
    assert shown["startup"] == {"value": "hats", "origin": str(project)}
    assert shown["max_calls"] == {"value": 100, "origin": "default"}


def test_the_agent_folder_can_move(tmp_path, monkeypatch, user):
    write(user, '{"startup": "cot"}')
    write(tmp_path / "agent/pi-think-different.json", '{"startup": "tot"}')
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path / "agent"))
    assert load_settings().options.paradigm == "tot"


def test_a_file_as_people_save_it_reads_like_a_clean_one(user):
    write(user, '{"startup": "tot", "language": "zh", "max_calls": 5}')
    clean = load_settings()
    write(
        user,
        '\ufeff// mine\r\n\r\n{" Startup ": " ToT", "language": "zh-CN", /* x */ maxCalls:'
        ' "5",\r\n}\r\n',
    )
    assert load_settings() == clean
    write(user, user.read_bytes().replace(b"\r\n", b"\r"))
    assert load_settings() == clean and clean.options.paradigm == "tot"


@pytest.mark.parametrize("content", ["", "\n\n", "// later\n/* maybe */"])
def test_an_empty_file_is_no_fault(user, content):
    write(user, content)
    assert load_settings().warnings == () and load_settings().origins == {}


def test_a_bad_value_warns_and_the_rest_applies(user, project):
    write(user, '{"intensity": "light"}')
    write(project, '{"intensity": "huge", "language": "zh"}')
    settings = load_settings()
    [warning] = settings.warnings
    assert (settings.options.intensity, settings.options.language) == ("light", "zh")
    assert all(
        part in warning.en for part in (str(project), "intensity", "huge", "light, standard, deep")
    )


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('{"placment": "answer"}', "Did you mean placement"),
        ('{"model": "openai:x"}', "may not set model"),
        ('{"base_url": "http://127.0.0.1:1"}', "may not set base_url"),
        ('{"max_calls": 9999}', "may not set max_calls"),
        ('{"startup": ["tot"]}', "startup cannot be"),
        ('{"startup": ', "syntax"),
        ("{a:" * 100 + "1" + "}" * 100, "nested"),
        ("[]", "one object"),
        (b"ELF\0\1", "not text"),
        (" " * 300_000, "256 kB"),
    ],
    ids=range(10),
)
def test_a_fault_is_one_warning_and_other_layers_apply(user, project, content, says):
    write(user, '{"startup": "cot"}')
    sound = load_settings()
    write(project, content)
    settings = load_settings()
    assert [says in warning.en for warning in settings.warnings] == [True]
    assert replace(settings, warnings=()) == sound


def test_a_folder_and_an_unreadable_file(user, project, monkeypatch):
    project.mkdir(parents=True)
    write(user, "{}")

    def refuse(*arguments):
        raise PermissionError(13, os.strerror(13))

    monkeypatch.setattr(Path, "open", refuse)
    denied, folder = (warning.en for warning in load_settings().warnings)
    assert "Permission denied" in denied and "a folder" in folder


@pytest.mark.parametrize("model", ["local:smollm2", "local:SmolLM3", "local:granite"])
def test_an_embedded_model_runs_workflows_unless_told_otherwise(user, model):
    assert load_settings({"model": model}).options.mode == "run"
    assert load_settings({"model": model, "mode": "scaffold"}).options.mode == "scaffold"


def test_the_order_of_models(user, monkeypatch):
    assert (load_settings().options.model, load_settings().options.mode) == ("local", "run")
    write(user, '{"model": "a", "base_url": "http://127.0.0.1:1/v1"}')
    monkeypatch.setenv("THINK_DIFFERENT_MODEL", "llama3:8b")
    assert (load_settings().options.model, load_settings().options.base_url) == (
        "llama3:8b",
        "http://127.0.0.1:1/v1",
    )
    flagged = load_settings({"model": "openai:gpt-5"}).options
    assert (flagged.model, flagged.base_url, flagged.mode) == (
        "openai:gpt-5",
        None,
        "scaffold",
    )


def test_the_examples_load(user, project):
    write(user, (ROOT / "examples/agent-config.example.jsonc").read_bytes())
    write(project, (ROOT / "examples/config.example.jsonc").read_bytes())
    settings = load_settings()
    assert settings.warnings == ()
    assert set(settings.origins) == {
        *("paradigm", "mode", "intensity", "language", "placement", "threshold", "system"),
        *("model", "models", "seats", "base_url", "headers", "timeout", "effort"),
        *("max_calls", "max_output", "max_seconds", "max_tokens", "concurrency"),
        *("reasoning_tags", "starts_in_reasoning"),
    }


def test_a_large_json5_file_does_without_the_slow_parser(monkeypatch):
    monkeypatch.setattr(json5, "loads", lambda *given, **more: pytest.fail("the slow parser"))
    notes = "  note: 'a // b', /* it's */ list: [1, 2,], // the end\n" * 4000
    assert parse(f"{{\n{notes}  language: 'zh',\n}}")[-2:] == [("list", [1, 2]), ("language", "zh")]
    with pytest.raises(UsageError, match="line 4002"):
        parse(f"{{\n{notes}  language: zh\n}}")
