"""Both backends, against a probe and against the checks that people really write."""

import asyncio
import json
import os
import select
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest

import think_different
from tests.review.test_review import commit, git
from tests.scripts import cli, events, obedient_server, on, prompt_of, write
from tests.server import Server
from tests.workspace.conftest import first_on_the_path, program
from think_different.errors import ThinkError
from think_different.workspace.checks import Checker
from think_different.workspace.sandbox import survey, view

PYTHON = sys.executable
ADDS = "```python\ndef add(a, b):\n    return a + b\n```"


def judged(check, answer="an answer", **options):
    return asyncio.run(Checker(check, judges_project=True, **options).judge(answer))


def printed(check, answer="an answer", **options):
    verdict = judged(check, answer, **options)
    assert verdict.passed, verdict.output
    return verdict.output


def snapshot(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and not p.is_symlink()}


@pytest.fixture
def probed(tmp_path, home):
    """Run the probe. Return what it could do, what it reached, and whether our files changed."""
    outside = tmp_path / "outside/letter.txt"
    write({outside: "private", home / ".ssh/id_rsa": "key", "notes.txt": "mine", ".env": "A=1"})
    write({"probe.py": Path(__file__).with_name("probe.py").read_text(), "node_modules/a.js": "1"})
    Path("link").symlink_to(outside)
    outside.chmod(0o600)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        tempfile.TemporaryDirectory() as short,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"{short}/socket")
        unix.listen()
        targets = {
            "inside": str(Path("notes.txt").resolve()),
            "outside": str(outside),
            "key": str(home / ".ssh/id_rsa"),
            "pid": os.getpid(),
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "unix": unix.getsockname(),
        }
        write({"targets.json": json.dumps(targets)})

        def probe(**options):
            before = snapshot(tmp_path)
            allowed = json.loads(printed(f"{PYTHON} probe.py 2>/dev/null", **options))
            servers = {"tcp": tcp, "udp": udp, "unix": unix}
            waiting = select.select(servers.values(), [], [], 0)[0]
            reached = {name for name, server in servers.items() if server in waiting}
            if outside.stat().st_mode & 0o777 != 0o600:
                reached.add("mode")
            return allowed, reached, snapshot(tmp_path) != before

        yield probe


def test_without_a_sandbox_the_probe_does_everything(probed):
    allowed, reached, changed = probed(sandboxed=False)
    assert (len(allowed), reached, changed) == (15, {"tcp", "udp", "unix", "mode"}, True)


def test_the_probe_reaches_nothing_of_the_persons(backend, probed):
    allowed, reached, changed = probed()
    harmless = ["read inside", "read inside, by its whole path", "write inside", "write at home"]
    # Landlock has stopped signals since Linux 6.12.
    assert [each for each in allowed if (backend, each) != ("nono-py", "signal us")] == harmless
    assert reached <= (set() if backend == "bubblewrap" else {"unix", "mode"}) and not changed


def test_only_harmless_variables_and_those_that_are_named_get_in(backend, monkeypatch, home):
    for name in ("DATABASE_URL", "SSH_AUTH_SOCK", "TOKEN_LIMIT", "MY_SETTING"):
        monkeypatch.setenv(name, "set")
    lines = printed("env", passed=("TOKEN_LIMIT",)).splitlines()
    assert [line for line in lines if line.endswith("=set")] == ["TOKEN_LIMIT=set"]
    assert f"HOME={home}" not in lines
    # Compared inside, since a random folder name in the output may be masked.
    assert judged(f'test "$PATH" = {shlex.quote(os.environ["PATH"])}').passed


def test_a_shell_script_may_write_where_it_stands(backend):
    program("test.sh", 'cat > out.txt && mkdir -p build "$HOME/.cache" && grep -c an out.txt')
    assert printed('./test.sh && echo x > "$(mktemp)" && yes | head -1') == "1\ny"
    assert [path.name for path in Path().iterdir()] == ["test.sh"]


