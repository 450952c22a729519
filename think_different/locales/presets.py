"""Presets: loading, checking, running, drawing and making one."""

from think_different.locales import Text

AT_LINE = Text("{path}, line {line}: {cause}", "{path} 第 {line} 行：{cause}")
BROKEN_YAML = Text(
    "This is not valid YAML ({cause}). Look at its quotes and indentation.",
    "不是合法的 YAML（{cause}）。请检查引号和缩进。",
)
CONTROL_CHARACTER = Text(
    "YAML allows no control character. Remove it, and save as UTF-8.",
    "YAML 不允许控制字符。请删除它，并以 UTF-8 保存。",
)
TAGGED = Text(
    "A preset is plain data. Remove the tag {tag}.", "预设只能是纯数据。请删除标签 {tag}。"
)
BAD_ALIAS = Text(
    "The alias *{name} is undefined or contains itself. Write the value out.",
    "别名 *{name} 未定义或包含自身。请直接写出它的值。",
)
TOO_DEEP = Text("It is nested past the limit of {limit} levels.", "嵌套超过 {limit} 层的上限。")
TOO_MANY_VALUES = Text(
    "With its aliases expanded, it is past the limit of {limit} values or 4 MB.",
    "展开别名后超过 {limit} 个值或 4 MB 的上限。",
)
KEY_NOT_TEXT = Text("A key must be text. Put it in quotes.", "键必须是文本。请加上引号。")
REPEATED_KEY = Text(
    "Duplicate key {key!r}, first on line {first}. Rename or remove one.",
    "键 {key!r} 重复，首次出现在第 {first} 行。请改名或删除其一。",
)
NOT_A_COUNT = Text(
    "{key} must be a whole number, {least} or more.", "{key} 必须是不小于 {least} 的整数。"
)
BAD_TOPIC = Text(
    "{topic!r} cannot be a topic. Use a short name such as review.done.",
    "{topic!r} 不能用作主题。请用 review.done 这样的短名称。",
)
WRONG_KIND = Text("Write {key} as {kind}.", "{key} 应写成{kind}。")
A_MAPPING = Text("lines of `key: value`", "若干行 `键: 值`")
A_TEXT = Text("text, in quotes if it holds a colon", "文本（含冒号时请加引号）")
NO_HATS = Text(
    "It defines no hats. Add a `hats:` section.", "没有定义任何帽子。请添加 `hats:` 一节。"
)
TOO_MANY_HATS = Text(
    "It has {n} hats, past the limit of {limit}.", "共有 {n} 顶帽子，超过 {limit} 的上限。"
)
TOO_MANY_TOPICS = Text(
    "Its triggers and publishes are past the limit of {limit}.",
    "triggers 与 publishes 合计超过 {limit} 的上限。",
)
NAME_TAKEN = Text(
    "{path}: {name!r} is a built-in name. Rename the file.",
    "{path}：{name!r} 是内置名称。请给文件改名。",
)
NAME_SHARED = Text(
    "{name!r} alone already means something to /think.", "单写 {name!r} 在 /think 中已另有含义。"
)
CALL_IT = Text(
    "In presets/, call this one {name}, or rename the file.",
    "放在 presets/ 中时请用 {name} 指定它，或给文件改名。",
)
NOT_AT_STARTUP = Text(
    "A repository's startup may not name a preset. Name it with --think or /think.",
    "仓库的 startup 不能指定预设。请用 --think 或 /think 指定。",
)
UNUSED = Text("Fields not acted on: {fields}.", "未生效的字段：{fields}。")
PRESET = Text("preset", "预设")

