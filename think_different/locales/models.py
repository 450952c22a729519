"""Choosing a model, and what can go wrong in calling one."""

from think_different.locales import Text

HOW_TO_NAME = Text(
    "Write --model PROVIDER:NAME (such as anthropic:claude-sonnet-4-6), --model local, "
    "--model claude-code, codex or pi, or add --base-url URL for a Chat Completions server.",
    "请写 --model 提供商:名称（如 anthropic:claude-sonnet-4-6）、--model local，"
    "或 --model claude-code、codex、pi；若使用 Chat Completions 服务器，请加上 --base-url URL。",
)
INCOMPLETE_NAME = Text(
    "'{name}' does not name both a provider and a model. {how}",
    "“{name}”没有同时给出提供商和模型。{how}",
)
UNKNOWN_PROVIDER = Text("Unknown provider '{provider}'. {how}", "未知的提供商“{provider}”。{how}")
BASE_URL_NEEDS_MODEL = Text(
    "--base-url needs --model: write the name that the server gives its model, "
    "such as --model llama3:8b.",
    "--base-url 需要搭配 --model：请写出该服务器上的模型名称，如 --model llama3:8b。",
)
MALFORMED_URL = Text(
    "--base-url is not an http or https URL. Write it like http://localhost:11434/v1.",
    "--base-url 不是有效的 http 或 https 地址。请写成 http://localhost:11434/v1 这样的形式。",
)
OBJECT_IS_GONE = Text(
    "{model} was a model object that a Python program passed in. Name a model with --model.",
    "{model} 是 Python 程序传入的模型对象。请用 --model 指定一个模型。",
)

MISSING_KEY = Text(
    "{model} needs a key. Set the {variable} environment variable.",
    "{model} 需要密钥。请设置环境变量 {variable}。",
)
MALFORMED_KEY = Text(
    "{variable} holds a character that no key has. Set it to the key alone.",
    "{variable} 含有密钥中不应出现的字符。请只填入密钥本身。",
)
MISSING_EXTRA = Text(
    '{model} needs a package that is not installed. Run: pip install "pydantic-ai-slim[{extra}]"',
    '{model} 需要的软件包尚未安装。请运行：pip install "pydantic-ai-slim[{extra}]"',
)
NOT_SET_UP = Text(
    "{model} could not be set up. Check the provider's settings.",
    "{model} 无法初始化。请检查该提供商的设置。",
)
BAD_PROXY = Text(
    "{model} cannot be reached through the proxy in {names}. Unset that, or for SOCKS run: "
    "pip install socksio",
    "无法通过 {names} 中的代理访问 {model}。请取消该设置；"
    "若是 SOCKS 代理，请运行：pip install socksio",
)
UNREACHABLE = Text(
    "Could not connect to {model}. Check the address, the network and that the server is running.",
    "无法连接到 {model}。请检查地址和网络，并确认服务器正在运行。",
)
DROPPED = Text(
    "{model} closed the connection before replying. Try again, or check the server's log.",
    "{model} 在回复之前断开了连接。请重试，或查看服务器日志。",
)
STALLED = Text(
    "{model} timed out without replying. Try again, raise --timeout, or choose a faster model.",
    "{model} 超时未回复。请重试、调大 --timeout，或改用更快的模型。",
)
DENIED = Text(
    "{model} denied access (HTTP {status}). Set {variable} to a key that may use this model.",
    "{model} 拒绝访问（HTTP {status}）。请将 {variable} 设为有权使用该模型的密钥。",
)
PROVIDER_CREDENTIAL = Text("the provider's credential", "该提供商的凭据")
NO_SUCH_MODEL = Text(
    "{model} was not found (HTTP 404). Check the name given to --model.",
    "找不到 {model}（HTTP 404）。请检查 --model 的名称。",
)
NO_SUCH_MODEL_OR_PATH = Text(
    "{model} was not found (HTTP 404). Check --model, and --base-url, which usually ends in /v1.",
    "找不到 {model}（HTTP 404）。请检查 --model 和 --base-url，后者通常以 /v1 结尾。",
)
RATE_LIMITED = Text(
    "{model} is limiting requests (HTTP 429). Try again later.",
    "{model} 正在限流（HTTP 429）。请稍后重试。",
)
RATE_LIMITED_FOR = Text(
    "{model} is limiting requests (HTTP 429). Try again in {seconds:.0f} s.",
    "{model} 正在限流（HTTP 429）。请在 {seconds:.0f} 秒后重试。",
)
OUT_OF_CREDIT = Text(
    "The account for {model} has no quota left. Check its plan and billing.",
    "{model} 的账户额度已用完。请检查套餐和账单。",
)
SERVER_FAILED = Text(
    "{model} failed with a server error (HTTP {status}). Try again later.",
    "{model} 出现服务器错误（HTTP {status}）。请稍后重试。",
)
FAILED_IN_STREAM = Text(
    "{model} reported an error before or in the middle of its reply. Try again.",
    "{model} 在回复之前或中途报告了错误。请重试。",
)
REJECTED = Text(
    "{model} rejected the request (HTTP {status}). Check that it is a chat model, or try another.",
    "{model} 拒绝了请求（HTTP {status}）。请确认它是对话模型，或改用其他模型。",
)
IMAGE_REFUSED = Text(
    "{model} refused an image (HTTP {status}). It may read none, or only smaller ones.",
    "{model} 拒绝了图片（HTTP {status}）。它可能不支持图片，或只接受更小的图片。",
)
NO_IMAGES = Text(
    "{model} cannot read images. Choose a model that can, with --model.",
    "{model} 无法读取图片，请用 --model 选择支持图片的模型。",
)
NOT_A_CHAT_STREAM = Text(
    "{model} did not answer with a Chat Completions stream. "
    "Check --base-url, which usually ends in /v1.",
    "{model} 返回的不是 Chat Completions 流。请检查 --base-url，它通常以 /v1 结尾。",
)
UNREADABLE = Text(
    "The call to {model} gave no readable reply. Check the provider's address and settings.",
    "调用 {model} 没有得到可读的回复。请检查该提供商的地址和设置。",
)
CONTEXT_OVERFLOW = Text(
    "The request is longer than the context of {model}. "
    "Shorten the input, start a new chat, or choose a model with a larger context.",
    "请求超出了 {model} 的上下文长度。请缩短输入、开始新的对话，或改用上下文更长的模型。",
)
MODEL_AT = Text("{name} at {url}", "{name}（{url}）")
WITH_DETAIL = Text("{message} Detail: {detail}", "{message}详情：{detail}")
EFFORT_REFUSED = Text(
    "{model} refused the effort setting, and is called without it.",
    "{model} 不接受推理强度设置，将不带该设置调用。",
)
RETRYING = Text(
    "{model} is busy or failing. Trying again in {seconds:.1f} s.",
    "{model} 繁忙或出错，{seconds:.1f} 秒后重试。",
)
NO_TOOLS = Text(
    "{model} cannot call tools, and a workspace needs them. Choose another model, or attach the "
    "files with --file.",
    "{model} 无法调用工具，而工作区需要工具。请改用其他模型，或用 --file 附加文件。",
)
