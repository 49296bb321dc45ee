"""A live room: how long the presenter's step takes to reach a class, and what an idle room costs.

Learners join over ten seconds while the presenter takes a step each second. The presenter then goes through
the whole course. Each learner's step is one run of the page, so the time grows with the class.
"""

import asyncio
import math
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import psutil
import requests

from benchmarks.browsing import app
from benchmarks.figures import Figure
from benchmarks.learners import Learner, socket
from scripts import harness
from tokviz.lessons import agendas
from tokviz.lessons.course_file import bundled

JOINING_SECONDS = 10
IDLE_SECONDS = 40  # long enough to hold a round of the sockets' pings
STEPS = list(map(str, agendas.route(bundled(), agendas.EVERYTHING)))[1:]


def open_page(url: str, files: Sequence[str] = ()) -> str:
    """Fetch what a browser with an empty cache does. Returns its cookies."""
    with requests.Session() as browser:
        browser.get(url, headers={"Accept": "text/html"}).raise_for_status()
        for file in files:
            with browser.get(file, stream=True) as answer:
                answer.raw.read()  # unpacking is the learner's own computer's work
        return "; ".join(f"{cookie.name}={cookie.value}" for cookie in browser.cookies)


def files_of_first_visit(url: str) -> list[str]:
    with harness.chromium() as browser:
        page, files = browser.new_page(), list[str]()
        page.on("request", lambda request: files.append(request.url))
        page.goto(f"{url}/lessons")
        harness.settle(page)
    return [file for file in files if file.startswith("http")]


class Follower:
    """A screen that does what `assets/web/lessons/room.js` does, and notes when it has each step."""

    def __init__(self, page: Learner) -> None:
        self.page = page
        self.reached: dict[str, float] = {}

    async def follow(self, url: str, cookies: str) -> None:
        async with await socket(url, "tokviz-web/room", cookies) as room:
            async for revision in room:
                if int(revision) > self.page.components["tokviz.lessons.room"][1]["revision"]:
                    await self.page.send("lessons.room", {"revision": int(revision)})
                assert 'role="alert"' not in self.page.said, self.page.said
                if "choosing a phrase" not in self.page.said:
                    step = self.page.components["tokviz.address"][1]["entry"]
                    self.reached.setdefault(step, time.perf_counter())


async def lead(presenter: Learner, step: str, followers: Sequence[Follower]) -> list[float]:
    """Milliseconds from the presenter's key until each learner has the whole of the step."""
    pressed = time.perf_counter()
    await presenter.send("lessons.keys", {"step": step})
    async with asyncio.timeout(60):
        while not all(step in one.reached for one in followers):
            await asyncio.sleep(0.02)
    return [(one.reached[step] - pressed) * 1000 for one in followers]


def percentile(waits: Sequence[float]) -> float:
    """The time by which 95% have it."""
    return sorted(waits)[math.ceil(0.95 * len(waits)) - 1]


async def workshop(server: harness.Server, people: int, files: Sequence[str]) -> list[Figure]:
    presenter = await Learner.join(server.url, "lessons", open_page(server.presenter))
    await presenter.press("Start the room")
    followers: list[Follower] = []
    following, joins = [], []

    async def join(number: int) -> None:
        await asyncio.sleep(number * JOINING_SECONDS / people)
        scanned = time.perf_counter()
        cookies = await asyncio.to_thread(open_page, f"{server.url}/lessons", files)
        followers.append(one := Follower(await Learner.join(server.url, "lessons", cookies)))
        joins.append((time.perf_counter() - scanned) * 1000)
        following.append(asyncio.create_task(one.follow(server.url, cookies)))

    joining, steps = asyncio.gather(*map(join, range(people))), iter(STEPS)
    while_joining, by_step = [], []
    while not joining.done():
        await asyncio.sleep(1)
        while_joining += await lead(presenter, next(steps), list(followers))
    await joining
    for step in [*(rest := list(steps)), *STEPS[: len(STEPS) - len(rest)]]:
        await asyncio.sleep(0.3)
        for one in followers:
            one.reached.pop(step, None)
        by_step.append(percentile(await lead(presenter, step, followers)))
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    idle = (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS * 100
    for task in following:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    target, work = 1000 if people == 30 else None, f"{people} learners"
    return [
        Figure(f"{work}: from opening the address to the first step, 95th percentile", percentile(joins)),
        Figure(f"{work}: a step reaches 95%, while they join", percentile(while_joining), target=target),
        Figure(f"{work}: a step reaches 95%, the median step", statistics.median(by_step), target=target),
        Figure(f"{work}: a step reaches 95%, the slowest step", max(by_step), target=target),
        Figure(f"{work}: the server's CPU while idle", idle, "% of a core"),
        Figure(f"{work}: the server's memory at the end", process.memory_info().rss / 1e6, "MB"),
    ]


def measure() -> Iterator[Figure]:
    for people in (30, 100):
        with tempfile.TemporaryDirectory() as cache, app("--shared", TOKVIZ_CACHE_DIR=cache) as server:
            yield from asyncio.run(workshop(server, people, files_of_first_visit(server.url)))
