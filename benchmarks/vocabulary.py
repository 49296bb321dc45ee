"""Vocabulary: a search of 200,000 entries, and each kind of work on ten times its usual input.

The two sizes are timed one after the other, so the machine's drift can halve or double a ratio of times.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import tiktoken

import tokviz
from benchmarks.figures import Figure, milliseconds, peak_megabytes
from tokviz.catalog.embeddings import Tensor, open_embeddings
from tokviz.engines import Tokenizer
from tokviz.engines.tiktoken_engine import TiktokenTokenizer
from tokviz.vocabulary import search
from tokviz.vocabulary.index import entries, index
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.overlap import overlap
from tokviz.vocabulary.undertrained import distances

T = TypeVar("T")

_WIDTH = 768


def measure() -> Iterator[Figure]:
    o200k = tokviz.load("o200k")
    assert isinstance(o200k, TiktokenTokenizer)
    for query in ("berry", "e"):
        taken = milliseconds(partial(_first_page, o200k, query))
        yield Figure(f"Search o200k for “{query}”, to the first 100 entries", taken, target=100)

    tenth, whole = (partial(_sample, o200k, step) for step in (10, 1))
    _every_tab(tenth())  # so that no import is timed
    (short, little), (long, much) = (_cost(_every_tab, make) for make in (tenth, whole))
    work = "Index, overlap and all odd entries of 200,000"
    yield Figure(work, long, "ms", short, "itself on 20,000", 12)
    yield Figure(f"{work}, peak memory", much, "MB", little, "itself on 20,000", 12)
    yield Figure("Memory kept for a vocabulary of 200,000", _kept(whole()), "MB", target=12)

    with tempfile.TemporaryDirectory() as folder:
        small, large = (_model(Path(folder), rows) for rows in (25_000, 250_000))
        _score(small)
        (short, little), (long, much) = _cost(_score, lambda: small), _cost(_score, lambda: large)
    work = f"Score 250,000 embeddings of width {_WIDTH}"
    yield Figure(work, long, "ms", short, "itself on 25,000", 12)
    yield Figure(f"{work}, peak memory", much, "MB", little, "itself on 25,000", 1.5)


def _first_page(tokenizer: Tokenizer, query: str) -> None:
    entries(tokenizer, search.by_text(tokenizer, query)[:100])


def _sample(source: TiktokenTokenizer, step: int) -> Tokenizer:
    """A new tokenizer with one entry in every `step`, so that nothing is known about it yet."""
    kept = (data for data, rank in source.ranks.items() if len(data) == 1 or rank % step == 0)
    ranks = {data: rank for rank, data in enumerate(kept)}
    encoding = tiktoken.Encoding("part", pat_str=source.pattern, mergeable_ranks=ranks, special_tokens={})
    return TiktokenTokenizer("part", "", encoding)


def _every_tab(tokenizer: Tokenizer) -> None:
    _first_page(tokenizer, "berry")
    overlap(tokenizer, tokenizer)
    for oddity in ODDITIES.values():
        oddity.find(tokenizer)


def _kept(tokenizer: Tokenizer) -> float:
    tracemalloc.start()
    index(tokenizer), search.by_text(tokenizer, "berry"), overlap(tokenizer, tokenizer)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return kept / 1e6


def _model(folder: Path, rows: int) -> Path:
    block = np.random.default_rng(0).normal(size=(1000, _WIDTH)).astype(np.float16).tobytes()
    with (path := folder / f"{rows}.safetensors").open("wb") as file:
        file.write(Tensor("wte.weight", path.name, "F16", rows, _WIDTH, 0).header({}))
        file.writelines([block] * (rows // 1000))
    return path


def _score(path: Path) -> None:
    distances(open_embeddings(path, range(1, 10**6)), range(13))


def _cost(work: Callable[[T], object], make: Callable[[], T]) -> tuple[float, float]:
    """Milliseconds of CPU, and peak MB in a second run, since tracing slows the work."""
    subject, started = make(), time.process_time()
    work(subject)
    return (time.process_time() - started) * 1000, peak_megabytes(partial(work, make()))
