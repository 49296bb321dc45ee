"""A direct line for keystrokes: a WebSocket on which an edit is answered without running any script.

Rerunning even an empty fragment costs the server and the browser more than tokenizing a paragraph four times,
which is too much for a class that types at once. `assets/web/direct.js` is the other half. While the line is
down, edits go through Streamlit like any other box's.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from tokviz.ui.common.session import ACTING_FOR, BY_ID, session

# A short text is answered on the spot: handing 30 people's keystrokes to threads costs more than the answers.
_SHORT_TEXT = 2_000


class Line(NamedTuple):
    apply: Callable[[dict[str, Any]], str]
    """Make an edit, and return the text."""
    frame: Callable[[], bytes]
    """The token view's next frame, which also tells the box which revision the server has."""


def offer(name: str, line: Line) -> None:
    """Answer this visitor's edits of the box with this name."""
    session().memory[f"line-{name}"] = line


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            while True:
                await socket.send_bytes(await _answer(await socket.receive_json()))
        except (LookupError, TypeError, ValueError):  # a session that has ended, or not an edit at all
            await socket.close()


async def _answer(message: dict[str, Any]) -> bytes:
    state = BY_ID[message["session"]]
    line: Line = state.memory[f"line-{message['name']}"]
    token = ACTING_FOR.set(state)
    try:
        if len(line.apply(message["edit"])) <= _SHORT_TEXT:
            return line.frame()
        return await run_in_threadpool(line.frame)
    finally:
        ACTING_FOR.reset(token)
