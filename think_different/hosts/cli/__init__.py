"""The command line."""

import gc
import io
import re
import sys
import warnings

import click

from think_different import __version__
from think_different.errors import UsageError
from think_different.hosts.cli import flags, subcommands
from think_different.hosts.cli.root import Root
from think_different.locales.config import NOT_WITH


@click.group(
    cls=Root,
    invoke_without_command=True,
    subcommand_metavar="[QUESTION | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=subcommands.placeholders(),
)
@click.option(
    "-p", "--print", "lines", multiple=True, metavar="TEXT",
    help="Answer without a chat. Each TEXT is a line of chat; piped input joins the last.",
)  # fmt: skip
@click.option(
    "-c",
    "--continue",
    "resume",
    is_flag=True,
    help="Carry on this project's latest chat, or the one whose id follows.",
)
@flags.run_options(needs_check=False)
@click.version_option(__version__)
@click.pass_context
def cli(context: click.Context, lines: tuple[str, ...], resume: bool) -> None:
    """Switch how a chat agent thinks.

    \b
    Ask:    think-different --think hats "Should we move to microservices?"
    Chat:   think-different
    Model:  think-different setup
    """
    if context.invoked_subcommand:
        if lines or resume:
            flag, command = "-p" if lines else "--continue", context.invoked_subcommand
            raise UsageError(NOT_WITH.format(name=flag, command=command))
        return
    words, chat_id = context.meta.get("words", []), None
    is_id = words and re.fullmatch(r"\d{5,}-[\w-]*", words[0])
    # `last` is a chat's id, unless it opens an unquoted question: `-c last time you said`.
    if resume and (is_id or (words[:1] == ["last"] and len(words) <= 2)):
        chat_id, *words = words
    if words:
        *first, last = lines or [""]
        lines = (*first, " ".join([last, *words]).strip(" "))
    from think_different.runs.chats import ChatFile

    flags.language()
    resumed = None
    if resume:
        resumed = ChatFile.latest() if chat_id in (None, "last") else ChatFile.open(str(chat_id))
    if lines or flags.wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        from think_different.hosts.cli.headless import answer

        context.exit(answer(lines, resumed))
    from think_different.hosts.chat import chat
    from think_different.hosts.cli.setup import settings_with_model
    from think_different.session.conversation import settings_for

    chat(settings_for(resumed, flags.settings()) if resumed else settings_with_model(), resumed)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # These libraries' warnings are for developers, and would land in the middle of an answer.
    warnings.filterwarnings("ignore", module=r"(pydantic_ai|genai_prices)(\.|$)")
    try:
        cli(prog_name="think-different")
    finally:
        gc.freeze()  # Spares the exit a last collection, which is a tenth of a short command.
