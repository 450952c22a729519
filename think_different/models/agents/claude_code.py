"""Claude Code as a model."""

import json
import os

from think_different.harness.model import Delta
from think_different.models import chat
from think_different.models.agents.agent import (
    SERVER_NAME,
    Agent,
    Launch,
    Progress,
    Rpc,
    Step,
    Tokens,
    count,
)
from think_different.models.chat import Json, as_object

_ARGUMENTS = (
    *("--print", "--verbose", "--include-partial-messages"),
    *("--input-format=stream-json", "--output-format=stream-json"),
    # `--bare` would isolate as well, but it ignores a subscription's login.
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--permission-mode=dontAsk", "--tools", ""),
)
_VARIABLES = {
    # Otherwise any `@path` in a prompt sends that file, even with no tools.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    # It would summarise a long prompt in silence, and hide our tools behind a search.
    "DISABLE_COMPACT": "1",
    "ENABLE_TOOL_SEARCH": "false",
}
_RETRIES = "CLAUDE_CODE_MAX_RETRIES"


def _launch(step: Step) -> Launch:
    arguments = [*_ARGUMENTS, f"--system-prompt-file={step.system_file}"]
    if step.model:
        arguments.append(f"--model={step.model}")
    if step.effort:
        arguments.append(f"--effort={step.effort}")
    if step.has_tools:
        # Safe mode starts no MCP server, but it takes one that its caller plays.
        servers = {"mcpServers": {SERVER_NAME: {"type": "sdk", "name": SERVER_NAME}}}
        arguments += [f"--mcp-config={json.dumps(servers)}", f"--allowedTools=mcp__{SERVER_NAME}"]
    # Its own ten retries take minutes to report a wrong login.
    variables = _VARIABLES | {_RETRIES: os.environ.get(_RETRIES, "2")}
    if step.max_tokens:
        variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(step.max_tokens)
    # The person's settings say where their model is, so they stay, but they would outrank these.
    arguments.append(f"--settings={json.dumps({'env': variables, 'language': ''})}")
    content: list[Json] = [
        {"type": "image", "source": {"type": "base64", "media_type": i.media_type, "data": i.data}}
        for i in step.images
    ]
    content.append({"type": "text", "text": step.prompt})
    message = {"type": "user", "message": {"role": "user", "content": content}}
    return Launch(arguments, variables, f"{json.dumps(message)}\n")


def _read(event: Json, progress: Progress) -> None:
    match event:
        case {"type": "system", "subtype": "init", "model": str(model)}:
            progress.model = model
        case {"type": "stream_event", "event": dict(streamed)}:
            _read_stream(streamed, progress)
        case {"type": "result"}:
            progress.is_over = True
            text = str(event.get("result") or "")
            progress.finish = chat.finish_of(event.get("stop_reason"))
            # A failure has the subtype `success` too.
            if event.get("is_error") and progress.finish != "refused":
                progress.error = text or str(event.get("errors") or event.get("subtype"))
            progress.text = text
            progress.tokens = Tokens()
            _add_usage(as_object(event.get("usage")), progress.tokens)
            if isinstance(cost := event.get("total_cost_usd"), int | float):
                progress.tokens.cost = cost


def _read_stream(event: Json, progress: Progress) -> None:
    match event:
        case {"type": "message_start", "message": dict(message)}:
            progress.model = message.get("model") or progress.model
            progress.text = ""
            progress.replies += 1
            _add_usage(as_object(message.get("usage")) | {"output_tokens": 0}, progress.tokens)
        case {"type": "message_delta", "usage": dict(usage)}:
            progress.tokens.output += count(usage, "output_tokens")
            # It would ask for the rest, again and again, and give only the last piece.
            if chat.finish_of(as_object(event.get("delta")).get("stop_reason")) == "cut":
                progress.finish, progress.is_over = "cut", True
        case {"delta": {"type": "text_delta", "text": str(text)}}:
            progress.deltas.append(Delta("text", text))
            progress.text += text
        case {"delta": {"type": "thinking_delta", "thinking": str(text)}}:
            progress.deltas.append(Delta("reasoning", text))


def _add_usage(usage: Json, tokens: Tokens) -> None:
    cached = count(usage, "cache_read_input_tokens")
    tokens.input += count(usage, "input_tokens") + count(usage, "cache_creation_input_tokens")
    tokens.input += cached
    tokens.cached += cached
    tokens.output += count(usage, "output_tokens")


async def _answer(event: Json, rpc: Rpc) -> Json | None:
    if event.get("type") != "control_request":
        return None
    response: Json = {"request_id": event.get("request_id")}
    match event.get("request"):
        case {"subtype": "mcp_message", "message": dict(message)}:
            reply = await rpc(message) or {"jsonrpc": "2.0", "id": 0, "result": {}}
            response |= {"subtype": "success", "response": {"mcp_response": reply}}
        case _:
            response |= {"subtype": "error", "error": "Not available in this step."}
    return {"type": "control_response", "response": response}


AGENT = Agent(
    title="Claude Code",
    package="@anthropic-ai/claude-code",
    oldest=(2, 1, 358),
    login="claude auth login",
    launch=_launch,
    read=_read,
    answer=_answer,
    key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    takes_a_cap=True,
)
