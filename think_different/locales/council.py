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
ALREADY_A_COUNCIL = Text(
    "{path} already holds a council. To tell it something new, use `council fact`.",
    "{path} 中已有会议。要补充新情况，请用 `council fact`。",
)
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
    "blue.scores": Text("Blue scores the options", "蓝帽为选项打分"),
    "yellow.defend": Text("Yellow defends", "黄帽答辩"),
}
FOLLOW_UP = Text("{hat}, follow-up (round {round})", "{hat}追问（第 {round} 轮）")
TURN = Text("{hat}, round {round}", "{hat}，第 {round} 轮")
FIRST_TRY = Text("White hat, before your answers", "白帽（回答之前）")
YOUR_ANSWERS = Text("Your answers", "你的回答")
DISAGREEMENT = Text("Disagreement", "分歧")
UNANSWERED = Text("Risks that nobody answered", "无人回应的风险")
AGREEMENT = Text("Agreement", "共识")
GIVEN_UP = Text("Given up", "已放弃的论点")
LOST = Text("given up", "已放弃")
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
UNTOUCHED = Text("computed: no mention found", "自动检测：未发现有人提及")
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

NEEDS_FACT = Text("Give the new fact, as text or with --file.", "请直接给出新情况，或使用 --file。")
KNOWN_FACT = Text("The council has that fact already.", "会议已经知道这一情况。")
HOW_TO_ADD = Text(
    "Learnt something new? The council sits again, and shows what changed:\n  {command}",
    "有了新情况？会议可以再开一次，并说明哪些变了：\n  {command}",
)
SITS_AGAIN = Text("Sitting {n}, on what is new: {facts}", "第 {n} 次会议，新情况：{facts}")
SITTING = Text("sitting {n}", "第 {n} 次会议")
NO_SUCH_SITTING = Text(
    "There is no sitting {n}. The latest is {last}.", "没有第 {n} 次会议，最近的是第 {last} 次。"
)
NOTHING_TO_COMPARE = Text(
    "It takes two finished sittings to compare.", "要有两次已结束的会议才能比较。"
)
FACTS = Text("Facts that you added", "你补充的情况")
FACT = Text("Fact {n}:", "情况 {n}：")
NEW_FACT = Text("Fact {n}, new:", "情况 {n}（新）：")
WHAT_CHANGED = Text("What changed since sitting {n}", "与第 {n} 次会议相比的变化")
EFFECT = Text("The effect", "影响")
BY_HAT = Text("Each hat's changes, and why", "各帽的变化及原因")
WHY = Text("What changed:", "变化：")
BECAUSE = Text(" (why: {why})", "（原因：{why}）")
NO_REASON = Text("gave no reason.", "未说明原因。")
SAME_OUTCOME = Text(
    "The conflicts, open questions and blind spots are as they were.",
    "分歧、未决问题和盲区均无变化。",
)
SAME_CLAIMS = Text("No claim changed for: {names}.", "论点没有变化：{names}。")
CLAIM_MOVED = {
    "new": Text("New, **{id}**: {now}", "新增 **{id}**：{now}"),
    "revised": Text("Revised, **{id}**: {was} → {now}", "修改 **{id}**：{was} → {now}"),
    "withdrawn": Text("Withdrawn, **{id}**: {was}", "撤回 **{id}**：{was}"),
}
CONFLICT_MOVED = Text(
    "**{claim}** against **{target}** (“{text}”): {was} → {now}",
    "**{claim}** 反对 **{target}**（“{text}”）：{was} → {now}",
)
NO_CONFLICT = Text("no conflict", "无分歧")
QUESTION_CLOSED = Text("No longer asked: {text}", "不再追问：{text}")
QUESTION_NEW = Text("New question: {text}", "新问题：{text}")
SPOT_GONE = Text("No longer listed as a blind spot: {text}", "不再列为盲区：{text}")
SPOT_NEW = Text("New blind spot: {text}", "新盲区：{text}")
NEW_LEAD = Text("The lead changed: {was} → **{now}**", "领先者变了：{was} → **{now}**")
SAME_LEAD = Text("Still in the lead: {now}", "仍然领先：{now}")
NOBODY = Text("none", "无")
TOTAL_MOVED = Text("Total for {option}: {was} → {now}", "总分（{option}）：{was} → {now}")
WEIGHT_MOVED = Text("Weight of {criterion}: {was} → {now}", "权重（{criterion}）：{was} → {now}")
SCORE_MOVED = Text(
    "Score for {option} on {criterion}: {was} → {now}{why}",
    "得分（{option}，{criterion}）：{was} → {now}{why}",
)

