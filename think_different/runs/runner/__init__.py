"""The runner: the only code that starts, resumes, forks or drives a run.

`start` or `resume` makes a `Run`, and `execute` drives it on a model. `forks` makes one from
another, and `steps` lets the calling agent be the model.
"""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path

from think_different.config.options import Options, in_groups
from think_different.errors import ThinkError, UsageError
from think_different.harness import fitting
from think_different.harness.attachments import Attachment
from think_different.harness.caller import FirstCall
from think_different.harness.changes import Change
from think_different.harness.driver import Driver, Judge
from think_different.harness.events import Result
from think_different.harness.journal import Record, RunHeader, end_of
from think_different.harness.listener import Listener
from think_different.harness.model import Message, Model
from think_different.harness.requests import Access, Check, Verdict
from think_different.harness.run import Plan, Run
from think_different.harness.tools import Toolbox
from think_different.locales import checks, harness, panel
from think_different.locales.config import NEEDS
from think_different.models.router import ModelRouter, OpenModels, agents_in
from think_different.paradigms import catalog, contract
from think_different.runs import histories, storage
from think_different.runs.chats import ChatFile
from think_different.runs.journals import JournalFile, with_history
from think_different.runs.runner import changes, typed_output
from think_different.runs.runner.plans import plan_for
from think_different.settings import Settings, Turn
from think_different.workspace.attachments import Attached
from think_different.workspace.checks import Checker
from think_different.workspace.folder import Folder, workspace_notice
from think_different.workspace.tools import Workspace

__all__ = ["Run", "changes"]

# Long enough to outlast another process that is only reading.
LOCK_SECONDS = 1


def start(
    turn: Turn,
    history: Sequence[Message] = (),
    *,
    files: Sequence[Attachment] | None = None,
    chat: str | None = None,
    access: Access = None,
    workflow_input: str = "",
    piped: str = "",
    change: Change | None = None,
) -> Run:
    """Begin a run. A caller that has read and announced the options' files passes them in.

    Its copies start with `change`.
    """
    options, paradigm = turn.options, turn.paradigm
    # A wrong check, folder or model is refused before anything is stored.
    Checker.of(options)
    workspace = Workspace.of(options) if access is None else None
    workspace_notice(options)
    if options.apply and not options.edit:
        raise UsageError(NEEDS.format(name="--apply", other="--edit"))
    if (options.model or workspace) and access is None:
        ModelRouter(options)
    contract_state = contract.ContractState.in_history(history)
    header = RunHeader(
        task=turn.task,
        piped_length=_length_at_end(turn.task, piped),
        paradigm=paradigm.id if paradigm else None,
        options=options,
        history=tuple(history),
        files=tuple(Attached().plus(options.files, turn.task).files if files is None else files),
        project=workspace.introduction() if workspace else (),
        chat=chat,
        contract=contract.for_turn(paradigm, options.mode, options.intensity, contract_state)[0],
        preset=paradigm.source if paradigm else "",
        workflow_input=workflow_input,
        output_schema=typed_output.schema_of(options.output_type),
        access="workspace" if workspace else "tools" if options.allow_commands else access,
        rights=changes.rights_of(options),
        change=change,
        is_checked=options.check is not None,
        is_steered=options.steer,
    )
    return create(header) if options.store else replay(header, ())


def _length_at_end(task: str, piped: str) -> int:
    return next((len(text) for text in (piped, piped.rstrip()) if task.endswith(text)), 0)


def fit(run: Run, window: int) -> Run:
    """Have a run read its input in parts, if that is more than `window` tokens can hold."""
    fitting.fit_to(run, window)
    return run


def create(header: RunHeader, records: Sequence[Record] = (), path: Path | None = None) -> Run:
    """Store a new run, among the others unless it has a `path`."""
    journal = JournalFile.create(header, path, records)
    changes.remember_folder(journal.id, header.options)
    return Run(header, plan_for(header), journal, records)


def replay(header: RunHeader, records: Sequence[Record]) -> Run:
    """Run a workflow over these records, in memory alone."""
    return Run(header, plan_for(header), records=records)


def resume(journal: JournalFile, options: Options | None = None) -> Run:
    """Load a stored run. Without `options`, it has only those in its journal."""
    header, records = journal.read()
    if options and options.check and not header.is_checked:
        raise UsageError(checks.RUN_HAS_NONE.format(run=journal.id))
    if options and not end_of(records):
        changes.require_rights(header, options, journal.id)
        changes.require_same_check(header, records, options)
    takes_a_folder = header.access == "workspace" or (header.access, header.rights) == (
        "tools",
        "read",
    )
    if options and options.workspace and not takes_a_folder:
        raise UsageError(harness.RUN_HAS_NO_WORKSPACE.format(run=journal.id))
    header = header.model_copy(update={"options": options or header.options})
    if end_of(records):
        return Run(header, Plan(), journal, records)
    return Run(with_history(header), plan_for(header), journal, records)


