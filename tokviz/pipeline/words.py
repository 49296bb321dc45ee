"""An excerpt's words as a tokenizer's model gets them, their tokens, and the steps between the two.

The steps are replayed, and count only if the library agrees.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from tokviz.engines import Algorithm, Tokenizer
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.sentencepiece_engine import MARKER, SentencePieceTokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.engines.tokenizers_engine import HuggingFaceTokenizer
from tokviz.engines.unigram import UnigramTrace
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.pipeline import on_sentencepiece, on_tiktoken, on_tokenizers
from tokviz.tokenization import Token, Tokenization
from tokviz.unicode.graphemes import boundaries

MAX_EXCERPT = 300

# Where a word ends and a space follows, tokenizers cut anyway. Failing that, any grapheme's edge will do.
_WORD_END = regex.compile(r"(?<=\S) (?=\S)")

_SPACED = regex.compile(r"\s*\S+|\s+")
_PLAIN_WORD = regex.compile(r"\s?[\p{L}\p{M}]+\p{P}?")
_EASILY_DRAWN = 16

Steps = BpeTrace | WordPieceTrace | UnigramTrace

_RULES = {
    Algorithm.BYTES: "each byte of UTF-8 is one token",
    Algorithm.CHARACTERS: "each character is one token",
    Algorithm.WORDS: "each word or mark is one token",
    Algorithm.SENTENCES: "each sentence is one token",
    Algorithm.WORD_LEVEL: "each word is looked up whole, and is unknown if it has no entry",
}


class Excerpt(NamedTuple):
    text: str
    start: int
    whole_length: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_whole(self) -> bool:
        return len(self.text) == self.whole_length


def excerpt(text: str, at: int, limit: int = MAX_EXCERPT) -> Excerpt:
    """At most `limit` characters around a place, cut between words where there are any.

    >>> excerpt("one two three four five six seven eight nine", 20, limit=28).text
    ' three four five six seven'
    """
    at = max(0, min(at, len(text) - 1))
    start = max(0, min(at - limit // 2, len(text) - limit))
    end = min(start + limit, len(text))
    # A cut can change the tokens beside it, so it stays well away from the place.
    if start > 0:
        start = min(_edges(text, start, (start + at) // 2), default=start)
    if end < len(text):
        end = max(_edges(text, (at + end) // 2, end), default=end)
    return Excerpt(text[start:end], start, len(text))


def _edges(text: str, low: int, high: int) -> list[int]:
    """Good places to cut between two others."""
    part = text[low:high]
    found = [match.start() for match in _WORD_END.finditer(part)]
    return [low + edge for edge in found or boundaries(part)[1:-1].tolist()]


class PreToken(NamedTuple):
    text: str
    """As the model gets it: normalized, and with any word marker."""
    start: int
    end: int
    tokens: list[Token]
    reserved: bool = False
    """A special or added token, which is picked out before the model runs."""
    before: str = ""
    """Where the model gets several words in one go: those that came before this one."""

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]


def words(tokenizer: Tokenizer, text: str, *, special: bool = False) -> list[PreToken]:
    """The pre-tokenizer's parts. One that holds several marked words is divided where its tokens are.

    >>> import tokviz
    >>> [word.text for word in words(tokviz.load("mistral-7b"), "Two words.")]
    ['▁Two', '▁words.']
    """
    result = tokenizer.encode(text, special=special)
    if isinstance(tokenizer, HuggingFaceTokenizer):
        return list(_of_tokenizers(tokenizer, result, special))
    if tokenizer.algorithm in (Algorithm.WORDS, Algorithm.SENTENCES):
        return [_word(token.piece, [token]) for token in result]
    found: list[PreToken] = []
    for stretch in _between_specials(tokenizer, result):
        if stretch.reserved:
            found.append(stretch)
        elif isinstance(tokenizer, SentencePieceTokenizer):
            found += _of_sentencepiece(tokenizer, stretch)
        elif isinstance(tokenizer, TiktokenTokenizer):
            found += _by_spans(stretch, on_tiktoken.split(tokenizer, stretch.text))
        else:
            found += _by_spans(stretch, [match.span() for match in _SPACED.finditer(stretch.text)])
    return found


def word_at(found: Sequence[PreToken], at: int) -> PreToken:
    """The word that holds a place; if none does, the next one, or the last."""
    return next((word for word in found if word.end > at), found[-1])


def most_instructive(found: Sequence[PreToken], text: str) -> PreToken:
    """The longest plain word that is cut into several tokens and still makes a small picture."""

    def merit(word: PreToken) -> tuple[bool, bool, bool, int]:
        source = text[word.start : word.end]
        small = len(source.encode()) <= _EASILY_DRAWN
        return bool(_PLAIN_WORD.fullmatch(source)), small, len(word.tokens) > 1, len(source) * (small or -1)

    return max(found, key=merit)


def _word(text: str, tokens: list[Token], *, reserved: bool = False, before: str = "") -> PreToken:
    return PreToken(text, tokens[0].start, max(token.end for token in tokens), tokens, reserved, before)


def _between_specials(tokenizer: Tokenizer, result: Tokenization) -> Iterator[PreToken]:
    specials, start = set(tokenizer.special_tokens.values()), 0
    tokens: list[Token] = []
    for token in result:
        if token.id not in specials:
            tokens.append(token)
            continue
        yield PreToken(result.text[start : token.start], start, token.start, tokens)
        yield _word(token.piece, [token], reserved=True)
        start, tokens = token.end, []
    yield PreToken(result.text[start:], start, len(result.text), tokens)


def _by_spans(stretch: PreToken, spans: list[tuple[int, int]]) -> Iterator[PreToken]:
    starts = [token.start - stretch.start for token in stretch.tokens]
    for start, end in spans:
        tokens = stretch.tokens[bisect_left(starts, start) : bisect_left(starts, end)]
        yield PreToken(stretch.text[start:end], stretch.start + start, stretch.start + end, tokens)


def _of_sentencepiece(tokenizer: SentencePieceTokenizer, stretch: PreToken) -> Iterator[PreToken]:
    processor = tokenizer.processor
    pieces = processor.encode(stretch.text, return_type=str)  # an unknown token's piece is its text
    spellings = [
        tokenizer.token_bytes(token.id) if processor.is_byte(token.id) else piece.encode()
        for token, piece in zip(stretch.tokens, pieces, strict=False)
    ]
    return _at_markers(stretch.tokens, spellings, MARKER)


def _of_tokenizers(
    tokenizer: HuggingFaceTokenizer, result: Tokenization, special: bool
) -> Iterator[PreToken]:
    tokens, used = result.tokens, 0
    for part in on_tokenizers.split(tokenizer, result.text, special):
        own = tokens[used : used + len(part.spellings)]
        used += len(own)
        if not own:  # the vocabulary has nothing for it, not even an unknown token
            yield PreToken(part.text, part.start, part.end, [])
        elif on_tokenizers.is_divisible(tokenizer, part):
            yield from _at_markers(own, part.spellings, tokenizer.word_marker)
        else:
            yield _word(part.text, own, reserved=part.reserved)


def _at_markers(tokens: list[Token], spellings: list[bytes], marker: str) -> Iterator[PreToken]:
    """No merge and no best path crosses the edge of a token, so the words between can be traced alone."""
    mark, before = marker.encode(), ""
    cuts = [
        at
        for at, (left, right) in enumerate(pairwise(spellings), 1)
        if right.startswith(mark) and not left.endswith(mark)
    ]
    for first, last in pairwise([0, *cuts, len(tokens)] if tokens else []):
        text = b"".join(spellings[first:last]).decode()
        yield _word(text, tokens[first:last], before=before)
        before += text


class NoSteps(NamedTuple):
    reason: str
    untraceable: bool = False
    """The library did take steps, but not ones that can be replayed."""


def trace(tokenizer: Tokenizer, word: PreToken) -> Steps | NoSteps:
    """The steps from a word to its tokens, or why there are none to show.

    >>> import tokviz
    >>> from tokviz.pipeline.words import words
    >>> llama = tokviz.load("llama3")
    >>> [llama.piece(step.merge.made.id) for step in trace(llama, words(llama, "strawberry")[0]).steps]
    ['er', 'st', 'str', 'err', 'aw', 'erry', 'berry']
    """
    if word.reserved:
        return NoSteps(f"{tokenizer.name} reserves this token, and picks it out before its model runs.")
    steps = _replay(tokenizer, word)
    if steps is None:
        return NoSteps(f"{tokenizer.name} has no choices to make: {_RULES[tokenizer.algorithm]}.")
    if steps.ids != word.ids:
        return NoSteps(
            f"{tokenizer.name} cannot be traced on this word: the standard {tokenizer.algorithm} steps "
            "do not end in the tokens that its library gives, so none are shown. The tokens are exact.",
            untraceable=True,
        )
    return steps


def _replay(tokenizer: Tokenizer, word: PreToken) -> Steps | None:
    match tokenizer, tokenizer.algorithm:
        case TiktokenTokenizer() as known, _:
            return on_tiktoken.trace(known, word.text)
        case SentencePieceTokenizer() as known, Algorithm.BPE:
            return on_sentencepiece.trace_bpe(known, word.text)
        case SentencePieceTokenizer() as known, Algorithm.UNIGRAM:
            return on_sentencepiece.trace_unigram(known, word.text, word.before)
        case HuggingFaceTokenizer() as known, Algorithm.BPE:
            return on_tokenizers.trace_bpe(known, word.text)
        case HuggingFaceTokenizer() as known, Algorithm.WORDPIECE:
            return on_tokenizers.trace_wordpiece(known, word.text)
        case HuggingFaceTokenizer() as known, Algorithm.UNIGRAM:
            return on_tokenizers.trace_unigram(known, word.text, word.before)
    return None
