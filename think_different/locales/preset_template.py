"""The YAML that `preset new` writes. The user edits it, so it is in their language."""

from think_different.locales import Text

FILE = Text(
    """\
# {purpose}
#
# Pattern: {pattern}. The line above is what `/think list` shows.
# After an edit, run `think-different preset check` on this file.

event_loop:
  starting_event: {start}  # the task arrives as this event
  completion_promise: {promise}  # publishing it ends the run
  max_iterations: {turns}  # a run that takes more turns stops as partial

hats:
{hats}""",
    """\
# {purpose}
#
# 模式：{pattern}。第一行会显示在 `/think list` 中。
# 修改后，请对本文件运行 `think-different preset check`。

event_loop:
  starting_event: {start}  # 任务以这个事件送达
  completion_promise: {promise}  # 发布它即结束运行
  max_iterations: {turns}  # 超过这个轮数就停止，记为未完成

hats:
{hats}""",
)
INSTRUCTIONS = Text(
    """\
You are the {name}, in a team with this purpose: {purpose}

## Steps
1. Read the task, the latest work of the others, and the event that reached you.
2. {job}
3. Check what you wrote against the task, and publish.

## Event format
{events}

## Don't
- Don't do another role's part.
- Don't invent facts: say what is unknown.
""",
    """\
你是{name}，所在团队的目标是：{purpose}

## 步骤
1. 阅读任务、其他角色的最新成果，以及你收到的事件。
2. {job}
3. 对照任务检查你写的内容，然后发布事件。

## 事件格式
{events}

## 禁止事项
- 不要替其他角色做事。
- 不要编造事实：不知道的就直说。
""",
)
EVENT = Text(
    'When {when}:\n<event topic="{topic}">{payload}</event>',
    '如果{when}：\n<event topic="{topic}">{payload}</event>',
)
PAYLOAD = Text("what the next hat needs to know", "下一顶帽子需要知道的内容")
LAST_PAYLOAD = Text(
    "the whole answer for the user, or nothing if it is already written out",
    "给用户的完整回答；若上文已经写出，则留空",
)
FOR_SILENCE = Text("for a reply with no event tag", "回复中没有事件标签时发布")

DONE = Text("the answer meets the task", "回答已满足任务要求")
ALL_BACK = Text("every part has come back and is sound", "各部分都已交回且没有问题")
HAS_A_PART = Text("{name} has a part to do", "有任务要交给{name}")
WRITTEN_OUT = Text("your part is written out", "你的部分已经写完")
FAULT_FOUND = Text(
    "you found a real fault; name it in the payload", "你发现了真正的问题（请在事件内容中指出）"
)
HOLDS = Text("it holds", "它经得起检验")
ANY_JOB = Text("Do the part of the {name}", "完成{name}分内的工作")

PIPELINE = (
    Text(
        "Analyst: Set out what is known, what is asked and what is missing",
        "分析员：列出已知什么、要求什么、还缺什么",
    ),
    Text("Planner: Turn the analysis into concrete steps", "规划员：把分析变成具体的步骤"),
    Text("Editor: Write the final answer for the user", "编辑：写出给用户的最终回答"),
)
CRITIC_ACTOR = (
    Text(
        "Author: Write the complete response, and fix what the critic names",
        "作者：写出完整的回答，并改正评审指出的问题",
    ),
    Text(
        "Critic: Find what would make the response wrong or unfit for its purpose",
        "评审：找出会让回答出错或不合用途的地方",
    ),
)
SUPERVISOR = (
    Text(
        "Supervisor: Split the task, assign each part and judge what comes back",
        "主管：拆分任务，分派各部分，并评判交回的结果",
    ),
    Text("Researcher: Gather the facts that the assignment needs", "研究员：收集任务所需的事实"),
    Text("Designer: Work out a solution to the assignment", "设计师：为分到的任务拟出方案"),
    Text(
        "Editor: Join the accepted parts into the final answer", "编辑：把通过的各部分汇成最终回答"
    ),
)
SCIENTIFIC = (
    Text("Observer: List the facts, apart from any explanation", "观察员：只列事实，不作解释"),
    Text("Theorist: Propose one explanation, and what it predicts", "理论家：提出一种解释及其预测"),
    Text("Tester: Hold the prediction against the facts", "检验员：用事实检验预测"),
    Text(
        "Reporter: State the conclusion, and how sure it is", "报告员：给出结论，并说明有多大把握"
    ),
)
