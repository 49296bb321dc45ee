"""Training runs in the background, bounded in number and in time, so that none holds up other visitors."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

import tokviz
from tokviz.errors import LimitError, TokvizError
from tokviz.training.corpus import TrainingCorpus
from tokviz.training.recipes import Recipe
from tokviz.training.worker import Progress, Trained

MAX_SECONDS = 120
MAX_WAITING = 40
SMALL_BYTES = 200_000

# One run at a time in each lane, so that a class's quick runs never wait behind somebody's large one.
_SMALL_LANE, _LARGE_LANE = threading.Lock(), threading.Lock()
_places = threading.Semaphore(MAX_WAITING)
_remembered: deque[tuple[Recipe, TrainingCorpus, Trained]] = deque(
    maxlen=8
)  # used only inside the small lane
_COMMAND = (sys.executable, "-c", "from tokviz.training.worker import main; main()")


class Run:
    """It starts when it is made. `outcome` is None until it has ended.

    A `public` corpus holds nobody's own text, so a class that all ask for the same run can share one.
    """

    def __init__(self, recipe: Recipe, corpus: TrainingCorpus, *, public: bool = False) -> None:
        if not _places.acquire(blocking=False):
            raise LimitError(f"{MAX_WAITING} runs are waiting, which is the limit. Try again in a minute.")
        self.recipe = recipe
        self._public = public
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
                pickle.dump((self.recipe, corpus), process.stdin)
            while isinstance(news := pickle.load(process.stdout), Progress):
                self.progress = news
            self._end(news)
        self._end(TokvizError("The trainer stopped, perhaps for lack of memory. Try a smaller corpus."))
