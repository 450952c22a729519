"""How servers say that a request is longer than the model's context."""

import re

OVERFLOW = re.compile(
    r"maximum context length|context_length_exceeded"  # OpenAI, vLLM
    r"|prompt is too long|exceed context limit"  # Anthropic
    r"|longer than the maximum model length"  # vLLM
    r"|exceeds? the (available |model's )?context (size|window|length)"  # llama.cpp, OpenAI
    r"|exceed_context_size|context size has been exceeded"  # llama.cpp
    r"|greater than the context length|context (the )?overflows|context length of only"  # LM Studio
    r"|prompt too long|input is too long|input exceeds the maximum"  # Ollama, Bedrock, Codex
    r"|maximum prompt length"  # xAI
    r"|longer than the model.{0,2}s context length"  # Together
    r"|range of input length should be|exceeded model token limit"  # DashScope, Kimi
    r"|context window exceeds limit|model_context_window_exceeded"  # MiniMax, z.ai
    r"|prompt exceeds max length|prompt token count of \d+ exceeds"  # z.ai, Copilot
    r"|request more than max tokens|exceeded this model context window"  # z.ai, Cloudflare
    r"|context ?(window|length|limit) ?(was |is |has been )?exceeded"  # LiteLLM and other routers
    r"|reduce the length of the (messages|prompt)|too large for model with"  # Groq, Mistral
    r"|tokens exceed the configured limit|tokens \(\d+\) exceed context"  # OpenAI, llama-cpp-python
    r"|max_new_tokens. must be <=|maximum allowed input length"  # TGI, Fireworks
    r"|tokens in the prompt cannot exceed|request body too large for \S+ model"  # Cohere, GitHub
    r"|input token count.{0,40} exceeds the maximum",  # Gemini
    re.IGNORECASE,
)
# Where the same refusals give the context's size. The request's own size stands elsewhere.
_WINDOWS = (
    r"maximum (?:context|model|prompt) length (?:is|of) ([\d,]+)",  # OpenAI, vLLM, xAI
    r"\d(?: tokens)? > ([\d,]+)",  # Anthropic
    r"n_ctx\W{1,4}(\d+)",  # llama.cpp
    r"context (?:size|window|length) (?:of only |of |is |\()([\d,]+)",  # llama.cpp, LM Studio
    r"([\d,]+) maximum context length",  # Mistral
    r"tokens allowed \(?([\d,]+)",  # Gemini
)
_SMALLEST_WINDOW = 256


def window_in(refusal: str) -> int | None:
    """The model's context in tokens, if its refusal says."""
    matches = (re.search(pattern, refusal[:2000], re.IGNORECASE) for pattern in _WINDOWS)
    sizes = (int(match[1].replace(",", "")[:12] or 0) for match in matches if match)
    return next((size for size in sizes if size >= _SMALLEST_WINDOW), None)
