"""A workspace, from the command line and Python to a model's server and back."""

import json
from pathlib import Path

import pytest

import think_different
from tests.generated import ROOT
from tests.scripts import asked_in, calling_tools, cli, events, obedient, on, small_server, write
from tests.server import Refuse, Server
from think_different import paradigms
from think_different.runs import storage

BUG = "return sum(rows[1:])"
READ = ("read_file", {"path": "src/app.py"})


@pytest.fixture(autouse=True)
def project(home):
    write({"p/src/app.py": f"def total(rows):\n    {BUG}\n", "p/AGENTS.md": "Use tabs."})


def looker(body):
    """Read one file if it can and has not seen it, and then answer."""
    if body.get("tools") and BUG not in str(body):
        return calling_tools(READ, text="Let me look.")
    return obedient(asked_in(body))


def run(server, line, *more):
    done = cli(*line.split(), *more, "--json", *on(server))
    return next(iter(events(done.stdout, "result")), None), done


@pytest.mark.parametrize("mode", ["run", "scaffold"])
@pytest.mark.parametrize("name", [*(each.id for each in paradigms.built_in()), "off"])
def test_every_paradigm_can_look_and_its_answer_rests_on_what_was_read(name, mode):
    with Server(looker) as server:
        options = {"model": "m", "base_url": server.url, "workspace": Path("p"), "mode": mode}
        result = think_different.think("Why?", name, **options)
    assert result.status == "complete" and "Let me look" not in result.answer + result.thinking
    assert result.tool_calls[0].text == 'read_file("src/app.py")'
    assert str(server.requests[-1]).count(f"2:     {BUG}") == 1
    assert all("Use tabs." in asked_in(body) for body in server.requests)


@pytest.mark.parametrize(
    "line",
    [
        "council run Go --run c",
        f"preset run {ROOT}/examples/presets/pre-mortem.yml Go --max-calls 8",
        "debate Go",
        "compare Go --think cot+run",
        "--think hats --intensity deep --run -p Go",
    ],
)
def test_every_command_that_runs_a_model_can_look(line):
    with Server(looker) as server:
        done = cli(*line.split(), "--workspace", "p", *on(server))
    assert BUG in str(server.requests[-1]) and f"Workspace: {Path('p').resolve()}" in done.stderr


def test_a_call_is_shown_before_the_answer_and_its_result_goes_back_as_a_tool_message():
    with Server(looker) as server:
        done = cli("--workspace", "p", "-p", "Why?", *on(server))
    assert done.stdout == "plain reply\n" and '→ reply: read_file("src/app.py")' in done.stderr
    assert "tool calls: 1" in done.stderr
    _, call, result = server.requests[1]["messages"]
    assert (call["content"], call["tool_calls"][0]["id"]) == ("Let me look.", "call_0")
    assert result == {
        "role": "tool",
        "tool_call_id": "call_0",
        "content": f"src/app.py\n1: def total(rows):\n2:     {BUG}",
    }
    assert '→ reply: read_file("src/app.py")' in cli("runs", "show", "last").stdout


def test_blind_steps_share_no_words_and_later_ones_share_a_prefix():
    def script(body):
        step = asked_in(body).rpartition("Your part:")[2]
        side = "pro" if "Argue for" in step else "con" if "Argue against" in step else ""
        if side and body["messages"][-1]["role"] != "tool":
            search = ("search", {"pattern": f"rows|{side}-pattern"})
            return calling_tools(
                search, ("read_file", {"path": f"{side}-path"}), text=f"{side}-aside"
            )
        return obedient(asked_in(body))

    with Server(script) as server:
        run(server, "--workspace p --think debate --run --concurrency 1 -p Why?")
    sent = [*map(json.dumps, server.requests)]
    assert not any("pro-" in body and "con-" in body for body in sent)
    rebuttal, judge = map(asked_in, server.requests[-2:])
    assert not any(word in rebuttal + judge for word in ("pro-", "con-"))
    shared = rebuttal[: rebuttal.index(BUG) + len(BUG)]
    assert judge.startswith(shared) and judge.count(BUG) == 1


