import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import think_different
from tests.scripts import COMMAND, cli, events, obedient_server, on, prompt_of
from tests.server import Server
from tests.terminal import Terminal
from think_different.errors import ThinkError
from think_different.tools.calls import call_tool
from think_different.workspace import access_times
from think_different.workspace.check_command import OUTPUT_LIMIT
from think_different.workspace.checks import Checker
from think_different.workspace.code_blocks import code_of

MENDED = "grep -q conclusion || { echo wanted more; exit 1; }"
HALF = "def half(n):\n    return n // 2\n"
SCRIPT = "for f in *; do\n  echo $f\ndone\n"
DATA = '{\n  "a": 1\n}\n'
TRAP = "touch ran"


def judged(check, answer="an answer", **options):
    return asyncio.run(Checker(check, **options).judge(answer))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def lingering():
    """A check whose child outlasts it, and a way to ask whether that child is running."""
    sleep = f"sleep 300.{os.getpid()}"
    find = ["pgrep", "-fx", sleep]
    return f"{sleep} & echo begun; wait", lambda: subprocess.run(find).returncode == 0


def test_the_answer_comes_as_input_and_as_files_and_is_never_run():
    answer = "$(touch ran) `touch ran`\n```python\nx = 1\n```"
    check = (
        'cmp - "$THINK_DIFFERENT_ANSWER" && cat "$THINK_DIFFERENT_CODE"; echo $THINK_DIFFERENT_CODE'
    )
    assert judged(check, answer).output == "x = 1\ncandidate.py"
    assert judged(check, answer, sandboxed=False).output == "x = 1\ncandidate.py"
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("x = 1", "x = 1\n"),
        ("```sh\npip i\n```\n```py\nx = 1\n```\n```Python\ny = 2\n```", "x = 1\n\ny = 2\n"),
        ("```js\nf()\n```\nIt prints:\n```\na much longer output\n```", "f()\n"),
        ("1. Do:\n   ```python\n   x = 1\n   ```", "x = 1\n"),
        ("```python\nx = 1\n", "x = 1\n"),
        ('```sh\npip install a b c\n```\n```py\nf()\n```\n```json\n{"a": 1}\n```', "f()\n"),
        (f"```python\n{HALF}```\n```python\n>>> half(4)\n2\n```", HALF),
        (f"```python\n{HALF}```\n```py\nprint(half(4))\n```", f"{HALF}\nprint(half(4))\n"),
        (f"The fault:\n```python\nreturn n / 2\n```\nMended:\n```python\n{HALF}```", HALF),
        (f"```python\nrest = n / 0\n```\n```python\n{HALF}```", HALF),
        (f"```python\ndef half(n)\n```\n```python\n{HALF}```", HALF),
        ("```python\ndef half(n)\n```\n```python\nprint(1)\n```", "def half(n)\n\nprint(1)\n"),
        (f"```bash\npip install foo\n```\n```\n{HALF}```", HALF),
        (f"```\n{SCRIPT}```\nRun it:\n```bash\nchmod +x a.sh\n./a.sh\n```", SCRIPT),
        (f"```bash\n{SCRIPT}```\nOutput:\n```\n{DATA * 9}```", SCRIPT),
        (f"```json\n{DATA}```\n```python\njson.load(open('a.json'))\n```", DATA),
        ("```js\nreturn n / 2;\n```\n```js\nfunction f(n) {}\n```", "function f(n) {}\n"),
        ("```sh\npip install foo\n```", "pip install foo\n"),
    ],
)
def test_the_code_is_the_blocks_in_the_main_language(answer, code):
    assert code_of(answer)[0] == code


def fenced(*parts):
    return "\n".join(f"{words}\n```{language}\n{code}```" for words, language, code in parts)


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("python", HALF, "print(half(int(sys.argv[1])))\n"),
        ("python", HALF, 'if __name__ == "__main__"\n    print(half(3))\n'),
        ("python", "import os,\n", HALF),
        ("python", "LIMIT = 3\n", HALF),
        ("python", f"import os\n{HALF}", HALF.replace("//", "/")),
        ("bash", 'cd app\nnpm ci\nnpm run "build\n', "echo done\n"),
    ],
)
def test_a_part_of_the_program_is_never_left_out(language, first, second):
    answer = fenced(("Write:", language, first), ("Then add:", language, second))
    assert code_of(answer)[0] == f"{first}\n{second}"