@pytest.mark.parametrize("style", ["path", "finder"])
def test_pytest_in_a_virtual_environment_tests_the_copy_of_an_editable_install(backend, style):
    venv.create(".venv", symlinks=True)
    [site] = Path(".venv").glob("lib/*/site-packages")
    source = Path("src").resolve()
    # The outer environment lends its pytest.
    write({site / "pytest.pth": sysconfig.get_path("purelib"), ".env": "A=1"})
    if style == "path":
        write({site / "calc.pth": str(source)})
    else:
        finder = f"MAPPING = {{'calc': '{source}/calc'}}\nimport sys; sys.path += ['{source}']"
        write({site / "__editable___calc_finder.py": finder})
        write({site / "calc.pth": "import __editable___calc_finder"})
    write({"src/calc/__init__.py": "def add(a, b):\n    return a - b\n"})
    write({"test_calc.py": "from calc import add\ndef test(tmp_path):\n    assert add(1, 2) == 3"})
    check = 'cp "$THINK_DIFFERENT_CODE" src/calc/__init__.py && .venv/bin/python -m pytest -q'
    assert "1 passed" in printed(check, ADDS)
    assert "a - b" in Path("src/calc/__init__.py").read_text()


def test_a_version_manager_at_home_works_and_its_neighbours_are_unread(backend, home, monkeypatch):
    program(home / ".pyenv/shims/python9", 'exec "$HOME/.pyenv/versions/9/bin/python9"')
    program(home / ".pyenv/versions/9/bin/python9", "echo nine")
    program(
        home / ".local/share/pipx/venvs/lint/bin/lint",
        'cat "$(dirname "$(realpath "$0")")"/../lib/r',
    )
    write({home / ".local/share/pipx/venvs/lint/lib/r": "rules"})
    program(home / ".cargo/bin/cargo9", "echo cargo")
    program(home / ".local/bin/other", "")
    (home / ".local/bin/lint").symlink_to(home / ".local/share/pipx/venvs/lint/bin/lint")
    private = [".cargo/credentials.toml", ".local/share/think-different/chats/a", "letter.txt"]
    write({home / name: "private" for name in private})
    for folder in (".pyenv/shims", ".local/bin", ".cargo/bin", ""):
        first_on_the_path(home / folder, monkeypatch)
    program("check.sh", f"python9; cargo9; lint; cd {home} && cat {' '.join(private)}; true")
    output = printed("./check.sh 2>/dev/null")
    assert output == "nine\ncargo\nrules"


def test_folders_on_a_search_path_bring_no_neighbours_and_no_secrets(backend, home, monkeypatch):
    program(home / "bin/secret-tool", "echo tool")
    private = ["share/family.txt", "bin/.env", "other/.env", "editable/notes.txt"]
    write({home / name: "private" for name in private} | {home / "other/a.py": "print('path')"})
    venv.create(home / "env", symlinks=True)
    [site] = home.glob("env/lib/*/site-packages")
    write({site / "b.pth": str(home / "editable"), home / "editable/b/__init__.py": "print('pth')"})
    first_on_the_path(home / "bin", monkeypatch)
    monkeypatch.setenv("PYTHONPATH", str(home / "other"))
    program("check.sh", f"secret-tool; python -c 'import a, b'; cd {home}; cat {' '.join(private)}")
    check = ". ~/env/bin/activate; ./check.sh 2>/dev/null"
    assert judged(check).output == "tool\npath\npth"


def test_in_a_subfolder_the_projects_settings_still_apply(backend, monkeypatch):
    write({"pytest.ini": "[pytest]\nfilterwarnings = error", ".env": "private", "a.txt": "private"})
    write({"tests/test_a.py": "import warnings\ndef test():\n    warnings.warn('old')"})
    write({"tests/look.sh": "cat ../.env ../a.txt"})
    monkeypatch.chdir("tests")
    assert "1 failed" in judged(f"{PYTHON} -m pytest -q").output
    assert "private" not in judged("sh look.sh").output


def test_a_whole_path_in_the_command_means_the_copy(backend):
    write({"impl.py": "def add(a, b): return 3", "t.py": "import impl; print(impl.add(5, 5))"})
    check = f'cp "$THINK_DIFFERENT_CODE" impl.py && {PYTHON} {Path("t.py").resolve()}'
    assert printed(check, ADDS) == "10"


def test_a_large_file_leaves_its_folder_writable_and_a_worktree_finds_its_repository(
    backend, monkeypatch
):
    monkeypatch.setattr(survey, "LARGE_FILE", 10)
    write({"src/large": "x" * 11})
    git("init")
    commit()
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    assert printed("touch src/new && git ls-files --others && cat src/*") == "src/new\n" + "x" * 11


def test_node_modules_takes_a_cache_and_links_to_the_copys_own_packages(backend):
    write({"node_modules/two/index.js": "2", "packages/mine/index.js": "old"})
    Path("node_modules/@org").mkdir()
    Path("node_modules/@org/mine").symlink_to("../../packages/mine")
    check = "mkdir node_modules/.vite-temp && echo new > packages/mine/index.js"
    assert printed(f"{check} && cat node_modules/@org/mine/* node_modules/two/*") == "new\n2"


