"""What a workflow can ask for, and what it is sent back.

A workflow is a generator with no I/O. It yields a list of requests, which run side by side, and is
sent an `Output` for each. It yields a `Gate` to put a decision on record. It returns the answer.
A `LogLine` or a `Delivery` is yielded on its own too.
A gate that the person changed is sent back, as the one `Output`.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from think_different.config import Intensity
from think_different.config.options import Options
from think_different.harness.attachments import Attachment
from think_different.harness.expected import Expected
from think_different.harness.observations import Observations
from think_different.harness.reading import Reading
from think_different.locales import COMMA, Language, Text, checks
from think_different.markers import Section

if TYPE_CHECKING:
    from think_different.harness.changes import Change, Copy, Ran
    from think_different.harness.parts import Part
    from think_different.harness.tools import ToolCall

T = TypeVar("T")
Access = Literal["workspace", "tools", "agent"] | None
"""Where steps look: in a folder that the person named, in the host's, or as the agent does."""
Rights = Literal["read", "run", "edit"]
"""What steps may do there. Each includes those before it."""


@dataclass(frozen=True, slots=True)
class Job:
    """What a workflow starts from.

    `workflow_input` is a feature's own data, which the journal keeps. `files` is the `attachments`
    as prompt text, and `project` what a workspace says of itself. `attempts` is how many answers
    the check may judge, or 0 with no check. An input that does not fit the model is in `parts`, of
    up to `room` bytes, and no longer in `files` or the task. Its copies start with `change`, which
    an earlier turn made and the person has not applied.
    """

    task: str
    options: Options
    workflow_input: str = ""
    files: str = ""
    attempts: int = 0
    access: Access = None
    has_history: bool = False
    attachments: tuple[Attachment, ...] = ()
    project: str = ""
    parts: tuple["Part", ...] = ()
    room: int | None = None
    rights: Rights = "read"
    change: "Change | None" = None

    @property
    def intensity(self) -> Intensity:
        return self.options.intensity

    @property
    def language(self) -> Language:
        return self.options.language

    @property
    def threshold(self) -> float:
        return self.options.threshold

    @property
    def can_observe(self) -> bool:
        return bool(self.files or self.parts or self.access)

    @property
    def has_tools(self) -> bool:
        return self.access in ("workspace", "tools")

    @property
    def may_run(self) -> bool:
        return self.rights != "read"

    @property
    def may_edit(self) -> bool:
        return self.rights == "edit"

    def by_intensity(self, light: T, standard: T, deep: T) -> T:
        return {"light": light, "standard": standard, "deep": deep}[self.intensity]

    def words(self, standard: int) -> int:
        """Scale the length that a prompt asks for."""
        return self.by_intensity(standard // 2, standard, standard * 3 // 2)


@dataclass(frozen=True)
class Call:
    """One model call. Its prompt is the task, then `material`, then `instruction`.

    A reply that cannot be read as it `expects` gets one repair call. `role` says where it goes:

    - `step`: all of it into `section`.
    - `closing`: its `<answer>` streams to the person as the answer, the rest into `section`.
    - `proposal`: the same, but the answer is held back until the workflow has checked it.
    - `whole`: the only call of a turn, in which the model writes the markers itself.

    Any step may use the run's tools. One that gathers facts or tests a claim `uses_tools`: it is
    told to look first, and to quote. `files` is material for this call alone, in the place of the
    attached files. `part` is the number of the input's part that it reads.

    Each of a wave's views may be dealt to a `member` of the panel. A step that judges is no view:
    one model must rate all that is compared. A step with a `copy` may run commands in it.
    """

    id: str
    title: Text
    section: Section | None
    instruction: str
    material: str = ""
    role: Literal["step", "closing", "proposal", "whole"] = "step"
    expects: Expected | None = None
    temperature: float | None = None
    uses_tools: bool = False
    files: str | None = field(default=None, kw_only=True)
    part: int | None = field(default=None, kw_only=True)
    is_view: bool = field(default=True, kw_only=True)
    member: str | None = field(default=None, kw_only=True)
    copy: "Copy | None" = field(default=None, kw_only=True)

    @property
    def reads_headings(self) -> bool:
        """Whether a heading may stand for a marker: only in a reply that marks its own parts."""
        return self.role == "whole" or (self.role != "step" and self.section is not None)


@dataclass(frozen=True, kw_only=True)
class DataCall(Call):
    """A call whose reply is data. The workflow gets it unsplit, and the person `render` of it."""

    render: Callable[[str], str]


@dataclass(frozen=True, kw_only=True)
class OutputCall(DataCall):
    """A call whose reply is JSON that follows the run's output schema."""


@dataclass(frozen=True)
class PlainCall(Call):
    """A step whose reply is written for the person, so that any tag in it is its own text."""


@dataclass(frozen=True)
class NotesCall(PlainCall):
    """A step that takes notes on the material that it is shown, and so has no tools."""


@dataclass(frozen=True, kw_only=True)
class Retry(Call):
    """A call for another answer. `failure` is what the check printed; `material` holds it too."""

    failure: str


@dataclass(frozen=True, slots=True)
class Ask:
    """Questions for the person. The output holds their answers, under the same numbers."""

    id: str
    title: Text
    section: Section
    questions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Verdict:
    """A check's judgement of one answer.

    `sandbox` names the backend that confined it. The `missed` variables and files are those that
    its command mentions and was not given.

    For a change, `command` is the check as it may be shown. It `needs_its_tests` if it passes only
    with its `changed_tests`. `unrun_tests` are those that it adds and the check never opened.
    """

    passed: bool
    output: str = ""
    sandbox: str | None = None
    missed_variables: tuple[str, ...] = ()
    missed_files: tuple[str, ...] = ()
    read_the_answer: bool = True
    command: str = ""
    changed_tests: tuple[str, ...] = ()
    needs_its_tests: bool = False
    unrun_tests: tuple[str, ...] = ()

    def if_it_read_the_answer(self) -> "Verdict":
        """A check that never read the answer fails, even with exit status 0."""
        return replace(self, passed=self.passed and self.read_the_answer)

    @property
    def limits(self) -> list[Text]:
        """Notes on what may have caused a failure, other than the answer."""
        notes = [checks.SANDBOX_LIMITS.format(name=self.sandbox)] if self.sandbox else []
        if flags := " ".join(f"--check-env {name}" for name in self.missed_variables):
            notes.append(checks.MISSED_VARIABLES.format(flags=flags))
        if self.missed_files:
            notes.append(checks.MISSED_FILES.format(names=COMMA.join(self.missed_files)))
        return notes


@dataclass(frozen=True, slots=True)
class Check:
    """A request for a program's verdict on `subject`. With no `judge`, the person's check.

    With a `change`, that check is run on a copy that has it.
    """

    id: str
    subject: str
    judge: Callable[[str], Verdict] | None = None
    change: "Change | None" = None


@dataclass(frozen=True, slots=True)
class ToolRequest:
    """A tool call by the model of a `step`. The engine makes these, and no workflow sees them."""

    id: str
    step: str
    call: "ToolCall"
    copy: "Copy | None" = None


WorkflowRequest = Call | Ask | Check
AnyRequest = WorkflowRequest | ToolRequest


@dataclass(frozen=True, slots=True)
class Output:
    """The result of a request, as its workflow gets it. A `step` has no `answer`.

    `model` answered under the name that was `asked`. A step with a copy left it with `change`, and
    ran the `commands`. A check has its `verdict`.
    """

    text: str
    answer: str = ""
    passed: bool = False
    read_the_answer: bool = True
    read: Reading = field(default_factory=Reading)
    observed: Observations = field(default_factory=Observations)
    steered: "Gate | None" = None
    model: str | None = None
    asked: str | None = None
    change: "Change | None" = None
    commands: tuple["Ran", ...] = ()
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    """An option before a gate. A child's label extends its parent's: `Branch_A.1`."""

    label: str
    text: str
    score: float | None = None
    kept: bool = True


@dataclass(frozen=True, slots=True)
class Gate:
    """A decision that code made, shown as one line and recorded.

    `after` is the step that it follows, by default the latest. `pruned` names the calls whose work
    it discards. `section` is for a gate that stands in for a section whose call it skipped.
    With `stops`, the run ends as partial. With `needs_one`, the user must keep a candidate.
    One that `names_models` is left out of the history, so that no later judge reads it.
    One that `is_final` only reports what a program found, so no run waits at it. If it also
    `stops`, it is shown only as the result's error.
    """

    after: str | None
    text: Text
    candidates: tuple[Candidate, ...] = ()
    pruned: tuple[str, ...] = ()
    section: Section | None = None
    stops: bool = False
    needs_one: bool = False
    names_models: bool = False
    is_final: bool = False


@dataclass(frozen=True, slots=True)
class LogLine:
    """A JSON object for the workflow's own log, such as a speech for a council's minutes."""

    data: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Delivery:
    """The change that the run gives if it ends now, its answer, and what the check said.

    `attempts` counts the changes that it judged, and `before` is its verdict on none. With no
    `change`, the copy is as the run found it.
    """

    change: "Change | None"
    answer: str
    verdict: Verdict | None
    before: Verdict | None
    attempts: int


def numbered(lines: Sequence[str]) -> str:
    """Number questions or their answers. An empty one is left out, and keeps its number."""
    return "\n".join(f"{n}. {text.strip()}" for n, text in enumerate(lines, 1) if text.strip())


Steps = Generator[Sequence[WorkflowRequest] | Gate | LogLine | Delivery, list[Output], T]
Workflow = Steps[str]
