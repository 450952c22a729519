"""The chat."""

from think_different.locales import Text

WELCOME = Text(
    "think-different · /think to choose how it thinks · /help",
    "think-different · 用 /think 选择思考方式 · /help",
)
NEW_CHAT = Text("A new chat.", "已开始新对话。")
NO_CHAT = Text(
    "There is no chat of this project to continue. `think-different chats` lists them all, and "
    "--continue ID takes one.",
    "这个项目没有可以继续的对话。可用 `think-different chats` 查看全部，再用 --continue ID 继续。",
)
RESTORED = Text(
    "Continuing chat {chat}, “{title}”, from {folder}, on {model}. Turns so far: {n}.",
    "继续对话 {chat}“{title}”（始于 {folder}），模型为 {model}，已有 {n} 轮。",
)
MODEL_UNKNOWN = Text(
    "Chat {chat} does not say which model it was held with. Name one with --model.",
    "对话 {chat} 没有记录所用的模型，请用 --model 指定。",
)
PICKER = Text("↑ ↓ to move, Enter to choose, Esc to cancel", "↑ ↓ 移动，Enter 选择，Esc 取消")
HOW_TO_LEAVE = Text("Ctrl-D leaves.", "按 Ctrl-D 退出。")
COMMANDS = {
    "/think": Text("choose how it thinks", "选择思考方式"),
    "/model": Text("show the model, or change it: /model NAME", "查看或更换模型：/model 名称"),
    "/retry": Text(
        "answer again, or another way: /retry tot", "重新回答，也可换种方式：/retry tot"
    ),
    "/undo": Text("take back the last turn", "撤回上一轮"),
    "/fork": Text("what if? /fork keep Branch_B", "换一条路试试：/fork keep Branch_B"),
    "/check": Text(
        "check each answer: /check CMD, /check off", "检查每个回答：/check CMD、/check off"
    ),
    "/workspace": Text(
        "let steps read a folder: /workspace DIR, /workspace off",
        "让各步骤读取文件夹：/workspace 文件夹、/workspace off",
    ),
    "/edit": Text(
        "let steps change a copy: /edit, /edit off", "允许各步骤修改副本：/edit、/edit off"
    ),
    "/apply": Text("put the last change into your folder", "把上一次的改动写入你的文件夹"),
    "/thinking": Text("show the last turn's whole thinking", "展开上一轮的完整思考"),
    "/copy": Text("copy the last answer", "复制上一个回答"),
    "/export": Text("save the chat as Markdown: /export FILE", "将对话存为 Markdown：/export 文件"),
    "/usage": Text("this chat's calls, tokens and cost", "本次对话的调用、token 与费用"),
    "/new": Text("start afresh", "开始新对话"),
    "/help": Text("commands and keys", "命令与按键"),
    "/quit": Text("leave", "退出"),
}
KEYS = Text(
    "@path: attach a file · Alt-Enter, or \\ then Enter: a new line · ↑: history\n"
    "Ctrl-O: the whole thinking · Ctrl-C: stop the turn · Ctrl-D: leave",
    "@路径：附加文件 · Alt-Enter 或 \\ 加 Enter：换行 · ↑：历史记录\n"
    "Ctrl-O：展开思考 · Ctrl-C：停止本轮 · Ctrl-D：退出",
)
MISTYPED = Text(
    "There is no /{name}. Did you mean /{meant}?", "没有 /{name} 这个命令。是想用 /{meant} 吗？"
)
NO_SUCH_COMMAND = Text(
    "There is no /{name}. /help lists the commands. If it is a folder, write /{name}/.",
    "没有 /{name} 这个命令。可用 /help 查看。若是文件夹，请写成 /{name}/。",
)
MODEL = Text("Model: {model}", "模型：{model}")
NAMED = Text("In your config: {names}", "配置中的模型：{names}")
MODEL_NEEDS = Text(
    "/model NAME, or /model NAME URL, changes it for this chat.",
    "可用 /model 名称 或 /model 名称 地址 为本次对话更换模型。",
)
NO_THINKING = Text("No thinking is stored for that turn.", "这一轮没有保存思考过程。")
UNFOLD = Text(
    "Ctrl-O or /thinking shows the whole thinking.", "按 Ctrl-O 或输入 /thinking 可展开完整思考。"
)
NO_ANSWER_YET = Text("This chat has no answer yet.", "这个对话还没有回答。")
UNDONE = Text("Taken back: {task}", "已撤回：{task}")
COPIED = Text("Copied.", "已复制。")
ASKED_TO_COPY = Text(
    "No clipboard program was found, so the terminal was asked to copy it.",
    "没有找到剪贴板程序，已改为请终端复制。",
)
NO_CLIPBOARD = Text("There is no clipboard here.", "这里没有剪贴板。")
EXPORTED = Text("Wrote {path}.", "已写入 {path}。")
NO_SUCH_CHAT = Text(
    "There is no chat {chat!r}. `think-different chats` lists them.",
    "没有名为 {chat!r} 的对话。可用 `think-different chats` 查看列表。",
)
NONE_FOUND = Text("No chat was found.", "没有找到对话。")
DELETED = Text("Deleted. Chats: {chats}. Runs: {runs}.", "已删除 {chats} 个对话、{runs} 次运行。")
TAKES_NOTHING = Text("/{name} takes nothing after it.", "/{name} 后面不能跟其他内容。")
RUN_IS_GONE = Text(
    "That turn's run was deleted, so it is asked without any files that it had.",
    "那一轮的运行记录已被删除，因此重新提问时不含原有的附件。",
)
