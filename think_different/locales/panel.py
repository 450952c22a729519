"""A panel: the models that the blind steps are dealt to."""

from think_different.locales import Text

A_PANEL = Text(
    "two or more different models, such as claude-code,codex",
    "两个或更多不同的模型，例如 claude-code,codex",
)
STATUS = Text("Panel: {models}", "模型小组：{models}")
NO_BLIND_STEPS = Text(
    "There are no blind steps here to deal to a panel. Choose --think debate, hats, angles, got or "
    "cot.",
    "当前设置下没有可分给模型小组的独立步骤。请选择 --think debate、hats、angles、got 或 cot。",
)
ONLY_WHEN_DEEP = Text(
    "{paradigm} has no blind steps for a panel at this intensity. Add --intensity deep.",
    "{paradigm} 在当前强度下没有可分给模型小组的独立步骤。请加上 --intensity deep。",
)
NEEDS_PANEL = Text("The arm {arm} needs --panel.", "对照组 {arm} 需要 --panel。")
MEMBER_FAILED = Text(
    "{model} failed, and the panel goes on without it. {cause}",
    "{model} 失败，小组其余模型继续。{cause}",
)
UNUSED = Text(
    "No wave had two blind steps, so the panel took no part.",
    "没有哪一轮含有两个独立步骤，因此模型小组未参与。",
)
COMPARING = Text("Comparing the views", "比较各方观点")
DEALT = Text("the panel: {names}.", "模型小组：{names}。")
TOOK = Text("{model} took {steps}", "{model} 负责 {steps}")
TOOK_NONE = Text("No step went to {names}.", "{names} 未承担任何步骤。")
ONE_MODEL = Text(
    "One model took them all, so there is nothing to compare.", "全部由同一个模型完成，无从比较。"
)
AGREED = Text("✓ Agreed by {models}: {point}", "✓ {models} 一致认为：{point}")
SHARED_BUT_REJECTED = Text(
    "✗ Made by {models}, and rejected: {point}", "✗ {models} 均提出，但被否决：{point}"
)
DISAGREED = Text("≠ {models} disagreed: {point}", "≠ {models} 有分歧：{point}")
DISPUTED = Text("≠ Made by {models}, and disputed: {point}", "≠ {models} 提出，但有争议：{point}")
NOT_TESTED = Text("No step could test it, so it stands.", "未能验证，因此保留。")
TIED = Text(
    "The vote is tied, so the answer weighs all {samples} samples.",
    "票数持平，因此回答将权衡全部 {samples} 个样本。",
)
EMPTY_VIEW = Text("Its reply was empty.", "它的回复是空的。")
NOT_ADDED = Text(
    "This run had no panel, and one would change its steps. Use --seat, or start a new run.",
    "该运行原本没有模型小组，加入小组会改变其步骤。请使用 --seat，或重新运行。",
)
NOT_FOR_THIS_TURN = Text(
    "This turn has no blind steps, so the panel takes no part.",
    "本轮没有独立步骤，模型小组不参与。",
)
ONLY_KEPT = Text("✓ Only {models}, and kept: {point}", "✓ 仅 {models} 提出，予以保留：{point}")
ONLY_REJECTED = Text(
    "✗ Only {models}, and rejected: {point}", "✗ 仅 {models} 提出，予以否决：{point}"
)
UNATTRIBUTED = Text("? Its source is unclear: {point}", "? 来源不明：{point}")
NOT_COMPARED = Text(
    "The comparison could not be read, so every point stands.",
    "比较结果无法解析，所有观点均予保留。",
)
SELF_MATCHED = Text(
    "A model matched the points without knowing whose they were, and code counted the models.",
    "观点由模型在不知来源的情况下比对，模型归属由代码统计。",
)
RESULT_OF = Text("{result}: {models}", "{result}：{models}")
ALL_AGREED = Text("The models agreed: {names}.", "各模型一致：{names}。")
RESULTS_DIFFER = Text("The models disagreed: {names}.", "各模型有分歧：{names}。")
