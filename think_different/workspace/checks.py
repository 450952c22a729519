"""The person's check: a shell command or a function that judges an answer."""

import asyncio
import inspect
import os
import traceback
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self

from think_different.config import Settings, values
from think_different.errors import ThinkError, UsageError
from think_different.harness.requests import Verdict
from think_different.locales import Text
from think_different.locales import checks as words
from think_different.text import valid_unicode
from think_different.workspace import sandbox
from think_different.workspace.check_command import OUTPUT_LIMIT, CheckCommand, shown, too_slow

Outcome = bool | tuple[bool, str]
Function = Callable[[str], Outcome | Awaitable[Outcome]]


@dataclass(frozen=True, slots=True)
class Checker:
    """A check and how to run it. It lives in memory alone: nothing stored can name a command.

    `withheld` are the variables with named models' keys, and `passed` those of `--check-env`. In an
    eval, `item` is the JSON of the item that is being answered.
    A check that `judges_project`, which an agent has changed, need not read the answer.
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
    def of(
        cls,
        check: object = None,
        attempts: object = None,
        timeout: object = None,
        *,
        variables: object = (),
        sandboxed: object = True,
    ) -> Self:
        """Build one from what a person gave, or refuse that by its flag's name."""
        if not isinstance(sandboxed, bool):
            raise values.refusal("sandbox", sandboxed, Text("True, False"))
        given: dict[str, object] = {"passed": _variables(variables), "sandboxed": sandboxed}
        if attempts is not None:
            given["attempts"] = values.check("attempts", attempts, "--attempts")
        if timeout is not None:
            given["timeout"] = values.check("max_seconds", timeout, "--check-timeout")
        checker = cls(**given)  # type: ignore[arg-type]
        if check is None or callable(check):
            return replace(checker, check=check)
        return checker.running(check, "--check")

    def told(self, argument: str) -> Self:
        """Apply what follows `/check`: a command, `off`, or nothing."""
        if not argument:
            return self
        if values.choice("startup", argument) == "off":
            return replace(self, check=None)
        return self.running(argument, "--check")

    def running(self, command: object, flag: str) -> Self:
        """Take a command. Where no sandbox works it is refused now, before any call is paid for."""
        if not isinstance(command, str) or not command.strip() or "\0" in command:
            raise values.refusal(flag, command, words.A_CHECK)
        if self.sandboxed:
            sandbox.backend()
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
        try:
            if isinstance(self.check, str):
                return await self._command(self.check).judge(answer)
            async with asyncio.timeout(self.timeout):
                return await _call(self.check, answer)
        except TimeoutError:
            return Verdict(False, too_slow(self.timeout))
        except OSError as error:
            raise ThinkError(words.CANNOT_START.format(cause=error)) from error

    def _command(self, command: str) -> CheckCommand:
        rights = (self.withheld, self.passed, self.sandboxed)
        return CheckCommand(command, self.timeout, self.item, *rights, self.judges_project)


def _variables(given: object) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    for name in names:
        # A value would be shown in the refusal, and is likely a secret.
        if isinstance(name, str) and "=" in name:
            raise UsageError(words.ONLY_A_NAME.format(name=name.partition("=")[0][:60]))
        if not isinstance(name, str) or name not in os.environ:
            raise values.refusal("--check-env", name, words.A_VARIABLE)
    return tuple(map(str, names))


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
    said = shown(valid_unicode(str(output or "")[-16 * OUTPUT_LIMIT :]))
    return Verdict(bool(passed), said or ("" if passed else f"It returned {passed!r}."))
