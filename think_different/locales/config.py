"""Config files and their values."""

from think_different.locales import Text

FILE_IGNORED = Text("Warning: {path} is ignored: {cause}", "警告：已忽略 {path}：{cause}")
KEY_IGNORED = Text("Warning: {path}: {cause} It is ignored.", "警告：{path}：{cause}已忽略该项。")
REPEATED = Text(
    "Warning: {path}: {key} is set twice. The later value applies.",
    "警告：{path}：{key} 设置了两次，以后一个为准。",
)

A_FOLDER = Text("it is a folder, not a file.", "它是文件夹，不是文件。")
NOT_A_FILE = Text("it is a broken link, or not a regular file.", "它是失效的链接，或不是普通文件。")
TOO_LARGE = Text("it is larger than the limit of 256 kB.", "它超过了 256 kB 的上限。")
UNREADABLE = Text("it cannot be read ({cause}).", "无法读取（{cause}）。")
NOT_TEXT = Text("it is not text. Save it as UTF-8.", "它不是文本，请另存为 UTF-8。")
TOO_DEEP = Text("it is nested too deeply.", "嵌套层数过多。")
SYNTAX = Text("its syntax is broken ({cause}).", "语法有误（{cause}）。")
NOT_AN_OBJECT = Text("it must hold one object, in braces.", "内容必须是一个用花括号括起的对象。")

MISSPELT_KEY = Text(
    "there is no key {key!r}. Did you mean {meant}?", "没有 {key!r} 这个键。是想写 {meant} 吗？"
)
UNKNOWN_KEY = Text(
    "there is no key {key!r}. The keys: {keys}.", "没有 {key!r} 这个键。可用的键：{keys}。"
)
USER_ONLY = Text(
    "a project may not set {key}; only your own config or a flag can.",
    "项目配置不能设置 {key}，只能在个人配置或命令行参数中设置。",
)
BAD_VALUE = Text(
    "{key} cannot be {value}. Allowed: {allowed}.", "{key} 不能是 {value}。可用：{allowed}。"
)
PERHAPS = Text("{allowed}; perhaps you meant {meant}", "{allowed}；也许是想用 {meant}")
A_COUNT = Text("a whole number above 0", "大于 0 的整数")
A_NUMBER = Text("a number above 0", "大于 0 的数")
A_TEXT = Text("text that is not empty", "非空文本")
A_SCORE = Text("a number from 0 to 10", "0 到 10 之间的数")
A_CHECK = Text("a shell command", "一条 shell 命令")
A_VARIABLE = Text("the name of a variable that is set", "一个已设置的环境变量的名称")
PATHS = Text("a path, or several", "一个或多个路径")
A_TYPE = Text("a type that pydantic can validate", "pydantic 能校验的类型")
A_SWITCH = Text("true, false", "true、false")

DEFAULT = Text("default", "默认值")
FLAG = Text("flag", "命令行参数")
UNSET = Text("(not set)", "（未设置）")
NOT_CHANGED = Text("{path} was not changed: {cause}", "未修改 {path}：{cause}")
SAVED = Text("Saved {key} in {path}.", "已将 {key} 保存到 {path}。")
REMOVED = Text("{key} is not set in {path} now.", "{path} 中已没有 {key}。")
OUTRANKED = Text("Here, {origin} outranks it.", "在这里，{origin} 的优先级更高。")
TAGS = Text("names or tags, such as thought or [THINK]", "名称或标签，例如 thought 或 [THINK]")
ALSO_REMOVED = Text(
    "Removed, as it was for the earlier server: {names}.",
    "以下配置属于之前的服务器，已删除：{names}。",
)
COSTLY_PROJECT = Text(
    "This project's {path} sets {values}, so a turn costs more. A flag or /think outranks it.",
    "这个项目的 {path} 设置了 {values}，每一轮的开销会更大。可用命令行参数或 /think 覆盖。",
)

NO_SUCH_OPTION = Text(
    "There is no option {name!r}. The options: {names}.", "没有 {name!r} 这个选项。可用：{names}。"
)
NOT_WITH = Text("{name} does not apply to `{command}`.", "{name} 不适用于 `{command}`。")
NEEDS = Text("{name} needs {other} beside it.", "{name} 需要与 {other} 一起使用。")
NOT_IN_HOOK = Text(
    "The hook cannot apply {name}: Claude Code takes the turn itself.",
    "钩子无法应用 {name}：这一轮由 Claude Code 自己回答。",
)
ONLY_AS_ARGUMENT = Text(
    "A message cannot set {name}. Pass it as an argument.", "消息不能设置 {name}，请作为参数传入。"
)
NO_SCORE_GATE = Text(
    "{name} does not apply to {paradigm}, which has no score gate. tot has one.",
    "{name} 不适用于 {paradigm}，它没有分数闸门。tot 有。",
)
ONLY_FOR_SESSION = Text(
    "{name} holds for a whole Session, not for one turn.",
    "{name} 作用于整个 Session，而非单独一轮。",
)
NO_GATE = Text(
    "{name} does not apply with thinking off. Choose a paradigm with --think.",
    "思考已关闭，{name} 不适用。请用 --think 选择范式。",
)
SESSION_IS_ASYNC = Text(
    "This Session has an async turn open on this event loop. Use aask or astream.",
    "这个 Session 在当前事件循环上还有未结束的异步回合。请使用 aask 或 astream。",
)
A_WORKSPACE = Text("the path of a folder", "一个文件夹的路径")
A_WINDOW = Text("a whole number of tokens, from 1000", "不小于 1000 的整数（token 数）")
