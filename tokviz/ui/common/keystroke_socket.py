"""A WebSocket on which an edit of a text box is answered without running any script.

Rerunning even an empty fragment costs the server and the browser more than tokenizing a paragraph four times,
which is too much for a class that types at once. `assets/web/keystroke_socket.js` is the other half. While
the socket is down, edits go through Streamlit like any other box's, and a page shows its errors as ever.

It has no session in Streamlit's sense, so it can neither load a tokenizer nor change a setting: it edits
the box's draft, and calls the frame that the last run left there.
"""

import logging
import traceback
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette import status
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz.errors import InputError
from tokviz.ui.common.session import BY_ID
from tokviz.ui.common.text_box import Box, Draft, Frame

# A short text is answered on the spot: handing 30 people's keystrokes to threads costs more than the answers.
_SHORT_TEXT = 2_000

_log = logging.getLogger(__name__)


async def serve(socket: WebSocket) -> None:
    if not is_from_this_app(socket):
        await socket.close(status.WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            while True:
                await socket.send_bytes(await _answer(socket))
        except WebSocketDisconnect:
            raise
        except InputError as error:
            await socket.close(status.WS_1008_POLICY_VIOLATION, str(error))
        except Exception as error:
            # Without its message, which could quote the user's text.
            place = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A keystroke failed with %s:\n%s", type(error).__name__, place)
            await socket.close(status.WS_1011_INTERNAL_ERROR)


def is_from_this_app(socket: WebSocket) -> bool:
    """Browsers let any site open a WebSocket to any other, and leave this check to the server."""
    origin = socket.headers.get("origin")
    return (
        origin is None
        or urlsplit(origin).netloc == socket.headers.get("host")
        or origin in st.get_option("server.corsAllowedOrigins")
    )


async def _answer(socket: WebSocket) -> bytes:
    try:
        frame, draft = _apply(await socket.receive_json())
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError("That is not an edit of a text box.") from error
    return frame(draft) if len(draft.text) <= _SHORT_TEXT else await run_in_threadpool(frame, draft)


def _apply(message: dict[str, Any]) -> tuple[Frame, Draft]:
    state = BY_ID.get(message["session"])
    if state is None:
        raise InputError("The session has ended.")
    with state.lock:
        box: Box = state.boxes[message["name"]]
        if box.frame is None:
            raise InputError("That box does not take this socket now.")
        box.receive(state, message["edit"])
        return box.frame, box.draft
