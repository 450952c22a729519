"""Names, a missing extra, and the real 360M model."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.scripts import job
from think_different.errors import ModelError, UsageError
from think_different.harness.model import Message, Request
from think_different.harness.requests import Call
from think_different.hosts.cli import cli as root
from think_different.locales import Text
from think_different.models.local.cache import gguf_path
from think_different.models.local.model import LocalModel
from think_different.models.local.names import DEFAULT, HubModel, parse_name

SMALL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"


def quiet(*_):
    pass


def ask(text, **options):
    return Request((Message("user", text),), temperature=0, **options)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("local", DEFAULT),
        ("local:acme/m-GGUF", HubModel("acme/m-GGUF")),
        ("local:acme/m:q4/m.gguf", HubModel("acme/m", "q4/m.gguf")),
        ("local:models/m.gguf", Path("models/m.gguf")),
        (r"local:C:\models\m.GGUF", Path(r"C:\models\m.GGUF")),
        ("local:C:/models/m.gguf", Path("C:/models/m.gguf")),
    ],
)
def test_names(name, expected):
    assert parse_name(name) == expected


@pytest.mark.parametrize("name", ["local:", "local:m", "local:a/b:../m.gguf", "local:a/b:m.bin"])
def test_bad_names_are_refused(name):
    with pytest.raises(UsageError, match="OWNER/REPO"):
        LocalModel(name, quiet)


def test_a_path_may_start_at_home(home):
    with pytest.raises(ModelError, match="no model file"):
        gguf_path("local:~/m.gguf", quiet)
    (home / "m.gguf").touch()
    assert gguf_path("local:~/m.gguf", quiet) == home / "m.gguf"


@pytest.mark.parametrize("command", [["eval", "tasks.csv"], ["compare", "Why?"], ["-p", "Why?"]])
def test_a_command_shows_what_a_model_says_from_the_thread_that_loads_it(command, monkeypatch):
    def fetch(name, on_status):
        on_status(Text("Downloading"), 0.5)
        on_status(Text("Converting"), None)
        raise ModelError(Text("The disk is full."))

    monkeypatch.setattr("think_different.models.local.model.gguf_path", fetch)
    Path("tasks.csv").write_text("question,answer\nWhat is 1+1?,2\n")
    done = CliRunner().invoke(root, [*command, "--think", "cot", "--model", "local"])
    assert "Converting" in done.output and "disk is full" in done.output + str(done.exception)


def test_a_missing_extra_is_found_at_first_use(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    model = LocalModel("local", quiet)
    with pytest.raises(ModelError, match=r'pip install "\.\[local\]".*--model'):
        asyncio.run(model.complete(ask("Hello"), quiet))
    with pytest.raises(ModelError, match="not installed"):
        asyncio.run(model.check())


@pytest.mark.live
def test_calls_run_side_by_side():
    model = LocalModel(SMALL, quiet)
    requests = [
        ask("What is the capital of France?"),
        ask("Write a long story.", max_tokens=5),
        ask(
            "Should we rewrite our app?",
            call=Call("black", Text("", ""), None, ""),
            job=job("light"),
        ),
    ]

    async def together():
        return await asyncio.gather(*(model.complete(request, quiet) for request in requests))

    capital, story, risk = asyncio.run(together())
    assert "Paris" in capital.text
    assert (story.finish, story.output_tokens) == ("cut", 5)
    assert risk.text.startswith("The biggest risk is that ")
    assert risk.text.endswith(".")


@pytest.mark.live
def test_a_reply_follows_a_schema():
    city = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    request = ask("What is the capital of France?", schema=city)
    reply = asyncio.run(LocalModel(SMALL, quiet).complete(request, quiet))
    assert "Paris" in json.loads(reply.text)["city"]


@pytest.mark.live
def test_a_cancelled_call_gives_its_context_back():
    model = LocalModel(SMALL, quiet)

    async def cancel_then_ask():
        story = ask("Write a long story.", max_tokens=100_000)
        call = asyncio.create_task(model.complete(story, lambda _: call.cancel()))
        with pytest.raises(asyncio.CancelledError):
            await call
        return await model.complete(ask("What is the capital of France?"), quiet)

    assert "Paris" in asyncio.run(cancel_then_ask()).text