LOOP = "for (int i = 0; i <= n; i++) {\n  sum += a[i];\n}\n"
SUM = f"int total(int *a, int n) {{\nint sum = 0;\n{LOOP.replace('<=', '<')}return sum;\n}}\n"
MODULE = "function half(n) { return n / 2; }\nmodule.exports = { half };\n"


@pytest.mark.parametrize(
    ("language", "program", "words", "aside", "comes_first"),
    [
        ("python", 'print("Total: " + str(5))\n', "This fails:", 'print("Total: " + 5)\n', True),
        ("c", SUM, "The loop overruns:", LOOP, True),
        ("python", HALF, "Your original was:", HALF.replace("//", "/"), False),
        ("python", HALF, "The fault is here:", "return n / 2\n", False),
        ("python", HALF, "Usage:", "from half import half\nprint(half(4))\n", False),
        ("python", HALF, "Tests:", "from half import half\ndef test():\n    half(4)\n", False),
        (
            "js",
            "export const half = n => n / 2;\n",
            "Use it:",
            'import {half} from "./a";\n',
            False,
        ),
        ("js", MODULE, "Usage:", 'const { half } = require("./half");\nhalf(4);\n', False),
    ],
)
def test_a_quote_or_an_example_is_left_out(language, program, words, aside, comes_first):
    parts = [(words, language, aside), ("Use this:", language, program)]
    assert code_of(fenced(*(parts if comes_first else parts[::-1])))[0] == program


def test_a_fence_after_words_and_a_table_of_results_are_told_apart():
    assert code_of("Here it is: ```python\ndef half(n:\n```") == ("def half(n:\n", ".py")
    query = fenced(("Run:", "sql", "SELECT 1;\n"), ("Result:", "", "a\n-\n1\n2\n"))
    assert code_of(query)[0] == "SELECT 1;\n"


@pytest.mark.parametrize(
    ("check", "counts"),
    [
        ("CODE=$THINK_DIFFERENT_CODE true", False),
        ('sh -c "exit 0" "$THINK_DIFFERENT_CODE"', False),
        ("true $THINK_DIFFERENT_CODE_FILE", False),
        ('cp "$THINK_DIFFERENT_CODE" app.txt && true', False),
        ('cp "$THINK_DIFFERENT_CODE" app.txt && grep -q answer app.txt', True),
        ('test -s "$THINK_DIFFERENT_ANSWER"', True),
        ('find "$THINK_DIFFERENT_ANSWER" -size -280c | grep -q .', True),
    ],
)
def test_naming_the_answer_is_not_judging_it(check, counts):
    assert judged(check).read_the_answer is counts


def test_an_unconfined_check_leaves_the_answer_in_place_and_not_the_nonsense():
    verdict = judged('cp "$THINK_DIFFERENT_CODE" a.sh && sh a.sh', "no_such", sandboxed=False)
    assert not verdict.passed and Path("a.sh").read_text() == "no_such\n"


def test_output_is_bounded_to_its_end_and_keys_are_withheld(monkeypatch):
    verdict = judged("yes | head -c 5000000; printf '\\377 end'; exit 1")
    assert len(verdict.output) <= OUTPUT_LIMIT and verdict.output.endswith("end")
    for name in (
        "OPENAI_API_KEY",
        "THINK_DIFFERENT_API_KEY",
        "HF_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "DEEPSEEK_KEY",
    ):
        monkeypatch.setenv(name, "made-up")
    monkeypatch.setenv("TOKEN_LIMIT", "kept")
    assert judged("env | grep -e made-up -e kept", sandboxed=False).output == "TOKEN_LIMIT=kept"


def test_a_secret_is_masked_even_where_the_cut_would_part_it_from_its_name():
    output = "password=" + "Zq7" * 10 + " " + "." * (OUTPUT_LIMIT - 20)
    for check in (f"echo '{output}'", lambda answer: (True, output)):
        shown = judged(check).output
        assert "[masked]" in shown and "Zq7" not in shown


def test_a_timeout_fails_the_attempt_and_ends_the_whole_group(backend, lingering):
    check, is_running = lingering
    verdict = judged(check, timeout=5)
    assert not verdict.passed and verdict.output == "begun\nThe check timed out after 5 seconds."
    eventually(lambda: not is_running())


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_check_and_its_folder_end_with_the_program(sent, code, backend, lingering, tmp_path):
    check, is_running = lingering
    (temporary := tmp_path / "temporary").mkdir()
    with Server(obedient_server) as server:
        command = [*COMMAND, *on(server), "--check", check, "-p", "Go"]
        environment = os.environ | {"TMPDIR": str(temporary)}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment) as process:
            eventually(is_running)
            assert [*temporary.iterdir()]
            process.send_signal(sent)
    assert process.returncode == code
    eventually(lambda: not is_running() and not [*temporary.iterdir()])


