"""Measure what a check gains on coding tasks: `python -m benchmarks.checks TASKS RESULTS [MODEL]`.

TASKS has a line of `{"id", "task", "prelude", "visible", "hidden"}` for each task. `visible` is the
check and `hidden` the score. RESULTS gains a line a task, so a stopped measurement carries on.

The three arms share their first reply, which is the plain answer. The model's code runs in the
sandbox, which does not limit its memory.
"""

import asyncio
import json
import shlex
import sys
from pathlib import Path

from think_different.config.options import Options
from think_different.evals import statistics
from think_different.harness.model import Message, Model, Request
from think_different.models.router import ModelRouter
from think_different.paradigms.checking import RETRY_TEMPERATURE
from think_different.runs import runner
from think_different.settings import Turn
from think_different.settings.loading import load_settings
from think_different.workspace.checks import Checker

ARMS = {"plain": "No paradigm", "checked": "Checked run", "filtered": "Filtered samples"}
_AT_ONCE = 4
_RUNNER = """
import os, sys, traceback
scope = {"__name__": "candidate"}
try:
    for code in sys.argv[1], open(os.environ["THINK_DIFFERENT_CODE"]).read(), sys.argv[2]:
        exec(code, scope)
except BaseException as error:
    sys.exit(traceback.format_exception_only(error)[-1])
"""


def checker(item: dict, tests: str) -> Checker:
    return Checker(shlex.join([sys.executable, "-c", _RUNNER, item["prelude"], item[tests]]), 3, 20)


async def measure(item: dict, model: Model, options: Options) -> dict:
    visible, hidden = checker(item, "visible"), checker(item, "hidden")
    run = runner.start(Turn(item["task"], None, options.changed(check=visible.check)))
    result = await runner.execute(run, model=model, checker=visible)
    paid = [record.reply for record in run.paid]
    if not run.is_finished:
        raise RuntimeError(f"{item['id']}: {result.error}")
    samples = paid[:1]
    request = Request((Message("user", item["task"]),), temperature=RETRY_TEMPERATURE)
    while not (await visible.judge(samples[-1].text)).passed and len(samples) < visible.attempts:
        samples.append(await model.complete(request, lambda delta: None))
    arms = {
        "plain": (samples[0].text, samples[:1]),
        "checked": (result.answer, paid),
        "filtered": (samples[-1].text, samples),
    }
    return {"id": item["id"]} | {
        arm: {
            "right": (await hidden.judge(answer)).passed,
            "passed": (await visible.judge(answer)).passed,
            "tokens": sum(each.input_tokens + each.output_tokens for each in replies),
            "replies": [each.text for each in replies],
        }
        for arm, (answer, replies) in arms.items()
    }


async def measure_all(items: list[dict], results: Path, model_name: str | None) -> None:
    options = load_settings({"model": model_name, "mode": "scaffold", "store": False}).options
    model = ModelRouter(options)
    waiting = iter(items)

    async def work() -> None:
        for item in waiting:
            line = json.dumps(await measure(item, model, options))
            with results.open("a") as file:
                print(line, file=file)

    await asyncio.gather(*(work() for _ in range(_AT_ONCE)))


def report(rows: list[dict]) -> None:
    right = {arm: [row[arm]["right"] for row in rows] for arm in ARMS}
    tokens = {arm: sum(row[arm]["tokens"] for row in rows) for arm in ARMS}
    for arm, name in ARMS.items():
        low, high = statistics.wilson(count := sum(right[arm]), len(rows))
        fooled = sum(row[arm]["passed"] and not row[arm]["right"] for row in rows)
        print(
            f"{name}: {count}/{len(rows)}, {count / len(rows):.1%} ({low:.0%} to {high:.0%}), "
            f"{tokens[arm] / tokens['plain']:.2f} x tokens, {fooled} passed but wrong"
        )
    for ours, theirs in ("checked", "plain"), ("filtered", "plain"), ("checked", "filtered"):
        gain = statistics.paired(right[ours], right[theirs])
        low, high = gain.interval
        print(
            f"{ours} - {theirs}: {gain.value * 100:+.1f} points ({low * 100:+.1f} to "
            f"{high * 100:+.1f}), won {gain.won}, lost {gain.lost}, p = {gain.p:.3f}"
        )


def lines_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def main(tasks: str, results: str, model: str | None = None) -> None:
    (path := Path(results)).touch()
    done = {row["id"] for row in lines_of(path)}
    if left := [item for item in lines_of(Path(tasks)) if item["id"] not in done]:
        asyncio.run(measure_all(left, path, model))
    report(lines_of(path))


if __name__ == "__main__":
    main(*sys.argv[1:])
