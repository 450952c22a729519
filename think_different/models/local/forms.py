"""Filling a form: we write its fixed words, and the model continues into each blank."""

import json
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace

from think_different.models.local.blanks import Blank, Form, OneOf, Passage, Phrase, Sentences
from think_different.models.local.passage import PassageFilter
from think_different.models.local.prose import (
    LIST_MARKER,
    repeats,
    rewords,
    sentence_end,
    split_sentences,
    unlabelled,
)

_SENTENCE_TOKENS = 70
_PHRASE_TOKENS = 24
_RUN_ON_TOKENS = 80
_SHORTEST_PASSAGE = 16
_ATTEMPTS = 3
_ANSWER_ATTEMPTS = 5
_INLINE_LIST = re.compile(r":\s+(?:\d{1,2}[.)]|[-*•])\s.*")
_LINE_END_OR_MARKUP = re.compile(r"[\n\[|<]")


@dataclass(frozen=True, slots=True)
class Sampling:
    """The settings for generating one blank."""

    tokens: int
    grammar: str  # in GBNF, llama.cpp's notation
    temperature: float
    avoid_repeats: bool = False


Generate = Callable[[str, Sampling], AsyncGenerator[str, None]]
"""Streams what the model writes after the reply so far, a token a piece."""


def form_tokens(form: Form) -> int:
    """The most context that the filled form takes."""
    return sum(map(_max_tokens, form))


