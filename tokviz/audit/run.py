"""The one pass over the data: this thread reads and adds up, while others encode.

A row is remembered by its number, group, length and tokens only, so memory hardly grows with the file.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from tokviz.audit.cells import pieces_of
from tokviz.audit.dataset import Part
from tokviz.audit.framing import Counted, Frame, Framed, Framing, frames_of
from tokviz.audit.rows import (
    BATCH_CHARACTERS,
    SAMPLE_CHARACTERS,
    SAMPLE_ROWS,
    Chunk,
    RowLocation,
    Rows,
    has_strings,
    largest_groups,
)
from tokviz.audit.scanner import Batch, BatchScan, Scanner
from tokviz.audit.tally import MAX_GROUPS, MOST_ROWS, MOST_WORDS, Longs, Tally, Totals, Word
from tokviz.chat.base import Sizes
from tokviz.engines import Tokenizer
from tokviz.files import Skipped
from tokviz.limits import check_tokenizers
from tokviz.text import Ints, edges_of

# Earlier releases had the rows' and the tallies' names here.
__all__ = [
    "BATCH_CHARACTERS",
    "MAX_GROUPS",
    "MOST_ROWS",
    "MOST_WORDS",
    "SAMPLE_CHARACTERS",
    "SAMPLE_ROWS",
    "Audit",
    "Chunk",
    "Longs",
    "RowLocation",
    "Rows",
    "Tally",
    "Totals",
    "Word",
    "audit",
]

_MARKS = {Counted.ESTIMATE: " (estimate)", Counted.TEXT: " (no template)"}
_THREADS = min(os.cpu_count() or 1, 4)


class Audit(NamedTuple):
    rows: Rows
    tallies: Mapping[str, Tally]
    """By the tokenizers' names as given."""

    @property
    def has_conversations(self) -> bool:
        return any(tally.framing for tally in self.tallies.values())

    def label(self, name: str) -> str:
        """The name, marked if its conversations are not in the model's own template."""
        framing = self.tallies[name].framing
        return name + (_MARKS.get(framing.kind, "") if framing else "")


class _Scanned(NamedTuple):
    batch: Batch
    firsts: Ints | None
    scans: list[BatchScan]
    framed: list[Framed | None]


def audit(
    parts: Sequence[Part],
    tokenizers: Mapping[str, Tokenizer],
    progress: Callable[[float, float], None] = lambda done, total: None,
    *,
    frames: Mapping[str, Frame] | None = None,
    skipped: Sequence[Skipped] = (),
) -> Audit:
    """`frames` count conversations; without them, each is found by its tokenizer's name."""
    check_tokenizers(len(tokenizers))
    if not any(part.has_conversations for part in parts):
        frames = {}
    elif frames is None:
        frames = frames_of(tokenizers)

    def one_pass(rows: Rows, is_wasted: Callable[[], bool]) -> Audit:
        tallies = {
            name: Tally(tokenizer, Framing(frames[name]) if frames else None)
            for name, tokenizer in tokenizers.items()
        }
        _add_up(takewhile(lambda _: not is_wasted(), rows.read()), list(tallies.values()), progress)
        return Audit(rows, tallies)

    # The groups worth keeping are the largest, not the first, and it takes a pass of its own to know them.
    first = Rows(parts, skipped)
    done = one_pass(first, lambda: first.pool is not None)
    return (
        done if first.pool is None else one_pass(Rows(parts, skipped, largest_groups(parts)), lambda: False)
    )


def _add_up(
    chunks: Iterable[Chunk], tallies: Sequence[Tally], progress: Callable[[float, float], None]
) -> None:
    scanners = [Scanner(tally.tokenizer) for tally in tallies]
    waiting: deque[tuple[Chunk, Future[_Scanned]]] = deque()

    def scan(texts: list[str]) -> _Scanned:
        firsts, pieces = None, texts
        if has_strings(texts):
            firsts = edges_of(np.array([len(pieces_of(text)) for text in texts]))
            pieces = list(chain.from_iterable(map(pieces_of, texts)))
        batch = Batch(pieces)
        scans = [scanner.scan(batch) for scanner in scanners]
        framed: list[Framed | None] = []
        for tally, found in zip(tallies, scans, strict=True):
            if tally.framing is None:
                framed.append(None)
                continue
            sizes = Sizes(tally.tokenizer)
            sizes.update(zip(pieces, found.tokens.tolist(), strict=True))
            alone = (
                found.tokens if firsts is None else np.add.reduceat(found.tokens, firsts[:-1], dtype=np.int32)
            )
            framed.append(tally.framing.count(texts, alone, sizes))
        return _Scanned(batch, firsts, scans, framed)

    def add_oldest() -> None:
        chunk, future = waiting.popleft()
        batch, firsts, scans, frames = future.result()
        for tally, found, framed in zip(tallies, scans, frames, strict=True):
            tally.add(batch, chunk.groups, found, firsts)
            if tally.framing and framed:
                tally.framing.add(framed)
        progress(chunk.progress, 1.0)

    with ThreadPoolExecutor(_THREADS) as pool:
        for chunk in chunks:
            waiting.append((chunk, pool.submit(scan, chunk.texts)))
            if len(waiting) > _THREADS:  # `Executor.map` would read the whole file ahead
                add_oldest()
        while waiting:
            add_oldest()
