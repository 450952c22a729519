"""However a config is written, an edit leaves its other settings as they were."""

import json
import re
import tempfile
import tomllib
from pathlib import Path

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.hosts.installing import everything, install, tree, write
from think_different.config import jsonc
from think_different.errors import UsageError
from think_different.hosts.install import apply_plan, plan, toml

VALUES = st.recursive(
    st.none() | st.integers() | st.text('ab/*",\\{', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.sampled_from([None, 2]), st.booleans())
def test_removing_any_member_leaves_the_others(data, indent, commented):
    text = json.dumps(data, indent=indent).replace("\n", " // c {\n" if commented else "\n")
    added = jsonc.put(text, ("new", "list", -1), {"x": 1})
    assert json5.loads(added) == data | {"new": {"list": [{"x": 1}]}}
    assert json5.loads(jsonc.remove(added, ("new", "list", 0))) == data
    for key in data:
        rest = jsonc.remove(text, (key,))
        assert json5.loads(rest) == {k: v for k, v in data.items() if k != key}
        assert rest.count("// c") >= text.count("// c") - json.dumps(data[key], indent=2).count(
            "\n"
        )


NAME = "think-different"
ENTRY = {"command": NAME, "args": ["mcp"]}
OLD_ARGS = ["-P", "-m", "think_different", "mcp"]
ALSO = {
    "vscode": {"type": "stdio"},
    "codex": {"required": False, "default_tools_approval_mode": "approve"},
    "gemini": {"trust": True},
}
HOOK = {"type": "command", "command": "think-different hook"}
TEXTS = st.sampled_from(
    ["", "é思", "a # b // c", "C:\\x\\", '"', "'", "},]", f"x\n[mcp_servers.{NAME}]\nargs = 1\n"]
)
KEYS = st.sampled_from(["a", "b", "a.b", "", "=", "args", NAME, f"mcp_servers.{NAME}"])
SETTINGS = st.dictionaries(
    KEYS,
    st.recursive(
        TEXTS | st.sampled_from([1, 1.5, True]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
        max_leaves=4,
    ),
    max_size=3,
)
OLD_ENTRIES = st.fixed_dictionaries(
    {"command": st.just("old"), "args": st.sampled_from([OLD_ARGS, [*OLD_ARGS, "--model", "m"]])},
    optional={"env": SETTINGS},
)
SERVERS = st.fixed_dictionaries(
    {}, optional={"db": SETTINGS, NAME: OLD_ENTRIES, f"{NAME}-2": SETTINGS}
)
OLD_HOOK = {"command": "old -P -m think_different hook"}
HOOKS = st.lists(st.sampled_from([{"command": "lint"}, {"prompt": "p"}, OLD_HOOK]), max_size=2)
GROUPS = st.lists(st.fixed_dictionaries({"hooks": HOOKS}, optional={"matcher": TEXTS}), max_size=3)
EVENTS = st.fixed_dictionaries({}, optional={"UserPromptSubmit": GROUPS, "Stop": GROUPS})


class Writer:
    """Spells data in any of the ways that a format allows. No comment is put in our entry."""

    def __init__(self, rng):
        self.pick, self.shuffled = rng.choice, lambda items: rng.sample(items, len(items))
        self.count = 0

    def gap(self, blanks, comments, is_ours):
        self.count += 1
        return self.pick(blanks if is_ours else blanks + comments).replace(
            "@", f"note{self.count}."
        )

    def saved(self, text):
        text = self.pick([text, text.rstrip("\n")]).replace("\n", self.pick(["\n", "\r\n"]))
        return self.pick(["", "\ufeff"]) + text

    def json(self, value, is_ours=False):
        def gap():
            return self.gap(["", " ", "\n\t"], [' // @ "{\n', "/* @ //\n, */"], is_ours)

        if isinstance(value, dict):
            pairs = self.shuffled(list(value.items()))
            hidden = [(key, {"x": {}}) for key, _ in pairs[:1] if self.pick([0, 0, 0, 1])]
            ends, items = (
                "{}",
                [
                    f"{json.dumps(key)}:{self.json(each, is_ours or self.is_ours(key, each))}"
                    for key, each in hidden + pairs
                ],
            )
        elif isinstance(value, list):
            ends, items = (
                "[]",
                [self.json(each, is_ours or self.is_ours(0, each)) for each in value],
            )
        else:
            return json.dumps(value, ensure_ascii=self.pick([True, False]))
        inside = ",".join(gap() + item + gap() for item in items)
        return ends[0] + inside + self.pick(["", "," * bool(items)]) + gap() + ends[1]

    def is_ours(self, key, value):
        return key == NAME or (key == 0 and OLD_HOOK["command"] in str(value))

    def key(self, path):
        spellings = (
            [json.dumps(key).replace("-", "\\u002d"), f'"{key}"', f"'{key}'"]
            + [key] * 3 * bool(re.fullmatch(r"[\w-]+", key))
            for key in path
        )
        return self.pick([".", " . "]).join(self.pick(each) for each in spellings)

    def pairs(self, path, value, is_ours):
        if value and isinstance(value, dict) and self.pick([True, False]):
            inner = (self.pairs((*path, k), v, is_ours or k == NAME) for k, v in value.items())
            return [pair for pairs in inner for pair in pairs]
        return [self.key(path) + self.pick(["=", " = "]) + self.value(value, is_ours)]

    def value(self, value, is_ours):
        if isinstance(value, dict):
            pairs = [p for k, v in value.items() for p in self.pairs((k,), v, is_ours or k == NAME)]
            return "{" + ", ".join(self.shuffled(pairs)) + self.pick(["}", " }"])
        if isinstance(value, list):
            gaps = ["", "\n"], [" # @ ]'\n"], is_ours
            return f"[{''.join(f'{self.value(v, is_ours)},{self.gap(*gaps)}' for v in value)}]"
        spellings = [json.dumps(value)]
        if isinstance(value, str):
            spellings += [f"'''{value}'''", '"""' + value.replace("\\", "\\\\") + '"""']
        return self.pick(spellings)

    def sections(self, table, path=(), brackets="[{}]"):
        lines, below = [], []
        for key, value in table.items():
            is_list = isinstance(value, list) and {type(each) for each in value} == {dict}
            if isinstance(value, dict) and self.pick([True, False]):
                below += self.sections(value, (*path, key))
            elif is_list and self.pick([True, False]):
                below += ["".join("".join(self.sections(v, (*path, key), "[[{}]]")) for v in value)]
            else:
                lines += self.pairs((key,), value, NAME in (*path, key))
        has_header = path and (lines or not below or brackets != "[{}]" or self.pick([True, False]))
        lines = [brackets.format(self.key(path))] * bool(has_header) + self.shuffled(lines)
        ends = ["\n", "\n\n  "], [' # @ "\n', f"\n# @ [mcp_servers.{NAME}]\n"], False
        return ["".join(line + self.gap(*ends) for line in lines), *below]

    def toml(self, data):
        top, *sections = self.sections(data)
        return top + "".join(self.shuffled(sections))


def configs(table, inside):
    return st.builds(dict.__or__, SETTINGS, st.fixed_dictionaries({}, optional={table: inside}))


def read(name, text):
    text = text.removeprefix("\ufeff")
    return tomllib.loads(text) if name.endswith(".toml") else json5.loads(text or "{}")


def round_trip(host, name, text):
    """A file's settings before, once installed, and once uninstalled.

    Its comments must last, and all its bytes unless it began with an earlier install's entry.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, name), text)
        states = [read(name, text)]
        for undo in (False, True):
            apply_plan(plan([host], Path(folder), undo=undo))
            assert plan([host], Path(folder), undo=undo).changes == []
            now = path.read_bytes().decode() if path.exists() else ""
            assert re.findall(r"note\d+\.", now) == re.findall(r"note\d+\.", text)
            assert "\r\n" not in text or "\n" not in now.replace("\r\n", "")
            assert not now or now.startswith("\ufeff") == text.startswith("\ufeff")
            states.append(read(name, now))
        assert set(tree(Path(folder))) == {name}
        assert now == text or "think_different" in text
    return states


def check_server(host, name, table, text):
    states = round_trip(host, name, text)
    old, installed, removed = (state.setdefault(table, {}).pop(NAME, None) for state in states)
    assert states[0] == states[1] == states[2] and removed is None
    whole = (old or {}) | ENTRY | ALSO.get(host, {})
    assert installed == whole | {
        "args": ENTRY["args"] + (old or {}).get("args", [])[len(OLD_ARGS) :]
    }


@settings(max_examples=80)
@given(configs("mcp_servers", SERVERS), st.randoms(use_true_random=True))
def test_codex_keeps_every_other_setting(data, rng):
    writer = Writer(rng)
    text = writer.saved(writer.toml(data))
    assert read(".toml", text) == data
    check_server("codex", ".codex/config.toml", "mcp_servers", text)


@pytest.mark.parametrize(
    ("host", "name", "table"),
    [
        ("claude", ".mcp.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
        ("antigravity", ".agents/mcp_config.json", "mcpServers"),
    ],
)
@settings(max_examples=20)
@given(st.data(), st.randoms(use_true_random=True))
def test_a_json_host_keeps_every_other_setting(host, name, table, data, rng):
    writer = Writer(rng)
    check_server(host, name, table, writer.saved(writer.json(data.draw(configs(table, SERVERS)))))


@settings(max_examples=40)
@given(configs("hooks", EVENTS), st.randoms(use_true_random=True))
def test_claude_keeps_every_other_hook(data, rng):
    writer = Writer(rng)
    states = round_trip("claude", ".claude/settings.json", writer.saved(writer.json(data)))
    old, installed, removed = (
        s.setdefault("hooks", {}).pop("UserPromptSubmit", []) for s in states
    )
    assert states[0] == states[1] == states[2]
    renewed = [g | {"hooks": [HOOK if h == OLD_HOOK else h for h in g["hooks"]]} for g in old]
    assert installed == (renewed if renewed != old else [{"hooks": [HOOK]}, *old])
    rest = [g | {"hooks": [h for h in g["hooks"] if h != OLD_HOOK]} for g in old]
    assert removed == [g for g, was in zip(rest, old, strict=True) if g["hooks"] or g == was]


@settings(max_examples=10)
@given(SETTINGS, st.sampled_from(["settings.json", "extensions/a/package.json", "skills/a.json"]))
def test_pi_gets_whole_files_and_keeps_its_own(data, name):
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        write(project / ".pi" / name, json.dumps(data))
        before = tree(project)
        apply_plan(plan(["pi"], project, undo=False))
        assert before.items() < tree(project).items()
        assert (project / f".pi/extensions/{NAME}/index.js").exists()
        apply_plan(plan(["pi"], project, undo=True))
        assert tree(project) == before


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.docs.command = "d"\nmcp_servers.docs.args = []\nsandbox_mode = "read-only"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"',
        'mcp_servers = {a = {command = "a"}}\nat = 1979-05-27 07:32:00Z\n',
    ],
)
def test_codex_gets_its_config_back_byte_for_byte(text):
    check_server("codex", ".codex/config.toml", "mcp_servers", text)
    path = write(".codex/config.toml", text)
    install("codex"), install("codex", undo=True)
    assert path.read_bytes() == text.encode()


def test_toml_1_1_and_nan_are_not_refused():
    text = 'x = nan\nmcp_servers = {\n  a = {command = "a"}, # why\n}\n'
    path = write(".codex/config.toml", text)
    assert install("codex").changes and f"{NAME}.command" in path.read_text()
    install("codex", undo=True)
    assert path.read_text() == text


@pytest.mark.parametrize("damage", [("mine", "lost"), ("args", "arg"), ("]", "")])
@pytest.mark.parametrize(
    ("host", "name", "text", "module", "editor"),
    [
        ("codex", ".codex/config.toml", 'a = "mine"', toml, "put"),
        ("cursor", ".cursor/mcp.json", '{"a": "mine"}', jsonc, "put"),
    ],
)
def test_a_faulty_edit_is_never_written(host, name, text, module, editor, damage, monkeypatch):
    put = getattr(module, editor)

    def faulty(text, path, value):
        return put(text, path, value).replace(*damage if path[-1] == "command" else ("", ""))

    monkeypatch.setattr(module, editor, faulty)
    write(name, text)
    with pytest.raises(UsageError, match="would alter other settings"):
        install(host)
    assert tree(Path.cwd()) == {name: text.encode()}


CONFIGS = [
    ("claude", ".mcp.json", ".claude.json", "mcpServers"),
    ("claude", ".claude/settings.json", ".claude/settings.json", "hooks"),
    ("cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    ("opencode", "opencode.jsonc", ".config/opencode/opencode.json", "mcp"),
    ("vscode", ".vscode/mcp.json", None, "servers"),
    ("antigravity", ".agents/mcp_config.json", ".gemini/config/mcp_config.json", "mcpServers"),
]
BARE_JSON = [
    *("", "\n", " ", "{}", "{}\n", "{ }", "{\n}\n", "// mine", "// mine\n", "{/* mine */}"),
    *('{"@": {}}', '{"@":{ }}', '{"@": {}, "inputs": []}', '{\n  "@": {\n  }\n}\n'),
    *('{"@": { // mine\n}}', '{"url": "http://x", "@": {"db": {}}}'),
    '{"hooks": {"UserPromptSubmit": []}}',
]
BARE_TOML = [
    *("", "\n", " \n\n", "# mine", "[mcp_servers]", "[mcp_servers]\n", "a = 1  \n\n\n"),
    *("[mcp_servers]\n\n[tui]\n", "mcp_servers = {}\n", "mcp_servers = { db = {} }\n"),
]


def check_same_bytes(host, path, texts, scope, root):
    for plain in texts:
        for text in (plain, "\ufeff" + plain.replace("\n", "\r\n")):
            write(path, text)
            before = everything(root)
            install(host, scope=scope)
            assert re.search("think.different", path.read_text())
            install(host, undo=True, scope=scope)
            assert everything(root) == before, text


@pytest.mark.parametrize(("host", "in_project", "in_home", "table"), CONFIGS)
def test_a_bare_json_config_comes_back_byte_for_byte(host, in_project, in_home, table, home):
    texts = [text.replace("@", table) for text in BARE_JSON]
    if host not in ("claude", "vscode"):
        texts = texts[::3]
    check_same_bytes(host, Path(in_project), texts, "project", home.parent)
    if in_home:
        check_same_bytes(host, home / in_home, texts[::4], "global", home.parent)


@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_bare_toml_config_comes_back_byte_for_byte(scope, home):
    root = Path.cwd() if scope == "project" else home
    check_same_bytes("codex", root / ".codex/config.toml", BARE_TOML, scope, home.parent)


@pytest.mark.parametrize("before", [None, "{}", '{"mcpServers": {}}'])
@pytest.mark.parametrize("others", [{}, {"db": {"command": "db"}}])
def test_what_an_agent_added_in_between_stays(before, others):
    path = Path(".mcp.json") if before is None else write(".mcp.json", before)
    install("claude")
    servers = others | json.loads(path.read_text())["mcpServers"]
    write(path, json.dumps({"mcpServers": servers, "starts": 1}, indent=4))
    install("claude", undo=True)
    table = {"mcpServers": others} if others else json.loads(before or "{}")
    assert path.read_text() == json.dumps(table | {"starts": 1}, indent=4)


def test_a_file_made_again_by_hand_is_the_users():
    install("cursor")
    path = write(".cursor/mcp.json", '{"mcpServers": {}}')
    install("cursor"), install("cursor", undo=True)
    assert path.read_text() == '{"mcpServers": {}}'


def test_a_config_in_another_encoding_is_refused():
    Path(".mcp.json").write_text("{}", "utf-16")
    with pytest.raises(UsageError, match=r"\.mcp\.json: 'utf-8' codec"):
        install("claude")
