"""Inputs that do not fit the model: cut, read side by side, and merged."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import think_different
from tests import server as server_module
from tests.scripts import cli, events, obedient, on, prompt_of, small_server, write
from tests.server import Refuse, Say, Server
from think_different import paradigms
from think_different.harness.attachments import Attachment
from think_different.harness.parts import split
from think_different.runs import storage
from think_different.text import size_of


def diff_of(files, hunks, lines=30):
    return "".join(
        f"diff --git a/f{f}.py b/f{f}.py\n--- a/f{f}.py\n+++ b/f{f}.py\n"
        + "".join(
            f"@@ -{h * 100},0 +{h * 100},{lines} @@\n"
            + "".join(f"+value_{f}_{h}_{n} = compute(argument, {n})\n" for n in range(lines))
            for h in range(1, hunks + 1)
        )
        for f in range(files)
    )


DIFF = diff_of(54, 4)  # about 64,000 tokens
VALUES = set(re.findall(r"value_\w+", DIFF))


def accepted(server, tokens=32_000):
    return [b for b in server.requests if len(json.dumps(b["messages"])) <= tokens * 3.3]


def result_of(done):
    return events(done.stdout, "result")[-1]


@given(
    st.lists(st.text("ab 字\n|", max_size=40).map(lambda text: text * 150), min_size=1, max_size=4),
    st.integers(2000, 9000),
)
def test_parts_fit_and_lose_nothing(texts, room):
    files = [Attachment(f"f{n}", text.replace("|", "c")) for n, text in enumerate(texts)]
    _, parts = split("Why?", files, room)
    assert all(sum(size_of(piece.shown) for piece in part.pieces) <= room for part in parts)
    joined = "".join(piece.text for part in parts for piece in part.pieces)
    assert joined.replace("\n", "") == "".join(file.text for file in files).replace("\n", "")


def test_a_diff_is_cut_at_files_then_at_hunks_and_each_piece_names_its_file():
    def pieces(diff, room):
        task, parts = split(f"Review this.\n\n{diff}\nBe brief.", [], room)
        assert task.startswith("Review this.") and task.endswith("Be brief.") and "+" not in task
        return [piece.text for part in parts for piece in part.pieces if "value_" in piece.text]

    assert [text.count("@@ -") for text in pieces(diff_of(5, 3), 9000)] == [3] * 5
    for text in pieces(diff_of(2, 9), 4000):
        assert re.match(r"diff --git .*\n--- .*\n\+\+\+ b/f\d.py\n@@ -", text)
        assert text.count("+value_") == 30 * text.count("@@ -")
    _, second, *_ = pieces(diff_of(1, 1, lines=400), 4000)
    line = int(re.search(r"value_0_1_(\d+)", second)[1]) + 100
    assert f"+++ b/f0.py\n@@ the hunk goes on, at line {line} " in second


def test_a_document_is_cut_at_pages_and_a_table_keeps_its_header():
    pages = "\n\n".join(f"[Page {n}]\n" + "Some words.\n\n" * 100 for n in range(1, 8))
    _, parts = split("Why?", [Attachment("a.pdf", pages)], 3000)
    assert [part.contents for part in parts[:2]] == [
        ["a.pdf, Page 1 to Page 2"],
        ["a.pdf, Page 3 to Page 4"],
    ]
    _, parts = split("Why?", [Attachment("a.xlsx", "[Sheet May]\n" + "| 1 |\n" * 900)], 3000)
    assert parts[1].contents[0].startswith("a.xlsx, Sheet May, lines ")
    for name, top, row in [
        ("a.csv", "id,sum\n", "1,2\n"),
        ("a.xlsx", "| id |\n| - |\n", "| 1 |\n"),
    ]:
        _, parts = split("Why?", [Attachment(name, top + row * 2000)], 3000)
        assert parts[1:] and all(part.pieces[0].text.startswith(top) for part in parts)


@pytest.mark.parametrize("mode", ["run", "scaffold"])
@pytest.mark.parametrize("name", [*(each.id for each in paradigms.built_in()), "off"])
def test_every_paradigm_reads_all_of_an_input_that_does_not_fit(name, mode):
    with Server(small_server(32_000)) as server:
        options = {"model": "m", "base_url": server.url, "mode": mode}
        result = think_different.think(f"Review\n\n{DIFF}", name, **options)
    assert result.status == "complete" and (name == "off" or not result.markers.missing)
    assert "read in 4 parts" in result.note and result.task.endswith(DIFF)
    assert set(re.findall(r"value_\w+", str(accepted(server)))) == VALUES
    assert "Review\n\n" in prompt_of(server.requests[-1])


def test_the_size_and_the_calls_are_said_first_and_the_parts_run_side_by_side():
    script = small_server(32_000, lambda body: Say(["\n", obedient(prompt_of(body))], pause=0.2))
    with Server(script) as server:
        line = "--think tot --run --context-window 32000 --json -p Review"
        done = cli(*line.split(), *on(server), stdin=DIFF)
    assert re.search(
        r"about 6\d,\d00 tokens.* 4 parts, in about 7 calls", events(done.stdout)[0]["text"]
    )
    assert len(server.requests) == 7 and server.peak == 4


def test_a_refusal_with_no_size_asks_the_list_of_models_and_else_tries_smaller(monkeypatch):
    script = small_server(8000, says="context_length_exceeded")
    with Server(script) as server:
        assert cli("-p", "Review", *on(server), stdin=DIFF).returncode == 0
        assert set(re.findall(r"value_\w+", str(accepted(server, 8000)))) == VALUES

        def listing(handler):
            data = {"data": [{"id": "scripted", "max_model_len": 8000}]}
            handler.wfile.write(handler._start_json(200, data, {}))

        monkeypatch.setattr(server_module._Handler, "do_GET", listing)
        server.requests.clear()
        assert cli("-p", "Review", *on(server), stdin=DIFF).returncode == 0
    assert len(server.requests) - len(accepted(server, 8000)) == 1


def test_notes_that_do_not_fit_are_merged():
    def script(body):
        return "A long note. " * 300 if "Read all of it" in prompt_of(body) else "Short."

    with Server(small_server(8000, script)) as server:
        result = result_of(cli("--json", "-p", "Review", *on(server), stdin=DIFF))
    assert result["status"] == "complete" and "part.merge.1.2" in str(result["steps"])


@pytest.mark.parametrize("failure", [Refuse(400, "no"), Say("", finish="content_filter"), Say("")])
def test_a_part_that_was_not_read_is_named_and_a_resume_reads_only_the_rest(failure):
    def script(body):
        return failure if "value_53_1_1 " in prompt_of(body) else obedient(prompt_of(body))

    with Server(small_server(32_000, script)) as server:
        line = "--think hats --run --concurrency 1 --json -p Review"
        result = result_of(cli(*line.split(), *on(server), stdin=DIFF))
        assert result["status"] == "partial" and result["error"].count("Unread, part") == 1
        assert "the diff of f53.py" in result["error"] and "f0.py" not in result["error"]
        if isinstance(failure, Refuse):
            server.script, server.requests[:] = small_server(32_000), []
            assert cli("runs", "resume", "last").returncode == 0 and len(server.requests) == 7
            assert cli("runs", "fork", "last", "--at", "blue").returncode == 0
            assert len(server.requests) == 8


def test_a_budget_that_is_too_small_is_said_first_and_names_what_is_unread():
    with Server(small_server(32_000)) as server:
        line = "--context-window 32000 --max-calls 2 --json -p Review"
        done = cli(*line.split(), *on(server), stdin=DIFF)
    assert "more than the budget of 2" in events(done.stdout)[1]["text"]
    assert re.findall(r"Unread, part (\d)", result_of(done)["error"]) == ["3", "4"]


def test_an_overflow_that_parts_cannot_mend_advises_no_resume():
    with Server(small_server(100)) as server:
        done = cli("--think", "angles", "--run", "-p", "Review", *on(server), stdin=DIFF)
    assert (
        done.returncode == 1
        and "larger context" in done.stderr
        and "runs resume" not in done.stderr
    )


@pytest.mark.parametrize("window", [32_000, 900_000])
@pytest.mark.parametrize("is_piped", [True, False])
def test_the_journal_keeps_an_input_once(window, is_piped):
    write({"big.diff": DIFF})
    task, files = (DIFF, []) if is_piped else ("Review", ["big.diff"])
    with Server(small_server(window)) as server:
        options = {"model": "m", "base_url": server.url, "mode": "run", "files": files}
        think_different.think(task, "angles", **options)
    assert storage.newest_first("runs")[0].read_text().count("value_7_2_3 ") == 1
    assert json.loads(cli("runs", "show", "last", "--json").stdout)["task"] == task


def test_a_chat_goes_on_after_a_large_turn_and_keeps_its_earlier_turns():
    write({"big.diff": DIFF})
    with Server(small_server(32_000)) as server:
        done = cli("-p", "I am Kim.", "-p", "Review @big.diff", "-p", "And?", *on(server))
    assert done.returncode == 0 and "Oldest turns" not in done.stderr
    assert "only the notes on it" in done.stderr
    sent = [message["content"] for message in server.requests[-1]["messages"]]
    assert sent[::4] == ["I am Kim.", "And?"] and sent[2].endswith("Review @big.diff")
    assert "these are the notes" in sent[2] and "value_" not in sent[2]


def git(*arguments):
    who = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    return subprocess.run(["git", *who, *arguments], check=True, capture_output=True, text=True)


@pytest.mark.parametrize("window", [8000, 900_000])
@pytest.mark.parametrize("scope", ["--git-diff", "--diff=change.diff"])
def test_a_review_shows_its_model_every_files_diff(window, scope):
    def source(n, word):
        return "".join(f"{word}_{n}_{line} = {line}\n" for line in range(60))

    write({f"m{n}.py": source(n, "old") for n in range(39)})
    write(
        {"gone.py": "was_here = 1\n", "notes.md": "before\n", ".env": "A=1\n", "c.ini": "a = 1\n"}
    )
    git("init")
    git("add", "-A")
    git("commit", "-m", "first")
    write({f"m{n}.py": source(n, "new") for n in range(39)})
    write({"notes.md": "after\n", ".env": "A=made-up\n", "c.ini": "password = made-up-word\n"})
    Path("gone.py").unlink()
    write({"../change.diff": git("diff").stdout})
    with Server(small_server(window)) as server:
        done = cli("review", scope.replace("=", "=../"), "--json", *on(server))
    result, sent = json.loads(done.stdout)["result"], str(accepted(server, window))
    assert result["status"] == "complete" and "may hold secrets: .env." in result["answer"]
    assert all(f"-old_{n}_59 =" in sent and f"+new_{n}_59 =" in sent for n in range(39))
    assert "-was_here" in sent and "+after" in sent and "+password = [masked]" in sent
    assert "made-up" not in str(server.requests)


def test_a_review_names_the_files_past_its_limit():
    write({f"m{n}.py": f'text = "{"word " * 190_000}"\n' for n in range(3)})
    with Server(small_server(900_000)) as server:
        result = json.loads(cli("review", ".", "--quick", "--json", *on(server)).stdout)["result"]
    assert result["status"] == "partial" and result["error"].endswith("2 MB: m2.py.")


@pytest.mark.parametrize("scope", ["--git-diff", "--diff=../change.diff"])
def test_a_review_masks_a_secret_that_is_known_only_from_outside_its_hunk(scope):
    rows = "name,password\n" + "".join(f"user{n},word-{n}-made-up\n" for n in range(30))
    write({"a.py": "x = 1\n", "users.csv": rows})
    git("init")
    git("add", "-A")
    git("commit", "-m", "first")
    write({"a.py": "x = 2\n", "users.csv": rows.replace("word-25", "other")})
    write({"../change.diff": git("diff").stdout})
    with Server(small_server(900_000)) as server:
        cli("review", scope, *on(server))
    assert "+user25,[masked]" in str(server.requests) and "made-up" not in str(server.requests)


def test_a_fork_that_cuts_smaller_reuses_no_reply_to_an_old_part():
    def script(body):
        prompt = prompt_of(body)
        files = set(re.findall(r"b/(f\d+)\.py", prompt))
        return " ".join(files) if "Read all of it" in prompt else obedient(prompt)

    with Server(script) as server:
        cli(
            *["--think", "cot", "--run", "--context-window", "32000", "-p", "Go"],
            *on(server),
            stdin=DIFF,
        )
        assert (
            cli(*["runs", "fork", "last", "--at", "part.2", "--context-window", "16000"]).returncode
            == 0
        )
    assert len(set(re.findall(r"\bf\d+(?=\s)", prompt_of(server.requests[-1])))) == 54


def test_the_reviewers_of_a_part_can_look_in_the_workspace():
    with Server(small_server(32_000)) as server:
        cli(
            *["--think", "angles", "--run", "--workspace", ".", "-p", "Review"],
            *on(server),
            stdin=DIFF,
        )
    assert [bool(body.get("tools")) for body in accepted(server)] == [True] * 16 + [False]


@pytest.mark.parametrize("window", [8000, 900_000])
@pytest.mark.parametrize(
    ("head", "place"),
    [
        ("", "the input:3000"),
        ('--- /dev/null\n+++ "b/\\346\\226\\207.py"\n@@ -0,0 +1,4000 @@\n', "文.py:3000"),
    ],
)
def test_a_finding_in_piped_text_has_the_line_that_it_has_in_its_file(head, place, window):
    def script(body):
        prompt = prompt_of(body)
        if "[System_1] the problem" in prompt and "line_3000 " in prompt:
            return "[System_1] Observed: `line_3000 = 1` | Severity: high"
        return "No findings." if "Review the work" in prompt else obedient(prompt)

    piped = head + "".join(f"+line_{n} = 1\n" for n in range(1, 4001))
    with Server(small_server(window, script)) as server:
        done = cli("--think", "angles", "--run", "-p", "Review", *on(server), stdin=piped)
    assert f"(high, {place})" in done.stdout
