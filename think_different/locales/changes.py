"""Commands in a copy of the workspace, changes, and applying them."""

from think_different.locales import Text

MAY_RUN = Text(
    "Workspace: {path}. Steps can read it, and run commands in throwaway copies, in a sandbox "
    "({sandbox}).",
    "工作区：{path}。各步骤可以读取它，并在沙箱（{sandbox}）中对临时副本运行命令。",
)
MAY_EDIT = Text(
    "Workspace: {path}. Steps can run commands and edit, in throwaway copies and in a sandbox "
    "({sandbox}).",
    "工作区：{path}。各步骤可以在沙箱（{sandbox}）中对临时副本运行命令和编辑。",
)
NO_FOLDER = Text(
    "Steps can run commands in an empty folder, in a sandbox ({sandbox}). --workspace . gives them "
    "a copy of this one.",
    "各步骤可以在沙箱（{sandbox}）中的空文件夹里运行命令。加上 --workspace . "
    "可提供当前文件夹的副本。",
)
NEEDS_A_SANDBOX = Text(
    "A model's commands run only in a sandbox, and none works here.\n{causes}\nOn Linux, install "
    "bubblewrap.",
    "模型的命令只能在沙箱中运行，而这里没有可用的沙箱。\n{causes}\n在 Linux 上可以安装 "
    "bubblewrap。",
)
TOO_WIDE = Text(
    "{path} holds more than a project, so it is not copied. Start in the project's folder, or name "
    "it with --workspace.",
    "{path} 不只包含一个项目，因此不会被复制。请在项目文件夹中运行，或用 --workspace 指定。",
)
TOO_LARGE_TO_COPY = Text(
    "{path} is too large to copy. Give a folder inside it as --workspace.",
    "{path} 太大，无法复制。请用 --workspace 指定其中的某个文件夹。",
)
CANNOT_COPY = Text("The copy of the workspace failed: {cause}", "工作区副本出错：{cause}")
CANNOT_REBUILD = Text(
    "The run's copy cannot be made again, since these files differ from those that it changed: "
    "{names}. Give the same --workspace, or start a new run.",
    "以下文件与该运行当时修改的版本不同，无法重建副本：{names}。请指定相同的 --workspace，"
    "或重新运行。",
)
NEEDS_A_COMMAND = Text(
    "With edit, the check is run in a copy of the folder, so it must be a shell command.",
    "使用 edit 时，检查会在文件夹的副本中运行，因此必须是 shell 命令。",
)
NEEDS_THE_FLAG = Text(
    "This run was started with {flag}, which a run never stores. Give {flag} again.",
    "该运行启动时使用了 {flag}，而运行记录不会保存它。请再次加上 {flag}。",
)
HAD_NO_FLAG = Text(
    "This run was started without {flag}, which would change its steps. Start a new run.",
    "该运行启动时没有使用 {flag}，加上它会改变其步骤。请重新运行。",
)
OTHER_CHECK = Text(
    "This run's changes were judged by `{command}`. Give the same --check, or start a new run.",
    "该运行的改动是由 `{command}` 评判的。请使用相同的 --check，或重新运行。",
)
OTHER_FOLDER = Text(
    "This run worked on {path}. Give that as --workspace.",
    "该运行处理的是 {path}。请用 --workspace 指定它。",
)

