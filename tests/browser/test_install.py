"""Each way of installing and starting the app does the main job, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from scripts import harness
from tests.browser.actions import expect_count

pytestmark = pytest.mark.sweep

SCRIPTS = "Scripts" if os.name == "nt" else "bin"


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


def test_a_git_url_installs_the_command_and_every_file_of_the_app(tmp_path):
    """They are then what a wheel installs, which the next test serves."""
    if not (harness.ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    installed(f"tokviz-app @ git+{harness.ROOT.as_uri()}", tmp_path)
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


def test_a_wheel_runs_the_command_and_the_app(visit, tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, harness.ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert tops == {"tokviz"}
    tokviz = installed(wheel, tmp_path)
    port = harness.free_port()
    with harness.serving(
        port=port, command=[tokviz, "--no-browser", f"--port={port}"], cwd=tmp_path
    ) as server:
        page = visit(on=server, text="Hello", t="llama3")
        expect_count(page, "llama3", 1)
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"  # our settings
