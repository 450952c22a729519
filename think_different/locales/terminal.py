"""The command line's reports, and what a turn shows in a terminal."""

from think_different.locales import Text

USAGE = Text(
    "{calls} · {input_tokens:,} tokens in, {output_tokens:,} out",
    "{calls} · 输入 {input_tokens:,} token，输出 {output_tokens:,}",
)
CACHED = Text("{n:,} cached", "缓存命中 {n:,}")
ONE_CALL = Text("1 call", "1 次调用")
CALLS = Text("{n} calls", "{n} 次调用")
SECONDS = Text("{n:.1f} s", "{n:.1f} 秒")
WORKING = Text("Thinking", "思考中")
STATUSES = {
    "refused": Text("refused", "被拒绝"),
    "running": Text("running", "进行中"),
    "done": Text("done", "完成"),
    "pruned": Text("pruned", "已剪除"),
    "cut": Text("cut", "被截断"),
    "failed": Text("failed", "失败"),
    "partial": Text("partial", "未完成"),
    "complete": Text("complete", "完成"),
}
MARKERS_MISSING = Text(
    "The model did not keep the format (missing: {names}). In run mode, code keeps it.",
    "模型没有遵守格式（缺少：{names}）。在 run 模式下，格式由代码保证。",
)
NO_RUNS = Text("No runs yet.", "还没有运行记录。")
SYSTEM_FAULT = Text("The system refused: {cause}", "系统错误：{cause}")
MARKS = {"refused": "✗", "running": "…", "done": "✓", "pruned": "✗", "cut": "!", "failed": "!"}
NO_SUCH_COMMAND = Text(
    "There is no command {word!r}. Did you mean {meant}? To ask it as a question, use -p.",
    "没有 {word!r} 这个命令。是想用 {meant} 吗？若要把它当作问题，请用 -p。",
)
PRUNE_NEEDS = Text(
    "Give --older-than DAYS, --keep N, or both.", "请指定 --older-than 天数 或 --keep 数量。"
)
PRUNED = Text("Runs deleted: {n}.", "已删除 {n} 次运行。")
WOULD_PRUNE = Text("Runs that would be deleted: {n}.", "将会删除 {n} 次运行。")
TRIALS_TOO = Text("Evals' trials: {n}.", "评测记录 {n} 条。")
THE_ANSWER = Text("The answer", "回答")
THE_OPTIONS = Text("The options", "各个选项")
THE_STEPS = Text("The thinking", "思考过程")
WAITING_FOR_INPUT = Text(
    "Waiting for piped input on standard input. If there is none, close it, or add </dev/null.",
    "正在等待标准输入中的管道内容。如果没有，请关闭它，或加上 </dev/null。",
)
TOOL_CALLS = Text("tool calls: {n}", "工具调用 {n} 次")
UNFOLD_WITH_RUNS = Text(
    "The whole thinking: think-different runs show last", "完整思考：think-different runs show last"
)
READ = Text("read {names}", "读取 {names}")
ACTIVITIES = {
    "list_files": Text("list {path}", "列出 {path}"),
    "search": Text("search for {pattern}", "搜索 {pattern}"),
    "read_file": Text("read {path}", "读取 {path}"),
    "run_command": Text("$ {command}"),
    "edit_file": Text("edit {path}", "修改 {path}"),
    "write_file": Text("write {path}", "写入 {path}"),
}
THE_CHANGE = Text("The change", "改动")
THE_FILES = Text("Files", "文件")
ATTACHED = Text("attached", "附加")
WAS_READ = Text("read", "已读取")
THE_OBSERVATIONS = Text("Observations", "观察")
THE_COMMANDS = Text("Commands", "命令")
THE_CHECK = Text("The check's output", "检查的输出")
AS_QUOTED = Text(
    "The steps quoted these. The decisions below say which ones code found in the source.",
    "以上是各步骤给出的引文。下方的闸门说明了代码在原文中找到了哪些。",
)
