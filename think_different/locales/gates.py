"""The messages of gates: the decisions that code makes during a workflow."""

from think_different.locales import Text

GATE = Text("Harness gate (external control): {decision}", "框架闸门（外部控制）：{decision}")
SELF_SCORED = Text("The scores are the model's own.", "分数由模型自评。")
SELF_JUDGED = Text("The ratings are the model's own.", "评定由模型自己给出。")

PRUNED = Text("pruned {names}.", "剪除 {names}。")
NOTHING_PRUNED = Text("pruned nothing.", "未剪除任何项。")
BUILD_ON = Text("Build only on: {names}.", "只沿以下各项继续：{names}。")
BELOW_THRESHOLD = Text(
    "None reached {threshold:g}/10, so the best one is kept.",
    "没有一项达到 {threshold:g}/10，因此保留最高分者。",
)
BEAM = Text("The beam holds the best {beam}.", "搜索束只保留最好的 {beam} 项。")
TIE = Text(
    "Tie with {names}: {kept} is kept because it was proposed first.",
    "与 {names} 平分：{kept} 因先提出而保留。",
)
RATED = Text("{label} ({rating})", "{label}（{rating}）")
UNSCORED = Text("unscored", "未评分")
UNSCORED_STAY = Text("What has no readable score is kept.", "读不出分数的项予以保留。")
UNREADABLE = Text(
    "no item could be read, so the whole step is kept, unscored.",
    "读不出任何条目，因此整步保留，记为未评分。",
)
BACKTRACK = Text(
    "no next step reached {threshold:g}/10. Backtracking to {branch}.",
    "没有后续步骤达到 {threshold:g}/10，回溯到 {branch}。",
)

MISMATCH = Text(
    "the answer differs from the reasoning, which arrived at {result}. Check it before use.",
    "回答与推理不一致：推理得出的是 {result}。使用前请核对。",
)
VOTE = Text(
    "{winner} wins with {votes} of {samples} blind samples.",
    "{winner} 在 {samples} 个独立样本中得 {votes} 票，胜出。",
)
VOTE_TIE = Text("It was a tie; the result reached first stands.", "票数持平，取最先得出的结果。")
VOTE_EARLY = Text("The vote stopped early.", "投票提前结束。")
DISSENT = Text("Dissent: {names}.", "异议：{names}。")
NO_RESULT = Text("No readable result: {names}.", "读不出结果：{names}。")
AGREEMENT = Text("Agreement is not proof.", "意见一致不等于正确。")
NO_VOTE = Text(
    "the {samples} samples share no short result, so there is no vote and the answer weighs all.",
    "{samples} 个样本没有相同的简短结果，因此不投票，回答综合所有样本。",
)
PLAIN_OUTVOTED = Text(
    "the plain answer lost the vote, so it is set aside.", "直接回答与投票结果不符，因此弃用。"
)
OVERRULED = Text(
    "the write-up departed from the vote, so it is written again.", "总结偏离了投票结果，因此重写。"
)
NO_WRITE_UP = Text(
    "no write-up gave the result that won the vote, so the answer is that result alone.",
    "没有一份总结给出胜出的结果，因此只以该结果作为回答。",
)
MAY_MISMATCH = Text(
    "the answer may differ from the reasoning, which arrived at {result}. Check it before use.",
    "回答可能与推理不一致：推理得出的是 {result}。使用前请核对。",
)
MATCHED = Text(
    "code could not find {result} in the write-up. The model says that it gives the same result.",
    "代码未能在总结中找到 {result}。模型认为总结给出的是同一结果。",
)
COMPARISON = Text("Comparing results", "比较结果")
SAME_RESULT = Text("The model counts as the same: {names}.", "模型认定为同一结果：{names}。")
NOT_GROUPED = Text(
    "The model's grouping was unreadable or joined different values, so it is not used.",
    "模型的分组读不出，或合并了不同的值，因此不予采用。",
)
UNDECIDED = Text(
    "no result of the {samples} samples is sure to lead, so the answer weighs all.",
    "{samples} 个样本中没有哪个结果确定领先，因此回答综合所有样本。",
)
LIKELIEST = Text(
    "no result is sure to lead. {result} may have the most votes, so its answer stands.",
    "没有哪个结果确定领先。{result} 可能得票最多，因此采用它的回答。",
)

