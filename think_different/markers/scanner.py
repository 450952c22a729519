"""Tokenises a stream into text and markers, the same way for any chunking."""

import re
from collections.abc import Callable, Iterator

from think_different.markers.code import Fence, InlineCode, Undecided
from think_different.markers.grammar import (
    ANSWER,
    THINK,
    Grammar,
    HatLine,
    Heading,
    Tag,
    think_closing,
    think_opening,
)

Token = str | Tag | Heading | HatLine


# A tag inside a sentence, as in "put it in <answer> tags", is a mention and not a marker.
_BEFORE_A_MENTION = re.compile(r"(?:[^\W\d_],? |[\"'“‘(（「]|[\u4e00-\u9fff，、])\Z")
_AFTER_A_MENTION = re.compile(r" [a-z(]|[,.;:?!)\"'”’）」，。、]| ?(?:标签|标记|元素|[和与或里中])")
_MENTION_CONTEXT = 3
# How far to look for a later closing tag. A stream is held for no longer than this.
_CLOSING_LOOKAHEAD = 4000


class Scanner:
    """A streaming tokeniser for a reply. With no grammar, it reads only a leading think block.

    The caller keeps `enclosing`, the id of the open section or answer, current between tokens:
    a tag that would end it may also end a fence that was left unclosed. `is_content` says whether
    a tag is part of the text, as in an XML answer, and `is_awaited` whether it opens a section
    that has not appeared yet.
    """

    def __init__(
        self,
        grammar: Grammar | None,
        *,
        starts_in_reasoning: bool = False,
        is_content: Callable[[Tag], bool] = lambda tag: False,
        is_awaited: Callable[[Tag], bool] = lambda tag: False,
    ) -> None:
        self.enclosing: str | None = None
        self._is_content = is_content
        self._is_awaited = is_awaited
        self._grammar = grammar
        self._in_reasoning = starts_in_reasoning
        self._step: Callable[[], Iterator[Token]] = self._scan_start
        self._text = ""
        self.position = 0
        self._final = False
        self._inline = InlineCode()
        self._fence: Fence | None = None
        self._after_newline = False
        self._after_tag = True
        self._in_sentence = False
        self._lookbehind = ""
        # The ids of opening tags that were read as text, so that their closing tags are text too.
        self._open_as_text: set[str] = set()

    def scan(self, chunk: str, *, final: bool = False) -> Iterator[Token]:
        # No marker spans lines, so a last newline settles them all. It is trimmed like any other.
        ending = "\n" if final and self._grammar else ""
        self._text = self._text[self.position :] + chunk + ending
        self.position = 0
        self._final = final
        try:
            while self.position < len(self._text):
                yield from self._step()
        except Undecided:
            if final:
                yield self._consume(len(self._text))

    def _scan_start(self) -> Iterator[Token]:
        reads_leading_think = self._in_reasoning or self._grammar is None
        if reads_leading_think and (match := think_opening().match(self._text)):
            self._require_whole_tag(match)
            yield self._consume_marker(match, Tag(THINK, closing=False))
        else:
            self._choose_step()

    def _scan_plain(self) -> Iterator[Token]:
        text, self.position = self._text[self.position :], len(self._text)
        yield text

    def _scan_reasoning(self) -> Iterator[Token]:
        match = think_closing().search(self._text, self.position)
        yield self._consume(match.start() if match else len(self._text))
        if match:
            yield self._read_tag(match, lambda _: Tag(THINK, closing=True))

    def _scan_marked(self) -> Iterator[Token]:
        grammar = self._grammar
        assert grammar is not None
        if self._after_tag:
            if match := grammar.line.match(self._text, self.position):
                yield from self._scan_line(match, grammar)
            self._after_tag = False
            return
        match = (grammar.fenced if self._fence else grammar.prose).search(self._text, self.position)
        yield self._consume(match.start() if match else len(self._text))
        if match and match[0].startswith("<"):
            yield self._read_tag(match, grammar.tag)
        elif match:
            yield from self._scan_line(match, grammar)

    def _scan_line(self, match: re.Match[str], grammar: Grammar) -> Iterator[Token]:
        if match.end() == len(self._text):
            raise Undecided
        if match["fence"]:
            fence = Fence(match["fence"], len(match["margin"]))
            if self._fence is None:
                self._fence = fence
            elif self._fence.closed_by(fence):
                self._fence = None
            yield self._consume(match.end())
            self._inline = InlineCode()
            return
        if match[0].startswith("\n"):
            yield self._consume(match.start() + 1)
        self._consume(match.end())
        label = grammar.label(match)
        self._in_sentence = isinstance(label, str)
        yield label

    def _read_tag(self, match: re.Match[str], read: Callable[[re.Match[str]], Tag]) -> Token:
        self._require_whole_tag(match)
        tag = read(match)
        if self._fence:
            in_code = self._is_fenced(self._fence, tag, match.end())
        else:
            in_code = self._inline.encloses(self._text, match.end(), self._final)
        if in_code:
            return self._consume(match.end())
        if not self._in_reasoning and self._is_text(tag, match.end()):
            if tag.closing:
                self._open_as_text.discard(tag.id)
            else:
                self._open_as_text.add(tag.id)
            return self._consume(match.end())
        return self._consume_marker(match, tag)

    def _is_text(self, tag: Tag, end: int) -> bool:
        """Whether a tag outside code is part of the text, and so not a marker."""
        is_content = self._is_content(tag)
        if tag.closing and tag.id == self.enclosing:
            if is_content:
                return not self._is_the_last_closing(tag, end)
            return tag.id in self._open_as_text and self._is_mentioned(end)
        if is_content and tag.id == self.enclosing and self._ends_the_reply(end):
            # A closing tag that lacks its slash, unless a sentence ends by naming it.
            return bool(_BEFORE_A_MENTION.search(self._lookbehind))
        if is_content or (tag.closing and tag.id in self._open_as_text):
            return True
        # Reasoning never opens in mid-sentence.
        return (tag == Tag(THINK, closing=False) and self._in_sentence) or self._is_mentioned(end)

    def _ends_the_reply(self, end: int) -> bool:
        after = self._text[end : end + _CLOSING_LOOKAHEAD]
        if after.strip() or len(after) == _CLOSING_LOOKAHEAD:
            return False
        if not self._final:
            raise Undecided
        return True

    def _is_mentioned(self, end: int) -> bool:
        if not _BEFORE_A_MENTION.search(self._lookbehind):
            return False
        after = self._text[end : end + _MENTION_CONTEXT]
        if len(after) < _MENTION_CONTEXT and "\n" not in after and not self._final:
            raise Undecided
        return bool(_AFTER_A_MENTION.match(after))

    def _is_the_last_closing(self, tag: Tag, end: int) -> bool:
        """Whether this tag ends the answer. One with more of the answer after it is text."""
        assert self._grammar is not None
        after = self._text[end : end + _CLOSING_LOOKAHEAD]
        has_full_lookahead = self._final or len(after) == _CLOSING_LOOKAHEAD
        later = self._grammar.whole_tags(after)
        is_before_a_tag = bool(later) and not after[: later[0][0]].strip()
        if is_before_a_tag and self._is_awaited(later[0][1]):
            return True
        tags = [later_tag for _, later_tag in later]
        if tag in tags:
            # A model may think again, and give a second answer on a line of its own.
            answers_again = Tag(tag.id, closing=False) in tags[: tags.index(tag)]
            starts_a_block = (
                is_before_a_tag and "\n" in after[: later[0][0]] and not tags[0].closing
            )
            return starts_a_block and answers_again and tag.id not in self._open_as_text
        if not has_full_lookahead:
            raise Undecided
        if not after.strip():
            return True
        is_cut_short = len(after) == _CLOSING_LOOKAHEAD
        return not (is_cut_short or tag.id in self._open_as_text or self._is_mentioned(end))

    def _is_fenced(self, fence: Fence, tag: Tag, end: int) -> bool:
        if tag.closing and tag.id == self.enclosing:
            if end == len(self._text):
                raise Undecided
            ends_region = self._after_newline or self._text[end] in "\r\n<"
        else:
            in_section = self.enclosing not in (None, ANSWER)
            ends_region = in_section and self._after_newline and tag == Tag(ANSWER, closing=False)
        return not ends_region or fence.closes_soon(self._text, end, self._final)

    @staticmethod
    def _require_whole_tag(match: re.Match[str]) -> None:
        if not match[0].endswith(">"):
            raise Undecided

    def _consume_marker(self, match: re.Match[str], tag: Tag) -> Tag:
        """Consume a tag that is a marker, and reset the state that it ends."""
        self.position = match.end()
        self._inline = InlineCode()
        self._fence = None
        self._after_tag = True
        self._in_sentence = False
        self._lookbehind = ""
        if tag.id != THINK:
            self._open_as_text.clear()
        self._in_reasoning = tag.id == THINK and not tag.closing
        self._choose_step()
        return tag

    def _choose_step(self) -> None:
        outside = self._scan_marked if self._grammar else self._scan_plain
        self._step = self._scan_reasoning if self._in_reasoning else outside

    def _consume(self, end: int) -> str:
        text, self.position = self._text[self.position : end], end
        if text:
            self._inline.feed(text)
            self._lookbehind = (self._lookbehind + text)[-_MENTION_CONTEXT:]
            self._after_newline = text.endswith("\n")
            _, newline, line = text.rpartition("\n")
            self._in_sentence = bool(line.strip()) or (self._in_sentence and not newline)
        return text
