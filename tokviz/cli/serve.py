"""`tokviz` with no command: serve the app."""

import argparse
import errno
import os
import re
import socket
from pathlib import Path

from tokviz import hosting
from tokviz.errors import InputError
from tokviz.paths import app_root

_FIRST_PORT = 8501


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help=f"default: {_FIRST_PORT}, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDR", help="0.0.0.0 lets others join")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--shared", action="store_true", help="treat everyone as a visitor, as behind a proxy"
    )
    parser.add_argument("--url", type=_web_address, help="the app's address behind a proxy; implies --shared")
    parser.add_argument("--allow-downloads", action="store_true", help="let visitors start downloads")
    parser.add_argument("--allow-paths", action="store_true", help="let visitors open this computer's files")
    parser.add_argument("--course", type=Path, metavar="FILE", help="teach this course on the Lessons page")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    port = _free_port(options.host, options.port)
    if options.course:
        from tokviz.lessons.course_file import read_path

        read_path(options.course)  # so that a broken file stops the start, and not the first lesson
        os.environ[hosting.COURSE] = str(options.course.resolve())
    for variable, chosen in (
        (hosting.SHARED, options.shared),
        (hosting.ALLOW_DOWNLOADS, options.allow_downloads),
        (hosting.ALLOW_PATHS, options.allow_paths),
    ):
        if chosen:
            os.environ[variable] = "1"
    if options.url:
        os.environ[hosting.URL] = options.url

    import runpy
    import sys

    sys.argv = ["streamlit", "run", str(app_root() / "app.py"), "--logger.hideWelcomeMessage=true"]
    sys.argv += [f"--server.address={options.host}", f"--server.port={port}"]
    sys.argv += ["--server.headless=true"] if options.no_browser else []
    runpy.run_module("streamlit", run_name="__main__")


def _web_address(given: str) -> str:
    if not re.fullmatch(r"https?://[^/?#\s]+[^?#\s]*", given):
        raise argparse.ArgumentTypeError(f"{given} is not an address such as https://example.org/tokviz")
    return given


def _free_port(host: str, wanted: int | None) -> int:
    for port in range(_FIRST_PORT, _FIRST_PORT + 100) if wanted is None else [wanted]:
        if not 0 < port < 65536:
            raise InputError(f"There is no port {port}. Choose one from 1024 to 65535.")
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot serve on {host}: {error.strerror}. Check --host and --port."
                ) from error
        else:
            return port
    raise InputError(f"Port {port} is in use. Stop the program that has it, or choose another with --port.")
