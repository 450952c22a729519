"""The council: its refusals, its brief and its page."""

from think_different.locales import Text

BAD_JSON = Text(
    "This is not valid JSON: {cause}, at line {line}, column {column}.",
    "不是合法的 JSON：{cause}（第 {line} 行第 {column} 列）。",
)
TOO_DEEP = Text("The JSON is nested too deeply.", "JSON 嵌套过深。")
NO_JSON = Text("There is no JSON object with a speech.", "没有找到含 speech 的 JSON 对象。")
BAD_SHAPE = Text("The JSON does not have a contribution's shape:", "JSON 不符合发言的格式：")
DUPLICATE_ID = Text("The claim id {id} is a duplicate.", "论点编号 {id} 重复。")
NO_SUCH_CLAIM = Text(
    "Claim {id} links to {target}, which is no other claim's id.",
    "论点 {id} 指向 {target}，但没有其他论点使用这个编号。",
)
ROUND_TAKEN = Text(
    "{hat} cannot take round {round}, as nothing is overwritten. The next free round is {free}.",
    "{hat}不能使用第 {round} 轮：已有内容不会被覆盖。下一个可用轮次是 {free}。",
)
NOT_SPOKEN_YET = Text("{hat} has not spoken yet.", "{hat}尚未发言。")
ALREADY_ANSWERED = Text(
    "The person has been asked, and has answered.", "已经提问过，也已得到回答。"
)
NOTHING_ASKED = Text("No question is waiting for an answer.", "没有待回答的问题。")
TOO_MANY_QUESTIONS = Text(
    "The person is asked at most {limit} questions.", "最多只能提 {limit} 个问题。"
)
UNKNOWN_FIELDS = Text("Kept, but not acted on: {names}.", "以下字段已保留但不起作用：{names}。")
MENDED = Text(
    "The claims were renumbered, and links to nothing dropped.", "已重新编号，并去掉了无效的指向。"
)
TALLY = Text(
    "Conflicts: {open} open, {conceded} conceded.", "分歧：{open} 处未决，{conceded} 处已让步。"
)

NOT_A_COUNCIL = Text(
    "{path} holds no council. Start one with `council init`.",
    "{path} 中没有会议，请先运行 `council init`。",
)
NOT_A_COUNCIL_RUN = Text("Run {run} is not a council.", "运行 {run} 不是六帽会议。")
ALREADY_A_COUNCIL = Text("{path} already holds a council.", "{path} 中已有会议。")
NO_COUNCIL = Text(
    "There is no council yet. Name a folder with --run, or start one.",
    "还没有会议。请用 --run 指定目录，或新建一个。",
)
NEEDS_QUESTION = Text("Give the question.", "请给出问题。")
NEEDS_ANSWER = Text(
    "Give the answers as text or with --file, or use --skip.",
    "请直接给出回答，或使用 --file、--skip。",
)
NO_SUCH_HAT = Text(
    "There is no {name!r} hat. Use: {names}.", "没有 {name!r} 这顶帽子。可用：{names}。"
)
UNFINISHED = Text(
    "The meeting is unfinished. Yet to speak: {names}.", "会议尚未结束。还未发言：{names}。"
)
SPOKEN = Text("Spoken: {names}", "已发言：{names}")
NEXT = Text("Next: {title}\n  {command}", "下一步：{title}\n  {command}")
WAITING = Text("Waiting for your answers:", "等待你的回答：")
BUILD = Text("build the brief", "生成简报")
PROMPTS = Text(
    "`council show --prompt` prints what each is asked. `council run` lets a model speak.",
    "`council show --prompt` 可查看提示词，`council run` 可让模型发言。",
)
ASKING = Text(
    "These could change the decision. Press Enter to skip one.",
    "以下问题可能改变决定。直接回车可跳过。",
)
WAITS_ON_DISK = Text("The council is waiting for your answers.", "会议正在等待你的回答。")

COUNCIL = Text("Six hats council", "六帽会议")
STAGE_TITLES = {
    "white.again": Text("White hat, with your answers", "白帽（结合你的回答）"),
    "black.attack": Text("Black attacks yellow", "黑帽质询黄帽"),
    "yellow.defend": Text("Yellow defends", "黄帽答辩"),
}
FOLLOW_UP = Text("{hat}, follow-up (round {round})", "{hat}追问（第 {round} 轮）")
TURN = Text("{hat}, round {round}", "{hat}，第 {round} 轮")
FIRST_TRY = Text("White hat, before your answers", "白帽（回答之前）")
YOUR_ANSWERS = Text("Your answers", "你的回答")
DISAGREEMENT = Text("Disagreement", "分歧")
AGREEMENT = Text("Agreement", "共识")
OPEN_QUESTIONS = Text("Open questions", "未决问题")
BLIND_SPOTS = Text("Blind spots", "盲区")
OWN_WORDS = Text("Each hat's own words", "各帽原话")
CLOSING = Text("Blue hat's closing", "蓝帽总结")
YOUR_CHOICE = Text("The choice is yours.", "决定权在你。")
NONE = Text("None on record.", "无。")
AGAINST = Text("Opposed by", "反对：")
GIVES_WAY = Text("Conceded to", "已向此让步：")
OPPOSES = Text("opposes", "反对")
CONCEDES = Text("concedes", "承认")
UNCHALLENGED = Text("unchallenged", "无人反对")
UNTOUCHED = Text("computed: no hat touched it", "自动检测：无人提及")
NAMED_BY = Text("from the {hat}", "来自{hat}")
STATUSES = {"open": Text("open", "未决"), "conceded": Text("conceded", "已让步")}
TABLE_HEADS = (
    Text("Hat", "帽子"),
    Text("Round 1", "第 1 轮"),
    Text("Claims", "论点"),
    Text("Conflicts", "分歧"),
)
IN_CONFLICT = Text("in conflict", "有分歧")
MATRIX = Text("Who opposes whom", "分歧矩阵")
MATRIX_KEY = Text("The hat in the row opposes the hat in the column.", "行中的帽子反对列中的帽子。")
CLASH = Text("The clash", "交锋")
FOLLOW_UPS = Text("Follow-ups", "追问")
METHOD = Text(
    "A model spoke for each hat. Conflicts are computed from the links between their claims, and"
    " untouched dimensions from keywords. Made with think-different.",
    "各帽发言出自模型。分歧由论点之间的指向计算得出，未提及的维度由关键词检测。由"
    " think-different 生成。",
)
CONCERNS = {
    "white": Text("Facts", "事实"),
    "red": Text("Feelings", "感受"),
    "black": Text("Risks", "风险"),
    "yellow": Text("Value", "价值"),
    "green": Text("Other options", "其他可能"),
    "blue": Text("Overview", "全局"),
}
DIMENSIONS = {
    "cost": Text("Cost", "成本"),
    "time": Text("Time", "时间"),
    "people": Text("People", "人员"),
    "law": Text("Law and contracts", "法律与合同"),
    "reversibility": Text("Reversibility", "可逆性"),
    "safety": Text("Safety, health and privacy", "安全、健康与隐私"),
    "ethics": Text("Ethics and reputation", "伦理与声誉"),
    "alternatives": Text("Alternatives", "替代方案"),
    "future": Text("The long term", "长期影响"),
}
