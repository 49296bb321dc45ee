"""The app on a free loopback port, and a real browser: for tests, benchmarks and screenshots."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from huggingface_hub.constants import HF_HUB_CACHE
from playwright.sync_api import Browser, Page, sync_playwright

from tokviz.catalog import catalog

ROOT = Path(__file__).parent.parent
TEST_CACHE = ROOT / ".cache" / "tiktoken"
WIFI = "198.18.77.1"
"""This computer's address on the network that a test lays to a namespace of its own."""
# Chromium may reach nothing but that and the loopback address, whatever a page or Chromium itself asks for.
# Under the name room.test it does not count as a secure origin, like a teacher's laptop over plain HTTP.
QUIET = [
    f"--host-resolver-rules=MAP room.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE {WIFI}",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# Firefox can look up no other name, and its own services, besides those that Playwright stops, are off.
FIREFOX_PREFS: dict[str, str | float | bool] = {
    "network.dns.disabled": True,
    "network.dns.localDomains": "room.test",
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "toolkit.telemetry.unified": False,
    "dom.events.testing.asyncClipboard": True,  # it has no permission for the clipboard that a test can grant
    "ui.prefersReducedMotion": 1,
    "browser.download.alwaysOpenPanel": False,  # it would take the focus from the page
}


class Server(NamedTuple):
    url: str
    process: "subprocess.Popen[bytes]"
    presenter: str = ""
    """The link that it printed, if it serves others."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    *flags: str, env: Mapping[str, str] = {}, port: int = 0, command: Sequence[str] = (), cwd: Path = ROOT
) -> Iterator[Server]:
    """Serve the app, offline on the test cache unless `env` says otherwise. `command` replaces `tokviz`."""
    port, host = port or free_port(), flags[flags.index("--host") + 1] if "--host" in flags else "127.0.0.1"
    command = command or [sys.executable, "-m", "tokviz", "--no-browser", "--port", str(port), *flags]
    defaults = {"TIKTOKEN_CACHE_DIR": str(TEST_CACHE), "HF_HUB_OFFLINE": "1"}
    printed = tempfile.TemporaryFile()  # noqa: SIM115 - closed below
    process = subprocess.Popen(command, env={**os.environ, **defaults, **env}, cwd=cwd, stdout=printed)
    try:
        await_answer(process, host, port)
        printed.seek(0)
        link = re.search(rb"^Presenter: (\S+)", printed.read(), re.MULTILINE)
        yield Server(f"http://{host}:{port}", process, link[1].decode() if link else "")
    finally:
        process.kill()
        process.wait()
        printed.close()


@contextmanager
def with_every_default() -> Iterator[dict[str, str]]:
    """An `env` whose Hub cache also has Gemini's file, played by Gemma 3's, which is nearly the same."""
    entry, commit = catalog().tokenizers["gemini-3.5"], "0" * 40
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder, f"models--{entry.repo.replace('/', '--')}")
        for cached in Path(HF_HUB_CACHE).glob("models--*"):
            if cached.name != repo.name:
                Path(folder, cached.name).symlink_to(cached)
        for part in ("refs", "blobs", f"snapshots/{commit}"):
            (repo / part).mkdir(parents=True)
        (repo / "refs" / "main").write_text(commit)
        blob = repo / "blobs" / catalog().tokenizers["gemma3"].sha256
        shutil.copyfile(TEST_CACHE.parent / "gemma3.json", blob)
        (repo / "snapshots" / commit / entry.file).symlink_to(blob)
        yield {"HF_HUB_CACHE": folder}


def await_answer(process: "subprocess.Popen[bytes]", host: str, port: int) -> None:
    """Not just until it listens, which the app does before it has printed its addresses."""
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError), closing(HTTPConnection(host, port, timeout=120)) as connection:
            connection.request("HEAD", "/")
            connection.getresponse()
            return
        time.sleep(0.02)
    raise RuntimeError("The server did not start; its errors are above.")


def chromium_path() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "chromium-headless-shell")
    return os.environ.get("TOKVIZ_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


def firefox_path() -> str | None:
    return os.environ.get("TOKVIZ_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(downloads: Path) -> Iterator[Browser]:
    """A stock build, not Playwright's own: this channel drives it by WebDriver BiDi."""
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=firefox_path(),
            firefox_user_prefs=FIREFOX_PREFS,
            downloads_path=downloads,
        ) as browser,
    ):
        yield browser


def settle(page: Page, timeout: float = 60_000) -> None:
    """Wait until the page has been drawn, its own components too, and has been at rest for a moment."""
    page.wait_for_selector("[data-testid=stMain] h1, [data-testid=stMain] h2", timeout=timeout)
    quiet = page.evaluate("""() => {
        window.busyAt = Math.max(window.busyAt ?? 0, performance.now());
        return window.quietFor ?? 300;
    }""")
    page.wait_for_function(
        """(quiet) => {
            const idle = document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]");
            const components = [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
            const loading = document.querySelector("[data-testid=stSkeleton]")
                || components.some(component => !component.shadowRoot?.querySelector(".root"));
            const moving = document.getAnimations().some(animation => animation.playState === "running"
                && animation.effect.getComputedTiming().endTime < Infinity);
            if (!idle || loading) window.busyAt = Math.max(window.busyAt, performance.now());
            return !moving && performance.now() - window.busyAt > quiet;
        }""",
        arg=quiet,
        polling=50,  # at every frame, the browser would draw frames only to be asked
        timeout=timeout,
    )
