"""One tokenizer's running totals, by row and by group."""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.audit.framing import Framing
from tokviz.audit.scanner import Batch, BatchScan
from tokviz.engines import Tokenizer
from tokviz.text import Ints, count_between

MAX_GROUPS = 1_000
"""Past this many, the smallest are pooled in one more."""
MOST_ROWS = 100
MOST_WORDS = 25

_LONGEST_WORD = 200
_WORTH_MERGING = 100_000

Longs = NDArray[np.int64]


class Totals(NamedTuple):
    characters: int
    solid: int
    words: int
    tokens_among_words: int
    """The tokens of the rows whose script separates words."""
    split_words: int
    lost: int
    altered: int


class Word(NamedTuple):
    text: str
    tokens: int
    row: int
    """The place in the audit of the first row where it takes that many."""
    start: int
    end: int


class Tally:
    def __init__(self, tokenizer: Tokenizer, framing: Framing | None = None) -> None:
        self.tokenizer = tokenizer
        self.framing = framing
        """Where the rows hold conversations."""
        self._tokens = array("i")
        self._totals = np.zeros((len(Totals._fields), MAX_GROUPS + 1), dtype=np.int64)
        # A count for every ID in every group would not fit, so only the pairs that occur are kept.
        self._uses: list[tuple[Longs, Longs]] = []
        self.words: list[Word] = []
        """The different words that take the most tokens, worst first."""
        self.not_decoded: list[int] = []
        """The places of the first rows that do not decode back."""

    @property
    def tokens(self) -> Ints:
        """Of each row; of a conversation, in its template."""
        return self.framing.tokens if self.framing else self.text_tokens

    @property
    def text_tokens(self) -> Ints:
        """Of each row's own text, which is what the figures on characters and words describe."""
        return np.frombuffer(self._tokens, dtype=np.int32)

    def totals(self, group: int | None) -> Totals:
        return Totals(*(self._totals.sum(axis=1) if group is None else self._totals[:, group]).tolist())

    def uses(self, group: int | None) -> Longs:
        """How often each ID occurs, for those that do."""
        self._merge()
        (keys, counts), size = self._uses[0], self.tokenizer.size
        if group is None:
            overall = np.bincount(keys % size, counts).astype(np.int64)
            return overall[overall > 0]
        return counts[slice(*np.searchsorted(keys, [group * size, (group + 1) * size]))]

    def add(self, batch: Batch, groups: Ints, scan: BatchScan, firsts: Ints | None = None) -> None:
        """Where a row may be several of the batch's texts, `firsts` has each row's first, and the end."""
        firsts = np.arange(len(groups) + 1, dtype=np.int32) if firsts is None else firsts
        self._add_words(batch, scan.pieces, batch.edges[firsts])
        altered = np.logical_or.reduceat(scan.altered, firsts[:-1])
        room = MOST_ROWS - len(self.not_decoded)
        self.not_decoded += (len(self._tokens) + np.flatnonzero(altered)[:room]).tolist()
        self._tokens.frombytes(np.add.reduceat(scan.tokens, firsts[:-1], dtype=np.int32).tobytes())
        altered_rows = np.zeros_like(scan.altered)
        altered_rows[firsts[:-1]] = altered
        groups = np.repeat(groups, np.diff(firsts))
        split = count_between(scan.pieces > 1, batch.word_edges)
        among_words = scan.tokens * batch.spaced
        by_row = batch.characters, batch.solid, batch.word_counts, among_words, split, scan.lost, altered_rows
        for totals, values in zip(self._totals, by_row, strict=True):
            totals += np.bincount(groups, values, MAX_GROUPS + 1).astype(np.int64)
        if self.tokenizer.has_vocabulary:
            self._add_uses(groups, scan)

    def _add_uses(self, groups: Ints, scan: BatchScan) -> None:
        keys = np.repeat(groups.astype(np.int64) * self.tokenizer.size, scan.tokens) + scan.ids
        self._uses.append(np.unique(keys, return_counts=True))
        if sum(len(keys) for keys, _ in self._uses[1:]) > max(len(self._uses[0][0]), _WORTH_MERGING):
            self._merge()

    def _merge(self) -> None:
        if len(self._uses) > 1:
            keys, counts = map(np.concatenate, zip(*self._uses, strict=True))
            order = np.argsort(keys, kind="stable")  # quick on runs that are already in order
            firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            self._uses = [(keys[order[firsts]], np.add.reduceat(counts[order], firsts))]

    def _add_words(self, batch: Batch, pieces: Ints, edges: Ints) -> None:
        to_beat = self.words[-1].tokens if len(self.words) == MOST_WORDS else 1
        candidates = np.flatnonzero(pieces > to_beat)
        found: dict[str, Word] = {}
        for index in candidates[np.argsort(-pieces[candidates], kind="stable")].tolist():
            start, end = batch.words[index].tolist()
            if (text := batch.text[start : min(end, start + _LONGEST_WORD)]) not in found:
                row = int(np.searchsorted(edges, start, side="right")) - 1
                offset = int(edges[row])
                found[text] = Word(
                    text, int(pieces[index]), len(self._tokens) + row, start - offset, end - offset
                )
                if len(found) == MOST_WORDS:
                    break
        worst: dict[str, Word] = {}
        for word in sorted([*self.words, *found.values()], key=lambda word: -word.tokens):
            worst.setdefault(word.text, word)
        self.words = list(worst.values())[:MOST_WORDS]
