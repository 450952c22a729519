"""The person's check: a shell command or a function that judges an answer."""

import asyncio
import inspect
import os
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

from think_different.config import values
from think_different.config.options import Options
from think_different.errors import ThinkError, UsageError
from think_different.harness.requests import Verdict
from think_different.locales import Text
from think_different.locales import checks as words
from think_different.locales.changes import NEEDS_A_COMMAND
from think_different.locales.config import A_VARIABLE
from think_different.text import valid_unicode
from think_different.workspace import sandbox
from think_different.workspace.check_command import (
    OUTPUT_LIMIT,
    CheckCommand,
    masked_tail,
    timeout_message,
)

Outcome = bool | tuple[bool, str]
Function = Callable[[str], Outcome | Awaitable[Outcome]]


@dataclass(frozen=True, slots=True)
class Checker:
    """A check and how to run it. It is never stored, so no saved file can make us run a command.

    `withheld` are the variables with named models' keys, and `passed` those of `--check-env`. In an
    eval, `item` is the JSON of the item that is being answered. A check that `judges_project`,
    which an agent has changed, need not read the answer.
    """

    check: str | Function | None = None
    attempts: int = 3
    timeout: float = 60
    withheld: tuple[str, ...] = ()
    item: str = ""
    passed: tuple[str, ...] = field(default=(), repr=False)
    sandboxed: bool = field(default=True, repr=False)
    judges_project: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, options: Options) -> Self:
        """Make the options' check. One that cannot run is refused, before any call is paid for."""
        for name in options.check_env:
            # A value would be shown in the refusal, and is likely a secret.
            if "=" in name:
                raise UsageError(words.ONLY_A_NAME.format(name=name.partition("=")[0][:60]))
            if name not in os.environ:
                raise values.refusal("--check-env", name, A_VARIABLE)
        if options.edit and callable(options.check):
            raise UsageError(NEEDS_A_COMMAND)
        if options.sandbox and isinstance(options.check, str):
            sandbox.backend()
        # A named model's key may be in a variable of any name.
        keys = tuple(filter(None, (model.api_key_env for model in options.models.values())))
        limits = (options.attempts, options.check_timeout)
        return cls(
            options.check, *limits, keys, passed=options.check_env, sandboxed=options.sandbox
        )

    @property
    def status(self) -> Text:
        if self.check is None:
            return words.OFF
        return words.ON.format(attempts=self.attempts, command=self.check)

    async def judge(self, answer: str) -> Verdict:
        if self.check is None:
            raise ThinkError(words.NOT_GIVEN)
        try:
            if isinstance(self.check, str):
                return await self._command(self.check).judge(answer)
            async with asyncio.timeout(self.timeout):
                return await _run_function(self.check, answer)
        except TimeoutError:
            return Verdict(False, timeout_message(self.timeout))
        except OSError as error:
            raise ThinkError(words.CANNOT_START.format(cause=error)) from error

    @property
    def command(self) -> CheckCommand | None:
        return self._command(self.check) if isinstance(self.check, str) else None

    def _command(self, command: str) -> CheckCommand:
        access = (self.withheld, self.passed, self.sandboxed)
        return CheckCommand(command, self.timeout, self.item, *access, self.judges_project)


async def _run_function(function: Function, answer: str) -> Verdict:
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
    message = masked_tail(valid_unicode(str(output or "")[-16 * OUTPUT_LIMIT :]))
    return Verdict(bool(passed), message or ("" if passed else f"It returned {passed!r}."))
