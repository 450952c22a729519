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

_MAX_RETRIES = 3
# A payload shorter than this is a remark on the finished work, such as "approved".
_MIN_ANSWER_LENGTH = 200
# A last hat that writes this many times what it was handed has written the answer itself.
_REWRITE_RATIO = 2

Activation = tuple[Hat, list[Event]]


class EventLoop:
    """One run of a collection. Hats that have events waiting act side by side, as one wave."""

    def __init__(self, collection: Collection, job: Job) -> None:
        self._collection = collection
        self._job = job
        self._coordinator = prompts.coordinator(collection)
        self._waiting: dict[Hat, list[Event]] = {}
        self._activations: Counter[Hat] = Counter()
        self._exhausted: list[Hat] = []
        self._published = {collection.start}
        self._latest: dict[Hat, str] = {}
        self._retries = 0
        self._answer: str | None = None
        self._stop_reason: Text | None = None

    def run(self) -> Workflow:
        self._send(Event(self._collection.start))
        last_id = ""
        while self._answer is None and not self._stop_reason and (wave := self._next_wave()):
            calls = [
                prompts.call_for(call_id, self._collection, hat, received, self._latest)
                for call_id, (hat, received) in wave.items()
            ]
            replies = yield calls
            earlier_work = dict(self._latest)
            for hat, _ in wave.values():
                self._latest.pop(hat, None)
            for (last_id, (hat, received)), reply in zip(wave.items(), replies, strict=True):
                decisions = self._publish(hat, received, reply.text, earlier_work)
                yield Gate(last_id, gate_line(*decisions))
        if self._answer is not None:
            return self._answer
        yield Gate(last_id, self._stop_reason or words.NOBODY_LEFT, stops=True)
        return self._partial_answer()

    def _next_wave(self) -> dict[str, Activation]:
        wave: dict[str, Activation] = {}
        while not wave and self._waiting and not self._stop_reason:
            # The coordinator acts only when no hat has anything to do.
            hats = [hat for hat in self._waiting if hat is not self._coordinator]
            for hat in hats or [self._coordinator]:
                received = self._waiting.pop(hat)
                batches = [[event] for event in received] if hat.concurrency > 1 else [received]
                for batch in batches:
                    if self._may_act(hat):
                        self._activations[hat] += 1
                        wave[f"{hat.tag}.{self._activations[hat]}"] = (hat, batch)
        return wave

    def _may_act(self, hat: Hat) -> bool:
        """Check the limits on a hat's next turn. At one, stop or publish its `exhausted` event."""
        limit = self._collection.max_iterations
        if self._activations.total() >= limit:
            self._stop_reason = words.OUT_OF_ITERATIONS.format(limit=limit)
            return False
        if hat.max_activations is None or self._activations[hat] < hat.max_activations:
            return True
        handled = hat not in self._exhausted and self._collection.receivers(hat.exhausted)
        self._exhausted.append(hat)
        if handled:
            self._send(Event(hat.exhausted, f"{hat.title} may not act again.", hat.title))
        elif not self._waiting:
            self._stop_reason = words.EXHAUSTED.format(hat=hat.title, limit=hat.max_activations)
        return False

    def _publish(
        self, hat: Hat, received: list[Event], reply: str, earlier_work: dict[Hat, str]
    ) -> Iterator[Text]:
        """Publish the events in a hat's reply, and yield a message for each decision."""
        collection = self._collection
        topics = collection.topics_of(hat)
        parsed = events.read(reply, collection.promise, hat.title)
        published = [self._enforce_scope(hat, event) for event in parsed.events]
        # A hat may put its work in the payload, and only a remark around it.
        payloads = [event.payload for event in published if len(event.payload) > len(parsed.work)]
        self._latest[hat] = material(self._latest.get(hat, ""), parsed.work, *payloads)
        if not published and (implied := prompts.implied_topic(collection, hat)):
            yield words.NO_TAG.format(topic=implied)
            published = [Event(implied, "", hat.title)]
        if not published:
            # A retry that publishes nothing either must not wipe out the first reply's work.
            if _is_retry(received):
                self._latest[hat] = max(self._latest[hat], earlier_work.get(hat, ""), key=len)
            note = f"{hat.title} ended without publishing an event."
            yield self._retry(hat if topics else self._coordinator, received, note, words.SILENT)
        for event in published:
            if event.topic == collection.cancellation:
                self._stop_reason = words.CANCELLED.format(hat=hat.title, topic=event.topic)
                yield self._stop_reason
            elif event.topic != collection.promise:
                self._retries = 0
                if hat is not self._coordinator:
                    self._published.add(event.topic)
                yield self._send(event)
            elif event is not published[-1]:
                yield words.PROMISE_NOT_LAST.format(promise=event.topic)
            elif missing := [t for t in collection.required if t not in self._published]:
                note = f"The work cannot end until these are published: {', '.join(missing)}."
                why = words.TOO_EARLY.format(promise=event.topic, topics=COMMA.join(missing))
                retrier = hat if len(topics) > 1 else self._coordinator
                yield why if len(published) > 1 else self._retry(retrier, received, note, why)
            else:
                reviewed = self._reviewed_work(hat, received, earlier_work)
                last_work = next(reversed(earlier_work.values()), "")
                self._answer = _final_answer(event.payload, parsed.work, reviewed) or last_work
                yield words.COMPLETE.format(promise=event.topic)

    def _reviewed_work(self, hat: Hat, received: list[Event], earlier_work: dict[Hat, str]) -> str:
        """Return the earlier work that a hat approves by publishing the promise."""
        if len(self._collection.topics_of(hat)) > 1:
            senders = {event.sender for event in received}
            return material(*(work for h, work in earlier_work.items() if h.title in senders))
        # Asked only for the event that it left out, a hat need not write its work again.
        return earlier_work.get(hat, "") if _is_retry(received) else ""

    def _enforce_scope(self, hat: Hat, event: Event) -> Event:
        """Replace an event that the hat may not publish with a scope violation."""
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
        if self._retries >= _MAX_RETRIES:
            self._stop_reason = words.STALLED.format(n=self._retries, why=why)
        original = [event for event in received if event.topic != TASK_RESUME]
        self._waiting.setdefault(hat, []).extend([*original, Event(TASK_RESUME, note)])
        return why

    def _partial_answer(self) -> str:
        """Return the latest work. A hat with a choice of topics is a reviewer, so it comes last."""
        hats = [hat for hat, work in self._latest.items() if work]
        if not hats:
            return ""
        authors = [hat for hat in hats if len(self._collection.topics_of(hat)) <= 1]
        hat = (authors or hats)[-1]
        notice = harness.UNFINISHED.format(step=hat.title)[self._job.language]
        return f"{notice}\n\n{self._latest[hat]}"


def _is_retry(received: list[Event]) -> bool:
    return any(event.topic == TASK_RESUME for event in received)


def _final_answer(payload: str, own_work: str, reviewed: str) -> str:
    """Choose the answer. A reviewer that only approves delivers the work that it reviewed."""
    if len(payload) >= _MIN_ANSWER_LENGTH:
        return payload
    work = own_work if len(own_work) > _REWRITE_RATIO * len(reviewed) else reviewed
    return material(work, "" if payload in work else payload)
