"""The real `serve` command, on a free loopback port."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from tests.scripts import COMMAND


@dataclass
class Proxy:
    url: str
    process: subprocess.Popen
    log: str = ""


@contextmanager
def serving(*arguments, limits="", **variables):
    process = subprocess.Popen(
        [
            "sh",
            "-c",
            f'{limits}\nexec "$@"',
            "sh",
            *COMMAND,
            "serve",
            "--port",
            "0",
            "--json",
            *arguments,
        ],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    proxy = Proxy("", process)
    try:
        proxy.url = json.loads(process.stdout.readline())["url"]
        yield proxy
    finally:
        process.terminate()
        proxy.log = "".join(process.communicate(timeout=30))
