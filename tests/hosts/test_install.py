import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import json5
import pytest
import yaml

from tests.hosts.installing import everything, install, tree, with_the_script, write
from tests.pi import Pi, needs_pi
from tests.scripts import cli, obedient_server
from tests.server import Server
from think_different.hosts.install import apply_plan, launch, plan, trust
from think_different.hosts.install.edits import PromptHook
from think_different.paradigms.hat_roles import ROLES

COMMENTED = (
    '// mine\n{\n\t"servers": {\n\t\t/* keep */ "db": {"url": "http://x//y"}, // why\n\t},\n}\n'
)
TOML = '# mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db" # why\n\n# next\n[tui]\nx = 1\n'


@pytest.mark.parametrize("scope", ["project", "global"])
def test_all_installs_once_within_its_scope_and_comes_off_again(scope, home):
    inside, outside = (Path.cwd(), home) if scope == "project" else (home, Path.cwd())
    command = ["install", "all", "--scope", scope]
    assert "SKILL.md" in cli(*command, "--dry-run").stdout and tree(inside) == {}
    assert cli(*command).returncode == 0
    installed = tree(inside)
    assert tree(outside) == {} and ".cursor/mcp.json" in installed
    assert json.loads(cli(*command, "--json").stdout)["changes"] == []
    role = tomllib.loads(installed[".codex/agents/think-different-red-hat.toml"].decode())
    assert ROLES["red"].brief in role["developer_instructions"]
    assert sum(name.startswith(".claude/agents/") for name in installed) == 7
    cli(*command, "--uninstall")
    assert everything(inside) == {}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("host", "name", "text", "parse", "table"),
    [
        ("vscode", ".vscode/mcp.json", COMMENTED, json5.loads, "servers"),
        ("codex", ".codex/config.toml", TOML, tomllib.loads, "mcp_servers"),
    ],
)
def test_entries_comments_and_mode_are_kept(host, name, text, parse, table, saved):
    path = write(name, saved(text))
    path.chmod(0o600)
    install(host)
    after = path.read_text("utf-8-sig")
    assert set(parse(after)[table]) == {"db", "think-different"}
    assert set(text.splitlines()) <= set(after.splitlines())
    assert path.stat().st_mode & 0o777 == 0o600 and install(host).changes == []
    install(host, undo=True)
    assert path.read_bytes().decode() == saved(text)


@pytest.mark.parametrize("text", ['{"mcpServers": {', "[]", '{"mcpServers": []}', '{"a": 1} x'])
def test_an_unreadable_file_stops_everything(text):
    write(".cursor/mcp.json", text)
    done = cli("install", "all", "--scope", "project")
    assert done.returncode == 2 and ".cursor/mcp.json" in done.stderr
    assert tree(Path.cwd()) == {".cursor/mcp.json": text.encode()}


def test_flags_added_to_our_entry_survive_a_move(home):
    entry = {"command": "old", "args": [*launch.MODULE, "mcp", "--model", "m"], "env": {"A": "1"}}
    path = write(home / ".cursor/mcp.json", json.dumps({"mcpServers": {"think-different": entry}}))
    install("cursor", scope="global")
    now = json.loads(path.read_text())["mcpServers"]["think-different"]
    assert Path(now["command"]).exists() and now["env"] == {"A": "1"}
    assert now["args"][-4:] == ["think_different", "mcp", "--model", "m"]


@pytest.mark.parametrize(
    ("own", "required", "approval"),
    [
        ("", True, "approve"),
        ('required = false\ndefault_tools_approval_mode = "prompt"\n', False, "prompt"),
    ],
)
def test_a_released_codex_entry_is_upgraded_and_the_users_choice_stands(
    own, required, approval, home
):
    released = {"command": sys.executable, "args": ["-P", "-m", "think_different", "mcp"]}
    pairs = "".join(f"{key} = {json.dumps(value)}\n" for key, value in released.items())
    path = write(
        home / ".codex/config.toml", f"{TOML}\n[mcp_servers.think-different]\n{pairs}{own}"
    )
    install("codex", scope="global")
    assert tomllib.loads(path.read_text())["mcp_servers"] == {
        "db": {"command": "db"},
        "think-different": released
        | {"required": required, "default_tools_approval_mode": approval},
    }


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_codex_asks_for_trust_until_the_project_has_it(home, saved):
    assert trust.notes(["codex"], None) == [] == trust.notes(["opencode"], Path.cwd())
    [note] = trust.notes(["codex"], Path.cwd())
    to_add = note.en.partition(":\n")[2]
    assert str(home / ".codex/config.toml") in note.en and to_add in note.zh
    for config in ("[", "projects = 1", to_add.replace('"trusted"', '"untrusted"')):
        write(home / ".codex/config.toml", config)
        assert trust.notes(["codex"], Path.cwd()) == [note]
    write(home / ".codex/config.toml", saved(to_add))
    assert trust.notes(["codex"], Path.cwd()) == []


def test_the_command_says_what_needs_trust():
    assert "trust_level" in cli("install", "codex", "--scope", "project").stdout
    [note] = json.loads(cli("install", "gemini", "--json").stdout)["notes"]
    assert (
        "trusted folder" in note and "trust" not in cli("install", "gemini", "--uninstall").stdout
    )


