"""Scaffold mode: the instructions that make one reply carry a paradigm's structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from think_different.config import Intensity, Mode
from think_different.harness.requests import Call, Job, Workflow
from think_different.locales import paradigms as words
from think_different.markers import Section
from think_different.paradigms.base import IN_USE, KEY_FACT, REREAD, THE_ANSWER, Paradigm

if TYPE_CHECKING:
    from think_different.harness.model import Message

_OPENING = "<thinking_contract>\nThink your reply through with:"
_RULES = (
    "Write in the language of the user's message, and keep the markers as they are. A simple "
    "message gets one line a section, but no section is ever left out. Invent no rival or defect "
    "to fill one. If you need tools, use them first: the format is for your final reply."
)

ENDED = (
    "<thinking_contract>\nThe earlier thinking format has ended. Reply as you normally would, "
    "without its sections or markers.\n</thinking_contract>"
)


@lru_cache(maxsize=64)
def full_contract(paradigm: Paradigm, intensity: Intensity) -> str:
    skeleton = "\n".join(_template(section, move) for section, move in paradigm.moves.items())
    has_draft = any(section.id == "draft" for section in paradigm.sections)
    final_review = IN_USE if has_draft or intensity == "light" else REREAD
    return (
        f"{_OPENING} {paradigm.title}. This replaces any "
        "earlier format. In the visible reply, write these sections in order, each with its marker "
        "exactly as shown, never as a heading or inside a code fence. They are for thinking "
        f"in, so reason in prose. {KEY_FACT} At the end of the last section, {final_review}\n\n"
        f"{skeleton}\n<answer>\nWrite {THE_ANSWER} {paradigm.answer}\n</answer>\n\n"
        f"{paradigm.depth.get(intensity, '')}\n{_RULES}\n</thinking_contract>"
    )


def _reminder(paradigm: Paradigm) -> str:
    markers = " ".join(section.emoji or f"<{section.id}>" for section in paradigm.sections)
    return (
        f"<thinking_contract>\nKeep the format of {paradigm.title}, however simple the message: "
        f"{markers} <answer>. The answer is your whole reply.\n</thinking_contract>"
    )


@dataclass(frozen=True, slots=True)
class ContractState:
    """What a model's history holds: the `contract` in force, and whether its reply was `marked`."""

    contract: str = ""
    marked: bool = False

    @classmethod
    def in_history(cls, history: Sequence["Message"]) -> "ContractState":
        prompts = (message.content for message in reversed(history) if message.role == "user")
        latest = next((text for text in prompts if _OPENING in text or text.endswith(ENDED)), ENDED)
        replies = [message.content for message in history if message.role == "assistant"]
        return cls("" if latest.endswith(ENDED) else latest, "</answer>" in "".join(replies[-1:]))


def for_turn(
    paradigm: Paradigm | None, mode: Mode, intensity: Intensity, seen: ContractState
) -> tuple[str, ContractState]:
    """Choose the text to append to a turn, and say what the model has seen after it.

    That is the contract if it is new or was trimmed away, and a reminder if not. With thinking
    off it is a notice that the contract has ended, since a model copies its own earlier format.
    """
    if paradigm is None:
        return (ENDED if seen.contract or seen.marked else ""), ContractState()
    if mode == "run":
        return "", ContractState(seen.contract, marked=True)
    whole = full_contract(paradigm, intensity)
    text = _reminder(paradigm) if seen.contract.endswith(whole) else whole
    return text, ContractState(whole, marked=True)


def one_reply(job: Job) -> Workflow:
    """The workflow of a scaffold turn, and of a turn with no paradigm."""
    [reply] = yield [Call("reply", words.ANSWER, None, "", role="whole")]
    return reply.answer


def _template(section: Section, move: str) -> str:
    if section.emoji:
        return f"{section.emoji} {section.label}: {move}"
    return f"<{section.id}>\n{move}\n</{section.id}>"
