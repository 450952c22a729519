"""What the embedded model tells the person."""

from think_different.locales import Text

WILL_DOWNLOAD = Text(
    "Downloading {repo} ({size}) from Hugging Face to {folder}. This happens once.",
    "正在从 Hugging Face 下载 {repo}（{size}）到 {folder}。只需下载一次。",
)
DOWNLOADING = Text("Downloading {repo}", "正在下载 {repo}")
CONVERTING = Text("Converting {repo}", "正在转换 {repo}")
WAITING = Text(
    "Waiting for another process that is fetching {repo}.", "另一个进程正在获取 {repo}，等待中。"
)
SMALL_DEFAULT = Text(
    "Using SmolLM2-1.7B, a small, English-only model. Choose a better one with --model.",
    "正在使用 SmolLM2-1.7B，这是一个只支持英文的小模型。可用 --model 选择更好的模型。",
)
# In both languages, since the interface may be English while the person writes Chinese.
ENGLISH_ONLY = Text(
    "This model knows only English. For Chinese, use --model local:smollm3, or run "
    "think-different setup.\n"
    "这个模型只懂英文。中文请用 --model local:smollm3，或运行 think-different setup。"
)

BAD_NAME = Text(
    "{name} names no local model. Write local, local:smollm3, local:granite, local:OWNER/REPO, "
    "local:OWNER/REPO:FILE.gguf or local:PATH.gguf.",
    "{name} 不是有效的本地模型名。请写 local、local:smollm3、local:granite、local:OWNER/REPO、"
    "local:OWNER/REPO:FILE.gguf 或 local:PATH.gguf。",
)
MISSING_EXTRA = Text(
    'The embedded model is not installed. Run pip install ".[local]" in your clone of '
    "think-different, or choose another model with --model.",
    '内置模型尚未安装。请在 think-different 的克隆目录中运行 pip install ".[local]"，'
    "或用 --model 选择其他模型。",
)
MISSING_LIBGOMP = Text(
    "The embedded model needs the system library libgomp. Install it (Debian and Ubuntu: "
    "apt install libgomp1), or choose another model with --model.",
    "内置模型需要系统库 libgomp。请安装它（Debian 和 Ubuntu：apt install libgomp1），"
    "或用 --model 选择其他模型。",
)
BROKEN_RUNTIME = Text(
    "The embedded model cannot start here ({reason}). Choose another model with --model.",
    "内置模型无法在此启动（{reason}）。请用 --model 选择其他模型。",
)

NO_NETWORK = Text(
    "Could not download {repo} from Hugging Face ({reason}). Check the network and run again to "
    "resume, or choose another model with --model.",
    "无法从 Hugging Face 下载 {repo}（{reason}）。请检查网络后重新运行以继续下载，"
    "或用 --model 选择其他模型。",
)
UNKNOWN_REPO = Text(
    "Hugging Face has no repository {repo}, or refuses access to it (HTTP {status}).",
    "Hugging Face 上没有仓库 {repo}，或拒绝访问（HTTP {status}）。",
)
UNKNOWN_FILE = Text(
    "{repo} has no file {file}. Its GGUF files: {files}.",
    "{repo} 中没有文件 {file}。其中的 GGUF 文件：{files}。",
)
NONE = Text("none", "无")
DAMAGED_DOWNLOAD = Text(
    "The download of {file} was damaged and has been discarded. Run again to fetch it anew.",
    "下载的 {file} 已损坏并被丢弃。请重新运行以再次下载。",
)
NO_SPACE = Text(
    "{repo} needs {needed} of disk space in {folder}, and only {free} is free.",
    "{repo} 需要 {needed} 磁盘空间，但 {folder} 只剩 {free}。",
)
CANNOT_WRITE = Text(
    "Could not store the model in {folder}: {reason}.", "无法将模型保存到 {folder}：{reason}。"
)
UNSUPPORTED = Text(
    "{repo} has no GGUF file and cannot be converted (unsupported: {what}). Only SmolLM and "
    "Granite 3 models can; choose a repository of GGUF files.",
    "{repo} 没有 GGUF 文件，也无法转换（不支持：{what}）。只能转换 SmolLM 和 Granite 3 模型；"
    "请选择提供 GGUF 文件的仓库。",
)

NO_FILE = Text("There is no model file at {path}.", "{path} 处没有模型文件。")
CANNOT_LOAD = Text(
    "Could not load {path}. It is truncated, damaged, not a supported GGUF model, or too large "
    "for this computer's memory. If it is damaged, delete it and fetch it again.",
    "无法加载 {path}。文件不完整、已损坏、不是受支持的 GGUF 模型，或超出了本机内存。"
    "如果文件已损坏，请删除后重新获取。",
)
FAILED = Text("The embedded model failed: {reason}", "内置模型出错：{reason}")
TOO_LONG = Text(
    "The request does not fit the embedded model's context of {context} tokens. Shorten it, or "
    "choose another model with --model.",
    "请求超出了内置模型 {context} 个 token 的上下文。请缩短内容，或用 --model 选择其他模型。",
)
NO_IMAGES = Text(
    "The embedded model cannot read images. Choose one that can, with --model.",
    "内置模型无法读取图片，请用 --model 选择支持图片的模型。",
)
