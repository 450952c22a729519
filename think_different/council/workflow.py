"""Runs a meeting as a workflow. A reply's bad ids and links are fixed, and its speech is kept."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from think_different.council import findings, small_model, stages
from think_different.council.brief import MeetingReport, language_of
from think_different.council.contribution import Contribution, from_reply
from think_different.council.meeting import (
    RECORDS,
    AnswersRecord,
    Meeting,
    Record,
    SpeechRecord,
    normalise,
)
from think_different.council.stages import Stage
from think_different.errors import UsageError
from think_different.harness.expected import Custom
from think_different.harness.gates import gate_line
from think_different.harness.requests import Ask, Call, Gate, Job, LogLine, Steps, Workflow
from think_different.locales import Text
from think_different.locales import council as words
from think_different.markers import HATS
from think_different.models.local.steps import form_for
from think_different.paradigms import hats
from think_different.paradigms.base import closing, first_wave, material, shown

_SHAPE = 'the whole JSON object: {"speech": "…", "claims": […], …}'
_SCORES_SHAPE = 'the whole JSON object, with every score: {"scores": {…}, "speech": "…"}'

form_for.register(stages.StageCall, small_model.form_for_stage)


def workflow(job: Job) -> Workflow:
    """Hold the meeting, and log each of its records as it is made.

    The `council` command gives the records so far as input, and gets the report. A turn of `hats`
    gives none, and gets a reply to the person's task.
    """
    meeting = Meeting(job.task)
    is_chat_turn = not job.workflow_input
    for record in RECORDS.validate_json(job.workflow_input or "[]"):
        meeting.add(record)
    language = language_of(job.task, job.language)

    def render(reply: str) -> str:
        return MeetingReport(meeting, language).spoken(_parse_or_wrap(reply))

    wave: list[Stage] = []
    plain = ""
    has_more_to_report = not all(stage.is_follow_up for stage in stages.pending_stages(meeting))
    has_more_to_report &= bool(meeting.earlier or meeting.to_score)
    while meeting.awaits_answers or stages.ready(meeting):
        if meeting.awaits_answers:
            yield from _ask_the_person(meeting)
            continue
        wave = stages.ready(meeting)
        calls: list[Call] = [stages.call(meeting, s, _expects(meeting, s), render) for s in wave]
        if is_chat_turn and not meeting.speeches:
            replies, plain = yield from first_wave(job, *calls)
        else:
            replies = yield calls
        for stage, output in zip(wave, replies, strict=True):
            yield from _record_speech(meeting, stage, _parse_or_wrap(output.text))
    if wave and wave[0].is_follow_up and not has_more_to_report:
        return meeting.speeches[wave[0].hat, wave[0].round].speech
    report = MeetingReport(meeting, language).answer()
    if not is_chat_turn:
        return report
    yield Gate("blue", Text(report, report))
    evidence = material(stages.minutes(meeting), shown("The council's report", report))
    [reply] = yield [closing("answer", HATS["blue"], evidence, hats.KEEP, plain)]
    return reply.answer


def _add(meeting: Meeting, record: Record) -> LogLine:
    meeting.add(record)
    return LogLine(record.model_dump(mode="json"))


def _ask_the_person(meeting: Meeting) -> Steps[None]:
    questions = meeting.questions_for_user
    [output] = yield [Ask("person", words.YOUR_ANSWERS, HATS["white"], questions)]
    yield _add(meeting, AnswersRecord.of(questions, output.text))


def _expects(meeting: Meeting, stage: Stage) -> Custom:
    cells = meeting.to_score if stage.id == stages.SCORING else []

    def fault(reply: str) -> str:
        try:
            meeting.check_links(stage.hat, stage.round, contribution := from_reply(reply))
        except UsageError as error:
            return error.text.en
        return str(findings.unread_scores(cells, contribution) or "")

    return Custom(_SCORES_SHAPE if cells else _SHAPE, fault)


def _parse_or_wrap(reply: str) -> Contribution:
    with suppress(UsageError):
        return from_reply(reply)
    # Plain prose becomes the speech. Its repair often repeats it, so drop duplicate paragraphs.
    return Contribution(speech="\n\n".join(dict.fromkeys(reply.split("\n\n"))).strip() or "…")


def _record_speech(meeting: Meeting, stage: Stage, contribution: Contribution) -> Steps[None]:
    record = partial(SpeechRecord, hat=stage.hat, round=stage.round)
    cells = meeting.to_score if stage.id == stages.SCORING else []
    try:
        line = _add(meeting, record(contribution=contribution))
    except UsageError as error:
        yield _add(meeting, record(contribution=_with_valid_ids(meeting, stage, contribution)))
        yield Gate(stage.id, gate_line(error.text, words.MENDED))
    else:
        yield line
    for warning in findings.warnings(stage.hat, stage.round, contribution):
        yield Gate(stage.id, warning)
    if unread := findings.unread_scores(cells, contribution):
        yield Gate(stage.id, gate_line(unread))
    if stage.id == "yellow.defend":
        statuses = [conflict.status for conflict in findings.conflicts(meeting)]
        tally = words.TALLY.format(open=statuses.count("open"), conceded=statuses.count("conceded"))
        yield Gate(stage.id, gate_line(tally))


def _with_valid_ids(meeting: Meeting, stage: Stage, contribution: Contribution) -> Contribution:
    others = meeting.claims_except(stage.hat, stage.round)
    ids = stages.free_ids(meeting, stage.hat, stage.round, len(contribution.claims))
    # An id from the last sitting is what ties a claim to its earlier self.
    earlier = stages.previous_contribution(meeting, stage)
    reusable = {normalise(claim.id) for claim in earlier.claims} - set(others) if earlier else set()
    for n, claim in enumerate(contribution.claims):
        if normalise(claim.id) in reusable:
            reusable.remove(normalise(claim.id))
            ids[n] = claim.id
    claims = tuple(
        claim.model_copy(
            update={
                "id": id_,
                "opposes": tuple(link for link in claim.opposes if normalise(link) in others),
                "concedes": tuple(link for link in claim.concedes if normalise(link) in others),
            }
        )
        for id_, claim in zip(ids, contribution.claims, strict=True)
    )
    return contribution.model_copy(update={"claims": claims})


PARADIGM = replace(hats.PARADIGM, workflow=workflow, at_deep=None)
