"""How scripts and styles reach a browser: kept there for good, and for other computers compressed."""

import mimetypes
from typing import Any

from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tokviz import hosting
from tokviz.paths import asset
from tokviz.ui.common import components

_MOST_KEPT_BYTES = 20_000_000


class _ImmutableFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def route() -> Mount:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, which blocks modules
    path = components.base_path() + components.scripts_folder()
    return Mount(path, _ImmutableFiles(directory=asset("web")))


def compressed_for_others(app: ASGIApp) -> ASGIApp:
    """Streamlit sends its 7 MB of scripts as they are, which suits the loopback but not a class's wifi."""
    return _Remembering(GZipMiddleware(app, compresslevel=4)) if hosting.is_shared(components.host()) else app


class _Remembering:
    """Answers again from memory for a file that never changes, so that a class has it compressed once."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._size = app, 0
        self._kept: dict[str, list[Message]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "gzip" not in Headers(scope=scope).get("accept-encoding", ""):
            await self._app(scope, receive, send)
            return
        if (path := scope["path"]) in self._kept:
            for message in self._kept[path]:
                await send(_copy(message))
            return
        sent: list[Message] = []

        async def note(message: Message) -> None:
            if sent or (self._size < _MOST_KEPT_BYTES and _starts_immutable_file(message)):
                sent.append(_copy(message))
            await send(message)

        await self._app(scope, receive, note)
        if sent[1:] and not sent[-1].get("more_body") and self._kept.setdefault(path, sent) is sent:
            self._size += len(path) + sum(len(message.get("body", b"")) for message in sent)


def _starts_immutable_file(message: Message) -> bool:
    headers = Headers(raw=message.get("headers", []))
    is_public = "immutable" in headers.get("cache-control", "") and "set-cookie" not in headers
    return message.get("status") == 200 and is_public


def _copy(message: Message) -> Message:
    """Other middleware may change the headers."""
    return {**message, "headers": list(message["headers"])} if "headers" in message else message
