"""The one pass over the data: this thread reads and adds up, while others encode.

A row is remembered by its number, group, length and tokens only, so memory hardly grows with the file.
"""

import os
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.audit.dataset import Part
from tokviz.audit.scanner import Batch, BatchScan, Scanner
from tokviz.engines import Tokenizer
from tokviz.errors import InputError, LimitError
from tokviz.files.table import folded
from tokviz.limits import MAX_CHARACTERS, check_tokenizers
from tokviz.text import Ints, count_between, well_formed

MAX_GROUPS = 1_000
MOST_ROWS = 100
MOST_WORDS = 25
BATCH_CHARACTERS = 500_000
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 500

_LONGEST_WORD = 200
_WORTH_MERGING = 100_000
_NO_GROUP = "(blank)"
_THREADS = min(os.cpu_count() or 1, 4)

Longs = NDArray[np.int64]


class RowLocation(NamedTuple):
    file: str
    row: int
    group: str


class Chunk(NamedTuple):
    texts: list[str]
    groups: Ints
    progress: float


class Rows:
    """Reads the rows in chunks, and keeps of each what is needed in order to point at it later."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.group_names: list[str] = []
        self.blank = 0
        """Rows that were left out for having no text."""
        self._numbers, self._groups, self._characters = array("i"), array("i"), array("i")
        self._part_ends: list[int] = []
        self._group_of: dict[str, int] = {}
        self._random = np.random.default_rng(0)
        self._reservoir: list[tuple[float, str]] = []

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def groups(self) -> Ints:
        return np.frombuffer(self._groups, dtype=np.int32)

    @property
    def characters(self) -> Ints:
        return np.frombuffer(self._characters, dtype=np.int32)

    @property
    def sample(self) -> list[str]:
        """The openings of some rows, drawn evenly from the whole file, and the same on every run."""
        return [well_formed(text)[0] for _, text in self._reservoir]

    def place(self, index: int) -> RowLocation:
        part = self.parts[bisect_right(self._part_ends, index)]
        return RowLocation(part.name, self._numbers[index], self.group_names[self._groups[index]])

    def read(self) -> Iterator[Chunk]:
        lengths = [part.rough_length() for part in self.parts]
        texts: list[str] = []
        size = 0
        for position, part in enumerate(self.parts):
            for number, text, given in part.entries():
                if not text or text.isspace():
                    self.blank += 1
                    continue
                size += len(text) + 1
                if size > BATCH_CHARACTERS:
                    _check_length(part, number, text)
                    if texts:
                        yield self._chunk(texts, (sum(lengths[:position]) + number) / sum(lengths))
                    texts, size = [], len(text) + 1
                texts.append(text)
                self._numbers.append(number)
                group = part.name if given is None else given
                self._groups.append(self._group_of[group] if group in self._group_of else self._new(group))
            self._part_ends.append(len(self))
        if not texts:
            read = "; ".join(f"{part.name} ({part.reading})" for part in self.parts[:3])
            raise InputError(f"There is no text to audit in {read}. Choose another column or file.")
        yield self._chunk(texts, 1.0)

    def _chunk(self, texts: list[str], progress: float) -> Chunk:
        self._characters.extend(map(len, texts))
        keys = self._random.random(len(texts))
        to_beat = self._reservoir[-1][0] if len(self._reservoir) == SAMPLE_ROWS else 1.0
        candidates = [(keys[at], texts[at][:SAMPLE_CHARACTERS]) for at in np.flatnonzero(keys < to_beat)]
        self._reservoir = sorted(self._reservoir + candidates)[:SAMPLE_ROWS]
        return Chunk(texts, np.array(self._groups[-len(texts) :], dtype=np.int32), min(progress, 1.0))

    def _new(self, spelling: str) -> int:
        """`en`, `EN` and ` en` are one group, under the first of those spellings."""
        key = folded(spelling)
        if key not in self._group_of:
            if len(self.group_names) == MAX_GROUPS:
                raise LimitError(
                    f"There are over the limit of {MAX_GROUPS:,} groups. "
                    "Group by a column with fewer values, such as a language."
                )
            self._group_of[key] = len(self.group_names)
            self.group_names.append(well_formed(" ".join(spelling.split()))[0] or _NO_GROUP)
        self._group_of[spelling] = self._group_of[key]
        return self._group_of[key]


def _check_length(part: Part, number: int, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"Row {number:,} of {part.name} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,} "
            "a row. Split it."
        )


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
    """One tokenizer's running totals, by row and by group."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._tokens = array("i")
        self._totals = np.zeros((len(Totals._fields), MAX_GROUPS), dtype=np.int64)
        # A count for every ID in every group would not fit, so only the pairs that occur are kept.
        self._uses: list[tuple[Longs, Longs]] = []
        self.words: list[Word] = []
        """The different words that take the most tokens, worst first."""
        self.not_decoded: list[int] = []
        """The places of the first rows that do not decode back."""

    @property
    def tokens(self) -> Ints:
        """Of each row."""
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

    def add(self, batch: Batch, groups: Ints, scan: BatchScan) -> None:
        self._add_words(batch, scan.pieces)
        altered = np.flatnonzero(scan.altered)[: MOST_ROWS - len(self.not_decoded)]
        self.not_decoded += (len(self._tokens) + altered).tolist()
        self._tokens.frombytes(scan.tokens.tobytes())
        split = count_between(scan.pieces > 1, batch.word_edges)
        among_words = scan.tokens * batch.spaced
        by_row = batch.characters, batch.solid, batch.word_counts, among_words, split, scan.lost, scan.altered
        for totals, values in zip(self._totals, by_row, strict=True):
            totals += np.bincount(groups, values, MAX_GROUPS).astype(np.int64)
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

    def _add_words(self, batch: Batch, pieces: Ints) -> None:
        to_beat = self.words[-1].tokens if len(self.words) == MOST_WORDS else 1
        candidates = np.flatnonzero(pieces > to_beat)
        found: dict[str, Word] = {}
        for index in candidates[np.argsort(-pieces[candidates], kind="stable")].tolist():
            start, end = batch.words[index].tolist()
            if (text := batch.text[start : min(end, start + _LONGEST_WORD)]) not in found:
                row = int(np.searchsorted(batch.edges, start, side="right")) - 1
                offset = int(batch.edges[row])
                found[text] = Word(
                    text, int(pieces[index]), len(self._tokens) + row, start - offset, end - offset
                )
                if len(found) == MOST_WORDS:
                    break
        worst: dict[str, Word] = {}
        for word in sorted([*self.words, *found.values()], key=lambda word: -word.tokens):
            worst.setdefault(word.text, word)
        self.words = list(worst.values())[:MOST_WORDS]


