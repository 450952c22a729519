"""The reference pages, written from the commands' help and the API's signatures."""

import inspect

import click

import think_different
from think_different.config.options import GIVEN, OPTIONS
from think_different.hosts import cli
from think_different.hosts.cli import subcommands

NOTICE = "<!-- Written by `python -m tests.generated`. Change the code, not this page. -->"
SESSION_MEMBERS = ("ask", "aask", "stream", "astream", "messages")
# What the flag's help cannot say: there is no flag, or the argument takes more.
IN_PYTHON = {
    "mode": '`"run"` for a workflow, or `"scaffold"` for a contract.',
    "model": "A [model's name](../models.md), or a pydantic-ai model.",
    "models": "[Named models](../models.md#named-models), as in the config.",
    "seats": 'A model for each step, such as `{"judge": "fast"}`.',
    "check": "A shell command, or a function of the answer that returns whether it passed.",
    "sandbox": "With `False`, the check runs with your own rights.",
    "steer": "Stop at the first gate, for `runs resume`.",
    "output_type": "A type that pydantic can validate. The value is `result.output`.",
    "store": "With `False`, nothing is written to disk.",
}


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<")


def _option_rows(command, context):
    records = (param.get_help_record(context) for param in command.get_params(context))
    options = (record for record in records if record and record[0].startswith("-"))
    return [(flag, text) for flag, text in options if "--help" not in flag]


def _command(command, context, shared, level):
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    name = context.command_path.partition(" ")[2]
    rows = _option_rows(command, context)
    yield f"{'#' * level} {name or 'Asking and chatting'}"
    yield f"```text\n{usage}\n```"
    if name:
        yield inspect.cleandoc(command.help).replace("\b\n", "")
    if own := [f"| `{_cell(row[0])}` | {_cell(row[1])} |" for row in rows if row not in shared]:
        yield "\n".join(["| Option | What it does |", "|---|---|", *own])
    if common := [f"`{row[0].split()[0]}`" for row in rows if row in shared]:
        yield f"From [the main options](#asking-and-chatting): {', '.join(common)}."
    if name and isinstance(command, click.Group):
        for child in (child for child in command.commands.values() if not child.hidden):
            yield from _command(child, click.Context(child, context, child.name), shared, level + 1)


def command_line():
    root = click.Context(cli.cli, info_name="think-different")
    blocks = ["# Command-line reference", NOTICE, *_command(cli.cli, root, [], 2)]
    for names in subcommands.GROUPS.values():
        for command in map(subcommands.load, names):
            context = click.Context(command, root, command.name)
            blocks += _command(command, context, _option_rows(cli.cli, root), 2)
    return "\n\n".join(blocks) + "\n"


def _definition(name, thing, level=2):
    yield f"{'#' * level} {name}"
    if inspect.isfunction(thing) or thing is think_different.Session:
        function = thing if inspect.isfunction(thing) else thing.__init__
        declared = inspect.signature(function).parameters
        has_options = "output_type" in declared
        own = function.__annotations__ if has_options else declared
        shown = [p.replace(annotation=p.empty) for p in declared.values() if p.name in own]
        if has_options:
            shown.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
        yield f"```text\n{name}{inspect.Signature(shown)}\n```"
    yield inspect.getdoc(thing)


def python_api():
    blocks = ["# Python reference", NOTICE, "[Python](../python.md) has examples."]
    for name in ("think", "athink", "Session", "Result", "ThinkError", "pick", "call_tool"):
        blocks += _definition(name, getattr(think_different, name))
        if name == "Session":
            for member in SESSION_MEMBERS:
                blocks += _definition(member, getattr(think_different.Session, member), 3)
        if name == "Result":
            fields = ", ".join(f"`{field}`" for field in think_different.Result.model_fields)
            blocks.append(f"[Its fields](../headless.md#json-events) are {fields}.")
    rows = ["| Argument | Default | What it does |", "|---|---|---|"]
    for option in map(OPTIONS.get, GIVEN):
        text = IN_PYTHON.get(option.name) or option.flags[0].help
        value = "auto" if option.name == "paradigm" else option.default
        default = "" if value in (None, (), {}) else f"`{value!r}`"
        rows.append(f"| `{option.name}` | {default} | {_cell(text)} |")
    return "\n\n".join([*blocks, "## Options", "\n".join(rows)]) + "\n"
