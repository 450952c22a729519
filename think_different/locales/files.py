"""The files that a person attaches."""

from think_different.locales import Text

NO_SUCH_FILE = Text(
    "{word} names no file here, so it stays text.", "{word} 在这里没有对应的文件，按普通文本处理。"
)
NOT_TEXT = Text(
    "{path} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image.",
    "{path} 既不是 UTF-8 文本，也不是 PNG、JPEG、GIF 或 WebP 图片。",
)
TOO_MUCH_TEXT = Text(
    "{path} takes the task and its text files over the limit of 2 MB.",
    "加上 {path} 之后，任务和文本文件超过了 2 MB 的上限。",
)
TOO_MANY_IMAGES = Text(
    "{path} takes the images over the limit of 20 MB.",
    "加上 {path} 之后，图片超过了 20 MB 的上限。",
)
NOTHING_IN = Text("{path} holds no text file to attach.", "{path} 中没有可以附加的文本文件。")
SECRETS_LEFT_OUT = Text(
    "Left out of {path}, as they may hold secrets: {names}.",
    "{path} 中的这些文件可能含有密钥，已略去：{names}。",
)
OTHERS_LEFT_OUT = Text(
    "Left out of {path}, as they are not readable text: {names}.",
    "{path} 中的这些文件不是可读的文本，已略去：{names}。",
)
MORE = Text("and {n} more", "以及另外 {n} 个")
A_PATH = Text("a path", "一个路径")