class Audit(NamedTuple):
    rows: Rows
    tallies: Mapping[str, Tally]
    """By the tokenizers' names as given."""


def audit(
    parts: Sequence[Part],
    tokenizers: Mapping[str, Tokenizer],
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Audit:
    check_tokenizers(len(tokenizers))
    rows = Rows(parts)
    tallies = {name: Tally(tokenizer) for name, tokenizer in tokenizers.items()}
    scanners = [Scanner(tokenizer) for tokenizer in tokenizers.values()]
    waiting: deque[tuple[Chunk, Future[tuple[Batch, list[BatchScan]]]]] = deque()

    def scan(texts: list[str]) -> tuple[Batch, list[BatchScan]]:
        batch = Batch(texts)
        return batch, [scanner.scan(batch) for scanner in scanners]

    def add_oldest() -> None:
        chunk, future = waiting.popleft()
        batch, scans = future.result()
        for tally, found in zip(tallies.values(), scans, strict=True):
            tally.add(batch, chunk.groups, found)
        progress(chunk.progress, 1.0)

    with ThreadPoolExecutor(_THREADS) as pool:
        for chunk in rows.read():
            waiting.append((chunk, pool.submit(scan, chunk.texts)))
            if len(waiting) > _THREADS:  # `Executor.map` would read the whole file ahead
                add_oldest()
        while waiting:
            add_oldest()
    return Audit(rows, tallies)
