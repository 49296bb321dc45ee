"""WordPiece on one word: take the longest entry that fits, then go on from its end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Attempt(NamedTuple):
    """A look-up of the word's characters from `start` to `end`. A miss has no ID."""

    start: int
    end: int
    piece: str
    id: int | None


@dataclass(frozen=True)
class WordPieceTrace:
    word: str
    attempts: list[Attempt]
    """Empty for a word over `limit`, which is not even tried."""
    unknown_id: int
    limit: int

    @property
    def failed(self) -> bool:
        """One stretch without an entry makes the whole word unknown, whatever matched before it."""
        return not self.attempts or self.attempts[-1].id is None

    @property
    def ids(self) -> list[int]:
        if self.failed:
            return [self.unknown_id]
        return [attempt.id for attempt in self.attempts if attempt.id is not None]


def match_longest(
    word: str, lookup: Callable[[str], int | None], *, unknown_id: int, prefix: str = "##", limit: int = 100
) -> WordPieceTrace:
    """Every look-up, in order. A piece inside a word is spelled with `prefix`.

    >>> trace = match_longest("hugs", {"hug": 1, "##s": 2}.get, unknown_id=0)
    >>> [attempt.piece for attempt in trace.attempts], trace.ids
    (['hugs', 'hug', '##s'], [1, 2])
    """
    attempts = []
    start, end = 0, len(word)
    while start < end and len(word) <= limit:
        piece = (prefix if start else "") + word[start:end]
        attempts.append(Attempt(start, end, piece, found := lookup(piece)))
        start, end = (start, end - 1) if found is None else (end, len(word))
    return WordPieceTrace(word, attempts, unknown_id, limit)
