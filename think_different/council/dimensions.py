"""Finds which aspects of a decision, such as cost or law, a council has not discussed."""

import re

from think_different.council.meeting import Meeting, normalise
from think_different.locales import council as words

_NUMBER = r"(?:\d[\d,.]*|一|两|二|三|四|五|六|七|八|九|十|半|几)"
# The keywords that show a dimension was discussed. An English one matches the start of a word.
_KEYWORDS = {
    "cost": (
        r"cost|price|pricing|pricey|budget|expens|cheap|afford|money|salar|pay(?:s|ing|ment|roll|"
        r"check|back|out)?\b|paid|fees?\b|revenue|cash|financ|income|savings|wages?\b|bonus|"
        r"compensation|earn(?:s|ing|ings)?\b|spend|bills?\b|billing|invoic|rent\b|mortgage|loan|"
        r"debt|profit|margins?\b|funding|funds\b|runway|invest(?!igat)|subscription|discount|"
        r"dollar|euros?\b|yuan|capex|opex|roi\b|outlay|break[- ]even|bankrupt|out of pocket|"
        r"take-home|[$€£¥] ?\d|\d ?(?:k\b|usd|eur|gbp|rmb)|"
        r"成本|预算|费|价格|钱|薪|工资|收入|资金|现金|便宜|昂贵|太贵|更贵|开销|开支|支出|利润|"
        rf"亏损|房租|房贷|贷款|奖金|报价|涨价|降价|账单|营收|融资|积蓄|存款|划算|{_NUMBER}[万千]?元"
    ),
    "time": (
        r"time\b|timing|timeline|timetable|deadline|schedul|delay|urgen|overdue|postpon|"
        r"(?:minute|hour|day|week|weekend|fortnight|month|quarter|year|decade)s?\b|too (?:late|"
        r"soon|early)|sooner|how long|takes? (?:long|ages|forever)|due date|launch date|slip|"
        r"overnight|sprints?\b|q[1-4]\b|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|"
        r"february|april|june|july|august|september|october|november|december|"
        r"(?:by|in|until|before) (?:march|may|spring|summer|autumn|winter|christmas)|"
        r"时间|期限|截止|进度|工期|延期|时机|周期|个月|小时|来不及|来得及|拖延|推迟|耗时|排期|"
        rf"季度|年底|月底|明年|尽快|紧迫|{_NUMBER} ?[年周天]"
    ),
    "people": (
        r"people|team|staff|employee|colleague|famil(?:y|ies)|partner|customer|users?\b|manager|"
        r"hir(?:e|ing)|morale|engineer|stakeholder|co-?worker|worker|workforce|personnel|boss|"
        r"client|developer|founder|headcount|recruit|lay-?off|attrition|wife|husband|spouse|"
        r"kids?\b|child|sons?\b|daughter|parent|mother|father|friend|relatives|neighbo|"
        r"communit|patients|student|teacher|tenant|resident|mentor|"
        r"团队|员工|同事|家人|家庭|客户|用户|人员|人手|士气|伴侣|孩子|父母|妻子|丈夫|老婆|老公|"
        r"爱人|配偶|女儿|儿子|朋友|老板|领导|下属|工程师|顾客|招聘|裁员|人才|家里"
    ),
    "law": (
        r"law(?:s|ful|suit|yer)?|unlawful|(?:il)?legal|regulat|complian|contract|licen[cs]|"
        r"liab|gdpr|hipaa|non-?compete|tax(?!i|onom)|visa|su(?:e|ed|es|ing)\b|court|litigat|"
        r"attorney|solicitor|statut|legislat|clause|nda\b|patent|copyright|trademark|"
        r"intellectual property|infring|indemn|jurisdiction|tribunal|fined\b|fines\b|permits\b|"
        r"work permit|notice period|terms of (?:service|use)|fine print|lease\b|zoning|audit(?:s|"
        r"or|ors)?\b|"
        r"法律|法规|法务|合规|合同|监管|许可|竞业|违法|劳动法|税|签证|起诉|诉讼|官司|律师|法院|"
        r"仲裁|条款|违约|侵权|专利|版权|知识产权|罚款|合法|违规|牌照|资质|保密协议"
    ),
    "reversibility": (
        r"revers|irrevers|irrevoc|revert|undo(?:ne|ing)?\b|roll(?:ed|ing)?[ -]?back|way (?:back|"
        r"out)|(?:go|going|come|coming|turn|turning|switch|switching|move|moving) back|"
        r"(?:take|have|hire) (?:you|me|us) back|back(?:ing)? out|fall-?back|lock-?in|locked in|"
        r"exit|permanent|one-way|no return|for good|stuck with|tied to|walk away|unwind|"
        r"burn\w* (?:\w+ )?bridge|change (?:your|our|my|their) minds?|door (?:\w+ )?(?:open|"
        r"clos|shut)|escape hatch|trial period|"
        r"可逆|回滚|回退|撤销|退路|退出|反悔|回头|锁定|回不去|回不来|后路|挽回|撤回|改回|换回|"
        r"套牢|恢复原"
    ),
    "safety": (
        r"safe|unsafe|secur|insecur|privacy|breach|health|unhealth|harm(?!on)|burn(?:ed|t|ing)?"
        r"[ -]?out|stress|injur|danger|hazard|accident|exhaust|fatigue|sleep|insomnia|illness|"
        r"sick|medical|mental|well-?being|overwork|depress|leak|hack(?:ed|er)|attacker|"
        r"vulnerab|encrypt|ransomware|phishing|malware|stolen|theft|confidential|pii\b|"
        r"(?:personal|sensitive) (?:data|information)|"
        r"安全|隐私|泄露|健康|伤害|压力|过劳|危险|事故|受伤|生病|失眠|睡眠|熬夜|倦怠|疲劳|身体|"
        r"累垮|抑郁|漏洞|黑客|加密|泄密|外泄|个人信息"
    ),
    "ethics": (
        r"ethic|unethic|fair(?:ness)?\b|unfair|(?:im)?moral(?:ly|s|ity)?\b|honest|dishonest|"
        r"reputation|trust|distrust|integrity|betray|loyal|disloyal|deceiv|decept|mislead|"
        r"lying\b|lie to|cheat|exploitat|discriminat|unjust|conscience|scandal|backlash|"
        r"goodwill|good name|credibility|bad press|public image|looks? bad|right thing|"
        r"conflict of interest|br(?:eak|oke)\w* (?:\w+ )?(?:promise|word)|"
        r"伦理|道德|公平|声誉|口碑|信任|诚信|名声|信誉|良心|欺骗|误导|隐瞒|歧视|背叛|公正|舆论|"
        r"丑闻|失信|食言|形象|厚道"
    ),
    "alternatives": (
        r"alternativ|instead|option|opportunity cost|status quo|do(?:ing)? nothing|rather than|"
        r"plan b\b|(?:another|other|third) (?:way|route|path|choice|offer|approach|vendor)|"
        r"middle (?:ground|way)|compromise\b|hybrid|counter-?offer|stay(?:ing)? put|"
        r"could also|"
        r"替代|备选|机会成本|现状|另一|其他方案|不如|折中|或者|也可以|改为|第三条|别的办法|选项"
    ),
    "future": (
        r"long(?:er)?[- ](?:term|run|haul)|future|career|maintain|maintenance|growth|sustain|"
        r"down the (?:road|line)|years? (?:from now|out|later|ahead|to come)|in (?:\w+ )years|"
        r"decade|eventually|over time|lasting|retire|pension|promotion|prospects|obsole|"
        r"technical debt|upkeep|outgrow|scalab|trajectory|roadmap|"
        r"长期|长远|未来|职业|维护|成长|增长|将来|日后|今后|前景|前途|晋升|退休|养老|可持续|"
        rf"技术债|{_NUMBER}年[以之]?后"
    ),
}
_MIN_QUOTE_BYTES = 8


