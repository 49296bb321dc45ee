"""Each way of installing and starting the app does the main job, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import expect_count
from tests.commands import jobs
from tests.support import PAGES

pytestmark = pytest.mark.sweep

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
FAILED = "[data-testid=stException], [role=alert]:not(:empty)"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def installed(source, folder):
    """The command of a new environment, once it has counted a word."""
    uv("venv", "--python", sys.executable, folder / "env")
    uv("pip", "install", "--python", folder / "env", "-c", harness.ROOT / "requirements.txt", source)
    tokviz = str(folder / "env" / SCRIPTS / "tokviz")
    printed = subprocess.check_output(
        [tokviz, "encode", "-t", "llama3", "--json"], input=b"Hello", cwd=folder
    )
    assert json.loads(printed)["results"][0]["tokens"][0]["id"] == 9906
    return tokviz


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch, load):
    load("gpt2"), load("o200k")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


def runs_every_command_and_page(tokviz, folder, visit):
    for arguments in jobs(folder):
        done = subprocess.run([tokviz, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, (arguments, done.stderr)
    port = harness.free_port()
    with harness.serving(port=port, command=[tokviz, "--no-browser", f"--port={port}"], cwd=folder) as server:
        page = visit(on=server, text="Hello", t="llama3")
        expect_count(page, "llama3", 1)
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"  # our settings
        for name in PAGES:
            page.get_by_role("navigation").get_by_role("link", name=name.title(), exact=True).click()
            expect(page).to_have_title(f"{name.title()} · tokviz")
            harness.settle(page)
            tabs = page.get_by_role("tablist").first.get_by_role("tab")
            for index in range(max(tabs.count(), 1)):
                if index:
                    tabs.nth(index).press("Enter")
                    harness.settle(page)
                assert page.locator(FAILED).all_inner_texts() == [], name


def test_a_git_url_installs_every_file_and_runs_every_command_and_page(visit, tmp_path):
    if not (harness.ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    tokviz = installed(f"tokviz-app @ git+{harness.ROOT.as_uri()}", tmp_path)
    (package,) = (tmp_path / "env").rglob("site-packages/tokviz")
    listing = [
        "git",
        "ls-tree",
        "-r",
        "--name-only",
        "HEAD",
        "tokviz",
        "app.py",
        "pages",
        "assets",
        ".streamlit",
    ]
    files = subprocess.check_output(listing, cwd=harness.ROOT, text=True).split()
    places = [
        package.parent / file if file.startswith("tokviz/") else package / "_app" / file for file in files
    ]
    assert places and [place for place in places if not place.is_file()] == []
    runs_every_command_and_page(tokviz, tmp_path, visit)


def test_a_wheel_runs_every_command_and_page(visit, tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, harness.ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert tops == {"tokviz"}
    tokviz = installed(wheel, tmp_path)
    runs_every_command_and_page(tokviz, tmp_path, visit)