ERROR = Text("error", "错误")
WARNING = Text("warning", "警告")
CHECKED = Text(
    "{path}: errors {errors}, warnings {warnings}", "{path}：错误 {errors} 个，警告 {warnings} 个"
)
NOT_A_FIELD = Text("{key} is not a field of a hat.", "{key} 不是帽子的字段。")
WRITE_INSTEAD = Text("Write {key} instead.", "请改写为 {key}。")
INSTEAD_OF_EMOJI = Text("Put the emoji in name instead.", "请把表情写进 name。")
LACKS = Text("The hat {hat} has no {key}.", "帽子 {hat} 缺少 {key}。")
ADD = {
    "name": Text('Add a name, as in name: "Reviewer".', '请添加名称，如 name: "评审"。'),
    "description": Text("Add a sentence on what it does.", "请用一句话说明它做什么。"),
    "triggers": Text("List the events that wake it.", "请列出唤醒它的事件。"),
    "publishes": Text("List the events that it may publish.", "请列出它可以发布的事件。"),
    "instructions": Text("Add its role and its steps.", "请写明它的角色和步骤。"),
}
RESERVED_TRIGGER = Text(
    "The hat {hat} triggers on {topic}, which is reserved.",
    "帽子 {hat} 使用了保留的触发事件 {topic}。",
)
USE_OWN_START = Text(
    "Set event_loop.starting_event to a topic such as work.start, and trigger on that.",
    "请把 event_loop.starting_event 设为 work.start 之类的主题，并以它触发。",
)
NO_DEFAULT = Text(
    "The hat {hat} publishes several events and has no default_publishes.",
    "帽子 {hat} 可发布多个事件，却没有 default_publishes。",
)
STRAY_DEFAULT = Text(
    "The default_publishes of {hat}, {topic}, is not among its publishes.",
    "{hat} 的 default_publishes（{topic}）不在它的 publishes 中。",
)
CHOOSE_DEFAULT = Text(
    "Set default_publishes to one of: {topics}.", "请把 default_publishes 设为其一：{topics}。"
)
DEFAULT_ENDS = Text(
    "The default_publishes of {hat} is {promise}, but a default never ends a run.",
    "{hat} 的 default_publishes 是 {promise}，但默认事件不会结束运行。",
)
SAY_IT = Text(
    "Have its instructions publish that with an <event> tag.",
    "请在 instructions 中要求用 <event> 标签发布它。",
)
SHARED_TRIGGER = Text(
    "The trigger {topic} reaches two hats, {first} and {second}.",
    "触发事件 {topic} 会同时到达 {first} 和 {second}。",
)
ONE_HAT_A_TOPIC = Text("Give each hat a topic of its own.", "请给每顶帽子各自的主题。")
NO_START = Text(
    "No path to completion: no hat triggers on the starting event {topic}.",
    "无法到达完成：没有帽子由起始事件 {topic} 触发。",
)
NO_COMPLETION = Text(
    "No path to completion: no hat that is reached publishes {promise}.",
    "无法到达完成：能到达的帽子都不发布 {promise}。",
)
NEVER_REQUIRED = Text(
    "No path to completion: the required event {topic} is never published.",
    "无法到达完成：必需的事件 {topic} 从不发布。",
)
PUBLISH_IT = Text("Add {topic} to a hat's publishes.", "请把 {topic} 加入某顶帽子的 publishes。")
UNREACHED = Text("The hat {hat} is never reached.", "帽子 {hat} 永远不会被触发。")
REACH_IT = Text(
    "Publish one of its triggers, or remove it.", "请发布它的某个触发事件，或删除这顶帽子。"
)
UNHANDLED = Text("No hat handles {topic}.", "没有帽子处理 {topic}。")
HANDLE_IT = Text(
    "Add it to a hat's triggers, or it goes to the coordinator.",
    "请把它加入某顶帽子的 triggers，否则会交给协调者。",
)
OFF_CONVENTION = Text(
    "The topic {topic} is not noun.verb.", "主题 {topic} 不符合 名词.动词 的惯例。"
)
NOUN_VERB = Text("Name it like review.done.", "请仿照 review.done 命名。")
THIN_INSTRUCTIONS = Text(
    "The instructions of {hat} lack: {parts}.", "{hat} 的 instructions 缺少：{parts}。"
)
A_ROLE = Text("a role", "角色")
STEPS = Text("steps", "步骤")
AN_EVENT_FORMAT = Text("an event format", "事件格式")
DONTS = Text("don'ts", "禁止事项")
FULL_INSTRUCTIONS = Text(
    'Say "You are…", number the steps, show an <event> tag, and say what not to do.',
    "请写明“你是……”，给步骤编号，示范 <event> 标签，并说明不要做什么。",
)