def undiscussed(meeting: Meeting) -> list[str]:
    """Return the dimensions that no hat used a keyword for, or cited evidence for."""
    texts = []
    for speech in meeting.speeches.values():
        texts += [speech.all_words, *(question.text for question in speech.questions)]
    transcript = normalise("\n".join(texts))
    covered = set(_cited_dimensions(meeting, " ".join(transcript.split())))
    # Green's claims are alternatives, in whatever words.
    green = meeting.speeches.get(("green", 1))
    if meeting.table or (green and green.claims):
        covered.add("alternatives")
    return [
        name
        for name, keywords in _KEYWORDS.items()
        if name not in covered
        and not re.search(rf"(?:(?<![a-z])|(?![a-z]))(?:{keywords})", transcript, re.ASCII)
    ]


def _cited_dimensions(meeting: Meeting, transcript: str) -> list[str]:
    """Return the dimensions that a hat says are `covered`, citing a real claim or quote."""
    claims = meeting.claims
    names = {normalise(n): name for name, t in words.DIMENSIONS.items() for n in (name, t.en, t.zh)}

    def is_on_record(evidence: object) -> bool:
        if isinstance(evidence, list):
            return any(map(is_on_record, evidence))
        if not isinstance(evidence, str):
            return False
        text = " ".join(normalise(evidence).split()).strip("\"'“”[].。")
        cited = any(claim_id in claims for claim_id in re.findall(r"[a-z]+\d+", text))
        is_quoted = len(text.encode()) >= _MIN_QUOTE_BYTES and text in transcript
        return text in claims or cited or is_quoted

    return [
        names[normalise(name)]
        for speech in meeting.speeches.values()
        if isinstance(covered := speech.extra("covered"), dict)
        for name, evidence in covered.items()
        if normalise(name) in names and is_on_record(evidence)
    ]
