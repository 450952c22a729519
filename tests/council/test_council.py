import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from tests.browser import evaluate, needs_chromium
from tests.generated import ROOT
from tests.pi import Pi, needs_pi
from tests.scripts import COMMAND, cli, events, obedient, obedient_server, on, play, prompt_of
from tests.server import Refuse, Server
from tests.terminal import CTRL_C, ENTER, Terminal
from think_different.council import outputs
from think_different.errors import ThinkError
from think_different.hosts import skill
from think_different.hosts.cli import cli as root
from think_different.hosts.skill import front_matter, pack

EXAMPLES = ROOT / "skills/think-different/examples"
STAGES = ["white", "green", "yellow", "black", "red", "black.attack", "yellow.defend", "blue"]
ASKS = json.dumps(
    {"speech": "first try", "questions": [{"text": f"Q{n}?", "decisive": True} for n in range(4)]}
)
NASTY = "<script>alert(1)</script> | <img src=x> [a](javascript:b)\n# {{ 7*7 }} \x1b[31m"


def council(*arguments, stdin=None, code=0):
    done = CliRunner().invoke(root, ["council", *arguments, "--run", "c"], input=stdin)
    assert done.exit_code == code, (done.output, done.exception)
    return done


def save(hat, round_, said, code=0):
    text = said if isinstance(said, str | bytes) else json.dumps(said)
    return council(
        "save", "--hat", hat, "--round", str(round_), "--file", "-", stdin=text, code=code
    )


def turns_of(name):
    text = (EXAMPLES / f"{name}.md").read_text("utf-8")
    return re.search(r"Question: (.*)", text)[1], re.findall(
        r"## (\w+) ?(\d?)\n\n```\w+\n([^`]*)```", text
    )


def hold(name, spoil=""):
    question, turns = turns_of(name)
    council("init", "--question", question + spoil)
    for hat, round_, text in turns:
        if hat == "answer":
            council("answer", "--file", "-", stdin=text + spoil)
        else:
            said = json.loads(text)
            said["speech"] += spoil
            said["claims"] = [c | {"text": c["text"] + spoil} for c in said.get("claims", [])]
            assert save(hat, round_, said).stderr == ""
    council("build")
    return json.loads(Path("c/council.json").read_text("utf-8"))


def asking_white(body):
    prompt = prompt_of(body)
    return ASKS if "Ask at most three" in prompt else obedient(prompt)


def test_each_hat_sees_only_what_its_stage_allows():
    played = play(
        "hats", {s: json.dumps({"speech": f"said-by-{s}!"}) for s in STAGES}, intensity="deep"
    )
    seen = {
        stage: re.findall(r"said-by-(\S+)!", prompt) for stage, prompt in played.prompts.items()
    }
    assert list(seen) == ["plain", *STAGES, "answer"] and played.waves == 8
    assert seen["plain"] == [] and seen["answer"][: len(STAGES)] == STAGES
    assert played.result.answer == "The conclusion." and "Disagreement" in played.result.thinking
    assert seen["yellow"] == seen["black"] == ["white", "green"] and seen["white"] == []
    assert seen["yellow.defend"] == ["white", "yellow", "black", "black.attack"]
    assert seen["blue"] == STAGES[:-1] and '"speech"' not in played.result.thinking


def test_a_bad_link_gets_one_repair_and_then_costs_only_itself():
    bad = json.dumps(
        {"speech": "no", "claims": [{"id": "Y1", "text": "t", "opposes": ["Y1", "Z9"]}]}
    )
    played = play(
        "hats",
        {
            "black.attack": bad,
            "black.attack.repair": bad,
            "red": "Plain dread.",
            "red.repair": "Plain dread.",
        },
        intensity="deep",
    )
    assert "Y1 is a duplicate" in played.prompts["black.attack.repair"]
    assert "K2 opposes Y1: open" in played.prompts["blue"] and "Z9" not in played.prompts["blue"]
    assert played.result.status == "complete" and played.result.thinking.count("Plain dread.") == 1


@pytest.mark.parametrize("name", ["job-offer", "build-or-buy", "four-day-week"])
def test_the_worked_examples_build(name):
    data = hold(name)
    assert sorted(each["status"] for each in data["conflicts"]) == ["conceded", "open"]
    assert data["matrix"]["black"]["yellow"] == {"open": 1, "conceded": 1}
    origins = {spot["dimension"]: spot["origin"] for spot in data["blind_spots"]}
    assert origins[None] == "blue" and "cost" not in origins
    assert ("law" in origins) == (name != "build-or-buy")
    assert Path("c/six-grid.md").read_text("utf-8").count("\n") == 8


def test_answers_close_their_questions_and_the_first_try_stays():
    data = hold("job-offer")
    assert data["open_questions"] == [{"hat": "white", "text": "What is the vesting schedule?"}]
    assert "how long either side" in data["first_try"]["speech"]
    assert "how long either side" not in Path("c/six-grid.md").read_text("utf-8")
    headings = re.findall(r"(?m)^## (.*)", Path("c/brief.md").read_text("utf-8"))
    assert headings[:3] == ["Disagreement", "Risks that nobody answered", "Agreement"]


