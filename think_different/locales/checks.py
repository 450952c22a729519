"""Checks: the person's program, and what it said of each answer."""

from think_different.locales import Text

CHECK = Text("Check", "检查")
ATTEMPT = Text("Attempt {n}", "第 {n} 次尝试")
ANSWER_FROM = Text("Answering from {label}", "按 {label} 作答")

PASSED = Text("attempt {n} of {limit} passed the check.", "第 {n}/{limit} 次尝试通过了检查。")
FAILED = Text("attempt {n} of {limit} failed the check.", "第 {n}/{limit} 次尝试未通过检查。")
NONE_PASSED = Text(
    "No answer passed the check (attempts: {n}), so the last is given. The check printed:\n"
    "{output}",
    "没有回答通过检查（共尝试 {n} 次），因此给出最后一个。检查的输出：\n{output}",
)
UNREAD = Text(
    "the check did not read attempt {n}, so it is unchecked.",
    "检查没有读取第 {n} 次尝试，因此它未经检查。",
)
NEVER_READ = Text(
    "The answer is unchecked: the command ended without reading it. It is given the answer on "
    "standard input and in the file $THINK_DIFFERENT_ANSWER, and the code alone in the file "
    "$THINK_DIFFERENT_CODE. Your project is not changed: to have a change made and tested in a "
    "copy of it, give a model and add --edit, or /edit in a chat. The command printed:\n{output}",
    "回答未经检查：命令没有读取它就结束了。回答会通过标准输入和文件 $THINK_DIFFERENT_ANSWER 交给"
    "命令，其中的代码在文件 $THINK_DIFFERENT_CODE 里；你的项目不会被改动；"
    "如需在副本中修改并测试，请指定模型并加上 --edit，或在对话中输入 /edit。命令的输出：\n{output}",
)
RUN_IS_FINISHED = Text(
    "Run {run} has finished, so this check would not be run. `runs fork {run} --at STEP --check "
    "CMD` takes its last steps again.",
    "运行 {run} 已经结束，这个检查不会被执行。可用 `runs fork {run} --at 步骤 --check CMD` 重做"
    "最后几步。",
)
CHAT_WAS_CHECKED = Text(
    "This chat's answers were checked, and a command is never stored. Give it again with /check "
    "CMD or --check CMD, or go on without one with /check off.",
    "这个对话的回答原先会被检查，而命令从不保存。请用 /check CMD 或 --check CMD 重新给出，"
    "或用 /check off 不再检查。",
)
NO_OUTPUT = Text("(nothing)", "（无）")
NO_REFINEMENT = Text(
    "the draft stands, with no criticism and no refinement.", "保留初稿，不作批评和修正。"
)
BACKTRACK = Text(
    "{branch} keeps failing the check. Backtracking to {next}.",
    "{branch} 一再未通过检查，回溯到 {next}。",
)
ONLY_PASSING = Text(
    "Only the samples that passed the check vote: {names}.", "只有通过检查的样本参与投票：{names}。"
)
FIRST_PASSING = Text(
    "no two passing samples share a result, so the first is the answer.",
    "通过检查的样本没有相同的结果，因此以第一个作为回答。",
)

CANNOT_START = Text(
    "The check could not start, so the answer is unchecked: {cause}",
    "检查无法启动，回答未经检查：{cause}",
)
EXIT = Text("exit {code}. {output}", "退出码 {code}。{output}")
NOT_GIVEN = Text(
    "This run has a check, and a run never stores a command. Resume it with --check CMD.",
    "这次运行带有检查，而运行记录从不保存命令。请在继续时加上 --check CMD。",
)
RETURNED_OTHER = Text(
    "its function returned a {kind}. Return True or False, or a pair: (passed, output).",
    "检查函数返回了 {kind}。请返回 True 或 False，或者 (passed, output) 二元组。",
)
IN_SANDBOX = Text("The check runs in a sandbox ({name}).", "检查在沙箱（{name}）中运行。")
SANDBOX_LIMITS = Text(
    "It ran in a sandbox ({name}): no network, few variables, read-only dependencies, and no files "
    "but the working folder's and those that it names. If it needs more, --check-env NAME passes a "
    "variable, and --no-sandbox lifts the sandbox.",
    "它在沙箱（{name}）中运行：没有网络，只有少数环境变量，依赖只读，只能看到工作目录和命令中"
    "写明的文件。如果还需要别的，可用 --check-env NAME 传入变量，或用 --no-sandbox 关闭沙箱。",
)
MISSED_VARIABLES = Text(
    "It mentions a variable that it was not given. To pass it, add: {flags}",
    "它提到了未传给它的变量。如要传入，请加上：{flags}",
)
MISSED_FILES = Text(
    "It mentions files that were hidden from it, as they may hold secrets: {names}.",
    "它提到了因可能含有密钥而对它隐藏的文件：{names}。",
)
GRADER_FAILED_SOME = Text("The grader failed some answers.", "评分命令判定部分回答不通过。")
GRADERS_IN_SANDBOX = Text(
    "Checks and graders run in a sandbox ({name}), with no network and few variables. "
    "--check-env NAME passes a variable, and --no-sandbox lifts the sandbox.",
    "检查和评分命令在沙箱（{name}）中运行，没有网络，只有少数环境变量。"
    "可用 --check-env NAME 传入变量，或用 --no-sandbox 关闭沙箱。",
)
NO_SANDBOX = Text(
    "A check may run a model's code, and no sandbox works here.\n{causes}\nOn Linux, install "
    "bubblewrap. Or add --no-sandbox (in Python, sandbox=False) to run it with your own rights.",
    "检查可能会运行模型写的代码，而这里没有可用的沙箱。\n{causes}\n在 Linux 上可以安装 bubblewrap；"
    "或者加上 --no-sandbox（Python 中为 sandbox=False），以你自己的权限运行。",
)
ONLY_A_NAME = Text(
    "--check-env takes a name alone. Set the variable first, then give --check-env {name}.",
    "--check-env 只接受变量名。请先设置该变量，再使用 --check-env {name}。",
)
RUN_HAS_NONE = Text(
    "Run {run} began without a check, so it cannot take one now.",
    "运行 {run} 开始时没有检查，现在无法再添加。",
)
NOT_TYPED = Text(
    "/check is ignored here: piped text cannot name a command. Use --check.",
    "已忽略 /check：通过管道传入的文本不能指定命令。请使用 --check。",
)

ON = Text(
    "Each answer is checked, in up to {attempts} attempts, by: {command}",
    "每个回答都会被检查（最多尝试 {attempts} 次）：{command}",
)
OFF = Text("No check is set. /check CMD sets one.", "未设置检查。可用 /check CMD 设置。")
BADGE = Text("check", "检查")
COMMAND = Text(
    "Check each answer with a command: /check CMD, /check off",
    "用命令检查每个回答：/check CMD、/check off",
)
