"""Runs whose replies come from another agent's model."""

from think_different.locales import Text

EMPTY_REPLY = Text("The reply is empty.", "回复为空。")
WHICH_CALL = Text(
    "Several calls are waiting, so name one: {calls}.", "有多个调用在等待，请指明其一：{calls}。"
)
NO_SUCH_CALL = Text(
    "This run has no call {call!r}. Waiting: {calls}.",
    "这次运行没有 {call!r} 这个调用。等待中：{calls}。",
)
NONE = Text("none", "无")
NEEDS_PARADIGM = Text(
    "Steps need a paradigm, and thinking is off.", "分步运行需要一种范式，而当前为关闭状态。"
)
NO_IMAGES = Text(
    "{path} is an image, and a step's prompt is text. Look at it yourself, and describe it.",
    "{path} 是图片，而步骤的提示词只能是文本。请自行查看后用文字描述。",
)
SANDBOXED = Text(
    "{cause}\nA run keeps its journal in {folder}, which a sandbox may forbid. Use the think tool "
    "over MCP, as its server runs outside the sandbox (`think-different install`). Or have the "
    "user create that folder and allow it; in Codex: --sandbox workspace-write --add-dir FOLDER.",
    "{cause}\n运行日志保存在 {folder}，沙箱可能禁止写入。请改用 MCP 的 think 工具，"
    "其服务在沙箱之外运行（`think-different install`）；或请用户创建该文件夹并允许写入，"
    "在 Codex 中用 --sandbox workspace-write --add-dir 文件夹。",
)
