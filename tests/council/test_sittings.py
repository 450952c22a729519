import json
import re
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.council.test_council import EXAMPLES, NASTY, STAGES, council, hold, save
from tests.generated import ROOT
from tests.scripts import COMMAND, cli, events, job, obedient, obedient_server, on, play, prompt_of
from tests.server import Refuse, Server
from tests.terminal import Terminal
from think_different import pages
from think_different.council import criteria, small_model, stages
from think_different.council.contribution import from_reply
from think_different.council.criteria import Criterion
from think_different.council.folder import Folder
from think_different.council.weighing import Table

FACT = "They raised the offer by 10%."
TURNS = [("white", 1), ("green", 1), ("yellow", 1), ("black", 1), ("red", 1)]
TURNS += [("black", 2), ("yellow", 2), ("blue", 1)]


def data(*command):
    return json.loads(council(*command, "--json").stdout)


def read(name):
    return Path("c", name).read_text("utf-8")


def sit(**said):
    for hat, round_ in TURNS:
        save(hat, round_, {"speech": "Hm."} | said.get(f"{hat}{round_}", {}))


def claims(*rows):
    return {"claims": [{"id": i, "text": t, **(more[0] if more else {})} for i, t, *more in rows]}


def carry_on_the_job_offer():
    hold("job-offer")
    council("weigh", "--options", "Bank, Startup", "--criteria", "pay=3, growth=2, security=1")
    text = (EXAMPLES / "a-new-fact.md").read_text("utf-8")
    for hat, round_, said in re.findall(r"## (\w+) ?(\d?)\n\n```\w+\n([^`]*)```", text):
        if hat == "fact":
            council("build")
            first = read("council.json")
            council("fact", said)
        else:
            assert (hat, int(round_)) in [(n["hat"], n["round"]) for n in data("status")["next"]]
            assert save(hat, round_, said).stderr == ""
    council("build")
    return first


def test_a_terminal_gets_the_table_drawn_and_a_pipe_gets_markdown():
    carry_on_the_job_offer()
    assert "| --- |" in council("weigh").stdout
    with Terminal([*COMMAND, "council", "weigh", "--run", "c"]) as terminal:
        terminal.wait("Total, out of 10")
        assert "**" not in terminal.text and "|" not in terminal.text


def table(weights, **rows):
    names = [f"c{n}" for n in range(len(weights))]
    marks = criteria.ratings_in({o: dict(zip(names, row, strict=True)) for o, row in rows.items()})
    weighed = tuple(Criterion(name=n, weight=w) for n, w in zip(names, weights, strict=True))
    return Table(tuple(rows), weighed, marks)


def test_an_agent_sits_again_and_code_says_what_changed():
    first = carry_on_the_job_offer()
    assert read("sitting-1/council.json") == first
    assert data("show", "--sitting", "1") == json.loads(first)
    changed = data("changes")
    assert [(c["id"], c["kind"]) for c in changed["claims"]] == [
        ("W1", "revised"), ("K3", "withdrawn"), ("Y5", "new"),
        ("Y2", "withdrawn"), ("Y3", "withdrawn"), ("G2", "withdrawn"),
    ]  # fmt: skip
    assert changed["conflicts"] == [
        {"claim": "K3", "opposes": "Y2", "before": "conceded", "after": None}
    ]
    assert changed["winner"] == {"before": "Bank", "after": "Startup"}
    assert [(s["criterion"], s["before"], s["after"]) for s in changed["scores"]] == [("pay", 5, 7)]
    for name in ("brief.md", "six-grid.html"):
        for said in (FACT, "93.5%", "5.67 → 6.67", "rises from 3 to above"):
            assert said in read(name)
    assert 'council fact "TEXT" --run c' in council("status").stdout
    assert "no sitting 3" in council("show", "--sitting", "3", code=2).stderr


def test_a_hat_sees_the_fact_and_only_its_own_last_words():
    hold("job-offer")
    council("fact", "--file", "-", stdin=f"\ufeff{FACT}\r\n\r\n".encode())
    assert "already" in council("fact", FACT.upper()).stderr
    status = data("status")
    assert (status["sitting"], status["facts"]) == (2, [FACT])
    prompt = status["next"][0]["prompt"]
    assert FACT in prompt and "[W3]" in prompt and "Fourteen months, they say" in prompt
    assert "numbered from W4" in prompt and "Y1" not in prompt
    save("white", 1, {"speech": "s"})
    save("green", 1, {"speech": "s"})
    yellow, black = (each["prompt"] for each in data("status")["next"])
    assert "you gave up:\nY2." in yellow and "K1" not in yellow and "Y1" not in black
    assert "two finished" in council("changes", code=2).stderr
    assert "Give the new fact" in council("fact", " ", code=2).stderr


