"""The council's operations: open a folder, add to its meeting, and have a model hold a sitting."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from think_different.council import additions, findings, outputs, stages
from think_different.council.brief import language_of
from think_different.council.contribution import Contribution
from think_different.council.folder import Folder
from think_different.council.meeting import (
    RECORDS,
    FollowUpRecord,
    Meeting,
    QuestionsRecord,
    SpeechRecord,
)
from think_different.errors import ThinkError, UsageError
from think_different.harness.attachments import Attachment
from think_different.harness.journal import LogFile, end_of, log_file_of
from think_different.harness.model import Message
from think_different.locales import Language, Text
from think_different.locales import council as words
from think_different.models.router import ModelRouter
from think_different.paradigms import hats
from think_different.runs import runner, storage
from think_different.runs.blocking import wait_for
from think_different.runs.journals import JournalFile, with_history
from think_different.runs.runner import forks
from think_different.settings import Settings, Turn
from think_different.text import valid_unicode, within_limit


def create(where: str | None, question: str, language: Language, added: additions.Added) -> Folder:
    if not question.strip():
        raise UsageError(words.NEEDS_QUESTION)
    question = within_limit(question).strip()
    # Tried first, so that a refused weight or a file in the way leaves no folder behind.
    added.records_for(Meeting(question))
    if where and not Folder.exists(Path(where)):
        outputs.files_in(Path(where))
    folder = Folder.create(
        Path(where) if where else None, question, language_of(question, language)
    )
    add(folder, added)
    return folder


def locate(where: str | None) -> Folder:
    """Open a council by its folder or by a run's id. With neither, open the latest."""
    if where is None:
        folder = Folder.latest()
    elif Folder.exists(Path(where)) or not (journal := JournalFile.find(where)):
        folder = Folder(Path(where))
    else:
        folder = _folder_of(journal)
    journal = JournalFile.find(folder.run)
    if journal and log_file_of(journal.read()[1]) is None:
        # The run began with no folder, so move its log here, unless the meeting has moved on.
        with suppress(ThinkError):
            forks.move_log(journal, _log_file(folder))
            folder.reload()
    return folder


def add(folder: Folder, added: additions.Added) -> None:
    for record in added.records_for(folder.meeting):
        folder.add(record)


def save(folder: Folder, hat: str, round_: int | None, speech: Contribution) -> list[Text]:
    """Save a hat's contribution, and return the warnings about it. A repeat is ignored."""
    meeting = folder.meeting
    due_rounds = [stage.round for stage in stages.pending_stages(meeting) if stage.hat == hat]
    saved_rounds = [
        n for (who, n), earlier in meeting.speeches.items() if (who, earlier) == (hat, speech)
    ]
    round_ = round_ or next(iter([*saved_rounds, *due_rounds]), meeting.next_round())
    cells = meeting.to_score
    if round_ not in saved_rounds or round_ in due_rounds:
        folder.add(SpeechRecord(hat=hat, round=round_, contribution=speech))
    unread = None if folder.meeting.to_score else findings.unread_scores(cells, speech)
    return [*findings.warnings(hat, round_, speech), *filter(None, [unread])]


def ask(folder: Folder, hat: str | None, round_: int | None, questions: Sequence[str]) -> None:
    """Record questions for a hat. With no hat, or white before the rest speak, ask the user."""
    meeting = folder.meeting
    asked = tuple(valid_unicode(text.strip()) for text in questions if text.strip())
    only_white_so_far = all(who == "white" for who, _ in meeting.speeches)
    if hat is None or (hat == "white" and only_white_so_far):
        if asked:
            folder.add(QuestionsRecord(questions=asked))
    elif asked:
        folder.add(
            FollowUpRecord(hat=hat, round=round_ or meeting.next_round(), text="\n".join(asked))
        )
    else:
        raise UsageError(words.NEEDS_QUESTION)


def last_model(folder: Folder) -> str | None:
    """The model that held the last sitting, if its journal is still on this machine."""
    journal = JournalFile.find(folder.run)
    return journal.header().options.model if journal else None


def run_for(folder: Folder, settings: Settings, files: Sequence[Attachment]) -> runner.Run:
    """Resume the folder's unfinished run, or else start one from the meeting's current state.

    It has the last run's models, files and conversation, so that two sittings can be compared.
    """
    earlier_files: dict[str, Attachment] = {}
    history: Sequence[Message] = ()
    if journal := JournalFile.find(folder.run):
        last = with_history(journal.header())
        earlier_files = {file.name: file for file in last.files}
        history = last.history
        if {*files} <= {*last.files} and (run := _try_resume(journal, folder, settings)):
            return run
        if "model" not in settings.given:
            settings = settings.restore(last.kept_options(), "run")
    meeting = folder.meeting
    run = runner.start(
        _turn(meeting.question, settings),
        history,
        files=[*(earlier_files | {file.name: file for file in files}).values()],
        workflow_input=RECORDS.dump_json(meeting.records).decode(),
    )
    assert run.id
    folder.delegate(run.id)
    forks.move_log(JournalFile.open(run.id), _log_file(folder))
    return run


def check_models(settings: Settings) -> None:
    """Refuse a wrong seat or a missing key before anything is added to a meeting."""
    options = _turn("", settings).options
    if options.seats or options.panel:
        wait_for(ModelRouter(options).check())


def rebuild(journal: JournalFile) -> None:
    """Build the files of the folder that a resumed run writes to, if its sitting is over."""
    if log_file := log_file_of(journal.read()[1]):
        folder = Folder(Path(log_file.path).parent)
        if not stages.pending_stages(folder.meeting):
            outputs.build(folder, folder.language)


def _turn(question: str, settings: Settings) -> Turn:
    settings = settings.change(mode="run", intensity="deep", placement="thinking")
    return settings.turn(question, hats.PARADIGM)


def _try_resume(journal: JournalFile, folder: Folder, settings: Settings) -> runner.Run | None:
    """Resume a run, unless it has finished or the meeting has gone on without it."""
    if end_of(journal.read()[1]):
        return None
    with suppress(UsageError):
        forks.move_log(journal, _log_file(folder))  # The folder may have been moved or copied.
        run = runner.resume(journal, runner.options_for(journal.header(), settings))
        journal.write_log(_log_file(folder), run.engine.log)
        return run
    return None


def _folder_of(journal: JournalFile) -> Folder:
    """Find the folder that a run writes to, or make one for a council that ran without."""
    header, records = journal.read()
    if (header.paradigm, header.options.intensity, header.options.mode) != ("hats", "deep", "run"):
        raise UsageError(words.NOT_A_COUNCIL_RUN.format(run=journal.id))
    if log_file := log_file_of(records):
        return Folder(Path(log_file.path).parent)
    if Folder.exists(path := storage.folder("councils") / journal.id):
        return Folder(path)
    folder = Folder.create(path, header.task, language_of(header.task, header.options.language))
    for record in RECORDS.validate_json(header.workflow_input or "[]"):
        folder.add(record)
    folder.delegate(journal.id)
    return folder


def _log_file(folder: Folder) -> LogFile:
    return LogFile(path=str(folder.file.resolve()), after=folder.run_line)
