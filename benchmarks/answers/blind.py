"""Prepares and scores the blind comparison of answers. docs/measurements.md has the method.

It calls no model: it writes prompts to a folder, and reads the replies that are put beside them.
"""

import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import click

from think_different import paradigms
from think_different.markers import split
from think_different.paradigms import contract

PAIRS = [
    ("run", "plain"),
    ("contract", "plain"),
    ("revise", "plain"),
    ("run", "revise"),
    ("contract", "revise"),
]
REVISE = (
    "{task}\n\nYou drafted this reply:\n<draft>\n{plain}\n</draft>\n\nReread the message and your "
    "draft, mend whatever is wrong or missing, and send the final reply alone."
)
JUDGE = (
    "Each case below is a professional's message and two replies. Decide which reply serves that "
    "person better. Check the facts, sums and code yourself. Correctness comes first, then whether "
    "it does what was asked in the form that was asked, then how easy it is to use. Length is no "
    "merit. Say tie when the person would be served equally well.\n\nReply with one JSON object a "
    'line: {"case": 1, "reason": "what decided it", "better": "A, B or tie"}'
)
FOLDER = click.Path(path_type=Path)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("tasks", type=FOLDER)
@click.argument("folder", type=FOLDER)
def prepare(tasks: Path, folder: Path) -> None:
    """Write each task's plain prompt and its prompt under the contract."""
    for line in tasks.read_text("utf-8").splitlines():
        task = json.loads(line)
        (case := folder / task["id"]).mkdir(parents=True, exist_ok=True)
        rules = contract.full_contract(paradigms.get(task["paradigm"]), "standard")
        (case / "task.json").write_text(line, "utf-8")
        (case / "plain.prompt").write_text(task["task"], "utf-8")
        (case / "contract.prompt").write_text(f"{task['task']}\n\n{rules}", "utf-8")


@main.command()
@click.argument("case", type=FOLDER)
def step(case: Path) -> None:
    """Hand a run the replies that are waiting, and print the prompts that are now due."""
    task, state = _task(case), case / "run.json"

    def call(*arguments: object) -> dict:
        command = [sys.executable, "-m", "think_different", "step", *map(str, arguments)]
        scratch = {"HOME": str(case / "home"), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        state.write_bytes(subprocess.check_output(command, env=scratch))
        return json.loads(state.read_bytes())

    if not state.exists():
        call("start", "--think", task["paradigm"], "--task", task["task"])
    run = json.loads(state.read_bytes())
    for due in run["calls"]:
        if (reply := case / f"run.{due['id']}.reply").exists():
            run = call("reply", run["run"], due["id"], "--file", reply)
    for due in run["calls"]:
        click.echo(f"=== Reply in {case}/run.{due['id']}.reply to:\n{due['prompt']}\n")
    if run["result"]:
        click.echo("The run is finished.")


@main.command()
@click.argument("folder", type=FOLDER)
def revise(folder: Path) -> None:
    """Write the prompts that ask for each plain answer to be reread."""
    for case in _cases(folder):
        prompt = REVISE.format(task=_task(case)["task"], plain=_answer(case, "plain"))
        (case / "revise.prompt").write_text(prompt, "utf-8")


@main.command()
@click.argument("folder", type=FOLDER)
def pairs(folder: Path) -> None:
    """Write two judges' prompts for each comparison. The second sees every pair reversed."""
    for n, arms in enumerate(PAIRS):
        if not all(_answer(case, arm) for case in _cases(folder) for arm in arms):
            continue
        for judge in (0, 1):
            parts = [JUDGE]
            for number, case in enumerate(_cases(folder), 1):
                first, second = (_answer(case, arm) for arm in _order(case, arms, judge))
                parts.append(
                    f'<case number="{number}">\n<message>\n{_task(case)["task"]}\n</message>\n'
                    f"<reply_A>\n{first}\n</reply_A>\n<reply_B>\n{second}\n</reply_B>\n</case>"
                )
            (folder / f"judge.{n}.{judge}.prompt").write_text("\n\n".join(parts), "utf-8")


@main.command()
@click.argument("folder", type=FOLDER)
def score(folder: Path) -> None:
    """Print the table, and write each pair's verdicts to verdicts.jsonl."""
    cases, rows = _cases(folder), []
    for n, arms in enumerate(PAIRS):
        replies = [folder / f"judge.{n}.{judge}.reply" for judge in (0, 1)]
        if not all(reply.exists() for reply in replies):
            continue
        judged = [[*map(json.loads, r.read_text("utf-8").strip().splitlines())] for r in replies]
        outcomes: Counter[int] = Counter()
        for case, *verdicts in zip(cases, *judged, strict=True):
            winners = [
                dict(zip("AB", _order(case, arms, judge), strict=True)).get(verdict["better"])
                for judge, verdict in enumerate(verdicts)
            ]
            lead = winners.count(arms[0]) - winners.count(arms[1])
            outcomes[(lead > 0) - (lead < 0)] += 1
            reasons = [verdict["reason"] for verdict in verdicts]
            shown = [_order(case, arms, judge) for judge in (0, 1)]
            rows.append({"task": case.name, "shown": shown, "winners": winners, "reasons": reasons})
        ours, theirs = (sum(len(_answer(case, arm)) for case in cases) for arm in arms)
        counts = f"{outcomes[1]} | {outcomes[0]} | {outcomes[-1]}"
        click.echo(f"| {arms[0]} | {arms[1]} | {counts} | {ours / theirs:.2f} |")
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / "verdicts.jsonl").write_text("".join(lines), "utf-8")


def _cases(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/task.json"))


def _task(case: Path) -> dict:
    return json.loads((case / "task.json").read_bytes())


def _order(case: Path, arms: tuple[str, str], judge: int) -> tuple[str, ...]:
    is_reversed = random.Random(f"{case.name}{arms}").randrange(2) != judge
    return arms[::-1] if is_reversed else arms


def _answer(case: Path, arm: str) -> str:
    """Return an arm's answer without its thinking, or nothing if it has none yet."""
    path = case / ("run.json" if arm == "run" else f"{arm}.reply")
    text = path.read_text("utf-8") if path.exists() else ""
    if text and arm == "run":
        return (json.loads(text)["result"] or {}).get("answer", "")
    if arm == "contract":
        return split(text, paradigms.get(_task(case)["paradigm"]).sections).answer
    return text.strip()


if __name__ == "__main__":
    main()
