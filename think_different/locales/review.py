"""The messages of `review`, `ponytail` and `debate`. Those of the rules are in `review_rules`."""

from think_different.locales import Text

NEEDS_EXTRA = Text(
    'Code review is not installed. Run pip install ".[review]" in your clone of think-different.',
    '代码审查尚未安装。请在 think-different 的克隆目录中运行 pip install ".[review]"。',
)
NEEDS_PATHS = Text(
    "Name files or folders, or use --git-diff, --staged or --diff.",
    "请指定文件或目录，或使用 --git-diff、--staged 或 --diff。",
)
NEEDS_MODEL = Text("--base-url needs --model.", "--base-url 需要与 --model 一起使用。")
TOOL_FAILED = Text("{tool} failed: {cause}", "{tool} 执行失败：{cause}")
MISCOUNTED = Text("a hunk is longer than its header says", "某个片段比其头部声明的更长")
NOT_A_DIFF = Text("This is not a unified diff ({cause}).", "这不是合法的 unified diff（{cause}）。")
NOT_COVERAGE = Text(
    "{path} is neither Cobertura nor LCOV.", "{path} 既不是 Cobertura 也不是 LCOV。"
)
BAD_ARGUMENT = Text(
    "{name} is wrong. The tool takes: {takes}.", "参数 {name} 有误。可用：{takes}。"
)
NEEDS_ARGUMENT = Text("{name} is required.", "缺少参数 {name}。")
ONLY_A_PATH = Text(
    "This is a path, not code, and this tool opens no files, so nothing was reviewed. Send the "
    "file's text, with its name as filename, or run: think-different review {path}",
    "这是路径而不是代码，此工具不打开文件，因此没有审查任何内容。"
    "请发送文件内容并用 filename 给出文件名，或运行：think-different review {path}",
)
ONLY_PROSE = Text(
    "This is prose, not code, so nothing was reviewed. Send source code or a unified diff. To "
    "weigh a proposal, call six_hats_debate.",
    "这是文字而不是代码，因此没有审查任何内容。请发送源代码或 unified diff。"
    "要评估方案，请调用 six_hats_debate。",
)
MERGE_DIFF = Text(
    "it shows a merge; give a diff against one parent", "这是合并的差异，请给出相对某个父提交的差异"
)
ONE_CHANGE = Text(
    "Give only one of --git-diff, --staged and --diff.",
    "--git-diff、--staged 和 --diff 只能选一个。",
)
IN_FILE = Text("{path}: {cause}", "{path}：{cause}")
UNKNOWN_NAME = Text(
    '"{name}" is not known here. Try: {names}.', "无法识别“{name}”。可用：{names}。"
)
BAD_VALUE = Text("{key} must be {wanted}, not {value}.", "{key} 必须是{wanted}，不能是 {value}。")
QUOTED_NUMBER = Text(
    "{key} must be {wanted}, and {value} is a string. Write a number without quotes.",
    "{key} 必须是{wanted}，而 {value} 是字符串。请去掉数字两侧的引号。",
)
WANTED = {
    "int": Text("a whole number from 0 to {most}", " 0 到 {most} 的整数"),
    "float": Text("a number from 0 to {most}", " 0 到 {most} 的数字"),
    "str": Text("a string", "字符串"),
    "list": Text("a list of strings", "字符串列表"),
    "dict": Text("a table", "表"),
}
NESTED_TOO_DEEPLY = Text("It is nested too deeply.", "嵌套过深。")
READ_FROM_THE_BASE = Text(
    "Settings come from the change's base. To judge a change that fixes them, give --config a "
    "file outside the repository.",
    "设置取自改动的基准版本。要评判修正设置的改动，请用 --config 指定仓库之外的文件。",
)
NO_CONFIG = Text("There is no settings file at {path}.", "{path} 处没有设置文件。")
DIFF_TOO_LARGE = Text(
    "The diff is over the limit of {size} MB or {lines:,} lines. Use --git-diff, or give a part.",
    "差异超过了 {size} MB 或 {lines:,} 行的上限。请使用 --git-diff，或只给出一部分。",
)
NOT_TEXTS = Text("{value} is not a list of strings.", "{value} 不是字符串列表。")
NO_BASELINE = Text(
    "There is no baseline at {path}. Make it with --write-baseline.",
    "{path} 处没有基线。请用 --write-baseline 生成。",
)
NOT_A_BASELINE = Text(
    "{path} is not a review baseline. Fix it, or remove it and use --write-baseline.",
    "{path} 不是审查基线。请修正它，或删除后用 --write-baseline 重新生成。",
)
BASELINE_OF_A_DIFF = Text(
    "A baseline is made from whole files, not from a change.",
    "基线须由完整文件生成，不能来自改动。",
)
BASELINE_WRITTEN = Text(
    "Findings accepted in {path}: {n}. Commit that file.",
    "已在 {path} 中接受 {n} 项。请提交该文件。",
)

