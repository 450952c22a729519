"""Setting up another agent."""

from think_different.locales import Text

REFUSED = Text(
    "Cannot edit {path}: {cause}\nNothing was changed.", "无法编辑 {path}：{cause}\n未做任何更改。"
)
WRONG_SHAPE = Text(
    "{key} does not have the shape that this host documents.", "{key} 的结构与该宿主的文档不符。"
)
WOULD_DAMAGE = Text(
    "the edit would alter other settings or break our entry. Edit think-different's entry by hand.",
    "此修改会改动其他设置或损坏本工具的条目，请手动编辑 think-different 条目。",
)
READ_ONLY = Text("{path} is read-only.", "{path} 是只读的。")
BAD_RECORD = Text(
    "it is not a record that this version of `install` can read. Restore it or delete it.",
    "此版本的 `install` 无法读取这份记录，请恢复或删除它。",
)
LEAVES_PROJECT = Text("it is a link that leads out of the project.", "它是指向项目之外的链接。")
ACTIONS = {
    "create": Text("create", "新建"),
    "update": Text("update", "更新"),
    "remove": Text("remove", "删除"),
}
KEPT = Text("keep    {path}: {why}", "保留  {path}：{why}")
REASONS = {
    "edited": Text("you edited or wrote it", "你修改过它，或它是你写的"),
    "linked": Text("it is your link, or was there behind one", "它是你的链接，或原本就在链接之后"),
    "own_entry": Text(
        "its think-different entry has a command that you set",
        "其中的 think-different 条目使用你设置的命令",
    ),
    "shared": Text("another installed agent uses it", "另一个已安装的智能体仍在使用它"),
}
TO_REPLACE = Text(
    "To get this version of what was kept, move yours away and install again.",
    "如需将保留的内容换成当前版本，请先移走你的版本，再重新安装。",
)
SAVED = Text(
    "save    {copy}: our entry in {path}, with what you added to it",
    "备份  {copy}：{path} 中本工具的条目，含你添加的内容",
)
NOT_ON_PATH = Text(
    "The project's files run `think-different`, which is not on your PATH. The agent starts "
    "without it until you add the folder that holds it, such as {folder}.",
    "项目中的文件会运行 `think-different`，但它不在你的 PATH 中。"
    "在加入它所在的文件夹（如 {folder}）之前，智能体启动时不会加载它。",
)
NOTHING_TO_DO = Text("Nothing to change.", "无需更改。")
DRY_RUN = Text("A dry run: nothing was written.", "仅为预演，未写入任何文件。")
INSTALLED = Text(
    "Installed. Restart the agent. To undo, add --uninstall.",
    "已安装，请重启智能体。加上 --uninstall 可撤销。",
)
CODEX_TRUST = Text(
    "Codex reads this project's config only once the folder is trusted. Say yes when `codex` asks, "
    'or add this to {config}:\n[projects.{key}]\ntrust_level = "trusted"',
    "只有信任此文件夹后，Codex 才会读取项目配置。请在 `codex` 询问时同意，"
    '或在 {config} 中加入：\n[projects.{key}]\ntrust_level = "trusted"',
)
GEMINI_TRUST = Text(
    "Gemini CLI starts the server only in a trusted folder. Say yes when `gemini` asks, or for "
    "`gemini -p` set GEMINI_CLI_TRUST_WORKSPACE=true.",
    "Gemini CLI 只在受信任的文件夹中启动服务。请在 `gemini` 询问时同意；"
    "使用 `gemini -p` 时可设置 GEMINI_CLI_TRUST_WORKSPACE=true。",
)
ASKS_FOR_TRUST = Text(
    "{hosts}: a project's files load only once you trust the folder. Say yes when asked.",
    "{hosts}：只有信任此文件夹后才会加载项目中的文件，请在询问时同意。",
)
OFFERS_REVIEW = Text(
    "For the code review tools too, add --toolset review.",
    "如还需要代码审查工具，请加上 --toolset review。",
)
NO_REVIEW_IN_PI = Text(
    "Pi takes no MCP server, so it gets no six_hats_* tools. It can run `think-different review`.",
    "Pi 不使用 MCP 服务，因此没有 six_hats_* 工具，但可以运行 `think-different review`。",
)
NO_UVX = Text(
    "--method uvx is not used: the entry runs the think-different that is installed.",
    "未使用 --method uvx：条目运行已安装的 think-different。",
)
UNINSTALLED = Text("Uninstalled.", "已卸载。")
BAD_HOOK_INPUT = Text(
    "The hook expects a JSON object with session_id and prompt.",
    "钩子需要含 session_id 和 prompt 的 JSON 对象。",
)
