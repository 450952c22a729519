"""The `think` tool, and the Pi extension around it."""

from think_different.locales import Text

UNKNOWN_ARGUMENT = Text(
    "think has no argument {name!r}. It takes task, paradigm, mode and intensity.",
    "think 没有 {name!r} 参数。可用：task、paradigm、mode、intensity。",
)
TASK_NOT_TEXT = Text("task must be a string.", "task 必须是字符串。")

COMMAND = Text("Choose how the agent thinks", "选择智能体的思考方式")
MODEL_FAILED = Text("The model call failed: {cause}", "模型调用失败：{cause}")
BY_NAME_ONLY = Text(
    "Give a preset by its name in presets/, not as a path.",
    "请用 presets/ 中的名称指定预设，不要用路径。",
)
