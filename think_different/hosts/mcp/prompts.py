"""One MCP prompt a paradigm: its contract, after the task if one is given."""

from mcp import types

from think_different import paradigms
from think_different.config.options import Options
from think_different.locales import Language
from think_different.locales import mcp as words
from think_different.paradigms import catalog, contract
from think_different.text import within_limit


def definitions(language: Language) -> list[types.Prompt]:
    task = types.PromptArgument(
        name="task", description=words.TASK_ARGUMENT[language], required=False
    )
    return [
        types.Prompt(
            name=paradigm.id,
            title=paradigm.title[language],
            description=paradigm.suits[language],
            arguments=[task],
        )
        for paradigm in catalog.available()
    ]


def text_of(name: str, task: str, options: Options) -> str:
    paradigm = catalog.get(name) if catalog.named(name) else paradigms.get(name)
    instructions = contract.full_contract(paradigm, options.intensity)
    return f"{within_limit(task)}\n\n{instructions}" if task.strip() else instructions