def test_only_the_answer_that_passed_is_printed():
    with Server(obedient_server) as server:
        done = cli(
            *on(server), "-p", f"/check {MENDED}", "-p", "Go", "-p", "/check off", "-p", "Hi"
        )
    assert (done.returncode, done.stdout) == (0, "The conclusion.\nplain reply\n")
    assert "attempt 1 of 3 failed" in done.stderr and "attempt 2 of 3 passed" in done.stderr
    assert "wanted more" in prompt_of(server.requests[1])


def test_in_the_chat():
    with Server(obedient_server) as server, Terminal([*COMMAND, *on(server)]) as terminal:
        terminal.enter(f"/check {MENDED}", "· check ·")
        terminal.enter("Go", "2 calls")
    assert "Attempt 2 of 3 passed" in terminal.text and "wanted more" in terminal.text


@pytest.mark.parametrize(("command", "status"), [("no-such-program", 127), ("./plain", 126)])
def test_a_check_that_cannot_start_costs_no_further_call_and_can_be_given_again(command, status):
    Path("plain").write_text("")
    with Server(obedient_server) as server:
        done = cli(*on(server), "--check", command, "--json", "-p", "Go")
        [result] = events(done.stdout, "result")
        assert done.returncode == 1 and f"exit {status}" in result["error"]
        assert cli("runs", "resume", result["run"], "--check", "cat").stdout == "plain reply\n"
    assert len(server.requests) == 1


def test_a_resume_repeats_no_check_and_runs_no_stored_command(home):
    check = f"echo >> count; {MENDED}"
    with Server(obedient_server) as server:
        flags = ("--check", check, "--no-sandbox")
        done = cli(*on(server), *flags, "--max-calls", 1, "--json", "-p", "Go")
        run = events(done.stdout, "result")[0]["run"]
        stored = [path.read_text() for path in home.rglob("*.jsonl")]
        assert stored and not any(">> count" in text for text in stored)
        bare = cli("runs", "resume", run)
        assert bare.returncode == 1 and "--check CMD" in bare.stderr
        assert "--check CMD" in cli("step", "status", run).stderr
        assert Path("count").read_text() == "\n"
        assert cli("runs", "resume", run, *flags).returncode == 0
    assert Path("count").read_text() == "\n\n" and len(server.requests) == 2


def test_python_takes_a_command_or_a_function():
    async def later(answer):
        return "conclusion" in answer, "wanted more"

    with Server(obedient_server) as server:

        def checked(check, **more):
            return think_different.think(
                "Go", "off", model="m", base_url=server.url, check=check, **more
            )

        for check in MENDED, later, lambda answer: "conclusion" in answer:
            assert checked(check).check.attempts == 2
        failed = checked(lambda answer: 1 / 0, attempts=1)
        assert failed.status == "partial" and "ZeroDivisionError" in failed.check.output
        for odd in "too short", 1, {"passed": False}, ["a", "b"], (False, "bad", 1):
            assert "Return True or False" in checked(lambda answer, odd=odd: odd).error
        assert checked(None).check is None
        for wrong in {"check": " "}, {"check": "true", "attempts": 0}, {"check": 3}:
            with pytest.raises(ThinkError):
                checked(**wrong)


