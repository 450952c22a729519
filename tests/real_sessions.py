"""Put the real Claude Code, Codex and opencode through a long session behind the proxy.

    python -m tests.real_sessions [--clients FOLDER] [claude] [codex] [opencode]

Run by hand: it installs them with npm. Each has 30 turns on a strict scripted upstream, with tool
loops, a PDF, an overflow and a full context: once with no paradigm, and once under `tot+run`. It
must make the same tool calls and compactions both times.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests import real_clients
from tests.proxy import serving
from tests.scripts import obedient, prompt_of
from tests.server import Refuse, Say, Server
from think_different.models import chat

TURNS = 30
PDF_TURN, LONG_TURNS = 4, range(8, 16)
WINDOW, MAX_OUTPUT, LONGEST_ID = 90_000, 8192, 40
PDF = Path(__file__).parent / "fixtures/documents/offer.pdf"
OVERFLOW = "Trying to keep the first 91000 tokens when context the overflows."
COMPACTION = r"(?i)detailed summary of|checkpoint compaction|Here is the conversation so far"


class ProcessEachTurn:
    overflow_turn = 24

    @contextmanager
    def conversation(self, program, place):
        def ask(n, prompt):
            command = [program, *self.turn(n, prompt)]
            done = subprocess.run(command, capture_output=True, text=True, timeout=300, **place)
            return done.stderr + done.stdout

        yield ask


class Claude(ProcessEachTurn, real_clients.Claude):
    def settings(self, home, url, model):
        limits = {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(WINDOW), "ANTHROPIC_MODEL": model}
        return self.configure(home, url) | limits

    def turn(self, n, prompt):
        return ["-p", prompt, *["--continue"] * (n > 1)]

    def read(self, path):
        return "Read", {"file_path": str(path)}


class Codex(real_clients.Codex):
    # After an overflow it takes its context's size to be the window less all that it has used.
    # So only an early one makes it compact.
    overflow_turn = 1

    def settings(self, home, url, model):
        self.configure(home, url)
        config = home / ".codex/config.toml"
        own = config.read_text().replace('model = "m"', f'model = "{model}"')
        own = own.replace("wire_api", "stream_idle_timeout_ms = 3000, wire_api")
        config.write_text(f"model_context_window = {WINDOW // 3}\n{own}")
        return {}

    @contextmanager
    def conversation(self, program, place):
        """One process, as in its own chat."""
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE) | {"stderr": subprocess.DEVNULL}
        with subprocess.Popen([program, "app-server"], text=True, **place | pipes) as process:

            def send(method, params, until=None):
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=process.stdin, flush=True)
                said = []
                for message in map(json.loads, process.stdout):
                    said.append(message)
                    if message.get("method") == until if until else message.get("id") == method:
                        return said
                raise AssertionError(f"Codex ended: {said[-1:]}")

            def ask(n, prompt):
                params = {"threadId": thread, "input": [{"type": "text", "text": prompt}]}
                return json.dumps(send("turn/start", params, "turn/completed"))

            send("initialize", {"clientInfo": {"name": "test", "version": "1"}})
            started = send("thread/start", {"approvalPolicy": "never"})
            thread = started[-1]["result"]["thread"]["id"]
            try:
                yield ask
            finally:
                process.terminate()

    def read(self, path):
        # It has no tool that reads a PDF as one.
        return "exec_command", {"cmd": f"head -c 30000 {path} | tr -cd '[:print:]\\n'"}


class Opencode(ProcessEachTurn, real_clients.Opencode):
    def settings(self, home, url, model):
        variables = self.configure(home, url)
        path = home / ".config/opencode/opencode.json"
        mock = json.loads(path.read_text())["provider"]["mock"]
        modalities = {"input": ["text", "pdf"], "output": ["text"]}
        limit = {"context": WINDOW // 2, "output": 32_000}
        mock["models"] = {model: {"limit": limit, "modalities": modalities}}
        # It sends a signature back only to a provider of this name, with or without the proxy.
        config = {"provider": {"google": mock}, "enabled_providers": ["google"]}
        config |= dict.fromkeys(("model", "small_model"), f"google/{model}")
        path.write_text(json.dumps(config))
        return variables

    def turn(self, n, prompt):
        return ["run", *["--continue"] * (n > 1), *prompt.split()]

    def read(self, path):
        return "read", {"filePath": str(path)}


class StrictUpstream:
    """A script that refuses what strict servers do. `log` has the agent's own work, in order."""

    def __init__(self, client, work):
        self.client, self.work = client, work
        self.log, self.refusals, self.workflows = [], [], []
        self.is_full = self.has_seen_the_pdf = False

    def begin(self, turn):
        self.turn = turn
        self.to_read = [f"short-{turn}.txt", f"other-{turn}.txt"] if turn % 3 == 0 else []
        self.to_read += [f"long-{turn}.txt"] * (turn in LONG_TURNS)
        for name in self.to_read:
            lines = 400 if name.startswith("long") else 2
            text = "".join(
                f"Line {n} of {name}, with words enough to fill it up.\n" for n in range(lines)
            )
            (self.work / name).write_text(text)
        self.to_read += [PDF.name] * (turn == PDF_TURN)
        self.is_full |= turn == self.client.overflow_turn

    def __call__(self, body):
        if fault := next(self._faults(body), None):
            self.refusals.append((self.turn, fault))
            return Refuse(400, fault)
        parts = (p for m in body["messages"] for p in chat.objects_in(m.get("content")))
        if any(part["type"] not in ("text", "image_url") for part in parts):
            return Refuse(400, "A content part has an unknown type.")  # The proxy then sends text.
        sent = json.dumps([body["messages"], body.get("tools")])
        usage = (len(sent) // 4, 20)
        last = json.dumps([m for m in body["messages"] if m["role"] != "assistant"][-1])
        if "title generator" in json.dumps(body["messages"][0]):
            return "A title"
        if re.search(COMPACTION, last) and "Your part:" not in last:
            self.log.append((self.turn, "compaction"))
            self.is_full = False
            return Say("<summary>The person asked numbered questions.</summary>", usage=usage)
        if self.is_full:
            return Refuse(400, OVERFLOW)
        if "Your part:" in last:
            self.workflows += [self.turn] * ("[Branch_A] " in last.rpartition("Your part:")[2])
            return Say(obedient(prompt_of(body)), usage=usage)
        self.has_seen_the_pdf |= "Page 1" in sent
        if not self.to_read:
            self.log.append((self.turn, "answer"))
            return Say(f"Answer {self.turn}.", usage=usage)
        self.log.append((self.turn, name := self.to_read.pop(0)))
        tool, arguments = self.client.read(self.work / name)
        call = {"index": 0, "id": f"call_{len(self.log)}", "type": "function"}
        call["function"] = {"name": tool, "arguments": json.dumps(arguments)}
        call["extra_content"] = {"google": {"thought_signature": f"signed-{call['id']}"}}
        # Its second call of turn 3 is slower than Codex will wait in silence.
        pieces = [{"tool_calls": [call]}, *[{}] * (15 if name == "other-3.txt" else 0)]
        return Say(pieces, "tool_calls", pause=0.3, usage=usage)

    def _faults(self, body):
        if any(m["role"] in ("system", "developer") for m in body["messages"][1:]):
            yield "A system message must be at the beginning."
        if body.get("max_tokens", 0) > MAX_OUTPUT:
            yield f"max_tokens is too large: at most {MAX_OUTPUT}."
        for message in body["messages"]:
            for call in message.get("tool_calls") or ():
                if len(call["id"]) > LONGEST_ID:
                    yield "A tool call's id is too long."
                if f"signed-{call['id']}" not in json.dumps(call.get("extra_content")):
                    yield "A function call is missing its thought_signature."


def session(client, program, model):
    with Server(None) as server, real_clients.scratch(server) as place:
        server.script = upstream = StrictUpstream(client, Path(place["cwd"]))
        shutil.copy(PDF, place["cwd"])
        flags = ("--base-url", server.url, "--max-output", "8000")
        with serving(*flags, HOME=place["env"]["HOME"], THINK_DIFFERENT_API_KEY="") as proxy:
            place["env"] |= client.settings(Path(place["env"]["HOME"]), proxy.url, model)
            with client.conversation(program, place) as ask:
                for turn in range(1, TURNS + 1):
                    upstream.begin(turn)
                    said = ask(turn, f"Question {turn}: queue or cron?")
                    if f"Answer {turn}." not in said:
                        upstream.log.append((turn, "unanswered"))
                        print(f"  turn {turn}: {said.strip()[-200:]}")
    return upstream


def compare(client, program):
    plain, thinking = (session(client, program, model) for model in ("m", "m+tot+run"))
    assert not plain.refusals + thinking.refusals, plain.refusals + thinking.refusals
    assert plain.log == thinking.log, sorted({*plain.log} ^ {*thinking.log})
    compactions = [turn for turn, what in plain.log if what == "compaction"]
    unanswered = [turn for turn, what in plain.log if what == "unanswered"]
    assert len(compactions) >= 2 and {*unanswered} <= {client.overflow_turn}, (
        compactions,
        unanswered,
    )
    expected = [turn for turn in range(1, TURNS + 1) if turn != client.overflow_turn]
    ran = [turn for turn in thinking.workflows if turn != client.overflow_turn]
    assert ran == expected, f"workflows ran in turns {thinking.workflows}"
    assert plain.has_seen_the_pdf or client.name == "codex", "the PDF's text did not arrive"
    calls = sum("." in what for _, what in plain.log)
    return f"{calls} tool calls, compactions in turns {compactions}, unanswered {unanswered}"


def main():
    clients = {client.name: client for client in (Claude(), Codex(), Opencode())}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="CLIENT", help=", ".join(clients))
    parser.add_argument("--clients", type=Path, metavar="FOLDER", help="keep the clients here")
    given, failures = parser.parse_args(), 0
    with ExitStack() as stack:
        folder = Path(given.clients or stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        for name in given.names or clients:
            if not (program := folder / "node_modules/.bin" / name).exists():
                install = ["npm", "install", "--silent", "--no-audit", "--prefix", folder]
                subprocess.run([*install, clients[name].package], check=True)
            try:
                print(f"passed  {name}: {compare(clients[name], program)}", flush=True)
            except (AssertionError, subprocess.TimeoutExpired) as fault:
                failures += 1
                print(f"FAILED  {name}: {fault}", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
