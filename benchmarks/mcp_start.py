"""Time a new MCP server's first replies. Codex waits one second for the list of tools."""

import json
import statistics
import subprocess
import sys
import tempfile
import time

LIMIT = 0.5
ROUNDS = 7
CLIENT = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
REQUESTS = {
    "initialize": CLIENT | {"protocolVersion": "2025-11-25"},
    "tools/list": {},
    "tools/call": {"name": "think", "arguments": {}},
}


def seconds(home):
    command = [sys.executable, "-m", "think_different", "mcp"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    start = time.perf_counter()
    with subprocess.Popen(command, env={"HOME": home}, text=True, **pipes) as server:
        for number, (method, params) in enumerate(REQUESTS.items()):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
            yield time.perf_counter() - start
        server.communicate()


def main():
    with tempfile.TemporaryDirectory() as home:
        rounds = [list(seconds(home)) for _ in range(ROUNDS)]
    medians = dict(zip(REQUESTS, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    for method, taken in medians.items():
        print(f"{method}  {taken:.2f} s")
    return medians["tools/list"] > LIMIT


if __name__ == "__main__":
    sys.exit(main())
