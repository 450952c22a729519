"""The chat."""

from think_different.locales import Text

WELCOME = Text(
    "think-different · /think to choose how it thinks · /help",
    "think-different · 用 /think 选择思考方式 · /help",
)
NEW_CHAT = Text("A new chat.", "已开始新对话。")
NO_CHAT = Text("There is no chat to continue.", "没有可以继续的对话。")
RESTORED = Text("Continuing the chat. Turns so far: {n}.", "继续之前的对话，已有 {n} 轮。")
PICKER = Text("↑ ↓ to move, Enter to choose, Esc to cancel", "↑ ↓ 移动，Enter 选择，Esc 取消")
HOW_TO_LEAVE = Text("Ctrl-D leaves.", "按 Ctrl-D 退出。")
COMMANDS = {
    "/think": Text("choose how it thinks", "选择思考方式"),
    "/check": Text("check each answer with a command", "用命令检查每个回答"),
    "/fork": Text("take the last turn another way", "让上一轮换一条路走"),
    "/new": Text("start afresh", "开始新对话"),
    "/help": Text("commands and keys", "命令与按键"),
    "/quit": Text("leave", "退出"),
}
KEYS = Text(
    "@path: attach a file, a folder or an image · /check CMD, /check off: check each answer\n"
    "/fork keep LABEL, drop LABEL, note TEXT: take the last workflow another way\n"
    "Alt-Enter, or \\ then Enter: a new line · ↑: history\n"
    "Ctrl-C: stop the turn · Ctrl-D: leave · /new: start afresh",
    "@路径：附加文件、文件夹或图片 · /check CMD、/check off：检查每个回答\n"
    "/fork keep 标签、drop 标签、note 文本：让上一个工作流换一条路走\n"
    "Alt-Enter 或 \\ 加 Enter：换行 · ↑：历史记录\nCtrl-C：停止本轮 · Ctrl-D：退出 · /new：新对话",
)
