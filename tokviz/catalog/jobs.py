"""Downloads in the background, one for each file however many people ask for it."""

import threading
import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Protocol

from tokviz.catalog.downloads import source_of
from tokviz.catalog.entries import Entry
from tokviz.catalog.hub import Progress
from tokviz.catalog.loading import load_entry
from tokviz.errors import Cause, TokvizError, UnavailableError

STALL_SECONDS = 15
"""How long nothing at all may arrive. It also ends a wait that no time-out covers, as for a name server."""


class Download(Hashable, Protocol):
    """Anything else than a tokenizer that can be fetched. Equal ones share a job."""

    @property
    def name(self) -> str: ...

    def run(self, progress: Progress) -> object: ...


_jobs: dict[Entry | Download, "Job"] = {}
_lock = threading.Lock()


class Job:
    """One download, and how it is going. A tokenizer's ends with it loaded.

    It first waits for the job that it `follows`, which is getting the same file for another entry.
    """

    def __init__(self, entry: Entry | Download, follows: "Job | None" = None) -> None:
        self.entry, self.done, self.total = entry, 0, 0
        self.result: Any = None
        self._heard = time.monotonic()
        self._error: TokvizError | None = None
        work = partial(load_entry, entry) if isinstance(entry, Entry) else entry.run
        threading.Thread(
            target=self._run, args=(work, follows), name=f"fetch {entry.name}", daemon=True
        ).start()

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

    def _run(self, work: Callable[[Progress], object], follows: "Job | None") -> None:
        try:
            while follows and not follows.ended:
                self._report(follows.done, follows.total)
                time.sleep(0.1)
            self.result = work(self._report)
        except TokvizError as error:
            self._error = error.with_traceback(None)
        except Exception as error:  # or whoever waits for it would wait for ever
            self._error = TokvizError(f"The download of {self.entry.name} failed: {error!r:.200}. Try again.")
            raise

    def _report(self, done: int, total: int) -> None:
        if self._error:
            raise self._error
        self.done, self.total, self._heard = done, total, time.monotonic()


def start(entry: Entry | Download) -> Job:
    """Its job, begun if there is none. How that ended is remembered until `forget`."""
    with _lock:
        if entry not in _jobs:
            _jobs[entry] = Job(entry, _of_same_file(entry) if isinstance(entry, Entry) else None)
        return _jobs[entry]


def _of_same_file(entry: Entry) -> Job | None:
    running = (job for job in _jobs.values() if not job.ended)
    return next(
        (job for job in running if isinstance(job.entry, Entry) and source_of(job.entry) == source_of(entry)),
        None,
    )


def find(entry: Entry | Download) -> Job | None:
    return _jobs.get(entry)


def forget(entry: Entry | Download) -> None:
    """Let a download that has ended be tried again."""
    with _lock:
        if entry in _jobs and _jobs[entry].ended:
            del _jobs[entry]