BEFORE = Text("Before the change", "改动之前")
CHANGE = Text("The change", "改动")
THE_CHANGE = Text("the answer", "回答")
ATTEMPT = Text("Attempt {n}", "第 {n} 次尝试")
PASSED_BEFORE = Text("`{command}` passes before any change.", "改动之前，`{command}` 已通过。")
FAILED_BEFORE = Text("`{command}` fails before any change.", "改动之前，`{command}` 未通过。")
CHANGED = Text("{name} changed {files}.", "{name}的改动涉及 {files}。")
CHANGED_NOTHING = Text("{name} changed no file.", "{name}没有修改任何文件。")
TOOK_BACK = Text("{name} took the earlier change back.", "{name}撤销了之前的改动。")
NOT_CHECKED = Text("No check was given, so it is unchecked.", "未提供检查，因此未经检查。")
PASSES_NOW = Text("The check failed before, and passes now.", "检查此前未通过，现在通过了。")
STILL_PASSES = Text("The check passed before, and still passes.", "检查此前通过，现在仍然通过。")
FAILS = Text("The check fails.", "检查未通过。")
PASSES_ONLY_WITH_ITS_TESTS = Text(
    "The check passes only with its changes to your tests.",
    "只有连同它对测试的修改，检查才能通过。",
)
DID_NOT_READ = Text("The check never read that.", "检查从未读取这些文件。")
TESTS_RESTORED = Text(
    "The check was run both with and without the change to {names}.",
    "对 {names} 的修改，检查在包含与不包含时各运行了一次。",
)
TESTS_UNRUN = Text("It did not run {names}.", "检查没有运行 {names}。")
NO_CHANGE = Text(
    "No file was changed, whatever the answer says.", "无论回答怎么说，没有任何文件被修改。"
)
NO_FURTHER_CHANGE = Text(
    "This turn changed no file. The earlier change is still there to apply.",
    "本轮没有修改任何文件。之前的改动仍可应用。",
)
NONE_PASSED = Text(
    "No change passed the check (attempts: {n}), so the best is given. For it, the check printed:\n"
    "{output}",
    "没有改动通过检查（共尝试 {n} 次），因此给出最好的一次。它的检查输出：\n{output}",
)
NEEDS_ITS_TESTS = Text(
    "The check passes only with the change to {names}, which belongs to your tests. If that is "
    "what you wanted, apply it all the same. With your tests as they were, the check printed:\n"
    "{output}",
    "只有连同对 {names} 的修改，检查才能通过，而它属于你的测试。如果这正是你想要的，仍可应用。"
    "测试保持原样时，检查的输出：\n{output}",
)
NEVER_READ = Text(
    "The change is unchecked: the check never read the changed files in the copy. It may not cover "
    "them, or may use an installed package, or the original folder by its whole path. It printed:\n"
    "{output}",
    "改动未经检查：检查从未读取副本中被修改的文件。它可能没有覆盖这些文件，也可能使用了已安装的包，"
    "或通过完整路径访问了原文件夹。它的输出：\n{output}",
)
LATER_WORK_FAILED = Text(
    "The later work did not pass the check, so an earlier change is given ({name}). It lacks what "
    "was asked for after it.",
    "后续的修改未能通过检查，因此给出较早的改动（{name}）。它不包含此后提出的修改。",
)

PRINTED = Text("`{command}` printed “{quote}”", "`{command}` 输出了“{quote}”")
REPRODUCED = Text("the fault is reproduced: {how}.", "故障已复现：{how}。")
NOT_REPRODUCED = Text(
    "no recorded command reproduces the fault.", "没有任何已记录的命令复现该故障。"
)
BY_EXPERIMENT = Text(
    "each cause was tested in its own copy. The model judged what was printed.",
    "每个原因都在独立的副本中验证。输出由模型解读。",
)
CONFIRMED = Text("✓ {label} is confirmed: {how}", "✓ {label} 已确认：{how}")
ELIMINATED = Text("✗ {label} is eliminated: {how}", "✗ {label} 已排除：{how}")
UNTESTED = Text("? {label} is untested.", "? {label} 未验证。")
CLAIM_UNBACKED = Text(
    "? {label} is untested: its verdict quotes no recorded output.",
    "? {label} 未验证：其结论没有引用任何已记录的输出。",
)

CARRYING_OUT = Text("Carrying out {label}", "实施 {label}")
COMPARING = Text("Comparing {order}", "比较 {order}")
PRUNED_BY_CHECK = Text("pruned, as they did not pass: {names}.", "因未通过而剪除：{names}。")
CHOSEN = Text("{name} is chosen.", "选定 {name}。")
CLOSEST = Text("None passed, and {name} came closest.", "均未通过，{name} 最接近。")
BEST_IN_BOTH = Text("{name} was judged best in both orders.", "两种顺序下，{name} 均被评为最佳。")
SIZE = Text("{name} ({n} lines)", "{name}（{n} 行）")
SMALLER_DIFF = Text(
    "the two orders name no one winner, so the smaller diff decides: {names}.",
    "两种顺序没有得出同一个胜者，因此由较小的差异决定：{names}。",
)

