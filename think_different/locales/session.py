"""`/think`: its status, help, completions and mistakes."""

from think_different.locales import Text

PARADIGM = Text("{icon} {id} ({title})", "{icon} {id}（{title}）")
STATUS = Text(
    "Thinking: {selection} · {intensity} · {mode} · structure in {placement}",
    "思考方式：{selection} · {intensity} · {mode} · 结构放在{placement}",
)
NEXT_ONLY = Text("The next prompt only: {selection}", "仅下一条提问使用：{selection}")
ONCE_BADGE = Text("once {name}", "单次 {name}")
VALUES = {
    "auto": Text("auto", "自动"),
    "random": Text("random", "随机"),
    "off": Text("off", "关闭"),
    "light": Text("light", "轻量"),
    "standard": Text("standard", "标准"),
    "deep": Text("deep", "深度"),
    "scaffold": Text("scaffold", "单次回复"),
    "run": Text("run", "工作流"),
    "thinking": Text("thinking", "思考区"),
    "answer": Text("the answer", "回答中"),
}

PICKED = Text("{selection}: {why}", "{selection}：{why}")
BECAUSE_NAMED = Text("the prompt names it", "提问中点名了它")
BECAUSE_FOLLOW_UP = Text("this follows on from the last prompt", "这是上一条提问的追问")
BECAUSE_WORDS = Text("{words} suggests: {suits}", "从{words}看，属于：{suits}")
BECAUSE_NEAREST = Text(
    "no strong cue; the nearest fit is: {suits}", "没有明显线索，最接近：{suits}"
)
LIGHT = Text("{kind}, so one call with the shortest structure", "{kind}，因此只调用一次，结构从简")
KINDS = {
    "acknowledgement": Text("small talk", "这是一句寒暄或客套话"),
    "edit": Text("a small edit", "这是一处小修改"),
    "fact": Text("a quick fact", "这是一个简单的事实问题"),
}

WHICH = Text(
    "Which one? Reply with a name or a number: {options}", "用哪一个？请回复名称或序号：{options}"
)
TAKES = Text("{word} takes one of: {allowed}.", "{word} 的可选值：{allowed}。")
RUN_NEEDS = Text(
    "Write /think run NAME task, or /think mode run for every turn.",
    "用法：/think run 名称 任务；若每轮都用工作流，请用 /think mode run。",
)
ONCE_NEEDS = Text(
    "Write /think once NAME, with or without a task.", "用法：/think once 名称 [任务]。"
)
MISSPELT = Text(
    "/think does not know {word!r}. Did you mean {meant}?",
    "/think 不认识 {word!r}。是想用 {meant} 吗？",
)
UNKNOWN_WORD = Text(
    "/think does not know {word!r}. See /think list, or /think help.",
    "/think 不认识 {word!r}。请查看 /think list 或 /think help。",
)

MEANINGS = {
    "auto": Text("pick a paradigm for each prompt", "为每条提问自动选择范式"),
    "random": Text("a different paradigm each time", "每次换一种范式"),
    "off": Text("answer with no paradigm", "不使用任何范式"),
    "once": Text("use a paradigm for one prompt", "只对一条提问使用某范式"),
    "run": Text("several calls, gated in code", "多次调用，由代码把关"),
    "scaffold": Text("one reply that follows a contract", "按约定格式回复一次"),
    "light": Text("fewer candidates, shorter steps", "候选更少，步骤更短"),
    "standard": Text("the usual depth", "常规深度"),
    "deep": Text("more calls and more checks", "更多调用，更多核查"),
    "mode": Text("a workflow, or a single reply", "工作流，或单次回复"),
    "lang": Text("the language of the interface", "界面语言"),
    "en": Text("English", "英文"),
    "zh": Text("Chinese", "中文"),
    "placement": Text("where the structure is shown", "结构显示在哪里"),
    "answer": Text("in the answer", "放在回答中"),
    "thinking": Text("in the thinking region", "放在思考区"),
    "seat": Text("give a step its own model", "为某一步指定模型"),
    "panel": Text("deal the blind steps to several models", "把独立步骤分给多个模型"),
    "steer": Text("wait for you at each gate", "在每个闸门处等待你"),
    "threshold": Text("the score that an option needs", "选项需要达到的分数"),
    "list": Text("the paradigms and what each suits", "各范式及其适用场景"),
    "status": Text("the current settings", "当前设置"),
    "config": Text("each setting and its origin", "各项配置及其来源"),
    "help": Text("how to use /think", "/think 的用法"),
}
# No preset may take one of these as its name.
COMMAND_WORDS = {
    *MEANINGS,
    "none",
    "language",
    "intensity",
    "seats",
    "席位",
    "小组",
    "干预",
    "门槛",
}
COMMAND_WORDS |= {"自动", "随机", "关闭", "一次", "运行", "轻量", "标准", "深度", "深入"}
COMMAND_WORDS |= {"状态", "列表", "帮助", "配置", "模式", "语言", "结构", "强度"}
HELP_HEAD = Text("After /think:", "/think 后面可以跟：")
HELP = (
    (Text("(nothing)", "（留空）"), Text("the status, and a picker", "状态与选择菜单")),
    (
        Text("NAME [task]", "名称 [任务]"),
        Text("pin a paradigm; answer the task", "固定一种范式，并回答任务"),
    ),
    (Text("once NAME [task]", "once 名称 [任务]"), MEANINGS["once"]),
    (Text("run NAME task", "run 名称 任务"), Text("one turn as a workflow", "这一轮按工作流运行")),
    (
        Text("a sentence", "一句话"),
        Text("“use six hats on our pricing”", "“用第一性原理分析登录流程”"),
    ),
    *((Text(word, word), MEANINGS[word]) for word in ("auto", "random", "off")),
    (Text("light|standard|deep", "light|standard|deep"), Text("how much thinking", "思考的强度")),
    (Text("mode run|scaffold", "mode run|scaffold"), MEANINGS["mode"]),
    (Text("placement answer|thinking", "placement answer|thinking"), MEANINGS["placement"]),
    (Text("seat STEP=MODEL|off", "seat 步骤=模型|off"), MEANINGS["seat"]),
    (Text("panel A,B|off"), MEANINGS["panel"]),
    (Text("steer [off]"), MEANINGS["steer"]),
    (Text("threshold N"), MEANINGS["threshold"]),
    (Text("lang en|zh", "lang en|zh"), MEANINGS["lang"]),
    *((Text(word, word), MEANINGS[word]) for word in ("list", "config")),
)
BAD_MODIFIER = Text(
    "{word!r} cannot follow a +. Use: {allowed}.", "+ 后不能是 {word!r}。可用：{allowed}。"
)