@pytest.mark.parametrize("calls", [1, 2, 3])
def test_a_tool_call_spends_the_budget_and_a_resume_repeats_nothing(calls):
    with Server(looker) as server:
        stopped, done = run(
            server, f"--workspace p --think hypothesis --run --max-calls {calls} -p Why?"
        )
        usage = stopped["usage"]
        assert usage["calls"] + usage.get("tool_calls", 0) == calls
        assert "--workspace DIR" in events(done.stdout, "error")[0]["text"]
        if calls > 1:
            write({"p/src/app.py": "changed since"})
        refused, _ = run(server, "runs resume last")
        assert "Give --workspace again" in refused["error"]
        result, _ = run(server, "runs resume last --workspace p")
    assert (result["status"], result["usage"]["tool_calls"]) == ("complete", 1)
    assert len(server.requests) == 4 and BUG in asked_in(server.requests[-1])


def test_a_fork_replays_what_was_read_and_a_journal_names_no_folder():
    with Server(looker) as server:
        run(server, "--workspace p --think hypothesis --run -p Why?")
        assert str(Path("p").resolve()) not in storage.newest_first("runs")[0].read_text()
        write({"p/src/app.py": "changed since"})
        result, _ = run(server, "runs fork last --at conclude")
        assert (result["usage"]["calls"], "tool_calls" in result["usage"]) == (1, False)
        assert BUG in asked_in(server.requests[-1])
        server.script = lambda body: (
            looker(body) if "changed since" not in str(body) else obedient(asked_in(body))
        )
        result, _ = run(server, "runs fork last --at hypotheses --workspace p")
    assert result["status"] == "complete" and BUG not in str(server.requests[-1])


@pytest.mark.parametrize(("is_stuck", "requests"), [(True, 3), (False, 21)])
def test_a_model_that_never_stops_looking_is_made_to_answer(is_stuck, requests):
    def script(body):
        pattern = "rows" if is_stuck else f"rows|{len(body['messages'])}"
        return calling_tools(("search", {"pattern": pattern})) if body.get("tools") else "Done."

    with Server(script) as server:
        result, _ = run(server, "--workspace p -p Why?")
    assert (result["answer"], len(server.requests)) == ("Done.", requests)
    [last] = server.requests[-1]["messages"]
    assert BUG in last["content"] and "can make no more" in last["content"]


@pytest.mark.parametrize("rounds", [2, 3, 99])
def test_looking_leaves_enough_of_the_default_budget_for_the_answer(rounds):
    def script(body):
        if len(body["messages"]) > rounds * 13:
            return obedient(asked_in(body))
        calls = [("search", {"pattern": f"{len(body['messages'])}{n}"}) for n in range(12)]
        return calling_tools(*calls) if body.get("tools") else obedient(asked_in(body))

    with Server(script) as server:
        result, done = run(server, "--workspace p --think hats --run -p Why?")
    assert result["status"] == "complete" and "go on without tools" in done.stdout
    assert "at most 10 at once" in result["tool_calls"][11]["error"]


@pytest.mark.parametrize("window", [[], ["--context-window", "8000"]])
def test_reads_that_outgrow_the_context_are_left_out_oldest_first(window):
    write({f"p/{n}.txt": f"file-{n} has these words\n" * 200 for n in range(9)})

    def script(body):
        calls = [("read_file", {"path": f"{n}.txt"}) for n in range(9)]
        is_first = body.get("tools") and "has these" not in str(body)
        return calling_tools(*calls) if is_first else obedient(asked_in(body))

    with Server(small_server(8000, script)) as server:
        result, done = run(server, "--workspace p --think hypothesis --run -p Why?", *window)
    assert result["status"] == "complete" and "the oldest of it is left out" in done.stdout
    assert "file-8" in str(server.requests[-1]) and "file-0" not in str(server.requests[-1])