def test_opencode_keeps_one_entry_in_the_file_that_has_it():
    entry = {"type": "local", "command": ["old", *launch.MODULE, "mcp", "-m", "m"], "timeout": 9}
    commented = write("opencode.jsonc", "// mine\n{}\n")
    install("opencode")
    assert "// mine" in commented.read_text() and not Path("opencode.json").exists()
    assert "think-different" in json5.loads(commented.read_text())["mcp"]
    install("opencode", undo=True)
    plain = write("opencode.json", json.dumps({"mcp": {"think-different": entry}}))
    install("opencode")
    command = ["think-different", "mcp", "-m", "m"]
    assert json.loads(plain.read_text())["mcp"]["think-different"] == entry | {"command": command}
    assert json5.loads(commented.read_text()) == {}


@pytest.mark.parametrize(
    ("host", "variable", "name"),
    [
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_moved_config_folder_is_followed(host, variable, name, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    apply_plan(plan([host], None, undo=False))
    assert "think_different" in (tmp_path / "moved" / name).read_text()


@pytest.mark.parametrize(
    ("host", "key", "limit"),
    [
        ("claude", "tools", "Read, Grep, Glob"),
        ("codex", "sandbox_mode", "read-only"),
        ("cursor", "readonly", True),
        ("vscode", "tools", ["read", "search"]),
        ("gemini", "tools", ["read_file", "grep_search", "glob", "list_directory"]),
        (
            "opencode",
            "permission",
            dict.fromkeys(["edit", "bash", "webfetch", "think-different_*"], "deny"),
        ),
    ],
)
def test_a_hat_can_only_read(host, key, limit):
    hats = [change.after for change in install(host).changes if "-hat." in change.path.name]
    heads = [
        tomllib.loads(t) if host == "codex" else yaml.safe_load(t.split("---")[1]) for t in hats
    ]
    assert [head[key] for head in heads] == [limit] * 6


def test_the_hook_needs_no_quoting_on_windows_and_changes_form_in_place():
    arguments = ["-P", "-m", "think_different", "hook"]
    forms = {
        "/a b/python": {"command": "'/a b/python' -P -m think_different hook"},
        r"C:\A B\python.exe": {"command": r"C:\A B\python.exe", "args": arguments},
        r"C:\O'Neil\python.exe": {"command": r"C:\O'Neil\python.exe", "args": arguments},
        r"\\nas\py\python.exe": {"command": r"\\nas\py\python.exe", "args": arguments},
        r"C:\Py3.13\python.exe": {"command": "C:/Py3.13/python.exe -P -m think_different hook"},
    }
    text = "{}"
    for python, form in forms.items():
        edit = PromptHook(Path("settings.json"), [python, *launch.MODULE])
        text = edit.add(text).text
        assert json.loads(text)["hooks"]["UserPromptSubmit"] == [
            {"hooks": [{"type": "command"} | form]}
        ]
        assert json.loads(edit.remove(text, {}).text) == {"hooks": {"UserPromptSubmit": []}}


def test_a_shared_skill_stays_until_its_last_host_goes():
    skill = Path(".agents/skills/think-different")
    install("cursor"), install("codex")
    assert install("cursor", undo=True).kept == {skill.absolute(): "shared"}
    assert (skill / "SKILL.md").exists()
    install("codex", undo=True)
    assert not skill.exists()


def test_the_installed_hook_holds_a_paradigm_for_one_session():
    theirs = {"hooks": [{"type": "command", "command": "lint"}]}
    path = write(".claude/settings.json", json.dumps({"hooks": {"UserPromptSubmit": [theirs]}}))
    install("claude")
    ours, kept = json.loads(path.read_text())["hooks"]["UserPromptSubmit"]
    assert kept == theirs

    def submit(prompt, session="one"):
        event = json.dumps({"session_id": session, "prompt": prompt, "cwd": os.fspath(Path.cwd())})
        command = shlex.split(ours["hooks"][0]["command"])
        done = subprocess.run(
            command, input=event, capture_output=True, text=True, check=True, env=with_the_script()
        )
        reply = json.loads(done.stdout or "{}")
        return reply.get("hookSpecificOutput", {}).get("additionalContext", reply)

    assert submit("/think tot")["decision"] == "block"
    assert "<thought_tree>" in submit("Which way?")
    assert submit("Which way?", "../two") == {} and submit("/compact") == {}
    assert '"mode": "run"' in submit("/think run hats buy or build?")
    submit("/think off")
    assert "has ended" in submit("And now?") and submit("And now?") == {}


@needs_pi
def test_pi_finds_the_installed_extension_and_skill():
    cli("install", "pi")
    with Server(obedient_server) as server:
        pi = Pi(server.url, extension=None, THINK_DIFFERENT_PYTHON="")
        assert pi.run("--think", "cot", "-p", "Which way?").stdout == "answer text\n"
    assert "skills/think-different/SKILL.md" in json.dumps(server.requests[0]["messages"][0])
