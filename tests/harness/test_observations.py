import pytest

from tests.scripts import play
from think_different.harness.attachments import Attachment
from think_different.harness.model import Reply
from think_different.harness.observations import TASK, observations, sources_in, sources_read
from think_different.harness.tools import Excerpt

FILE = Attachment("db.log", "pool   = 5\nStatus: eliminated | unknown host")
REASONED = "[Cause_A] likely, I guess | Status: supported\n"


@pytest.mark.parametrize(
    "entry",
    [
        "[Cause_B] Observed: `pool = 5` (db.log) | Status: supported",
        '[Cause_B] small. **Observed:** "pool = 5 … unknown host"\nStatus: supported',
        "[Cause_B] small | Status: supported\nObserved: `Status: eliminated | unknown host`",
        "[Cause_B] small | Status: supported\n\n- Observed:\n```log\npool = 5\n```",
        "[Cause_B] 太小。观察到：`pool = 5` | 状态：成立",
    ],
)
def test_a_cause_is_observed_only_with_a_quote_that_is_there(entry):
    played = play("hypothesis", {"validate": REASONED + entry}, files=[FILE])
    assert "validate.repair" not in played.prompts
    assert "output: Cause_B. Reasoned, not observed: Cause_A." in played.gate("validate")
    reasoned, observed = played.prompts["conclude"].split("supported, by what was observed")
    assert "supported, by reasoning alone" in reasoned and (
        "pool" in observed or "host" in observed
    )


def test_an_invented_quote_is_named_and_one_from_the_task_is_no_observation():
    reply = (
        "[Cause_A] Observed: `pool = 50` | Status: supported\n"
        "[Cause_B] Observed: `it is slow` | Status: eliminated"
    )
    gate = play("hypothesis", {"validate": reply}, files=[FILE], task="it is slow").gate("validate")
    assert "not observed: Cause_A, Cause_B." in gate
    assert "Quoted, but in no file or tool output: “pool = 50”." in gate


def test_an_agent_is_asked_to_look_and_taken_at_its_word():
    reply = Reply(f"{REASONED}[Cause_B] Observed: `2 failed` | Status: supported", supplied=True)
    played = play("hypothesis", {"validate": reply}, access="agent")
    assert "run what you safely can" in played.prompts["validate"]
    assert "agent's own report: Cause_B. Reasoned, not observed: Cause_A." in played.gate(
        "validate"
    )


@pytest.mark.parametrize(
    ("paradigm", "intensity", "steps"),
    [
        ("hats", "standard", ["white"]),
        ("hats", "deep", ["white"]),
        ("angles", "standard", ["system", "adversary", "pragmatist"]),
        ("hypothesis", "deep", ["validate.A", "validate.B"]),
    ],
)
def test_the_steps_that_look(paradigm, intensity, steps):
    prompts = play(paradigm, access="agent", intensity=intensity).prompts
    assert [step for step, prompt in prompts.items() if "look for yourself" in prompt] == steps
    assert not any("Observed" in each for each in play(paradigm).prompts.values())


DIFF = (
    "--- a/app.py\n+++ b/app.py\n@@ -10,3 +20,4 @@\n def total(rows):\n-    return sum(rows)\n"
    "+    first = rows[1]\n+    return first\n x = 1\n"
)
READ = Excerpt("src/a (old).py", 10, "if n > 1:\n    return None\n\nelse:\n    return None")
SOURCES = [
    *sources_read(READ.lines()),
    *sources_in(
        [
            Attachment("b.py:40-42", 'one = "1"\ntwo = 2'),
            Attachment("offer.pdf", "[Page 1]\nDear you\n\n[Page 2]\nIt lasts 24\nmonths."),
            Attachment("x.diff", DIFF),
            Attachment(TASK, "It is\nslow today"),
        ]
    ),
]


@pytest.mark.parametrize(
    ("written", "status", "place"),
    [
        ("`if n > 1:` (src/a (old).py:10)", "found", "src/a (old).py:10"),
        ("`return None` (a (old).py, line 14)", "found", "src/a (old).py:14"),
        ("`return None` (`/abs/src/a (old).py:13-15`)", "found", "src/a (old).py:14"),
        ("`10: if n > 1:\n11:     return None` (a (old).py:11)", "found", "src/a (old).py:10"),
        ("`if n > 1:` (src/a (old).py:11)", "elsewhere", "src/a (old).py:10"),
        ("`if n > 1:` (b.py)", "elsewhere", "src/a (old).py:10"),
        ("`if n > 1:` at other.py:10", "elsewhere", "src/a (old).py:10"),
        ("`if n > 1:` (by grep)", "found", "src/a (old).py:10"),
        ("`if n > 2:` (src/a (old).py:10)", "missing", "None"),
        ("`two = 2` (b.py:7)", "found", "b.py:41"),
        (r"`one = \"1\"`", "found", "b.py:40"),
        ("`lasts 24 months` (offer.pdf, page 2)", "found", "offer.pdf, page 2"),
        ("`+    first = rows[1]` (app.py)", "found", "app.py:21"),
        ("`def total(rows): first = rows[1]`", "found", "app.py:20"),
        ("`return sum(rows)`", "found", "app.py:21"),
        ("`x = 1`", "found", "app.py:23"),
        ("`slow today`", "told", "the input:2"),
    ],
)
def test_a_quote_is_checked_at_the_place_that_it_cites(written, status, place):
    [checked] = observations(f"Observed: {written}", lambda: SOURCES, ()).quotes
    assert (checked.status, str(checked.place)) == (status, place)
