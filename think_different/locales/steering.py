"""Steering a run at its gates, and forking one."""

from think_different.locales import Text

PERSON = Text("The person {changes}.", "人工干预：{changes}。")
AND = Text("; ", "；")
KEPT = Text("kept {names}", "保留 {names}")
DROPPED = Text("dropped {names}", "去掉 {names}")
ADDED = Text("added {label} (“{text}”)", "新增 {label}（“{text}”）")
TOLD = Text("gave a fact (“{text}”)", "补充事实（“{text}”）")
GOING_ON = Text("Going on with: {names}.", "继续：{names}。")
BEFORE_THE_ANSWER = Text("the answer is written next.", "下一步将写出回答。")
REVISING = Text("Revising as you asked", "按你的意见修改")

HOW = Text(
    "Enter goes on · keep LABEL · drop LABEL · add YOUR OPTION · note A FACT",
    "回车继续 · 保留 标签 · 去掉 标签 · 新增 你的方案 · 补充 一条事实",
)
HOW_WITH_NO_OPTIONS = Text("Enter goes on · note A FACT", "回车继续 · 补充 一条事实")
NOT_UNDERSTOOD = Text(
    "{word!r} is none of: keep LABEL, drop LABEL, add TEXT, note TEXT.",
    "无法理解 {word!r}。可用：保留 标签、去掉 标签、新增 文本、补充 文本。",
)
NO_SUCH_LABEL = Text(
    "There is no option {label!r} here. The options: {names}.",
    "这里没有 {label!r} 这个选项。现有选项：{names}。",
)
NO_OPTIONS = Text(
    "There is no option to keep, drop or add to here. A note can be given.",
    "这里没有可以保留、去掉或新增的选项，但可以补充事实。",
)
BOTH = Text("{label} cannot be both kept and dropped.", "{label} 不能既保留又去掉。")
NONE_LEFT = Text(
    "That leaves nothing to build on. Keep or add another first.",
    "这样就没有可以继续的选项了。请先保留或新增一个。",
)
WAITING = Text(
    "The run waits at a gate. Resume it as it is, or with --keep LABEL, --drop LABEL, --add TEXT "
    "or --note TEXT. With --steer it waits at the next gate too.",
    "运行正在闸门处等待。可以直接继续，或加上 --keep 标签、--drop 标签、--add 文本、--note 文本；"
    "加上 --steer 则在下一个闸门处再次等待。",
)
NOT_WAITING = Text(
    "Run {run} is not waiting at a gate. To change an earlier decision: think-different runs fork",
    "运行 {run} 并未在闸门处等待。要改变之前的决定，请用：think-different runs fork",
)
ON = Text(
    "Steering: a workflow waits for you at each gate.", "人工干预：工作流在每个闸门处等待你。"
)
THRESHOLD = Text("Score threshold: {n:g}/10", "分数门槛：{n:g}/10")

FORK_NEEDS = Text(
    "Say what to change: keep LABEL, drop LABEL, add TEXT, note TEXT, or at STEP.",
    "请说明要改变什么：keep 标签、drop 标签、add 文本、note 文本，或 at 步骤。",
)
NO_SUCH_STEP = Text(
    "This run has no step {step!r}. Its steps: {names}.",
    "这次运行没有 {step!r} 这一步。它的步骤：{names}。",
)
NOT_ONE_GATE = Text(
    "{names} were not decided at one gate. Fork at the earlier one, and then fork that run.",
    "{names} 不是在同一个闸门决定的。请先在较早的闸门分叉，再对新的运行分叉。",
)
NO_CHANGE = Text("The run had already decided that way.", "这次运行本来就是这样决定的。")
NOT_A_WORKFLOW = Text(
    "That turn was one reply, with no step to fork at. Run it as a workflow first.",
    "那一轮只有一次回复，没有可以分叉的步骤。请先以工作流方式运行。",
)
NOTHING_TO_FORK = Text("This chat has no turn to fork yet.", "这个对话还没有可以分叉的回合。")
FORKED = Text("Forked from {run}. Replies reused: {n}.", "已从 {run} 分叉，复用了 {n} 条回复。")
