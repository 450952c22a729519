"""The person's own agents as models."""

from think_different.locales import Text

USES_ALLOWANCE = Text(
    "Steps run in your {agent}, and use its allowance.",
    "各步骤在你的 {agent} 中运行，会消耗它的额度。",
)
BILLS_A_KEY = Text(
    "Steps run in your {agent}. {key} is set, so it bills that key, and not your plan.",
    "各步骤在你的 {agent} 中运行。已设置 {key}，因此费用计入该密钥，而不是你的订阅。",
)
NO_CAP = Text(
    "{agent} has no cap on a reply, so --max-output does not apply to it.",
    "{agent} 无法限制回复长度，--max-output 对它无效。",
)
NOT_INSTALLED = Text(
    "{agent} is not installed: `{program}` is not on your PATH. "
    "To install it: npm install -g {package}",
    "未安装 {agent}：PATH 中没有 `{program}`。安装方法：npm install -g {package}",
)
TOO_OLD = Text(
    "{agent} at {path} is version {version}, and a step can be isolated only in {oldest} or newer. "
    "To update it: npm install -g {package}@latest",
    "{path} 处的 {agent} 版本为 {version}，而隔离步骤需要 {oldest} 或更新版本。"
    "更新方法：npm install -g {package}@latest",
)
LOGGED_OUT = Text(
    "{agent} is not logged in, or its login was refused. To log in, run: {login}.",
    "{agent} 未登录，或登录被拒绝。登录方法：{login}。",
)
KEY_REFUSED = Text(
    "{agent} used {key}, which was refused. Fix it, or unset it and log in with: {login}.",
    "{agent} 使用的 {key} 被拒绝。请更正它，或取消该变量后登录：{login}。",
)
OUT_OF_ALLOWANCE = Text(
    "{agent} is out of allowance, or over its rate limit. Wait, or go on with another model.",
    "{agent} 的额度已用完，或请求过于频繁。请稍候，或换一个模型继续。",
)
ASTRAY = Text(
    "{agent} kept calling tools that it does not have here, and was stopped.",
    "{agent} 反复调用此处不存在的工具，已将其停止。",
)
MEANT = Text(
    "There is no model {name!r}. Did you mean {agent}?",
    "没有名为 {name!r} 的模型。你是指 {agent} 吗？",
)
FAILED = Text("{agent} ended without a reply.", "{agent} 未给出回复就结束了。")
SILENT = Text(
    "{agent} said nothing for {seconds:g} seconds, and was stopped. --timeout allows it longer.",
    "{agent} 已有 {seconds:g} 秒没有任何输出，已将其停止。可用 --timeout 延长等待时间。",
)
CANNOT_START = Text("{agent} could not be started: {cause}.", "无法启动 {agent}：{cause}。")
BAD_NAME = Text(
    "{name!r} names no model. Write {agent}, or {agent}:MODEL.",
    "{name!r} 没有指明模型。请写成 {agent} 或 {agent}:模型。",
)
INSIDE_A_STEP = Text(
    "This is running inside a step of think-different, which may start no agent.",
    "当前正在 think-different 的某个步骤内运行，不能再启动智能体。",
)
BAD_CONFIG = Text(
    "Codex's config cannot be read, so its provider is unknown. Fix {path}.",
    "无法读取 Codex 的配置，因此不知道它使用哪个服务商。请修复 {path}。",
)
KEY_IN_CONFIG = Text(
    "Codex's {key} in {path} may hold a login. A step runs without that file, and we pass on no "
    "login. Put the secret in a variable, and name it with env_key or env_http_headers.",
    "{path} 中 Codex 的 {key} 可能含有凭据。步骤运行时不加载该文件，我们也不会转交任何凭据。"
    "请把该值放进环境变量，并用 env_key 或 env_http_headers 指定。",
)
NOT_SERVED = Text(
    "`serve` cannot answer with {model}: an agent's login is for its owner alone. Give --model or "
    "--base-url for an API.",
    "`serve` 不能使用 {model}：智能体的登录仅供本人使用。请用 --model 或 --base-url 指定 API。",
)
ON_PATH = Text(
    "your own agent; uses its allowance, or its key", "你自己的智能体；消耗它的额度或密钥"
)
