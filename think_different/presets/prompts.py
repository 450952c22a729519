"""Builds the model call for a hat's turn, and its form for the embedded model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from think_different.harness.expected import Custom
from think_different.harness.requests import Call, Job
from think_different.locales import Text
from think_different.markers import Section
from think_different.models.local.blanks import Form, OneOf, Passage, Sentences
from think_different.models.local.steps import FormAndCue, form_for
from think_different.paradigms.base import material, shown
from think_different.presets import events
from think_different.presets.collection import TASK_RESUME, TASK_START, Collection, Hat
from think_different.presets.events import Event

_TAG = '<event topic="TOPIC">what the next hat needs to know</event>'
_PUBLISHING = (
    "Do this role's work, and no other's. If it needs files or a shell and you have tools, use "
    "them; if you have none, work from what is here and say what you could not do. Then publish "
    f"by ending your reply with an event tag:\n{_TAG}\n"
    "The tag replaces `ralph emit` and every other `ralph` command: run none of them."
)
_ON_COMPLETION = (
    "ends the work. Its payload is the answer that the user reads, so it must stand alone. Leave "
    "it empty if the finished work is already written out."
)


@dataclass(frozen=True, kw_only=True)
class _HatCall(Call):
    """The model call for one hat's turn."""

    collection: Collection
    hat: Hat


def section_of(hat: Hat) -> Section:
    name = hat.title if any(map(str.isalnum, hat.title)) else hat.tag
    return Section(hat.tag, Text(name, name))


def coordinator(collection: Collection) -> Hat:
    """Build the fallback hat, which receives the events that no other does, as in Ralph."""
    triggers = (t for hat in collection.hats for t in hat.triggers if "*" not in t)
    topics = dict.fromkeys(t for t in triggers if t not in (TASK_START, TASK_RESUME))
    return Hat(
        "coordinator",
        "coordinator",
        "Coordinator",
        "You decide what happens when no hat takes an event.",
        "Hand the work to the hat that should act next. End it only if the task is done, or "
        "cannot be done, and then say plainly which.",
        publishes=(*topics, collection.promise),
    )


def call_for(
    call_id: str,
    collection: Collection,
    hat: Hat,
    received: Sequence[Event],
    latest: Mapping[Hat, str],
) -> Call:
    """Build a hat's call from the events that it `received` and the `latest` work of each hat."""
    topics = collection.topics_of(hat)
    rules = "\n".join(f"- {rule}" for rule in collection.guardrails)
    # A reply with no event tag never ends the work, and never chooses between topics.
    needs_event = bool(topics) and implied_topic(collection, hat) is None
    expects = Custom(
        f"{_TAG}\nTOPIC is one of: {', '.join(topics)}",
        lambda reply: "" if events.read(reply, collection.promise).events else "It has no event.",
    )
    work = [shown(f"Latest from {author.title}", text) for author, text in latest.items()]
    section = section_of(hat)
    return _HatCall(
        call_id,
        section.label,
        section,
        material(
            f"take one turn.\n\nYour role: {hat.title}. {hat.description}",
            hat.instructions,
            *(_describe_event(collection, event) for event in received),
            _PUBLISHING,
            *(_describe_topic(collection, topic) for topic in topics),
        ),
        material(shown("Rules for every hat", rules), *work),
        expects=expects if needs_event else None,
        collection=collection,
        hat=hat,
    )


def implied_topic(collection: Collection, hat: Hat) -> str | None:
    """What a reply with no tag publishes. It is never the promise: a hat must say it is done."""
    topics = collection.topics_of(hat)
    implied = topics[0] if len(topics) == 1 else hat.default
    return implied if implied != collection.promise else None


def _describe_topic(collection: Collection, topic: str) -> str:
    if topic == collection.promise:
        meaning = _ON_COMPLETION
    else:
        names = ", ".join(hat.title for hat in collection.receivers(topic))
        meaning = f"goes to {names or 'the coordinator'}."
    advice = (collection.advice.get((topic, key)) for key in ("description", "on_publish"))
    return " ".join(filter(None, (f"The topic {topic} {meaning}", *advice)))


def _describe_event(collection: Collection, event: Event) -> str:
    heading = f"Event {event.topic}" + (f", from {event.sender}" if event.sender else "")
    text = material(event.payload, collection.advice.get((event.topic, "on_trigger"), ""))
    return shown(heading, text) if text else f"{heading}."


@form_for.register
def _form_for_hat(call: _HatCall, job: Job) -> FormAndCue:
    form = _form(call.collection, call.collection.topics_of(call.hat), job)
    return form, f"You are the {call.hat.title}. {call.hat.description}"


def _form(collection: Collection, topics: tuple[str, ...], job: Job) -> Form:
    others = [topic for topic in topics if topic != collection.promise]
    judges = 0 < len(others) < len(topics)
    work = Sentences(1, 3) if judges else Passage(job.words(220))
    if not topics:
        return (work,)
    # The topics' names alone do not tell a small model which of them approves.
    rule = f"\n(Good enough: {collection.promise}. A serious fault: {others[0]}.)" if judges else ""
    topic = OneOf(topics) if len(topics) > 1 else topics[0]
    return work, f'{rule}\n<event topic="', topic, '"></event>'