ROUTED = Text("{topic} → {hats}.", "{topic} → {hats}。")
NO_TAG = Text("No event tag, so {topic} is published.", "没有事件标签，按默认发布 {topic}。")
SILENT = Text("No event was published.", "没有发布任何事件。")
COMPLETE = Text("{promise} ends the run.", "{promise}，运行结束。")
PROMISE_NOT_LAST = Text(
    "{promise} is ignored, as another event follows it.", "{promise} 之后还有事件，因此忽略。"
)
TOO_EARLY = Text("{promise} is refused before: {topics}.", "{promise} 被拒绝，尚缺：{topics}。")
OUT_OF_ITERATIONS = Text(
    "The loop stopped at its max_iterations of {limit}.",
    "循环达到 max_iterations（{limit}）而停止。",
)
EXHAUSTED = Text(
    "{hat} reached its max_activations of {limit}, and no hat takes over.",
    "{hat} 达到 max_activations（{limit}），且没有帽子接手。",
)
NOBODY_LEFT = Text("No hat has anything left to do.", "已没有帽子可以继续。")
CANCELLED = Text("{hat} cancelled the run with {topic}.", "{hat} 以 {topic} 取消了运行。")
STALLED = Text("The loop stalled for {n} turns. {why}", "循环连续 {n} 轮没有进展。{why}")

FLOW_END = Text("the end", "结束")
FLOW_NOBODY = Text("no hat: the coordinator decides", "没有帽子：由协调者决定")
FLOW_UNREACHED = Text("never reached", "不会被触发")
FLOW_AT_MOST = Text("at most {n} times", "最多 {n} 次")
FLOW_DEFAULT = Text("default", "默认")
FLOW_LIMIT = Text("At most {n} turns.", "最多 {n} 轮。")
FLOW_REQUIRED = Text("Required before the end: {topics}.", "结束前必须发布：{topics}。")

PIPELINE = Text("each role hands on to the next", "各角色依次交接")
CRITIC_ACTOR = Text(
    "the last role sends work back until it is sound", "最后一个角色可退回修改，直到合格"
)
SUPERVISOR = Text(
    "the first role assigns parts to workers; the last joins them",
    "第一个角色分派任务，最后一个角色汇总",
)
SCIENTIFIC = Text(
    "the last role but one tests a hypothesis, and may reject it",
    "倒数第二个角色检验假设，并可否决",
)
ASK_PURPOSE = Text("What is it for, in a sentence?", "用一句话说明它的用途：")
ASK_NAME = Text("Its name, as in /think NAME:", "它的名称（用于 /think 名称）：")
ASK_PATTERN = Text("Which pattern?", "选择哪种模式？")
ASK_KEEP_ROLES = Text("Keep these roles?", "使用这些角色吗？")
ASK_ROLE = Text(
    "Role {n}, as `Name: what it does` (Enter to finish):",
    "角色 {n}，写成“名称：职责”（直接回车结束）：",
)
ASK_HAND_OFF = Text("The event from {sender} to {receiver}:", "从 {sender} 到 {receiver} 的事件：")
ASK_DONE = Text("The work is complete when…", "满足什么条件就算完成？")
ASK_WRITE = Text("Write {path}?", "写入 {path} 吗？")
ASK_OVERWRITE = Text("{path} exists. Replace it?", "{path} 已存在。要覆盖吗？")
NO_ANSWERS = Text(
    "No answer came. In a script, give NAME, --purpose and --pattern.",
    "没有得到回答。在脚本中请提供名称、--purpose 和 --pattern。",
)
NO_SUCH_PATTERN = Text("The pattern is one of: {names}.", "模式可选：{names}。")
TOO_FEW_ROLES = Text(
    "The pattern {pattern} needs {n} roles or more.", "{pattern} 模式至少需要 {n} 个角色。"
)
ROLE_NEEDS_NAME = Text("Write a role as `Name: what it does`.", "角色请写成“名称：职责”。")
TOO_MANY_HAND_OFFS = Text("This flow has only {n} hand-offs.", "这个流程只有 {n} 次交接。")
BAD_NAME = Text(
    "{name!r} cannot be its name. Use letters, digits and hyphens, and no built-in name.",
    "不能用 {name!r} 作名称。请用文字、数字和连字符，且不要与内置名称相同。",
)
EXISTS = Text(
    "{path} exists. Choose another name, or pass --force.",
    "{path} 已存在。请换个名称，或加上 --force。",
)
NOT_WRITTEN = Text("Nothing was written.", "没有写入任何文件。")
WRITTEN = Text(
    "Wrote {path}. Try it: /think run {name} TASK", "已写入 {path}。试一试：/think run {name} 任务"
)
NOT_A_PRESET = Text(
    "{name} is built in, and has no event flow.", "{name} 是内置范式，没有事件流程。"
)