NO_CHANGE = Text(
    "Saw no change against {ref}, so nothing was reviewed. In a clean checkout, as in CI, give the "
    "ref to compare with: --git-diff {better}, or HEAD~1 for the last commit. A shallow "
    "clone must fetch it first.",
    "相对 {ref} 没有改动，因此没有审查任何内容。在干净的检出（如 CI）中，请给出用于比较的引用："
    "--git-diff {better}；只看最近一次提交则用 HEAD~1。浅克隆须先获取该引用。",
)
NOTHING_STAGED = Text(
    "Saw no staged change, so nothing was reviewed.", "没有已暂存的改动，因此没有审查任何内容。"
)
READ_WHOLE = Text(
    "Nothing is staged, so the files were read whole.", "没有已暂存的改动，因此审查了完整文件。"
)
EMPTY_DIFF = Text(
    "The diff is empty: no change, so nothing was reviewed.",
    "差异为空：没有改动，因此没有审查任何内容。",
)
NO_CODE_CHANGED = Text("The change touches no code to review.", "改动不涉及需要审查的代码。")
NO_CODE = Text("There is no code here to review.", "这里没有可审查的代码。")
UNREAD = Text("Source not read: {counts}.", "未读取的源文件：{counts}。")
UNREAD_COUNT = Text("{n} {suffix} ({why})", "{n} 个 {suffix}（{why}）")
PARTLY_READ = Text("Files partly read: {n}.", "{n} 个文件只读懂一部分。")
BASELINED = Text("In the baseline: {n}.", "基线中已有 {n} 项。")
GATE_FAILED = Text("The gate fails on: {gates}.", "未通过关卡：{gates}。")
GATE_BLIND = Text(
    "The gate fails, since none of the source could be reviewed. {unread} review reads Python, "
    "JavaScript, TypeScript, Go and Rust; exclude what other tools check.",
    "未通过关卡：没有任何源文件得到审查。{unread}"
    "review 支持 Python、JavaScript、TypeScript、Go 和 Rust；"
    "由其他工具检查的文件请排除。",
)
GATE_UNREAD = Text(
    "The gate fails, since source went unread: {files}. Make it readable, or exclude it.",
    "未通过关卡：有源文件未被读取：{files}。请使其可读，或将其排除。",
)
GATE_CANNOT_PASS = Text("The gate fails. {why}", "未通过关卡。{why}")
NOTHING_TO_JUDGE = Text("It was given no change to judge.", "没有可供评判的改动。")
NO_BASE = Text(
    "The change alters review's settings or baseline ({paths}), and a diff by itself has no base "
    "to take them from. Use --git-diff REF.",
    "改动修改了审查设置或基线（{paths}），而单独的差异没有可供读取它们的基准版本。"
    "请使用 --git-diff REF。",
)
ALTERS_SETTINGS = Text(
    "The change alters review's settings or baseline, which does not count until it is merged: "
    "{paths}.",
    "改动修改了审查设置或基线，合并之前不生效：{paths}。",
)
NOT_AS_IN_THE_BASE = Text(
    "Settings and baseline come from the change's base, where these differ: {paths}.",
    "设置和基线取自改动的基准版本，以下文件与之不同：{paths}。",
)
NEWLY_IGNORED = Text(
    "Source that only this change's .gitignore leaves out was reviewed too: {n}.",
    "仅被本次改动的 .gitignore 排除的 {n} 个源文件也已审查。",
)
ADDS_WAIVERS = Text(
    "The change adds or edits waiver comments: {places}.", "改动新增或修改了豁免注释：{places}。"
)
NEW_MARK = Text(
    "The change marks files as generated or minified, which does not count until it is merged: "
    "{paths}.",
    "改动把文件标为生成或压缩的代码，合并之前不生效：{paths}。",
)
UNSEARCHED = Text("Too large to search for keys: {paths}.", "文件过大，未查找密钥：{paths}。")
MORE_ENCODINGS = Text(
    "Others that are not UTF-8, which --json lists: {n}.", "另有 {n} 个文件不是 UTF-8，见 --json。"
)
WITH_CAUSE = Text("{path} ({why})", "{path}（{why}）")
HUNK_UNREAD = Text(
    "a changed line cannot be parsed without the whole file", "缺少完整文件，无法解析某个改动行"
)
MORE_PLACES = Text("… and {n} more", "……另有 {n} 处")
MORE_RULES = Text("… and {n} more rules", "……另有 {n} 条规则")
SEE_ALL = Text("--all shows every finding and measurement.", "--all 显示全部问题和度量。")
TITLED = Text("{title}. {text}", "{title}。{text}")
HOW_TO_WAIVE = Text(
    "To accept one, add the comment `think-different: ignore[{rule}]`.",
    "若要接受某一处，请添加注释 `think-different: ignore[{rule}]`。",
)

