"""Some rows end to end as arrays, with their words: all that does not depend on the tokenizer."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from tokviz.text import Ints, Lookup, code_points, runs, well_formed

_UNSPACED_SCRIPTS = ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan", "Yi")
_UNSPACED = "[" + "".join(rf"\p{{Script={script}}}" for script in _UNSPACED_SCRIPTS) + "ーｰ]"
_MOST_UNSPACED = 0.1
_OTHER, _SPACE, _WORD, _NO_WORDS = range(4)
_PATTERNS = {
    _NO_WORDS: regex.compile(_UNSPACED),
    _OTHER: regex.compile(r"[\p{Variation_Selector}\p{Me}]"),  # the marks that belong to emoji
    _WORD: regex.compile(r"[\p{L}\p{M}\p{Nd}]"),
    _SPACE: regex.compile(r"\p{White_Space}"),
}


_CLASSES = Lookup(
    sys.maxunicode + 1,
    lambda point: next((kind for kind, pattern in _PATTERNS.items() if pattern.match(chr(point))), _OTHER),
    np.uint8,
)


class Batch:
    """A word is a run of letters, digits and their marks. Chinese, Thai and the like have none to count.

    >>> batch = Batch(["Hi, you", "猫が好き OK"])
    >>> [batch.text[start:end] for start, end in batch.words], batch.word_counts.tolist()
    (['Hi', 'you'], [2, 0])
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.text, replaced = well_formed(" ".join([*texts, ""]))
        self.texts = [well_formed(text)[0] for text in texts] if replaced else texts
        self.points = code_points(self.text).astype(np.intp)  # once, for every table that it indexes
        self.characters = np.fromiter(map(len, texts), dtype=np.int32, count=len(texts))
        self.edges = edges_of(self.characters + 1)
        """Where each row starts in `text`, and where the last ends. Each has a space after it."""
        classes = _CLASSES[self.points]
        self.solid = self.characters + 1 - count_between(classes == _SPACE, self.edges)
        """How many of each row's characters are not whitespace."""
        self.spaced = count_between(classes == _NO_WORDS, self.edges) <= _MOST_UNSPACED * self.solid
        """Which rows are in a script that separates its words."""
        words = runs(classes == _WORD)
        counts = count_among(words[:, 0], self.edges)
        self.words = words if self.spaced.all() else words.compress(np.repeat(self.spaced, counts), axis=0)
        self.word_counts = counts * self.spaced
        self.word_edges = edges_of(self.word_counts)


def edges_of(lengths: NDArray[Any]) -> Ints:
    """Where things of these lengths start if laid end to end, and where the last ends."""
    edges = np.zeros(len(lengths) + 1, dtype=np.int32)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every place in some spans.

    >>> ranges(np.array([3, 7]), np.array([2, 1])).tolist()
    [3, 4, 7]
    """
    return np.repeat(starts - edges_of(lengths)[:-1], lengths) + np.arange(lengths.sum(), dtype=np.int32)


def count_among(places: NDArray[Any], edges: Ints) -> Ints:
    """How many of some places, which are in order, lie between each edge and the next."""
    return np.diff(np.searchsorted(places, edges)).astype(np.int32)


def count_between(mask: NDArray[np.bool_], edges: Ints) -> Ints:
    return count_among(np.flatnonzero(mask), edges)
