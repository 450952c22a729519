"""The one policy for repeating a failed call: used for servers, providers and the proxy."""

import asyncio
import random
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Container, Set
from typing import TypeVar

from think_different.harness.model import Request
from think_different.locales import models as texts
from think_different.models import OnStatus
from think_different.models.faults import CallError, CallTarget

RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
# A limit by the minute may ask for the whole minute.
LONGEST_WAIT_SECONDS = 65.0

# The parameters that a call can do without, in the order in which they are given up, each with a
# pattern for an error that refuses it.
OPTIONAL_PARAMETERS = {
    "stream_options": "stream_options",
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "top_k": "top_k",
    "verbosity": "verbosity",
    "reasoning_content": "reasoning_content",
    "reasoning_effort": r"reasoning[_ ]effort|\.effort|effort parameter|not support thinking",
    # Servers refuse a schema in too many ways to list, so it is blamed when nothing else is.
    "response_format": "",
}
_VALUE_OUT_OF_RANGE = re.compile(r"too (large|high)|at most|less than|exceed|range", re.IGNORECASE)

T = TypeVar("T")


class RetryPolicy:
    """Retries transient faults with a backoff, and leaves out parameters that a model refuses."""

    def __init__(self, on_status: OnStatus) -> None:
        self._on_status = on_status
        self._refused: dict[str, set[str]] = defaultdict(set)  # by the model's name

    async def call(
        self,
        attempt: Callable[[Set[str]], Awaitable[T]],
        target: CallTarget,
        parameters: Set[str],
        longest_wait: float = LONGEST_WAIT_SECONDS,
    ) -> T:
        """Repeat `attempt(left_out)` until it succeeds, or raise its last `CallError`.

        `parameters` are the optional ones that the request has.
        """
        retries = 0
        while True:
            # Fixed for this attempt, since calls in flight learn of the same refusal one by one.
            left_out = parameters & self._refused.get(target.name, set())
            try:
                return await attempt(left_out)
            except CallError as fault:
                # Output that has been shown cannot be taken back.
                if fault.follows_output:
                    raise
                if parameter := _refused_parameter(fault, parameters - left_out):
                    self._remember_refusal(target, parameter)
                    continue
                backoff = FIRST_WAIT_SECONDS * 2**retries * random.uniform(0.75, 1.25)
                wait = fault.retry_after or backoff
                if retries == RETRIES or wait > longest_wait or not fault.is_transient:
                    raise
            retries += 1
            self._on_status(texts.RETRYING.format(model=target.label, seconds=wait), None)
            await asyncio.sleep(wait)

    def _remember_refusal(self, target: CallTarget, parameter: str) -> None:
        refused = self._refused[target.name]
        if parameter == "reasoning_effort" and parameter not in refused:
            self._on_status(texts.EFFORT_REFUSED.format(model=target.label), None)
        refused.add(parameter)


def temperature_for(model: str, request: Request) -> float | None:
    """The temperature to send. Gemini 3's guide says that one below 1 can make it loop."""
    return None if re.search(r"gemini-[3-9]", model.lower()) else request.temperature


def _refused_parameter(fault: CallError, sent: Container[str]) -> str | None:
    """The optional parameter for which a request was turned down, if any."""
    is_rejection = fault.status in (400, 422) or fault.kind == "unsupported"
    if not is_rejection or fault.is_overflow:
        return None
    detail = str(fault.detail)
    for parameter, pattern in OPTIONAL_PARAMETERS.items():
        # Renaming a cap that is merely too high could lose it: some servers ignore the other name.
        if parameter == "max_tokens" and _VALUE_OUT_OF_RANGE.search(detail):
            continue
        if parameter == "response_format" and fault.is_about_images:
            continue
        if parameter in sent and re.search(pattern, detail):
            return parameter
    return None
