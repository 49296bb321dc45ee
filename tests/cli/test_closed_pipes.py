"""`tokviz ... | head` ends quietly, in whichever way the system says that the reader has left."""

import errno
import io
import os
import signal
import subprocess
import sys

import pytest

from scripts import harness
from tests.commands import jobs
from tokviz.cli import main


class WindowsPipe(io.FileIO):
    """See the comment on EINVAL in `subprocess.Popen._stdin_write`."""

    def write(self, data):
        try:
            return super().write(data)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL)) from None


@pytest.fixture(params=[io.FileIO, WindowsPipe])
def unread(request, monkeypatch):
    """The status of a command whose streams nobody reads. Closing them flushes, as Python's exit does."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def unread(arguments, streams=("stdout",), line_buffering=False):
        reading, writing = os.pipe()
        os.close(reading)
        raw = io.BufferedWriter(request.param(writing, "w"))
        with io.TextIOWrapper(raw, line_buffering=line_buffering) as pipe, monkeypatch.context() as patch:
            for stream in streams:
                patch.setattr(sys, stream, pipe)
            try:
                return main(arguments)
            except SystemExit as stop:
                return stop.code

    return unread


def test_every_command_ends_quietly(unread, load, tmp_path, monkeypatch, capsys):
    load("gpt2"), load("o200k")
    monkeypatch.chdir(tmp_path)
    for arguments in [["--help"], *jobs(tmp_path)]:
        assert unread(arguments) == 0, capsys.readouterr().err


@pytest.mark.parametrize("line_buffering", [False, True])
def test_an_error_and_a_failed_check_keep_their_status(unread, tmp_path, line_buffering):
    (tmp_path / "a.txt").write_text("Fish")
    check = ["count", "-t", "chars", str(tmp_path), "--fail-over", "3"]
    assert unread(check, ("stdout", "stderr"), line_buffering) == 1
    assert unread(["encode"], ("stderr",), line_buffering=True) == 2


def test_the_same_error_from_elsewhere_is_not_hidden(unread, monkeypatch):
    def fail(options):
        raise OSError(errno.EINVAL, "a bad name")

    monkeypatch.setattr("tokviz.cli.listing.run", fail)
    with pytest.raises(OSError, match="a bad name"):
        unread(["list"])


@pytest.mark.sweep
def test_the_app_is_served_though_nobody_reads_its_address():
    port, (reading, writing) = harness.free_port(), os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tokviz", "--offline", "--no-browser", f"--port={port}"]
    with subprocess.Popen(command, stdout=writing) as process:
        os.close(writing)
        try:
            harness.await_answer(process, "127.0.0.1", port)
        finally:
            process.terminate()
    assert process.returncode in (0, -signal.SIGTERM)
