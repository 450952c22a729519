"""Choosing a model: the first run, and `setup`."""

from think_different.locales import Text

HAS_KEY = Text("hosted and paid; {variable} is set", "托管服务，按量计费；已设置 {variable}")
IN_OLLAMA = Text("in your Ollama", "在你的 Ollama 中")
EMBEDDED = {
    "local": Text(
        "embedded; small and English-only; downloads 3.4 GB", "内置；很小，只懂英文；需下载 3.4 GB"
    ),
    "local:granite": Text(
        "embedded; slower, and knows Chinese; downloads 5.1 GB", "内置；较慢，懂中文；需下载 5.1 GB"
    ),
    "local:smollm3": Text(
        "embedded; slower, and knows Chinese; downloads 6.2 GB", "内置；较慢，懂中文；需下载 6.2 GB"
    ),
}
FOUND = Text(
    "No model is chosen, so the small embedded one is used. These were found too. Give one's "
    "flags, or run think-different setup:",
    "尚未选择模型，因此使用内置的小模型。另外还找到了以下模型，可加上对应参数，"
    "或运行 think-different setup：",
)
WHICH = Text("Which model should answer?", "用哪个模型来回答？")
ASK = Text("A number, or a model's name", "输入序号或模型名")
ASK_ADDRESS = Text(
    "Its server's address, such as http://localhost:11434/v1",
    "它的服务地址，例如 http://localhost:11434/v1",
)
NO_CHOICE = Text(
    "No model was chosen. Run this in a terminal, or give --model.",
    "没有选择模型。请在终端中运行，或加上 --model。",
)
TESTING = Text("Making one test call to {model}…", "正在向 {model} 发送一次测试请求……")
NOT_SAVED = Text("Nothing was saved. {cause}", "未保存任何设置。{cause}")
NO_REPLY = Text("The model's reply was empty.", "模型的回复为空。")
SAVED = Text(
    "{model} is now your model, in {path}. think-different setup changes it.",
    "已将 {model} 设为默认模型，保存在 {path}。可用 think-different setup 更改。",
)
