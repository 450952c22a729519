"""`setup`, and the question that a first run asks before it downloads a model."""

import asyncio
import shlex
import sys

import click

from think_different import models
from think_different.config import LOCAL
from think_different.config.options import Options, in_groups
from think_different.errors import ThinkError, UsageError
from think_different.harness.model import Message, Request
from think_different.hosts.cli import flags
from think_different.hosts.terminal.output import print_json
from think_different.hosts.terminal.plain import PlainPrinter
from think_different.locales import LINES, Text
from think_different.locales import config as config_words
from think_different.locales import setup as words
from think_different.models import agents, finding
from think_different.models.finding import Offer
from think_different.models.local import cache
from think_different.models.router import ModelRouter
from think_different.session import listings
from think_different.settings import Settings, saving

# The model options that `setup` refuses, as it would neither test nor save them.
_NOT_TESTED = [
    name for name in in_groups("model") if name not in ("model", "base_url", "headers", "timeout")
]


@click.command()
@flags.run_options(
    without=in_groups("thinking", "files", "workspace", "check", "steering") + _NOT_TESTED
)
def setup() -> None:
    """Pick a model, make one test call, and save the choice."""
    options = flags.settings().options
    if "model" not in flags.given():
        offer = _choose([*finding.available_models(), *finding.EMBEDDED], options, default=None)
        is_same = (offer.model, offer.base_url) == (options.model, options.base_url)
        headers = options.headers if is_same or "headers" in flags.given() else ()
        options = options.changed(model=offer.model, base_url=offer.base_url, headers=headers)
    flags.say(words.TESTING.format(model=options.model))
    try:
        asyncio.run(_test_call(options))
    except ThinkError as error:
        raise type(error)(words.NOT_SAVED.format(cause=error.text)) from error
    _save(options)
    if flags.wants_json():
        print_json({"model": options.model, "path": str(saving.own_file())})


def settings_with_model() -> Settings:
    """Load the settings. If no model is set or cached, offer those found before downloading one."""
    settings = flags.settings()
    if (
        settings.is_model_named
        or settings.options.panel
        or cache.is_cached(LOCAL)
        or not (offers := finding.available_models())
    ):
        return settings
    if flags.wants_json() or not (sys.stdin.isatty() and sys.stderr.isatty()):
        rows = [(f"  {_as_flags(offer)}", offer.about[flags.language()]) for offer in offers]
        flags.say(LINES.join([words.FOUND, listings.columns(rows)]))
        return settings
    # Enter alone must never choose a hosted model.
    offer = _choose([*offers, *finding.EMBEDDED], settings.options, default=len(offers) + 1)
    if offer.model != LOCAL:
        _save(settings.options.changed(model=offer.model, base_url=offer.base_url))
    return flags.settings()


def _choose(offers: list[Offer], options: Options, default: int | None) -> Offer:
    language = options.language
    offers = [*offers, *(Offer(name, Text(named.model)) for name, named in options.models.items())]
    rows = [(f"  {n}.", offer.model, offer.about[language]) for n, offer in enumerate(offers, 1)]
    flags.say(LINES.join([words.WHICH, listings.columns(rows)]))
    by_key = {str(n): offer for n, offer in enumerate(offers, 1)} | {o.model: o for o in offers}
    try:
        while True:
            typed = click.prompt(
                words.ASK[language], str(default) if default else None, err=True
            ).strip()
            if (agent := agents.meant_by(typed)) and ":" not in typed and typed not in by_key:
                typed = agent
            if typed in by_key:
                return by_key[typed]
            if models.names_its_host(typed):
                return Offer(typed, Text(""))
            if not typed.isdigit():
                return Offer(typed, Text(""), click.prompt(words.ASK_ADDRESS[language], err=True))
    except click.Abort as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise UsageError(words.NO_CHOICE) from error


async def _test_call(options: Options) -> None:
    model = ModelRouter(options.changed(seats={}), PlainPrinter(options).status)
    try:
        request = Request((Message("user", "Reply with the one word: ready"),))
        if not (await model.complete(request, lambda delta: None)).text.strip():
            raise ThinkError(words.NO_REPLY)
    finally:
        await model.aclose()


def _save(options: Options) -> None:
    *_, removed_by_model = saving.save("model", options.model)
    *_, removed_by_url = saving.save("base_url", options.base_url)
    for name, value in options.headers if "headers" in flags.given() else ():
        saving.save(f"headers.{name}", value)
    if removed := removed_by_model + removed_by_url:
        flags.say(config_words.ALSO_REMOVED.format(names=", ".join(removed)))
    flags.say(words.SAVED.format(model=options.model, path=saving.own_file()))
    if origin := saving.outranked_by("model"):
        flags.say(config_words.OUTRANKED.format(origin=origin))


def _as_flags(offer: Offer) -> str:
    address = ["--base-url", offer.base_url] if offer.base_url else []
    return shlex.join(["--model", offer.model, *address])
