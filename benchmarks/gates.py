"""Count the gate replies in stored runs that needed a repair: `python -m benchmarks.gates FOLDER`.

Each reply, with what was read from it, goes to standard output as a JSON line, to be checked
against an independent reading. The runs are replayed, so it measures today's reader.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from think_different import paradigms
from think_different.harness.answers import final_result
from think_different.harness.engine import Engine
from think_different.harness.expected import Custom
from think_different.harness.journal import Received
from think_different.harness.requests import Call, Job
from think_different.runs.journals import JournalFile


def gate_replies(path: Path) -> Iterator[dict]:
    header, records = JournalFile(path).read()
    paradigm = paradigms.get(header.paradigm or "")
    job = Job(header.task, header.options)
    engine = Engine(paradigm.workflow(job), paradigm.sections, task=header.task)
    for record in (each for each in records if isinstance(each, Received)):
        if (slot := engine.waiting.get(record.call)) is None:
            continue
        engine.receive(record.call, record.reply)
        call, output = slot.request, engine.read(slot)
        if isinstance(call, Call) and call.expects and record.call == call.id:
            is_vote = isinstance(call.expects, Custom)
            yield {
                "id": f"{path.stem}/{call.id}",
                "language": "zh" if any("一" <= c <= "鿿" for c in header.task) else "en",
                "reply": output.text,
                "items": {item.label: item.value for item in output.read.items},
                "value": final_result(output.text) if is_vote else output.read.value,
                "unclear": output.read.unclear,
            }


if __name__ == "__main__":
    replies: Counter[str] = Counter()
    repairs: Counter[str] = Counter()
    for journal in sorted(Path(sys.argv[1]).rglob("runs/*.jsonl")):
        for row in gate_replies(journal):
            print(json.dumps(row, ensure_ascii=False))
            replies[row["language"]] += 1
            repairs[row["language"]] += bool(row["unclear"])
    for language, count in replies.items():
        print(f"{language}: {repairs[language]} of {count} needed a repair", file=sys.stderr)
