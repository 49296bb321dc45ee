"""An excerpt's words as a tokenizer's model gets them, their tokens, and the steps between the two.

The steps are replayed, and count only if the library agrees.
"""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from tokviz.engines import Tokenizer
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.unigram import UnigramTrace
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.unicode.graphemes import boundaries

MAX_EXCERPT = 300
_EASILY_DRAWN = 16  # bytes

# Where a word ends and a space follows, tokenizers cut anyway. Failing that, any grapheme's edge will do.
_WORD_END = regex.compile(r"(?<=\S) (?=\S)")
_PLAIN_WORD = regex.compile(r"\s?[\p{L}\p{M}]+\p{P}?")

Steps = BpeTrace | WordPieceTrace | UnigramTrace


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


def words(tokenizer: Tokenizer, text: str, *, special: bool = False) -> list[PreToken]:
    """The pre-tokenizer's parts. One that holds several marked words is divided where its tokens are.

    >>> import tokviz
    >>> [word.text for word in words(tokviz.load("mistral-7b"), "Two words.")]
    ['▁Two', '▁words.']
    """
    return list(tokenizer.pre_tokens(tokenizer.encode(text, special=special), special))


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


class NoSteps(NamedTuple):
    reason: str
    untraceable: bool = False
    """The library did take steps, but not ones that can be replayed."""


def trace(tokenizer: Tokenizer, word: PreToken) -> Steps | NoSteps:
    """The steps from a word to its tokens, or why there are none to show.

    >>> import tokviz
    >>> llama = tokviz.load("llama3")
    >>> [llama.piece(step.merge.made.id) for step in trace(llama, words(llama, "strawberry")[0]).steps]
    ['er', 'st', 'str', 'err', 'aw', 'erry', 'berry']
    """
    if word.reserved:
        return NoSteps(f"{tokenizer.name} reserves this token, and picks it out before its model runs.")
    steps = tokenizer.trace(word.text, word.before)
    if steps is None and tokenizer.fixed_rule:
        return NoSteps(f"{tokenizer.name} follows one rule: {tokenizer.fixed_rule}.")
    if steps is None:
        return NoSteps(f"{tokenizer.name} does not tell how it arrives at its tokens.")
    if steps.ids != word.ids:
        return NoSteps(
            f"{tokenizer.name} cannot be traced on this word: the standard {tokenizer.algorithm} steps "
            "do not end in the tokens that its library gives, so none are shown. The tokens are exact.",
            untraceable=True,
        )
    return steps
