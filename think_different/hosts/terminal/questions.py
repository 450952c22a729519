"""Prompts the user at the terminal: for a workflow's questions, and at a gate."""

import sys
from collections.abc import Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output

from think_different.errors import ThinkError
from think_different.locales import Language
from think_different.locales import council as words
from think_different.markers import inert


async def ask(questions: Sequence[str], language: Language) -> list[str]:
    """Ask each question. Ctrl-C leaves the run paused on disk, and Ctrl-D skips the rest."""
    session: PromptSession[str] = PromptSession(output=create_output(sys.stderr))
    answers: list[str] = []
    print(f"\n{words.ASKING[language]}", file=sys.stderr)
    for number, question in enumerate(questions, 1):
        print(f"{number}. {inert(question)}", file=sys.stderr)
        try:
            answers.append(await session.prompt_async("? "))
        except EOFError:
            break
        except KeyboardInterrupt as error:
            raise ThinkError(words.WAITS_ON_DISK) from error
    return answers


async def at_gate(menu: str) -> str | None:
    """Read a steering command. Ctrl-C gives None, which pauses the run; Ctrl-D continues."""
    print(f"\n{inert(menu)}", file=sys.stderr)
    try:
        return str(await PromptSession(output=create_output(sys.stderr)).prompt_async("? "))
    except EOFError:
        return ""
    except KeyboardInterrupt:
        return None
