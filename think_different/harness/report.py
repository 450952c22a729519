"""Reads an engine's state as the steps and the result that people and programs see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from think_different.errors import ThinkError
from think_different.harness.changes import Change
from think_different.harness.engine import Engine
from think_different.harness.events import ChangeResult, CheckResult, Result, Step, ToolUsed, Usage
from think_different.harness.journal import Received, RunHeader
from think_different.harness.model import Reply
from think_different.harness.parts import Part
from think_different.harness.requests import Call, Verdict
from think_different.harness.slots import Slot
from think_different.harness.tools import ToolCall, ToolResult
from think_different.harness.transcript import Transcript
from think_different.locales import COMMA, LINES, Language, Text, checks
from think_different.locales import harness as words
from think_different.markers import Layout, Markers, Opening, Piece, Span


@dataclass(frozen=True, slots=True)
class Stop:
    """Why a run stopped early. A budget or an interruption is no `fault`."""

    reason: Text
    fault: ThinkError | None = None


def is_step(engine: Engine, slot: Slot) -> bool:
    """Whether a call is reported as a step. A turn's only call is one only under a check."""
    return engine.is_checked or not slot.is_whole_turn


def step_of(engine: Engine, slot: Slot, language: Language) -> Step:
    gates = engine.gates
    following = [gate for gate in gates if gate.after == slot.request.id]
    pruned = any(slot.request.id in gate.pruned for gate in gates)
    candidates = {option.label: option for gate in following for option in gate.candidates}
    return Step(
        id=slot.request.id,
        title=slot.request.title[language],
        status=_step_status(slot, pruned),
        text=engine.shown(slot),
        gate="\n".join(gate.text[language] for gate in following) or None,
        candidates=tuple(candidates.values()),
        model=slot.answered_by,
    )


def _step_status(slot: Slot, is_pruned: bool) -> Literal["refused", "cut", "pruned", "done"]:
    if slot.is_refused:
        return "refused"
    if slot.is_cut or not slot.output:
        return "cut"
    return "pruned" if is_pruned else "done"


def tool_used(step: str, call: ToolCall, result: ToolResult) -> ToolUsed:
    return ToolUsed(
        step=step,
        name=call.name,
        arguments=call.values or {},
        text=str(call),
        error=result.note if result.is_error else None,
        status=result.ran.status if result.ran else None,
        output=result.ran.output if result.ran else None,
    )


def usage_by_model(paid: Sequence[Received]) -> Usage:
    replies: dict[str, list[Reply]] = {}
    for record in paid:
        if name := record.reply.answered_by or record.model:
            replies.setdefault(name, []).append(record.reply)
    usage = usage_of([record.reply for record in paid])
    # An agent may give its cost only at a step's end, and this step did not get there.
    last = {record.call: record.reply for record in paid}.values()
    if any(reply.answered_by and reply.tool_calls and not reply.cost for reply in last):
        replies = {name: [replace(r, cost=None) for r in each] for name, each in replies.items()}
        usage = usage.model_copy(update={"cost": None})
    if len(replies) < 2 and not any(record.reply.answered_by for record in paid):
        return usage
    return usage.model_copy(update={"by_model": {k: usage_of(v) for k, v in replies.items()}})


def usage_of(replies: Sequence[Reply]) -> Usage:
    costs = [reply.cost for reply in replies if reply.cost is not None]
    return Usage(
        calls=len(replies),
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        cached_tokens=sum(reply.cached_tokens for reply in replies),
        cost=sum(costs) if costs and len(costs) == len(replies) else None,
    )


def fallback_answer(engine: Engine, emitted: Sequence[Piece], language: Language) -> list[Piece]:
    """If the run stopped early, offer the answer that it held back, or its last finished step."""
    if any(isinstance(piece, Span) and piece.region in ("answer", "echo") for piece in emitted):
        return []
    if engine.candidate:
        return [Span("answer", engine.candidate)]
    for slot in reversed(engine.slots):
        if slot.output and slot.output.text:
            label = words.UNFINISHED.format(step=slot.request.title)[language]
            return [Span("echo", f"{label}\n\n{engine.shown(slot)}")]
    return []


