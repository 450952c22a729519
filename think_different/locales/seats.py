"""Named models, and the seats that give a step its own."""

from think_different.locales import Text

A_SEAT = Text("STEP=MODEL, such as judge=local", "步骤=模型，例如 judge=local")
NO_SUCH_STEP = Text(
    "{paradigm} has no step {step!r} to seat a model at. Its steps: {steps}.",
    "{paradigm} 没有 {step!r} 这一步，无法为它指定模型。它的步骤：{steps}。",
)
IN_NO_PARADIGM = Text(
    "No paradigm has a step {step!r}. `think-different list --json` gives their steps.",
    "没有哪种范式有 {step!r} 这一步。可用 `think-different list --json` 查看各范式的步骤。",
)
NO_PARADIGM = Text(
    "With thinking off there is no step {step!r}. Choose a paradigm with --think.",
    "思考已关闭，因此没有 {step!r} 这一步。请用 --think 选择范式。",
)
NEEDS_A_WORKFLOW = Text(
    "{flag} is for a workflow's steps, and --scaffold has none.",
    "{flag} 作用于工作流的步骤，而 --scaffold 没有步骤。",
)
SEATED = Text("Seats: {seats}", "席位：{seats}")
NOT_IN_PI = Text(
    "Pi has no model {name!r} that is ready to use. Write PROVIDER/ID, as in `pi --list-models`.",
    "Pi 中没有可用的模型 {name!r}。请按 `pi --list-models` 中的写法输入 PROVIDER/ID。",
)
NOT_BY_PROXY = Text(
    "Seats, a panel and steering are not available through the proxy.",
    "通过代理无法使用席位、模型小组和人工干预。",
)
NOT_MODELS = Text(
    'models must be an object, such as {"fast": {"model": "…"}}.',
    'models 必须是对象，例如 {"fast": {"model": "…"}}。',
)
BAD_MODEL = Text("models.{name}: {cause}", "models.{name}：{cause}")
NEEDS_MODEL = Text("it needs a model.", "缺少 model。")
NAME_IS_TAKEN = Text(
    "a name cannot be local or empty, or hold a colon.",
    "名称不能是 local、不能为空，也不能含冒号。",
)
NOT_A_VARIABLE = Text(
    "api_key_env takes the name of an environment variable, and never the key.",
    "api_key_env 应填环境变量的名称，而不是密钥本身。",
)
BAD_HEADERS = Text(
    "A header is a name with a value, as in X-Team: search, on one line of ASCII text.",
    "请求头应为名称加值，如 X-Team: search，且须是单行 ASCII 文本。",
)
HAS_ITS_SERVER = Text(
    "{name} has its own address and headers, so no others can be given with it.",
    "{name} 有自己的地址和请求头，不能再另行指定。",
)
SERVER_IS_GONE = Text(
    "This was asked on the server of {name}, which is no longer in your config. Give --model and "
    "--base-url.",
    "此前使用的是 {name} 的服务器，但配置中已没有它。请指定 --model 和 --base-url。",
)
