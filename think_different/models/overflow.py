"""How servers say that a request is longer than the model's context."""

import re

OVERFLOW = re.compile(
    r"maximum context length|context_length_exceeded"  # OpenAI, vLLM
    r"|prompt is too long|exceed context limit"  # Anthropic
    r"|longer than the maximum model length"  # vLLM
    r"|exceeds? the (available |model's )?context (size|window|length)"  # llama.cpp, OpenAI
    r"|exceed_context_size|context size has been exceeded"  # llama.cpp
    r"|greater than the context length|context (the )?overflows|context length of only"  # LM Studio
    r"|maximum prompt length"  # xAI
    r"|reduce the length of the (messages|prompt)|too large for model with"  # Groq, Mistral
    r"|input token count.{0,40} exceeds the maximum",  # Gemini
    re.IGNORECASE,
)