def result_of(
    engine: Engine,
    header: RunHeader,
    paid: Sequence[Received],
    run_id: str | None,
    stop: Stop | None,
    parts: Sequence[Part],
) -> Result:
    options, language = header.options, header.options.language
    pieces = Transcript(engine, language).poll(final=True)
    markers = _markers(engine, pieces)
    pieces += fallback_answer(engine, pieces, language)
    shown = Layout(options.placement, language).add(pieces)
    answer = "".join(part.text for part in shown if part.channel == "text")
    problem = stop.reason if stop else _problem(engine)
    if unread := _unread(engine, parts):
        problem = LINES.join(filter(None, [problem, unread]))
    failed = not answer and (stop.fault if stop else engine.answer is not None)
    supplied = any(a.reply and a.reply.supplied for slot in engine.slots for a in slot.attempts)
    incomplete: Literal["failed", "partial"] = "failed" if failed else "partial"
    change = (engine.delivery.change or Change()) if engine.delivery else None
    return Result(
        status=incomplete if problem else "complete",
        paradigm=header.paradigm,
        intensity=options.intensity,
        mode=options.mode,
        task=header.task,
        answer=answer,
        thinking="".join(part.text for part in shown if part.channel == "thinking"),
        markers=markers,
        steps=tuple(
            step_of(engine, slot, language)
            for slot in engine.slots
            if is_step(engine, slot) and (slot.attempts[0].deltas or slot.is_refused)
        ),
        usage=usage_by_model(paid),
        run=run_id,
        error=problem[language] if problem else None,
        note=words.NOT_ISOLATED[language] if supplied else None,
        check=_check_result(engine) if engine.is_checked else None,
        change=ChangeResult(diff=change.diff, files=change.files) if change is not None else None,
        tool_calls=tuple(
            tool_used(slot.request.id, call, result)
            for slot in engine.slots
            for call, result in zip(slot.tool_calls, slot.results, strict=False)
        ),
    )


def _unread(engine: Engine, parts: Sequence[Part]) -> Text | None:
    """Name each part that no call has read, or that one of its calls has not read to the end."""
    is_read: dict[int, bool] = {}
    for slot in engine.slots:
        if isinstance(slot.request, Call) and (number := slot.request.part):
            is_done = bool(slot.output) and not (slot.is_empty or slot.is_cut)
            is_read[number] = is_read.get(number, True) and is_done
    lines = [
        words.PART_UNREAD.format(n=part.number, of=part.count, names=Text("; ").join(part.contents))
        for part in parts
        if not is_read.get(part.number)
    ]
    return LINES.join(lines) if lines else None


def _check_result(engine: Engine) -> CheckResult:
    if (delivery := engine.delivery) and (before := delivery.before):
        verdict = delivery.verdict or replace(before, passed=False)
        return CheckResult(
            passed=verdict.passed,
            attempts=delivery.attempts,
            output=verdict.output,
            sandbox=verdict.sandbox,
            command=before.command,
            passed_before=before.passed,
        )
    verdict, attempts = _final_verdict(engine), len(engine.verdicts)
    return CheckResult(
        passed=verdict.passed, attempts=attempts, output=verdict.output, sandbox=verdict.sandbox
    )


def _final_verdict(engine: Engine) -> Verdict:
    answer = engine.answer or engine.candidate
    verdicts = [verdict for subject, verdict in engine.verdicts if subject == answer]
    last = verdicts[-1] if verdicts else Verdict(False)
    return next((verdict for verdict in verdicts if verdict.passed), last)


def _problem(engine: Engine) -> Text | None:
    """Why a run that was not stopped is still not complete."""
    if engine.answer is None:
        return words.NOT_FINISHED
    if stopped := [gate for gate in engine.gates if gate.stops]:
        return stopped[0].text
    if not engine.answer:
        return words.EMPTY_ANSWER
    if engine.is_checked:
        # What went wrong on the way to an answer that passed no longer matters.
        if not engine.delivery and not (verdict := _final_verdict(engine)).passed:
            output = verdict.output or checks.NO_OUTPUT
            failure = checks.NONE_PASSED.format(n=len(engine.verdicts), output=output)
            if not verdict.read_the_answer:
                failure = checks.NEVER_READ.format(output=output)
            return LINES.join([failure, *verdict.limits])
        last = [
            slot for slot in engine.slots if slot.output and slot.output.answer == engine.answer
        ]
        cut = [slot.request.title for slot in last[-1:] if slot.is_cut]
        return words.REPLY_CUT.format(steps=COMMA.join(cut)) if cut else None
    if cut := [slot.request.title for slot in engine.slots if slot.is_cut]:
        return words.REPLY_CUT.format(steps=COMMA.join(cut))
    if empty := [slot.request.title for slot in engine.slots if slot.is_empty]:
        return words.EMPTY_STEP.format(steps=COMMA.join(empty))
    return None


def _markers(engine: Engine, pieces: Sequence[Piece]) -> Markers:
    if (whole := engine.whole_turn) and isinstance(whole.request, Call):
        return engine.split(whole.request, whole.attempts[-1]).markers
    found = {piece.section.id for piece in pieces if isinstance(piece, Opening)}
    missing = [section.id for section in engine.sections if section.id not in found]
    if not engine.answer:
        missing.append("answer")
    return Markers("absent" if missing else "complete", tuple(missing))
