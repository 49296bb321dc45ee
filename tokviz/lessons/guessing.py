"""Guess the cuts: a learner's marks, scored against a real tokenizer."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from tokviz.errors import InputError, LimitError
from tokviz.text import counted
from tokviz.tokenization import Tokenization
from tokviz.unicode.graphemes import boundaries, graphemes

MAX_CHARACTERS = 120

_STROKE = "\N{ARABIC TATWEEL}"
_JOINS_NEXT = regex.compile(r"(?=[\p{Arabic}\p{Syriac}\u0640])[\p{jt=D}\p{jt=C}]\p{jt=T}*")
_JOINS_PREVIOUS = regex.compile(r"[\p{jt=D}\p{jt=R}\p{jt=C}]")


class Score(NamedTuple):
    """Gap `n` is the one before grapheme `n`."""

    found: list[int]
    missed: list[int]
    extra: list[int]
    hidden: int
    """Cuts inside a character, where nobody could put a mark. They do not count."""

    @property
    def share(self) -> float:
        """Marking every gap must not win, so wrong marks count as much as missed cuts."""
        total = len(self.found) + len(self.missed) + len(self.extra)
        return len(self.found) / total if total else 1.0

    @property
    def points(self) -> int:
        return round(100 * self.share)

    @property
    def marks(self) -> list[int]:
        return sorted(self.found + self.extra)

    @property
    def cuts(self) -> list[int]:
        return sorted(self.found + self.missed)

    def sentence(self, name: str) -> str:
        cuts = len(self.cuts)
        found = f"you found {len(self.found)} of {name}’s {counted(cuts, 'cut')}"
        wrong = counted(len(self.extra), "wrong mark") if self.extra else "no wrong marks"
        opening = found if cuts else f"{name} makes no cut between these characters"
        return f"{self.share:.0%}: {opening}, with {wrong}.{self._inside}"

    def solution(self, name: str) -> str:
        return f"{name} makes {counted(len(self.cuts), 'cut')} between these characters.{self._inside}"

    @property
    def _inside(self) -> str:
        return f" It also makes {counted(self.hidden, 'cut')} inside characters." if self.hidden else ""


def letters(phrase: str) -> list[str]:
    """What the learner may cut between."""
    if len(phrase) > MAX_CHARACTERS:
        raise LimitError(
            f"The phrase has {len(phrase):,} characters; the limit is {MAX_CHARACTERS}. Shorten it."
        )
    if len(found := graphemes(phrase)) < 2:
        raise InputError("Type a phrase of at least two characters.")
    return found


def with_cuts(phrase: str, gaps: Collection[int]) -> str:
    """
    >>> with_cuts("strawberry", [3, 5])
    'str|aw|berry'
    """
    return "".join("|" * (gap in gaps) + letter for gap, letter in enumerate(graphemes(phrase)))


def shapes(letters: Sequence[str]) -> list[str]:
    """Each letter as it is drawn: in a cursive script, with a stroke to each neighbour that it joins."""
    strokes = [
        _STROKE if _JOINS_NEXT.fullmatch(one) and _JOINS_PREVIOUS.match(other) else ""
        for one, other in pairwise(["", *letters, ""])
    ]
    return [
        before + letter + after for letter, (before, after) in zip(letters, pairwise(strokes), strict=True)
    ]


def score(result: Tokenization, marks: Collection[int]) -> Score:
    """Where a tokenizer drops the space between two tokens, a mark on either side of it is right.

    >>> import tokviz
    >>> score(tokviz.load("llama3").encode("strawberry"), [5, 7])  # str|aw|berry
    Score(found=[5], missed=[3], extra=[7], hidden=0)
    """
    gaps = dict(enumerate(boundaries(result.text).tolist()[1:-1], start=1))
    unused, found, missed, hidden = set(marks) & gaps.keys(), [], [], 0
    for left, right in pairwise(token for token in result if token.start < token.end):
        fitting = [gap for gap, place in gaps.items() if left.end <= place <= right.start]
        if not fitting:
            hidden += 1
        elif marked := unused.intersection(fitting):
            found.append(min(marked))
            unused -= marked
        else:
            missed.append(fitting[0])
    return Score(found, missed, sorted(unused), hidden)
