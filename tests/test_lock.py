"""Nobody needs a compiler: every pinned package has a wheel wherever the app is said to run."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT

PLATFORMS = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
]


@pytest.mark.sweep
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_lock_resolves_to_wheels(platform, python, tmp_path):
    command = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python, "--target", tmp_path]
    # With pyproject.toml too, so that a lock that no longer agrees with it fails.
    command += ["-r", "requirements.txt", "-r", "pyproject.toml"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
