from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scripts import cli, events, obedient_server, on, state
from tests.server import Server
from think_different import paradigms
from think_different.session import completion, selector
from think_different.session.state import advance


def typed(*lines, **values):
    outcomes, now = [], state(**values)
    for line in lines:
        outcomes.append(advance(now, line))
        now = outcomes[-1].state
    return outcomes


@pytest.mark.parametrize(
    ("line", "selection", "intensity", "task"),
    [
        ("/think hats", "hats", "standard", None),
        ("/think 六顶思考帽", "hats", "standard", None),
        ("/think Six_Hats", "hats", "standard", None),
        ("/think six hats", "hats", "standard", None),
        ("／think　hats", "hats", "standard", None),
        ("、think tot", "tot", "standard", None),
        ("/THINK debug", "hypothesis", "standard", None),
        ("/think tree deep", "tot", "deep", None),
        ("/think 随机", "random", "standard", None),
        ("／think　tot　求2²，再加1", "tot", "standard", "求2²，再加1"),
        ("/think tot plan a rate limiter", "tot", "standard", "plan a rate limiter"),
        ("/think tot: plan it", "tot", "standard", "plan it"),
        ("/think tot deep", "tot", "deep", None),
        ("/think deep tot plan a rate limiter", "tot", "deep", "plan a rate limiter"),
        ("/think tot deep copy a graph", "tot", "standard", "deep copy a graph"),
        (
            "/think tot list the options\n  - indented",
            "tot",
            "standard",
            "list the options\n  - indented",
        ),
        ("/think cot\n    x = 1\n    y = 2", "cot", "standard", "    x = 1\n    y = 2"),
        ("/think tot is six hats any good?", "tot", "standard", "is six hats any good?"),
        (
            "/think redo the signup flow from first principles",
            "first-principles",
            "standard",
            "redo the signup flow",
        ),
        ("/think use six hats on our pricing change", "hats", "standard", "our pricing change"),
        (
            "/think use debate to settle Tabs  vs Spaces",
            "debate",
            "standard",
            "settle Tabs  vs Spaces",
        ),
        ("/think plan it with a thought tree, cheaply", "tot", "standard", "plan it, cheaply"),
        ("/think 用第一性原理分析用户登录流程", "first-principles", "standard", "分析用户登录流程"),
        ("/think 第一性原理 用户登录", "first-principles", "standard", "用户登录"),
        ("/think用思维树的方式来规划搬家", "tot", "standard", "规划搬家"),
        ("/think merge these two schemas", "got", "standard", "merge these two schemas"),
        ("/think 帮我排查内存泄漏", "hypothesis", "standard", "帮我排查内存泄漏"),
        ("/think deep", "off", "deep", None),
    ],
)
def test_pinning(line, selection, intensity, task):
    [outcome] = typed(line)
    assert (outcome.state.options.paradigm, outcome.state.options.intensity) == (
        selection,
        intensity,
    )
    assert (outcome.turn and (outcome.turn.options.paradigm, outcome.turn.task)) == (
        task and (selection, task)
    )


@pytest.mark.parametrize(
    "task",
    [
        "why is the build slow",
        "list the ways to fix a merge conflict",
        "help me plan the move",
        "run the tests in parallel?",
        "once the lease ends, what then",
        "deep copy a graph",
        "off by one somewhere",
        "placement of the router",
        "what should we do with angles of 30 degrees",
    ],
)
def test_a_sentence_that_names_nothing_is_the_task(task):
    [pinned], [unpinned] = typed(f"/think {task}", paradigm="cot"), typed(f"/think {task}")
    assert (pinned.turn.options.paradigm, pinned.turn.task) == ("cot", task)
    assert (unpinned.turn.options.paradigm, unpinned.state.options.paradigm) == (
        selector.pick(task).paradigm,
        "off",
    )


def test_once_returns_to_the_pin():
    outcomes = typed(
        "/think tot",
        "/think once critique deep",
        "/think status",
        "a",
        "b",
        "/think once hats c",
        "d",
    )
    turns = [
        (each.turn.options.paradigm, each.turn.options.intensity) for each in outcomes if each.turn
    ]
    assert turns == [
        ("critique", "deep"),
        ("tot", "standard"),
        ("hats", "standard"),
        ("tot", "standard"),
    ]


def test_run_is_for_one_turn():
    ran, after = typed("/think run hats buy or build?", "next", paradigm="cot")
    assert (ran.turn.options.paradigm, ran.turn.options.mode, ran.turn.task) == (
        "hats",
        "run",
        "buy or build?",
    )
    assert (after.turn.options.paradigm, after.turn.options.mode) == ("cot", "scaffold")


