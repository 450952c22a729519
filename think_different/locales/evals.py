"""`eval` and `compare`."""

from think_different.locales import Text

BAD_LINE = Text("{path}, line {line}: {cause}", "{path} 第 {line} 行：{cause}")
BAD_ITEM = Text("{path}, item {line}: {cause}", "{path} 第 {line} 项：{cause}")
NO_HEADER = Text(
    "{path} has no column named task, question, input or prompt. Name it with --task-column, or "
    "add a header row. The file begins: {line}",
    "{path} 中没有名为 task、question、input 或 prompt 的列。请用 --task-column 指定，或加上表头。"
    "文件开头是：{line}",
)
SAME_COLUMN = Text("{path} has two columns named {name!r}.", "{path} 中有两列都叫 {name!r}。")
SEVERAL_LISTS = Text(
    "{path} holds several lists ({names}). Save the one with the tasks on its own.",
    "{path} 中有多个列表（{names}）。请把任务所在的那个单独保存。",
)
EXTRA_CELLS = Text(
    "it has more cells than the header. Put quotes round a text that holds the delimiter.",
    "单元格比表头多。含分隔符的文本请加引号。",
)
BAD_QUOTES = Text("its quotes do not pair up ({cause}).", "引号不配对（{cause}）。")
WHICH_COLUMN = Text(
    "each of {names} could be the {column}. Name one with --{column}-column.",
    "{names} 都可能是 {column}。请用 --{column}-column 指定一个。",
)
NO_COLUMN = Text(
    "it has no {key!r}, only: {names}. Name another with --{column}-column.",
    "没有 {key!r}，只有：{names}。可用 --{column}-column 指定其他列。",
)
OPEN_NEEDS_JUDGE = Text(
    "A task with no right answer needs --judge MODEL or --grade CMD.",
    "没有标准答案的任务需要 --judge 模型 或 --grade 命令。",
)
AMBIGUOUS_NUMBER = Text(
    "{answer} could be a decimal or thousands. Say how the file writes decimals, with "
    "--decimal-mark comma or --decimal-mark point.",
    "{answer} 既可能是小数，也可能带千位符。请用 --decimal-mark comma（逗号）或 "
    "--decimal-mark point（点）说明文件中小数点的写法。",
)
BAD_OPTIONS = Text(
    "its options, from {key!r}, are not a list of 2 to 26 texts with no gap. Write a JSON list, "
    "a line for each, or a column for each. If they are no options, rename the column.",
    "从 {key!r} 读到的选项不是 2 到 26 个连续的文本。请写成 JSON 列表、每行一个或每列一个；"
    "如果它们不是选项，请给该列改名。",
)
NOT_AN_OPTION = Text(
    "the answer {answer!r} names no single option, read as the other answers are. Give its letter, "
    "or set --answer-format. If these columns hold no options, rename them.",
    "按其他答案的写法来读，答案 {answer!r} 不能确定地对应某个选项。请改写成字母，或指定 "
    "--answer-format；如果这些列不是选项，请给它们改名。",
)
WHICH_OPTION = Text(
    "the answer {answer!r} could mean {ways}. Say which with --answer-format.",
    "答案 {answer!r} 可能指 {ways}。请用 --answer-format 指定。",
)
SHOWN_COLUMNS = Text("Shown with each task: {names}.", "随任务一起发给模型的列：{names}。")
UNUSED_COLUMNS = Text(
    "Left unused: {names}. To show one to the model, add --context-column NAME or "
    "--options-column NAME.",
    "未使用的列：{names}。如要发给模型，请加上 --context-column 列名 或 --options-column 列名。",
)
GRADERS_COLUMNS = Text(
    "Not shown to the model, and left to the grader: {names}.",
    "不发给模型、留给评分命令的列：{names}。",
)
AND_MORE = Text("{names} and {n:,} more", "{names}，另有 {n:,} 列")
A_COMMENT = Text(
    "it is a comment, and JSON has none. Delete the line.",
    "这是注释，而 JSON 不支持注释。请删除该行。",
)
EMPTY_FIELD = Text("its {key!r} is empty.", "{key!r} 为空。")
BAD_PATTERN = Text("its pattern is not valid ({cause}).", "正则表达式无效（{cause}）。")
NOT_JSON = Text("it is not JSON ({cause}).", "不是合法的 JSON（{cause}）。")
NOT_AN_OBJECT = Text("it is not a JSON object.", "不是 JSON 对象。")
NEEDS_FIELD = Text("it needs a text or a number as {key!r}.", "{key!r} 必须是文本或数字。")
BAD_KIND = Text(
    "kind is {kind!r}. Use number, choice, exact, contains, regex or open.",
    "kind 为 {kind!r}。可用：number、choice、exact、contains、regex、open。",
)
NOT_OF_KIND = Text(
    "the answer {answer!r} is not of the kind {kind}.", "答案 {answer!r} 不属于 {kind} 类型。"
)
REPEATED_ID = Text("the id {id!r} was used before.", "编号 {id!r} 重复。")
NO_ITEMS = Text("{path} holds no task.", "{path} 中没有任务。")
NEEDS_PARADIGMS = Text(
    "Name the paradigms, as in --think cot,tot.", "请指定范式，例如 --think cot,tot。"
)
NEEDS_CHECK = Text("{arm} needs --check CMD.", "{arm} 需要 --check CMD。")
ESTIMATE = Text(
    "Items: {n}. That is about {calls} calls, less any that are stored. --max-calls sets a budget.",
    "共 {n} 题，约需 {calls} 次调用（已保存的不再重复）。可用 --max-calls 设定预算。",
)
OWN_JUDGE = Text(
    "Warning: the judge, {judge}, is also under test, and models favour their own answers.",
    "警告：裁判 {judge} 同时也是被测模型，而模型往往偏爱自己的回答。",
)
SO_FAR = Text(
    "{why} These are the results of {done} of {n} items. Run it again to carry on.",
    "{why}以上是 {n} 题中 {done} 题的结果。再次运行即可继续。",
)
ALL_FAILED = Text(
    "The first {n} attempts all failed, so the rest were not made. {cause}",
    "前 {n} 次尝试全部失败，其余不再进行。{cause}",
)

