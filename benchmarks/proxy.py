"""The proxy beside its upstream and optillm 0.4.0: python -m benchmarks.proxy [OPTILLM]"""

import asyncio
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.proxy import serving
from tests.scripts import prompt_of
from tests.server import Say, Server

LATENCY = 0.2


def slow(body):
    time.sleep(LATENCY)
    return Say(["<reasoning>word", *[" word"] * 10, "</reasoning><answer>a</answer>"], pause=0.02)


def echo(body):
    return Say(["<answer>", prompt_of(body).partition("\n")[0], "</answer>"])


def request(model, text="Why?", history=()):
    return {
        "model": model,
        "stream": True,
        "messages": [*history, {"role": "user", "content": text}],
    }


def history(turns):
    messages = []
    for n in range(turns):
        messages.append({"role": "user", "content": f"Why does step {n} fail? " + "word " * 95})
        thinking = {"reasoning_content": "**Reasoning**\n" + "word " * 50}
        messages.append({"role": "assistant", "content": "word " * 50} | thinking)
    return messages


def first_word(url, model, route="chat/completions"):
    times = []
    with httpx2.Client(timeout=60) as client:
        for _ in range(11):
            began = time.perf_counter()
            body = request(model) | ({"input": "Why?"} if route == "responses" else {})
            with client.stream("POST", f"{url}/{route}", json=body) as response:
                heard = [time.perf_counter() for line in response.iter_lines() if "word" in line]
            times.append(heard[0] - began)
    return statistics.median(times)


async def at_once(url, count):
    async def one(client, text):
        response = await client.post(f"{url}/chat/completions", json=request("m+cot", text))
        chunks = [json.loads(line[5:]) for line in response.text.splitlines() if "choices" in line]
        return "".join(each["choices"][0]["delta"].get("content", "") for each in chunks) == text

    async with httpx2.AsyncClient(timeout=120, limits=httpx2.Limits()) as client:
        return sum(await asyncio.gather(*(one(client, f"stream {n}") for n in range(count))))


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 2**20


def cpu_seconds(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def optillm(command, upstream):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--base-url", upstream]
    with tempfile.TemporaryDirectory() as home:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            [command, *flags], env={"HOME": home, "OPENAI_API_KEY": "dummy"}, **quiet
        )
        try:
            with httpx2.Client(transport=httpx2.HTTPTransport(retries=8)) as client:
                client.get(f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def main(peer=None):
    with Server(slow) as server, serving("--base-url", server.url) as proxy:
        direct, pid = first_word(server.url, "m"), proxy.process.pid
        for route in ("chat/completions", "responses", "messages"):
            print(f"first token, {route}: {first_word(proxy.url, 'm', route) / direct:.3f}x direct")
        for model in ("m+cot", "m+cot+run"):
            print(f"first token, {model}: {(first_word(proxy.url, model) - direct) * 1000:+.1f} ms")
        if peer:
            with optillm(peer, server.url) as url:
                for model in ("none-m", "cot_reflection-m"):
                    print(f"optillm, {model}: {first_word(url, model) / direct:.3f}x direct")

        server.script = lambda body: time.sleep(3) or echo(body)
        print(f"intact: {asyncio.run(at_once(proxy.url, 200))} of 200, {server.peak} at once")

        server.script = echo
        with httpx2.Client(base_url=proxy.url, timeout=60) as client:

            def send(count, history=(), models=("m", "m+cot")):
                began = cpu_seconds(pid)
                for n in range(count):
                    body = request(models[n % len(models)], f"Why does job {n} fail?", history)
                    client.post("/chat/completions", json=body).raise_for_status()
                    server.requests.clear()
                return cpu_seconds(pid) - began

            send(500)
            before = megabytes(pid)
            send(10_000)
            print(f"memory after 10,000 more requests: {megabytes(pid) / before:.3f}x")
            for model in ("m+cot", "m+auto"):
                short, long = (send(20, history(turns), [model]) for turns in (100, 1000))
                print(f"ten times the history, {model}: {long / short:.1f}x the time")


if __name__ == "__main__":
    main(*sys.argv[1:])