MERGED = Text("merged {names}.", "合并：{names}。")
SOURCED = Text("{point} from {sources}", "{point} 来自 {sources}")
UNSOURCED = Text("{point} from no node", "{point} 不来自任何节点")
IN_SEVERAL = Text("Found by more than one node: {names}.", "多个节点都提到：{names}。")
DROPPED = Text("Dropped: {names}.", "舍弃：{names}。")
NONE_DROPPED = Text("Dropped nothing.", "未舍弃任何要点。")
UNTRACED = Text(
    "the merge's sources could not be read, so nothing counts as dropped.",
    "读不出合并结果的来源，因此不视为舍弃任何要点。",
)
CHECK_FAILED = Text("the cross-check removed {names}.", "交叉检查剔除了 {names}。")
UNCHECKED = Text("Unscored, so kept: {names}.", "未评定，予以保留：{names}。")
CHECK_PASSED = Text("the cross-check removed nothing.", "交叉检查未剔除任何要点。")

DRAFT_KEPT = Text(
    "there is no defect to mend, so the draft stands and the last call is skipped.",
    "没有需要修正的缺陷，因此保留初稿，跳过最后一次调用。",
)
MEND = Text("mend {names}.", "需要修正：{names}。")
MINOR = Text("Minor: {names}.", "次要问题：{names}。")
UNRATED_SERIOUS = Text(
    "Unrated, so taken as serious: {names}.", "读不出评级，按严重处理：{names}。"
)
UNRATED = Text(
    "the criticism is unscored, so the draft is refined against all of it.",
    "批评未给出可读的评级，因此按全部批评修改初稿。",
)
NO_QUESTIONS = Text(
    "no check question could be read, so none was asked.", "读不出核查问题，因此未作核查。"
)

ELIMINATED = Text("eliminated {names}.", "排除 {names}。")
NONE_ELIMINATED = Text("eliminated nothing.", "未排除任何原因。")
SURVIVING = Text("Surviving: {names}.", "仍成立：{names}。")
UNTESTED = Text("Untested: {names}.", "未验证：{names}。")
STATUS_UNREAD = Text("No status could be read for: {names}.", "读不出状态：{names}。")
ALL_FELL = Text("Every cause fell.", "所有原因都已排除。")

OBSERVED = Text(
    "Observed, with a quote that is in a file or a tool's output: {names}.",
    "有观察依据（引文见于文件或工具输出）：{names}。",
)
OBSERVED_BY_AGENT = Text(
    "Observed, by the agent's own report: {names}.", "有观察依据（据智能体自述）：{names}。"
)
REASONED = Text("Reasoned, not observed: {names}.", "仅凭推理，未经观察：{names}。")
QUOTE_FOUND = Text("Quotes checked: {names}.", "引文已核对：{names}。")
QUOTE_ELSEWHERE = Text("Not where it was cited: {names}.", "引文不在所注明的位置：{names}。")
CITED_AT = Text(
    "{quote} (cited {cited}, found at {place})", "{quote}（注明 {cited}，实际在 {place}）"
)
QUOTE_NOT_FOUND = Text(
    "Quoted, but in no file or tool output: {names}.", "这些引文不见于任何文件或工具输出：{names}。"
)
FACTS_OBSERVED = Text(
    "facts with a quote from what was seen: {n}. The rest were told or reasoned.",
    "有 {n} 条事实附有所见内容的引文，其余来自任务陈述或推理。",
)

