"""`setup`, and the question that a first run asks before it downloads a model."""

import shlex
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from think_different.config import Settings
from think_different.errors import ThinkError, UsageError
from think_different.hosts.cli import options
from think_different.hosts.terminal.output import print_json
from think_different.locales import Language, Text
from think_different.locales import config as config_words
from think_different.locales import setup as words
from think_different.markers import inert
from think_different.session import listings

if TYPE_CHECKING:
    from think_different.models.finding import Offer


@click.command()
@options.model
@options.report
def setup() -> None:
    """Pick a model, make one test call, and save the choice."""
    import asyncio

    from think_different.hosts import saving
    from think_different.models import finding

    settings = options.settings()
    if "model" not in options.flags():
        offer = _choose([*finding.found(), *finding.EMBEDDED], settings, default=None)
        is_same = (offer.model, offer.base_url) == (settings.model, settings.base_url)
        settings = replace(settings, model=offer.model, base_url=offer.base_url)
        settings = (
            settings if is_same or "headers" in options.flags() else replace(settings, headers=())
        )
    _say(words.TESTING.format(model=settings.model), settings.language)
    try:
        asyncio.run(_test(settings))
    except ThinkError as error:
        raise type(error)(words.NOT_SAVED.format(cause=error.text)) from error
    _save(settings)
    if options.wants_json():
        print_json({"model": settings.model, "path": str(saving.own_file())})


def settings_with_model() -> Settings:
    """Load the settings. Before a download that nobody asked for, say what else there is."""
    from think_different.models import finding
    from think_different.models.local import cache

    settings, asked = options.settings(), click.get_current_context().meta
    is_chosen = {"model", "base_url"} & settings.origins.keys()
    if is_chosen or cache.has(settings.model) or asked.get("offered"):
        return settings
    asked["offered"] = True
    if not (offers := finding.found()):
        return settings
    if options.wants_json() or not (sys.stdin.isatty() and sys.stderr.isatty()):
        rows = [(f"  {_flags(each)}", each.about[settings.language]) for each in offers]
        _say(Text("\n").join([words.FOUND, listings.columns(rows)]), settings.language)
        return settings
    # Enter alone must never choose a hosted model.
    offer = _choose([*offers, *finding.EMBEDDED], settings, default=len(offers) + 1)
    if offer.model != settings.model:
        _save(replace(settings, model=offer.model, base_url=offer.base_url))
    return options.settings()


def _choose(offers: list["Offer"], settings: Settings, default: int | None) -> "Offer":
    from think_different import models
    from think_different.models.finding import Offer

    language = settings.language
    offers = [*offers, *(Offer(name, Text(each.model)) for name, each in settings.models.items())]
    rows = [(f"  {n}.", each.model, each.about[language]) for n, each in enumerate(offers, 1)]
    _say(Text("\n").join([words.WHICH, listings.columns(rows)]), language)
    named = {str(n): each for n, each in enumerate(offers, 1)} | {o.model: o for o in offers}
    try:
        while True:
            typed = click.prompt(
                words.ASK[language], str(default) if default else None, err=True
            ).strip()
            if typed in named:
                return named[typed]
            if models.names_its_host(typed):
                return Offer(typed, Text(""))
            if not typed.isdigit():
                return Offer(typed, Text(""), click.prompt(words.ASK_ADDRESS[language], err=True))
    except click.Abort as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from error
        raise UsageError(words.NO_CHOICE) from error


async def _test(settings: Settings) -> None:
    from think_different.harness.model import Message, Request
    from think_different.hosts.terminal.plain import PlainPrinter
    from think_different.runs import turns
    from think_different.session import State

    model = turns.open_chosen(settings, PlainPrinter(State.at_start(settings)).status)
    try:
        asked = Request((Message("user", "Reply with the one word: ready"),))
        if not (await model.complete(asked, lambda delta: None)).text.strip():
            raise ThinkError(words.NO_REPLY)
    finally:
        await model.aclose()


def _save(settings: Settings) -> None:
    from think_different.hosts import saving

    removed = [
        *saving.save("model", settings.model)[2],
        *saving.save("base_url", settings.base_url)[2],
    ]
    for name, value in settings.headers if "headers" in options.flags() else ():
        saving.save(f"headers.{name}", value)
    if removed:
        _say(config_words.ALSO_REMOVED.format(names=", ".join(removed)), settings.language)
    _say(words.SAVED.format(model=settings.model, path=saving.own_file()), settings.language)
    if (origin := options.settings().origins["model"]) not in (str(saving.own_file()), "flag"):
        _say(config_words.OUTRANKED.format(origin=origin), settings.language)


def _flags(offer: "Offer") -> str:
    return shlex.join(
        ["--model", offer.model, *(["--base-url", offer.base_url] if offer.base_url else [])]
    )


def _say(text: Text, language: Language) -> None:
    click.echo(inert(text[language]), err=True)
