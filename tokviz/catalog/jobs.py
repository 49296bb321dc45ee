"""Downloads in the background, one for each file however many people ask for it."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Protocol

from tokviz.catalog.entries import Entry
from tokviz.catalog.hub import Progress
from tokviz.catalog.loading import load_entry
from tokviz.errors import Cause, TokvizError, UnavailableError

STALL_SECONDS = 15


class Download(Hashable, Protocol):
    """Anything else than a tokenizer that can be fetched. Equal ones share a job."""

    @property
    def name(self) -> str: ...

    def run(self, progress: Progress) -> object: ...


_jobs: dict[Entry | Download, "Job"] = {}
_lock = threading.Lock()


class Job:
    """One download, and how it is going. A tokenizer's ends with it loaded."""

    def __init__(self, entry: Entry | Download) -> None:
        self.entry, self.done, self.total = entry, 0, 0
        self.result: Any = None
        self._heard = time.monotonic()
        self._error: TokvizError | None = None
        work = partial(load_entry, entry) if isinstance(entry, Entry) else entry.run
        threading.Thread(target=self._run, args=(work,), name=f"fetch {entry.name}", daemon=True).start()

    @property
    def error(self) -> TokvizError | None:
        finishing = self.result is not None or 0 < self.total <= self.done
        if self._error is None and not finishing and time.monotonic() - self._heard > STALL_SECONDS:
            return UnavailableError(
                Cause.OFFLINE,
                f"The download of {self.entry.name} stalled: nothing arrived for {STALL_SECONDS} seconds. "
                "Check the connection and try again.",
            )
        return self._error

    @property
    def ended(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def share(self) -> float:
        return min(self.done / self.total, 1.0) if self.total else 0.0

    def stop(self) -> None:
        self._error = UnavailableError(Cause.NOT_ALLOWED, f"The download of {self.entry.name} was stopped.")

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            self.result = work(self._report)
        except TokvizError as error:
            self._error = error.with_traceback(None)

    def _report(self, done: int, total: int) -> None:
        if self._error:
            raise self._error
        self.done, self.total, self._heard = done, total, time.monotonic()


def start(entry: Entry | Download) -> Job:
    """Its job, begun if there is none. How that ended is remembered until `forget`."""
    with _lock:
        if entry not in _jobs:
            _jobs[entry] = Job(entry)
        return _jobs[entry]


def find(entry: Entry | Download) -> Job | None:
    return _jobs.get(entry)


def forget(entry: Entry | Download) -> None:
    """Let a download that has ended be tried again."""
    with _lock:
        if entry in _jobs and _jobs[entry].ended:
            del _jobs[entry]
