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
    "With no access token, the proxy answers only as localhost.",
    "未设置访问令牌时，代理只接受 localhost。",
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
