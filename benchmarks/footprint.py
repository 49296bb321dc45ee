"""Start-up, memory and size."""

import importlib.metadata
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import psutil
from playwright.sync_api import Browser

import tokviz
from benchmarks.browsing import app, empty_app, opened, paste
from benchmarks.figures import Figure, milliseconds
from benchmarks.samples import prose
from scripts import harness
from tokviz.catalog import catalog


def first_paint(browser: Browser, serve: Callable[[], AbstractContextManager[harness.Server]]) -> float:
    started = time.perf_counter()
    with serve() as server:
        page = opened(browser, server.url)
        taken = time.perf_counter() - started
        page.close()
    return taken * 1000


def server_peak(server: harness.Server) -> float:
    """The most memory that the server and its worker have held. Only Linux keeps this figure."""
    processes = [main := psutil.Process(server.process.pid), *main.children()]
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) * 1024 / 1e6


def installed_megabytes() -> float:
    pins = (harness.ROOT / "requirements.txt").read_text().splitlines()
    wanted = {pin.partition("==")[0] for pin in pins}
    packages = [p for p in importlib.metadata.distributions() if p.name.lower().replace("_", "-") in wanted]
    return sum(file.size or 0 for package in packages for file in package.files or []) / 1e6


def measure() -> Iterator[Figure]:
    names = [name for name, entry in catalog().tokenizers.items() if entry.verified]
    for name in names:
        tokviz.load(name)  # onto the disk, as the server is offline
    with harness.chromium() as browser:
        rounds = [(first_paint(browser, app), first_paint(browser, empty_app)) for _ in range(3)]
        ours, empty = map(statistics.median, zip(*rounds, strict=True))
        yield Figure("Start to first painted tokens", ours, "ms", empty, "an empty Streamlit app", 2)
        with app() as server:
            page = opened(browser, server.url)
            for language in ("English", "Hindi"):
                paste(page, prose(language, 100_000))
            yield Figure("Peak memory, defaults, 100,000 characters", server_peak(server), "MB", target=700)
            for first in range(0, len(names), 8):
                opened(
                    browser, f"{server.url}?{urlencode({'t': names[first : first + 8]}, doseq=True)}"
                ).close()
            yield Figure(f"Peak memory, all {len(names)} loadable tokenizers", server_peak(server), "MB")
    for argument in ("--help", "list"):
        command = [sys.executable, "-m", "tokviz", argument]
        yield Figure(f"`tokviz {argument}`", milliseconds(partial(subprocess.check_output, command)))
    yield Figure("Installed size of the dependencies", installed_megabytes(), "MB")
