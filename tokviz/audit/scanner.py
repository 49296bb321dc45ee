"""What one tokenizer does to a batch of rows, worked out from its IDs alone wherever that is exact.

A full `encode` of every row would take many times as long as the library does. But leaving whitespace out,
a row's tokens spell its normalized characters byte for byte. So a table of bytes for each ID and one for each
character place every cut. Only the rows where those two do not add up are encoded with spans.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tokviz.engines import Tokenizer
from tokviz.engines.base import as_ids
from tokviz.engines.round_trip import RoundTripChecker
from tokviz.text import (
    Ints,
    Lookup,
    Mask,
    code_points,
    count_among,
    count_between,
    edges_of,
    is_space,
    well_formed,
)
from tokviz.words import WordFinder

_MOST_UNSPACED = 0.1

_ASCII_WHITESPACE = b" \t\n\r\v\f"
# In place of a character's bytes: the normalizer removes it, or makes a space of it or of part of it.
_DROPPED, _IRREGULAR = -1, -2
_RARE_LETTER = "\U000130a0"  # a hieroglyph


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


class BatchScan(NamedTuple):
    ids: Ints
    """Of all rows, end to end."""
    tokens: Ints
    lost: Ints
    altered: Mask
    """Which rows do not decode back."""
    pieces: Ints
    """How many tokens each of the batch's words takes."""


class Scanner:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._token_bytes = Lookup(tokenizer.size, lambda token_id: _solid(tokenizer.token_bytes(token_id)))
        self._character_bytes = Lookup(sys.maxunicode + 1, self._normalized_bytes, np.int8)
        self._unknown = UnknownFinder(tokenizer)
        self._round_trip = RoundTripChecker(tokenizer)

    def scan(self, batch: Batch) -> BatchScan:
        if not self.tokenizer.has_vocabulary:
            return self._row_by_row(batch)
        rows = self.tokenizer.batch_ids(batch.texts)
        tokens = np.fromiter(map(len, rows), dtype=np.int32, count=len(rows))
        ids, edges = np.concatenate(rows), edges_of(tokens)
        lost, pieces, unsure = self._from_tables(batch, ids, edges)
        if unsure.any():
            self._from_spans(batch, rows, np.flatnonzero(unsure).astype(np.int32), lost, pieces)
        return BatchScan(ids, tokens, lost, self._round_trip.altered(batch.texts, ids, edges), pieces)

    def _row_by_row(self, batch: Batch) -> BatchScan:
        """With no vocabulary there are no tables, so every row needs its spans."""
        results = self.tokenizer.batch_encode(batch.texts)
        words = np.split(batch.words, batch.word_edges[1:-1])
        pieces = [
            result.count_over(spans - start)
            for result, spans, start in zip(results, words, batch.edges, strict=False)
        ]
        ids, tokens = np.concatenate([result.ids for result in results]), as_ids(list(map(len, results)))
        lost = as_ids([result.lost_characters for result in results])
        return BatchScan(ids, tokens, lost, np.zeros(len(results), dtype=bool), np.concatenate(pieces))

    def _from_tables(self, batch: Batch, ids: Ints, edges: Ints) -> tuple[Ints, Ints, Mask]:
        """Each row's lost characters, each word's tokens, and the rows for which these cannot be trusted."""
        sizes = self._character_bytes[batch.points]
        places, lengths = edges_of(sizes.clip(0)), self._token_bytes[ids]
        removed = np.flatnonzero(sizes < 0)
        lost = count_among(removed[sizes[removed] == _DROPPED], batch.edges)
        unsure = count_among(removed[sizes[removed] == _IRREGULAR], batch.edges) > 0
        unknown = self._unknown.guess(batch, ids, edges)
        lengths[unknown.tokens] = places[unknown.ends] - places[unknown.starts]
        held = ranges(unknown.starts, unknown.ends - unknown.starts)
        lost += count_among(
            held[(sizes[held] >= 0) & ~is_space(batch.points[held].astype(np.int32))], batch.edges
        )

        # Each row is measured from its own start, so that one which does not add up spoils no other.
        starts = edges_of(lengths)
        shifts = starts[edges] - places[batch.edges]
        unsure |= (np.diff(shifts) != 0) | unknown.unpaired
        unsure[unknown.rows[starts[unknown.tokens] != places[unknown.starts] + shifts[unknown.rows]]] = True
        words = places.take(batch.words) + np.repeat(shifts[:-1], batch.word_counts)[:, None]
        return lost, _pieces(starts, words), unsure

    def _from_spans(self, batch: Batch, ids: list[Ints], rows: Ints, lost: Ints, pieces: Ints) -> None:
        """Put `lost` and `pieces` right for some rows: in one call, if joining them changes no cut."""
        result = self.tokenizer.encode(" ".join([batch.texts[row] for row in rows.tolist()]))
        if len(rows) > 1 and not np.array_equal(result.ids, np.concatenate([ids[row] for row in rows])):
            for fewer in np.array_split(rows, min(len(rows), 8)):
                self._from_spans(batch, ids, fewer, lost, pieces)
            return
        edges, counts = edges_of(batch.characters[rows] + 1), batch.word_counts[rows]
        lost[rows] = count_between(result.lost_mask(), edges)
        words = ranges(batch.word_edges[rows], counts)
        shifts = np.repeat(edges[:-1] - batch.edges[rows], counts)
        pieces[words] = result.count_over(batch.words[words] + shifts[:, None])

    def _normalized_bytes(self, point: int) -> int:
        char = chr(point)
        normalized = next((change.replacement for change in self.tokenizer.changes(char)), char)
        if not normalized and not (char.isspace() and char not in "\x1c\x1d\x1e\x1f"):
            return _DROPPED
        data = normalized.encode()
        spaced = normalized != char and _solid(data) < len(data) and not char.isspace()
        return _IRREGULAR if spaced or len(data) > np.iinfo(np.int8).max else _solid(data)


