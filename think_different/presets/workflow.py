"""The event loop of a collection, as a workflow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from think_different.harness.gates import gate_line
from think_different.harness.requests import Gate, Job, Workflow
from think_different.locales import COMMA, Text, harness
from think_different.locales import presets as words
from think_different.paradigms.base import material
from think_different.presets import events, prompts
from think_different.presets.collection import TASK_RESUME, Collection, Hat
from think_different.presets.events import Event

_MOST_RETRIES = 3
# A payload shorter than this is a remark on the finished work, such as "approved".
_WHOLE_ANSWER = 200
# A last hat that writes this many times what it was handed has written the answer itself.
_SAYS_MORE = 2

Activation = tuple[Hat, list[Event]]


class Loop:
    """Hats that have events waiting run side by side, as one wave."""

    def __init__(self, collection: Collection, job: Job) -> None:
        self._collection, self._job = collection, job
        self._coordinator = prompts.coordinator(collection)
        self._waiting: dict[Hat, list[Event]] = {}
        self._activations: Counter[Hat] = Counter()
        self._exhausted: list[Hat] = []
        self._seen = {collection.start}
        self._latest: dict[Hat, str] = {}
        self._retries = 0
        self._answer: str | None = None
        self._stop: Text | None = None

    def run(self) -> Workflow:
        self._send(Event(self._collection.start))
        last = ""
        while self._answer is None and not self._stop and (wave := self._next_wave()):
            calls = [
                prompts.call_for(call_id, self._collection, hat, got, self._latest)
                for call_id, (hat, got) in wave.items()
            ]
            replies = yield calls
            handed = dict(self._latest)
            for hat, _ in wave.values():
                self._latest.pop(hat, None)
            for (last, activation), output in zip(wave.items(), replies, strict=True):
                yield Gate(last, gate_line(*self._take(activation, output.text, handed)))
        if self._answer is not None:
            return self._answer
        yield Gate(last, self._stop or words.NOBODY_LEFT, stops=True)
        return self._unfinished()

    def _next_wave(self) -> dict[str, Activation]:
        wave: dict[str, Activation] = {}
        while not wave and self._waiting and not self._stop:
            # The coordinator acts only when no hat has anything to do.
            hats = [hat for hat in self._waiting if hat is not self._coordinator]
            for hat in hats or [self._coordinator]:
                received = self._waiting.pop(hat)
                for batch in [[each] for each in received] if hat.concurrency > 1 else [received]:
                    if self._may_act(hat):
                        self._activations[hat] += 1
                        wave[f"{hat.tag}.{self._activations[hat]}"] = (hat, batch)
        return wave

    def _may_act(self, hat: Hat) -> bool:
        if self._activations.total() >= self._collection.max_iterations:
            self._stop = words.OUT_OF_ITERATIONS.format(limit=self._collection.max_iterations)
            return False
        if hat.max_activations is None or self._activations[hat] < hat.max_activations:
            return True
        handled = hat not in self._exhausted and self._collection.receivers(hat.exhausted)
        self._exhausted.append(hat)
        if handled:
            self._send(Event(hat.exhausted, f"{hat.title} may not act again.", hat.title))
        elif not self._waiting:
            self._stop = words.EXHAUSTED.format(hat=hat.title, limit=hat.max_activations)
        return False

    def _take(self, activation: Activation, reply: str, handed: dict[Hat, str]) -> Iterator[Text]:
        """Publish what a reply says, and tell each decision."""
        hat, received = activation
        collection, topics = self._collection, self._collection.topics_of(hat)
        turn = events.read(reply, collection.promise, hat.title)
        published = [self._in_scope(hat, event) for event in turn.events]
        # A hat may put its work in the payload, and only a remark around it.
        work = material(
            turn.work, *(each.payload for each in published if len(each.payload) > len(turn.work))
        )
        self._latest[hat] = material(self._latest.get(hat, ""), work)
        if not published and (implied := prompts.implied_topic(collection, hat)):
            yield words.NO_TAG.format(topic=implied)
            published = [Event(implied, "", hat.title)]
        if not published:
            # A second silence must not wipe out the work that came with the first.
            if any(each.topic == TASK_RESUME for each in received):
                self._latest[hat] = max(self._latest[hat], handed.get(hat, ""), key=len)
            note = f"{hat.title} ended without publishing an event."
            yield self._retry(hat if topics else self._coordinator, received, note, words.SILENT)
        for event in published:
            if event.topic == collection.cancellation:
                self._stop = words.CANCELLED.format(hat=hat.title, topic=event.topic)
                yield self._stop
            elif event.topic != collection.promise:
                self._retries = 0
                self._seen |= {event.topic} if hat is not self._coordinator else set()
                yield self._send(event)
            elif event is not published[-1]:
                yield words.PROMISE_NOT_LAST.format(promise=event.topic)
            elif missing := [each for each in collection.required if each not in self._seen]:
                note = f"The work cannot end until these are published: {', '.join(missing)}."
                why = words.TOO_EARLY.format(promise=event.topic, topics=COMMA.join(missing))
                again = hat if topics[1:] else self._coordinator
                yield why if published[1:] else self._retry(again, received, note, why)
            else:
                senders = {each.sender for each in received}
                judged = [text for h, text in handed.items() if h.title in senders and topics[1:]]
                # Asked only for the event that it left out, a hat need not write its work again.
                if not topics[1:] and any(each.topic == TASK_RESUME for each in received):
                    judged = [handed.get(hat, "")]
                self._answer = _answer(event.payload, turn.work, judged) or material(
                    *list(handed.values())[-1:]
                )
                yield words.COMPLETE.format(promise=event.topic)

    def _in_scope(self, hat: Hat, event: Event) -> Event:
        if not self._collection.enforces_scope or event.topic in self._collection.topics_of(hat):
            return event
        note = f"{hat.title} may not publish {event.topic}."
        return replace(event, topic=f"{hat.id}.scope_violation", payload=note)

    def _send(self, event: Event) -> Text:
        hats = self._collection.receivers(event.topic) or [self._coordinator]
        for hat in hats:
            self._waiting.setdefault(hat, []).append(event)
        return words.ROUTED.format(topic=event.topic, hats=COMMA.join(hat.title for hat in hats))

    def _retry(self, hat: Hat, received: list[Event], note: str, why: Text) -> Text:
        self._retries += 1
        if self._retries >= _MOST_RETRIES:
            self._stop = words.STALLED.format(n=self._retries, why=why)
        first = [event for event in received if event.topic != TASK_RESUME]
        self._waiting.setdefault(hat, []).extend([*first, Event(TASK_RESUME, note)])
        return why

    def _unfinished(self) -> str:
        """The latest work, rather than the latest verdict on it."""
        done = [(hat, work) for hat, work in self._latest.items() if work]
        made = [each for each in done if not self._collection.topics_of(each[0])[1:]]
        for hat, work in (made or done)[-1:]:
            return f"{harness.UNFINISHED.format(step=hat.title)[self._job.language]}\n\n{work}"
        return ""


def _answer(payload: str, own_work: str, judged: list[str]) -> str:
    """A reviewer that only approves delivers the work that it reviewed."""
    if len(payload) >= _WHOLE_ANSWER:
        return payload
    reviewed = material(*judged)
    work = own_work if len(own_work) > _SAYS_MORE * len(reviewed) else reviewed
    return material(work, "" if payload in work else payload)
