import io
import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.generated import ROOT
from tests.scripts import COMMAND, cli, obedient_server, on, prompt_of, write
from tests.server import Server
from think_different.errors import ThinkWarning, UsageError
from think_different.workspace.attachments import Attached
from think_different.workspace.documents import SIZE_LIMIT

SAMPLES = ROOT / "tests/fixtures/documents"
OFFER = (
    "[Page 1]\nOffer of employment\nThe salary is $98,000.\n\n"
    "[Page 2]\nThe non-compete lasts 24 months, and covers any competitor."
)
OFFICE = "http://schemas.openxmlformats.org"


def docx(*paragraphs, padding=0):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r" '
            f'Type="{OFFICE}/officeDocument/2006/relationships/officeDocument" '
            'Target="word/document.xml"/></Relationships>',
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main">'
            f"<w:body>{body}{' ' * padding}</w:body></w:document>",
        )
    return data.getvalue()


@pytest.fixture(autouse=True)
def documents(home):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    write({"terms.docx": docx("Notice is 30 days.", "试用期为三个月。")})


def text_of(name):
    return Attached().plus([name]).files[0].text


def test_a_pdf_has_its_page_numbers_whatever_its_name():
    assert text_of(shutil.copy("offer.pdf", "download")) == OFFER


def test_word_and_excel_keep_their_words_sheet_names_and_formats():
    assert text_of("terms.docx") == "Notice is 30 days.\n\n试用期为三个月。"
    assert text_of("one-sheet.xlsx").startswith("[Sheet Salary]\n")
    assert "| 2027 | 98000 | 7.5% |" in text_of("one-sheet.xlsx")
    assert "| 98000 |" in text_of("old.xls")
    with pytest.warns(ThinkWarning, match="hidden sheets, rows or columns"):
        text = text_of("pay.xlsx")
    assert "[Sheet Salary]" in text and "[Sheet 期权]\n| Grant" in text and "hidden" not in text


def test_a_page_that_is_a_picture_is_named_and_a_blank_one_is_not():
    with pytest.warns(ThinkWarning, match=r"were not read: 2\.$"):
        assert "[Page 2]\n(This page is a picture" in text_of("partly-scanned.pdf")


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("scanned.pdf", None, "seems to be a scan"),
        ("encrypted.pdf", None, "is encrypted"),
        ("encrypted.xlsx", None, "is encrypted"),
        ("cut.pdf", lambda: (SAMPLES / "offer.pdf").read_bytes()[:300], "is damaged"),
        ("cut.docx", lambda: docx("words")[:200], "is damaged"),
        ("cut.xls", lambda: (SAMPLES / "old.xls").read_bytes()[:900], "is damaged"),
        ("bomb.docx", lambda: docx("x", padding=SIZE_LIMIT), "50 MB, once unpacked"),
        ("long.docx", lambda: docx(*["words " * 1000] * 400), "limit of 2 MB"),
        ("other.zip", lambda: b"PK\x03\x04" + bytes(100), "neither text"),
    ],
)
def test_a_document_with_no_text_is_refused_with_the_cause(name, content, says):
    write({name: content()} if content else {})
    with pytest.raises(UsageError, match=f"{name}.* {says}"):
        text_of(name)


def test_a_folder_takes_its_documents_masked_and_names_those_that_it_cannot_read():
    write({"d/a.docx": docx("password = hunter2-made-up"), "d/page.html": "<b>bold</b>"})
    shutil.copy("scanned.pdf", "d")
    attached = Attached().plus(["d"])
    assert [file.text for file in attached.files] == ["password = [masked]", "<b>bold</b>"]
    assert "Left out: d/scanned.pdf holds no text" in attached.warnings[0].en


@pytest.mark.parametrize(
    "line",
    [
        "--file offer.pdf -p Sign?",
        "-p @offer.pdf",
        "council run Sign? --run c --file offer.pdf",
        "debate Sign? --file *.pdf",
        "preset run duo.yml -P offer.pdf",
    ],
)
def test_a_document_is_read_wherever_a_file_is_taken(line):
    shutil.copy(ROOT / "examples/presets/pre-mortem.yml", "duo.yml")
    with Server(obedient_server) as server:
        cli(*line.split(), *on(server))
    assert OFFER in prompt_of(server.requests[0])


def test_a_document_can_be_piped_and_is_one_fact_for_a_council():
    with Server(obedient_server) as server:
        piped = Path("offer.pdf").read_bytes()
        subprocess.run([*COMMAND, *on(server), "-p", "Sign?"], input=piped, capture_output=True)
        assert prompt_of(server.requests[0]) == f"Sign?\n\n{OFFER}"
        cli("council", "run", "Sign?", "--run", "c", *on(server))
        assert cli("council", "fact", "--file", "offer.pdf", "--run", "c", *on(server)).stdout
        write({"long.docx": docx("words " * 5000)})
        refused = cli("council", "fact", "--file", "long.docx", "--run", "c", *on(server))
        assert "too long to be a fact" in refused.stderr
    records = map(json.loads, Path("c/meeting.jsonl").read_text("utf-8").splitlines())
    [[fact]] = [record["facts"] for record in records if record.get("facts")]
    assert fact.startswith("From offer.pdf: [Page 1] Offer") and fact.endswith("competitor.")


@pytest.mark.parametrize(
    "line",
    ["--file {} -p Read", "-p @{}", "--workspace {} -p Read", "preset run duo.yml -P {}"],
)
def test_a_url_is_not_fetched_and_the_message_says_so(line):
    shutil.copy(ROOT / "examples/presets/pre-mortem.yml", "duo.yml")
    with Server(obedient_server) as server, Server(obedient_server) as site:
        done = cli(*line.format(f"{site.url}/offer.pdf?v=1").split(), *on(server))
    assert "a URL is not fetched" in done.stderr and not site.connections


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["one-sheet.xlsx", "old.xls", "offer.pdf", "terms.docx"])
def test_a_damaged_document_is_read_or_refused_and_never_crashes(name):
    data, refused = Path(name).read_bytes(), 0
    for offset in range(0, len(data), 7):
        Path(name).write_bytes(data[:offset] + b"c" + data[offset + 1 :])
        try:
            assert text_of(name)
        except UsageError as error:
            refused += name in str(error)
    assert refused
