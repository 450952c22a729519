import json

import pytest

from tests.scripts import cli
from think_different.errors import UsageError
from think_different.settings import saving
from think_different.settings.loading import load_settings
from think_different.settings.saving import own_file, save

WRITTEN = (
    "\ufeff// mine\r\n{\r\n  Lang: 'zh', // why\r\n  /* the server */\r\n"
    "  baseUrl: 'http://a/v1',\r\n  \"model\": 'it\\'s // not a comment',\r\n}\r\n"
)


def holding(text):
    own_file().parent.mkdir(parents=True)
    own_file().write_bytes(text.encode())


def test_a_change_keeps_every_other_byte():
    holding(WRITTEN)
    save("language", "English")
    assert own_file().read_bytes().decode() == WRITTEN.replace("'zh'", '"en"')
    save("seats.judge.swapped", "big")
    save("models.fast.model", "q")
    save("models.fast.base_url", "http://b/v1")
    save("seats.JUDGE.swapped", "big")
    assert "JUDGE" not in own_file().read_text("utf-8")
    save("max-calls", "7")
    save("language", None)
    settings = load_settings().options
    assert (settings.seats, settings.max_calls, load_settings().warnings) == (
        {"judge.swapped": "big"},
        7,
        (),
    )
    assert (
        settings.models["fast"].base_url == "http://b/v1"
        and "language" not in load_settings().origins
    )
    assert all(
        each in own_file().read_text("utf-8") for each in ("// mine", "// why", "the server")
    )


def test_a_model_that_says_where_it_runs_leaves_the_old_server():
    holding(WRITTEN)
    save("model", "mistral:7b")
    assert load_settings().options.base_url == "http://a/v1"
    save("headers.X-Key", "for a")
    assert save("base_url", "http://b/v1")[2] == ["headers"] and not load_settings().options.headers
    save("model", "local")
    assert load_settings().options.base_url is None


@pytest.mark.parametrize(
    ("text", "key", "value", "cause"),
    [
        ("{}", "intensity", "huge", "Allowed"),
        ("{}", "intensty", "x", "Did you mean intensity"),
        ("{}", "models.a.effort", "high", "needs a model"),
        ("{broken", "mode", "run", "was not changed"),
    ],
)
def test_a_refusal_leaves_the_file_alone(text, key, value, cause):
    holding(text)
    with pytest.raises(UsageError, match=cause):
        save(key, value)
    assert own_file().read_text() == text


def test_from_the_command_line_with_no_file():
    assert cli("config", "unset", "mode").returncode == 0 and not own_file().exists()
    assert "Saved startup" in cli("config", "set", "paradigm", "Six Hats").stdout
    assert json.loads(own_file().read_text()) == {"startup": "hats"}


def test_a_models_name_may_hold_a_dot():
    def named():
        return json.loads(saving.own_file().read_text())["models"]

    saving.save("models.qwen3.5", '{"model": "qwen3.5:9b"}')
    saving.save("models.qwen3.5.effort", "high")
    assert named() == {"qwen3.5": {"model": "qwen3.5:9b", "effort": "high"}}
    saving.save("models.qwen3.5.effort", None)
    assert named() == {"qwen3.5": {"model": "qwen3.5:9b"}}


def test_someone_without_pi_gets_no_folder_of_pis_and_keeps_the_config_if_pi_comes(home):
    assert cli("config", "set", "intensity", "deep").returncode == 0
    assert not (home / ".pi").exists()
    (home / ".pi/agent").mkdir(parents=True)
    assert cli("config", "set", "language", "zh").returncode == 0
    saved = json.loads((home / ".config/think-different/config.json").read_text())
    assert saved == {"intensity": "deep", "language": "zh"}
    assert load_settings().options.intensity == "deep"


def test_a_config_beside_pis_stays_the_one_that_is_changed(home):
    (path := home / ".pi/agent/pi-think-different.json").parent.mkdir(parents=True)
    path.write_text('{"language": "zh"}')
    save("intensity", "deep")
    assert json.loads(path.read_text()) == {"language": "zh", "intensity": "deep"}
    assert not (home / ".config").exists()
