"""A real pseudo-terminal, read through a terminal emulator."""

import os
import time
from contextlib import suppress

import pexpect
import pyte

UP, DOWN, ENTER, ESCAPE, CTRL_C, CTRL_D = "\x1b[A", "\x1b[B", "\r", "\x1b", "\x03", "\x04"
CTRL_O = "\x0f"


class Terminal:
    def __init__(self, command, columns=80, rows=50, **variables):
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | variables
        self.child = pexpect.spawn(
            command[0], command[1:], env=environment, dimensions=(rows, columns), encoding="utf-8"
        )
        self.screen = pyte.Screen(columns, rows)
        self.screen.write_process_input = self.child.send
        self._stream = pyte.Stream(self.screen)
        self.output = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join(
            "".join(row[x].data for x in range(self.screen.columns)).rstrip() for row in rows
        )

    def send(self, keys):
        self.child.send(keys)

    def wait(self, condition, timeout=60):
        """Read until the screen shows a text, or a function of it holds."""
        holds = condition if callable(condition) else lambda text: condition in text
        deadline = time.monotonic() + timeout
        while not holds(self.text):
            assert time.monotonic() < deadline, f"never saw {condition!r}:\n{self.text}"
            with suppress(pexpect.TIMEOUT):
                chunk = self.child.read_nonblocking(65536, 0.05)
                self.output += chunk
                self._stream.feed(chunk)

    def ready(self):
        """Wait for an empty prompt under the cursor."""
        self.wait(lambda text: text.split("\n")[self.screen.cursor.y] == "›")

    def enter(self, line, then):
        self.ready()
        self.send(line + ENTER)
        self.wait(then)

    def exit_code(self):
        self.child.expect(pexpect.EOF, timeout=30)
        return self.child.wait()
