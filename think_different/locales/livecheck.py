"""`livecheck`."""

from think_different.locales import Text

PASS = Text("pass", "通过")
FAIL = Text("FAIL", "失败")
KINDS = {
    "contract": Text("contract", "约定"),
    "workflow": Text("workflow", "工作流"),
    "option": Text("option", "选项"),
}
SUMMARY = Text(
    "{passed} of {total} passed. Transcripts: {folder}",
    "{total} 项中通过 {passed} 项。记录：{folder}",
)
MISSING = Text("missing: {names}", "缺少：{names}")
COPIED = Text("it copied the contract back", "只是照抄了约定")
DEGRADED = Text(
    "degraded: a heading or look-alike stood for a marker", "降级：用标题或相似符号代替了标记"
)
WRONG_PARADIGM = Text("expected {expected}, but it ran as {seen}", "应为 {expected}，实际为 {seen}")
NO_ANSWER = Text("no answer", "没有回答")
NO_LABEL = Text("the label {label} is not where it belongs", "标签“{label}”不在应有的位置")
NOT_A_WORKFLOW = Text("it did not run as a workflow", "没有按工作流运行")
NO_TOOL_CALL = Text(
    "the model did not call the think tool in run mode", "模型没有以 run 模式调用 think 工具"
)
TIMED_OUT = Text("the session timed out", "会话超时")
NO_SUCH_CHECK = Text(
    "There is no check {name!r}. Choose from: {names}.", "没有名为 {name!r} 的检查。可选：{names}。"
)
NO_PI = Text(
    "pi is not on PATH. Install it with: npm install -g @earendil-works/pi-coding-agent",
    "PATH 中找不到 pi。安装：npm install -g @earendil-works/pi-coding-agent",
)
