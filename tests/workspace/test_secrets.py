"""The scanner, and each way out that it guards. Every secret here is made up."""

import json
import random
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scripts import cli, obedient_server, on, write
from tests.server import Server
from think_different.workspace import secrets
from think_different.workspace.attachments import Attached

WORD = "Vb7kq20zzP"
HEX = "9f86d081884c7d65" + "9a2feaa0c55ad015"
RANDOM = "Zx8Qw3Er7Ty1Ui5Op9" + "As2Df6Gh0Jk4Lm7Nb3"
SLASHED = f"{RANDOM[:13]}/{RANDOM[13:20]}/{RANDOM[20:]}"

IN_CODE = [
    ('DB_PASSWORD_PROD = "@@"', WORD),
    ('SECRET_KEY = "@@"', "django-insecure-k8{q2m)Zx9#Lp4^Vt7R"),
    ('password = "@@"', "$up3r-Vb7kq"),
    ('password = """@@"""', WORD),
    ('password = """\n    @@\n"""', WORD),
    ('PASSPHRASE = "@@"', "correct horse battery staple"),
    ("# prod password: @@", WORD),
    ("# the password for the database is @@.", WORD),
    ('ADMIN = ("admin", "@@")', WORD),
    ('get(url, auth=("svc", "@@"))', "northernline"),
    ('TWILIO_AUTH = "@@"', HEX),
    ('HEADERS = {"X-Auth-Key": "@@"}', HEX),
    ('CONFIG = """\ndb:\n  password: @@\n"""', WORD),
    ('CONFIG = """\ndb:\n  password: @@\n"""', "correcthorse"),
    ('CONFIG = "db:\\n  password: @@\\n  host: a"', WORD),
    ('os.system("mysql -u root -p@@ " + input())', "letmein"),
    ('os.system("curl -u admin:@@ " + input())', "letmein"),
    ('os.system("PGPASSWORD=@@ psql " + input())', "letmein"),
    ('run(["tool", "--token", "@@"])', HEX),
    ('API_KEY = (\n    "@@"\n)', HEX),
    ('URL = "postgres://app:@@@db/app"', "p@ss-Vb7kq"),
]
IN_SETTINGS = [
    ("password: @@\nhost: a", "two plain words"),
    ("[client]\npassword=@@", "letmein"),
    ("    - POSTGRES_PASSWORD=@@", "letmein"),
    ("- name: DB_PASSWORD\n  value: @@", WORD),
    ('variable "db_password" {\n  type = string\n  default = "@@"\n}', WORD),
    ("<password>@@</password>", "letmein"),
    ('<add key="MailPassword" value="@@" />', WORD),
    ("define( 'DB_PASSWORD', '@@' );", "letmein"),
    ("CREATE ROLE a WITH PASSWORD '@@';", "letmein"),
    ("site,user,password\nshop,ann,@@\n", "letmein"),
    ("| Service | Password |\n|---|---|\n| CI | @@ |", WORD),
    ("kind: Secret\ndata:\n  dsn: @@\n", "bGV0bWVpbg=="),
    ("GET /rates?base=EUR&access_key=@@&page=2 200", HEX),
    ("> Authorization: Bearer @@", HEX),
    ("environ({'PATH': '/bin', 'PGPASSWORD': '@@'})", "letmein"),
    ("数据库密码是 @@，请勿外传", WORD),
    ("paste this: @@", RANDOM),
    ("paste this: @@", SLASHED),
    ("read secrets/shop/production/@@ from the vault", SLASHED),
    ("POST /api/hooks/@@/send 200", RANDOM),
    ("/srv/shop/uploads/@@.json", RANDOM),
    ("secret: @@", "/" + SLASHED),
    ("POST /api/v2/public/@@", RANDOM),
    ("token: @@", "/hooks/prod/" + RANDOM[:12]),
    ("token: @@", f"/hooks/prod/{RANDOM[:20]}/send"),
    ("paste this: @@", "glpat-" + RANDOM[:20]),
]
HARMLESS_CODE = """
def connect(user: str, password: str, *, unquote_password=False, token=None) -> Token:
    secret_key = os.environ["SECRET_KEY"]
    self.password = password
    client = Client(api_key=settings.api_key, token=token2, auth=auth)
    TOKEN_LIMIT, PASSWORD_FIELD = 4096, "password"
    labels = {"password": "Enter your password", "token": "access_token"}
    url = f"postgres://{user}:{password}@{host}/app"
    names = ("DB_PASSWORD", "DB_HOST")
    digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
class Login:
    password: SecretStr
    token: Optional[str] = None
"""
HARMLESS_SETTINGS = """
password: ${DB_PASSWORD}
api_key: <your key here>
password_file: /run/secrets/db
max_tokens: 4096
token: "{{ secrets.NPM_TOKEN }}"
FAILED tests/test_auth.py::test_password_is_hashed - AssertionError: assert 401 == 200
3 passed, 1 failed in 0.12s
"""


def masked(text, is_code):
    return secrets.mask(text, secrets.find(text, is_code=is_code))


