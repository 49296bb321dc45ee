"""A class of 30 typing at once, on the loopback address."""

import asyncio
import random
import statistics
import time
from collections.abc import Iterator

from benchmarks.browsing import app
from benchmarks.figures import Figure
from benchmarks.learners import Learner
from benchmarks.samples import prose
from tokviz.limits import MAX_CHARACTERS

PEOPLE = 30
SECONDS = 15
KEYS_A_SECOND = 3.3  # 40 words a minute


async def typing(learner: Learner, seed: int, waits: list[float], until: asyncio.Event) -> None:
    """Like the real text box, it has one edit in flight and sends together the keys pressed meanwhile."""
    chance, text = random.Random(seed), iter(prose("English", 10_000))
    next_key = time.perf_counter() + chance.random()
    while not until.is_set():
        await asyncio.sleep(max(next_key - time.perf_counter(), 0))
        pressed: list[float] = []
        while not pressed or next_key <= time.perf_counter():
            pressed.append(next_key)
            next_key += chance.uniform(0.3, 1.7) / KEYS_A_SECOND
        await learner.type("".join(next(text) for _ in pressed))
        waits += [(time.perf_counter() - at) * 1000 for at in pressed]


async def class_of_typists(url: str, page: str, language: str) -> list[float]:
    """Each key's wait for its answer: over `SECONDS`, or for as long as one learner's huge paste takes."""
    learners = [await Learner.join(url, "" if language else page)]
    learners += [await Learner.join(url, page) for _ in range(PEOPLE - 1)]
    others = learners[1:] if language else learners
    huge = prose(language, MAX_CHARACTERS - learners[0].length) if language else ""
    waits: list[float] = []
    done = asyncio.Event()
    typists = asyncio.gather(*(typing(learner, seed, waits, done) for seed, learner in enumerate(others)))
    await asyncio.sleep(2)
    waits.clear()
    await asyncio.wait_for(learners[0].type(huge) if huge else asyncio.sleep(SECONDS), 120)
    done.set()
    await asyncio.wait_for(typists, 60)
    await asyncio.gather(*(learner.leave() for learner in learners))
    return waits


def measure() -> Iterator[Figure]:
    cases = {
        "on Compare": ("", ""),
        "on Compare while one pastes 2,000,000 characters of English": ("", "English"),
        "on Compare while one pastes 2,000,000 characters of Hindi": ("", "Hindi"),
        "on Lessons": ("lessons", ""),
        "on Lessons while one pastes 2,000,000 characters of Hindi on Compare": ("lessons", "Hindi"),
    }
    with app("--shared") as server:
        for case, (page, language) in cases.items():
            waits = asyncio.run(class_of_typists(server.url, page, language))
            work = f"{PEOPLE} typing {case}"
            yield Figure(f"{work}: median", statistics.median(waits), target=100)
            yield Figure(f"{work}: 95th percentile", statistics.quantiles(waits, n=20)[-1], target=300)