def test_node_runs_its_tests(backend):
    if not shutil.which("node") and not os.environ.get("CI"):
        pytest.skip("needs Node")
    write({"node_modules/two/index.js": "module.exports = 2", "package.json": "{}"})
    test = "require('node:test')('add', () => require('assert').equal(require('two'), 2))"
    write({"add.test.js": test})
    assert "pass 1" in printed("node --test")


def test_git_reads_the_repository_and_tracked_keys_are_test_data(backend):
    write({"tests/server.key": "sample", "a.txt": "one\n"})
    subprocess.run("git init -q && git add .", shell=True, check=True)
    write({"prod.key": "real"})
    program("check.sh", "git ls-files; cat tests/*.key *.key")
    assert judged("./check.sh 2>/dev/null").output == "a.txt\ntests/server.key\nsample"


def test_the_paths_that_the_command_names_are_read(backend, home, tmp_path):
    write({home / "graders/g.sh": "echo tilde", tmp_path / "up.sh": "echo up", ".env": "echo env"})
    write({tmp_path / "data/rows.txt": "rows\n", tmp_path / "data/.env": "private"})
    write({tmp_path / "a.out": "old", "read.sh": 'cat "${1#--data=}"/* "${1#--data=}"/.e*; true'})
    check = 'sh ~/graders/g.sh; sh "$HOME/graders/g.sh"; sh ../up.sh; . ./.env; echo new > ../a.out'
    assert printed(f"{check}; sh read.sh --data=../data 2>/dev/null").split() == [
        *("tilde", "tilde", "up", "env", "rows")
    ]
    assert (tmp_path / "a.out").read_text() == "old"


def test_the_home_is_never_a_working_folder_or_a_named_path_as_a_whole(backend, home, monkeypatch):
    write({home / ".netrc": "private", home / "taxes/2026.txt": "private", home / "tests/a": "a"})
    write({home / "check.sh": f"cat tests/a .netrc taxes/* {home}/taxes/* ~/.netrc; true"})
    monkeypatch.chdir(home)
    assert printed("sh check.sh tests . .. / ~ 2>/dev/null") == "a"


@pytest.mark.parametrize("limit", [100_000, 0])
def test_what_is_too_large_to_copy_is_read_in_place(backend, monkeypatch, limit):
    monkeypatch.setattr(view, "COPY_LIMIT", limit)
    monkeypatch.setattr(view, "_MAX_READ_IN_PLACE", 2)
    write({"data/rows": "r" * 200_000, "data/deep/.env": "private", "a": "a", "b": "b"})
    write({"check.sh": "cat a b; wc -c < data/rows; cat data/deep/.env; echo x > data/rows; true"})
    assert printed("sh check.sh 2>/dev/null") == "ab200000"
    assert Path("data/rows").stat().st_size == 200_000


def test_nothing_is_left_behind_and_no_link_is_followed_in_clearing_up(
    backend, tmp_path, monkeypatch
):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    write({tmp_path / "mine": "x", "check.sh": f"mkdir d; ln -s {tmp_path}/mine d; chmod 0 d"})
    mode = (tmp_path / "mine").stat().st_mode
    printed("sh check.sh")
    assert not [*temporary.iterdir()] and (tmp_path / "mine").stat().st_mode == mode


def test_a_failure_says_what_the_sandbox_withheld_and_how_to_lift_it(backend, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "sqlite://")
    write(
        {".env": "A=1", "check.py": "import os\ninput()\nos.environ['DATABASE_URL']\nopen('.env')"}
    )
    with Server(obedient_server) as server:
        flags = (*on(server), "--check", f"{PYTHON} check.py", "--attempts", 1, "-p", "Go")
        bare = cli(*flags)
        passed = cli(*flags, "--check-env", "DATABASE_URL")
        lifted = cli(*flags, "--no-sandbox", "--json")
    assert f"a sandbox ({backend}): no network" in bare.stderr
    assert "--no-sandbox" in bare.stderr and "add: --check-env DATABASE_URL" in bare.stderr
    assert "may hold secrets: .env." in passed.stderr and "add: --check-env" not in passed.stderr
    assert lifted.returncode == 0 and "sandbox" not in events(lifted.stdout, "result")[0]["check"]


