"""What the web server does besides running pages: the app's scripts, the keystroke socket and warming up."""

import gc
import hashlib
import importlib.metadata
import importlib.util
import mimetypes
import socket
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from tokviz import hosting
from tokviz.catalog import catalog, load_entry, resolve
from tokviz.errors import TokvizError
from tokviz.paths import asset
from tokviz.ui.common import keystroke_socket

DIRECT_ROUTE = "tokviz-web/direct"


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(base_path() + DIRECT_ROUTE, keystroke_socket.serve),
        *_script_routes(scripts_path()),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(_compressed_for_others)]


def _compressed_for_others(app: ASGIApp) -> ASGIApp:
    """Streamlit sends its 7 MB of scripts as they are, which suits the loopback but not a class's wifi."""
    return GZipMiddleware(app, compresslevel=4) if hosting.is_shared(host()) else app


def scripts_path() -> str:
    return f"{base_path()}tokviz-web/{_edition()}"


def base_path() -> str:
    """The app's path on its server, between slashes."""
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/" if base else "/"


def permissions() -> hosting.Permissions:
    """What users may make this server do. Check it before any download, and before reading any path."""
    return hosting.permissions(host())


def host() -> str:
    return st.get_option("server.address") or ""


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # A keystroke gives up the interpreter a dozen times, and by default waits 5 ms each behind a busy thread.
    sys.setswitchinterval(0.001)
    _send_at_once()
    threading.Thread(target=_load_defaults, name="load defaults", daemon=True).start()
    yield


def _send_at_once() -> None:
    """Turn off Nagle's algorithm, which holds the end of an answer back for up to 40 ms.

    asyncio does that only for sockets that it made itself, and Streamlit has no setting for it and does not
    hand its socket out. Connections inherit the option from the listening socket.
    """
    for candidate in gc.get_objects():
        if type(candidate) is socket.socket:
            with suppress(OSError):  # not a TCP socket, or closed
                candidate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _load_defaults() -> None:
    """Read them while the browser is still starting."""
    for name in catalog().defaults:
        with suppress(TokvizError):
            load_entry(resolve(name), fetch=False)


class _KeptFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


@cache
def _edition() -> str:
    """A part of the files' address that changes when any of them does, so that browsers may keep them."""
    digest = hashlib.sha256(importlib.metadata.version("plotly").encode())
    for file in sorted(asset("web").rglob("*.*")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _script_routes(path: str) -> list[BaseRoute]:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, which blocks modules
    plotly = importlib.util.find_spec("plotly")
    assert plotly and plotly.origin
    return [
        Mount(f"{path}/plotly", _KeptFiles(directory=Path(plotly.origin).parent / "package_data")),
        Mount(path, _KeptFiles(directory=asset("web"))),
    ]