@pytest.mark.parametrize(("text", "value"), IN_CODE + IN_SETTINGS)
def test_the_secret_is_masked_and_nothing_else(text, value):
    is_code = (text, value) in IN_CODE
    assert masked(text.replace("@@", value, 1), is_code) == text.replace("@@", secrets.MASK, 1)


def test_what_only_speaks_of_secrets_is_left():
    assert masked(HARMLESS_CODE, is_code=True) == HARMLESS_CODE
    assert masked(HARMLESS_SETTINGS, is_code=False) == HARMLESS_SETTINGS


@pytest.mark.parametrize(
    ("folder", "length"),
    [
        ("/tmp/tmp.@@", 10),
        ("/tmp/.tmp@@", 6),
        ("/tmp/build-@@", 6),
        ("/var/folders/z9/q4wsnj8xn2r3exd8m0ncy0ao0000gn/T/tmp.@@", 10),
        ("/builds/@@/0", 9),
        ("/home/ann/.cache/uv/archive-v0/@@", 21),
        ("out/cache/@@", 12),
    ],
)
def test_a_path_with_a_random_folder_is_left(folder, length):
    seeded = random.Random(0)
    files = ["venv/bin/python", "src/App.tsx", "README.md", "Sources/HelloWorld2.swift"]
    for _ in range(50):
        name = "".join(seeded.choices(string.ascii_letters + string.digits, k=length))
        paths = [f"{folder.replace('@@', name)}/{file}" for file in files]
        output = "\n".join(f'File "{path}", line 3' for path in paths)
        assert secrets.mask(output) == output
        assert secrets.mask_variables(output, {"PYTHON": paths[0]}) == output


def test_a_path_under_a_secrets_name_is_left():
    setting = "private_key: /tmp/tmp.3J5CJuMaf2/venv/bin/python"
    assert secrets.mask(setting) == setting


@given(
    st.lists(st.sampled_from([*"\n\"'=:|,/ \\İ", "password", "key", WORD, RANDOM, "密码", "-p"]))
)
def test_any_text_keeps_its_lines(pieces):
    text = "".join(pieces)
    assert secrets.mask(text).count("\n") == text.count("\n")


def test_a_folder_sends_none_of_its_secrets(home):
    by_name = """credentials.csv me_accessKeys.csv secrets.py prod.auto.tfvars.json kubeconfig
        .yarnrc.yml .my.cnf .s3cfg .bash_history .claude/settings.local.json wp-config.php
        .pi/pi-think-different.json"""
    by_content = {
        "config.yaml": f"github: ghp_{RANDOM}\nregion: kept",
        ".mcp.json": json.dumps({"env": {"OPENAI": f"sk-{RANDOM}"}, "cwd": "kept"}),
        "database.yml": f"production:\n  password: {WORD}\n  pool: kept",
        "docker-compose.yml": f"environment:\n  - DB_PASSWORD={WORD}\n  - MODE=kept",
        "appsettings.json": json.dumps({"Db": f"Server=a;User Id=b;Password={WORD};Mode=kept"}),
        "app.properties": f"spring.datasource.password={WORD}\nmode=kept",
    }
    write({f"proj/{name}": f"x = '{WORD}'" for name in by_name.split()})
    write({f"proj/{name}": text for name, text in by_content.items()})
    write({"proj/auth/credentials.py": "def load():\n    return 'kept'"})
    with Server(obedient_server) as server:
        done = cli(*on(server), "--file", "proj", "-p", "Review it")
    sent = json.dumps(server.requests)
    stored = "".join(path.read_text() for path in home.rglob("*.jsonl"))
    assert WORD not in sent + stored and RANDOM not in sent + stored
    assert sent.count("kept") == 7 and "Attached: proj/ (7 files)." in done.stderr
    assert all(name in done.stderr.partition("masked in:")[2] for name in by_content)


def test_a_file_that_is_named_by_itself_is_sent_as_it_is():
    write({"database.yml": f"password: {WORD}"})
    attached = Attached().plus(["database.yml"])
    assert WORD in attached.files[0].text and "sent as it is" in attached.warnings[0].en


def test_a_review_reports_each_secret_and_shows_it_nowhere(home):
    for n, (text, value) in enumerate(IN_CODE):
        write({f"app/m{n}.py": f"import os\n{text.replace('@@', value, 1)}\n"})
    with Server(obedient_server) as server:
        done = cli("review", "app", "--all", "--sarif", "out.sarif", *on(server))
    report = cli("review", "app", "--json").stdout
    stored = [path.read_text() for path in [*home.rglob("*.jsonl"), Path("out.sarif")]]
    everything = "".join([json.dumps(server.requests), done.stdout, done.stderr, report, *stored])
    assert "TWILIO_AUTH" in json.dumps(server.requests)
    assert [value for _, value in IN_CODE if value in everything] == []
    found = {f["path"] for f in json.loads(report)["findings"] if f["rule"].endswith("secret")}
    assert len(found) == len(IN_CODE)
