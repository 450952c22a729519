"""The proxy."""

from think_different.locales import Text

READY = Text("Give your client this base URL: {url}", "请把客户端的 base URL 设为：{url}")
NEEDS_TOKEN = Text(
    "{host} is not loopback, so it needs an access token. Set THINK_DIFFERENT_ACCESS_TOKEN.",
    "{host} 不是回环地址，必须设置访问令牌。请设置 THINK_DIFFERENT_ACCESS_TOKEN。",
)
CANNOT_LISTEN = Text(
    "Cannot listen on {host}:{port}: {cause}.", "无法监听 {host}:{port}：{cause}。"
)
OTHER_ORIGIN = Text(
    "A web page may use this proxy only if `serve --allow-origin` names its origin.",
    "网页必须由 `serve --allow-origin` 指定其来源，才能使用此代理。",
)
OTHER_HOST = Text(
    "With no access token, the proxy answers only as localhost. For a container or another host, "
    "start it with --token TOKEN (and --host 0.0.0.0), and give that token as the API key.",
    "未设置访问令牌时，代理只接受 localhost。若从容器或其他主机访问，请用 --token 令牌"
    "（以及 --host 0.0.0.0）启动，并把该令牌用作 API key。",
)
WRONG_TOKEN = Text(
    "Give the proxy's access token as the API key.", "请把代理的访问令牌用作 API key。"
)
TOO_LARGE = Text("The request is past the limit of 32 MB.", "请求超过 32 MB 的上限。")
NOT_AN_OBJECT = Text(
    "The body must be a JSON object with messages.", "请求体必须是含 messages 的 JSON 对象。"
)
NEEDS_MESSAGES = Text(
    "messages must be a list of objects, with one from the user.",
    "messages 必须是对象列表，且含有用户消息。",
)
NO_FILES = Text("A request cannot name a file.", "请求不能指定文件。")
REFUSED = Text("The upstream answered {status}: {body}", "上游返回 {status}：{body}")
FAILED = Text("The call to the upstream failed: {cause}", "调用上游失败：{cause}")
BROKE_OFF = Text("The upstream's stream ended before its reply did.", "上游的流在回复完成前中断。")
BUSY = Text(
    "The proxy is serving all that its limit of open files allows. Try again shortly.",
    "代理已达到打开文件数上限所允许的并发量，请稍后重试。",
)
CANNOT_SERVE = Text("The proxy cannot serve {what}: {why}", "代理无法处理 {what}：{why}")
NO_COUNTERPART = Text(
    "its upstream speaks Chat Completions, which has no such thing.",
    "上游使用 Chat Completions，其中没有对应的功能。",
)
NOTHING_HELD = Text(
    "it stores nothing between requests. Send the whole conversation as input.",
    "它不在请求之间保存任何内容，请在 input 中发送完整对话。",
)
NO_SUCH_MODEL = Text("There is no model {name}.", "没有名为 {name} 的模型。")
NO_SUCH_ROUTE = Text(
    "The proxy has no {route}. It stores nothing, and serves POST /v1/chat/completions, "
    "/v1/responses, /v1/messages and /v1/embeddings, and GET /v1/models.",
    "代理没有 {route}。它不保存任何内容，只提供 POST /v1/chat/completions、/v1/responses、"
    "/v1/messages、/v1/embeddings 以及 GET /v1/models。",
)
NEEDS_UPSTREAM = Text(
    "Embeddings are passed on to a server, so they need --base-url.",
    "嵌入请求需要转发给服务器，因此需要 --base-url。",
)
BROKEN_ARGUMENTS = Text(
    "The upstream called {name} with arguments that are no JSON object.",
    "上游调用 {name} 时给出的参数不是 JSON 对象。",
)
ONE_CHOICE = Text("it gives one choice here.", "此处只能给出一个结果。")
ONLY_FUNCTIONS = Text("a provider's model is given only functions.", "只能向服务商的模型提供函数。")
NOT_BY_EMBEDDED = Text(
    "the embedded model takes text alone. Start it with another --model, or with --base-url.",
    "内置模型只接受文本。请用其他 --model 或 --base-url 启动代理。",
)