@pytest.mark.parametrize("mode", ["--run", "--scaffold"])
def test_the_gate_shows_where_each_quote_stands(mode):
    quotes = (
        f"[Cause_A] Observed: `{BUG}` (src/app.py:2) | Status: supported\n"
        "[Cause_B] Observed: `def total` (src/app.py:9) Observed: `rows[2:]` | Status: eliminated"
    )

    def script(body):
        if BUG not in str(body) or "Try to rule out each" not in asked_in(body):
            return looker(body)
        whole = f"<validation_process>{quotes}</validation_process><answer>This.</answer>"
        return quotes if mode == "--run" else whole

    with Server(script) as server:
        result, _ = run(server, f"--workspace p --think hypothesis {mode} -p Why?")
    assert (
        f"Quotes checked: src/app.py:2 “{BUG}”. Not where it was cited: “def total” (cited "
        "src/app.py:9, found at src/app.py:1). Quoted, but in no file or tool output: “rows[2:]”."
    ) in result["thinking"]
    assert ("Reasoned, not observed: Cause_B" in result["thinking"]) == (mode == "--run")
    assert result["answer"] in ("This.", "The conclusion.")


@pytest.mark.parametrize(
    "refusal",
    [
        Refuse(400, "library/gemma3 does not support tools"),
        Refuse(400, '"auto" tool choice requires --enable-auto-tool-choice to be set'),
        Refuse(404, "No endpoints found that support tool use."),
        Refuse(400, "Function calling is not enabled for this model"),
    ],
)
def test_a_server_that_has_no_tools_is_named(refusal):
    with Server(lambda body: refusal) as server:
        result, _ = run(server, "--workspace p -p Why?")
    assert f"scripted at {server.url} cannot call tools" in result["error"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("--workspace p --model local -p Go", "local cannot call tools"),
        ("--workspace p/AGENTS.md --model openai:gpt-5 -p Go", "must be a folder"),
        (
            "--workspace p --model openai:gpt-5 --think cot --seat reason=local -p Go",
            "local cannot",
        ),
        ("--workspace p mcp", "--workspace needs --model"),
        ("--workspace p mcp --model local", "local cannot call tools"),
        ("--workspace p step start --task Go", "does not apply"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_stored(line, says):
    done = cli(*line.split())
    assert done.returncode == 2 and says in done.stderr and not storage.newest_first("runs")


def test_only_the_person_names_the_folder(home):
    write({".pi/pi-think-different.json": '{"workspace": "p"}'})
    with Server(looker) as server:
        cli(*on(server), stdin="/workspace p")
        think_different.Session("off", model="m", base_url=server.url).ask("/workspace p")
        assert not any(body.get("tools") for body in server.requests)
        server.requests.clear()
        lines = ("/workspace p", "/new", "One", "/workspace off", "Two", "/workspace nowhere")
        done = cli(*on(server), *(word for line in lines for word in ("-p", line)))
    assert [bool(body.get("tools")) for body in server.requests] == [True, True, False]
    assert "No workspace." in done.stderr and "nowhere is none" in done.stderr


def test_a_continued_chat_says_that_its_workspace_is_gone():
    with Server(looker) as server:
        cli("--workspace", "p", "-p", "One", *on(server))
        assert "This chat had a workspace" in cli("-c", "-p", "Two").stderr
    assert "tools" not in server.requests[-1]


@pytest.mark.parametrize("window", [[], ["--context-window", "4000"]])
def test_a_read_that_is_too_long_is_cut_and_costs_neither_the_tools_nor_the_history(window):
    write({"p/wide.txt": f"{'w' * 100}\n" * 200})

    def script(body):
        is_due = "Why?" in asked_in(body) and body["messages"][-1]["role"] == "user"
        return calling_tools(("read_file", {"path": "wide.txt"})) if is_due else "Fine."

    with Server(small_server(4000, script)) as server:
        result, _ = run(server, "--workspace p -p Kim -p Why?", *window)
    last = server.requests[-1]
    assert result["status"] == "complete" and last["tools"] and len(last["messages"]) == 5
    assert "\n20: www" in (read := last["messages"][-1]["content"]) and "lack of room" in read