def _solid(data: bytes) -> int:
    return len(data.translate(None, _ASCII_WHITESPACE))


def _pieces(cuts: Ints, spans: Ints) -> Ints:
    """One more than the cuts inside each span; none for an empty span at a cut.

    >>> _pieces(np.array([0, 2, 3, 6]), np.array([[0, 0], [0, 2], [1, 6], [4, 4]])).tolist()
    [0, 1, 3, 1]
    """
    is_cut = np.zeros(cuts[-1] + 1, dtype=bool)
    is_cut[cuts] = True
    before = edges_of(is_cut)
    return before.take(spans[:, 1], mode="clip") - before.take(spans[:, 0] + 1, mode="clip") + 1


class UnknownTokens(NamedTuple):
    """Some unknown tokens: their places among the batch's IDs, their rows, and their spans in its text."""

    tokens: Ints
    rows: Ints
    starts: Ints
    ends: Ints
    unpaired: Mask
    """Which rows it could make nothing of."""


class UnknownFinder:
    """Where the text of each unknown token lies.

    WordPiece gives up on a whole word, SentencePiece on a run of characters, and some BPE models on one at a
    time. Two questions about a character cover all: is it unknown, and does an unknown token run past it?
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        def unknowns(text: str) -> int:
            return int(np.count_nonzero(tokenizer.ids(text) == tokenizer.unknown_id))

        self._id = tokenizer.unknown_id
        self._is_unknown = Lookup(sys.maxunicode + 1, lambda point: unknowns(chr(point)) > 0, bool)
        self._runs_on = Lookup(
            sys.maxunicode + 1, lambda point: unknowns(_RARE_LETTER + chr(point) + _RARE_LETTER) == 1, bool
        )

    def guess(self, batch: Batch, ids: Ints, edges: Ints) -> UnknownTokens:
        """Pair unknown tokens with stretches of unknown text, in the rows that have as many of each.

        A word can also be unknown for its length alone, so the caller must check the guess.
        """
        tokens = as_ids([]) if self._id is None else np.flatnonzero(ids == self._id).astype(np.int32)
        starts, ends = self._stretches(batch) if len(tokens) else (tokens, tokens)
        counts, expected = count_among(tokens, edges), count_among(starts, batch.edges)
        agree = counts == expected
        rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts * agree)
        paired = np.repeat(agree, expected)
        return UnknownTokens(tokens[np.repeat(agree, counts)], rows, starts[paired], ends[paired], ~agree)

    def _stretches(self, batch: Batch) -> tuple[Ints, Ints]:
        runs_on = self._runs_on[batch.points]
        runs_on[batch.edges[1:] - 1] = False
        walls = np.flatnonzero(np.concatenate(([True], ~(runs_on[1:] & runs_on[:-1]), [True])))
        after = np.unique(np.searchsorted(walls, np.flatnonzero(self._is_unknown[batch.points]), "right"))
        return walls[after - 1].astype(np.int32), walls[after].astype(np.int32)
