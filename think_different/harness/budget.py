"""A run's budget of calls and tokens."""

from think_different.config.options import Options
from think_different.locales import Text
from think_different.locales import harness as words

_LEAST_WITH_A_RESERVE, _MAX_RESERVE = 20, 25


class Budget:
    """What one start or resume has spent. Its end is kept from tools, for the steps to come."""

    def __init__(self, options: Options) -> None:
        self.calls = self.tokens = 0
        self._options = options
        limit = options.max_calls
        self._reserve = min(limit // 4, _MAX_RESERVE) if limit >= _LEAST_WITH_A_RESERVE else 0

    @property
    def is_in_reserve(self) -> bool:
        return bool(self._reserve) and self.calls >= self._options.max_calls - self._reserve

    def spend_call(self) -> Text | None:
        """Count a call to a model or a tool. Return why it may not start, if it may not."""
        options = self._options
        self.calls += 1
        if self.calls > options.max_calls:
            return words.OUT_OF_CALLS.format(limit=options.max_calls)
        if options.max_tokens is not None and self.tokens >= options.max_tokens:
            return words.OUT_OF_TOKENS.format(limit=options.max_tokens)
        return None
