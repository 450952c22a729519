"""The review toolset's prompts, under six-hats' names. The host's model does the thinking."""

from collections.abc import Mapping

from mcp import types

from think_different.errors import UsageError
from think_different.locales import review as words
from think_different.paradigms.base import material, shown
from think_different.paradigms.hat_roles import ROLES
from think_different.review import extra
from think_different.text import within_limit
from think_different.workspace.secrets import mask

# The hats that speak, and the arguments, of which the first is required.
PROMPTS = {
    "six_hats_deliberation": (tuple(ROLES), ("task_context", "code_content")),
    "hat_green_creative": (("green",), ("task_context", "code_content")),
    "hat_black_adversarial": (("black",), ("code_content", "task_context")),
    "hat_blue_synthesis": (("blue",), ("task_context", "forensic_data", "code_content")),
    "six_hats_debate": (("green", "black", "blue"), ("architecture_proposal",)),
}
_ON_CODE = {
    "green": " For code, give designs that differ in kind.",
    "black": " For code, add invariants for a property test.",
    "blue": " For code, end with a unified diff, and check its result with six_hats_review.",
}


def definitions() -> list[types.Prompt]:
    return [
        types.Prompt(
            name=name,
            description=", ".join(ROLES[hat].section.label.en for hat in hats),
            arguments=[types.PromptArgument(name=n, required=n == names[0]) for n in names],
        )
        for name, (hats, names) in PROMPTS.items()
    ]


def _facts(code: str) -> str:
    extra.require()
    from think_different.review import model_text, snippets

    try:
        return model_text.as_text(snippets.review(code))
    except snippets.NotCodeError:
        return "None: what was given is not code. If it names a file, read that file first."


def text_of(name: str, arguments: Mapping[str, str]) -> str:
    hats, names = PROMPTS[name]
    values = {n: within_limit(arguments[n]) for n in names if arguments.get(n, "").strip()}
    if names[0] not in values:
        raise UsageError(words.NEEDS_ARGUMENT.format(name=names[0]))
    blocks = [
        shown(key.replace("_", " ").capitalize(), mask(value)) for key, value in values.items()
    ]
    if "code_content" in values:
        blocks.append(shown("Measured facts", _facts(values["code_content"])))
    roles = (
        f"{ROLES[hat].section.emoji} {ROLES[hat].section.label.en}: {ROLES[hat].brief}"
        + _ON_CODE.get(hat, "")
        for hat in hats
    )
    return material(*blocks, "Wear each of these hats in turn. Argue from the facts above.", *roles)
