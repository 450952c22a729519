"""The person's check: a shell command or a function that judges an answer."""

import asyncio
import inspect
import os
import re
import signal
import tempfile
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from think_different.config import Settings, values
from think_different.errors import ThinkError
from think_different.harness.requests import Verdict
from think_different.locales import Text
from think_different.locales import checks as words
from think_different.text import well_formed

Outcome = bool | tuple[bool, str]
Function = Callable[[str], Outcome | Awaitable[Outcome]]

OUTPUT_LIMIT = 4000
_KEYS = re.compile(
    r"(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|CREDENTIALS)(?:_|$)"
    r"|^(?:OPENAI|ANTHROPIC|AZURE|CEREBRAS|CLAUDE|COHERE|DEEPSEEK|FIREWORKS|GEMINI|GOOGLE|GROK|GROQ"
    r"|HEROKU|LITELLM|MISTRAL|MOONSHOT|OLLAMA|OPENROUTER|TOGETHER|XAI)_.*(?:KEY|SECRET|HEADERS)$",
    re.IGNORECASE,
)
_NOT_CODE = ("", "text", "txt", "plaintext", "console", "output", "pycon")
# Beside a program, these say how to install it or what it gives.
_ASIDES = ("bash", "powershell", "batch", "json", "yaml", "toml", "ini", "csv", "diff", "markdown")
# The group also ends when our end of its standard input closes, so it cannot outlive a kill.
_GUARDED = (
    "exec 3<&0; ( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); "
    'exec sh -c "$1" <"$THINK_DIFFERENT_ANSWER" 3<&-'
)
_DRAIN_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Checker:
    """It lives in memory alone: nothing that is stored can name a command.

    In an eval, `item` is the JSON of the item that is being answered.
    """

    check: str | Function | None = None
    attempts: int = 3
    timeout: float = 60
    withheld: tuple[str, ...] = ()
    item: str = ""

    @classmethod
    def of(cls, check: object = None, attempts: object = None, timeout: object = None) -> Self:
        """Build one from what a person gave, or refuse that by its flag's name."""
        is_command = isinstance(check, str) and check.strip() and "\0" not in check
        if not (check is None or is_command or callable(check)):
            raise values.refusal("--check", check, words.A_CHECK)
        given = {"check": check}
        if attempts is not None:
            given["attempts"] = values.check("attempts", attempts, "--attempts")
        if timeout is not None:
            given["timeout"] = values.check("max_seconds", timeout, "--check-timeout")
        return cls(**given)  # type: ignore[arg-type]

    def told(self, argument: str) -> Self:
        """Apply what follows `/check`: a command, `off`, or nothing."""
        if not argument:
            return self
        is_off = values.choice("startup", argument) == "off"
        return replace(self, check=self.of(None if is_off else argument).check)

    def running(self, command: str, flag: str) -> Self:
        if not command.strip() or "\0" in command:
            raise values.refusal(flag, command, words.A_CHECK)
        return replace(self, check=command)

    def without_keys_of(self, settings: Settings) -> Self:
        """A named model's key may be in a variable of any name."""
        variables = (each.api_key_env for each in settings.models.values())
        return replace(self, withheld=tuple(filter(None, variables)))

    @property
    def status(self) -> Text:
        if self.check is None:
            return words.OFF
        return words.ON.format(attempts=self.attempts, command=self.check)

    async def judge(self, answer: str) -> Verdict:
        if self.check is None:
            raise ThinkError(words.NOT_GIVEN)
        if isinstance(self.check, str):
            return await _run(self.check, answer, self)
        try:
            async with asyncio.timeout(self.timeout):
                return await _call(self.check, answer)
        except TimeoutError:
            return Verdict(False, _too_slow(self.timeout))


