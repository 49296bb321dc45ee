"""What the web server does besides running pages: routes, sockets, warming up and freeing."""

import asyncio
import ctypes
import gc
import os
import platform
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from tokviz import hosting
from tokviz.catalog import catalog, load_entry, resolve
from tokviz.errors import TokvizError
from tokviz.ui.common import components, internals, keystroke_socket, room_server, static_files
from tokviz.ui.common.components import base_path
from tokviz.ui.common.session import BY_ID

KEYSTROKE_ROUTE = "tokviz-web/direct"
_SWEEPS = 10
"""How often ended sessions are looked for, in the time that one is kept."""
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(base_path() + KEYSTROKE_ROUTE, keystroke_socket.serve),
        WebSocketRoute(base_path() + "tokviz-web/room", room_server.watch),
        Route(base_path() + "tokviz-web/download", _download, methods=["POST"]),
        static_files.route(),
        Route(base_path() + "{page}/", _without_slash),
    ]


def _without_slash(request: Request) -> Response:
    """Streamlit's own redirect starts from the root, and so loses a proxy's prefix."""
    query = request.url.query
    return RedirectResponse(f"../{quote(request.path_params['page'])}{'?' * bool(query)}{query}")


async def _download(request: Request) -> Response:
    """The file of a `page.download`. Only its visitor's browser knows the session."""
    try:
        asked = await request.json()
        make = BY_ID[asked["session"]].downloads[asked["key"]]
    except (LookupError, TypeError, ValueError):
        return PlainTextResponse("This file has expired. Reload the page, and press again.", 404)
    try:
        return Response(await run_in_threadpool(make), media_type="application/octet-stream")
    except TokvizError as error:
        return PlainTextResponse(str(error), 422)


def middleware() -> list[Middleware]:
    return [Middleware(static_files.compressed_for_others), Middleware(room_server.with_cookies)]


def permissions() -> hosting.Permissions:
    """What users may make this server do. Check it before any download, and before reading any path."""
    return hosting.permissions(components.host())


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # A keystroke gives up the interpreter a dozen times, and by default waits 5 ms each behind a busy thread.
    sys.setswitchinterval(0.001)
    internals.send_at_once()
    internals.read_components_cheaply()
    print(hosting.announcement(components.host(), st.get_option("server.port"), base_path()), flush=True)
    _share_memory_among_threads()
    threading.Thread(target=_load_defaults, name="load defaults", daemon=True).start()
    sweeper = asyncio.create_task(_free_ended_sessions())
    yield
    sweeper.cancel()


async def _free_ended_sessions() -> None:
    while True:
        await asyncio.sleep(st.get_option("server.disconnectedSessionTTL") / _SWEEPS)
        if internals.drop_expired_sessions():
            gc.collect()  # a session is full of cycles
            if _GLIBC:  # which keeps what was freed until it is asked
                await asyncio.to_thread(_GLIBC.malloc_trim, 0)


def _share_memory_among_threads() -> None:
    """Each run has a thread of its own, and what an allocator keeps for one seldom serves the next."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, os.cpu_count() or 2)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 1 << 20)  # so that a long text's arrays leave no holes
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 1 << 25)


def _load_defaults() -> None:
    """Read them while the browser is still starting."""
    for name in catalog().defaults:
        with suppress(TokvizError):
            load_entry(resolve(name), fetch=False)
