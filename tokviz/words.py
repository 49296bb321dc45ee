"""What a word is, for every figure that counts words: a run of letters and digits, with inner apostrophes.

Marks, joiners and underscores belong to the run, much as in UAX #29. Punctuation and emoji are not words.
"""

import sys

import numpy as np
import regex
from numpy.typing import NDArray

from tokviz.text import Ints, Lookup, Mask, code_points, runs

_WORD = r"\w+(?:['’]\w+)*"
_NOT_WORD = r"\p{RI}{2}|(?=\S)\X"
WORD_OR_SYMBOL = f"{_WORD}|{_NOT_WORD}"
"""A word, else one flag or other grapheme: the tokens of the `words` baseline."""
_DEFINITION = regex.compile(f"({_WORD})|{_NOT_WORD}")

UNSPACED_SCRIPTS = (
    *("Hani", "Hira", "Kana", "Yiii", "Tibt"),
    *("Thai", "Laoo", "Khmr", "Mymr", "Lana", "Tavt", "Java", "Bali"),
)
"""Scripts that put no spaces between words, and so have none to count, by their ISO 15924 codes."""

# A character's class is a set of these bits. One that `_JOINS` may be part of its neighbour's grapheme.
_IN_WORD, _APOSTROPHE, _JOINS, _SPACE, _UNSPACED = 1, 2, 4, 8, 16
_BITS = {
    _IN_WORD: regex.compile(r"\w"),
    _APOSTROPHE: regex.compile("['’]"),
    _JOINS: regex.compile(r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}]"),
    _SPACE: regex.compile(r"\p{White_Space}"),
    _UNSPACED: regex.compile("[ーｰ" + "".join(rf"\p{{Script={code}}}" for code in UNSPACED_SCRIPTS) + "]"),
}
_CLASSES = Lookup(
    sys.maxunicode + 1,
    lambda point: sum(bit for bit, pattern in _BITS.items() if pattern.match(chr(point))),
    np.uint8,
)


class WordFinder:
    """A text's words, found from a table of characters: many times quicker than matching the pattern.

    >>> text = "Don't re-read it ❤️"
    >>> [text[start:end] for start, end in WordFinder(text).spans()]
    ["Don't", 're', 'read', 'it']
    """

    def __init__(self, text: str, points: NDArray[np.integer] | None = None) -> None:
        self._text = text
        self._classes: NDArray[np.uint8] = _CLASSES[code_points(text) if points is None else points]

    def whitespace(self) -> Mask:
        return self._having(_SPACE)

    def unspaced(self) -> Mask:
        """Which characters are of one of `UNSPACED_SCRIPTS`."""
        return self._classes >= _UNSPACED

    def spans(self) -> Ints:
        """One `[start, end]` row for each word."""
        classes, inside = self._classes, self._having(_IN_WORD)
        apostrophes = np.flatnonzero(classes[1:-1] == _APOSTROPHE) + 1
        inside[apostrophes[inside[apostrophes - 1] & inside[apostrophes + 1]]] = True
        spans = runs(inside)
        starts = spans[:, 0]
        doubtful = starts[(classes.take(starts) | classes.take(starts - 1, mode="clip")) & _JOINS > 0]
        return runs(self._by_pattern(inside, doubtful)) if len(doubtful) else spans

    def _by_pattern(self, inside: Mask, doubtful: Ints) -> Mask:
        """A mark that opens a run may belong to an emoji, so the pattern decides, from space to space."""
        spaces = np.flatnonzero(self.whitespace())
        # A sign such as U+0600 takes the space after it into its grapheme.
        spaces = np.r_[0, spaces[self._classes.take(spaces - 1, mode="clip") & _JOINS == 0], len(inside)]
        for after in np.unique(spaces.searchsorted(doubtful, side="right")).tolist():
            start, end = spaces[after - 1 : after + 1].tolist()
            inside[start:end] = False
            for match in _DEFINITION.finditer(self._text, start, end):
                inside[match.start() : match.end()] = bool(match[1])
        return inside

    def _having(self, bit: int) -> Mask:
        return (self._classes & bit).astype(bool)


def word_count(text: str) -> int:
    """
    >>> word_count("It's 5 o'clock — go!")
    4
    """
    return len(WordFinder(text).spans())
