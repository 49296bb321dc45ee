"""Timing what a user waits for, inside the page itself."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page

from scripts import harness

EVERY_PANE = "[data-tokenizer]"

# From the next key or paste until every pane has a new, final count and a frame has been painted.
_ARM = """(which) => {
    const panes = [...document.querySelectorAll("*")].flatMap(
        (host) => [...(host.shadowRoot?.querySelectorAll(which) ?? [])]);
    window.painted = new Promise((resolve) => {
        let started;
        addEventListener("keydown", (event) => { started = event.timeStamp; }, { capture: true });
        const observer = new MutationObserver(() => {
            if (!started || !panes.every((pane) => pane.dataset.count)) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
        });
        for (const pane of panes) observer.observe(pane, { attributeFilter: ["data-count"] });
    });
}"""


@contextmanager
def app(*flags: str, **more: str) -> Iterator[harness.Server]:
    with harness.with_every_default() as env, harness.serving(*flags, env=env | more) as server:
        yield server


@contextmanager
def empty_app() -> Iterator[harness.Server]:
    """It runs from the checkout, and so has the same Streamlit settings as tokviz."""
    port = harness.free_port()
    command = [sys.executable, "-m", "streamlit", "run", "benchmarks/empty_app.py", "--server.headless=true"]
    with harness.serving(port=port, command=[*command, f"--server.port={port}"]) as server:
        yield server


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(url)
    page.wait_for_selector("[data-count]")
    return page


def press(page: Page, key: str, panes: str = EVERY_PANE) -> float:
    page.evaluate(_ARM, panes)
    page.keyboard.press(key)
    return float(page.evaluate("window.painted"))


def keystroke(page: Page, strokes: int = 40) -> float:
    """The median time from a key to its painted result."""
    page.get_by_role("textbox", name="Text").focus()
    page.keyboard.press("Control+End")
    times = []
    for stroke in range(strokes):
        page.wait_for_timeout(100 + stroke % 17)  # a typist's pace, out of step with the frames
        times.append(press(page, "tokens "[stroke % 7]))
    return statistics.median(times)


def paste(page: Page, text: str, panes: str = EVERY_PANE) -> float:
    """Over a single letter, so that nothing of an earlier text can be used again."""
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.get_by_role("textbox", name="Text").focus()
    page.keyboard.press("Control+A")
    press(page, "x")
    page.keyboard.press("Control+A")
    page.wait_for_timeout(300)
    taken = press(page, "Control+V", panes)
    page.wait_for_selector(f"{EVERY_PANE}:not([data-count])", state="detached", timeout=120_000)
    return taken
