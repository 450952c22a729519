"""The files that a person attaches."""

from think_different.locales import Text

NO_SUCH_FILE = Text(
    "{word} names no file here, so it stays text.", "{word} 在这里没有对应的文件，按普通文本处理。"
)
NOT_TEXT = Text(
    "{path} is neither text, a PDF, Word or Excel file, nor a PNG, JPEG, GIF or WebP image.",
    "{path} 既不是文本或 PDF、Word、Excel 文件，也不是 PNG、JPEG、GIF 或 WebP 图片。",
)
TOO_MUCH_TEXT = Text(
    "{path} takes the task and its text files over the limit of 2 MB.",
    "加上 {path} 之后，任务和文本文件超过了 2 MB 的上限。",
)
TOO_MANY_IMAGES = Text(
    "{path} takes the images over the limit of 20 MB.",
    "加上 {path} 之后，图片超过了 20 MB 的上限。",
)
NOTHING_IN = Text(
    "{path} holds no text file to attach, other than any that Git ignores.",
    "除了被 Git 忽略的文件，{path} 中没有可以附加的文本文件。",
)
NO_MATCH = Text("No file matches {pattern}.", "没有文件与 {pattern} 匹配。")
ATTACHED = Text("Attached: {names}.", "已附加：{names}。")
FILE_IN = Text("{path}/ (1 file)", "{path}/（1 个文件）")
FILES_IN = Text("{path}/ ({n} files)", "{path}/（{n} 个文件）")
SECRETS_LEFT_OUT = Text(
    "Left out, as they may hold secrets: {names}.", "这些文件可能含有密钥，已略去：{names}。"
)
SECRETS_MASKED = Text("Secrets were masked in: {names}.", "这些文件中的密钥已被遮盖：{names}。")
MAY_MISS = Text(
    "Secrets are found by names and patterns, so the rest may hold others.",
    "密钥是按名称和模式识别的，其余内容中仍可能有遗漏。",
)
OTHERS_LEFT_OUT = Text(
    "Left out, as they are not readable text: {names}.", "这些文件不是可读的文本，已略去：{names}。"
)
LARGE_LEFT_OUT = Text(
    "Left out, as each is over 2 MB: {names}.", "这些文件各自超过 2 MB，已略去：{names}。"
)
SENT_WITH_SECRETS = Text(
    "{path} seems to hold a secret. You named the file, so it is sent as it is.",
    "{path} 似乎含有密钥。你点名了这个文件，因此按原样发送。",
)
MENTIONS_A_SECRET = Text(
    "@{path} is not attached, as it may hold secrets. To send it, use --file.",
    "@{path} 可能含有密钥，未附加。如确需发送，请使用 --file。",
)
MENTIONS_OUTSIDE = Text(
    "@{path} is not attached, as it is outside the working folder. To send it, use --file.",
    "@{path} 在工作目录之外，未附加。如确需发送，请使用 --file。",
)
MENTIONS_A_FOLDER = Text(
    "@{path} stays text. To attach that folder, write @{path}/.",
    "@{path} 按普通文本处理。如要附加该文件夹，请写成 @{path}/。",
)
MENTION_PASTED = Text(
    "@{path} was pasted, so it stays text. To attach it, type the @ yourself.",
    "@{path} 是粘贴进来的，按普通文本处理。如要附加，请亲手输入 @。",
)
NO_SUCH_LINES = Text(
    "{path} has no lines {first}-{last}. Its number of lines is {n}.",
    "{path} 没有第 {first}-{last} 行，它共有 {n} 行。",
)
GIT_FAILED = Text("git failed: {cause}", "git 运行失败：{cause}")
COSTLY_PATTERN = Text(
    "Git took too long to list the files. The likely cause is the ignore pattern at {place}. "
    "Write it with fewer stars.",
    "Git 列出文件耗时过长，可能是 {place} 处的忽略规则所致。请减少其中的星号。",
)
GIT_TOO_SLOW = Text(
    "Git did not list the files in {seconds} seconds. Look for an ignore pattern with many stars.",
    "Git 未能在 {seconds} 秒内列出文件。请检查是否有含大量星号的忽略规则。",
)
BAD_PATTERN = Text(
    "This ignore pattern cannot be read: {line}. If it is in a .gitignore, install Git.",
    "无法解析这条忽略规则：{line}。如果它在 .gitignore 中，请安装 Git。",
)
MORE = Text("and {n} more", "以及另外 {n} 个")
A_PATH = Text("a path", "一个路径")
NOT_OURS = Text(
    "{path} exists and is not an earlier report of ours, so it is left as it is. Choose another "
    "name, or delete it first.",
    "{path} 已存在，且不是本程序之前写出的报告，因此保持原样。请换一个名字，或先删除它。",
)
CHANGED = Text("Changed, and sent again: {names}.", "已有改动，重新发送：{names}。")
CHANGED_NOT_SENT = Text(
    "{path} has changed since this chat sent it, and is not sent again. Attach it with --file.",
    "{path} 在本次对话发送之后已有改动，这次没有重新发送。可用 --file 附上。",
)
AS_BEFORE = Text("{cause} The files are sent as they were.", "{cause}仍发送之前读取的内容。")
URL_NOT_FETCHED = Text(
    "{scheme}://… is a URL, and a URL is not fetched. Save it as a file, and name that.",
    "{scheme}://… 是网址，本程序不会抓取网址。请先存为文件，再指定该文件。",
)
SCANNED = Text(
    "{path} holds no text: it seems to be a scan. Run OCR on it, or attach its pages as images.",
    "{path} 中没有文字，可能是扫描件。请先做 OCR，或把各页作为图片附加。",
)
PAGES_SCANNED = Text(
    "These pages of {path} are pictures with no text, and were not read: {pages}.",
    "{path} 的这些页只有图片、没有文字，未能读取：{pages}。",
)
ENCRYPTED = Text(
    "{path} is encrypted. Save a copy without its password.",
    "{path} 已加密。请另存一份不带密码的副本。",
)
DAMAGED_DOCUMENT = Text(
    "{path} is damaged, and cannot be read. Save or download it again.",
    "{path} 已损坏，无法读取。请重新保存或下载。",
)
DOCUMENT_TOO_LARGE = Text(
    "{path} is past the limit for a document: {limit} MB, once unpacked.",
    "{path} 超过了文档的上限：解压后 {limit} MB。",
)
DOCUMENT_TOO_LONG = Text(
    "The text of {path} is over the limit of 2 MB.", "{path} 中的文字超过了 2 MB 的上限。"
)
DOCUMENT_LEFT_OUT = Text("Left out: {cause}", "已略去：{cause}")
HIDDEN_LEFT_OUT = Text(
    "{path} has hidden sheets, rows or columns, which are not read.",
    "{path} 含有隐藏的工作表、行或列，这些内容不会被读取。",
)
NOT_A_FOLDER = Text(
    "The workspace must be a folder, and {path} is none.", "工作区必须是文件夹，而 {path} 不是。"
)
WORKSPACE = Text(
    "Workspace: {path}. Steps can read it.", "工作区：{path}。各步骤可以读取其中的文件。"
)
NO_WORKSPACE = Text(
    "No workspace. /workspace DIR lets steps look in a folder.",
    "没有工作区。用 /workspace 文件夹 可让各步骤查看其中的文件。",
)
