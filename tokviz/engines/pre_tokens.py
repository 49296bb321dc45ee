"""Pre-tokens: the parts of a text that a model gets one at a time, each with the tokens made of it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from tokviz.tokenization import Token, Tokenization

_BEFORE_SPACE = re.compile(r"(?<=[\S\x1c-\x1f])(?=[^\S\x1c-\x1f])")  # only Python calls those four spaces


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


def from_tokens(text: str, tokens: list[Token], *, reserved: bool = False, before: str = "") -> PreToken:
    return PreToken(text, tokens[0].start, max(token.end for token in tokens), tokens, reserved, before)


def between_specials(
    result: Tokenization, special_ids: Collection[int], split: Callable[[PreToken], Iterable[PreToken]]
) -> Iterator[PreToken]:
    """Each special token by itself, and what `split` makes of the stretches between them."""
    start, specials = 0, set(special_ids)
    tokens: list[Token] = []
    for token in result:
        if token.id not in specials:
            tokens.append(token)
            continue
        yield from split(PreToken(result.text[start : token.start], start, token.start, tokens))
        yield from_tokens(token.piece, [token], reserved=True)
        start, tokens = token.end, []
    yield from split(PreToken(result.text[start:], start, len(result.text), tokens))


def at_spans(stretch: PreToken, spans: Iterable[tuple[int, int]]) -> Iterator[PreToken]:
    starts = [token.start - stretch.start for token in stretch.tokens]
    for start, end in spans:
        last = len(starts) if end == len(stretch.text) else bisect_left(starts, end)  # a mark may close it
        tokens = stretch.tokens[bisect_left(starts, start) : last]
        yield PreToken(stretch.text[start:end], stretch.start + start, stretch.start + end, tokens)


def at_spaces(stretch: PreToken) -> Iterator[PreToken]:
    """For a model that gets the text whole: a part for each word, except where a token joins two."""
    inside = {at - stretch.start for token in stretch.tokens for at in range(token.start + 1, token.end)}
    cuts = [match.start() for match in _BEFORE_SPACE.finditer(stretch.text) if match.start() not in inside]
    return at_spans(stretch, pairwise([0, *cuts, len(stretch.text)]) if stretch.text else [])


def at_markers(tokens: list[Token], spellings: list[bytes], marker: str) -> Iterator[PreToken]:
    """No merge and no best path crosses the edge of a token, so the words between can be traced alone."""
    mark, before = marker.encode(), ""
    cuts = [
        at
        for at, (left, right) in enumerate(pairwise(spellings), 1)
        if right.startswith(mark) and not left.endswith(mark)
    ]
    for first, last in pairwise([0, *cuts, len(tokens)] if tokens else []):
        text = b"".join(spellings[first:last]).decode()
        yield from_tokens(text, tokens[first:last], before=before)
        before += text
