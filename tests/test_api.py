"""`think` and `Session`, as a Python program uses them."""

import asyncio
import inspect
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import think_different
from tests.scripts import cli, events, obedient, obedient_server, on, prompt_of
from tests.server import Server
from think_different import Session, ThinkError, think
from think_different.config.options import GIVEN


class Verdict(BaseModel):
    choice: str
    confidence: float


@dataclass
class Point:
    x: int


@pytest.fixture
def server():
    with Server(obedient_server) as server:
        yield server


def at(server):
    return {"model": "scripted", "base_url": server.url}


def replying(server, *replies):
    waiting = iter(replies)
    server.script = lambda body: next(waiting)


def test_a_session_keeps_its_history_and_its_options(server):
    session = Session("tot", **at(server))
    first, second = session.ask("Queue or cron?"), session.ask("Why?", paradigm="off")
    assert (first.paradigm, second.paradigm, session.ask("And?").paradigm) == ("tot", None, "tot")
    assert [(m.role, m.content) for m in session.messages[:2]] == [
        ("user", "Queue or cron?"),
        ("assistant", first.answer),
    ]
    assert len(session.messages) == 6 and len(server.requests[-1]["messages"]) == 5


def test_a_stream_is_what_json_prints(server):
    streamed = [*Session(**at(server)).stream("/think run tot Go")]
    printed = events(
        cli("--json", "--think", "auto", "-p", "/think run tot Go", *on(server)).stdout
    )
    dumped = [event.model_dump(mode="json") for event in streamed]
    assert dumped[:-1] == printed[:-1]
    assert dumped[-1] | {"run": None} == printed[-1] | {"run": None}
    assert "".join(e.text for e in streamed if e.type == "text") == streamed[-1].answer


def test_to_stop_reading_ends_the_turn(server):
    session = Session("tot", mode="run", **at(server))
    stream = session.stream("Go")
    next(stream)
    stream.close()
    assert session.ask("Again").status == "complete"
    assert [message.content for message in session.messages[::2]] == ["Again"]


def test_a_stream_left_open_does_not_keep_the_program_alive(server):
    code = f"import think_different as t; s = t.Session(**{at(server)}).stream('Go'); next(s)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_a_sessions_seat_or_threshold_blocks_no_other_turn(server):
    session = Session("tot", threshold=7, seats={"converge": "c", "branch": "off"}, **at(server))
    assert session.ask("Go", paradigm="off").paradigm is None
    assert "converge=c" in session.ask("/think status").answer


def test_a_callers_client_serves_one_event_loop_after_another(server):
    model = OpenAIChatModel("own", provider=OpenAIProvider(base_url=server.url, api_key="made-up"))
    results = [asyncio.run(think_different.athink("Go", "off", model=model)) for _ in range(3)]
    assert [result.status for result in results] == ["complete"] * 3


def test_the_async_twins_take_one_turn_at_a_time(server):
    async def converse():
        session = Session("cot", **at(server))
        both = await asyncio.gather(session.aask("A"), session.aask("B"))
        return both, [event async for event in session.astream("C")], session.messages

    (first, second), streamed, messages = asyncio.run(converse())
    assert (first.task, second.task, streamed[-1].task, len(messages)) == ("A", "B", "C", 6)
    assert [len(body["messages"]) for body in server.requests] == [1, 3, 5]


def test_threads_with_loops_of_their_own_take_turns(server):
    session = Session("off", **at(server))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda task: asyncio.run(session.aask(task)), "ABCD"))
    assert [len(body["messages"]) for body in server.requests] == [1, 3, 5, 7]


def test_a_blocking_ask_does_not_wait_for_ever_on_its_own_loop(server):
    async def mixed():
        session = Session("tot", mode="run", **at(server))
        async with aclosing(session.astream("A")) as stream:
            await anext(stream)
            session.ask("B")

    with pytest.raises(ThinkError, match="aask"):
        asyncio.run(mixed())


def test_a_message_may_switch_paradigm_but_names_no_file_model_or_command(server):
    Path("notes.md").write_text("There are 300 recipes.")
    session = Session("off", **at(server))
    assert "hats" in session.ask("/think hats").answer and not server.requests
    assert session.ask("Read @notes.md").paradigm == "hats"
    assert session.ask("/check touch ran").check is None
    with pytest.raises(ThinkError, match="cannot set seats"):
        session.ask("/think seat blue=openai:gpt-5")
    assert "300 recipes" not in str(server.requests)


def test_without_a_store_nothing_is_written(server, home):
    session = Session("tot", mode="run", store=False, **at(server))
    results = [session.ask("A"), session.ask("B"), think("C", "hats", store=False, **at(server))]
    assert [(result.status, result.run) for result in results] == [("complete", None)] * 3
    assert len(session.messages) == 4 and not [*home.rglob("*"), *Path().rglob("*")]