IN_FILE = Text("{path}: {cause}", "{path}：{cause}")
NEEDS_CONFIG = Text(
    "There is no ralph.yml here. Name a preset with -c FILE.",
    "当前目录没有 ralph.yml。请用 -c 文件 指定预设。",
)
NO_URLS = Text(
    "A preset is not fetched from a URL. Save the file, read it, and name it with -c.",
    "不会从网址获取预设。请先保存并查看文件，再用 -c 指定。",
)
NO_BUILTINS = Text(
    "Ralph's built-in collections are not included. Save it as presets/{name}.yml.",
    "不附带 Ralph 的内置预设。请把它保存为 presets/{name}.yml。",
)
NEEDS_TASK = Text(
    "There is no task. Give -p TEXT or -P FILE, or write {file}.",
    "没有任务。请使用 -p 文本 或 -P 文件，或写入 {file}。",
)
ONE_TASK = Text("Give the task once: with -p, or with -P.", "任务只能给一次：用 -p 或 -P。")
PROMPT_ELSEWHERE = Text(
    "A preset's prompt file must be a .md or .txt file within this folder. To send {path}, name"
    " it yourself with -P.",
    "预设的提示文件必须是当前目录内的 .md 或 .txt 文件。要发送 {path}，请自己用 -P 指定。",
)
MODEL_OUTRANKS_BACKEND = Text(
    "--backend is not acted on, as --model or --base-url chooses the model.",
    "已用 --model 或 --base-url 选择模型，因此 --backend 不起作用。",
)
NO_SUCH_BACKEND = Text(
    "The backend {name!r} is not acted on: there are claude, codex and pi. --model chooses the "
    "model.",
    "后端 {name!r} 不起作用：可用的有 claude、codex 和 pi。请用 --model 选择模型。",
)
BACKEND_NEEDS_CONSENT = Text(
    "The preset names the backend {program}, which is not started unasked. To use it, add "
    "--backend {program}.",
    "预设指定了后端 {program}，但未经你同意不会启动。如需使用，请加上 --backend {program}。",
)
USE_BACKEND = Text(
    "The preset names {agent} as its backend. Run it, on your allowance?",
    "预设指定 {agent} 作为后端。要运行它并消耗你的额度吗？",
)
DRY_RUN = Text(
    "Dry run of {path}, on the model {model}. Nothing is called or stored.",
    "试运行 {path}，模型为 {model}。不会调用模型，也不会保存任何内容。",
)
TASK = Text("Task: {task}", "任务：{task}")
TASK_FROM = Text("The task is from {origin}.", "任务来自 {origin}。")