def code_of(answer: str) -> tuple[str, str]:
    """Join the blocks in the answer's main language, and give that language's file suffix.

    That leaves out an install command or sample output. An answer with no fence is all code.
    """
    from markdown_it import MarkdownIt

    fences = (token for token in MarkdownIt().parse(answer) if token.type == "fence")
    blocks = [(*_language(each.info), each.content) for each in fences]
    sizes: Counter[tuple[str, str]] = Counter()
    for language, suffix, code in blocks:
        sizes[language, suffix] += len(code)
    if not sizes:
        return f"{answer}\n", ""
    main = max(
        sizes, key=lambda kind: (kind[0] not in _NOT_CODE, kind[0] not in _ASIDES, sizes[kind])
    )
    return "\n".join(code for *kind, code in blocks if tuple(kind) == main), main[1]


def _language(info: str) -> tuple[str, str]:
    from pygments.lexers import get_all_lexers

    name = re.split(r"[\s,:{]", info.strip().lower())[0]
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        if name in aliases and name not in _NOT_CODE and patterns:
            return aliases[0], Path(patterns[0]).suffix
    return name, ""


class _Output(asyncio.SubprocessProtocol):
    """Keeps the end of what a process prints."""

    def __init__(self) -> None:
        self.end = b""
        self.exited, self.closed = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.end = (self.end + data)[-OUTPUT_LIMIT:]

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


async def _run(command: str, answer: str, checker: Checker) -> Verdict:
    timeout, withheld = checker.timeout, checker.withheld
    code, suffix = code_of(answer)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not (_KEYS.search(name) or name in withheld)
    }
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            files = {"ANSWER": ("answer.md", answer), "CODE": (f"candidate{suffix}", code)}
            files |= {"ITEM": ("item.json", checker.item)} if checker.item else {}
            for kind, (name, text) in files.items():
                (path := Path(folder, name)).write_bytes(text.encode())
                environment[f"THINK_DIFFERENT_{kind}"] = str(path)
            status, printed = await _in_its_own_group(command, environment, timeout)
    except OSError as error:
        raise ThinkError(words.CANNOT_START.format(cause=error)) from error
    output = printed.decode(errors="replace").replace(f"{folder}{os.sep}", "").strip()
    if status in (126, 127):
        raise ThinkError(
            words.CANNOT_START.format(cause=words.EXIT.format(code=status, output=output))
        )
    if status is None:
        return Verdict(False, f"{output}\n{_too_slow(timeout)}".strip())
    return Verdict(status == 0, output or (f"It exited with status {status}." if status else ""))


async def _in_its_own_group(
    command: str, environment: dict[str, str], timeout: float
) -> tuple[int | None, bytes]:
    """Return the exit status, or None at the timeout, and the end of the output."""
    process, output = await asyncio.get_running_loop().subprocess_exec(
        _Output,
        *("sh", "-c", _GUARDED, "sh", command),
        stderr=asyncio.subprocess.STDOUT,
        env=environment,
        start_new_session=True,
    )
    try:
        await _wait(output.exited, timeout)
        status = process.get_returncode()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.get_pid(), signal.SIGKILL)
        # A process that left the group can hold the pipe open for ever.
        await _wait(output.closed, _DRAIN_SECONDS)
        process.close()
    return status, output.end


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def _call(function: Function, answer: str) -> Verdict:
    # Not the loop's own threads: a function that hangs would hold up the loop's end.
    thread = ThreadPoolExecutor(1)
    try:
        outcome: object = await asyncio.wrap_future(thread.submit(function, answer))
        outcome = await outcome if inspect.isawaitable(outcome) else outcome
    except (Exception, SystemExit) as error:  # The function may run the model's code.
        outcome = False, "".join(traceback.format_exception_only(error))
    finally:
        thread.shutdown(wait=False)
    passed, output = outcome if isinstance(outcome, tuple) and len(outcome) == 2 else (outcome, "")
    # A text or an exit code could mean either, and a wrong guess would pass a wrong answer.
    if (kind := type(passed).__name__) not in ("bool", "bool_", "NoneType", "Match"):
        raise ThinkError(words.CANNOT_START.format(cause=words.RETURNED_OTHER.format(kind=kind)))
    said = well_formed(str(output or "")[-OUTPUT_LIMIT:]).strip()
    return Verdict(bool(passed), said or ("" if passed else f"It returned {passed!r}."))


def _too_slow(seconds: float) -> str:
    return f"The check timed out after {seconds:g} seconds."
