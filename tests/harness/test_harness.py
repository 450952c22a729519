import asyncio
import errno
import stat
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scripts import Scripted, driven, obedient, play, reopen, turn
from think_different import paradigms
from think_different.errors import ContextOverflowError, ModelError, ThinkError, UsageError
from think_different.harness.engine import Engine
from think_different.harness.listener import Listener
from think_different.harness.model import Delta, Message, Reply
from think_different.harness.requests import Ask, Call
from think_different.harness.run import Plan, Run
from think_different.locales import Text
from think_different.runs import runner, storage

IDS = [each.id for each in paradigms.built_in()]
SHAPES = st.builds(
    turn,
    st.sampled_from(IDS),
    intensity=st.sampled_from(["light", "standard", "deep"]),
    placement=st.sampled_from(["thinking", "answer"]),
)
QUICK = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def joined(heard, kind):
    return "".join(event.text for event in heard if event.type == kind)


def sloppy(prompt):
    """Unreadable now and then, so that repairs take part."""
    return "Hmm." if len(prompt) % 3 == 0 else obedient(prompt)


@QUICK
@given(SHAPES, st.integers(1, 14), st.sampled_from([obedient, sloppy]))
def test_a_run_stopped_after_any_call_resumes_to_the_same_result(shape, calls, script):
    whole, _ = driven(runner.start(shape), Scripted(script))
    model = Scripted(script)
    stopped, _ = driven(runner.start(shape), model, max_calls=calls)
    resumed, _ = driven(reopen(stopped.run), model)
    assert stopped.status == ("partial" if calls < whole.usage.calls else "complete")
    assert resumed.model_dump(exclude={"run"}) == whole.model_dump(exclude={"run"})
    assert len(model.requests) == whole.usage.calls


@QUICK
@given(SHAPES, st.sampled_from(["run", "scaffold"]), st.integers(1, 40), st.integers(1, 20))
def test_what_streams_is_the_result(shape, mode, chunk, calls):
    run = runner.start(replace(shape, options=shape.options.changed(mode=mode, store=False)))
    result, heard = driven(run, Scripted(sloppy, chunk), max_calls=calls)
    assert (joined(heard, "thinking"), joined(heard, "text")) == (result.thinking, result.answer)
    assert heard[-1] == result


@pytest.mark.parametrize(("limit", "peak"), [(6, 4), (2, 2), (1, 1)])
def test_blind_calls_run_side_by_side_within_the_limit(limit, peak):
    model = Scripted()
    driven(runner.start(turn("hats")), model, concurrency=limit)
    assert model.peak == peak


def test_usage_covers_the_whole_run():
    usage = driven(runner.start(turn("hats")))[0].usage
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (6, 60, 30)
    assert usage.cost == pytest.approx(0.06)
    assert play("hats").result.usage.cost is None


def test_the_token_budget_counts_what_was_really_spent():
    overrun = Scripted(lambda prompt: Reply(obedient(prompt), output_tokens=9000))
    result, _ = driven(runner.start(turn("tot")), overrun, max_tokens=5000)
    assert (result.status, result.usage.calls) == ("partial", 1)
    assert "5000 tokens" in result.error and result.answer.startswith("**Unfinished.**")


def test_the_time_budget_cancels_the_call_in_flight():
    class Stalls(Scripted):
        async def complete(self, request, on_delta):
            on_delta(Delta("text", "Half an answer"))
            await asyncio.Event().wait()

    result, _ = driven(runner.start(turn(None)), Stalls(), max_seconds=0.05)
    assert (result.status, result.answer) == ("partial", "Half an answer")
    assert "0.05 seconds" in result.error


def test_a_failed_call_loses_no_finished_one():
    def fails_green(prompt):
        if "green hat" in prompt:
            raise ModelError(Text("Down.", "故障。"))
        return obedient(prompt)

    result, heard = driven(runner.start(turn("hats")), Scripted(fails_green))
    assert [step.id for step in result.steps] == ["white", "red", "black", "yellow"]
    assert result.markers.missing == ("hat:green", "hat:blue", "answer")
    assert f"runs resume {result.run}" in joined(heard, "error")
    model = Scripted()
    assert driven(reopen(result.run), model)[0].status == "complete"
    assert len(model.requests) == 2


def test_a_cut_reply_is_never_a_clean_finish():
    result = play("hats", {"black": Reply("The risk is", finish="cut")}).result
    assert result.status == "partial" and "cut at the token cap (Black hat)" in result.error
    assert [step.id for step in result.steps if step.status == "cut"] == ["black"]
    assert play(None, {"reply": Reply("Half", finish="cut")}).result.status == "partial"


