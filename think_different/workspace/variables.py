"""Which of our environment variables a command is given."""

import os
import re
from collections.abc import Collection

# These say where programs are and how they print. None holds a secret.
_HARMLESS = re.compile(
    r"PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|NO_COLOR|CI|USER|LOGNAME|VIRTUAL_ENV|CONDA_PREFIX"
    r"|PYENV_ROOT|PYENV_VERSION|PYTHONPATH|NODE_PATH|LD_LIBRARY_PATH|JAVA_HOME|GOROOT|GEM_HOME"
    r"|GEM_PATH|RUSTUP_HOME|CARGO_HOME"
)
_KEY = re.compile(
    r"(?:^|_)(?:API_?KEY|ACCESS_KEY|TOKEN|CREDENTIALS)$"
    r"|^(?:OPENAI|ANTHROPIC|AZURE|CEREBRAS|CLAUDE|COHERE|DEEPSEEK|FIREWORKS|GEMINI|GOOGLE|GROK|GROQ"
    r"|HEROKU|LITELLM|MISTRAL|MOONSHOT|OLLAMA|OPENROUTER|TOGETHER|XAI)_.*(?:KEY|SECRET|HEADERS)$"
    r"|^AWS_BEARER_TOKEN_BEDROCK$",
    re.IGNORECASE,
)


def harmless(passed: Collection[str] = ()) -> dict[str, str]:
    """The variables of a command in the sandbox."""
    return {k: v for k, v in os.environ.items() if k in passed or _HARMLESS.fullmatch(k)}


def without_keys(passed: Collection[str], withheld: Collection[str]) -> dict[str, str]:
    """The variables of a command that has the user's own rights."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in passed or not (_KEY.search(name) or name in withheld)
    }
