"""Training runs, each in a process of its own, bounded in number and in time so that none holds up others.

The process reads a pickled job, and writes pickled news.

The library's trainers cannot be interrupted, and they share a thread pool with everyone's encoding. A process
can be stopped, gives its memory back, and can stand behind the app in the queue for a core.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import tokviz
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm, Tokenizer
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.training import recipes
from tokviz.training.corpus import TrainingCorpus
from tokviz.training.recipes import Recipe

MAX_SECONDS = 120
MAX_WAITING = 40
SMALL_BYTES = 200_000

# One run at a time in each lane, so that a class's quick runs never wait behind somebody's large one.
_SMALL_LANE, _LARGE_LANE = threading.Lock(), threading.Lock()
_places = threading.Semaphore(MAX_WAITING)
_COMMAND = (sys.executable, "-c", "from tokviz.training.runs import main; main()")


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


def work(recipe: Recipe, corpus: TrainingCorpus, whole: bool = False) -> Iterator[Progress | Trained]:
    """With `whole`, the tokenizer learns from every passage, so the curve is that of a second one."""
    yield Progress(0.05, "Learning the vocabulary")
    trained = recipes.train(recipe, corpus.passages if whole else corpus.training)
    file = trained.to_str().encode()
    if not corpus.held_out:
        yield Trained(file, [])
        return
    early = Trained(file, []) if whole else None
    if whole:
        yield Progress(0.1, "Training again without the held-out text", early)
        try:
            trained = recipes.train(recipe, corpus.training)
        except InputError:  # the normalizer may leave nothing of that part
            yield Trained(file, [])
            return
    largest = from_bytes("trained", trained.to_str().encode())
    lost = largest.encode(" ".join(corpus.held_out)).lost  # the same at every size, as the alphabet is

    def point(tokenizer: Tokenizer) -> Point:
        return Point(tokenizer.size, sum(map(len, tokenizer.batch_ids(corpus.held_out))), lost)

    # Unigram is trained afresh for each size above the alphabet, so it gets fewer, and is shown as they come.
    slow = recipe.algorithm is Algorithm.UNIGRAM
    least, most, parts = len(recipes.alphabet(recipe, corpus.training)), largest.size, 3 if slow else 7
    sizes = sorted({round(least * (most / least) ** (n / parts)) for n in range(parts)} - {most})
    curve = [point(largest)]
    for size in sizes:
        so_far = Trained(file, sorted(curve)) if slow and size > least else early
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


_remembered: deque[tuple[Recipe, TrainingCorpus, Trained]] = deque(
    maxlen=8
)  # used only inside the small lane


class Run:
    """It starts when it is made. `outcome` is None until it has ended.

    A `public` corpus holds nobody's own text, so a class that all ask for the same run can share one.
    With `whole`, the tokenizer learns from the held-out passages too; the curve never does.
    """

    def __init__(
        self, recipe: Recipe, corpus: TrainingCorpus, *, public: bool = False, whole: bool = False
    ) -> None:
        if not _places.acquire(blocking=False):
            raise LimitError(f"{MAX_WAITING} runs are waiting, which is the limit. Try again in a minute.")
        self.recipe = recipe
        self._public, self._whole = public and not whole, whole
        self.progress = Progress(0.0, "Waiting for a turn")
        self.outcome: Trained | TokvizError | None = None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(corpus,), name="train", daemon=True)
        self._thread.start()

    def wait(self) -> Trained:
        self._thread.join()
        if isinstance(self.outcome, TokvizError):
            raise self.outcome
        assert self.outcome
        return self.outcome

    def stop(self) -> None:
        self._end(TokvizError("The run was stopped. Press Train to start again."))

    def _end(self, outcome: Trained | TokvizError) -> None:
        self.outcome = self.outcome or outcome
        self._ended.set()

    def _run(self, corpus: TrainingCorpus) -> None:
        lane = _SMALL_LANE if corpus.size <= SMALL_BYTES else _LARGE_LANE
        train = self._recall if self._public and lane is _SMALL_LANE else self._supervise
        try:
            while not self._ended.is_set():
                if lane.acquire(timeout=0.2):  # not for ever, so that a stopped run gives up its place
                    try:
                        train(corpus)
                    finally:
                        lane.release()
        except OSError as error:
            self._end(TokvizError(f"The trainer could not start: {error.strerror}. Try again."))
        finally:
            _places.release()

    def _recall(self, corpus: TrainingCorpus) -> None:
        for recipe, known, trained in _remembered:
            if (recipe, known) == (self.recipe, corpus):
                self._end(trained)
                return
        self._supervise(corpus)
        if isinstance(self.outcome, Trained):
            _remembered.append((self.recipe, corpus, self.outcome))

    def _supervise(self, corpus: TrainingCorpus) -> None:
        self.progress = Progress(0.02, "Reading the corpus")
        process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a panic could quote the user's text
            env={**os.environ, "TOKENIZERS_PARALLELISM": "false", "RAYON_NUM_THREADS": "1"},
            cwd=Path(tokviz.__file__).parent.parent,  # so that it finds this very package, installed or not
        )
        threading.Thread(target=self._listen, args=(process, corpus), name="train news", daemon=True).start()
        if not self._ended.wait(MAX_SECONDS):
            self._end(
                LimitError(
                    f"Training passed the limit of {MAX_SECONDS} seconds. "
                    "Use a smaller corpus, or BPE, which is the quickest."
                )
            )
        process.kill()
        process.wait()

    def _listen(self, process: "subprocess.Popen[bytes]", corpus: TrainingCorpus) -> None:
        assert process.stdin and process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), process.stdout:
            with process.stdin:
                pickle.dump((self.recipe, corpus, self._whole), process.stdin)
            while isinstance(news := pickle.load(process.stdout), Progress):
                self.progress = news
            self._end(news)
        self._end(TokvizError("The trainer stopped, perhaps for lack of memory. Try a smaller corpus."))
