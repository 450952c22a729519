"""Fits a run to its model's context: fewer turns, fewer reads, or an input in parts."""

from think_different.harness.journal import RunHeader
from think_different.harness.run import Run
from think_different.locales import Text
from think_different.locales import harness as words
from think_different.text import BYTES_PER_TOKEN, size_of

# Code takes more tokens than prose, and a part that is refused costs a wave of calls.
_SAFE_BYTES_PER_TOKEN = 3
_MIN_RESERVE, _MAX_RESERVE = 1500, 20_000
_SMALLEST_ROOM = 2000
_SMALLEST_READS = 500
_SHRINK = 0.6


def input_size(header: RunHeader) -> int:
    """The bytes of the task and its text files."""
    return size_of(header.task) + sum(size_of(file.name + file.text) for file in header.files)


def may_not_fit(header: RunHeader) -> bool:
    """Whether the input is large enough to be worth asking for the model's size."""
    return input_size(header) > 2 * _SMALLEST_ROOM or bool(
        header.options.workspace or header.options.allow_commands
    )


def fit_to(run: Run, window: int) -> None:
    """Fit a run to a context of `window` tokens. If its input does not fit, it starts over."""
    header, tokens = run.header, _tokens_for_input(run, window)
    room, size = tokens * _SAFE_BYTES_PER_TOKEN, input_size(header)
    if size > tokens * BYTES_PER_TOKEN and _SMALLEST_ROOM <= room < (run.room or size):
        run.split(room)
    run.context.capacity = max(room, _SMALLEST_ROOM)


def halve_reads(run: Run, call_id: str) -> bool:
    """Halve the room for tool results, if they are more of a refused request than its history."""
    context = run.context
    size = context.size_of_reads(run.engine, run.engine.waiting[call_id])
    size = min(size, context.read_limit or size)
    if size < max(_SMALLEST_READS, sum(size_of(message.content) for message in context.history)):
        return False
    context.read_limit = size // 2
    return True


def smaller_room(run: Run, call_id: str, window: int | None) -> int | None:
    """The size of parts to try after a refusal. None if the input is not what is too long."""
    request = run.request(call_id)
    shown = min(input_size(run.header), run.room or input_size(run.header))
    in_request = size_of(request.call.files or "") if run.room and request.call else shown
    if in_request * 3 < size_of(request.messages[-1].content):
        return None
    room = int(shown * _SHRINK)
    if window and (by_window := _tokens_for_input(run, window) * _SAFE_BYTES_PER_TOKEN) < shown:
        room = by_window
    return room if room >= _SMALLEST_ROOM else None


def is_too_large(run: Run, window: int | None) -> bool:
    """Whether the input alone is past the context, and has not been cut yet."""
    return bool(window and not run.room and input_size(run.header) > window * BYTES_PER_TOKEN)


def announcement(run: Run) -> Text:
    """The size of an input that is read in parts, and the calls that this will take."""
    return words.IN_PARTS.format(
        tokens=round(input_size(run.header) / BYTES_PER_TOKEN, -2),
        n=len(run.context.first_job.parts),
        calls=run.expected_calls,
    )


def _tokens_for_input(run: Run, window: int) -> int:
    """What is left of a context after the instructions, other steps' notes and the reply."""
    options = run.options
    reserve = min(max(window // 4, _MIN_RESERVE), _MAX_RESERVE)
    reserve = max(reserve, (options.max_output or 0) + _MIN_RESERVE)
    fixed = [options.system or "", *(file.text for file in run.header.project)]
    return window - reserve - sum(map(size_of, fixed)) // _SAFE_BYTES_PER_TOKEN
