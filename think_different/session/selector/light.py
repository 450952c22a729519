"""Tells the turns that need no deliberation: short, with a cue of their kind and none of depth."""

import re
from typing import Literal

from think_different.paradigms import naming

Light = Literal["acknowledgement", "edit", "fact"]

_MOST_CHARACTERS, _MOST_WORDS, _MOST_HANZI = 90, 12, 18
_DEPTH = (
    r"\b(?:why|should|shall|best|better|worth|wrong|if|would|prove|proof|design|plan|cause[sd]?|"
    r"fix|bug|leak|errors?|fails?|failing|crash\w*|broke\w*|won'?t|doesn'?t|didn'?t|can'?t|still|"
    r"but|though|tho|so (?:that|it|the|nobody)|ways|odds|chances?|probability|expected|optimal|"
    r"minimum|fewest|need|enough|safe|risks?|legal|life|free will|consciousness|justice|truth|"
    r"how (?:do|can|does|to) (?!you (?:spell|say|pronounce)|spell|say|pronounce))\b|"
    r"^(?:write|draft|type|create)\b(?! (?:it|that))|\b(?:exactly|correct|spell out)\b|"
    r"\b(?:compare|vs|versus|analy[sz]e|moral|fair|ethical)\b|比较|对比|分析|影响|"
    r"写一|想|为什么|为啥|为何|该|到底|究竟|如果|要是|还是|怎么(?![读念拼说写])|怎样|如何|咋|要不要|值不值|"
    r"证明|设计|方案|原因|问题出|报错|漏洞|泄漏|矛盾|可是|但|不过|却|概率|几种|至少|最少|才够|"
    r"需要|人生|本质|意义|风险|不行|不对"
)
_COURTESY = (
    r"\b(?:th(?:an|na)[kx]\w*|thx|tha?nks|ty(?:vm|sm)?|cheers|ta|appreciated?|o?k+|okay|"
    r"al{1,2} ?right|right|great|good|nice|cool|neat|perfect|awesome|brilliant|excellent|lovely|"
    r"sweet|wonderful|amazing|fine|got ?(?:it|cha)|understood|noted|i see|makes sense|lgtm|fair|"
    r"will do|help(?:s|ed|ful)|work(?:s|ed)|exactly|agreed?|love it|no (?:worries|problem)|"
    r"never ?mind|nvm|all set|hi|hello|hey|morning|night|(?:good)?bye|see (?:you|ya)|talk soon|"
    r"take care|(?:ha)+h?|lol|wow|legend|lifesaver)\b|"
    r"谢|蟹蟹|感恩|辛苦|好|行|嗯|哦|噢|哈哈|收到|明白|懂了|了解|知道了|清楚了|晓得|原来|有道理|"
    r"没问题|没错|不错|棒|赞|厉害|完美|靠谱|确实|搞定|解决了|学到|受教|有用|帮大忙|就这样|先这样|"
    r"没事了|同意|对对|早安|晚安|再见|拜拜|回头|666|3q"
)
# Beside a courtesy these ask for nothing. Any other word may.
_FILLER = (
    r"\b(?:i|m|ll|re|s|ve|you|your|it|its|that|thats|this|a|an|the|to|for|so|of|with|and|all|"
    r"very|much|many|really|super|lot|lots|ton|million|bunch|again|now|then|there|is|was|are|"
    r"have|just|what|needed|wanted|sounds?|looks?|enough|know|help|time|day|one|today|tomorrow|"
    r"later|evening|afternoon|weekend|off|bed|go|give|try|done|well|job|point|clear|my|bad|me|"
    r"mate|man|dear|yes|yep|yeah|yup|sure|oh|ah|did|trick|everything|explaining|explanation)\b|"
    r"非常|十分|明天|下次|改天|再聊|耐心|解答|解释|帮助|帮忙|就是|想要|这个?|意思|试试|如此|大家|"
    r"老师|[你您我们的了啦啊呀吧哈哟哒呢嘞滴咯喽太真很多感那先去就对是有没别事见聊早上下这样]"
)
_EDIT = (
    r"\b(?:short(?:er|en)?|longer|too long|brief\w*|concise\w*|simpler|condense|trim|tl;? ?dr|"
    r"eli5|summari[sz]e|rephrase|reword|(?:in)?formal\w*|casual|polite\w*|fr[ie]+ndl\w+|warmer|"
    r"softer|gentler|funnier|punchier|tone|wordy|jargon|bullets?|(?:numbered )list|as a list|"
    r"number the|(?:a|in) table|as (?:json|csv)|markdown|plain (?:text|english)|paragraphs?|"
    r"(?:one|two|three|\d|first|last|single) sentences?|"
    r"\d+ words|(?:first|third) person|tense|spelling|bold|italics|caps|emojis?|"
    r"(?:low|upp)er ?case|headings?|greeting|sign(?: it)?[ -]off|exclamation|alphabetical\w*|"
    r"(?:in|into|to) "
    r"(?:english|french|german|spanish|italian|portuguese|dutch|russian|polish|turkish|arabic|"
    r"hindi|chinese|mandarin|japanese|korean|vietnamese))\b|^(?:a bit )?(?:less|more) \w+\W*\w*$|"
    r"^(?:change|replace|swap) .{1,25} (?:to|with|for) .{1,15}$|"
    r"[短长](?:一?[点些])|太长|缩短|精简|简[洁短]|简单(?:一?[点些])|通俗|人话|大白话|正式|口语|"
    r"礼貌|客气|委婉|语气|幽默|[中英日法德韩俄][文语]|西班牙语|繁体|简体|表格|列表|要点|分[点条]|"
    r"序号|编号|加粗|表情|标题|落款|称呼|人称|纯文本|一句话|字以内|概括|总结|[一两]段|"
    r"^把.{1,6}[改换]成.{1,6}$"
)
_FACT = (
    r"\b(?:(?:capital|currency|population) (?:of|city|in|does|is)|capital\W*$|speed of|"
    r"(?:boiling|melting|freezing) point|atomic (?:number|mass|weight)|"
    r"chemical (?:symbol|formula)|square root|plural|past tense|synonym|antonym|opposite of|"
    r"default port|(?:country|area|dialing|hex|status) code|time ?zone|roman numeral|"
    r"abbreviation|stand for|spell|pronounce|what year|who (?:wrote|painted|invented|discovered|"
    r"directed|composed|founded|sang|won|played|was the first)|when (?:did|was)|how (?:tall|high|"
    r"far|long|old|big|deep) is|(?:largest|biggest|smallest|tallest|highest|longest|deepest) "
    r"(?:planet|ocean|country|city|mountain|river|lake|desert|animal|bone|organ)|(?:what|which) "
    r"(?:planet|country|continent|element|language|port|day)|how many \w+(?: \w+)? (?:are )?"
    r"(?:there )?(?:in|on) (?:an?|one|[\d.]+)|what does \S+(?: \S+)? mean\W*$|how do you say)\b|"
    r"^define \S+$|\b[\d.,]+ ?°?[a-z]+ (?:in|to) [a-z]+\W*$|"
    r"^\D{0,10}[\d.,]+ ?(?:[-+*/x×÷加减]|乘以?|除以|% of|times|plus|minus) ?[\d.,]+\D{0,6}$|"
    r"首都|省会|简称|(?:人口|面积|货币)[是有多]|沸点|熔点|化学式|元素符号|端口|区号|邮编|作者|导演|原名|全称|"
    r"缩写|[反近]义词|拼音|尺寸|生肖|下一句|谁(?:写|发明|画|唱)的|哪一?年|几月|几号|多[高长远深]|"
    r"(?:什么|啥)意思|怎么[读念拼说写]|在?哪个(?:省|国家|洲|朝代)|最[大高长深]的.{1,3}是|"
    r"[\d一] ?.{1,4}(?:等于|是|有)(?:多少|几)"
)
# A fact does not turn on the person's own case.
_PERSONAL = r"\b(?:i|my|we|our|us|this)\b|我|咱|这"


def kind_of(prompt: str, *, follows_an_answer: bool) -> Light | None:
    said = naming.narrow(prompt[: _MOST_CHARACTERS + 1]).strip()
    hanzi = len(re.findall("[\u4e00-\u9fff]", said))
    is_long = len(prompt) > _MOST_CHARACTERS or len(said.split()) > _MOST_WORDS
    if is_long or hanzi > _MOST_HANZI or "\n" in said:
        return None
    # A bare yes is no courtesy: it takes up an offer, which may be of hard work.
    rest = re.sub(f"{_COURTESY}|{_FILLER}", "", said)
    is_courteous = re.search(_COURTESY, said) or not re.search(r"\w", said)
    asks = re.search(r"^(?:is|was|are|did|have|what)\b(?! a )|try (?:it |that )?again|go on", said)
    if is_courteous and not (asks or re.search(r"[\w?]", rest)):
        return "acknowledgement"
    if re.search(_DEPTH, said.replace("’", "'")):
        return None
    if follows_an_answer and re.search(_EDIT, said):
        return "edit"
    return "fact" if re.search(_FACT, said) and not re.search(_PERSONAL, said) else None