def test_a_fact_in_mid_sitting_loses_nothing_and_renumbering_is_no_change():
    council("init", "--question", "Q")
    sit(yellow1=claims(("Y1", "Good.")), black2=claims(("K1", "No.", {"opposes": "Y1"})))
    council("ask", "--hat", "red", "--question", "Still?")
    council("fact", "one")
    save("white", 1, {"speech": "cut short"})
    council("fact", "two")
    sit(
        yellow1=claims(("Y7", "good")),
        black2=claims(("K9", "No.", {"opposes": "Y7"})),
        yellow2=claims(("Y8", "True.", {"concedes": "K9", "because": "two"})),
    )
    changed = data("changes")
    assert (changed["since"], changed["facts"]) == (1, ["one", "two"])
    assert [(c["id"], c["why"]) for c in changed["claims"]] == [("Y8", "two")]
    assert [(c["before"], c["after"]) for c in changed["conflicts"]] == [("open", "conceded")]
    assert "cut short" in council("show", "--sitting", "2").stdout
    assert "Still?" in data("status")["next"][0]["prompt"]


def scoring(body):
    prompt = prompt_of(body)
    if "Score each option" not in prompt:
        return obedient(prompt)
    pay = "9/10" if FACT in prompt else 2
    rows = {"a": {"Pay": 5, "fun": 5}, "B": {"pay": pay, "fun": 6}}
    rows = {"C": {"pay": 1, "fun": 1}} if '{"C": ' in prompt else rows
    return json.dumps({"scores": rows})


def test_a_model_sits_again_on_the_same_model_and_resumes():
    flags = ("--option", "A", "--option", "B", "--criterion", "pay=2", "--criterion", "fun")
    with Server(scoring) as server:
        first = cli("council", "run", "Which?", "--run", "c", *flags, *on(server))
        assert "**A** leads" in first.stdout and 'council fact "TEXT"' in first.stderr
        server.script = lambda b: Refuse(400, "no") if "Now attack" in prompt_of(b) else scoring(b)
        assert cli("council", "fact", FACT, "--run", "c").returncode == 1
        server.script = scoring
        [result] = events(cli("council", "run", "--run", "c", "--json").stdout, "result")
        assert [step["id"] for step in result["steps"]] == [*STAGES, "blue.scores"]
        assert "The lead changed: A → **B**" in result["answer"] and len(server.requests) == 19
        assert all(FACT in prompt_of(each) for each in server.requests[9:])
        assert "| pay | 0.5 |" in council("weigh", "--criterion", "PAY=0.5").stdout
        added = cli("council", "weigh", "--option", "C", "--run", "c")
        assert "| A | B | C |" in added.stdout and len(server.requests) == 20
    assert json.loads(read("sitting-1/council.json"))["table"]["winner"] == "A"


def test_criteria_in_prose_make_a_table_and_a_bad_score_gets_one_repair():
    closing = {
        "speech": "s",
        "options": ["A", "B"],
        "criteria": [{"name": "pay", "weight": 3}, "fun"],
    }
    bad = json.dumps({"scores": {"A": {"pay": 8, "fun": 1}, "B": {"pay": 7, "fun": "great"}}})
    replies = {"blue": json.dumps(closing), "blue.scores": bad, "blue.scores.repair": bad}
    played = play("hats", replies, intensity="deep")
    assert "B / fun" in played.prompts["blue.scores.repair"]
    for said in ("| fun | 1 | 1 | unscored |", "| **8** | **7** |", "could change", "check them"):
        assert said in played.prompts["answer"]


@pytest.mark.parametrize("bad", ["high", "", None, True, -1, 11, "7-8", "NaN", [7], {"why": "x"}])
def test_an_unreadable_score_is_never_zero(bad):
    found = table([1, 1], A=[6, 9], B=[7, bad], C=[bad, bad])
    assert (found.totals, found.winner, found.provisional) == ({"A": 6, "B": 7}, "B", True)


