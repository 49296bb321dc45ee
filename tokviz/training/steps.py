"""What the three small trainers share: a corpus as counted words, and a record of each step."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tokviz.engines.base import as_ids
from tokviz.errors import InputError, LimitError
from tokviz.text import covered, runs
from tokviz.tokenization import Change, Kind, Tokenization

MAX_CHARACTERS = 1_000
MAX_STEPS = 60
MAX_CANDIDATES = 6

# Scripts without spaces would make a whole line one word, and Unigram's work grows with a word's square.
_WORD = re.compile(r"\S{1,24}")

Cuts = dict[str, tuple[str, ...]]
"""Each word's pieces."""


class Candidate(NamedTuple):
    """A pair that could be merged, or a single piece that could be pruned."""

    parts: tuple[str, ...]
    piece: str
    seen: int
    score: float


@dataclass(frozen=True)
class TrainingStep:
    """The corpus after a move. Step 0 is the start, and has no candidates."""

    words: Counter[str]
    vocabulary: tuple[str, ...]
    cuts: Cuts
    candidates: tuple[Candidate, ...] = ()
    """The leading moves that were open. The first was made."""
    continuation: str = ""
    """What marks a piece that does not begin its word."""

    @property
    def length(self) -> int:
        """The corpus, in tokens."""
        return sum(len(self.cuts[word]) * count for word, count in self.words.items())


def count_words(text: str) -> Counter[str]:
    """
    >>> count_words("low low lower")
    Counter({'low': 2, 'lower': 1})
    """
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"The corpus has {len(text):,} characters; step by step, the limit is {MAX_CHARACTERS:,}. "
            "Shorten it, or use it under “Train or extend”."
        )
    if words := Counter(_WORD.findall(text)):
        return words
    raise InputError("The corpus is empty. Type a few words to learn from.")


def alphabet(cuts: Cuts) -> tuple[str, ...]:
    return tuple(sorted({piece for pieces in cuts.values() for piece in pieces}))


def recut(name: str, text: str, step: TrainingStep) -> Tokenization:
    """The corpus as it is cut at a step, in the form that the token view draws."""
    numbers = {piece: number for number, piece in enumerate(step.vocabulary)}
    tokens = []
    for word in _WORD.finditer(text):
        end = word.start()
        for index, piece in enumerate(step.cuts[word[0]]):
            start, end = end, end + len(piece.removeprefix(step.continuation) if index else piece)
            tokens.append((numbers[piece], start, end))
    ids, starts, ends = (as_ids(column) for column in zip(*tokens, strict=True))
    kinds = np.full(len(ids), Kind.TEXT.code, dtype=np.uint8)
    spaces = runs(~covered(starts, ends, len(text)))
    fingerprint = hashlib.sha256("\n".join(step.vocabulary).encode()).hexdigest()
    return Tokenization(name, fingerprint, text, ids, starts, ends, kinds, spaces, _Pieces(step))


def just_changed(text: str, steps: Sequence[TrainingStep], index: int) -> list[tuple[int, int]]:
    """The tokens that a step made: each merged pair, or what stands in for a pruned piece.

    >>> from tokviz.training.trainers import train_bpe
    >>> just_changed("abc abd", train_bpe("abc abd"), 1)
    [(0, 2), (4, 6)]
    """
    before, after = (
        {(token.start, token.end) for token in recut("", text, steps[at])}
        for at in (max(index - 1, 0), index)
    )
    return sorted(after - before)


@dataclass(frozen=True)
class _Pieces:
    step: TrainingStep

    def piece(self, token_id: int) -> str:
        return self.step.vocabulary[token_id]

    def token_bytes(self, token_id: int) -> bytes:
        piece = self.piece(token_id)
        return (piece.removeprefix(self.step.continuation) or piece).encode()

    def changes(self, text: str) -> list[Change]:
        return []