@pytest.mark.parametrize("reply", ["tot", "2", "/think tot", "思维树"])
@pytest.mark.parametrize(
    "line",
    [
        "/think plan the launch with six hats and a thought tree",
        "/think hats or tot: plan the launch",
    ],
)
def test_two_named_asks_and_keeps_the_task(line, reply):
    asked, answered = typed(line, reply)
    assert (asked.turn, asked.menu, asked.state.options.paradigm) == (None, ("hats", "tot"), "off")
    assert (answered.turn.options.paradigm, answered.turn.task) == ("tot", "plan the launch")


def test_another_prompt_drops_the_question():
    *_, other = typed("/think use six hats or first principles on it", "never mind")
    assert (other.turn.task, other.state.waiting) == ("never mind", None)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("/think hast", "hats"),
        ("/think once hast buy it?", "hats"),
        ("/think lsit", "list"),
        ("/think lang fr", "en, zh"),
        ("/think mode", "scaffold, run"),
        ("/think run hats", "task"),
        ("/think zzzz", "/think help"),
    ],
)
def test_a_mistake_changes_nothing(line, says):
    [outcome] = typed(line, paradigm="tot")
    assert (outcome.state, outcome.turn, outcome.refused) == (state(paradigm="tot"), None, True)
    assert says in outcome.notice.en


@pytest.mark.parametrize("line", ["/thinking", "/think-different", "think tot", "a /think tot"])
def test_other_lines_are_not_our_command(line):
    [outcome] = typed(line)
    assert (outcome.turn.task, outcome.turn.options.paradigm) == (line, "off")


def test_settings_and_off():
    *_, last = typed(
        "/think lang zh-CN",
        "/think 结构 answer",
        "/think mode run",
        "/think once cot",
        "/think off",
    )
    assert last.state.options == state(placement="answer", language="zh", mode="run").options


def test_random_deals_all_nine_and_never_one_twice_running():
    for seed in range(30):
        picks = [
            each.turn.options.paradigm for each in typed(*["go"] * 36, paradigm="random", seed=seed)
        ]
        assert all(len(set(picks[start : start + 9])) == 9 for start in range(0, 36, 9))
        assert all(a != b for a, b in pairwise(picks))


def test_auto_says_why_and_keeps_its_pick_for_a_follow_up():
    first, *rest = typed(
        "用六顶思考帽看看要不要搬家", "go on", "继续说", "OK, tell me more", paradigm="auto"
    )
    assert [each.turn.options.paradigm for each in (first, *rest)] == ["hats"] * 4
    assert "names it" in first.notice.en and first.turn.task == "用六顶思考帽看看要不要搬家"


def test_a_pasted_surrogate_pair_is_joined():
    [outcome] = typed("idea \ud83e\udde0 \ud83e")
    assert outcome.turn.task == "idea 🧠 \ufffd"


WORDS = [
    "/think",
    "tot",
    "deep",
    "once",
    "run",
    "lang",
    "six hats",
    "and",
    "用",
    "思维树",
    "\n",
    "{0}",
    "İ",
]


@given(
    st.lists(
        st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=6).map(" ".join), max_size=4
    )
)
def test_every_line_gets_a_notice_or_a_turn(arguments):
    for outcome in typed(*(f"/think {argument}" for argument in arguments)):
        assert outcome.notice or outcome.turn
        assert outcome.turn is None or outcome.turn.task.strip()


def test_every_completion_is_accepted_and_described():
    first = completion.complete("")
    assert {each.id for each in paradigms.built_in()} < {each.word for each in first}
    for one in first:
        assert one.meaning.en.isascii() and not one.meaning.zh.isascii()
        for two in completion.complete(f"{one.word} "):
            task = " a task" if one.word == "run" else ""
            assert not typed(f"/think {one.word} {two.word}{task}")[0].refused
    assert [each.word for each in completion.complete("once h")] == ["hypothesis", "hats"]


def test_lines_run_headless_and_continue():
    with Server(obedient_server) as server:
        first = cli("--json", "-p", "/think tot", "-p", "one", "-p", "/think lang zh", *on(server))
        second = cli("--json", "--continue", "-p", "two", "-p", "/new", "-p", "three", *on(server))
    assert events(first.stdout, "notice")[0]["state"] == {
        "selection": "tot",
        "intensity": "standard",
        "placement": "thinking",
        "language": "en",
        "mode": "scaffold",
    }
    two, three = events(second.stdout, "result")
    assert two["thinking"].startswith("**思维树**") and three["paradigm"] is None
    one, continued, afresh = (request["messages"] for request in server.requests)
    assert continued[:1] == one and continued[1]["content"].startswith("<thought_tree>")
    assert afresh == [{"role": "user", "content": "three"}]