COLUMNS = (
    Text("right", "正确"),
    Text("accuracy (95%)", "准确率（95%）"),
    Text("diff", "差值"),
    Text("unreadable", "读不出"),
    Text("failed", "失败"),
    Text("calls", "调用"),
    Text("tokens", "token"),
    Text("cost", "费用"),
    Text("time", "耗时"),
)
JUDGE_COLUMNS = (
    Text("wins", "胜"),
    Text("ties", "平"),
    Text("losses", "负"),
    Text("unreadable", "读不出"),
    Text("preferred (95%)", "偏好（95%）"),
    Text("mean length", "平均长度"),
)
NO_PARADIGM = Text("no paradigm", "无范式")
VOTE = Text("vote for {arm}", "{arm} 的等量投票")
ITS_VOTE = Text("its vote", "等量投票")
COMPARED = Text(
    "{arm} against {rival}: {points:+.0f} points (won {d.won}, lost "
    "{d.lost}; p = {d.p:.2g}). {verdict}",
    "{arm} 对比{rival}：{points:+.0f} 个百分点（胜 {d.won} 题，负 "
    "{d.lost} 题；p = {d.p:.2g}）。{verdict}",
)
JUDGED = Text(
    "{arm} against {rival}, by the judge: won {j.wins}, lost {j.losses}, tied {j.ties} "
    "({j.reversals} by reversal; p = {j.p:.2g}). {verdict}",
    "裁判比较 {arm} 与{rival}：胜 {j.wins}，负 {j.losses}，平 {j.ties}"
    "（其中 {j.reversals} 次因顺序不同而反转；p = {j.p:.2g}）。{verdict}",
)
LONGER = Text(
    "{arm} writes {ratio:.1f} times as much, and judges favour long answers.",
    "{arm} 的回答长度是 {ratio:.1f} 倍，而裁判往往偏爱长回答。",
)
JUDGE_FAILED = Text(
    "{arm}: a call to the judge failed. Run again to retry it. {cause}",
    "{arm}：有一次裁判调用失败，再次运行即可重试。{cause}",
)
IS_BEST = Text(
    "Recommended: {arm}. No arm did better, and none that is cheaper matches it.",
    "推荐：{arm}。没有哪一组表现更好，更便宜的也都比不上它。",
)
IS_CHEAPEST = Text(
    "Recommended: {arm}. It is the cheapest that is not measurably worse than the best, {best}.",
    "推荐：{arm}。在测不出比最好的 {best} 更差的各组中，它最便宜。",
)
BY_TOKENS = Text(
    "A price is unknown, so cheap here means few tokens, whichever the model.",
    "有模型价格未知，因此这里的“便宜”只按 token 数计算，不区分模型。",
)
TOO_SMALL = Text(
    "But this set is too small to tell: it has {n} scored items, and would need about {needed}.",
    "但这组任务太少，不足以下结论：现有 {n} 道计分题，大约需要 {needed} 道。",
)
WITH_CHECK = Text("Give its --check each time.", "每次使用时都要加上它的 --check。")
TO_ADOPT = Text("To adopt it:", "采用方法：")
WITHIN_NOISE = Text("That is within noise.", "差异在噪声范围内。")
BETTER = Text("It is better on this set.", "在这组任务上确实更好。")
WORSE = Text("It is worse on this set.", "在这组任务上确实更差。")
FAILURES = Text(
    "{arm}: {n} failed, and count as wrong. Run again to retry them. The first: {cause}",
    "{arm}：{n} 题调用失败，计为答错。再次运行即可重试。首个原因：{cause}",
)
CUT = Text(
    "{arm}: in {n}, a reply was cut at the token cap. What had arrived was scored.",
    "{arm}：{n} 题有回复在 token 上限处被截断，按已收到的内容计分。",
)
REUSED = Text(
    "Reused from an earlier run: {n} attempts. --fresh asks again.",
    "有 {n} 次尝试沿用了之前的结果。加 --fresh 可重新请求。",
)
OUTDATED = Text(
    "Not reused: {n} stored attempts, whose prompts or checks are not known to be today's.",
    "有 {n} 次已保存的尝试未被沿用：无法确认它们的提示词或检查与现在的相同。",
)
DID_NOT_READ = Text(
    "The eval stopped: on item {id}, the grader or check ended without reading the answer, which "
    "is on standard input and in $THINK_DIFFERENT_ANSWER. It printed:\n{output}",
    "评测已停止：在第 {id} 题上，评分或检查命令没有读取回答就结束了。回答在标准输入和 "
    "$THINK_DIFFERENT_ANSWER 中。它的输出：\n{output}",
)
GRADER_PASSED_NONE = Text(
    "The grader passed no answer, so it may be broken, and no arm is recommended. The replies are "
    "stored, and a fixed grader scores them at no cost. Most often it printed:\n{output}",
    "评分命令没有判定任何回答通过，它本身可能有问题，因此不作推荐。回复已保存，修好后重新评分无需"
    "再次调用。它最常见的输出：\n{output}",
)
PRICE = Text(
    "calls {calls} · {tokens:,} tokens · {seconds:.0f} s · {cost}",
    "{calls} 次调用 · {tokens:,} token · {seconds:.0f} 秒 · {cost}",
)
WINNER = Text(
    "The judge prefers {arm} (pairs won: {tally}).", "裁判更认可 {arm}（各自胜场：{tally}）。"
)
NO_WINNER = Text(
    "The judge finds no winner (pairs won: {tally}).", "裁判未分出胜负（各自胜场：{tally}）。"
)
UNREAD_PAIRS = Text("Pairs with no readable verdict: {n}.", "有 {n} 对读不出裁决。")
REPORT = Text("Eval", "评测")
ACCURACY = Text("Accuracy", "准确率")
PREFERENCE = Text("Preferred to the baseline", "相对基线的偏好")
TOKENS_AN_ITEM = Text("Tokens per task", "每题 token 数")
THE_ITEMS = Text("The items", "各题详情")
EXPECTED = Text("Expected:", "预期：")
RUBRIC = Text("Rubric:", "评分标准：")
OUTCOMES = {
    "win": Text("won", "胜"),
    "tie": Text("tied", "平"),
    "loss": Text("lost", "负"),
    "unreadable": Text("unreadable", "读不出"),
    "failed": Text("failed", "失败"),
}
METHOD = Text(
    "Bars are 95% intervals. A judge compares each arm with the first, and a tie counts as half.",
    "竖线为 95% 区间。裁判将每一组与第一组比较，平局算一半。",
)
COST_UNKNOWN = Text("price unknown", "价格未知")
COMPARISON = Text("Side by side", "并排比较")
ITS_THINKING = Text("Its thinking", "思考过程")
ONE_SAMPLE = Text(
    "One run of each is an impression. think-different eval measures.",
    "各运行一次只能得到印象。要测量，请用 think-different eval。",
)
