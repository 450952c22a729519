"""The code review tools, under the names that the six-hats project gave them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.review import extra
from think_different.review.runs import start_debate, start_review
from think_different.runs.runner import steps
from think_different.settings import Settings
from think_different.text import within_limit
from think_different.tools.calls import Arguments, RunStatus, ToolHandler, compact, step_mode_status
from think_different.tools.think import Tool

if TYPE_CHECKING:
    from think_different.review.report import Report

_FACTS_FIRST = (
    "These findings were computed by rules, and no model has read the code. Report them with "
    "their lines, and keep your own views apart from them."
)
_GUIDANCE_BY_VERDICT = {
    "reject": "Mend the critical and high findings, or the bloat, by their remedies. Check again.",
    "incomplete": "Some code was not read. Say which, and do not call it approved.",
    "caution": "Nothing blocks. Weigh the medium findings with the user.",
    "approve": "Nothing blocks, which is no proof of safety.",
}
_GO_ON = "To have the hats deliberate, call think_reply with only this run."
_ARGUMENTS: dict[str, dict[str, str]] = {
    "code_diff": {"type": "string", "description": "Source code or a unified diff, not a path."},
    "code": {"type": "string", "description": "Source code."},
    "task_context": {"type": "string", "description": "What the code is meant to do."},
    "is_diff": {"type": "boolean", "description": "Whether it is a diff. Detected if omitted."},
    "filename": {"type": "string", "description": "Gives the language. Guessed if omitted."},
    "threshold": {"type": "number", "description": "The highest bloat score that passes (25)."},
    "architecture_proposal": {"type": "string", "description": "The proposal, with its facts."},
}


class _GuidedStatus(RunStatus):
    """A run's status that repeats `next` as `agent_guidance`, six-hats' name for it."""

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"agent_guidance": self.next}


def tools() -> tuple[ToolHandler, ...]:
    def entry(name: str, description: str, handle: Any, *names: str) -> ToolHandler:
        properties = {argument: _ARGUMENTS[argument] for argument in names}
        schema = {"type": "object", "properties": properties, "required": [names[0]]}
        tool = Tool(name, description, schema, read_only=handle in (_quick_check, _audit))
        return ToolHandler(tool, lambda args, settings: handle(_validated(args, names), settings))

    return (
        entry(
            "six_hats_review",
            "Measure Python, TypeScript, JavaScript, Go or Rust: complexity, security, quadratic "
            "traps and bloat, with a verdict. Opens a run in which the hats propose a patch.",
            _review,
            *("code_diff", "task_context", "is_diff", "filename"),
        ),
        entry(
            "six_hats_quick_check",
            "The facts, risks and quadratic traps of some code, by rules alone.",
            _quick_check,
            *("code_diff", "filename"),
        ),
        entry(
            "six_hats_debate",
            "Open a run that sets green against black, under blue, on a proposal.",
            _debate,
            "architecture_proposal",
        ),
        entry(
            "six_hats_ponytail_audit",
            "Find over-engineering, and score it from 0 to 100.",
            _audit,
            *("code", "threshold", "filename"),
        ),
    )


def report_on(code: str, filename: str = "", is_diff: bool | None = None) -> "Report":
    extra.require()
    from think_different.review import snippets

    return snippets.review(code, filename, is_diff)


def _validated(arguments: Arguments, names: tuple[str, ...]) -> dict[str, Any]:
    present = {key: value for key, value in arguments.items() if value not in (None, "")}
    kinds = {"string": (str,), "boolean": (bool,), "number": (int, float)}
    for key, value in present.items():
        if key not in names or type(value) not in kinds[_ARGUMENTS[key]["type"]]:
            takes = ", ".join(f"{name} ({_ARGUMENTS[name]['type']})" for name in names)
            raise UsageError(words.BAD_ARGUMENT.format(name=key, takes=takes))
    if names[0] not in present:
        raise UsageError(words.NEEDS_ARGUMENT.format(name=names[0]))
    return {k: within_limit(v) if isinstance(v, str) else v for k, v in present.items()}


def _review(args: dict[str, Any], settings: Settings) -> str:
    report = report_on(args["code_diff"], args.get("filename", ""), args.get("is_diff"))
    task = args.get("task_context", "")
    run = start_review(report, task, settings)
    return _with_guidance(report.as_json(settings.options.language) | {"run": run.id}, _GO_ON)


def _quick_check(args: dict[str, Any], settings: Settings) -> str:
    report = report_on(args["code_diff"], args.get("filename", ""))
    report.drop_red_hat_findings()
    return _with_guidance(report.as_json(settings.options.language))


def _audit(args: dict[str, Any], settings: Settings) -> str:
    report = report_on(args["code"], args.get("filename", ""))
    report = replace(report, threshold=args.get("threshold", report.threshold))
    report.keep_only_bloat_findings()
    return _with_guidance(report.as_audit_json(settings.options.language))


def _debate(args: dict[str, Any], settings: Settings) -> Any:
    run = start_debate(args["architecture_proposal"], settings)
    if run.options.model:
        return run
    status = step_mode_status(steps.progress(run))
    return _GuidedStatus(status.progress, status.next)


def _with_guidance(data: dict[str, Any], *extra: str) -> str:
    guidance = " ".join((_FACTS_FIRST, _GUIDANCE_BY_VERDICT[data["verdict"]], *extra))
    return compact(data | {"agent_guidance": guidance})
