"""OpenTelemetry spans for runs and calls. They carry counts and ids, never a prompt."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

Attributes = dict[str, str | int | float | None]


@contextmanager
def span(name: str, attributes: Attributes) -> Iterator[None]:
    """Open a span. The caller may add to `attributes`, which are recorded when it ends."""
    # Setting up an SDK loads the API, so without it there is nothing to import or record.
    if "opentelemetry.trace" not in sys.modules and "OTEL_PYTHON_TRACER_PROVIDER" not in os.environ:
        yield
        return
    from opentelemetry import trace

    with trace.get_tracer("think-different").start_as_current_span(name) as current:
        try:
            yield
        finally:
            current.set_attributes({k: v for k, v in attributes.items() if v is not None})
