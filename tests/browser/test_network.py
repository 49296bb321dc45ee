"""The page never waits on the network."""

import gzip
import os
import sys
from pathlib import Path

import psutil
import pytest
import requests
import streamlit
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import box, expect_count, go_to, pane, upload
from tests.mock_hub import BODY, hub_environment, mock_hub


@pytest.fixture
def hub(load):
    load("o200k")  # it is on disk, so nothing is asked of OpenAI's host
    with mock_hub() as server:
        yield server


def test_a_first_start_needs_no_network(visit, first_start):
    page = visit(on=first_start)
    expect(page.locator("[data-count]")).to_have_count(4)
    quiet = "GPT-5 and Gemini 3.5 are not on this computer, so Mistral NeMo and Llama 3 stand in."
    expect(page.get_by_text(quiet)).to_be_visible()
    page.get_by_role("combobox", name="Tokenizers").fill("o200k")
    page.keyboard.press("Enter")
    expect(pane(page, "o200k")).to_contain_text("offline mode")


def test_scripts_are_sent_compressed_to_others(first_start):
    largest = max((Path(streamlit.__file__).parent / "static/static/js").glob("*.js"), key=os.path.getsize)
    url, script = f"{first_start.url}/static/js/{largest.name}", largest.read_bytes()
    for _ in range(2):  # the second time, from memory
        with requests.get(url, stream=True, timeout=30) as answer:
            assert len(sent := answer.raw.read()) < len(script) / 2.5 and gzip.decompress(sent) == script
    with requests.get(url, headers={"Accept-Encoding": "identity"}, stream=True, timeout=30) as answer:
        assert answer.raw.read() == script


def test_downloads_run_and_fail_in_their_own_panes(visit, hub, tmp_path):
    with harness.serving(env=hub_environment(hub, tmp_path)) as server:
        page = visit(on=server)
        expect(page.get_by_text("so Mistral NeMo stands in. Run")).to_be_visible()

        page = visit(
            on=server, instead_of=page, text="one", t=["team/slow", "team/gated", "team/late", "chars"]
        )
        expect(pane(page, "team/slow")).to_contain_text("Downloading")
        box(page).press("End")
        box(page).press_sequentially(" two")
        expect_count(page, "chars", 7)
        hub.release.set()
        expect_count(page, "team/slow", 2)
        expect(pane(page, "team/gated")).to_contain_text("Accept its terms")
        expect(pane(page, "team/late")).to_contain_text("was not found")
        hub.behaviour["late"] = "good"
        pane(page, "team/late").get_by_role("button", name="Retry").click()
        expect_count(page, "team/late", 2)


@pytest.mark.sweep
def test_streamlit_run_serves_a_deep_link_and_a_restart_loses_only_uploads_and_says_so(visit):
    port = harness.free_port()
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        f"--server.port={port}",
    ]
    with harness.serving(port=port, command=command) as server:
        page = visit("/lessons", on=server, text="ab", t="chars")
        assert page.get_by_role("heading", level=1).inner_text() == "Lessons"
        go_to(page, "Compare")
        page.get_by_role("button", name="Own tokenizer").click()
        upload(page, "mine.json", BODY)
        expect(page.get_by_text("mine.json, ")).to_be_visible()
        page.keyboard.press("Escape")
        harness.settle(page)
        expect_count(page, "chars", 2)
        psutil.Process(server.process.pid).suspend()
        box(page).press_sequentially("cd")
        expect(pane(page, "chars")).not_to_have_attribute("data-count", "2")
    with harness.serving(port=port):
        expect(page.get_by_text("mine.json has expired")).to_be_visible()
        expect_count(page, "chars", 4)


def test_typing_and_copying_work_over_plain_http(visit, server):
    page = visit(on=server._replace(url=server.url.replace("127.0.0.1", "room.test")), text="a", t="chars")
    assert page.evaluate("[isSecureContext, navigator.clipboard]") == [False, None]
    box(page).press("End")
    box(page).press("b")
    expect_count(page, "chars", 2)
    page.get_by_role("button", name="IDs").click()
    box(page).press("ControlOrMeta+V")
    expect(box(page)).to_have_value("ab[97, 98]")


def test_a_script_lost_on_the_way_asks_for_a_reload(visit):
    page = visit(text="a", t="chars")
    box(page).fill("abc")
    expect_count(page, "chars", 3)
    page.route("**/edits.js", lambda request: request.abort())
    page.reload()
    expect(page.get_by_text("Check the connection and reload the page")).to_be_visible()
    page.unroute_all()
    page.reload()
    expect(box(page)).to_have_value("abc")
