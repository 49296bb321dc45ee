"""One training run, as a process of its own: it reads a pickled job, and writes pickled news.

The library's trainers cannot be interrupted, and they share a thread pool with everyone's encoding. A process
can be stopped, gives its memory back, and can stand behind the app in the queue for a core.
"""

import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm, Tokenizer
from tokviz.errors import TokvizError
from tokviz.training import recipes
from tokviz.training.corpus import TrainingCorpus
from tokviz.training.recipes import Recipe


class Point(NamedTuple):
    """The held-out text under a vocabulary of one size."""

    size: int
    tokens: int
    lost: float


class Trained(NamedTuple):
    file: bytes
    """A standard `tokenizer.json`."""
    curve: list[Point]
    """From the alphabet alone up to the whole vocabulary; empty if nothing was held out."""


class Progress(NamedTuple):
    share: float
    doing: str
    so_far: Trained | None = None
    """The finished tokenizer with part of its curve, if the rest will take a while."""


def work(recipe: Recipe, corpus: TrainingCorpus) -> Iterator[Progress | Trained]:
    yield Progress(0.05, "Learning the vocabulary")
    trained = recipes.train(recipe, corpus.training)
    file = trained.to_str().encode()
    if not corpus.held_out:
        yield Trained(file, [])
        return
    whole = from_bytes("trained", file)
    lost = whole.encode(" ".join(corpus.held_out)).lost  # the same at every size, as the alphabet is

    def point(tokenizer: Tokenizer) -> Point:
        return Point(tokenizer.size, sum(map(len, tokenizer.batch_ids(corpus.held_out))), lost)

    # Unigram is trained afresh for each size above the alphabet, so it gets fewer, and is shown as they come.
    slow = recipe.algorithm is Algorithm.UNIGRAM
    least, most, parts = len(recipes.alphabet(recipe, corpus.training)), whole.size, 3 if slow else 7
    sizes = sorted({round(least * (most / least) ** (n / parts)) for n in range(parts)} - {most})
    curve = [point(whole)]
    for size in sizes:
        so_far = Trained(file, sorted(curve)) if slow and size > least else None
        yield Progress(
            len(curve) / (len(sizes) + 1), f"Measuring held-out text with {size:,} entries", so_far
        )
        backend = recipes.smaller(recipe, corpus.training, trained, size)
        curve.append(point(from_bytes("trained", backend.to_str().encode())))
    yield Trained(file, sorted(curve))


def main() -> None:
    with suppress(psutil.AccessDenied):  # the app itself may already stand further back
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))  # Windows has classes
    try:
        for news in work(*pickle.load(sys.stdin.buffer)):
            _tell(news)
    except TokvizError as error:
        _tell(error)


def _tell(news: object) -> None:
    pickle.dump(news, sys.stdout.buffer)
    sys.stdout.buffer.flush()
