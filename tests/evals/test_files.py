import json
from pathlib import Path

import pytest

from think_different.errors import UsageError
from think_different.evals.items import Reader

PAIR = [{"input": "One, two?", "target": "72"}, {"input": "Line\nbreak", "target": "(B)"}]


def read(name, text, **options):
    Path(name).write_bytes(text.encode())
    return Reader(**options).read(Path(name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '\ufeffQuestion , EXPECTED\r\n"One, two?",72\r\n,\r\n"Line\nbreak",B\r\n'),
        ("a.CSV", 'sep=;\nTask;;\n\nPrompt;Answer;\nOne, two?;72,0;\n"Line\nbreak";b;\n'),
        ("a.txt", 'notes\tinput\ttarget\nx\tOne, two?\t72\n\t"Line\nbreak"\t(B)'),
        ("a.json", json.dumps(PAIR, indent=2)),
        ("a.json", json.dumps({"canary": "x", "examples": PAIR})),
        (
            "a.jsonl",
            '{"question": "One, two?", "answer": "So 8*9=<<8*9=72>>72\\n#### 72"}\n'
            '{"task": "Line\\nbreak", "input": "ours wins", "answer": "B", "target": "C"}',
        ),
    ],
)
def test_a_set_reads_as_it_was_saved(name, text):
    found = [(each.task, each.kind, each.expected) for each in read(name, text)]
    assert found == [("One, two?", "number", "72"), ("Line\nbreak", "choice", "(B)")]


def test_flags_name_other_columns():
    [item] = read("a.csv", "Q,Input,Gold\nWhy?,x,3", columns={"task": "q", "answer": "GOLD"})
    assert (item.task, item.expected, json.loads(item.raw)["Input"]) == ("Why?", "3", "x")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "a.csv",
            "question,prompt,answer\na,b,1\nc,d,2",
            r"^[^\n]*question, prompt.*--task-column\.$",
        ),
        ("a.csv", "q,a\nWhy?,1", "--task-column.*q,a"),
        ("a.csv", "task,notes\nWhy?,1", "(?s)--answer-column.*--judge"),
        ("a.csv", "task,answer,answer\nWhy?,1,2", "two columns"),
        ("a.csv", "task,answer\nOne, two?,1", "line 2.*more cells"),
        ("a.csv", 'task,answer\nok,1\n"open,1\nnext,2', "line 3.*quotes"),
        ("a.csv", "task;answer\nHow many?;1,200", "decimal or thousands"),
        ("a.json", '[{"task": "a", "answer": 1},\n{"task": }]', "line 2.*not JSON"),
        ("a.json", '[{"task": "a", "answer": 1}, 3]', "item 2"),
        ("a.json", '{"train": [{}], "test": [{}]}', "train, test"),
        ("a.jsonl", '{"task": "a", "answer": "(", "kind": "regex"}', "pattern"),
        ("a.jsonl", '{"task": "a", "answer": "(a{9999}){9999}", "kind": "regex"}', "too large"),
    ],
)
def test_a_fault_is_named(name, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(name, text)