BAD_WEIGHT = Text(
    "{written!r} is not a criterion with a weight. Write NAME or NAME=NUMBER, such as pay=3. The"
    " number is 0 or more.",
    "{written!r} 不是“标准=权重”。请写成 名称 或 名称=数字，如 薪资=3。数字不能小于 0。",
)
NO_WEIGHT = Text("At least one weight must be above 0.", "至少要有一个权重大于 0。")
TOO_MANY_TO_WEIGH = Text(
    "The table takes at most {limit} options and {limit} criteria.",
    "表格最多容纳 {limit} 个选项和 {limit} 条标准。",
)
NOT_IN_TABLE = Text(
    "{name!r} is no option or criterion. There are: {names}.",
    "{name!r} 不是选项或标准。现有：{names}。",
)
NEEDS_OPTIONS = Text(
    "Give the options with --option, and what matters to you with --criterion NAME=WEIGHT.",
    "请用 --option 给出选项，用 --criterion 名称=权重 给出你看重的标准。",
)
HOW_TO_WEIGH = Text(
    "For a table of the options against your criteria:\n  {command}",
    "要按你的标准比较各选项：\n  {command}",
)
UNREAD_SCORES = Text(
    "Unscored, for want of a number from 0 to 10: {names}.",
    "没有可读的 0 到 10 分，记为未评分：{names}。",
)
OPTIONS = Text("Options against your criteria", "按你的标准比较选项")
CRITERION = Text("Criterion", "标准")
WEIGHT = Text("Weight", "权重")
TOTAL = Text("**Total, out of 10**", "**总分（满分 10）**")
UNSCORED = Text("unscored", "未评分")
LEADS = Text("On these weights, **{option}** leads.", "按这些权重，**{option}** 领先。")
TIED = Text("On these weights it is a tie: {options}.", "按这些权重，并列第一：{options}。")
NO_WINNER = Text("Too little is scored to compare them.", "已有的评分不足以比较。")
LEFT_OUT = Text(
    "Left out of the totals for want of a score: {names}.", "因缺少评分而未计入总分：{names}。"
)
PROVISIONAL = Text("The missing scores could change the lead.", "缺少的评分可能改变领先者。")
SCORES_ARE_A_MODELS = Text(
    "The scores are a model's judgement; the arithmetic is computed.",
    "评分是模型的判断，总分和翻转点由程序计算。",
)
CRITERIA_WERE_READ = Text(
    "The blue hat read the criteria and weights in your words: check them.",
    "标准和权重是蓝帽从你的话里读出的，请核对。",
)
FLIPS = {
    "above": Text(
        "If the weight of {criterion} rises from {weight} to above **{at}**, {option} wins.",
        "若“{criterion}”的权重从 {weight} 升到 **{at}** 以上，则 {option} 胜出。",
    ),
    "below": Text(
        "If the weight of {criterion} falls from {weight} to below **{at}**, {option} wins.",
        "若“{criterion}”的权重从 {weight} 降到 **{at}** 以下，则 {option} 胜出。",
    ),
}
NO_FLIP = Text(
    "The winner stays the same, whatever weight you give to any one of these: {names}.",
    "单独改变以下权重不会改变胜者：{names}。",
)
SCORE_REASONS = Text("Why these scores", "评分理由")
SCORE_REASON = Text("For {option}, {criterion}: {why}", "“{option}”的{criterion}：{why}")
NO_SITTING = Text(
    "No model sits now, so {flag} is not used.", "现在没有模型参与会议，因此 {flag} 未被使用。"
)
TOO_LONG_FOR_A_FACT = Text(
    "{path} is too long to be a fact. Attach it: council run --fact 'See it' --file {path}",
    "{path} 太长，不能作为一条事实。请改为附加：council run --fact '见新文件' --file {path}",
)
