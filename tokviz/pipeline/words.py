"""An excerpt's words as a tokenizer's model gets them, their tokens, and the steps between the two.

The steps are replayed, and count only if the library agrees.

An excerpt is encoded as a text of its own, so its first and last words may be tokenized otherwise than in the
whole text. So may a long run of one character, and a word whose best Unigram paths tie, since `sentencepiece`
settles a tie by the rounding of its running total. A SentencePiece BPE that merges through entries marked
unused cannot be traced on those words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from tokviz.engines import Tokenizer
from tokviz.engines.base import as_ids
from tokviz.engines.bpe import BpeTrace
from tokviz.engines.pre_tokens import PreToken
from tokviz.engines.unigram import UnigramTrace
from tokviz.engines.wordpiece import WordPieceTrace
from tokviz.errors import InputError
from tokviz.text import Ints
from tokviz.unicode.graphemes import boundaries

MAX_EXCERPT = 300
_EASILY_DRAWN = 16  # bytes

# Where a word ends and a space follows, tokenizers cut anyway. Failing that, a grapheme's edge has to do.
_WORD_END = regex.compile(r"(?<=\S) (?=\S)")
# Where a run of digits, letters or signs starts and ends decides its tokens. What lies beyond does not.
_RUN_END = r"[\p{L}\p{N}][\s\p{P}]"
_NEXT_RUN_END, _LAST_RUN_END = regex.compile(_RUN_END), regex.compile(_RUN_END, regex.REVERSE)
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


def excerpt(text: str, at: int, limit: int = MAX_EXCERPT, *, starts: Sequence[Ints] = ()) -> Excerpt:
    """At most `limit` characters around a place, cut between words where there are any.

    Inside a run, a cut would shift its tokens, such as groups of three digits. So it falls on one of the
    `token_starts` of the first tokenizer in `starts`, and if possible on those of the others too.

    >>> excerpt("one two three four five six seven eight nine", 20, limit=28).text
    ' three four five six seven'
    >>> excerpt("111222333444555666777888999", 13, limit=20, starts=[as_ids(range(0, 27, 3))]).text
    '333444555666777'
    """
    at = max(0, min(at, len(text) - 1))
    start = max(0, min(at - limit // 2, len(text) - limit))
    end = min(start + limit, len(text))
    # A cut can change the tokens beside it, so it stays well away from the place.
    if start > 0:
        start = min(_edges(text, start, (start + at) // 2, starts), default=start)
    if end < len(text):
        end = max(_edges(text, (at + end) // 2, end, starts), default=end)
    return Excerpt(text[start:end], start, len(text))


def _edges(text: str, low: int, high: int, starts: Sequence[Ints]) -> list[int]:
    """Good places to cut between two others."""
    part = text[low:high]
    if found := [low + match.start() for match in _WORD_END.finditer(part)]:
        return found
    edges = low + boundaries(part)[1:-1]
    for preferred in starts:
        shared = edges[np.isin(edges, preferred)]
        edges = shared if len(shared) else edges
    return [int(edge) for edge in edges]


def context(text: str, at: int) -> range:
    """The part of a text that decides the tokens of an excerpt around a place."""
    before = _LAST_RUN_END.search(text, 0, max(0, at - MAX_EXCERPT))
    after = _NEXT_RUN_END.search(text, at + MAX_EXCERPT)
    return range(before.start() if before else 0, after.end() if after else len(text))


def token_starts(tokenizer: Tokenizer, text: str, span: range, *, special: bool = False) -> Ints:
    """Where the tokens of a `context` start in the text."""
    try:
        return tokenizer.encode(text[span.start : span.stop], special=special).starts + span.start
    except InputError:  # a run too long for its library, of which an excerpt can still be followed
        return as_ids([])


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
