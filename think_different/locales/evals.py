"""`eval` and `compare`."""

from think_different.locales import Text

BAD_LINE = Text("{path}, line {line}: {cause}", "{path} 第 {line} 行：{cause}")
NOT_JSON = Text("it is not JSON ({cause}).", "不是合法的 JSON（{cause}）。")
NOT_AN_OBJECT = Text("it is not a JSON object.", "不是 JSON 对象。")
NEEDS_FIELD = Text("it needs a text or a number as {key!r}.", "{key!r} 必须是文本或数字。")
BAD_KIND = Text(
    "kind is {kind!r}. Use number, choice or exact.",
    "kind 为 {kind!r}。可用：number、choice、exact。",
)
NOT_OF_KIND = Text(
    "the answer {answer!r} is not of the kind {kind}.", "答案 {answer!r} 不属于 {kind} 类型。"
)
REPEATED_ID = Text("the id {id!r} was used before.", "编号 {id!r} 重复。")
NO_ITEMS = Text("{path} holds no task.", "{path} 中没有任务。")
NEEDS_PARADIGMS = Text(
    "Name the paradigms, as in --think cot,tot.", "请指定范式，例如 --think cot,tot。"
)
ALL_FAILED = Text(
    "The first {n} attempts all failed, so the rest were not made. {cause}",
    "前 {n} 次尝试全部失败，其余不再进行。{cause}",
)

COLUMNS = (
    Text("", ""),
    Text("right", "正确"),
    Text("accuracy (95%)", "准确率（95%）"),
    Text("diff", "差值"),
    Text("failed", "失败"),
    Text("calls", "调用"),
    Text("tokens", "token"),
    Text("cost", "费用"),
    Text("time", "耗时"),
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
PRICE = Text(
    "calls {calls} · {tokens:,} tokens · {seconds:.0f} s · {cost}",
    "{calls} 次调用 · {tokens:,} token · {seconds:.0f} 秒 · {cost}",
)
COST_UNKNOWN = Text("price unknown", "价格未知")
COMPARISON = Text("Side by side", "并排比较")
ITS_THINKING = Text("Its thinking", "思考过程")
ONE_SAMPLE = Text(
    "One run of each is an impression. think-different eval measures.",
    "各运行一次只能得到印象。要测量，请用 think-different eval。",
)