def test_a_risk_that_nobody_answered_is_no_agreement_and_the_disagreement_leads():
    data = hold("job-offer")
    brief = Path("c/brief.md").read_text("utf-8")
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## )", brief))
    risks = re.findall(r"(?m)^- (.) \*\*(\w+)", sections["Risks that nobody answered"])
    assert [id_ for _, id_ in risks] == data["unanswered"]
    assert {hat for hat, _ in risks} == {"⚫"}
    assert not re.search("⚫|🔴", sections["Agreement"])
    page = Path("c/six-grid.html").read_text("utf-8")
    assert re.findall("<h2>(.*?)</h2>", page)[:2] == ["Disagreement", "Risks that nobody answered"]


def test_a_hats_bold_stays_bold_in_the_brief_and_its_other_markup_stays_text():
    text = "**$99,360** in all, 2 ** 3, <b>[a](b)</b> `x = 1` `<b>`"
    expected = r"**$99,360** in all, 2 \*\* 3, &lt;b&gt;\[a\](b)&lt;/b&gt; `x = 1` \`&lt;b&gt;\`"
    assert outputs.with_emphasis(text) == expected


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("1. 30k 2. Beijing", ["Q2?"]),
        ("1. 三万；3. 北京", ["Q1?"]),
        ("Q1: 30k", ["Q1?", "Q2?"]),
        ("１．三万", ["Q1?", "Q2?"]),
        ("Skip\r\n", ["Q0?", "Q1?", "Q2?"]),
        ("About 1.5 years, in Beijing, with 2. to spare", []),
    ],
)
def test_an_answer_closes_the_questions_that_it_numbers(reply, left):
    council("init", "--question", "Move?")
    save("white", 1, ASKS)
    council("answer", reply)
    shown = json.loads(council("show", "--json").stdout)["open_questions"]
    assert [each["text"] for each in shown] == [*left, "Q3?"]


def test_only_the_opposed_hat_concedes_and_a_pair_counts_once():
    council("init", "--question", "Q")
    save("yellow", 1, {"speech": "s", "claims": [{"id": "Y1", "text": "t"}]})
    save(
        "Black",
        1,
        '\ufeff{"speech": "s",\r\n"claims": [{"id": "K1", "text": "t", "opposes": ["Y1", " y1"]}]}',
    )
    for hat, status in (("green", "open"), ("yellow", "conceded")):
        save(hat, 3, {"speech": "s", "claims": [{"id": hat, "text": "t", "concedes": "K1"}]})
        conflicts = json.loads(council("show", "--json").stdout)["conflicts"]
        assert conflicts == [{"claim": "K1", "opposes": "Y1", "status": status}]


