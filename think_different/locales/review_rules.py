"""What each review rule says, and its usual remedy."""

from think_different.locales import Text

INDIRECT = Text("A change to another line brings it about.", "它由其他行的改动引起。")
LOWERED_REASONS = {
    "untraced": Text("No input is seen to reach it.", "未见有输入到达此处。"),
    "unconfirmed": Text(
        "Its brackets do not pair; no compiler confirmed it.", "括号不配对，但未经编译器确认。"
    ),
    "builder": Text("It is a query builder's fragment.", "这是查询构建器的片段。"),
    "optional": Text("It is done only on request.", "仅在调用方要求时才如此。"),
    "local": Text("It is for a local or example host.", "它用于本机或示例主机。"),
    "docstring": Text("It is in documentation.", "它位于文档注释中。"),
    "test": Text("It is in a test.", "它位于测试中。"),
    "fixture": Text("It is in a fixture.", "它位于测试数据中。"),
    "example": Text("It is in an example.", "它位于示例中。"),
    "build": Text("It is in a build script.", "它位于构建脚本中。"),
    "script": Text("It is in a project's script.", "它位于项目脚本中。"),
    "generated": Text("It is in generated code.", "它位于生成的代码中。"),
    "vendored": Text("It is in vendored code.", "它位于第三方代码中。"),
    "minified": Text("It is in minified code.", "它位于压缩后的代码中。"),
}
RULE_TITLES = {
    "syntax-error": Text("Syntax error", "语法错误"),
    "partly-read": Text("File partly read", "文件只读懂一部分"),
    "sql-injection": Text("SQL injection", "SQL 注入"),
    "shell-injection": Text("Shell injection", "Shell 注入"),
    "code-injection": Text("Text run as code", "文本被当作代码执行"),
    "html-injection": Text("Unescaped HTML", "未转义的 HTML"),
    "path-traversal": Text("Path chosen by a request", "路径由请求决定"),
    "unsafe-deserialisation": Text("Unsafe deserialisation", "不安全的反序列化"),
    "tls-unverified": Text("Certificate not checked", "未校验证书"),
    "secret": Text("Secret in the code", "代码中的机密"),
    "possible-secret": Text("String that may be a key", "疑似密钥的字符串"),
    "unbounded-recursion": Text("Recursion with no end", "无终止的递归"),
    "check-then-use": Text("Race between a check and a use", "检查与使用之间的竞态"),
    "weak-crypto": Text("Weak cryptography", "弱加密"),
    "weak-random": Text("Predictable secret", "可预测的机密"),
    "no-timeout": Text("Request with no timeout", "没有超时的请求"),
    "unsafe-setting": Text("Unsafe setting", "不安全的设置"),
    "pop-front": Text("Front of a list changed in a loop", "循环中改动列表头部"),
    "search-in-loop": Text("List searched in a loop", "循环中查找列表"),
    "concat-in-loop": Text("String grown in a loop", "循环中拼接字符串"),
    "copy-in-loop": Text("List copied in a loop", "循环中复制列表"),
    "confusable-names": Text("Confusable names", "易混淆的名称"),
    "deep-nesting": Text("Deep nesting", "嵌套过深"),
    "dense-line": Text("Dense line", "过于密集的行"),
    "complex-function": Text("Complex function", "复杂的函数"),
    "empty-wrapper": Text("Empty wrapper", "空壳包装"),
    "single-use-factory": Text("Factory with one use", "只用一次的工厂"),
    "single-use-interface": Text("Interface with one implementation", "只有一个实现的接口"),
    "reinvented-function": Text("Standard function rewritten", "重写的标准函数"),
}
# Each rule's message, then its remedy.
RULE_TEXTS = {
    "syntax-error": (
        Text(
            "The file does not parse, so other findings may be missing.",
            "文件无法解析，其他问题可能漏报。",
        ),
        Text("Fix the syntax.", "修正语法。"),
    ),
    "partly-read": (
        Text(
            "The file was partly read: our grammar cannot parse this line, which may be valid.",
            "文件只读懂了一部分：我们的语法无法解析这一行，它可能是合法的。",
        ),
        Text(
            "If the file compiles, read this part yourself; if not, fix it.",
            "若文件能编译，请人工检查这一段；否则请修正语法。",
        ),
    ),
    "sql-injection": (
        Text("A value is spliced into SQL.", "有值被直接拼入 SQL。"),
        Text("Pass values as bound parameters.", "用绑定参数传值。"),
    ),
    "shell-injection": (
        Text("A value reaches a shell through {subject}.", "有值经 {subject} 进入 shell。"),
        Text(
            "Run the program with a list of arguments, and no shell.",
            "以参数列表运行程序，不经过 shell。",
        ),
    ),
    "code-injection": (
        Text("{subject} runs text as code.", "{subject} 把文本当作代码执行。"),
        Text(
            "Parse it as data, or look the action up in a table.", "把它当作数据解析，或查表分派。"
        ),
    ),
    "html-injection": (
        Text(
            "A value reaches HTML unescaped through {subject}.",
            "有值未经转义就经 {subject} 进入 HTML。",
        ),
        Text("Set it as text, or use a template that escapes.", "按文本写入，或使用会转义的模板。"),
    ),
    "path-traversal": (
        Text("A request chooses the path that {subject} uses.", "{subject} 使用的路径由请求决定。"),
        Text(
            "Resolve the path, and refuse it outside its folder.",
            "先解析路径，拒绝目录之外的路径。",
        ),
    ),
    "unsafe-deserialisation": (
        Text(
            "{subject} can run code that is hidden in its data.",
            "{subject} 可能执行藏在数据里的代码。",
        ),
        Text("Use JSON, or a safe loader.", "改用 JSON 或安全的加载器。"),
    ),
    "tls-unverified": (
        Text("The other side's certificate or key is not checked.", "没有校验对方的证书或密钥。"),
        Text(
            "Keep the check, and trust your own authority if need be.",
            "保留校验，必要时信任自己的 CA。",
        ),
    ),
    "secret": (
        Text("A secret is written in the code ({subject}).", "代码中写有机密（{subject}）。"),
        Text(
            "Revoke it, and read the new one from the environment.",
            "吊销它，并从环境变量读取新值。",
        ),
    ),
    "possible-secret": (
        Text("A string looks like a key or a password.", "有字符串看起来像密钥或密码。"),
        Text(
            "If it is one, revoke it and read it from the environment.",
            "若确是密钥，请吊销并改从环境变量读取。",
        ),
    ),
    "unbounded-recursion": (
        Text("{subject} calls itself on every path.", "{subject} 在每条路径上都调用自身。"),
        Text("Add a base case, or use a loop.", "加上终止条件，或改用循环。"),
    ),
    "check-then-use": (
        Text(
            "The file can change between its check and {subject}.",
            "从检查到 {subject} 之间，文件可能已经改变。",
        ),
        Text("Do it in one step, and handle the error.", "一步完成，并处理错误。"),
    ),
    "weak-crypto": (
        Text("{subject} is too weak to protect anything.", "{subject} 强度不足，起不到保护作用。"),
        Text(
            "Use SHA-256, AES-GCM, TLS 1.2 or later, or a password hash.",
            "改用 SHA-256、AES-GCM、TLS 1.2 以上或口令哈希。",
        ),
    ),
    "weak-random": (
        Text(
            "{subject} comes from a generator that can be predicted.",
            "{subject} 来自可预测的随机数。",
        ),
        Text("Use the cryptographic generator.", "改用密码学安全的随机数。"),
    ),
    "no-timeout": (
        Text("{subject} can wait for ever.", "{subject} 可能永远等待。"),
        Text("Set a timeout.", "设置超时。"),
    ),
    "unsafe-setting": (
        Text(
            "{subject} is used in a way that is unsafe on a shared or public system.",
            "{subject} 的用法在共享或公开环境中不安全。",
        ),
        Text(
            "Turn debugging off, narrow permissions, and filter what is unpacked or parsed.",
            "关闭调试，收紧权限，并过滤解包或解析的内容。",
        ),
    ),
    "pop-front": (
        Text(
            "A loop changes the front of {subject}, which moves every other item.",
            "循环中改动 {subject} 的头部，其余元素都要移动。",
        ),
        Text("Use a double-ended queue, or an index.", "改用双端队列或下标。"),
    ),
    "search-in-loop": (
        Text(
            "A loop searches the list {subject} from its start each time.",
            "循环中每次都从头查找列表 {subject}。",
        ),
        Text("Build a set or a map before the loop.", "在循环前建好集合或映射。"),
    ),
    "concat-in-loop": (
        Text(
            "A loop grows the string {subject} piece by piece, which may copy it each time.",
            "循环中逐段拼接字符串 {subject}，每次都可能整体复制。",
        ),
        Text("Collect the pieces and join them, or use a builder.", "先收集再合并，或使用构建器。"),
    ),
    "copy-in-loop": (
        Text(
            "A loop copies all of {subject} to add to it.", "循环中为了追加而复制整个 {subject}。"
        ),
        Text("Append in place.", "原地追加。"),
    ),
    "confusable-names": (
        Text("These names are easily confused: {subject}.", "这些名称容易混淆：{subject}。"),
        Text("Name each for what sets it apart.", "按各自的区别命名。"),
    ),
    "deep-nesting": (
        Text("Control flow is nested {subject} deep.", "控制流嵌套达 {subject} 层。"),
        Text("Return early, or move the inner part to a function.", "提前返回，或把内层提成函数。"),
    ),
    "dense-line": (
        Text("One line makes {subject} decisions.", "一行里有 {subject} 处判断。"),
        Text("Split it, and name the parts.", "拆开并给各部分命名。"),
    ),
    "complex-function": (
        Text(
            "A function has a cognitive complexity of {subject}.", "函数的认知复杂度为 {subject}。"
        ),
        Text("Split it by what it does.", "按职责拆分。"),
    ),
    "empty-wrapper": (
        Text("{subject} only passes its arguments on.", "{subject} 只是原样转发参数。"),
        Text("Call the inner function directly.", "直接调用内层函数。"),
    ),
    "single-use-factory": (
        Text(
            "The factory {subject} makes one thing, for at most one caller.",
            "工厂 {subject} 只造一种对象，且至多一处调用。",
        ),
        Text("Call the constructor.", "直接调用构造函数。"),
    ),
    "single-use-interface": (
        Text(
            "The interface {subject} has one implementation in the files reviewed.",
            "在审查的文件中，接口 {subject} 只有一个实现。",
        ),
        Text(
            "Use the concrete type until there is a second.",
            "在出现第二个实现之前，直接用具体类型。",
        ),
    ),
    "reinvented-function": (
        Text("This rewrites the standard {subject}.", "这是在重写标准库的 {subject}。"),
        Text("Use the standard one.", "使用标准库的实现。"),
    ),
}
