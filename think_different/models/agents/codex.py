"""Codex as a model."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from think_different.errors import ModelError
from think_different.harness.model import Delta
from think_different.locales import agents as words
from think_different.models.agents.agent import (
    SERVER_NAME,
    Agent,
    Launch,
    Progress,
    Step,
    Tokens,
    count,
)
from think_different.models.chat import Json, as_object

_ARGUMENTS = (
    *("exec", "--json", "--skip-git-repo-check", "--ephemeral"),
    *("--ignore-user-config", "--ignore-rules", "--sandbox=read-only"),
)
_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "hooks", "plugins", "apps", "multi_agent", "goals"),
    *("view_image", "image_generation", "sleep_tool", "tool_suggest"),
)
_SETTINGS = {
    "agents.enabled": False,
    "approval_policy": "never",
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
}
_VARIABLES = {
    # Its patch tool cannot be turned off, and tells what is in any file. Here it has no machine.
    "CODEX_EXEC_SERVER_URL": "none",
    # No event names the model, or tells of a call to a tool that is not there.
    "RUST_LOG": "codex_exec=info,codex_core::tools=error",
}
_TOKEN_VARIABLE = "THINK_DIFFERENT_TOOLS_TOKEN"
# What still applies of the person's config: which model answers, where, and under which login.
_CARRIED = (
    *("model", "model_provider", "model_reasoning_effort", "model_context_window"),
    *("model_catalog_json", "service_tier", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
    *("analytics", "feedback"),
)
# A provider's settings go on the command line, so only those that can hold no login are taken.
_HOLDS_NO_LOGIN = (
    r"name|base_url|wire_api|env_\w+|\w+_(?:retries|ms)|(?:requires|supports)_\w+"
    r"|query_params\.api-version"
)
_SKILL_DEPTH = 6
_TOOL_SECONDS = 3600


def _launch(step: Step) -> Launch:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    settings: Json = _own_settings(home / "config.toml") | _SETTINGS
    settings["model_instructions_file"] = str(step.system_file)
    # `$name` in a prompt would send that skill's text.
    settings["skills.config"] = [{"path": str(path), "enabled": False} for path in _skills(home)]
    if step.model:
        settings["model"] = step.model
    if step.effort:
        settings["model_reasoning_effort"] = step.effort
    variables = dict(_VARIABLES)
    if step.tools_url:
        variables[_TOKEN_VARIABLE] = step.tools_token
        settings[f"mcp_servers.{SERVER_NAME}"] = {
            "url": step.tools_url,
            "bearer_token_env_var": _TOKEN_VARIABLE,
            "required": True,
            "default_tools_approval_mode": "approve",
            "omit_tools_from": ["deferred", "code_mode"],
            "tool_timeout_sec": _TOOL_SECONDS,
        }
    arguments = [
        *_ARGUMENTS,
        *(f"--disable={feature}" for feature in _FEATURES_OFF),
        *(f"--config={key}={_toml(value)}" for key, value in settings.items()),
        *(f"--image={path}" for path in step.image_files()),
        *("--", "-"),
    ]
    return Launch(arguments, variables, step.prompt)


def _own_settings(path: Path) -> Json:
    """The config's model and provider. Without them, a prompt would go to the wrong server."""
    try:
        config = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise ModelError(words.BAD_CONFIG.format(path=path)) from error
    config |= as_object(as_object(config.get("profiles")).get(str(config.get("profile"))))
    settings = {key: config[key] for key in _CARRIED if key in config}
    name = str(config.get("model_provider"))
    if provider := as_object(as_object(config.get("model_providers")).get(name)):
        settings["model_providers"] = {name: provider}
    if key := next(_possible_logins(settings, provider), None):
        raise ModelError(words.KEY_IN_CONFIG.format(key=key, path=path))
    return settings


def _possible_logins(settings: Json, provider: Json) -> Iterator[str]:
    query = (f"query_params.{key}" for key in as_object(provider.get("query_params")))
    keys = [*(key for key in provider if key != "query_params"), *query]
    yield from (key for key in keys if not re.fullmatch(_HOLDS_NO_LOGIN, key))
    for key, value in (*settings.items(), *provider.items()):
        if key.endswith("base_url") and re.search(r"[@?]", str(value)):
            yield key


def _skills(home: Path) -> Iterator[Path]:
    for top in (home / "skills", Path.home() / ".agents/skills", Path("/etc/codex/skills")):
        for folder, folders, files in os.walk(top, followlinks=True):
            if len(Path(folder).relative_to(top).parts) >= _SKILL_DEPTH:
                folders.clear()
            if "SKILL.md" in files:
                yield Path(folder, "SKILL.md").resolve()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _read(event: Json, progress: Progress) -> None:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            progress.text = text
        case {"type": "item.completed", "item": {"type": "reasoning", "text": str(text)}}:
            progress.deltas.append(Delta("reasoning", f"{text}\n\n"))
        case {"type": "turn.completed"}:
            usage = as_object(event.get("usage"))
            keys = ("input_tokens", "output_tokens", "cached_input_tokens")
            progress.tokens = Tokens(*(count(usage, key) for key in keys))
            progress.is_over = True
        case {"type": "turn.failed"}:
            progress.error = str(as_object(event.get("error")).get("message"))
            progress.is_over = True


def _read_log(line: str, progress: Progress) -> None:
    if named := re.search(r'\bmodel: "([^"]+)"', line):
        progress.model = progress.model or named[1]
    progress.replies += " ERROR codex_core::tools" in line


AGENT = Agent(
    title="Codex",
    package="@openai/codex",
    oldest=(0, 177),
    login="codex login",
    launch=_launch,
    read=_read,
    read_log=_read_log,
    key_variables=("CODEX_API_KEY",),
    streams=False,
)