@pytest.mark.parametrize(
    ("hat", "said", "named"),
    [
        ("black", '{"speech": ', "line 1"),
        ("black", "[" * 100_000, "nested"),
        ("black", {"claims": []}, "speech"),
        ("black", {"speech": "s", "claims": [{"id": "w1", "text": "t"}]}, "w1"),
        ("black", {"speech": "s", "claims": [{"id": "K1", "text": "t", "opposes": ["Y7"]}]}, "Y7"),
        ("white", {"speech": "another"}, "round 1"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause_and_harms_nothing(hat, said, named):
    council("init", "--question", "Q")
    save("white", 1, {"speech": "s", "claims": [{"id": "W1", "text": "t"}]})
    before = Path("c/meeting.jsonl").read_bytes()
    assert named in save(hat, 1, said, code=2).stderr
    assert Path("c/meeting.jsonl").read_bytes() == before
    silent = council("build", code=1).stderr
    assert "Green hat" in silent and "White" not in silent


def test_a_stray_hat_is_warned_and_kept():
    council("init", "--question", "Q")
    assert "I recommend" in save("red", 1, {"speech": "I recommend we wait."}).stderr
    assert "we wait" in council("show", "--hat", "red").stdout


def test_markdown_shows_text_as_text():
    hold("job-offer", NASTY)
    for name in ("brief.md", "six-grid.md"):
        shown = MarkdownIt().enable("table").render(Path("c", name).read_text("utf-8"))
        assert "&lt;script&gt;" in shown and not re.search("<script|<img|<a |\x1b|<h1>{", shown)
    assert shown.count("<td>") == 24 and shown.count("alert(1)") > 6


@needs_chromium
def test_the_page_in_a_browser():
    hold("job-offer", NASTY + "x" * 200)
    wide, phone = evaluate(
        Path("c/six-grid.html"),
        """{active: document.querySelectorAll("script, img, a").length,
        overflows: document.documentElement.scrollWidth > document.documentElement.clientWidth,
        hats: [...document.querySelectorAll(".grid > *")].map((hat) => [
          hat.offsetTop, hat.offsetLeft, getComputedStyle(hat).borderTopStyle,
          getComputedStyle(hat).borderTopColor, getComputedStyle(hat, "::before").width])}""",
        (1280, 360),
    )
    *looks, stripes = zip(*wide["hats"], strict=True)
    assert [len(set(each)) for each in looks] == [2, 3, 6, 6]
    assert [each == "9px" for each in stripes] == [False, False, True, True, False, False]
    assert len({hat[1] for hat in phone["hats"]}) == 1
    assert not any(each["active"] or each["overflows"] for each in (wide, phone))


def test_a_model_holds_it_resumes_it_and_answers_a_follow_up():
    with Server(
        lambda b: Refuse(400, "no") if "Now attack" in prompt_of(b) else asking_white(b)
    ) as server:
        assert cli("council", "run", "Move?", "--run", "c", *on(server)).returncode == 1
        server.script = obedient_server
        done = cli("council", "run", "--run", "c", "--json")
        [result] = events(done.stdout, "result")
        assert (result["usage"]["calls"], len(server.requests)) == (8, 9) and "Q3?" in result[
            "answer"
        ]
        asked = cli(
            "council", "ask", "--run", "c", "--hat", "black", "--question", "Why?", *on(server)
        )
    assert asked.stdout == "A view.\n" and "Why?" in prompt_of(server.requests[-1])
    assert "missing" not in asked.stderr
    assert json.loads(Path("c/council.json").read_text("utf-8"))["contributions"][-1]["round"] == 3


def test_through_steps_and_then_built_from_the_runs_id():
    from tests.scripts import turn
    from think_different.runs.runner import steps

    question, turns = turns_of("job-offer")
    now = steps.start(turn("hats", question, intensity="deep"))
    for text in ["Take it.", *(text for _, _, text in turns), "<answer>Take it.</answer>"]:
        now = steps.reply(now.run, now.calls[0].id, text)
    assert (now.result.status, now.result.usage.calls) == ("complete", 11)
    built = json.loads(cli("council", "build", "--run", now.run, "--json").stdout)["run"]
    assert json.loads(Path(built, "council.json").read_text("utf-8")) == hold("job-offer")


def test_the_chat_asks_in_place_and_an_interrupted_council_waits_on_disk():
    with Server(asking_white) as server:
        with Terminal(
            [*COMMAND, "--think", "hats", "--run", "--intensity", "deep", *on(server)]
        ) as chat:
            chat.enter("Move?", "1. Q0?\n?")
            chat.send(CTRL_C)
            chat.wait("runs resume")
        run = json.loads(cli("runs", "--json").stdout)[0]["run"]
        with Terminal([*COMMAND, "runs", "resume", run], rows=120) as again:
            for n, answer in enumerate(["nine months", "", "yes"]):
                again.wait(f"{n + 1}. Q{n}?\n?")
                again.send(answer + ENTER)
            again.wait("11 calls")
    assert "1. nine months\n3. yes" in prompt_of(server.requests[2])
    assert re.findall(r"Q\d", again.text.partition("Open questions")[2]) == ["Q1", "Q3"]


@needs_pi
def test_pi_asks_through_its_own_dialogue():
    with Server(asking_white) as server, Pi(server.url).rpc() as rpc:
        rpc.send("prompt", message="/think run deep hats Move?")
        for _ in range(3):
            rpc.send(
                "extension_ui_response", id=rpc.until(method="input")["id"], value="nine months"
            )
        rpc.until(type="agent_settled")
    assert len(server.requests) == 11 and "nine months" in prompt_of(server.requests[-1])


@pytest.mark.parametrize("variant", ["standard", "workbuddy"])
def test_the_packed_skill_carries_a_wheel_that_runs(variant):
    from skills_ref import validate

    path = json.loads(cli("skill", "pack", "--variant", variant, "--json").stdout)["path"]
    zipfile.ZipFile(path).extractall("out")
    assert (validate(Path("out/think-different")) == []) == (variant == "standard")
    zipfile.ZipFile(next(Path("out").rglob("*.whl"))).extractall("site")
    command = [sys.executable, "-m", "think_different", "skill", "pack", "--variant", variant]
    subprocess.run(command, cwd="site", check=True)
    assert Path("site", path).read_bytes() == Path(path).read_bytes()
    with zipfile.ZipFile(changed := io.BytesIO(Path(path).read_bytes()), "a") as archive:
        archive.writestr("think-different/extra.md", "x")
    with pytest.raises(ThinkError, match=r"extra\.md"):
        pack.verify(changed.getvalue())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"MIT"', "MIT"),
        ('"MIT"', '"a --- b"'),
        ("license", "author"),
        ("Choose", "x" * 1024),
        ("description", "metadata"),
    ],
    ids=range(5),
)
def test_the_lint_gates_packing(old, new, monkeypatch):
    files = skill.files()
    assert front_matter.lint(files["SKILL.md"], "standard") == []
    monkeypatch.setattr(
        skill, "files", lambda: files | {"SKILL.md": files["SKILL.md"].replace(old, new, 1)}
    )
    with pytest.raises(ThinkError, match=r"SKILL\.md"):
        pack.pack("standard")