def shrink(form: Form, room: int) -> Form:
    """The form with its passages shortened, as far as they can be, to fit `room` tokens."""
    wanted = sum(part.tokens for part in form if isinstance(part, Passage))
    excess = form_tokens(form) - room
    if excess <= 0 or not wanted:
        return form
    return tuple(
        Passage(max(_SHORTEST_PASSAGE, part.tokens * (wanted - excess) // wanted))
        if isinstance(part, Passage)
        else part
        for part in form
    )


def _max_tokens(part: str | Blank) -> int:
    match part:
        case str():
            return len(part.encode(errors="replace"))
        case Sentences():
            return _max_tokens(part.lead) + _SENTENCE_TOKENS * part.most
        case Phrase():
            return _PHRASE_TOKENS
        case Passage():
            return part.tokens + _RUN_ON_TOKENS
        case OneOf():
            return max(map(_max_tokens, part.options)) + 2


class FormFiller:
    """Writes one reply from a form, passing each piece of it to `on_text`."""

    def __init__(
        self, generate: Generate, on_text: Callable[[str], None], temperature: float
    ) -> None:
        self._generate = generate
        self._on_text = on_text
        self._temperature = temperature
        self._reply = ""

    async def fill(self, form: Form) -> None:
        for part in form:
            match part:
                case str():
                    self._write(part)
                case Sentences():
                    await self._fill_sentences(part)
                case Phrase():
                    await self._fill_phrase()
                case Passage():
                    await self._fill_passage(part)
                case OneOf():
                    await self._fill_one_of(part)

    def _write(self, text: str) -> None:
        if text:
            self._reply += text
            self._on_text(text)

    async def _continue(self, prefill: str, sampling: Sampling) -> AsyncGenerator[str, None]:
        """Stream a blank. A word's token includes the space before it, so the model writes that."""
        spaced = prefill.endswith(" ")
        lead = '" " ' if spaced else ""
        sampling = replace(sampling, grammar=f"root ::= {lead}{sampling.grammar}")
        async with aclosing(self._generate(prefill.removesuffix(" "), sampling)) as pieces:
            async for piece in pieces:
                yield piece.removeprefix(" ") if spaced else piece
                spaced = False

    async def _fill_sentences(self, blank: Sentences) -> None:
        written = 0
        fragment = ""
        for attempt in range((_ANSWER_ATTEMPTS if blank.avoid else _ATTEMPTS) + blank.least - 1):
            sampling = Sampling(
                _SENTENCE_TOKENS * (blank.most - written),
                _sentence_grammar(capital=written > 0, colons=attempt == 0),
                # A model that stopped short or repeated itself would do the same again.
                min(self._temperature + 0.25 * attempt, max(self._temperature, 1.0)),
                avoid_repeats=True,
            )
            line = self._continue(self._reply + (" " if written else blank.lead), sampling)
            async with aclosing(_read_sentences(line)) as sentences:
                async for text, is_whole in sentences:
                    end = blank.until.search(text) if blank.until else None
                    sentence = f"{text[: end.end()]}." if end else text
                    if not is_whole:
                        fragment = fragment or sentence
                    elif self._is_unwanted(sentence, blank):
                        break
                    else:
                        self._write((" " if written else blank.lead) + sentence)
                        written += 1
                        if written == blank.most:
                            return
            if written >= max(blank.least, 1):
                return
        if not written and not blank.lead:
            salvaged = _as_sentence(fragment)
            self._write(salvaged if salvaged and not self._is_unwanted(salvaged, blank) else "…")

    def _is_unwanted(self, sentence: str, blank: Sentences) -> bool:
        if not blank.avoid:
            return repeats(sentence, self._reply)
        line = self._reply.rpartition("\n")[2]
        return bool(blank.avoid.search(sentence)) or rewords(sentence, line)

    async def _fill_phrase(self) -> None:
        grammar = r"[^ \t\r\n.\[|<`] [^\r\n\[|<]* [\n]?"
        text = ""
        count = 0
        sampling = Sampling(_PHRASE_TOKENS, grammar, self._temperature)
        async with aclosing(self._continue(self._reply, sampling)) as pieces:
            async for piece in pieces:
                text += piece
                count += 1
                if "\n" in text or _phrase_end(text) is not None:
                    break
            else:
                if count >= _PHRASE_TOKENS:
                    text = text.rsplit(" ", 1)[0]
        line = text.partition("\n")[0]
        self._write(line[: _phrase_end(line)].strip().rstrip(".,;: ") or "…")

    async def _fill_passage(self, blank: Passage) -> None:
        passage = PassageFilter()
        count = 0
        sampling = Sampling(_max_tokens(blank), r"[^ \t\r\n<] .*", self._temperature)
        async with aclosing(self._continue(unlabelled(self._reply), sampling)) as pieces:
            async for piece in pieces:
                count += 1
                self._write(passage.feed(piece, enough=count >= blank.tokens))
                if passage.done:
                    break
        self._write(passage.finish(cut=count >= sampling.tokens))

    async def _fill_one_of(self, blank: OneOf) -> None:
        # The model may go on after an option. If it had to end its turn, "1" would lose to "10".
        choices = " | ".join(json.dumps(option, ensure_ascii=False) for option in blank.options)
        sampling = Sampling(_max_tokens(blank), f"({choices}) ([^0-9A-Za-z] .*)?", temperature=0)
        text = ""
        async with aclosing(self._continue(self._reply, sampling)) as pieces:
            async for piece in pieces:
                text += piece
                if not any(o.startswith(text) and o != text for o in blank.options):
                    break
        matches = (option for option in blank.options if text.startswith(option))
        self._write(max(matches, key=len))


def _sentence_grammar(*, capital: bool, colons: bool) -> str:
    """One line without markup, which the model can leave only after closing punctuation."""
    first = "[A-Z]" if capital else r"[^ \t\r\n\[|<.,:;!?#*-]"
    if colons:
        return first + r""" [^\r\n\[|<]* [.!?:] ["')]? ([\n] .*)?"""
    return first + r""" [^\r\n\[|<:]* [.!?] ["')]? ([\n] .*)?"""


async def _read_sentences(
    pieces: AsyncGenerator[str, None],
) -> AsyncGenerator[tuple[str, bool], None]:
    """Each sentence of the first line, and last any fragment, with whether it is whole."""
    text = ""
    taken = 0
    finished = False
    async with aclosing(pieces):
        while not finished:
            piece = await anext(pieces, "\n")
            text += piece
            line, *beyond = _LINE_END_OR_MARKUP.split(text, maxsplit=1)
            line, lists = _INLINE_LIST.subn(":", LIST_MARKER.sub("", line))
            finished = bool(beyond or lists)
            sentences, rest = split_sentences(line, finished=finished)
            for sentence in sentences[taken:]:
                if any(map(str.isalnum, sentence)):
                    yield sentence, True
            taken = len(sentences)
    if rest:
        yield rest, False


def _as_sentence(fragment: str) -> str:
    """Make a sentence of a run-on or a lead-in, dropping the clause that it broke off in."""
    clauses = re.split(r"[,;:](?=\s|$)(?!.*[,;:](?:\s|$))", fragment)[0].rstrip(" .-")
    return f"{clauses}." if any(map(str.isalnum, clauses)) else ""


def _phrase_end(text: str) -> int | None:
    # With a word in front, "42." is a finished answer and not the number of a list item.
    end = sentence_end(f"is {text}", finished=False)
    return None if end is None else end - len("is ")
