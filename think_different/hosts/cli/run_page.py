"""The page of `runs show --html`."""

from think_different import pages
from think_different.harness.events import Result
from think_different.harness.journal import RunHeader
from think_different.harness.observations import quotes_in
from think_different.harness.requests import Candidate
from think_different.hosts.terminal.plain import closing_line
from think_different.locales import Language, changes
from think_different.locales import terminal as words
from think_different.session import listings, readable


def render(result: Result, header: RunHeader, status: str, language: Language) -> str:
    by_label = {option.label: option for step in result.steps for option in step.candidates}
    tree: dict[str, list[Candidate]] = {label: [] for label in ("", *by_label)}
    for label in filter(None, by_label):
        tree.get(label.rpartition(".")[0], tree[""]).append(by_label[label])
    files = dict.fromkeys(listings.files_read(result.tool_calls), words.WAS_READ)
    return pages.render(
        "run",
        language,
        result=result,
        status=status,
        tree=tree,
        values={item.label: item.value for item in readable.items(result.thinking) if item.value},
        files=dict.fromkeys((file.name for file in header.files), words.ATTACHED) | files,
        observations=[*dict.fromkeys(quotes_in(result.thinking))],
        commands=[call for call in result.tool_calls if call.output is not None],
        titles={step.id: readable.title(step.title) for step in result.steps},
        summary=listings.change_summary(result),
        usage=closing_line(result, language),
        words=words,
        changes=changes,
        readable=readable,
    )
