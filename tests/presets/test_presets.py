import json
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.scripts import cli, events, on, play, prompt_of, turn
from tests.server import Server
from think_different.errors import UsageError
from think_different.paradigms import catalog
from think_different.presets import check, patterns, reading
from think_different.presets import events as tags
from think_different.runs import runner
from think_different.runs.runner import steps
from think_different.session import completion
from think_different.session.state import State, advance
from think_different.settings.loading import load_settings
from think_different.tools import think

EXAMPLES = sorted((ROOT / "examples/presets").glob("*.yml"))
GOOD = """\
# a draft and its review
event_loop:
  starting_event: work.start
  max_iterations: 9
hats:
  author:
    name: Author
    description: Writes
    triggers: [work.start, review.rejected]
    publishes: [draft.ready]
    instructions: "You are the author. 1. Follow the steps. Don't stall. <event topic=x>"
  reviewer:
    name: Reviewer
    description: Reviews
    triggers: [draft.ready]
    publishes: [review.rejected, LOOP_COMPLETE]
    default_publishes: review.rejected
    instructions: "You are the reviewer. Steps: read. Never rewrite. <event topic=x>"
"""
SILENT = {f"reviewer.{n}{again}": "Hm." for n in range(1, 9) for again in ("", ".repair")}
DONE = '<event topic="LOOP_COMPLETE"></event>'


