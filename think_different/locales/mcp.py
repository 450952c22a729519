"""Tool calls, over MCP and through `call_tool`."""

from think_different.locales import Text

NO_SUCH_TOOL = Text(
    "There is no tool {name!r}. Use: {names}.", "没有 {name!r} 这个工具。可用：{names}。"
)
NOT_AN_OBJECT = Text(
    'The arguments must be one JSON object, such as {"task": "…"}.',
    '参数必须是一个 JSON 对象，例如 {"task": "…"}。',
)
UNKNOWN_REPLY_ARGUMENT = Text(
    "think_reply has no argument {name!r}. It takes run, call and text.",
    "think_reply 没有 {name!r} 参数。可用：run、call、text。",
)
NOT_TEXT = Text("{name} must be a string.", "{name} 必须是字符串。")
NEEDS_RUN = Text(
    "think_reply needs run, the id that think returned.",
    "think_reply 需要 run，即 think 返回的编号。",
)
NEEDS_TEXT = Text("Give your reply to {call!r} as text.", "请在 text 中给出对 {call!r} 的回复。")
TAKES_NO_REPLIES = Text(
    "Another model makes this run's calls. Call think_reply with only run.",
    "这次运行的调用由另一个模型完成。调用 think_reply 时请只传 run。",
)
RUN_FAILED = Text(
    "{cause}\nTo try again, call think_reply with run {run!r}.",
    "{cause}\n如需重试，请用 run {run!r} 调用 think_reply。",
)
STILL_RUNNING = Text("Still running after {seconds:g} seconds.", "{seconds:g} 秒后仍在运行。")
FAULT = Text("Error: {cause}", "错误：{cause}")
TASK_ARGUMENT = Text("The problem to think through.", "要思考的问题。")