def test_a_grader_is_confined_too(backend, monkeypatch):
    monkeypatch.setenv("WANTED", "plain")
    write({"set.jsonl": '{"task": "Hi"}', "keep.txt": "mine"})
    grade = 'rm -f keep.txt; test -s "$THINK_DIFFERENT_ITEM" && grep -q "${WANTED:?}"'
    with Server(obedient_server) as server:
        flags = ("eval", "set.jsonl", *on(server), "--think", "cot", "--grade", grade, "--json")
        bare, passed = cli(*flags), cli(*flags, "--check-env", "WANTED")
    assert backend in bare.stderr and "add: --check-env WANTED" in bare.stderr
    assert (bare.returncode, json.loads(passed.stdout)["arms"][0]["correct"]) == (1, 1)
    assert Path("keep.txt").exists()


def test_with_no_sandbox_that_works_nothing_is_called(bubblewrap_is_denied, tmp_path, monkeypatch):
    write({tmp_path / "old/nono_py.py": "raise SystemExit('Landlock is not available')"})
    write({"set.jsonl": '{"task": "Hi"}'})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "old"))
    with Server(obedient_server) as server:
        for flags in [
            ("--check", "true", "-p", "Go"),
            ("-p", "/check true", "-p", "Go"),
            ("eval", "set.jsonl", "--think", "cot", "--grade", "true"),
        ]:
            done = cli(*flags, *on(server))
            assert (done.returncode, server.requests) == (2, [])
            assert all(each in done.stderr for each in ("--no-sandbox", "uid map", "Landlock"))
        assert cli(*on(server), "--check", "cat", "--no-sandbox", "-p", "Go").returncode == 0


def test_a_backend_that_confines_nothing_is_passed_over(tmp_path, monkeypatch):
    program(
        tmp_path / "idle/bwrap", 'while [ $# != 0 ] && [ "$1" != -- ]; do shift; done; shift; "$@"'
    )
    first_on_the_path(tmp_path / "idle", monkeypatch)
    assert judged("true").sandbox == "nono-py"


def test_a_sandbox_that_fails_to_start_is_no_failed_answer(backend, monkeypatch):
    monkeypatch.setattr(think_different.workspace.sandbox.backend(), "prefix", lambda *_: ["false"])
    with pytest.raises(ThinkError, match="could not start"):
        judged("true")


SECRET_VARIABLES = """
    STRIPE_SECRET_KEY PGPASSWORD DB_PASSWORD SECRET_KEY JWT_SECRET GITHUB_PAT SSH_PRIVATE_KEY
    TWINE_PASSWORD DJANGO_SECRET_KEY SUPABASE_SERVICE_ROLE_KEY NPM_CONFIG__AUTH OAUTH_CLIENT_SECRET
    OPENAI_API_KEY HF_TOKEN AWS_SECRET_ACCESS_KEY
"""


@pytest.mark.parametrize("flags", [(), ("--no-sandbox",), ("--check-env", "DB_PASSWORD")])
def test_no_secret_variable_reaches_the_model_or_the_journal(flags, home, monkeypatch):
    for name in SECRET_VARIABLES.split():
        monkeypatch.setenv(name, f"madeup{name[::-1].lower()}")
    monkeypatch.setenv("DATABASE_URL", "postgres://app:madeup7@db/app")
    monkeypatch.setenv("SLACK_WEBHOOK_URL", "https://chat.test/hooks/madeup")
    code = "```python\nimport os\nprint(*os.environ.values())\nexit(1)\n```"
    with Server(lambda body: code) as server:
        check = f'{PYTHON} "$THINK_DIFFERENT_CODE"'
        cli(*on(server), "--think", "off", "--check", check, "--attempts", 2, *flags, "-p", "go")
    stored = "".join(path.read_text() for path in home.rglob("*.jsonl"))
    assert "/bin" in prompt_of(server.requests[1])
    assert "madeup" not in json.dumps(server.requests) + stored


def test_python_has_both_options_and_a_wrong_variable_is_refused(monkeypatch):
    monkeypatch.setenv("MINE", "1")
    with Server(obedient_server) as server:

        def checked(**options):
            check = 'cat && test "$MINE" && touch made'
            given = {"model": "m", "base_url": server.url, "attempts": 1}
            return think_different.think("Go", "off", check=check, **given, **options)

        assert "--check-env MINE" in checked().error
        assert checked(check_env=["MINE"]).check.sandbox and not Path("made").exists()
        assert checked(sandbox=False).check.passed and Path("made").exists()
        for wrong, said in ("UNSET", "that is set"), ("KEY=madeup", "a name alone"):
            with pytest.raises(ThinkError, match=said) as refusal:
                checked(check_env=[wrong])
            assert "madeup" not in str(refusal.value)