def saved(text=GOOD, name="duo", folder="presets"):
    path = Path(folder, f"{name}.yml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def tag(topic, payload=""):
    return f'<event topic="{topic}">{payload}</event>'


def test_a_rejection_goes_back_to_the_author_with_the_reviewers_payload():
    saved()
    played = play(
        "duo",
        {
            "author.1": "First draft." + tag("draft.ready"),
            "reviewer.1": "Hm." + tag("review.rejected", "The total is off by 7."),
            "author.2": "Second draft, with the right total." + tag("draft.ready"),
            "reviewer.2": "Good.\nLOOP_COMPLETE",
        },
    )
    assert list(played.prompts) == ["author.1", "reviewer.1", "author.2", "reviewer.2"]
    assert "from Reviewer:\nThe total is off by 7." in played.prompts["author.2"]
    assert "replaces `ralph emit`" in played.prompts["author.1"]
    assert "review.rejected → Author" in played.gate("reviewer.1")
    result = played.result
    assert (result.status, result.answer) == ("complete", "Second draft, with the right total.")
    assert (result.paradigm, result.markers.status) == ("duo", "complete")


def test_work_that_was_handed_over_in_a_payload_is_delivered():
    saved()
    letter = "Dear Bob, the total is 12."
    replies = {"author.1": "Here it is." + tag("draft.ready", letter), "reviewer.1": DONE}
    assert letter in play("duo", replies).result.answer
    assert cli("preset", "check", "duo", "gone.yml").stdout.startswith(str(Path.cwd() / "presets"))


def test_a_loop_that_never_ends_is_partial_and_keeps_the_latest_work():
    saved()
    result = play("duo", SILENT | {"author.5": "The fifth draft."}).result
    assert (result.status, result.usage.calls) == ("partial", 9)
    assert "max_iterations of 9" in result.error and result.answer.endswith("The fifth draft.")


def test_an_exhausted_hat_stops_the_run_unless_another_takes_over():
    limited = GOOD.replace("name: Author", "name: Author\n    max_activations: 1")
    saved(limited)
    result = play("duo", SILENT).result
    assert (result.status, result.usage.calls) == ("partial", 2)
    saved(limited + "  judge: {triggers: ['*.exhausted'], publishes: [LOOP_COMPLETE]}\n")
    assert (
        play("duo", SILENT | {"judge.1": tag("LOOP_COMPLETE", "x" * 200)}).result.answer
        == "x" * 200
    )


def test_the_promise_waits_for_required_events():
    saved(GOOD.replace("max_iterations: 9", "required_events: [review.rejected]"))
    replies = {"reviewer.1": DONE, "reviewer.2": tag("review.rejected"), "reviewer.3": DONE}
    played = play("duo", replies)
    assert "refused before: review.rejected" in played.gate("reviewer.1")
    assert (played.result.status, list(played.prompts)[-1]) == ("complete", "reviewer.3")


def test_silence_is_never_an_approval():
    saved(GOOD.replace("default_publishes: review.rejected", "default_publishes: LOOP_COMPLETE"))
    result = play("duo", SILENT).result
    assert result.status == "partial" and "stalled" in result.error


def test_wildcards_and_waves():
    saved(
        "hats:\n"
        "  lead: {triggers: [task.start], publishes: [a.go]}\n"
        "  worker: {triggers: ['*.go'], publishes: [part.done], concurrency: 3}\n"
        "  rest: {triggers: ['*'], publishes: [LOOP_COMPLETE]}\n"
    )
    played = play("duo", {"lead.1": tag("a.go", "north") + tag("b.go", "south"), "rest.1": DONE})
    assert (list(played.prompts), played.waves) == (["lead.1", "worker.1", "worker.2", "rest.1"], 3)
    assert "b.go" not in played.prompts["worker.1"]


def test_an_unclaimed_event_goes_to_the_coordinator():
    saved("hats:\n  builder: {triggers: [build.task], publishes: [build.done]}\n")
    replies = {"coordinator.1": tag("build.task", "Go."), "coordinator.2": "Built.\n" + DONE}
    played = play("duo", replies)
    assert list(played.prompts) == ["coordinator.1", "builder.1", "coordinator.2"]
    assert played.result.status == "complete"


def test_scope_is_enforced_only_on_request():
    saved()
    assert play("duo", {"author.1": "Mine." + DONE}).result.usage.calls == 1
    saved(GOOD.replace("max_iterations: 9", "enforce_hat_scope: true"))
    assert "author.scope_violation" in play("duo", {"author.1": DONE}).gate("author.1")


@pytest.mark.parametrize(
    ("reply", "topics"),
    [
        ("I will say LOOP_COMPLETE later.", []),
        (tag("a.b", "x\nLOOP_COMPLETE\n"), ["a.b"]),
        ('<event topic="a.b">never closed', []),
        ('<event topic="a.b">never closed' + tag("c.d"), ["c.d"]),
        ("<event target='x' topic='a.b'>x</event>\n**LOOP_COMPLETE**\n", ["a.b", "LOOP_COMPLETE"]),
        ('run `ralph emit "a.b"`', []),
        ('<event topic="a.b"/>', ["a.b"]),
    ],
)
def test_what_counts_as_an_event(reply, topics):
    assert [each.topic for each in tags.read(reply, "LOOP_COMPLETE").events] == topics


def test_a_run_resumes_after_its_file_has_gone():
    path = saved("cli: {backend: custom, command: touch ran}\n" + GOOD)
    run = steps.start(turn(str(path.absolute()))).run
    path.unlink()
    steps.reply(run, "author.1", "Draft.")
    result = steps.reply(run, "reviewer.1", DONE).result
    assert (result.status, result.paradigm) == ("complete", "duo")
    assert "not acted on: cli." in result.note and not Path("ran").exists()


def test_a_preset_is_named_like_any_paradigm():
    saved("cli: {backend: claude}\n" + GOOD, "tree-talk")
    saved("hats: [", "broken")
    saved(GOOD, "hats")
    settings = load_settings()
    listed = advance(State(settings), "/think list").notice.en
    assert "tree-talk · preset" in listed and "broken.yml, line" in listed
    assert "'hats' is a built-in name" in listed and not catalog.get("hats").source
    assert "tree-talk" in [each.word for each in completion.complete("tr")]
    assert "tree-talk" in think.definition().parameters["properties"]["paradigm"]["enum"]
    first = advance(State(settings), "/think Tree_Talk why?")
    assert (first.turn.paradigm.id, first.turn.task) == ("tree-talk", "why?")
    assert "not acted on: cli" in first.notice.en
    assert advance(first.state, "and?").notice is None
    assert advance(State(settings), "/think broken").refused
    contract = runner.start(turn("tree-talk", mode="scaffold", store=False)).header.contract
    assert contract.index("<author>") < contract.index("<reviewer>") < contract.index("<answer>")


def test_a_repository_neither_starts_a_preset_nor_replaces_the_users(home):
    saved()
    saved(GOOD.replace("a draft and its review", "mine"), folder=home / ".pi/agent/presets")
    assert catalog.get("duo").suits.en == "mine"
    Path(".pi").mkdir()
    for name in ("duo", "presets/duo.yml"):
        Path(".pi/pi-think-different.json").write_text(json.dumps({"startup": name}))
        settings = load_settings()
        assert (
            settings.options.paradigm == "off"
            and "may not name a preset" in settings.warnings[0].en
        )


@pytest.mark.parametrize(
    ("old", "new", "level", "line", "said"),
    [
        ("triggers: [draft.ready", "triggers: ['*.rejected', draft.ready", "error", 15, "two hats"),
        ("[work.start, ", "[work.start, task.resume, ", "error", 9, "reserved"),
        ("    name: Author\n", "", "error", 6, "no name"),
        ("    default_publishes: review.rejected\n", "", "error", 16, "no default_publishes"),
        ("default_publishes: review.rejected", "default_publishes: a.b", "error", 17, "not among"),
        (", LOOP_COMPLETE", "", "error", 2, "No path to completion"),
        ("max_iterations: 9", "required_events: [a.b]", "error", 4, "never published"),
        ("name: Author", "name: Author\n    subscriptions: []", "error", 8, "Write triggers"),
        (", LOOP_COMPLETE", ", a.b, LOOP_COMPLETE", "warning", 16, "No hat handles a.b"),
        ("hats:", "hats:\n  idle: {triggers: [a.b]}", "warning", 6, "never reached"),
        ("draft.ready", "DraftReady", "warning", 10, "noun.verb"),
        (" Don't stall.", "", "warning", 11, "lack: don'ts"),
    ],
)  # fmt: skip
def test_check_finds(old, new, level, line, said):
    assert check.problems(reading.read(GOOD)) == []
    found = check.problems(reading.read(GOOD.replace(old, new)))
    assert [
        p for p in found if (p.level, p.line) == (level, line) and said in f"{p.message} {p.remedy}"
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hats:\n\t- a", "line 2: This is not valid YAML"),
        (GOOD + "  author: {}\n", "line 19: Duplicate key 'author', first on line 6"),
        (BOMB, "aliases expanded"),
        ("a: &a [*a]", "contains itself"),
        ("a: &a x\nb: &a [*a]", "YAML"),
        ("a: " + "[" * 500_000, "nest"),
        ("hats: !!python/object/apply:os.system [id]", "plain data"),
        ("#" * 2**20 + "x", "1 MB"),
        ("hats:\n" + "".join(f"  h{n}: {{}}\n" for n in range(101)), "limit of 100"),
        ("hats: {a: {triggers: {b: c}}}", "Write triggers as text"),
        ("a: \0", "is not text"),
        ("a: \x07", "control character"),
        ("", "no hats"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused_with_their_cause(text, said):
    with pytest.raises(UsageError, match=said):
        catalog.get(str(saved(text)))


def test_a_file_as_windows_saves_it_reads_the_same():
    saved()
    clean = play("duo").prompts
    saved(("\ufeff" + GOOD.replace("triggers", "Triggers").replace("\n", "\r\n\r\n")).encode())
    assert play("duo").prompts == clean


def test_the_examples_pass_and_a_broken_file_does_not_hide_the_rest():
    assert len(EXAMPLES) == len(patterns.PATTERNS)
    done = cli("preset", "check", saved("hats: ["), *EXAMPLES, "--json")
    broken, *rest = json.loads(done.stdout)
    assert (done.returncode, broken["ok"]) == (1, False)
    assert [each["problems"] + each["unused"] for each in rest] == [[]] * len(EXAMPLES)


def test_show_keeps_a_name_as_text():
    path = saved(GOOD.replace("name: Author", 'name: "A\\"]<b>\\e[2J"'))
    assert 'h1["A#34;#93;#60;b#62;#27;#91;2J"]' in cli("preset", "show", path, "--mermaid").stdout
    drawn = cli("preset", "show", "duo").stdout
    assert "review.rejected ─▶ ↺ A" in drawn and "\x1b" not in drawn


@pytest.mark.parametrize("pattern", patterns.PATTERNS)
def test_new_passes_the_check_and_never_overwrites_unasked(pattern):
    command = ("preset", "new", "mine", "--pattern", pattern, "--purpose")
    assert cli(*command, 'a: "b"\n# 中文').returncode == 0
    text = Path("presets/mine.yml").read_text("utf-8")
    assert check.problems(reading.read(text)) == []
    assert cli(*command, "other").returncode == 2
    assert Path("presets/mine.yml").read_text("utf-8") == text


def test_a_preset_made_in_conversation_runs():
    answers = (
        "Polish a letter\nhats\nletter\n2\nn\n作者：写信\nReader: Read"
        " it\n\nletter.written\n\n\ny\n"
    )
    made = cli("preset", "new", "--minimal", stdin=answers)
    assert made.returncode == 0 and "letter.written ─▶ Reader" in made.stderr

    def script(body):
        return DONE if "Your role: Reader" in prompt_of(body) else "Dear Ann."

    with Server(script) as server:
        done = cli("-p", "/think run letter Thank Ann", "--json", *on(server))
    assert events(done.stdout, "result")[0]["answer"] == "Dear Ann."
