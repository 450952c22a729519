"""Where a meeting stands and what comes next, for an agent that plays the hats itself."""

import shlex
from typing import Any

from think_different.config.options import Options
from think_different.council import stages
from think_different.council.folder import Folder
from think_different.harness.prompts import step_prompt
from think_different.harness.requests import Job
from think_different.locales import LINES, Text
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.text import shorten

_ADD_FACT = 'fact "TEXT"'


def as_data(folder: Folder) -> dict[str, Any]:
    meeting = folder.meeting
    job, ready = Job(meeting.question, Options(intensity="deep")), stages.ready(meeting)
    progress = "speaking" if ready else "finished"
    return {
        "run": str(folder.path),
        "question": meeting.question,
        "status": "waiting" if meeting.awaits_answers else progress,
        "sitting": meeting.sitting,
        "facts": meeting.facts,
        "add_fact": _command(folder, _ADD_FACT),
        "spoken": [{"hat": hat, "round": round_} for hat, round_ in meeting.speeches],
        "questions": meeting.questions_for_user,
        "next": [
            {
                "hat": s.hat,
                "round": s.round,
                "prompt": step_prompt(job, stages.call(meeting, s)),
            }
            for s in ready
        ],
    }


def as_text(folder: Folder) -> Text:
    meeting = folder.meeting

    def step(title: Text, command: str) -> Text:
        return words.NEXT.format(title=title, command=_command(folder, command))

    lines: list[Text | str] = [str(folder.path)]
    if meeting.earlier:
        facts = Text("; ", "；").join(shorten(fact, 100) for fact in meeting.new_facts)
        lines.append(words.SITS_AGAIN.format(n=meeting.sitting, facts=facts))
    if meeting.speeches:
        spoken = (words.TURN.format(hat=HATS[hat].label, round=n) for hat, n in meeting.speeches)
        lines.append(words.SPOKEN.format(names=Text("; ", "；").join(spoken)))
    if meeting.awaits_answers:
        lines += [
            words.WAITING,
            *(f"{n}. {q}" for n, q in enumerate(meeting.questions_for_user, 1)),
        ]
        lines.append(step(words.YOUR_ANSWERS, "answer --file FILE"))
    elif ready := stages.ready(meeting):
        lines += [step(s.title, f"save --hat {s.hat} --round {s.round} --file FILE") for s in ready]
        lines.append(words.PROMPTS)
    else:
        lines.append(step(words.BUILD, "build"))
    return LINES.join([*lines, afterwards(folder)] if meeting.is_finished else lines)


def afterwards(folder: Folder) -> Text:
    """Suggest the commands that can follow a finished sitting: add facts, or weigh options."""
    meeting = folder.meeting
    lines = [words.HOW_TO_ADD.format(command=_command(folder, _ADD_FACT))]
    if not meeting.table and (meeting.options or meeting.criteria):
        missing = "--option A --option B" if meeting.criteria else "--criterion NAME=WEIGHT"
        if len(meeting.options) < 2 and not meeting.criteria:
            missing = f"--option A --option B {missing}"
        lines.append(words.HOW_TO_WEIGH.format(command=_command(folder, f"weigh {missing}")))
    return LINES.join(lines)


def _command(folder: Folder, command: str) -> str:
    return f"think-different council {command} --run {shlex.quote(str(folder.path))}"
