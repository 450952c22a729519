"""Runs, their budgets and their journals."""

from think_different.locales import Text

OUT_OF_CALLS = Text(
    "Stopped at the budget of {limit} calls (--max-calls).",
    "已达到 {limit} 次调用的预算（--max-calls），运行停止。",
)
OUT_OF_TOKENS = Text(
    "Stopped at the budget of {limit} tokens (--max-tokens).",
    "已达到 {limit} 个 token 的预算（--max-tokens），运行停止。",
)
OUT_OF_SECONDS = Text(
    "Stopped at the budget of {limit:g} seconds (--max-seconds).",
    "已达到 {limit:g} 秒的预算（--max-seconds），运行停止。",
)
INTERRUPTED = Text("Interrupted.", "已中断。")
RESUME = Text(
    "To carry on from the finished calls: think-different runs resume {run}",
    "从已完成的调用继续：think-different runs resume {run}",
)
RUNNING_ELSEWHERE = Text(
    "Run {run} is running in another process.", "运行 {run} 正在另一个进程中进行。"
)
ASKED_AGAIN = Text(
    "Asking again for {calls}: the request has changed since its stored reply.",
    "重新请求 {calls}：保存回复之后，请求已经改变。",
)
HISTORY_GONE = Text(
    "This run cannot go on: the conversation before it is no longer in {folder}.",
    "这次运行无法继续：它之前的对话已不在 {folder} 中。",
)
NOT_FINISHED = Text("This run has not finished.", "这次运行尚未完成。")
STREAM_BROKE = Text(
    "The reply was cut: the model's stream ended before it was finished.",
    "回复被截断：模型的数据流提前结束了。",
)
REFUSED = Text(
    "{model} refused the request, or its content filter stopped the reply: “{said}”. It is not "
    "sent to that model again. Reword it, or give another --model.",
    "{model} 拒绝了请求，或回复被其内容过滤器拦截：“{said}”。不会再把它发给该模型。"
    "请换种说法，或用 --model 指定其他模型。",
)
PROMPT_CLIPPED = Text(
    "The server cut the prompt to {n} tokens without saying so, and the reply rests on that part. "
    "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), or pass --context-window {n} "
    "to read the input in parts.",
    "服务器悄悄把提示词截到了 {n} 个 token，回复只依据了这一部分。"
    "请加大上下文（Ollama 用 OLLAMA_CONTEXT_LENGTH），或加上 --context-window {n} 以分段读取输入。",
)
REPLY_CUT = Text(
    "The reply was cut at the token cap ({steps}).", "回复在 token 上限处被截断（{steps}）。"
)
STEP_CUT = Text("(Cut at the token cap.)", "（在 token 上限处被截断。）")
EMPTY_ANSWER = Text(
    "The model's answer was empty, also when asked again.", "模型的回答为空，重试后仍然如此。"
)
EMPTY_STEP = Text(
    "The model's reply was empty, also when asked again ({steps}).",
    "模型的回复为空，重试后仍然如此（{steps}）。",
)
UNFINISHED = Text(
    "**Unfinished.** The last step to finish ({step}):", "**未完成。** 最后完成的一步（{step}）："
)
TURNS_DROPPED = Text(
    "The conversation is too long for the model. Oldest turns left out of the request: {n}.",
    "对话超出了模型的上下文长度，请求中已略去最早的 {n} 轮。",
)
TURNS_STILL_DROPPED = Text(
    "The oldest {n} messages did not fit this model, and are still left out. /model tries again.",
    "最早的 {n} 条消息超出了这个模型的长度，仍被略去。可用 /model 重新尝试。",
)
IMAGES_DROPPED = Text(
    "The model refused the conversation's earlier images, so they are left out.",
    "模型不接受对话中之前的图片，已将其略去。",
)
IMAGES_REFUSED = Text("{cause} The images: {names}.", "{cause}相关图片：{names}。")
NEVER_ASKS = Text(
    "The workflow yielded {n} times in a row without a request, so it was stopped.",
    "工作流连续 {n} 次没有发出任何请求，已将其停止。",
)
TASK_EMPTY = Text("The task is empty.", "任务为空。")
TASK_TOO_LARGE = Text("The input is larger than the limit of 2 MB.", "输入超过了 2 MB 的上限。")
THE_INPUT = Text("The input", "输入")
NOT_TEXT = Text("{name} is not text. Save it as UTF-8.", "{name} 不是文本，请另存为 UTF-8。")
READ_AS = Text(
    "{name} is not UTF-8, and was read as {encoding}.", "{name} 不是 UTF-8，已按 {encoding} 读取。"
)
NOT_ISOLATED = Text(
    "The calling agent wrote these steps. We cannot vouch for their isolation: the blind ones may"
    " have seen each other.",
    "这些步骤由调用方智能体完成。我们无法保证它们相互隔离：本应独立的步骤可能看到了彼此。",
)
NO_SUCH_RUN = Text(
    "There is no run {run!r}. `think-different runs` lists them.",
    "没有名为 {run!r} 的运行。可用 `think-different runs` 查看列表。",
)
CANNOT_SAVE = Text("Cannot save to {path}: {cause}.", "无法保存到 {path}：{cause}。")
CANNOT_READ = Text("Cannot read {path}: {cause}.", "无法读取 {path}：{cause}。")
DAMAGED = Text("{path} is damaged: its first line cannot be read.", "{path} 已损坏：首行无法读取。")
NEWER_FORMAT = Text(
    "{path} was written by a newer think-different. Upgrade to open it.",
    "{path} 由更新版本的 think-different 写入，请升级后再打开。",
)
FILE_TOO_LARGE = Text(
    "{path} is over the limit of {limit} MB.", "{path} 超过了 {limit} MB 的上限。"
)
CANNOT_WRITE = Text("Cannot write {path}: {cause}.", "无法写入 {path}：{cause}。")
LOG_MOVED_ON = Text(
    "This run writes to {path}, which has gone on without it, or is no longer there. To carry the "
    "council on: think-different council run --run FOLDER",
    "这次运行写入的 {path} 已有新的进展，或已不在原处。要继续这次会议，请用："
    "think-different council run --run 文件夹",
)
OUTPUT = Text("Output", "输出")
NOT_THE_TYPE = Text(
    "The answer does not fit the output type: {cause}", "回答不符合输出类型：{cause}"
)
STEER_NEEDS_STORE = Text(
    "A steered run waits on disk, so steer needs store=True.",
    "人工干预的运行需要保存在磁盘上，因此 steer 需要 store=True。",
)
TYPE_UNCHECKED = Text(
    "This run's output type is only known in Python, so its answer was not validated.",
    "这次运行的输出类型只存在于 Python 中，因此回答未经校验。",
)
OBSERVATIONS = Text("Observations", "观察")
NEEDS_THE_WORKSPACE = Text(
    "This run looks in a workspace, and a stored run names no folder. Give --workspace again.",
    "这次运行需要查看工作区，而保存的运行不会记录文件夹。请再次指定 --workspace。",
)
RUN_HAS_NO_WORKSPACE = Text(
    "Run {run} began without a workspace. Fork it to give it one.",
    "运行 {run} 开始时没有工作区。如需工作区，请从它分叉。",
)
TOOLS_WITHDRAWN = Text(
    "Most of the budget of {limit} calls is spent (--max-calls), so steps go on without tools.",
    "{limit} 次调用的预算（--max-calls）已用去大半，后续步骤不再使用工具。",
)
READS_DROPPED = Text(
    "What the steps read is too long for the model, so the oldest of it is left out.",
    "各步骤读取的内容超出了模型的上下文长度，已略去最早的部分。",
)
IN_PARTS = Text(
    "The input is about {tokens:,.0f} tokens, more than the model can take at once. It is read in "
    "{n} parts, in about {calls} calls.",
    "输入约有 {tokens:,.0f} 个 token，模型无法一次读完。将分 {n} 段读取，预计约 {calls} 次调用。",
)
PAST_THE_BUDGET = Text(
    "That is more than the budget of {limit} calls (--max-calls). A resume goes on from there.",
    "这超过了 {limit} 次调用的预算（--max-calls），届时可以继续运行。",
)
READ_IN_PARTS = Text(
    "The input did not fit the model, and was read in {n} parts. No step saw all of it at once.",
    "输入超出了模型的上下文长度，已分 {n} 段读取。没有任何一步同时看到全部内容。",
)
PART_UNREAD = Text("Unread, part {n} of {of}: {names}.", "未读取，第 {n}/{of} 段：{names}。")
NEEDS_A_LARGER_MODEL = Text(
    "Reading it in parts cannot help here. Use a model with a larger context, or ask for less.",
    "这里分段读取也无济于事。请换用上下文更大的模型，或减少请求的内容。",
)
READING = Text("Reading", "阅读")
PART_TITLE = Text("{step}, part {n} of {of}", "{step}（第 {n}/{of} 段）")
PARTS_MERGED = Text(
    "the steps go on from the notes on {n} parts.", "后续步骤依据这 {n} 段的笔记继续。"
)
ONLY_THE_NOTES = Text(
    "The last input was too large to keep, so this turn has only the notes on it. Attach it again "
    "to have it read for this question.",
    "上一轮的输入太大，未能保留，这一轮只能看到关于它的笔记。如需针对这个问题重新读取，请再次附加。",
)
CHAT_HAD_A_WORKSPACE = Text(
    "This chat had a workspace, which is not stored. Give --workspace or /workspace to look again.",
    "这次对话用过工作区，但工作区不会被保存。如需继续查看，请使用 --workspace 或 /workspace。",
)
