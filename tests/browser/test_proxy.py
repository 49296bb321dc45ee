"""The app under a path, behind a real nginx that has the configuration in `docs/hosting.md`."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import box, downloaded, expect_count, go_to, press, share_link, upload
from tests.mock_hub import BODY

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PREFIX = "/user/ann/proxy/8501"

pytestmark = [pytest.mark.sweep, pytest.mark.skipif(not NGINX, reason="nginx is not installed")]


@contextmanager
def nginx(folder, port, app_port, *, strips):
    manual = (harness.ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
    (site,) = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    for shown, used in {
        "127.0.0.1:8501": f"127.0.0.1:{app_port}",
        "listen 80": f"listen 127.0.0.1:{port}",
        "location /tokviz/": f"location {PREFIX}/",
        "http://tokviz/": "http://tokviz/" if strips else "http://tokviz",
    }.items():
        assert shown in site
        site = site.replace(shown, used)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            harness.await_answer(process, "127.0.0.1", port)
            yield
        finally:
            process.kill()


@pytest.fixture(params=["the proxy strips the prefix", "server.baseUrlPath"])
def hosted(request, browser, tmp_path):
    """The app as its visitors reach it. It is not told that address."""
    port, app_port, strips = harness.free_port(), harness.free_port(), "strips" in request.param
    origin = f"http://127.0.0.1:{port}"
    env = {"TOKVIZ_SHARED": "1", "TOKVIZ_CACHE_DIR": str(tmp_path)}
    env |= {} if strips else {"STREAMLIT_SERVER_BASE_URL_PATH": PREFIX}
    with harness.serving(port=app_port, env=env) as server, nginx(tmp_path, port, app_port, strips=strips):
        direct = server.url + PREFIX * (not strips)
        assert server.presenter.startswith(f"{direct}/lessons?presenter=")
        yield server._replace(url=origin + PREFIX, presenter=server.presenter.removeprefix(direct))


def test_everything_stays_under_the_prefix(hosted, visit, browser):
    with browser.new_context() as profile:
        page, asked = profile.new_page(), []
        page.on("request", lambda sent: asked.append(sent.url))
        page.on("websocket", lambda socket: asked.append(socket.url.replace("ws", "http", 1)))

        page.goto(f"{hosted.url}/unicode/?text=ab&t=chars")
        expect(page.get_by_role("heading", level=1)).to_have_text("Unicode")
        expect(box(page)).to_have_value("ab")
        go_to(page, "Compare")
        harness.settle(page)
        with page.expect_event("websocket", lambda socket: socket.url.endswith("/direct")) as opened:
            page.reload()
        expect_count(page, "chars", 2)
        harness.settle(page)
        with opened.value.expect_event("framereceived"):
            box(page).press("End")
            box(page).press("c")
        expect_count(page, "chars", 3)

        page.get_by_role("button", name="Export").click()
        assert json.loads(downloaded(page, "JSON"))["text"] == "abc"
        page.keyboard.press("Escape")
        link = share_link(page)
        assert link.startswith(f"{hosted.url}/?")
        page.keyboard.press("Escape")
        expect(page.get_by_alt_text(f"QR code for {hosted.url}")).to_be_visible()

        page.get_by_role("button", name="Own tokenizer").click()
        upload(page, "mine.json", BODY)
        press(page, "Add tokenizer")
        expect_count(page, "mine.json (yours)", 1)
        harness.settle(page)
        page.reload()
        expect_count(page, "mine.json (yours)", 1)
        expect(box(page)).to_have_value("abc")

        learner = visit(link.removeprefix(hosted.url), on=hosted)
        expect_count(learner, "chars", 3)
        go_to(learner, "Lessons")
        page.goto(hosted.url + hosted.presenter)
        page.get_by_role("button", name="Start the room").click()
        assert page.url.partition("?")[0] == f"{hosted.url}/lessons" and "presenter" not in page.url
        expect(page.get_by_alt_text(f"QR code for {hosted.url}/lessons").first).to_be_attached()
        expect(learner.get_by_text("Following the presenter")).to_be_visible()
        harness.settle(page)
        page.keyboard.press("PageDown")
        learner.wait_for_url(f"{hosted.url}/lessons?*stage=predict*")

        assert [url for url in asked if url.startswith("http") and not url.startswith(f"{hosted.url}/")] == []
        # On a hub, other people's servers are at other paths of this host.
        assert {one["path"] for one in profile.cookies() if one["name"].startswith("tokviz-")} == {PREFIX}
        stored = page.evaluate("[localStorage, sessionStorage].flatMap(Object.keys)")
        assert {PREFIX[1:] in key for key in stored if key.startswith("tokviz")} == {True}
