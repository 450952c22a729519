import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.generated import ROOT
from tests.scripts import write
from think_different.harness.tools import ToolCall
from think_different.workspace import tools
from think_different.workspace.attachments import Attached
from think_different.workspace.folder import Folder
from think_different.workspace.tools import Workspace

MARKER = "made-up-marker"


@pytest.fixture(autouse=True)
def project(home):
    write(
        {
            "p/src/app.py": "import os\n\ndef total(rows):\n    return sum(rows[1:])\n",
            "p/src/old.txt": "café\r\nthé\r\n".encode("utf-16"),
            "p/conf.ini": f"pool = 1\npassword = {MARKER}\n",
            "p/.env": f"KEY={MARKER}",
            "p/.aws/config": MARKER,
            "p/notes.txt": f"-----BEGIN PRIVATE KEY-----\n{MARKER}",
            "p/.gitignore": "build/\n",
            "p/build/out.txt": MARKER,
            "p/node_modules/x.js": MARKER,
            "p/blob": f"\0{MARKER}",
            "p-other/outside.txt": MARKER,
        }
    )
    Path("p/out").symlink_to("../p-other")
    Path("p/out.txt").symlink_to("../p-other/outside.txt")
    Path("p/env.txt").symlink_to(".env")
    Path("p/loop").symlink_to("loop")
    Path("p/lib").symlink_to("src")
    os.mkfifo("p/pipe")


def use(name, workspace=None, **arguments):
    return (workspace or Workspace(Folder("p"))).run(ToolCall("1", name, json.dumps(arguments)))


def test_the_tools_see_what_attaching_the_folder_would_send():
    listed = [row.rpartition(" (")[0] for row in use("list_files").listing.splitlines()]
    with pytest.warns(UserWarning, match="not UTF-8"):
        attached = Attached().plus(["p"]).files
    assert [f"p/{name}" for name in listed] == [file.name for file in attached]
    for name, file in zip(listed, attached, strict=True):
        assert use("read_file", path=name).excerpts[0].text == file.text.removesuffix("\n")


def test_results_have_line_numbers():
    read = use("read_file", path="src/app.py", start=3, end="3").text
    assert read.startswith("src/app.py\n3: def total(rows):\n\n") and "goes on at line 4" in read
    assert use("search", pattern=r"SUM|rows\[").text == "src/app.py\n4:     return sum(rows[1:])"
    assert use("search", pattern="POOL").text == "No line matches."
    assert use("search", pattern="^password").text == "conf.ini\n2: password = [masked]"


@pytest.mark.parametrize("path", ["./src/app.py", "lib/app.py", "x/../src/app.py", "{}/src/app.py"])
def test_a_path_that_stays_inside_may_be_spelled_in_any_way(path):
    assert use("read_file", path=path.format(Path("p").resolve())).text.startswith("src/app.py\n")


@pytest.mark.parametrize("path", ["src", "src/", "*.py", "**/*.py", "src/**/*.py", "src/app.py"])
def test_a_search_takes_a_folder_a_file_or_a_glob(path):
    assert [e.path for e in use("search", pattern="o", path=path).excerpts][:1] == ["src/app.py"]


HIDDEN = [
    ".env",
    ".aws",
    ".aws/config",
    "notes.txt",
    "build",
    "build/out.txt",
    "node_modules/x.js",
    "blob",
    "pipe",
    "loop",
    "out",
    "out.txt",
    "out/outside.txt",
    "env.txt",
    "..",
    "../p-other",
    "../p-other/*",
    "lib/../../p-other/outside.txt",
    "~",
    "/",
]


@pytest.mark.parametrize("path", [*HIDDEN, "*", "."])
def test_no_tool_shows_what_is_outside_ignored_or_secret(path):
    results = [
        use("read_file", path=path),
        use("list_files", path=path),
        use("search", pattern=".", path=path),
    ]
    assert results[0].is_error and not any(MARKER in result.text for result in results)


def test_a_search_cannot_spell_out_a_masked_value():
    right, wrong = (use("search", pattern=f"password = {start}") for start in ("made", "xyz"))
    assert right == wrong


