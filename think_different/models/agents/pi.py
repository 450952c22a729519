"""Pi as a model."""

from pathlib import Path

from think_different.harness.model import Delta
from think_different.models.agents.agent import Agent, Launch, Progress, Step, count
from think_different.models.chat import Json, as_object, objects_in
from think_different.models.overflow import OVERFLOW

_ARGUMENTS = (
    *("--print", "--mode", "json", "--no-session", "--offline", "--no-approve"),
    *("--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates", "--no-themes"),
    # Any text of our own keeps the person's APPEND_SYSTEM.md out.
    *("--no-context-files", "--append-system-prompt", "Reply in plain text or Markdown."),
)
_TOOLS_EXTENSION = Path(__file__).with_name("pi_tools.js")


def _launch(step: Step) -> Launch:
    arguments = [*_ARGUMENTS, "--system-prompt", str(step.system_file)]
    if step.model:
        arguments += ["--model", step.model]
    if step.effort:
        arguments += ["--thinking", step.effort]
    variables = {}
    if step.tools_url:
        # Pi's own tools are not confined to a folder.
        arguments += ["--no-builtin-tools", "--extension", str(_TOOLS_EXTENSION)]
        variables = {
            "THINK_DIFFERENT_TOOLS_URL": step.tools_url,
            "THINK_DIFFERENT_TOOLS_TOKEN": step.tools_token,
        }
    else:
        arguments.append("--no-tools")
    return Launch(
        [*arguments, *(f"@{path}" for path in step.image_files())], variables, step.prompt
    )


def _read(event: Json, progress: Progress) -> None:
    match event:
        case {"assistantMessageEvent": {"type": "text_delta", "delta": str(text)}}:
            progress.deltas.append(Delta("text", text))
        case {"assistantMessageEvent": {"type": "thinking_delta", "delta": str(text)}}:
            progress.deltas.append(Delta("reasoning", text))
        case {"type": "message_end", "message": {"role": "assistant"} as message}:
            _read_message(as_object(message), progress)
        # It exits with 0 after an error too. A compaction would only spend another call.
        case {"type": "agent_settled" | "compaction_start"}:
            progress.is_over = True


def _read_message(message: Json, progress: Progress) -> None:
    usage, tokens = as_object(message.get("usage")), progress.tokens
    progress.replies += message.get("stopReason") == "toolUse"
    tokens.input += sum(count(usage, key) for key in ("input", "cacheRead", "cacheWrite"))
    tokens.cached += count(usage, "cacheRead")
    tokens.output += count(usage, "output")
    if isinstance(cost := as_object(usage.get("cost")).get("total"), int | float):
        tokens.cost = (tokens.cost or 0) + cost
    model = message.get("responseModel") or message.get("model")
    progress.model = f"{message.get('provider')}/{model}"
    progress.text = "".join(
        str(part.get("text", "")) for part in objects_in(message.get("content"))
    )
    reason = message.get("stopReason")
    progress.finish = "cut" if reason == "length" else "stop"
    has_failed = reason not in ("stop", "length")
    progress.error = str(message.get("errorMessage") or reason) if has_failed else None
    # It would retry on a summary of the prompt.
    progress.is_over = bool(OVERFLOW.search(progress.error or ""))


AGENT = Agent(
    title="Pi",
    package="@earendil-works/pi-coding-agent",
    oldest=(1, 10),
    login="pi, and then /login",
    launch=_launch,
    read=_read,
    has_running_cost=True,
)
