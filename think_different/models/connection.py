"""Builds pydantic-ai's model for a `PROVIDER:NAME`, set to leave text untouched. Slow to import."""

import re
from typing import Any, cast

from pydantic_ai.messages import ModelMessage, SystemPromptPart
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.providers import infer_provider, infer_provider_class

from think_different.config import NamedModel
from think_different.errors import ModelError, ThinkError, UsageError
from think_different.locales import models as texts
from think_different.models.endpoint import read_key
from think_different.models.faults import CallTarget, header_secrets, setup_error

_PROFILE_OVERRIDES = {
    "thinking_tags": None,
    "ignore_streamed_leading_whitespace": False,
    "may_tokenize_special_tokens_in_content": False,
    # Otherwise a stream that ends early is reported as a finished one.
    "openai_chat_streaming_requires_finish_reason": True,
    # Otherwise the library warns in the middle of an answer.
    "deprecation": None,
}


class _VerbatimModel(WrapperModel):
    """A model without the notes that the library adds beside text which resembles its own tags."""

    def prepare_messages(
        self,
        messages: list[ModelMessage],
        model_request_parameters: ModelRequestParameters | None = None,
    ) -> list[ModelMessage]:
        later_parts = (part for message in messages[1:] for part in message.parts)
        has_late_system = any(isinstance(part, SystemPromptPart) for part in later_parts)
        if has_late_system and not self.profile.get("supports_inline_system_prompts"):
            return super().prepare_messages(messages, model_request_parameters)
        return messages


def connect(named: NamedModel) -> tuple[Model, CallTarget]:
    """Build the model, or raise an error that names what is missing. Nothing is sent."""
    provider = named.model.partition(":")[0]
    variable = named.api_key_env
    target = CallTarget(named.model)
    try:
        usual = _key_variables(provider)
        variables = (variable,) if variable else usual
        target = CallTarget(named.model, variables, secrets=header_secrets(named.headers))
        return _build_model(named.model, read_key(variable)), target
    except ThinkError:
        raise
    except ImportError as error:
        if "socks" in str(error).lower():
            raise setup_error(error, target, needs_key=False) from None
        hint = re.search(r"pydantic-ai-slim\[([\w,-]+)\]", str(error))
        extra = hint[1] if hint else provider
        raise ModelError(texts.MISSING_EXTRA.format(model=named.model, extra=extra)) from None
    except Exception as error:  # each SDK has its own class for a missing setting
        raise setup_error(error, target, needs_key=True) from None


def _key_variables(provider: str) -> tuple[str, ...]:
    try:
        variables = infer_provider_class(provider).credential_env_vars
    except ValueError:
        unknown = texts.UNKNOWN_PROVIDER.format(provider=provider, how=texts.HOW_TO_NAME)
        raise UsageError(unknown) from None
    return ("PYDANTIC_AI_GATEWAY_API_KEY",) if provider.startswith("gateway/") else variables


def _build_model(name: str, key: str) -> Model:
    provider_name, _, model_name = name.partition(":")
    provider_class = cast(Any, infer_provider_class(provider_name))
    provider = provider_class(api_key=key) if key else infer_provider(provider_name)
    # `infer_model` knows the class but takes no profile, so the model is built a second time.
    model_class = cast(Any, type(infer_model(name, lambda _: provider)))
    return _VerbatimModel(model_class(model_name, provider=provider, profile=_override_profile))


def _override_profile(profile: ModelProfile) -> ModelProfile:
    return cast(ModelProfile, {**profile, **_PROFILE_OVERRIDES})
