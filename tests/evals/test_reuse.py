import asyncio
import json
from pathlib import Path

import pytest

from tests.evals.test_deciding import report
from tests.evals.test_evals import task_set
from tests.scripts import Scripted, cli, obedient, obedient_server, on, turn
from tests.server import Server
from think_different.errors import ModelError
from think_different.evals.budget import SharedBudget
from think_different.evals.items import EvalItem
from think_different.evals.trials import Trials
from think_different.harness import prompts
from think_different.locales import Text
from think_different.runs import storage


def attempt(asked, model):
    budget = SharedBudget()
    budget.model = lambda *given: model
    trials = Trials(budget, fresh=False)
    return asyncio.run(trials.run(EvalItem("a", asked.task, "open"), asked)), len(trials.outdated)


def reword_later_steps(monkeypatch):
    def reworded(job, call, *more, prompt=prompts.step_prompt):
        return ("Reworded. " if call.material else "") + prompt(job, call, *more)

    monkeypatch.setattr(prompts, "step_prompt", reworded)


@pytest.mark.parametrize("intensity", ["standard", "deep"])
@pytest.mark.parametrize("paradigm", ["cot", "tot", "critique", "debate", "hats"])
def test_a_trial_is_reused_until_a_later_prompt_changes(paradigm, intensity, monkeypatch):
    asked, model = turn(paradigm, intensity=intensity), Scripted()
    first, _ = attempt(asked, model)
    assert attempt(asked, model)[0].reused and len(model.requests) == first.usage.calls
    reword_later_steps(monkeypatch)
    again, outdated = attempt(asked, model)
    assert (again.reused, outdated, again.usage.calls) == (False, 1, first.usage.calls)
    assert attempt(asked, model)[0].reused


def test_an_unfinished_trial_is_not_charged_for_its_outdated_replies(monkeypatch):
    def fails_late(prompt):
        if len(model.requests) == 3:
            raise ModelError(Text("down"))
        return obedient(prompt)

    model = Scripted(fails_late)
    assert attempt(turn("tot"), model)[0].error
    reword_later_steps(monkeypatch)
    again, outdated = attempt(turn("tot"), healthy := Scripted())
    assert (outdated, again.usage.calls) == (1, len(healthy.requests))


def test_it_says_when_an_earlier_releases_trials_are_not_reused():
    with Server(obedient_server) as server:
        flags = ("eval", task_set(1), "--think", "cot", *on(server))
        cli(*flags)
        for path in storage.newest_first("evals"):
            path.write_text(path.read_text().replace("<thinking_contract>", "<older>", 1))
        assert "Not reused: 1 stored" in cli(*flags).stdout
        assert "Not reused" not in cli(*flags).stdout


@pytest.mark.parametrize("edited", ["c.sh", "helper.sh"])
def test_an_edit_to_a_checks_script_or_to_what_it_loads_is_noticed(edited):
    Path("c.sh").write_text(". ./helper.sh")
    Path("helper.sh").write_text("grep -q reply")
    with Server(obedient_server) as server:
        flags = (task_set(1), "--check", "sh c.sh", "--attempts", 2, "--no-vote", *on(server))
        assert report(*flags)[2]["off+check"]["calls"] == 1
        assert report(*flags)[1]["reused"] == len(server.requests) == 2
        Path(edited).write_text("grep -q nothing")
        _, data, arms = report(*flags)
    assert (data["reused"], arms["off+check"]["calls"]) == (1, 2)


def test_a_script_that_fails_in_other_words_is_another_check():
    with Server(obedient_server) as server:
        flags = (task_set(1), "--check", "sh c.sh", "--attempts", 2, "--no-vote", *on(server))
        for hint in ("too long", "too short"):
            Path("c.sh").write_text(f"cat >/dev/null; echo {hint}; exit 1")
            report(*flags)
            assert hint in json.dumps(server.requests[-1])
