"""The real app in a real browser. A request to another host, or an uncaught error, fails any test."""

import os
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from scripts import harness

IN_FIREFOX = os.environ.get("TOKVIZ_BROWSER") == "firefox"
collect_ignore = [] if IN_FIREFOX else ["test_firefox.py"]

expect.set_options(timeout=30_000)

# While `replyDelay` is set, what the server sends on either socket reaches the page that much later.
# `busyAt` makes `settle` wait for an answer, since Streamlit shows a run only once the server has begun it.
SLOW_SOCKETS = """
window.quietFor = 100;
window.WebSocket = class extends WebSocket {
    constructor(...address) {
        super(...address);
        const [waiting, late] = [[], new WeakSet()];
        this.addEventListener("message", (event) => {
            if (late.has(event)) return;
            window.busyAt = performance.now() + (window.replyDelay ?? 0);
            if (!window.replyDelay && !waiting.length) return;
            event.stopImmediatePropagation();
            waiting.push(new MessageEvent("message", { data: event.data }));
            late.add(waiting.at(-1));
            setTimeout(() => this.dispatchEvent(waiting.shift()), window.replyDelay);
        });
    }
    send(data) {
        window.busyAt = performance.now() + 3000;
        super.send(data);
    }
};"""
FORGET = """() => {
    sessionStorage.clear();
    localStorage.clear();
    document.cookie = "tokviz-left=; max-age=0";
}"""


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    """The folder into which Firefox saves."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def browser(downloads):
    if IN_FIREFOX and not harness.firefox_path():
        pytest.skip("no Firefox on PATH or in TOKVIZ_FIREFOX")
    if not IN_FIREFOX and not harness.chromium_path():
        pytest.skip("no Chromium on PATH or in TOKVIZ_CHROMIUM")
    with harness.firefox(downloads) if IN_FIREFOX else harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser, load):
    """The app, offline, with the tokenizers of `tokviz fetch` on disk."""
    for name in ("o200k", "bert", "gpt2", "t5", "xlm-r"):
        load(name)
    with harness.serving() as server:
        yield server


@pytest.fixture(scope="session")
def first_start(browser, tmp_path_factory):
    """The app as a class gets it, with no network and nothing in any cache."""
    empty = str(tmp_path_factory.mktemp("empty"))
    caches = dict.fromkeys(("TIKTOKEN_CACHE_DIR", "TOKVIZ_CACHE_DIR", "HF_HOME", "HF_HUB_CACHE"), empty)
    with harness.serving("--offline", "--shared", env=caches) as server:
        yield server


@pytest.fixture(scope="session")
def tabs(browser):
    """Tabs that are free. One that has shown the app loads it in half the time, with its scripts compiled."""
    if IN_FIREFOX:  # which emulates no media, and has preferences for the rest
        context = browser.new_context()
    else:
        context = browser.new_context(has_touch=True, reduced_motion="reduce")
        context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.add_init_script(SLOW_SOCKETS)
    return context, []


@pytest.fixture
def visit(tabs, request):
    """Open a page as a new visitor: `visit("/unicode", text="a", t=["gpt2"])`.

    `on` is another server than the shared one, and `instead_of` a page that the test has done with.
    """
    (context, free), pages, faults = tabs, [], []

    def note_outsider(sent):
        if urlsplit(sent.url).hostname not in (None, "127.0.0.1", "room.test"):
            faults.append(f"a request to {sent.url}")

    listeners = {
        "request": note_outsider,
        "websocket": note_outsider,
        "pageerror": lambda error: faults.append(f"an uncaught error: {error}"),
        "dialog": lambda dialog: (faults.append(f"a dialog: {dialog.message}"), dialog.dismiss()),
    }

    def leave(page):
        faults.extend(page.locator("[data-testid=stException]").all_inner_texts())
        if page.url.startswith("http"):
            page.evaluate(f"() => addEventListener('pagehide', {FORGET})")
        page.goto("about:blank")
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        pages.remove(page)
        free.append(page)

    def visit(path="/", *, on=None, instead_of=None, size=(1366, 768), dark=False, **params):
        url = (on or request.getfixturevalue("server")).url
        if instead_of:
            leave(instead_of)
        pages.append(page := free.pop() if free else context.new_page())
        for event, listener in listeners.items():
            page.on(event, listener)
        page.set_viewport_size({"width": size[0], "height": size[1]})
        if dark or not IN_FIREFOX:
            page.emulate_media(color_scheme="dark" if dark else "light")
        page.goto(f"{url}{path}?{urlencode(params, doseq=True)}" if params else url + path)
        harness.settle(page)
        return page

    yield visit
    for page in pages[::-1]:
        leave(page)
    assert not faults
