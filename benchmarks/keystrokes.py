"""Typing, pasting and scrolling on Compare, in real Chromium."""

import statistics
from collections.abc import Iterator

from playwright.sync_api import Browser

import tokviz
from benchmarks.browsing import EVERY_PANE, app, empty_app, keystroke, opened, paste
from benchmarks.engines import bare
from benchmarks.figures import Figure, milliseconds
from benchmarks.samples import prose
from scripts import harness
from scripts.fetch_test_data import CACHE
from tokviz.text import listed

_QUICK_FOUR = ("o200k", "llama3", "mistral-7b", "tekken")
_QUICK_PANES = f"{EVERY_PANE}:not([data-tokenizer^=claude])"
# Scroll a pane for 240 frames at the speed of a brisk wheel: how long each took, and whether it showed text.
_SCROLL = """async (box) => {
    const frames = [];
    box.scrollTop = box.scrollHeight / 2;
    await new Promise((resolve) => setTimeout(resolve, 1000));
    for (let last = performance.now(); frames.length < 240; ) {
        box.scrollTop += 30;
        await new Promise(requestAnimationFrame);
        const [drawn, view] = [box.children[1].getBoundingClientRect(), box.getBoundingClientRect()];
        frames.push([performance.now() - last, drawn.bottom < view.bottom - 40]);
        last = performance.now();
    }
    return frames;
}"""


def _short_and_long(browser: Browser, url: str) -> Iterator[Figure]:
    """In turns, so that a change in the machine's speed falls on both alike."""
    page = opened(browser, f"{url}/?v=2&{'&'.join(f't={name}' for name in _QUICK_FOUR)}")

    def typed(length: int) -> float:
        paste(page, prose("English", length))
        return keystroke(page, 14)

    short, long = map(statistics.median, zip(*[(typed(200), typed(20_000)) for _ in range(5)], strict=True))
    page.close()
    work = f"Keystroke to paint with {listed([f'`{name}`' for name in _QUICK_FOUR])}"
    yield Figure(f"{work}, 200 characters", short)
    yield Figure(f"{work}, 20,000 characters", long, "ms", short, "itself at 200", 1.3)


def measure() -> Iterator[Figure]:
    with harness.chromium() as browser:
        with empty_app() as server:
            page = opened(browser, server.url)
            empty = keystroke(page)
            page.close()
        with app() as server:
            yield from _short_and_long(browser, server.url)
            page = opened(browser, server.url)
            paste(page, prose("English", 200))
            short = keystroke(page)
            yield Figure("Keystroke to paint, 200 characters", short, "ms", empty, "an empty fragment", 2)
            paste(page, prose("English", 20_000))
            earlier = opened(browser, f"{server.url}/?v=1")
            paste(earlier, prose("English", 20_000))
            turns = [(keystroke(page, 20), keystroke(earlier, 20)) for _ in range(3)]
            long, before = map(statistics.median, zip(*turns, strict=True))
            earlier.close()
            work = "Keystroke to paint, 20,000 characters"
            yield Figure(work, long, "ms", short, "itself at 200", 2)
            yield Figure(work, long, "ms", before, "`o200k`, `llama3`, `mistral-7b` and `bert`", 1.5)
            paste(page, prose("Hindi", 20_000))
            yield Figure("Keystroke to paint, 20,000 characters of Hindi", keystroke(page), target=100)
            paste(page, prose("English", 199_000))
            yield Figure("Keystroke to paint, 199,000 characters", keystroke(page))

            def pasted(length: int, panes: str = _QUICK_PANES) -> float:
                return statistics.median(paste(page, prose("English", length), panes) for _ in range(3))

            yield Figure("Paste of 100,000 characters, all but Claude", pasted(100_000), target=500)
            yield Figure("Paste of 100,000 characters, Claude too", pasted(100_000, EVERY_PANE))
            million, quick = prose("English", 1_000_000), ("o200k", "llama4", CACHE / "gemma3.json")
            encoders = [bare(tokviz.load(name)) for name in quick]
            encodes = milliseconds(lambda: [encode(million) for encode in encoders], 3)
            work = "Paste of 1,000,000 characters"
            yield Figure(f"{work}, all but Claude", pasted(1_000_000), "ms", encodes, "bare encodes", 1.5)
            yield Figure(f"{work}, Claude too", pasted(1_000_000, EVERY_PANE))
            yield Figure("Paste of 2,000,000 characters, all but Claude", pasted(2_000_000))
            times, blank = zip(*page.locator(".pane .scroller").first.evaluate(_SCROLL), strict=True)
            yield Figure("Scrolling them: median frame", statistics.median(times))
            yield Figure("Scrolling them: 95th percentile frame", statistics.quantiles(times, n=20)[-1])
            yield Figure("Scrolling them: frames that lack text", 100 * statistics.mean(blank), "%")
