"""Packing the skill."""

from think_different.locales import Text

BAD_FRONT_MATTER = Text(
    "SKILL.md: the front matter is not YAML: {cause}", "SKILL.md：头部不是合法的 YAML：{cause}"
)
MISSING_KEY = Text("SKILL.md: {key} is missing.", "SKILL.md：缺少 {key}。")
UNKNOWN_KEY = Text("SKILL.md: this variant does not allow {key}.", "SKILL.md：该版本不允许 {key}。")
UNQUOTED = Text(
    "SKILL.md, line {line}: a value must be in double quotes, with no ---.",
    "SKILL.md 第 {line} 行：值必须加双引号，且不能含 ---。",
)
WRONG_NAME = Text("SKILL.md: name must be the folder's.", "SKILL.md：name 必须与目录同名。")
TOO_LONG = Text(
    "SKILL.md: description is over {limit} characters.",
    "SKILL.md：description 超过 {limit} 个字符。",
)
NOT_A_PACK = Text("This is not a packed skill: {cause}", "这不是技能包：{cause}")
MISMATCH = Text("{name} does not match SHA256SUMS.", "{name} 与 SHA256SUMS 不符。")
VERIFIED = Text("{path}: {n} files match their SHA-256.", "{path}：{n} 个文件的 SHA-256 均已核对。")
