import re
import threading

import pytest
from rich.console import Console

from tests.scripts import COMMAND, calling_tools, obedient_server, on, prompt_of, write
from tests.server import Refuse, Say, Server
from tests.terminal import CTRL_C, CTRL_D, CTRL_O, DOWN, ENTER, ESCAPE, UP, Terminal
from think_different.hosts.terminal.live import _last_words
from think_different.hosts.terminal.markdown import LONGEST_STYLED_BLOCK, BlockSplitter, render


def chat(server, *arguments, **options):
    return Terminal([*COMMAND, *on(server), *arguments], **options)


def test_a_pinned_paradigm_streams_with_no_raw_marker_and_continues_later():
    reply = "<reasoning>Halve it.</reasoning><answer>Use **List<String>** \x1b]0;x\x07</answer>"
    with Server(lambda body: Say(list(reply), pause=0.005)) as server:
        with chat(server) as terminal:
            terminal.enter("/think cot", "🧠 cot · standard · scaffold · scripted")
            terminal.enter("first", "1 call")
            assert "Use List<String>" in terminal.text and "Halve it." not in terminal.text
            terminal.enter("/thinking", "│ Reasoning\n│ Halve it.")
            assert not re.search(r"</?(rea|ans)|\x1b\]0", terminal.output)
            terminal.ready()
            terminal.send(CTRL_D)
            assert terminal.exit_code() == 0
        with chat(server, "--continue") as terminal:
            terminal.wait("🧠 cot · standard")
            terminal.ready()
            terminal.send(UP + UP + ENTER)
            terminal.wait("1 call")
    assert server.requests[1]["messages"][1]["content"] == reply
    assert prompt_of(server.requests[1]).startswith("first\n\n<thinking_contract>")


def test_completion_the_picker_and_a_drawn_tree():
    with Server(obedient_server) as server, chat(server, "--run") as terminal:
        terminal.ready()
        terminal.send("/think hy")
        terminal.wait("something broke, cause unknown")
        terminal.send(CTRL_C)
        terminal.enter("/think", "Enter to choose")
        terminal.send(DOWN + ENTER)
        terminal.wait("🌳 tot · standard · run")
        terminal.enter("Plan it", "3 calls · 30 tokens in, 15 out")
    tree = r"✓ Branch A +9/10 .*\n├─ ✓ Branch A.1 +9/10 .*\n└─ ✓ Branch A.2.*\n✗ Branch B +3/10"
    assert re.search(tree, terminal.text), terminal.text


def test_a_run_shows_a_line_a_step_then_its_decisions_and_unfolds_on_a_key():
    write({"app.py": "total = 1\n"})
    may_go_on = threading.Event()

    def script(body):
        if len(server.requests) == 1:
            return calling_tools(("read_file", {"path": "app.py"}))
        may_go_on.wait(60)
        return obedient_server(body)

    flags = ("--think", "hypothesis", "--run", "--workspace", ".")
    with Server(script) as server, chat(server, *flags, rows=100) as terminal:
        terminal.enter("Why?", "… Hypotheses · read app.py")
        may_go_on.set()
        terminal.wait("Ctrl-O")
        folded = r"(?s)✓ Hypotheses\n  read app.py\n✓ Validation\n.*✓ Cause A +supported .*The conc"
        assert re.search(folded, terminal.text) and "│" not in terminal.text
        terminal.ready()
        terminal.send(f"half a li{CTRL_O}")
        terminal.wait(lambda text: "(status: supported)" in text and text.count("half a li") == 2)
    assert not re.search(r"\| Status|Cause_|first version|Harness gate", terminal.output)


def test_a_contracts_scores_are_drawn_and_a_refused_command_leaves_the_line():
    reply = "<thought_tree>[Branch_A] Rent. | Score: 8/10</thought_tree><answer>Rent.</answer>"
    with Server(lambda body: reply) as server, chat(server, "--think", "tot") as terminal:
        terminal.enter("/add tests/test_types.py", "There is no /add")
        terminal.enter("Rent or buy?", "1 call")
    assert "• Branch A  8/10  Rent." in terminal.text and len(server.requests) == 1


def test_ctrl_c_stops_the_turn_and_a_failure_keeps_the_prompt():
    replies = iter([Say(["Slowly", "never"], pause=60), "Fine.", Refuse(401, "no"), "Again."])
    with Server(lambda body: next(replies)) as server, chat(server) as terminal:
        terminal.enter("slow", "Slowly")
        terminal.send(CTRL_C)
        terminal.wait("Interrupted")
        assert server.wait_for(lambda: server.hung_up)
        terminal.enter("kept", "Fine.")
        terminal.enter("retry me", lambda text: text.count("› retry me") == 2)
        terminal.send(ENTER)
        terminal.wait("Again.")
    assert [m["content"] for m in server.requests[-1]["messages"]] == ["kept", "Fine.", "retry me"]


def test_chinese_at_sixty_columns_with_no_colour():
    with Server(obedient_server) as server, chat(server, columns=60, NO_COLOR="1") as terminal:
        terminal.enter("、think lang zh", "关闭 · 标准 · 单次回复")
        terminal.enter("/help", "换行")
        terminal.enter("/think", "Esc 取消")
        assert "六顶思考帽：要不要采用" in terminal.text
        terminal.send(ESCAPE)
        terminal.ready()
        terminal.send("甲，乙\x7f丙")
        terminal.wait(lambda text: "› 甲，丙" in text and terminal.screen.cursor.x == 2 + 6)
        terminal.send("\\\r二" + "\x1b[200~\r\n  三\r\n\x1b[201~四" + ENTER)
        terminal.wait("1 次调用")
    assert prompt_of(server.requests[0]) == "甲，丙\n二\n  三\n四"
    assert not re.search(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]", terminal.output)


@pytest.mark.parametrize("end", ["```", "```python", "\n---\n", "  ~~~", "|---|---|"])
def test_the_spinner_shows_the_latest_words_and_no_markdown_syntax(end):
    assert _last_words(f"Earlier.\nThe tests fail\n{end}", 80) == "The tests fail"


def test_markdown_is_cut_only_between_blocks():
    text = "One.\n\n```\na\n\nb\n```\n\n1. x\n\n   y\n\n2. z\n\nEnd"
    blocks = BlockSplitter()
    finished = [block.strip() for char in text if (block := blocks.add(char))]
    assert finished[:2] == ["One.", "```\na\n\nb\n```"] and "1. x\n\n   y" in finished[2]
    assert blocks.flush() == "End"


def test_a_long_block_is_previewed_by_its_end_and_stays_whole():
    text = "| a |\n|---|\n" + "".join(f"| {n} |\n" for n in range(1000)) + "| last"
    blocks = BlockSplitter()
    assert not any(map(blocks.add, text))
    assert blocks.preview(80, 3) == "| a |\n|---|\n| 998 |\n| 999 |\n| last"
    assert blocks.preview(80, 2000) == blocks.flush() == text


@pytest.mark.parametrize("line", ["- **a**", "> **a**", "**a**"])
def test_only_a_very_long_block_is_shown_as_written(line):
    lines = [line] * (LONGEST_STYLED_BLOCK // len(line))
    rendered = Console().render_lines(render("\n".join(["**Top**\n", *lines, "\n**End**"])))
    shown = ["".join(segment.text for segment in each).rstrip() for each in rendered]
    assert shown == ["Top", "", *lines, "", "End"]