def options_for(header: RunHeader, settings: Settings) -> Options:
    """The options of a resume or a fork: those that the run kept, unless others were given."""
    # These shape the workflow, so changing one would invalidate the stored replies.
    thinking_options = header.options.select(in_groups("thinking"))
    paradigm = None
    with suppress(ThinkError):  # A finished run is shown even if its plugin is gone.
        paradigm = catalog.for_run(header.paradigm, header.preset) if header.paradigm else None
    restored = settings.restore(header.kept_options(), "run").change(**thinking_options)
    if restored.options.panel and not header.options.panel:
        raise UsageError(panel.NOT_ADDED)
    workflow = paradigm if header.options.mode == "run" else None
    return restored.check([workflow]).turn(header.task, paradigm).options


def outcome(journal: JournalFile) -> Result:
    """Say how a run stands, from its records alone if it has finished or stopped."""
    header, records = journal.read()
    if end := end_of(records):
        return end.result
    if records and isinstance(records[-1], Result):
        return records[-1]
    with suppress(ThinkError):  # If the history is gone, the result still shows the task.
        header = with_history(header)
    return Run(header, plan_for(header), journal, records).result()


async def execute(
    run: Run,
    listener: Listener | None = None,
    *,
    model: Model | None = None,
    opened: OpenModels | None = None,
    checker: Checker | None = None,
    first_call: FirstCall = "warms_cache",
    may_split: bool = True,
    whole_panel: bool = False,
) -> Result:
    """Drive a run until it finishes or stops, and add the finished turn to its chat.

    The models and the check are those of its options, unless the host has its own. Models that are
    kept in `opened` stay open for the next run. Without `may_split`, an input that does not fit
    the model is an error. With `whole_panel`, so is a member that fails.
    """
    listener = listener or Listener()
    checker, window = checker or Checker.of(run.options), run.options.context_window
    async with AsyncExitStack() as stack:
        toolbox, judge = _tools_and_judge(run.options, checker, stack)
        if model is None:
            model = router = ModelRouter(run.options, listener.status, opened)
            if opened is None:
                stack.push_async_callback(router.aclose)
            if (run.options.seats or run.options.panel) and not run.is_finished:
                await router.check()
            if window is None and not run.is_finished and fitting.may_not_fit(run.header):
                window = await router.context_window()
        if isinstance(journal := run.recorder.journal, JournalFile):
            stack.enter_context(journal.locked(LOCK_SECONDS))
            run.replay(journal.read()[1])  # Another process may have carried it on.
            stack.callback(add_to_chat, run)
            run.save()
        # Different models share no cache, and an agent may show nothing until it has finished.
        if first_call == "warms_cache" and (run.options.panel or agents_in(run.options)):
            first_call = "with_the_rest"
        run.needs_whole_panel = whole_panel
        listener.begin()
        driver = Driver(
            run,
            model,
            listener,
            judge,
            first_call,
            toolbox,
            window,
            may_split,
            _applier(run.options),
        )
        return await driver.drive()


def _tools_and_judge(
    options: Options, checker: Checker, stack: AsyncExitStack
) -> tuple[Toolbox | None, Judge]:
    if not options.allow_commands:
        return Workspace.of(options), lambda check: checker.judge(check.subject)
    from think_different.workspace.copies.toolbox import Copies

    copies = stack.enter_context(
        closing(Copies(options, checker.command if options.edit else None))
    )

    async def judge(check: Check) -> Verdict:
        if check.change is None or checker.check is None:
            return await checker.judge(check.subject)
        return await copies.judge(check.change)

    return copies, judge


def _applier(options: Options) -> Callable[[Change], None] | None:
    if not (options.apply and options.workspace):
        return None
    from think_different.workspace.copies.applying import apply

    return partial(apply, Folder(options.workspace).root)


def add_to_chat(run: Run) -> None:
    if (path := storage.find("chats", run.header.chat or "")) and run.recorder.end:
        header = run.header
        if header.files_id and not header.files:  # A finished run is opened without its files.
            header = header.model_copy(update={"files": histories.load_files(header.files_id)})
        ChatFile(path).add_turn(header, run.recorder.end, run.context.history)