def test_a_budget_gives_a_partial_result(server):
    result = think("Go", "hats", mode="run", max_calls=2, **at(server))
    assert (result.status, result.usage.calls, len(server.requests)) == ("partial", 2, 2)


@pytest.mark.parametrize(
    ("kind", "reply", "value"),
    [
        (Verdict, '{"choice": "cron", "confidence": 0.7}', Verdict(choice="cron", confidence=0.7)),
        (Point, 'Here:\n```json\n{"x": 1}\n```', Point(1)),
        (list[int], "[1, 2]", [1, 2]),
        (Literal["yes", "no"], "yes", "yes"),
        (str, "42", "42"),
        (bool, "false", False),
    ],
)
def test_an_answer_that_fits_the_type_costs_no_more_calls(kind, reply, value, server):
    replying(server, reply)
    result = think("Go", "off", output_type=kind, **at(server))
    assert (result.status, result.output, result.usage.calls) == ("complete", value, 1)
    assert "JSON Schema" in prompt_of(server.requests[0])
    assert "output" not in json.loads(result.model_dump_json())


@pytest.mark.parametrize("mode", ["scaffold", "run"])
def test_a_prose_answer_is_put_into_the_type(mode, server):
    def script(body):
        if "Put the answer above into JSON" not in (prompt := prompt_of(body)):
            return obedient(prompt)
        return '{"x": 3}' if "Your last try" in prompt else '{"x": "three"}'

    server.script = script
    result = Session("tot", mode=mode, **at(server)).ask("Go", output_type=Point)
    assert (result.status, result.output) == ("complete", Point(3))
    assert "valid integer" in prompt_of(server.requests[-1])
    assert server.requests[-1]["response_format"]["json_schema"]["schema"]["required"] == ["x"]


def test_an_answer_that_never_fits_is_partial(server):
    result = think("Go", "off", output_type=Point, **at(server))
    assert (result.status, result.output, result.usage.calls) == ("partial", None, 3)
    assert result.answer and "does not fit the output type" in result.error


def test_a_resume_says_that_it_could_not_validate_the_type(server):
    stopped = think("Go", "tot", mode="run", output_type=Point, max_calls=1, **at(server))
    [result] = events(cli("runs", "resume", stopped.run, "--json").stdout, "result")
    assert "not validated" in result["note"]


def test_a_callers_own_model_takes_every_step_and_no_resume_guesses_at_it():
    def reply(messages, info):
        prompt = messages[-1].parts[-1].content
        text = (
            prompt if isinstance(prompt, str) else "".join(p for p in prompt if isinstance(p, str))
        )
        return ModelResponse([TextPart(obedient(text))])

    session = Session("tot", mode="run", model=FunctionModel(reply))
    assert [session.ask(task).status for task in "AB"] == ["complete", "complete"]
    stopped = think("Go", "tot", mode="run", model=FunctionModel(reply), max_calls=1)
    done = cli("runs", "resume", stopped.run)
    assert done.returncode == 2 and "--model" in done.stderr


@pytest.mark.parametrize(
    "wrong",
    [
        {"max_call": 3},
        {"max_calls": 0},
        {"max_calls": True},
        {"intensity": "huge"},
        {"paradigm": 7},
        {"model": object()},
        {"files": 7},
        {"files": ["missing.md"]},
        {"check": 7},
        {"seats": ["judge"]},
        {"seats": {"judge": 7}},
        {"headers": 7},
        {"models": {"fast": 7}},
        {"output_type": 7},
        {"output_type": Server},
        {"store": "no"},
        {"steer": True, "store": False},
        {"threshold": 9, "mode": "scaffold"},
    ],
    ids=lambda wrong: "-".join(wrong),
)
def test_wrong_arguments_raise_before_any_call(wrong, server):
    options = {"paradigm": "tot"} | at(server) | wrong
    with pytest.raises(ThinkError):
        think("Go", **options)
    with pytest.raises(ThinkError):
        Session(**options).ask("Go")
    assert not server.requests


@pytest.mark.parametrize("task", ["", " ", None, 7, b"Go"])
def test_a_task_must_be_text(task, server):
    with pytest.raises(ThinkError):
        think(task, **at(server))
    with pytest.raises(ThinkError):
        Session(**at(server)).ask(task)


def test_the_signature_shows_every_option_and_the_version_is_the_packages():
    assert [*inspect.signature(think).parameters] == ["task", *GIVEN]
    assert think_different.__version__ == version("think-different")