OFF_ROLE = Text(
    "Warning: {hat} left its role: {how} (“{words}”).", "警告：{hat}越界：{how}（“{words}”）。"
)
OFF_ROLE_ADVICE = Text("it proposes a plan", "提出了方案")
OFF_ROLE_OPINION = Text("it gives an opinion", "发表了意见")
OFF_ROLE_PRAISE = Text("it argues the benefits", "谈论了好处")
OFF_ROLE_WARNING = Text("it argues the risks", "谈论了风险")
OFF_ROLE_JUDGEMENT = Text("it judges ideas", "评判了想法")

VERDICT = Text("verdict: {verdict}.", "裁决：{verdict}。")
VERDICTS = {
    "for": Text("the case for wins", "正方胜"),
    "against": Text("the case against wins", "反方胜"),
    "tie": Text("a tie", "平局"),
    None: Text("none, as the debate is unscored", "无，辩论未评分"),
}
TALLY = Text(
    "For {pro:g}/10 (the mean of advocate {advocate:g} and rebuttal {rebuttal:g}), "
    "against {critic:g}/10.",
    "正方 {pro:g}/10（立论 {advocate:g} 与反驳 {rebuttal:g} 的平均），反方 {critic:g}/10。",
)
REVERSED = Text("The verdict changed with the order of reading.", "裁决随阅读顺序而改变。")
ONE_ORDER = Text("Only one order was scored.", "只有一种顺序得到了评分。")

BINDING = Text("only these bind the rebuild: {names}.", "只有这些约束重建：{names}。")
NOTHING_BINDS = Text("nothing binds the rebuild but the goal.", "除目标外，没有任何约束。")
SET_ASIDE = Text("Set aside as assumptions: {names}.", "作为假设搁置：{names}。")
UNSORTED = Text("Unscored, so binding: {names}.", "未评定，按硬约束处理：{names}。")
WITHSTOOD = Text("Hard after all, when challenged: {names}.", "经质疑后确为硬约束：{names}。")

NO_MORE_ANGLES = Text(
    "no further angle could be read, so the usual three are used.",
    "读不出新的视角，因此只用常规的三个。",
)
RANKED = Text("ranked by severity: {names}.", "按严重程度排序：{names}。")
NO_FINDINGS = Text("no angle found anything.", "各视角均无发现。")
SEVERITIES = {
    "high": Text("high", "高"),
    "medium": Text("medium", "中"),
    "low": Text("low", "低"),
    None: UNSCORED,
}
SAME_LINE = Text("Merged, as they are at the same line: {names}.", "位于同一行，已合并：{names}。")
VERIFYING_MORE = Text("Verification {n}", "核实 {n}")
CONFIRMED = Text("Confirmed against the source: {names}.", "经对照原文确认：{names}。")
UNSETTLED = Text("Not settled, and kept: {names}.", "未能确定，予以保留：{names}。")
REFUTED = Text("✗ {label} is refuted: {reason}", "✗ {label} 不成立：{reason}")
DUPLICATE = Text("✗ {label} is the same as {other}.", "✗ {label} 与 {other} 重复。")
LEFT_OUT = Text("✗ {label} is left out: {reason}", "✗ {label} 未写入回答：{reason}")
ALL_ACCOUNTED_FOR = Text(
    "each finding is in the answer, or left out for a reason.",
    "每条发现或已写入回答，或已说明略去的理由。",
)
ADDED_TO_ANSWER = Text(
    "added to the answer, which left them out with no reason: {names}.",
    "回答未说明理由就略去了这些发现，现已补入：{names}。",
)
ALSO_FOUND = Text("Also found:", "另有发现：")
NOT_IN_THE_JSON = Text(
    "the answer is JSON, and left out these findings with no reason: {names}.",
    "回答是 JSON，且未说明理由就略去了这些发现：{names}。",
)
OR_A_LINE_LIKE_IT = Text("{place} or a line like it", "{place} 或内容相同的另一行")
