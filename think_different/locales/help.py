"""`--help` in Chinese, by the first line of the English."""

CHINESE = {
    "Think": "思考",
    "Review code": "审查代码",
    "Look back": "回看",
    "Set up": "设置",
    "Use in another agent": "在其他智能体中使用",
    "Usage: ": "用法：",
    "Options": "选项",
    "Commands": "命令",
    "Show this message and exit.": "显示帮助并退出。",
    "Switch how a chat agent thinks.": (
        "切换聊天智能体的思考方式。\n\n"
        "\b\n"
        '提问：think-different --think hats "要不要改用微服务？"\n'
        "聊天：think-different\n"
        "模型：think-different setup"
    ),
    "Answer without a chat. Each TEXT is a line of chat; piped input joins the last.": (
        "不进入聊天，直接回答。每个 TEXT 是一行输入；管道输入接在最后一行之后。"
    ),
    "Carry on this project's latest chat, or the one whose id follows.": (
        "继续这个项目最近的对话，或其后 id 所指的对话。"
    ),
    "The paradigm: see `list`.": "思考范式，见 `list`。",
    "How much thinking.": "思考的强度。",
    "Think in several calls, with code deciding between them.": (
        "以多次调用的工作流思考，由代码把关。"
    ),
    "Think in one call, which is told the method.": "按约定格式，在一次回复中思考。",
    "The score out of 10 that an option needs (6).": "选项需要达到的分数，满分 10（6）。",
    "Where the structure is shown.": "结构显示在哪里。",
    "The language of the interface.": "界面语言。",
    "Files, folders or a glob, for every step to see.": "让每一步都能看到的文件、文件夹或通配符。",
    "A shell command that judges each answer or change. Exit 0 passes.": (
        "评判每个回答或改动的 shell 命令，退出码 0 为通过。"
    ),
    "Seconds that one check may take (60).": "每次检查的时限，单位秒（60）。",
    "Pass this variable to the check.": "把这个环境变量传给检查。",
    "Run the check with your own rights.": "以你自己的权限运行检查。",
    "The most answers to check (3).": "最多检查多少个回答（3）。",
    "Wait for you at each gate of a workflow.": "在工作流的每个闸门处等待你。",
    "provider:name, claude-code, codex, pi, local, or a server's name.": (
        "服务商:名称、claude-code、codex、pi、local，或服务器上的模型名。"
    ),
    "Share a workflow's independent steps among these models.": (
        "把工作流中相互独立的步骤分给这些模型。"
    ),
    "Let steps run commands, in a sandbox and in a copy.": "允许各步骤在沙箱中对副本运行命令。",
    "Let steps change a copy of the workspace, and give its diff.": (
        "允许各步骤修改工作区的副本，并给出差异。"
    ),
    "Put the change into your folder, if the run is complete.": (
        "运行完成后，把改动写入你的文件夹。"
    ),
    "Put a run's change into your folder: all of it, or none.": (
        "把一次运行的改动写入你的文件夹：要么全部写入，要么不写。"
    ),
    "The folder, if it is not the run's own.": "要写入的文件夹（如果不是该运行原来的那个）。",
    "The agent that takes the steps: claude, codex or pi.": (
        "执行各步骤的智能体：claude、codex 或 pi。"
    ),
    "A Chat Completions server.": "一个 Chat Completions 服务。",
    "Give a workflow's step its own model.": "为工作流的某一步指定模型。",
    "The model sends </think> with no <think>.": "模型只输出 </think>，而没有 <think>。",
    "Another tag that holds reasoning.": "另一种包含推理内容的标签。",
    "A header for the model's server.": "发给模型服务器的请求头。",
    "Seconds of silence after which a call fails (300).": "调用无响应多少秒后视为失败（300）。",
    "A system prompt.": "系统提示词。",
    "How hard a reasoning model thinks.": "推理模型的推理力度。",
    "Cap each call's reply at this many tokens.": "每次调用回复的 token 上限。",
    "Stop a run after this many calls to a model or a tool (100; 400 with commands).": (
        "模型和工具的调用达到这个次数后停止（100）。"
    ),
    "The model's context in tokens, if it does not say.": "模型未提供时，指定其上下文长度。",
    "A folder that steps may list, search and read.": "允许各步骤列出、搜索和读取的文件夹。",
    "Stop a run after this many tokens.": "token 达到这个数量后停止。",
    "Stop a run after this long.": "运行达到这个秒数后停止。",
    "The most calls at once (6).": "最多同时进行的调用数（6）。",
    "json is the same as --json.": "json 等同于 --json。",
    "Show the version and exit.": "显示版本并退出。",
    "Show the paradigms, and what each suits.": "列出各范式及其适用场景。",
    "Print JSON.": "输出 JSON。",
    "Show each setting and where it came from, or change one.": (
        "查看各项配置及其来源，或修改配置。"
    ),
    "Save a setting in your own config file. KEY may be a part, as in seats.judge.": (
        "把一项配置保存到个人配置文件。KEY 可以是子项，如 seats.judge。"
    ),
    "Take a setting out of your own config file.": "从个人配置文件中删除一项配置。",
    "Pick a model, make one test call, and save the choice.": "选择模型，测试一次，并保存选择。",
    "List, search, show, export or delete chats.": "列出、搜索、查看、导出或删除对话。",
    "How many to list (20).": "列出多少条（20）。",
    "List those that hold all the words, in any letter case.": (
        "列出包含所有关键词的记录，不区分大小写。"
    ),
    "Print a chat's questions and answers.": "显示对话中的问题与回答。",
    "Write a chat as Markdown, to a new FILE or else to standard output.": (
        "把对话导出为 Markdown，写入新文件 FILE 或标准输出。"
    ),
    "Delete chats, with their runs.": "删除对话及其运行记录。",
    "List, search, show, resume, fork, apply or prune runs.": (
        "列出、搜索、查看、继续、分叉、应用或清理运行。"
    ),
    "Delete old runs. Their chats keep the answers.": "删除旧的运行记录。对话中的回答仍会保留。",
    "Only those older than this.": "只删除早于这个天数的。",
    "Spare the latest N.": "保留最近的 N 条。",
    "Only say how many.": "只显示数量。",
    "Show a run's steps, gates and answer.": "显示一次运行的步骤、闸门与回答。",
    "Write a page.": "写出一个网页。",
    "Finish a run, repeating none of its finished calls. Give its --check again.": (
        "完成一次运行，不重复已完成的调用。需重新给出它的 --check。"
    ),
    "Keep an option that was pruned.": "保留一个被剪除的选项。",
    "Drop one that was kept.": "去掉一个被保留的选项。",
    "Add an option of your own.": "新增你自己的选项。",
    "A fact for later steps.": "给后续步骤的一条事实。",
    'Ask "what if?" in a new run, which pays only for the steps after the change.': (
        "在新的运行中追问“如果换一条路呢”，只为改动之后的步骤付费。"
    ),
    "The first step to take again.": "从哪一步开始重做。",
    "Run a workflow on your own model, one reply at a time.": (
        "用你自己的模型运行工作流，每次一个回复。\n\n"
        '每个命令都输出 {"run", "calls": [{"id", "prompt"}], "result"}。'
    ),
    "Begin a run, and print its first calls. It is always a workflow, even with --scaffold.": (
        "开始一次运行，并输出最初的调用。即使加了 --scaffold，也总是工作流。"
    ),
    "The task; - is standard input.": "任务；- 表示标准输入。",
    "Give the reply to one call, and print what is next.": "提交一次调用的回复，并输出下一步。",
    "The reply; - is standard input.": "回复；- 表示标准输入。",
    "Print the calls that are waiting, or the result.": "输出等待中的调用，或最终结果。",
    "Weigh a decision from six sides, and see where they disagree.": "六顶帽子，摆明分歧所在。",
    "Let a model hold the meeting, or carry one on, and build its files.": (
        "让模型召开或继续会议，并生成文件。"
    ),
    "The decision.": "要做的决定。",
    "The council's folder, or a run's id.": "会议的文件夹，或一次运行的编号。",
    "A new fact.": "一条新的事实。",
    "An option to score against your criteria.": "要按你的标准打分的选项。",
    "Several, with commas between.": "多个，用逗号分隔。",
    "What matters to you, and how much (1).": "你看重什么，以及权重（1）。",
    "Start a meeting whose hats you will play.": "开始一场由你扮演各顶帽子的会议。",
    "Add a new fact. The council sits again, and shows what changed and why.": (
        "补充新的事实。会议重新召开，并说明哪些变了、为什么。"
    ),
    "A file to read; - is standard input.": "要读取的文件；- 表示标准输入。",
    "Record it, and call no model now.": "只记录，暂不调用模型。",
    "Set options against your criteria, or change a weight, and show the table.": (
        "按你的标准比较各选项，或修改权重，并显示表格。"
    ),
    "Remove an option or a criterion.": "删除一个选项或标准。",
    "Print what the new facts changed, and why.": "显示新的事实改变了什么，以及原因。",
    "Check and keep one hat's contribution, given as JSON.": "检查并保存一顶帽子的发言（JSON）。",
    "white, red, black, yellow, green or blue.": "white、red、black、yellow、green 或 blue。",
    "1 regular, 2 the clash, 3+ follow-ups.": "1 为常规，2 为交锋，3 及以上为追问。",
    "Question a hat afterwards, or with no --hat put white's questions to the person.": (
        "事后追问某顶帽子；不加 --hat 则向当事人提出白帽的问题。"
    ),
    "What to ask.": "要问的内容。",
    "Give the person's answers, after which white goes again.": (
        "提交当事人的回答，之后白帽重新发言。"
    ),
    "Go on, and leave the questions open.": "继续进行，问题保持未决。",
    "Say where the meeting stands, and what is next.": "说明会议的进度和下一步。",
    "Write brief.md, council.json, six-grid.md and six-grid.html.": (
        "写出 brief.md、council.json、six-grid.md 和 six-grid.html。"
    ),
    "Print the brief so far, or what one hat or round said.": (
        "显示目前的简报，或某顶帽子、某一轮的发言。"
    ),
    "Print what the next hats are asked, instead.": "改为显示接下来各帽的提示词。",
    "An earlier sitting.": "较早的一次会议。",
    "Write, check and run paradigms of your own, in YAML.": "你自己的范式，格式为 Ralph 帽子集。",
    "Run a hat collection on a task, as `ralph run` does.": (
        "像 `ralph run` 一样，对任务运行一个帽子集。"
    ),
    "A file or a name (ralph.yml).": "文件或名称（ralph.yml）。",
    "Hats to lay over the config.": "叠加在配置之上的帽子。",
    "The task.": "任务。",
    "The task, in a file (PROMPT.md).": "写有任务的文件（PROMPT.md）。",
    "The most turns.": "最多进行多少轮。",
    "The event that ends the run.": "结束运行的事件。",
    "Show what would run, and call no model.": "显示将要运行的内容，不调用模型。",
    "Give the file, line and remedy of each problem. Exits with 1 on an error.": (
        "给出每个问题所在的文件、行号和解决办法。有错误时退出码为 1。"
    ),
    "Draw the event flow of a file or a named preset, with no model call.": (
        "画出文件或预设的事件流程，不调用模型。"
    ),
    "The same as --format mermaid.": "等同于 --format mermaid。",
    "Make a preset in a short conversation. With NAME, --purpose and --pattern it asks nothing.": (
        "通过简短的问答创建预设。给出 NAME、--purpose 和 --pattern 则不再提问。"
    ),
    "What it is for, in a sentence.": "用一句话说明用途。",
    "'Name: what it does', once a role, in order.": "“名称: 职责”，每个角色一次，按顺序给出。",
    "A topic, once a hand-off, in order.": "事件主题，每次交接一个，按顺序给出。",
    "What completes the work.": "怎样才算完成。",
    "The event that ends a run.": "结束运行的事件。",
    "Write to presets/minimal/.": "写入 presets/minimal/。",
    "Write to your config folder, not to the repository.": "写入你的配置文件夹，而不是仓库。",
    "Replace a file of that name.": "覆盖同名文件。",
    "Pack the skill as a zip that carries the wheel, or verify one.": (
        "把技能连同 wheel 打包为 zip，或校验已有的包。"
    ),
    "Lint the front matter, write a versioned zip, and verify it.": (
        "检查 front matter，写出带版本号的 zip，并校验。"
    ),
    "A folder, or a .zip.": "文件夹或 .zip 文件。",
    "Check each file in a zip against its SHA-256.": "按 SHA-256 校验 zip 中的每个文件。",
    "Give /think to any chat client, as a proxy.": (
        "作为 --base-url 或 --model 前面的代理，让任何聊天客户端都能用 /think。"
    ),
    "Any but loopback needs an access token.": "非回环地址需要访问令牌。",
    "8787; 0 takes a free one.": "默认 8787；0 表示任选空闲端口。",
    "The access token that clients must give as their API key.": (
        "客户端必须作为 API 密钥提供的访问令牌。"
    ),
    "Let a web app in.": "允许某个网页应用访问。",
    "Measure paradigms and models on your own tasks, and get a recommendation.": (
        "在你自己的任务上测量范式和模型，并给出推荐。\n\n"
        "FILE 可以是 CSV、TSV、JSON 或 JSON lines，每题含任务和答案。 "
        "使用 --judge 或 --grade 时无需答案。 "
        "预算参数作用于整次评测。"
    ),
    "A shell command that scores an answer. 0 is right.": (
        "为回答评分的 shell 命令，退出码 0 为正确。"
    ),
    "The column of the task.": "任务所在的列。",
    "The column of the answer.": "答案所在的列。",
    "The column of the rubric.": "评分标准所在的列。",
    "The column of the id.": "编号所在的列。",
    "A column to show before the task. Repeatable.": "在任务之前发给模型的列，可重复。",
    "The column of the options, or repeated, one for each.": "选项所在的列，重复则每列一项。",
    "How an answer names its option.": "答案以何种方式指明选项。",
    "How the file writes decimals.": "文件中小数点的写法。",
    "Only the first N items.": "只用前 N 题。",
    "Match each paradigm's calls with a plain vote.": "用调用次数相同的普通投票作对照。",
    "Ask again, and reuse no stored reply.": "重新请求，不沿用已保存的回复。",
    "Always on.": "始终开启。",
    "The paradigms. Each may have modifiers, as in cot+deep, tot+scaffold or off+check.": (
        "各范式，可带修饰，如 cot+deep、tot+scaffold 或 off+check。"
    ),
    "One, or several.": "一个或多个模型。",
    "Judge answers in pairs, blind, both ways.": "两两盲评回答，正反顺序各一次。",
    "Put one question to several paradigms or models.": (
        "把一个问题交给多种范式或多个模型。\n\nTASK 为 - 时读取标准输入。"
    ),
    "Scan code for security faults and complexity, with no model.": (
        "基于测量的六帽代码审查。除非用 --model 指定，否则不调用模型。"
    ),
    "Judge only the lines changed since REF (HEAD), or in a range.": (
        "只评判自 REF（HEAD）以来或某个范围内改动的行。"
    ),
    "Exit with 1 on critical, high, medium, low, bloat, complexity, races or a rule.": (
        "遇到 critical、high、medium、low、bloat、complexity、races 或某条规则时退出码为 1。"
    ),
    "Judge only the staged lines.": "只评判已暂存的行。",
    "Judge a unified diff, from a file or standard input.": (
        "评判来自文件或标准输入的 unified diff。"
    ),
    "A TOML file of review settings.": "审查设置的 TOML 文件。",
    "Leave out the findings that this file accepts.": "略去此文件已接受的问题。",
    "Show the accepted findings too.": "已接受的问题也显示。",
    "Show every finding and measurement, not one screen.": "显示全部问题和度量，而不只是一屏。",
    "Accept today's findings, so that only new ones count.": "接受现有问题，此后只计新问题。",
    "Use only these rules.": "只使用这些规则。",
    "Turn a rule off.": "关闭一条规则。",
    "Rate a rule yourself.": "自定一条规则的级别。",
    "The highest cognitive complexity that passes (25).": "可通过的最高认知复杂度（25）。",
    "Also write SARIF here.": "同时把 SARIF 写到这里。",
    "A Cobertura or LCOV report.": "Cobertura 或 LCOV 覆盖率报告。",
    "White, black and yellow only.": "只用白、黑、黄三顶帽子。",
    "What the code is for, for a model.": "这段代码的用途，供模型参考。",
    "The highest bloat score that passes (25).": "能通过的最高臃肿分数（25）。",
    "As a line of .gitignore.": "写法同 .gitignore 中的一行。",
    "Print the first calls, for `step reply`.": "输出最初的调用，供 `step reply` 使用。",
    "Find over-engineering.": ("查找过度设计。文件的臃肿分数超过门槛时退出码为 1。"),
    "Have a design proposal defended, attacked and judged.": (
        "由蓝帽主持，让绿帽与黑帽就一个提案辩论。"
    ),
    "Serve the think tools over MCP, on standard input and output.": (
        "通过标准输入输出，以 MCP 提供 think 工具。\n\n"
        "各步骤由客户端的模型完成，除非用 --model 指定在这里完成。"
    ),
    "Add the six-hats review tools.": "加入六帽代码审查工具。",
    "Print the think tools' definitions.": ("输出 think 工具的定义，供函数调用使用。"),
    "Whose format (openai).": "采用哪家的格式（openai）。",
    "A file to write.": "要写入的文件。",
    "Add the tools, the skill and the hats' subagents to an agent.": (
        "为智能体安装工具、技能和各顶帽子的子智能体。"
    ),
    "This repository, or every one (global).": "仅本仓库，或所有仓库（global）。",
    "Say what would change, and write nothing.": "只说明会改动什么，不写入。",
    "Install the review tools, as six-hats' command does.": "安装审查工具，用法同 six-hats。",
    "The same as `install --toolset review`.": "等同于 `install --toolset review`。",
    "This repository (project), or every one.": "仅此仓库（project），或所有仓库。",
    "Undo it.": "卸载。",
    "Check a real model, in real sessions and a scratch home.": (
        "在真实会话和临时主目录中检验真实模型。\n\n"
        "CHECK 可以是范式、`contracts`、`tool`、`options`，或单个选项，如 `startup:config`。"
    ),
    "Where to run.": "在哪里运行。",
    "A folder for the transcripts.": "保存对话记录的文件夹。",
}
