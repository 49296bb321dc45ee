"""What two vocabularies share, compared on what their entries mean. Special tokens are left out.

Case matters, which lowers the overlap of an uncased vocabulary. WordPiece does not record whether a space
came before punctuation or a Chinese character, so those entries count as the starts of words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.engines import Tokenizer
from tokviz.engines.per_tokenizer import per_tokenizer
from tokviz.text import Ints
from tokviz.vocabulary.index import index


class Overlap(NamedTuple):
    shared: int
    only_first: int
    only_second: int

    @property
    def jaccard(self) -> float:
        """The entries in both, as a share of those in either."""
        return self.shared / max(1, self.shared + self.only_first + self.only_second)

    @property
    def of_first(self) -> float:
        """The share of the first vocabulary that the second has too."""
        return self.shared / max(1, self.shared + self.only_first)


class _Distinct(NamedTuple):
    """Each meaning once: a sorted 64-bit hash, and the row that has it."""

    hashes: NDArray[np.int64]
    rows: Ints


def overlap(first: Tokenizer, second: Tokenizer) -> Overlap:
    only_first = len(only_in(first, second))
    shared = len(_distinct(first).rows) - only_first
    return Overlap(shared, only_first, len(_distinct(second).rows) - shared)


def only_in(first: Tokenizer, second: Tokenizer) -> Ints:
    """The rows of the first's index that mean something which no entry of the second does."""
    ours, theirs = _distinct(first), _distinct(second).hashes
    missing = theirs.searchsorted(ours.hashes, "left") == theirs.searchsorted(ours.hashes, "right")
    return np.sort(ours.rows[missing])


@per_tokenizer
def _distinct(tokenizer: Tokenizer) -> _Distinct:
    found = index(tokenizer)
    # Backwards, so that of `<0x41>` and `A` the one that is kept is the later, which the encoder uses.
    rows = np.flatnonzero(found.ordinary).astype(np.int32)[::-1]
    hashes, places = np.unique(np.fromiter(map(hash, found.meanings), np.int64)[rows], return_index=True)
    return _Distinct(hashes, rows[places])
