"""OpenTelemetry spans for runs and calls. They carry counts and ids, never a prompt."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

Attributes = dict[str, str | int | float | None]


@contextmanager
def span(name: str, attributes: Attributes) -> Iterator[Attributes]:
    """Yield the attributes, for the caller to add to before the span ends."""
    # Setting up an SDK loads the API, so without it there is nothing to import or record.
    if "opentelemetry.trace" not in sys.modules and "OTEL_PYTHON_TRACER_PROVIDER" not in os.environ:
        yield attributes
        return
    from opentelemetry import trace

    with trace.get_tracer("think-different").start_as_current_span(name) as current:
        try:
            yield attributes
        finally:
            current.set_attributes({k: v for k, v in attributes.items() if v is not None})
