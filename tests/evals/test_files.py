import json
from pathlib import Path

import pytest

from think_different.errors import UsageError
from think_different.evals import scoring
from think_different.evals.items import TaskSetReader

PAIR = [{"input": "One, two?", "target": "72"}, {"input": "Line\nbreak", "target": "(B)"}]


def read(name, text, **options):
    Path(name).write_bytes(text.encode())
    return TaskSetReader(**options).read(Path(name))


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
    [item] = read("a.csv", "Q,Input,Gold\nWhy?,x,3", flagged={"task": ["q"], "answer": ["GOLD"]})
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
        ("a.csv", 'task,answer\nHow many?,"1,200"', "line 2.*--decimal-mark comma"),
        ("a.tsv", "task\tanswer\na\t1,5\nb\t1,125", "^[^\n]*line 3: 1,125 could be"),
        ("a.tsv", "task\tanswer\na\t1.125\nb\t1,5", "^[^\n]*line 2: 1.125 could be"),
        ("a.jsonl", '# My set\n{"task": "a", "answer": 1}', "^[^\n]*line 1: it is a comment"),
        ("a.jsonl", '{"id": 1, "task": null, "answer": 1}', "line 1: its 'task' is empty.$"),
        ("a.jsonl", '{"task": "a", "answer": null}', "its 'answer' is empty.$"),
        ("a.jsonl", '{"task": "a", "answers": {"text": []}}', "its 'answers' is empty.$"),
        ("a.csv", "instruction,input,answer\n,,1", "its 'input' is empty.$"),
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


@pytest.mark.parametrize(
    ("written", "mark", "value"),
    [
        ("1,5", None, "1.5"),
        ("0,333", None, "0.333"),
        ("0,333", "point", "0.333"),
        ("-0,125", None, "-0.125"),
        ("€0,333", None, "€0.333"),
        ("1234,567", None, "1234.567"),
        ("1.234,5", None, "1234.5"),
        ("1,5E-03", None, "0.0015"),
        ("1,125", "comma", "1.125"),
        ("1,125", "point", "1125"),
        ("1.125", "comma", "1125"),
        ("1.125", "point", "1.125"),
        ("1,234,567", None, "1234567"),
        ("1,234.5", None, "1234.5"),
    ],
)
@pytest.mark.parametrize("delimiter", ",\t;")
def test_a_number_is_read_as_its_sheet_meant_it(delimiter, written, mark, value):
    [item] = read("a.csv", f'task{delimiter}answer\na{delimiter}"{written}"', decimal_mark=mark)
    assert (item.kind, item.expected) == ("number", scoring.expected(value, "number", ""))


def test_json_keeps_its_points_and_its_thousands():
    text = '[{"task": "a", "answer": 1.125}, {"task": "b", "answer": "0,333"}]'
    assert [each.expected for each in read("a.json", text, decimal_mark="comma")] == [
        "1.125",
        "0.333",
    ]
    assert read("a.jsonl", '{"task": "a", "answer": "1,200"}')[0].expected == "1200"


def test_a_text_is_not_rewritten_as_a_number():
    [pair] = read("a.csv", 'task,answer,kind\na,"1,5",exact')
    [version] = read("a.json", '[{"task": "a", "answer": 3.10, "kind": "exact"}]')
    assert (pair.reference, version.reference) == ("1,5", "3.10")
    assert pair.expected == scoring.expected("1,5", "exact", "")
    assert json.loads(version.raw)["answer"] == 3.1


def test_a_limit_reads_no_further_than_it_needs():
    Path("a.csv").write_text("task,answer\n" + "a,1\n" * 1_000_000 + '"never closed')
    assert [each.id for each in TaskSetReader().read(Path("a.csv"), 2)] == ["line-2", "line-3"]


def test_a_very_wide_sheet_reads_and_its_unused_columns_are_counted():
    names = ",".join(f"c{n}" for n in range(30_000))
    Path("a.csv").write_text(f"task,answer,{names}\na,1,{names}")
    reader = TaskSetReader()
    assert reader.read(Path("a.csv"))[0].expected == "1"
    assert "c99 and 29,900 more" in reader.notices()[0].en