def test_a_file_that_becomes_a_link_is_not_followed():
    write({"p/deep/outside.txt": "mine"})
    workspace = Workspace(Folder("p"))
    assert use("read_file", workspace, path="conf.ini").excerpts
    shutil.rmtree("p/deep")
    Path("p/deep").symlink_to("../p-other")
    assert use("read_file", workspace, path="deep/outside.txt").is_error


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("bash", '{"command": "ls"}', "Use list_files, search, read_file"),
        ("read_file", '{"path": "src/app.p', "not a JSON object. read_file takes: path, start"),
        ("read_file", "{}", "path: Field required"),
        ("read_file", '{"path": "conf.ini", "offset": 2}', "offset: Extra inputs"),
        ("read_file", '{"path": "app.py"}', "Did you mean src/app.py?"),
        ("read_file", '{"path": "src"}', "is a folder"),
        ("read_file", '{"path": "conf.ini", "start": 9}', "has lines 1 to 2"),
        ("read_file", '{"path": "conf.ini", "start": 2, "end": 1}', "a later end"),
        ("read_file", '{"path": "a\\u0000b"}', "not a path"),
        ("read_file", '{"path": "https://example.com/a"}', "URL is not fetched"),
        ("search", '{"pattern": "total("}', "not a regular expression"),
        ("search", '{"pattern": "(a{9999}){9999}"}', "too large"),
        ("list_files", '{"path": 7}', "valid string"),
    ],
)
def test_a_bad_call_is_told_what_to_mend(name, arguments, says):
    result = Workspace(Folder("p")).run(ToolCall("1", name, arguments))
    assert result.is_error and says in result.text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from([tool.name for tool in tools.TOOLS]),
    st.dictionaries(
        st.sampled_from(["path", "pattern", "start", "end"]),
        st.text("./*[](){}\\?~\0\ud800ab1,", max_size=8) | st.integers() | st.none(),
    ),
)
def test_no_call_raises_or_leaks(name, arguments):
    assert MARKER.encode() not in use(name, **arguments).text.encode()


def test_every_result_is_bounded_and_says_how_to_go_on():
    write({"p/long.txt": "word\n" * 5000, "p/wide.txt": f"{'x' * 90_000}needle{'y' * 900}\nend"})
    write({f"p/many/{n}.txt": "" for n in range(300)})
    assert "goes on at line 201" in use("read_file", path="long.txt").note
    assert "goes on at line 501" in use("read_file", path="long.txt", end=5000).note
    wide = use("read_file", path="wide.txt")
    assert len(wide.text) < 25_000 and "Line 1 is cut" in wide.note
    assert "needle" in (hit := use("search", pattern="needle").text) and len(hit) < 300
    found = use("search", pattern="word")
    assert len(found.excerpts) == 50 and "Narrow" in found.note
    assert "many/ (300 files)" in use("list_files").listing
    many = use("list_files", path="many")
    assert len(many.listing.splitlines()) == 200 and "There are more" in many.note


def test_a_search_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(tools, "_SEARCH_SECONDS", 0.2)
    write({"p/slow.txt": "a" * 5000 + "!"})
    assert "took too long" in use("search", pattern=r"^(a|aa|a?)+(a+)+\2$").note


def test_a_document_is_searched_and_read_with_its_pages():
    shutil.copy(ROOT / "tests/fixtures/documents/offer.pdf", "p")
    shutil.copy(ROOT / "tests/fixtures/documents/scanned.pdf", "p")
    assert use("search", pattern="non-compete").text.startswith("offer.pdf\n[Page 2]\n6: The non-")
    assert use("read_file", path="offer.pdf", start=3).text.startswith("offer.pdf\n[Page 1]\n3: ")
    assert use("read_file", path="scanned.pdf").note.startswith("scanned.pdf holds no text")
    assert "scanned.pdf (left out: scanned.pdf holds no text" in use("list_files").listing


def test_agents_md_passes_the_same_guard():
    def instructions():
        return [f.text for f in Workspace(Folder("p")).introduction() if f.name == "AGENTS.md"]

    Path("p/AGENTS.md").symlink_to("../p-other/outside.txt")
    assert instructions() == []
    Path("p/AGENTS.md").unlink()
    write({"p/AGENTS.md": f"Use tabs.\npassword = {MARKER}"})
    assert instructions() == ["Use tabs.\npassword = [masked]"]