SEVERITIES = {
    "critical": Text("critical", "严重"),
    "high": Text("high", "高"),
    "medium": Text("medium", "中"),
    "low": Text("low", "低"),
}
VERDICTS = {
    "approve": Text("Approve", "通过"),
    "caution": Text("Caution", "需留意"),
    "incomplete": Text("Incomplete", "未审完"),
    "reject": Text("Reject", "不通过"),
}
SKIPS = {
    "binary": Text("binary", "二进制文件"),
    "oversized": Text("over 1 MB or 1,000 levels deep", "超过 1 MB 或嵌套超过 1000 层"),
    "unreadable": Text("cannot be read", "无法读取"),
    "link": Text("a link to another kind of file", "指向其他类型文件的链接"),
    "unsearched": Text("over 32 MB", "超过 32 MB"),
    "unsupported": Text("not a supported language", "不支持的语言"),
}
COUNT = Text("{n} {severity}", "{severity} {n} 项")
FOUND = Text("Findings: {counts}.", "发现：{counts}。")
NOTHING_FOUND = Text("No findings.", "没有发现问题。")
WAIVED = Text("Waived: {n}.", "已豁免 {n} 项。")
BLOAT = Text("Bloat {score}, limit {threshold}.", "臃肿度 {score}，上限 {threshold}。")
VETO = Text("Veto: bloat {score} passes {threshold}.", "否决：臃肿度 {score} 超过 {threshold}。")
FILES = Text("Files: {n} reviewed, {skipped} skipped.", "已审查 {n} 个文件，跳过 {skipped} 个。")
REMEDY = Text("The usual remedy for {rule}: {remedy}", "{rule} 的常规对策：{remedy}")
SIZE = Text(
    "lines {lines}, symbols {symbols}, imports {imports}",
    "{lines} 行，{symbols} 个符号，{imports} 个导入",
)
MAINTAINABILITY = Text("maintainability {index}", "可维护性 {index}")
MOST_COMPLEX = Text(
    "hardest: {f.name} (cyclomatic {f.cyclomatic}, cognitive {f.cognitive})",
    "最复杂：{f.name}（圈复杂度 {f.cyclomatic}，认知复杂度 {f.cognitive}）",
)
CHURN = Text("commits {commits}, lines changed {lines}", "{commits} 次提交，改动 {lines} 行")
COVERAGE = Text("coverage {share:.0%}", "覆盖率 {share:.0%}")
HOTSPOTS = Text("Hotspots: {paths}", "热点：{paths}")
SKIPPED = Text("{path} · skipped: {why}", "{path} · 已跳过：{why}")
MORE_FILES = Text("… and {n} more files, which --json lists.", "……另有 {n} 个文件，见 --json。")
MORE_SKIPPED = Text("… and {n} more skipped, none of them code.", "……另跳过 {n} 个非代码文件。")

COMPUTED = Text("The verdict of the rules: {verdict}. {why}", "规则得出的结论：{verdict}。{why}")
NOT_SHOWN = Text(
    "Not shown to the model, as they are not readable code or may hold secrets: {names}.",
    "这些文件不是可读的代码或可能含有密钥，未提供给模型：{names}。",
)
PAST_THE_LIMIT = Text(
    "Unread by the model, as they are past the limit of 2 MB: {names}.",
    "这些文件超出了 2 MB 的上限，模型未读取：{names}。",
)
RISK = Text("black rates the risk {risk}, so blue decides.", "黑帽评估风险为{risk}，交由蓝帽决定。")
RISK_UNRATED = Text("black gave no readable rating.", "黑帽没有给出可读的评级。")
BACK_TO_GREEN = Text("a critical risk sends the work back to green.", "存在严重风险，退回绿帽。")
STILL_CRITICAL = Text(
    "A critical risk still stands after two returns to green.", "两次退回绿帽后，严重风险依然存在。"
)
PATCH_OFFERED = Text(
    "This patch applies, parses and adds no finding. It has not been run or written.",
    "此补丁可应用、可解析，且不引入新问题。它未被运行，也未写入文件。",
)
NO_PATCH = Text("No patch is offered. {why}", "不提供补丁。{why}")
NO_DIFF = Text("Blue wrote none.", "蓝帽没有写出补丁。")
OTHER_FILE = Text(
    "It changes {path}, which was not reviewed whole.", "它改动了未完整审查的 {path}。"
)
NOT_UTF_8 = Text(
    "{path} is saved as {encoding}, and a patch would be UTF-8.",
    "{path} 以 {encoding} 保存，而补丁是 UTF-8。",
)
CHANGES_NOTHING = Text("It changes nothing.", "它没有任何改动。")
DOES_NOT_APPLY = Text("It does not apply to {path}.", "它无法应用到 {path}。")
DOES_NOT_PARSE = Text("With it, {path} does not parse.", "应用后 {path} 无法解析。")
ADDS_FINDINGS = Text("It adds: {rules}.", "它会引入：{rules}。")
TOUCHES_SECRET = Text("It would have to show a secret.", "它会暴露机密。")
