"""The form of a small model's answer: the answer itself, and then a few reasons.

Left to write freely, such a model retells its notes and never decides.
"""

import re
from dataclasses import replace

from think_different.harness.requests import Job
from think_different.models.local.blanks import Form, Passage, Sentences
from think_different.models.local.prose import split_sentences

CUE = (
    "Answer the question: {question}\n"
    "Give your own answer first, and then your main reasons, in one short paragraph."
)
# The first that fits the question gives the answer's first words. None is "Yes" or "No": after
# either, a small model often goes on to argue for the other.
_OPENINGS = {
    r"why\b|how come\b|what(?:'s| is| could be| might be)? (?:caus|the (?:\w+ )?(?:cause|reason))"
    r"|what (?:happened|went wrong)": "The most likely reason is that ",
    r"(?:(?:what|which)\b.*)?\bshould (?:I|we)\b|should\b": "I recommend ",
    r"how (?:should|can|could|do) (?:I|we|an?|my|our)\b": "The best way is to ",
    r".*\b(?:go wrong|risks?)\b": "The main risk is that ",
    "": "In short, ",
}
# Such a verb asks for a text only as an order or a request, and not in "Does it rewrite the table?"
_ASKS_FOR_A_TEXT = re.compile(
    r"(?im)(?:^|[.?!:;,]"
    r"|\b(?:please|(?:you|help me)(?: to)?|and|then|how (?:to|(?:do|can|would) I)))"
    r"\s*\b(?:(?:re)?write|draft|translate|summari[sz]e|implement|show me|give me|list the)\b"
    r"|`|\bhow do I\b.*\bin [\w+#]+\?"
)
# These say so only in the question itself, and not in the story that leads up to it.
_A_KIND_OF_TEXT = re.compile(
    r"(?i)\b(?:function|script|snippet|regex|command|syntax|poem|recipe)\b"
)
_METHOD_WORDS = (
    *("hats?", "branch(?:es)?", "notes?", "nodes?", "hypothes[ie]s", "advocate", "critics?"),
    *("rebuttal", "judge", "debate", "draft", "defects?", "angles?", "findings?", "axioms?"),
    *("the reasoning", "reasoning alone", "gut feeling", "arguments?", r"\w+_[A-Z\d]"),
    *("th(?:e|is) task", "main reasons", "as follows", "both sides", "it (?:also )?mentions"),
)
# Words that put off the answer, or that stand where a reason should.
_HEDGES = (
    r"careful(?:ly)? (?:consider|plan|weigh|evaluat)\w*",
    r"(?:consider|weigh)\w* .{0,30}carefully",
    "pros and cons",
    "several options",
    "is because",
)
# A verdict that gave its own reason would leave the next sentence only a repeat.
_BEFORE_A_REASON = re.compile(
    r"\b(?!(?:is|are|was|were|be|not|just|\w+ly)\b)\w+(?=,? (?:because|due to)\b)"
)
# A sentence that opens so only says again what came before it.
_SUMS_UP = r"(?-i:^(?:Ultimately|Overall|Therefore|Thus|In (?:conclusion|summary|short)|By \w+ing))"


def question_in(job: Job) -> str | None:
    """The task's question, unless it asks for a text or for code, which have their own shape."""
    task = job.task[-2000:]
    if job.attempts or _ASKS_FOR_A_TEXT.search(task):
        return None
    sentences, rest = split_sentences(" ".join(task.split()), finished=True)
    asked = [sentence for sentence in sentences if sentence.endswith("?")]
    if re.match(r"(?i)(?:why|how|what|which|should)\b", rest):
        asked.append(rest)
    return asked[0] if len(asked) == 1 and not _A_KIND_OF_TEXT.search(asked[0]) else None


def form_of(job: Job) -> Form:
    if not (question := question_in(job)):
        return (Passage(job.words(300)),)
    openings = (words for start, words in _OPENINGS.items() if re.match(start, question, re.I))
    sentences = reasons(job)
    verdict = replace(sentences, most=1, until=_BEFORE_A_REASON)
    return next(openings), verdict, replace(sentences, lead=" That is because ")


def reasons(job: Job) -> Sentences:
    """A few sentences, with no summing up, and no hedge or method word that the task lacks."""
    unasked = [
        word for word in (*_METHOD_WORDS, *_HEDGES) if not re.search(rf"(?i)\b{word}\b", job.task)
    ]
    avoid = re.compile(rf"(?i)\b(?:{'|'.join([_SUMS_UP, *unasked])})\b")
    return Sentences(1, job.by_intensity(1, 2, 3), avoid)