def test_a_broken_stream_is_shown_and_asked_for_again():
    result, _ = driven(runner.start(turn(None)), Scripted(lambda _: Reply("Half", finish="broken")))
    assert (result.status, result.answer) == ("partial", "Half")
    assert "stream ended" in result.error
    assert driven(reopen(result.run))[0].answer == "plain reply"


def test_an_empty_reply_is_asked_for_again_in_the_same_words():
    run = runner.start(turn("tot", store=False))
    first = run.request("branch")
    run.receive("branch", Reply("", reasoning="thinking and thinking", finish="cut"))
    again = run.request("branch.repair")
    assert again == first and first.max_tokens is None


@pytest.mark.parametrize("placement", ["thinking", "answer"])
def test_native_reasoning_goes_to_thinking_unedited(placement):
    native = "<draft>  🌑 Black hat"
    reply = Reply("<reasoning>r</reasoning><answer>a</answer>", reasoning=native)
    result = play("cot", {"reply": reply}, mode="scaffold", placement=placement).result
    assert result.thinking.startswith(native) and native not in result.answer


def test_a_full_disk_keeps_the_reply_and_stops_the_run(monkeypatch):
    run = runner.start(turn("hats"))

    def full(path, *arguments, usual=storage.os.open):
        if str(path).endswith(".jsonl"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(path, *arguments)

    monkeypatch.setattr(storage.os, "open", full)
    result, heard = driven(run)
    assert (result.status, [step.id for step in result.steps]) == ("partial", ["white"])
    assert joined(heard, "error").count("No space left on device") == 1


def test_a_last_write_that_fails_does_not_hide_why_the_run_stopped(monkeypatch):
    def full(path, *arguments, usual=storage.os.open):
        if str(path).endswith(".jsonl"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(path, *arguments)

    def down(prompt):
        monkeypatch.setattr(storage.os, "open", full)
        raise ModelError(Text("Down.", "故障。"))

    assert driven(runner.start(turn("tot")), Scripted(down))[0].error == "Down."


def test_a_half_written_line_spoils_nothing():
    result, _ = driven(runner.start(turn("tot")), max_calls=1)
    path = storage.find("runs", result.run)
    with path.open("a") as file:
        file.write('{"type":"reply","call":"explore","reply":{"te')
    driven(reopen(result.run))
    assert reopen(result.run).result().usage.calls == 3
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


def test_journals_that_cannot_be_opened_say_why():
    path = runner.start(turn("cot")).recorder.journal.path
    path.write_text(path.read_text().replace('"format":5', '"format":99'))
    with pytest.raises(ThinkError, match="newer think-different"):
        reopen(path.stem)
    with pytest.raises(UsageError, match="no run"):
        reopen(f"../runs/{path.stem}")


def test_requests_only_grow_and_the_contract_travels_with_the_turn():
    history, asked = [], []
    for paradigm in ("tot", "tot", "hats", None, None):
        run = runner.start(turn(paradigm, mode="scaffold"), history)
        model = Scripted()
        driven(run, model)
        assert list(model.requests[0].messages[:-1]) == history
        history += run.context.exchange(run.engine).messages(run.header)
        asked.append(history[-2].content)
    assert (
        "[Branch_A]" in asked[0] and "[Branch_A]" not in asked[1] and "<thought_tree>" in asked[1]
    )
    assert "White hat" in asked[2] and "has ended" in asked[3] and asked[4] == "Which way?"
    assert history[1].content.startswith("<thought_tree>")


def test_an_overflow_drops_the_oldest_turns_and_keeps_the_contract():
    first = runner.start(turn("tot", mode="scaffold"))
    driven(first)
    history = [
        *first.context.exchange(first.engine).messages(first.header),
        Message("user", "more"),
        Message("assistant", "yes"),
    ]

    def small(prompt):
        if len(model.requests[-1].messages) > 3:
            raise ContextOverflowError(Text("Too long.", "过长。"))
        return obedient(prompt)

    model = Scripted(small)
    result, heard = driven(runner.start(turn("tot", mode="scaffold"), history), model)
    assert result.status == "complete" and "left out of the request: 1" in joined(heard, "notice")
    assert model.requests[-1].messages[0].content == "more"
    assert "[Branch_A]" in model.requests[-1].messages[-1].content


def test_each_run_and_call_is_a_span(monkeypatch):
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    driven(runner.start(turn("cot")))
    *calls, run = exporter.get_finished_spans()
    assert [span.attributes["think_different.call"] for span in calls] == ["reason", "answer"]
    assert {span.parent.span_id for span in calls} == {run.context.span_id}
    assert run.attributes["think_different.status"] == "complete"


def test_a_token_budget_that_is_just_spent_starts_no_call():
    assert driven(runner.start(turn("tot")), max_tokens=15)[0].usage.calls == 1


@pytest.mark.parametrize(
    ("size", "first_call", "waits"),
    [(4096, "warms_cache", True), (4095, "warms_cache", False), (4096, "with_the_rest", False)],
)
def test_only_a_long_shared_prompt_waits_for_the_first_reply(size, first_call, waits):
    class Slow(Scripted):
        async def complete(self, request, on_delta):
            order.append("asked")
            await asyncio.sleep(0.01)
            order.append("begun")
            return await super().complete(request, on_delta)

    order = []
    driven(runner.start(turn("got", task="x" * size)), Slow(), first_call=first_call)
    assert order[1] == ("begun" if waits else "asked")


def test_the_clock_goes_on_after_the_person_has_answered():
    def workflow(job):
        yield [Ask("ask", Text("Ask", "提问"), None, ("When?",))]
        for step in ("quick", "slow"):
            yield [Call(step, Text("Next", "下一步"), None, step)]
        return "done"

    class Stalls(Scripted):
        async def complete(self, request, on_delta):
            await asyncio.sleep(30 if request.call.id == "slow" else 0.001)
            return Reply("Done.")

    class Person(Listener):
        async def ask(self, questions):
            await asyncio.sleep(0.6)
            return ["Today."]

    run = Run(runner.start(turn("cot", store=False, max_seconds=0.5)).header, Plan(workflow))
    result = asyncio.run(runner.execute(run, Person(), model=Stalls()))
    assert "0.5 seconds" in result.error
    assert [step.id for step in result.steps] == ["ask", "quick"]


def test_only_an_unfinished_stored_run_offers_a_resume():
    cut = Scripted(lambda _: Reply("Half", finish="cut"))
    assert "resume" not in joined(driven(runner.start(turn(None)), cut)[1], "error")
    assert "resume" not in joined(
        driven(runner.start(turn("tot", store=False)), max_calls=1)[1], "error"
    )


def test_an_empty_early_step_is_not_paid_for_again_once_there_is_an_answer():
    run = runner.start(turn("cot", store=False))
    for call, text in [("reason", ""), ("reason.repair", ""), ("answer", "Twelve.")]:
        run.receive(call, Reply(text))
    assert run.is_finished and run.result().answer == "Twelve."


def test_a_step_is_read_whole_whatever_markers_it_wrote():
    replies = {"white": "Facts.\n<think>musing</think><answer>More facts.</answer>"}
    played = play("hats", replies)
    assert played.result.steps[0].text == "Facts.\n\nMore facts."
    assert "More facts." in played.prompts["black"] and "musing" not in played.prompts["black"]


def test_a_repair_quotes_the_first_reply():
    prompts = play("tot", {"branch": "[Branch_A] no score"}).prompts
    assert "<reply>\n[Branch_A] no score\n</reply>" in prompts["branch.repair"]


def test_a_run_with_one_supplied_reply_says_so_and_an_unknown_price_leaves_no_total():
    result = play("cot", {"reason": Reply("Result: 1", supplied=True, cost=0.5)}).result
    assert "cannot vouch" in result.note and result.usage.cost is None


def test_each_step_is_announced_and_again_with_its_gate():
    _, heard = driven(runner.start(turn("tot")))
    done = [(e.id, bool(e.gate)) for e in heard if e.type == "step" and e.status == "done"]
    assert done[-1] == ("converge", False) and done.count(("branch", True)) == 2
    assert not [e for e in driven(runner.start(turn(None)))[1] if e.type == "step"]


def test_a_workflow_joins_the_history_whole_and_a_lone_turn_can_be_forgotten():
    first = runner.start(turn("tot"))
    driven(first)
    assert first.context.exchange(first.engine).reply.endswith("</answer>")
    run = runner.start(turn("tot"), first.context.exchange(first.engine).messages(first.header))
    assert run.context.drop_oldest_turns() == 1 and not run.context.history


def test_a_resume_names_only_the_calls_that_it_must_ask_again():
    run = runner.start(turn("tot", store=False))
    driven(run, max_calls=2)
    changed = runner.start(turn("tot", task="Another?", store=False))
    changed.replay(run.recorder.records)
    assert "Asking again for branch:" in changed.stale_notice(["branch", "converge"]).en


def test_a_workflow_that_never_asks_for_anything_is_stopped():
    def idle():
        while True:
            yield []

    with pytest.raises(ThinkError, match="without a request"):
        Engine(idle(), ())
