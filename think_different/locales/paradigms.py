"""The registry's messages. A paradigm's own titles and labels are in its module."""

from think_different.locales import Text

UNKNOWN = Text(
    "There is no paradigm {name!r}. Choose from: {names}.",
    "没有名为 {name!r} 的范式。可选：{names}。",
)
DID_YOU_MEAN = Text(
    "There is no paradigm {name!r}. Did you mean {meant}?",
    "没有名为 {name!r} 的范式。是想用 {meant} 吗？",
)
PLAIN_ANSWER = Text("A plain answer, to start from", "先给出的直接回答")
FIRST_VERSION = Text("A first version, reread", "初稿与复查")
WRITING = Text("Writing the answer", "撰写回答")
CHANGES = Text("What changed", "改动之处")
ANSWER = Text("Answer", "结论")
BROKEN_PLUGIN = Text(
    "Warning: the plugin {name} is ignored: {cause}", "警告：已忽略插件 {name}：{cause}"
)
PLUGIN_FAILED = Text("The plugin {name} failed: {cause}", "插件 {name} 出错：{cause}")