SAME_SIZE = Text(
    "the two orders name no one winner, and the diffs are of one size, so the first is taken: "
    "{names}.",
    "两种顺序没有得出同一个胜者，且差异大小相同，因此取第一个：{names}。",
)
REVIEWER_RAN = Text(
    "the reviewer tried to break it. Commands that it ran: {n}.", "审查者运行了 {n} 条命令。"
)
REVIEWER_RAN_NONE = Text("the reviewer ran no command.", "审查者没有运行任何命令。")
NOT_BROKEN = Text("It found no defect, so the change stands.", "未发现缺陷，改动保持不变。")
SHOWN = Text("✗ {label} is reproduced: {how}", "✗ {label} 已证实：{how}")
ONLY_ARGUED = Text("? {label} is only argued.", "? {label} 仅为推断。")

NOTHING_WAS_RUN = Text(
    "Nothing was run or changed, whatever the hats say. --allow-commands lets them run commands, "
    "and --edit lets them change a copy.",
    "无论各顶帽子怎么说，实际上没有运行或修改任何东西。--allow-commands 允许它们运行命令，"
    "--edit 允许它们修改副本。",
)
NONE_WAS_RUN = Text(
    "Nothing was run, whatever the hats say.", "无论各顶帽子怎么说，实际上没有运行任何命令。"
)

EXIT_STATUS = Text("exit {n}", "退出码 {n}")
TIMED_OUT = Text("timed out", "超时")
NOW_PASSES = Text(
    "The check failed before, and passes now: {command}", "检查此前未通过，现在通过了：{command}"
)
PASSES_AS_BEFORE = Text(
    "The check passed before, and still passes: {command}", "检查此前通过，现在仍然通过：{command}"
)
TO_APPLY = Text(
    "Your files are unchanged. To apply this: think-different runs apply {run}, or /apply in a "
    "chat.",
    "你的文件未被改动。应用方法：think-different runs apply {run}，或在对话中输入 /apply。",
)
APPLIED = Text("Applied: {names}.", "已应用：{names}。")
APPLIED_UNPASSED = Text("Its run was not complete.", "该运行并未完成。")
APPLIED_FAILING = Text("The check did not pass it.", "它没有通过检查。")
STAYS_APPLIED = Text("Its change stays in your files.", "它的改动仍保留在你的文件中。")
CHECK_CANNOT_START = Text(
    "The check could not start, so no call was made. If its program is in a virtual environment, "
    "activate that, or give its path, as in .venv/bin/pytest. It printed:\n{output}",
    "检查无法启动，因此没有调用模型。如果它的程序位于虚拟环境中，请先激活该环境，或写出路径，例如 "
    ".venv/bin/pytest。它的输出：\n{output}",
)
NOTHING_TO_APPLY = Text(
    "Run {run} has no change to apply. A run makes one under --edit.",
    "运行 {run} 没有可应用的改动。使用 --edit 才会产生改动。",
)
NO_CHANGE_IN_CHAT = Text(
    "This chat has no change to apply. /edit lets a turn make one.",
    "本次对话没有可应用的改动。输入 /edit 后才会产生改动。",
)
WHICH_FOLDER = Text(
    "This computer does not know which folder run {run} worked on. Name it with --workspace.",
    "本机不知道运行 {run} 处理的是哪个文件夹。请用 --workspace 指定。",
)
ALREADY_APPLIED = Text("That change is applied already.", "该改动已经应用过了。")
CHANGED_SINCE = Text(
    "Nothing was applied, since these files have changed since the run: {names}.",
    "未应用任何改动，因为以下文件在运行之后发生了变化：{names}。",
)
NOT_APPLIED = Text("Nothing was applied: {cause}", "未应用任何改动：{cause}")
BUILDS_ON = Text(
    "This turn builds on the change that you have not yet applied: {names}. /undo takes that back.",
    "本轮在你尚未应用的改动之上继续：{names}。可用 /undo 撤回它。",
)
LEFT_BEHIND = Text(
    "The last change was not applied. This turn starts without it, as it has no copy, or the "
    "folder or those files have changed.",
    "上一次的改动没有应用。本轮没有副本，或文件夹、相关文件已变化，因此不包含它。",
)
BADGE = Text("edit", "编辑")
EDIT_IS_OFF = Text("Editing is off. /edit turns it on.", "编辑已关闭。输入 /edit 可开启。")
EDIT_TAKES = Text("Write /edit, or /edit off.", "请输入 /edit 或 /edit off。")
