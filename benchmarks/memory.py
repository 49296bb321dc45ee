"""Whether visitors who have left give their memory back.

Five waves of ten visitors come, each after the sessions of the last have expired. A visitor pastes 100,000
characters, opens six other pages and uploads about 1 MB to Audit.
"""

import asyncio
from collections.abc import Iterator

import psutil

from benchmarks.browsing import app
from benchmarks.figures import Figure
from benchmarks.learners import Learner
from benchmarks.samples import prose
from scripts import harness

_WAVES, _VISITORS = 5, 10
_SESSION_SECONDS = 2
_OTHER_PAGES = ("unicode", "languages", "cost", "vocabulary", "pipeline", "audit")


async def visit(url: str, number: int) -> Learner:
    """Each has a text and a file of their own, so that no cache can serve two."""
    learner = await Learner.join(url, "")
    await learner.type(f"Visitor {number}. {prose('English' if number % 2 else 'Hindi', 100_000)}")
    for page in _OTHER_PAGES:
        await learner.open(page)
    await learner.upload("A table", f"{number}.txt", f"{number}\n{prose('English', 1_000_000)}".encode())
    assert f"{number}.txt" in learner.said
    return learner


async def wave(server: harness.Server, first: int) -> tuple[float, float]:
    """The server's megabytes with everyone there, and once their sessions have expired."""
    process = psutil.Process(server.process.pid)
    learners = await asyncio.gather(*(visit(server.url, first + number) for number in range(_VISITORS)))
    full = process.memory_info().rss / 1e6
    for learner in learners:
        await learner.leave()
    await asyncio.sleep(_SESSION_SECONDS + 3)
    return full, process.memory_info().rss / 1e6


def measure() -> Iterator[Figure]:
    with app(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL=str(_SESSION_SECONDS)) as server:
        full, left = zip(*(asyncio.run(wave(server, 100 * number)) for number in range(_WAVES)), strict=True)
    yield Figure(f"The server with {_VISITORS} visitors", full[0], "MB")
    yield Figure("Once their sessions have expired", left[0], "MB")
    yield Figure(f"After {_WAVES} such waves", left[-1], "MB", left[0], "after the first", 1.1)
    yield Figure("The most after any of them", max(left), "MB", left[0], "after the first", 1.1)
