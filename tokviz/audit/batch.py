"""Some rows end to end as arrays, with their words: all that does not depend on the tokenizer."""

from collections.abc import Sequence

import numpy as np

from tokviz.text import Ints, code_points, count_among, count_between, edges_of, well_formed
from tokviz.words import WordFinder

_MOST_UNSPACED = 0.1


class Batch:
    """A row in Chinese, Thai or another script without spaces has no words to count.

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
        finder = WordFinder(self.text, self.points)
        self.solid = self.characters + 1 - count_between(finder.whitespace(), self.edges)
        """How many of each row's characters are not whitespace."""
        self.spaced = count_between(finder.unspaced(), self.edges) <= _MOST_UNSPACED * self.solid
        """Which rows are in a script that separates its words."""
        words = finder.spans()
        counts = count_among(words[:, 0], self.edges)
        self.words = words if self.spaced.all() else words.compress(np.repeat(self.spaced, counts), axis=0)
        self.word_counts = counts * self.spaced
        self.word_edges = edges_of(self.word_counts)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every place in some spans.

    >>> ranges(np.array([3, 7]), np.array([2, 1])).tolist()
    [3, 4, 7]
    """
    return np.repeat(starts - edges_of(lengths)[:-1], lengths) + np.arange(lengths.sum(), dtype=np.int32)