def test_totals_ties_and_flips():
    found = table([3, 2], A=[8, "4/10"], B=["５", 8])
    assert found.totals == {"A": Fraction(32, 5), "B": Fraction(31, 5)}
    flips = [(f.criterion, f.direction, round(f.at, 3)) for f in found.flips]
    assert flips == [("c0", "below", 2.667), ("c1", "above", 2.25)]
    assert table([0.1, 0.2, 0.3], A=[1, 1, 0], B=[0, 0, 1]).leaders == ["A", "B"]
    assert table([1, 1], A=[9, 9], B=[0, 9]).flips == []


@given(st.lists(st.tuples(*[st.integers(0, 10)] * 3), min_size=4, max_size=4))
def test_the_winner_flips_at_the_weight_and_no_sooner(rows):
    weights, scores = list(rows[0]), dict(zip("ABC", rows[1:], strict=True))
    found = table(weights, **scores)

    def winner(n, weight):
        return table([*weights[:n], weight, *weights[n + 1 :]], **scores).winner

    for n in range(3) if found.winner else ():
        own = {f.direction: f for f in found.flips if f.criterion == f"c{n}"}
        for side, step, end in (("above", 1e-4, 1e6), ("below", -1e-4, min(1e-4, weights[n]))):
            if flip := own.get(side):
                assert winner(n, flip.at - step) == found.winner != winner(n, flip.at + step)
            else:
                assert winner(n, end) == found.winner


@pytest.mark.parametrize(
    ("written", "weights"),
    [
        ("pay=3, fun", [3, 1]),
        ("薪资：３、成长：2", [3, 2]),
        ("pay 60%; fun", [60, 40]),
        ("a (2),b:.5", [2, 0.5]),
    ],
)
def test_weights_as_people_write_them(written, weights):
    assert [c.weight for c in criteria.with_weights((), criteria.split([written]))] == weights


@pytest.mark.parametrize("written", ["pay=high", "pay=-1", "pay=nan", "=3", "pay=0", "pay=0,5"])
def test_a_bad_weight_is_refused_before_a_folder_is_made(written):
    assert "weight" in council("init", "Q", "--criteria", written, code=2).stderr
    assert not Path("c").exists()


def test_the_embedded_models_lines_are_read():
    carry_on_the_job_offer()
    council("weigh", "--option", "Neither | nor")
    meeting = Folder(Path("c")).meeting
    form, _ = small_model.form_for_stage(
        stages.call(meeting, *stages.ready(meeting)), job("deep", "Q")
    )
    said = from_reply("".join(p if isinstance(p, str) else p.options[7] for p in form))
    marks = criteria.ratings_in(said.extra("scores"))
    assert [marks[criteria.cell(*pair)].score for pair in meeting.to_score] == [7, 7, 7]


@pytest.mark.parametrize(("opposes", "concedes"), [(["Y1"], "K1"), (["Y1"], "Y1"), ([], "y1")])
def test_a_conceded_claim_is_not_agreed(opposes, concedes):
    council("init", "--question", "Q")
    sit(
        yellow1=claims(("Y1", "The lost one."), ("Y2", "The kept one.")),
        black2=claims(("K1", "No.", {"opposes": opposes})),
        yellow2=claims(("Y3", "True.", {"concedes": concedes})),
    )
    council("build")
    parts = dict(re.findall(r"(?m)^#+ (.*)\n([^#]*)", read("brief.md")))
    assert [name for name in list(parts)[:6] if "The lost one" in parts[name]] == ["Given up"]
    assert "The kept one" in parts["Agreement"] and "<s>The lost one.</s>" in read("six-grid.html")


@pytest.mark.parametrize(
    ("dimension", "said", "covered"),
    [
        ("cost", "The bill would double.", None),
        ("law", "We could be sued.", None),
        ("law", "可能被起诉。", None),
        ("people", "Your wife would hate it.", None),
        ("reversibility", "You would burn your bridges.", None),
        ("safety", "You will not sleep.", None),
        ("ethics", "It would betray them.", None),
        ("future", "It hurts down the road.", None),
        ("time", "It will not be ready by June.", None),
        ("law", "A judge might stop it.", "k1"),
        ("ethics", "It is a shabby thing to do.", "a shabby thing"),
    ],
)
def test_a_dimension_covered_in_other_words_is_no_blind_spot(dimension, said, covered):
    council("init", "--question", "Q")
    false = {"time": "K7", "cost": "words that nobody said"}
    sit(black1=claims(("K1", said)), blue1={"covered": false | {dimension: covered}})
    left = {spot["dimension"] for spot in data("show")["blind_spots"]}
    assert dimension not in left and len(left) == 8


