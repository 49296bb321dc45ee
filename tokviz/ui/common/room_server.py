"""The server's one room: who is who, and the socket that tells a screen when the room has changed.

Two cookies, which no script can read, say who is who. `assets/web/lessons/room.js` is the other half.
"""

import asyncio
import hashlib
import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import streamlit as st
from starlette import status
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz import hosting
from tokviz.lessons.room import Room
from tokviz.paths import cache_dir
from tokviz.ui.common import components, settings
from tokviz.ui.common.keystroke_socket import is_from_this_app

ROOM = Room()
WANDERING = settings.kept("wandering", 0.0)
"""While a learner goes their own way, when that room was opened. The next room has them follow again."""
NOTES = "notes"
"""What the presenter's second screen watches the room as."""

_TURN = threading.Lock()
_LONGEST_WAIT, _HEARTBEAT = 3, 10  # seconds
_VISITOR = "tokviz-visitor"
_DAY = 24 * 60 * 60
_OLD_LINK = "This presenter's link is from an earlier start. Open the one that tokviz printed this time."


def visitor(cookies: Mapping[str, str]) -> str:
    """The same for all of a browser's tabs, and through a reload. It is "" where cookies are blocked."""
    return found if re.fullmatch("[0-9a-f]{32}", found := cookies.get(_VISITOR, "")) else ""


def is_presenter(cookies: Mapping[str, str]) -> bool:
    if not hosting.is_shared(components.host()):
        return True
    return secrets.compare_digest(_digest(cookies.get(_presenter_cookie(), "")), _accepted()[0])


@contextmanager
def in_turn() -> Iterator[None]:
    """Learners' runs all start at once. One after another, they take a third less time in all."""
    queues = ROOM.is_open and not is_presenter(st.context.cookies)
    taken = queues and _TURN.acquire(timeout=_LONGEST_WAIT)
    try:
        yield
    finally:
        if taken:
            _TURN.release()


@cache
def _accepted() -> list[bytes]:
    """The digest of the last link to be opened. It is on disk too, so that a restart keeps the presenter."""
    try:
        return [_digest_file().read_bytes()]
    except OSError:
        return [b""]


def _accept(key: str) -> None:
    _accepted()[0] = _digest(key)
    with suppress(OSError):  # then after a restart, the presenter opens the new link
        cache_dir().mkdir(parents=True, exist_ok=True)
        _digest_file().write_bytes(_digest(key))


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode("utf-8", "replace")).digest()


def _digest_file() -> Path:
    return cache_dir() / _presenter_cookie()


def _presenter_cookie() -> str:
    """Browsers send a host's cookies to all of its ports."""
    return f"tokviz-presenter-{st.get_option('server.port')}"


def with_cookies(app: ASGIApp) -> ASGIApp:
    """The presenter's link is exchanged for a cookie before any page loads, so none has the secret."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = _cookie(_VISITOR, secrets.token_hex(16), days=30)
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        if scope["type"] != "http" or not _is_in_app_folder(scope["path"]):
            await app(scope, receive, send)
        elif "presenter" in (request := Request(scope)).query_params:
            await _exchange(request)(scope, receive, send)
        else:
            is_new = "text/html" in request.headers.get("accept", "") and not visitor(request.cookies)
            await app(scope, receive, send_with_cookie if is_new else send)

    return answer


def _is_in_app_folder(path: str) -> bool:
    """As each page is. Only from there do a relative redirect and a cookie's default path come out right."""
    return path.rpartition("/")[0] + "/" == components.base_path()


def _cookie(name: str, value: str, *, days: int) -> str:
    """With no path, it goes to the page's folder, whatever a proxy calls that, and to no app beside it."""
    return f"{name}={value}; Max-Age={days * _DAY}; HttpOnly; SameSite=Lax"


def _exchange(request: Request) -> Response:
    key, query = request.query_params["presenter"], request.url.remove_query_params("presenter").query
    onward = RedirectResponse(f"lessons{'?' * bool(query)}{query}", status.HTTP_303_SEE_OTHER)
    if secrets.compare_digest(_digest(key), _digest(hosting.presenter_key())):
        _accept(key)
        onward.headers.append("set-cookie", _cookie(_presenter_cookie(), key, days=1))
    elif not is_presenter(request.cookies):
        return PlainTextResponse(_OLD_LINK, status.HTTP_403_FORBIDDEN)
    return onward


async def watch(socket: WebSocket) -> None:
    """It sends the room's revision, whenever that grows and as a sign of life, and takes nothing in."""
    if not is_from_this_app(socket):
        await socket.close(status.WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    presenter, changed = is_presenter(socket.cookies), asyncio.Event()
    who = NOTES if presenter and NOTES in socket.query_params else visitor(socket.cookies)

    async def report() -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # it closed meanwhile
            while True:
                await socket.send_text(str(sent := ROOM.revision(presenter=presenter)))
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT):
                        while sent == ROOM.revision(presenter=presenter):
                            await changed.wait()
                            changed.clear()

    with ROOM.watched(who, partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)):
        reporting = asyncio.create_task(report())
        try:
            await socket.receive()
        finally:
            reporting.cancel()