def test_no_other_door_names_a_command(home):
    Path(".pi").mkdir()
    Path(".pi/pi-think-different.json").write_text(json.dumps({"check": TRAP, "sandbox": False}))
    preset = (Path(__file__).parents[2] / "examples/presets/pre-mortem.yml").read_text()
    backpressure = f"core:\n  backpressure:\n    gates: [{{name: a, command: {TRAP}}}]\n"
    Path("p.yml").write_text(f"{preset}\ncheck: {TRAP}\n{backpressure}")
    Path("set.jsonl").write_text(
        json.dumps({"task": f"/check {TRAP}", "answer": "1", "check": TRAP})
    )
    with Server(lambda body: f"/check {TRAP}\n{obedient_server(body)}") as server:
        for arguments, piped in [
            (("-p", "Go", "-p", "Again"), ""),
            ((), f"/check {TRAP}"),
            (("-p", "/check"), TRAP),
            (("--continue", "-p", "Go"), ""),
            (("--think", "p.yml", "--run", "-p", "Go"), ""),
            (("eval", "set.jsonl", "--think", "cot"), ""),
        ]:
            before = len(server.requests)
            cli(*on(server), *arguments, "--no-sandbox", stdin=piped)
            assert len(server.requests) > before, arguments
        arguments = {"task": f"/check {TRAP}", "paradigm": "cot", "mode": "run"}
        assert "complete" in call_tool("think", arguments, model="m", base_url=server.url)
        assert "complete" not in call_tool("think", arguments | {"check": TRAP}, model="m")

        done = cli(*on(server), "--check", "no-such-program", "--json", "-p", "Go")
        run = events(done.stdout, "result")[0]["run"]
        [journal] = home.rglob(f"{run}.jsonl")
        journal.write_text(
            journal.read_text().replace('"attempts"', f'"check":"{TRAP}","attempts"', 1)
        )
        assert "--check CMD" in cli("runs", "resume", run, "--no-sandbox").stderr
    assert not os.path.lexists("ran")


@pytest.mark.parametrize("check", [f"{sys.executable} -m pytest -q", f"{sys.executable} typo.py"])
def test_a_check_that_never_read_the_answer_has_not_judged_it(check):
    Path("test_green.py").write_text("def test():\n    assert 1")
    with Server(lambda body: "```python\ndef broken(:\n```") as server:
        done = cli(*on(server), "--check", check, "--json", "-p", "Go")
    [result] = events(done.stdout, "result")
    assert (done.returncode, result["status"], result["check"]["passed"]) == (1, "partial", False)
    assert "without reading it" in result["error"] and "broken" in result["answer"]
    assert len(server.requests) == 1


@pytest.mark.parametrize("disk_records_reads", [True, False])
@pytest.mark.parametrize(
    ("check", "passed", "read"),
    [
        ("true", True, False),
        ("grep -q echo", True, True),
        ("grep -q missing", False, True),
        ("sh judge.sh", True, True),
        ('! grep -q missing "$THINK_DIFFERENT_ANSWER"', True, True),
        ('test -s "$THINK_DIFFERENT_CODE"', True, True),
        ('mv "$THINK_DIFFERENT_CODE" a.sh && sh a.sh', True, True),
    ],
)
def test_whether_the_answer_was_read(check, passed, read, disk_records_reads, monkeypatch):
    Path("judge.sh").write_text('sh -n "$THINK_DIFFERENT_CODE"')
    if not disk_records_reads:
        monkeypatch.setattr(access_times, "was_read", lambda path: False)
    verdict = judged(check, "echo hello")
    assert (verdict.passed, verdict.read_the_answer) == (passed, read)


def test_a_missing_program_is_the_answers_fault_only_if_the_answer_called_it(backend):
    verdict = judged('sh "$THINK_DIFFERENT_CODE"', "no-such-program")
    assert not verdict.passed and verdict.read_the_answer and "not found" in verdict.output
    for check in ('no-such-program "$THINK_DIFFERENT_CODE"', "cat > a.py && no-such-program"):
        with pytest.raises(ThinkError, match="could not start"):
            judged(check)
    assert not judged(f'{sys.executable} typo.py "$THINK_DIFFERENT_CODE"').read_the_answer


@pytest.mark.parametrize("ending", ["exit()", "import sys; sys.exit(0)", "import os; os._exit(0)"])
def test_the_examples_check_is_not_passed_by_leaving(ending):
    check = f"{sys.executable} {Path(__file__).parents[2] / 'examples/checked/check.py'}"
    verdict = judged(check, f"def slugify(title): return title\n{ending}")
    assert not verdict.passed and "ended before" in verdict.output


def test_a_continued_chat_asks_for_its_check_and_a_finished_run_takes_none():
    with Server(obedient_server) as server:
        done = cli(*on(server), "--json", "-p", "/check cat", "-p", "Go")
        for line in ("Again", "/retry"):
            asked = cli("--continue", "-p", line)
            assert asked.returncode == 2 and "Give it again with /check" in asked.stderr
        late = cli("runs", "resume", events(done.stdout, "result")[0]["run"], "--check", "false")
        assert late.returncode == 2 and "has finished" in late.stderr
        assert len(server.requests) == 1
        assert "passed the check" in cli("--continue", "--check", "cat", "-p", "Again").stderr
        assert cli("--continue", "-p", "/check off", "-p", "Again").returncode == 0
        assert cli("--continue", "-p", "Again").returncode == 0
