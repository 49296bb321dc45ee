"""How long a page with a chart takes to come to rest in a new tab, in real Chromium."""

import statistics
from collections.abc import Iterator

from playwright.sync_api import BrowserContext, ViewportSize

from benchmarks.browsing import app, empty_app
from benchmarks.figures import Figure
from scripts import harness

_LAPTOP = ViewportSize(width=1366, height=768)
# A page is at rest after its last change and its last long task.
_WATCH = """
window.restsAt = 0;
const busyUntil = (time) => { window.restsAt = Math.max(window.restsAt, time); };
new MutationObserver(() => busyUntil(performance.now()))
    .observe(document, { childList: true, subtree: true });
new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) busyUntil(task.startTime + task.duration);
}).observe({ type: "longtask" });
"""


def to_rest(context: BrowserContext, url: str, drawn: str = ".main-svg") -> float:
    with context.new_page() as page:
        page.add_init_script(_WATCH)
        page.goto(url)
        page.wait_for_selector(drawn, state="attached", timeout=60_000)
        page.wait_for_function("performance.now() - window.restsAt > 1500", polling=250)
        return float(page.evaluate("window.restsAt"))


def measure() -> Iterator[Figure]:
    with harness.chromium() as browser, empty_app() as empty, app() as server:

        def rounds(path: str) -> Iterator[tuple[float, float, float]]:
            for _ in range(5):
                with browser.new_context(viewport=_LAPTOP) as context:
                    first, again = (to_rest(context, server.url + path) for _ in range(2))
                    yield first, again, [to_rest(context, empty.url, "[data-count]") for _ in range(2)][1]

        for name in ("Languages", "Cost", "Audit"):
            first, again, floor = map(statistics.median, zip(*rounds(f"/{name.lower()}"), strict=True))
            yield Figure(f"{name} at rest, in a browser that is new to the app", first)
            yield Figure(f"{name} at rest, in a new tab", again, "ms", floor, "an empty Streamlit app")
