"""Scripted models, and ways to run the product on them."""

import asyncio
import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.server import Refuse, Say
from think_different.config import NamedModel
from think_different.config.options import Options
from think_different.harness.listener import Listener
from think_different.harness.model import Delta, Reply
from think_different.harness.requests import Check, Job, Verdict
from think_different.models import ignore, open_named
from think_different.models.endpoint import KEY_VARIABLE
from think_different.paradigms import catalog
from think_different.runs import runner
from think_different.runs.journals import JournalFile
from think_different.session.state import State
from think_different.settings import Settings

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(40))
COMMAND = [sys.executable, "-m", "think_different"]


def open_model(name, base_url=None, *, on_status=ignore):
    return open_named(NamedModel(name, base_url, KEY_VARIABLE if base_url else None), on_status)


def cli(*arguments, stdin="", timeout=120, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )


def on(server):
    return ["--model", "scripted", "--base-url", server.url]


def events(output, kind=None):
    parsed = [json.loads(line) for line in output.splitlines()]
    return [event for event in parsed if kind in (None, event["type"])]


def prompt_of(body):
    content = body["messages"][-1]["content"]
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def obedient(prompt):
    """A reply in the format that the prompt's last instruction asks for, whatever the paradigm."""
    if "<thinking_contract>" in prompt:
        contract = prompt.rpartition("<thinking_contract>")[2]
        tags = dict.fromkeys(re.findall(r"<([a-z_:]+)>", contract))
        hats = "".join(f"{hat} a view\n" for hat in re.findall("[⚪🔴⚫🟡🟢🔵]", contract))
        return hats + "".join(f"<{tag}>{tag} text</{tag}>" for tag in tags) or "plain reply"
    if "Your part:" not in prompt:
        return "plain reply"
    step = prompt.rpartition("Your part:")[2]
    if "The topic LOOP_COMPLETE" in step:
        return 'Some thought.<event topic="LOOP_COMPLETE"></event>'
    if '{"speech"' in step:
        claim = {"id": re.search(r'"id": "(\w+)"', step)[1], "text": "a point"}
        links = {"opposes": ["Y1"]} if "Now attack" in step else {}
        return json.dumps({"speech": "A view.", "claims": [claim | links]})
    fields = {"Score": "9/10", "Severity": "high", "Status": "supported", "Kind": "hard"}
    fields |= {"From": "A1, B2", "Check": "holds", "Result": "42"}
    name = next((name for name in fields if f"{name}:" in step), None)
    ending = f"{name}: {fields[name]}" if name else ""
    labels = re.findall(r"(?m)^\[([\w.]+)\]", step)
    reply = "\n".join(
        f"[{label}] about {label.lower()} | {ending}".rstrip("| ") for label in labels
    )
    reply = reply.replace(
        "[Branch_B] about branch_b | Score: 9", "[Branch_B] a weak idea | Score: 3"
    )
    if "Group:" in step:
        reply = "\n".join(f"[{x}] itself | Group: g{n}" for n, x in enumerate(labels, 1))
    reply += "\nWinner: tie" * ("Winner:" in step)
    reply = reply or f"Some thought.\n{ending}".strip()
    return reply + ("\n<answer>The conclusion.</answer>" if "<answer>" in step else "")


def obedient_server(body):
    return obedient(prompt_of(body))


def turn(paradigm, task="Which way?", mode="run", **options):
    settings = Settings().change(paradigm=paradigm or "off", mode=mode, **options)
    return settings.turn(task, catalog.get(paradigm) if paradigm else None)


def state(**values):
    """A `/think` state on a host's own model, from its options and its other fields."""
    options = {name: values.pop(name) for name in [*values] if name in Options.model_fields}
    return State(Settings().change(**options), **{"seed": 0} | values)


def job(intensity, task=""):
    return Job(task, Options(intensity=intensity))


def reopen(run_id):
    return runner.resume(JournalFile.open(run_id))


@dataclass
class Played:
    result: object
    prompts: dict
    waves: int

    def gate(self, step):
        return next(each.gate for each in self.result.steps if each.id == step)


def play(paradigm, replies=None, *, check=None, attempts=3, files=(), access=None, **options):
    """Run a workflow with no model: `replies` by call id, and an obedient reply to the rest."""
    asked = turn(paradigm, check=check, attempts=attempts, store=False, **options)
    run = runner.start(asked, files=files, access=access)
    prompts, waves = {}, 0
    while run.engine.ready:
        waves += 1
        for call, request in run.engine.ready.items():
            if isinstance(request, Check):
                run.receive_verdict(call, Verdict(*check(request.subject)))
                continue
            prompts[call] = run.request(call).messages[-1].content
            reply = (replies or {}).get(call, obedient(prompts[call]))
            run.receive(call, reply if isinstance(reply, Reply) else Reply(reply))
    return Played(run.result(), prompts, waves)


@dataclass
class Scripted:
    """A `Model` whose script gets the prompt, and returns a text or a `Reply`, or raises."""

    script: object = obedient
    chunk: int = 5
    name: str = "scripted"
    requests: list = field(default_factory=list)
    flying: int = 0
    peak: int = 0

    async def complete(self, request, on_delta):
        self.requests.append(request)
        reply = self.script(request.messages[-1].content)
        if isinstance(reply, str):
            reply = Reply(reply, input_tokens=10, output_tokens=5, cost=0.01)
        self.flying += 1
        self.peak = max(self.peak, self.flying)
        if reply.reasoning:
            on_delta(Delta("reasoning", reply.reasoning))
        for start in range(0, len(reply.text), self.chunk):
            await asyncio.sleep(0)
            on_delta(Delta("text", reply.text[start : start + self.chunk]))
        self.flying -= 1
        return reply

    async def aclose(self):
        pass


class Heard(Listener):
    def __init__(self):
        self.events = []

    def emit(self, event):
        self.events.append(event)


def driven(run, model=None, first_call="warms_cache", **budget):
    heard, run.options = Heard(), run.options.changed(**budget)
    work = runner.execute(run, heard, model=model or Scripted(), first_call=first_call)
    return asyncio.run(work), heard.events


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def calling_tools(*calls, text=""):
    """A reply that calls tools, each given as its name and its arguments."""
    deltas = [
        {
            "tool_calls": [
                {
                    "index": n,
                    "id": f"call_{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
            ]
        }
        for n, (name, arguments) in enumerate(calls)
    ]
    return Say([text, *deltas], finish="tool_calls")


def asked_in(body):
    """A request's last prompt, which tool results may follow."""
    return prompt_of({"messages": [m for m in body["messages"] if m["role"] == "user"]})


def small_server(tokens, script=obedient_server, says="maximum context length is {} tokens"):
    """A script that refuses a request of more than `tokens`, at 3.3 bytes each."""

    def limited(body):
        is_too_long = len(json.dumps(body["messages"], ensure_ascii=False).encode()) > tokens * 3.3
        return Refuse(400, says.format(tokens)) if is_too_long else script(body)

    return limited