def test_the_page_renders_markdown_and_nothing_active():
    council("init", "Q", "--option", "A | " + NASTY, "--option", "B", "--criterion", "c")
    text = "**bold** `code` **风险：**很高 [site](http://example.com) ![p](http://example.com/p)"
    said = {
        "speech": f"# Head\n\n- {text}\n\n[K1]: kept\n\n{NASTY}",
        "questions": [text],
        "why": text,
    }
    sit()
    council("fact", NASTY)
    sit(white1=said | claims(("W1", text)), blue1={"blind_spots": [text]})
    council("build")
    page = read("six-grid.html").partition("<body>")[2]
    assert not re.search(r"\*\*|`|\]\(http|<script|<img|<a |\x1b", page)
    for shown in ("<h4>Head", "<strong>风险：</strong>", "site (http://example.com)", "[K1]: kept"):
        assert shown in page
    assert page.partition("<thead>")[2].partition("</thead>")[0].count("<th") == 4
    assert pages._inline("**a** 和 **b**") == "<strong>a</strong> 和 <strong>b</strong>"


def test_stored_folders_open_and_take_a_fact():
    for version, sitting in (("1", 2), ("2", 3)):
        stored = ROOT / "tests/fixtures/stored" / version / "council"
        shutil.rmtree("c", ignore_errors=True)
        shutil.copytree(stored, "c")
        council("fact", "The bank matched it.")
        assert data("status")["sitting"] == sitting
        kept = json.loads((stored / "council.json").read_text("utf-8"))
        assert kept.items() <= data("show", "--sitting", str(sitting - 1)).items()
        assert read("meeting.jsonl").startswith((stored / "meeting.jsonl").read_text("utf-8"))


def test_a_comma_parts_options_unless_it_groups_thousands():
    assert criteria.split(["10,20,30", "$1,500 plan,2,000 seats"]) == [
        "10",
        "20",
        "30",
        "$1,500 plan",
        "2,000 seats",
    ]


def test_a_resume_writes_to_the_folder_until_the_meeting_goes_on_without_it():
    def speeches(folder):
        return events(Path(folder, "meeting.jsonl").read_text("utf-8"), "speech")

    with Server(obedient_server) as server:
        cli("council", "run", "Move?", "--run", "a", "--max-calls", 1, *on(server))
        assert len(speeches("a")) == 1
        assert cli("runs", "resume", "last").returncode == 0 and len(speeches("a")) == 8
        cli("council", "run", "Move?", "--run", "b", "--max-calls", 1, *on(server))
        cli("council", "fact", "Rents rose.", "--run", "b", "--no-run")
        server.requests.clear()
        done = cli("runs", "resume", "last")
    assert (done.returncode, server.requests) == (2, []) and "council run" in done.stderr


def test_a_look_at_a_copy_leaves_the_run_with_its_folder_and_a_resume_builds_it():
    with Server(obedient_server) as server:
        cli("council", "run", "--run", "a", "--max-calls", 1, *on(server), stdin="Move?")
        shutil.copytree("a", "copy")
        cli("council", "show", "--run", "copy")
        cli("runs", "resume", "last")
    assert "Move?" in Path("a/brief.md").read_text("utf-8")
    assert len(Folder(Path("copy")).meeting.speeches) == 1
    Path("a").rename("moved")
    assert cli("council", "status", "--run", "last").returncode == 2


def test_a_council_begun_in_a_chat_keeps_its_files_and_its_conversation():
    Path("offer.md").write_text("The offer is 90,000.")
    deep = ("--intensity", "deep", "--run", "--file", "offer.md", "--max-calls", 3)
    with Server(obedient_server) as server:
        cli(*deep, "-p", "I have two children.", "-p", "/think hats Take it?", *on(server))
        assert json.loads(cli("council", "status", "--run", "last", "--json").stdout)["spoken"]
        cli("council", "fact", "They raised it.", "--run", "last")
    assert all(words in str(server.requests[-1]) for words in ("children", "90,000", "raised"))
