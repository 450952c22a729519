"""A run with an `output_type`: its answer is validated, and rewritten if it does not fit."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from think_different.config.values import refusal
from think_different.harness.events import Step
from think_different.harness.gates import gate_line
from think_different.harness.requests import Gate, OutputCall, Workflow
from think_different.locales import harness as words
from think_different.locales.config import A_TYPE
from think_different.markers import Section
from think_different.paradigms.base import material, shown

_SECTION = Section("output", words.OUTPUT)
_CALL_IDS = ("output", "output.2")
_INSTRUCTION = "Put the answer above into JSON. Keep its conclusions, and add nothing of your own."


def schema_of(output_type: Any) -> dict[str, Any] | None:
    if output_type is None:
        return None
    try:
        return TypeAdapter(output_type).json_schema()
    except Exception as error:  # pydantic can raise anything for a value that is not a type.
        raise refusal("output_type", output_type, A_TYPE) from error


def parse(output_type: Any, text: str) -> Any:
    """Validate a text as JSON, or else its one code block, or else as a bare string."""
    adapter, is_prose = TypeAdapter(output_type), _is_prose(text)
    blocks = re.findall(r"(?ms)^ {0,3}```(?:json)?[ \t]*\n(.*?)^ {0,3}```", text)
    try:
        return adapter.validate_json(blocks[0] if len(blocks) == 1 and is_prose else text)
    except ValidationError:
        if is_prose or output_type is str:
            with suppress(ValidationError):
                return adapter.validate_python(text.strip())
        raise


def with_typed_output(workflow: Workflow, output_type: Any) -> Workflow:
    """Run a workflow. If its answer does not fit, up to two more calls put it into JSON."""
    answer = text = yield from workflow
    for call_id in _CALL_IDS:
        if not answer or not (errors := _validation_errors(output_type, text)):
            return answer
        last_try = shown("Your last try", text if call_id != _CALL_IDS[0] else "")
        notes = material(shown("The answer", answer), last_try, shown("A program said", errors))
        call = OutputCall(call_id, words.OUTPUT, _SECTION, _INSTRUCTION, notes, render=str)
        [reply] = yield [call]
        text = reply.text
    if errors := _validation_errors(output_type, text):
        yield Gate(None, gate_line(words.NOT_THE_TYPE.format(cause=errors)), stops=True)
    return answer


def value_of(output_type: Any, answer: str, steps: Iterable[Step]) -> Any:
    """The value in the last call for JSON, or else in the answer. None if it does not fit."""
    texts = [answer, *(step.text for step in steps if step.id in _CALL_IDS)]
    with suppress(ValidationError):
        return parse(output_type, texts[-1]) if texts[-1] else None
    return None


def _is_prose(text: str) -> bool:
    try:
        TypeAdapter(Any).validate_json(text)
    except ValidationError:
        return True
    return False


def _validation_errors(output_type: Any, text: str) -> str:
    try:
        parse(output_type, text)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))} {e['msg']}".strip() for e in error.errors())
        return "; ".join(problems)[:1000]
    return ""
