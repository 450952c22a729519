"""Token counts: estimating them, and telling from them that a server truncated a prompt."""

import json
import math
import re
from collections.abc import Iterable, Sequence

from think_different.harness.model import Delta, Finish, Reply
from think_different.models import chat
from think_different.models.chat import Json
from think_different.text import BYTES_PER_TOKEN, size_of

_CONTEXT_STEP = 256  # A context's size is a multiple of this.
_SMALLEST_USUAL_CONTEXT = 2048
_WELL_BELOW_ESTIMATE = 0.85
_MIN_TOKENS_PER_HAN = 0.45
_TOKENS_PER_IMAGE = 1000


def build_reply(
    deltas: Sequence[Delta],
    finish: Finish,
    prompts: Iterable[str],
    input_tokens: int,
    output_tokens: int,
    cached_tokens: int,
) -> Reply:
    """Join deltas into a reply, estimating any missing count so that budgets still apply."""
    text = "".join(delta.text for delta in deltas if delta.kind == "text")
    reasoning = "".join(delta.text for delta in deltas if delta.kind == "reasoning")
    # The count of a broken stream is the one sent at its start.
    if not output_tokens or finish == "broken":
        output_tokens = max(output_tokens, estimate_tokens((text, reasoning)))
    input_tokens = input_tokens or estimate_tokens(prompts)
    return Reply(text, reasoning, finish, input_tokens, output_tokens, cached_tokens=cached_tokens)


def estimate_tokens(contents: Iterable[str]) -> int:
    return math.ceil(sum(map(size_of, contents)) / BYTES_PER_TOKEN)


def texts_in(body: Json) -> list[str]:
    """The words of a Chat Completions request that any server reads, its tools' among them."""
    texts: list[str] = []
    for message in chat.objects_in(body.get("messages")):
        texts += (delta.text for delta in chat.deltas_of({"content": message.get("content")}))
        calls = (
            chat.as_object(c.get("function")) for c in chat.objects_in(message.get("tool_calls"))
        )
        texts += (str(call.get("arguments")) for call in calls)
    functions = (
        chat.as_object(tool.get("function")) for tool in chat.objects_in(body.get("tools"))
    )
    return [*texts, *(str(function.get("description") or "") for function in functions)]


def tokens_in(body: Json) -> int:
    """An estimate for a whole request: its texts, its schemas and its images."""
    functions = (
        chat.as_object(tool.get("function")) for tool in chat.objects_in(body.get("tools"))
    )
    schemas = [*(function.get("parameters") for function in functions), body.get("response_format")]
    messages = chat.objects_in(body.get("messages"))
    parts = (part for message in messages for part in chat.objects_in(message.get("content")))
    images = sum(part.get("type") == "image_url" for part in parts)
    texts = [*texts_in(body), *map(json.dumps, filter(None, schemas))]
    return estimate_tokens(texts) + images * _TOKENS_PER_IMAGE


def was_clipped(prompts: Sequence[str], reported: int, is_ollama: bool) -> bool:
    """Whether the server read only a part of the prompt, judging by the `reported` tokens.

    Ollama silently drops old messages, and then cuts what is left to exactly its context.
    """
    sizes = (reported, reported + 1)  # A full context may be reported one short.
    fills_context = any(size >= _CONTEXT_STEP and size % _CONTEXT_STEP == 0 for size in sizes)
    if not (reported and (is_ollama or fills_context)):
        return False
    if reported < sum(map(_fewest_tokens, prompts)):
        return True
    # An honest count is seldom exactly a power of two, and also well below the estimate.
    is_a_power_of_two = any(n >= _SMALLEST_USUAL_CONTEXT and n.bit_count() == 1 for n in sizes)
    if is_a_power_of_two and reported < _WELL_BELOW_ESTIMATE * estimate_tokens(prompts):
        return True
    return is_ollama and fills_context and reported < estimate_tokens(prompts)


def _fewest_tokens(prompt: str) -> float:
    """A lower bound: no tokenizer joins two words, or a word and the punctuation after it."""
    pieces = re.findall(r"[A-Za-z]+(?:'[a-z]+)?|\d+|(?<=[A-Za-z])[.,;:!?](?=\s)", prompt)
    return len(pieces) + _MIN_TOKENS_PER_HAN * len(re.findall(r"[\u4e00-\u9fff]", prompt))
