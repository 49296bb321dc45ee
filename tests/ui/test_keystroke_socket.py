"""The direct line, without a browser."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.websockets import WebSocket

from tokviz.ui.common import keystroke_socket
from tokviz.ui.common.session import ACTING_FOR, Session, session


def visitor(text):
    state = Session({}, memory={"text": text})
    token = ACTING_FOR.set(state)
    keystroke_socket.offer(
        "box", keystroke_socket.Line(lambda edit: edit["insert"], lambda: session().memory["text"].encode())
    )
    ACTING_FOR.reset(token)
    return state


def answers(message):
    """What comes back for one message: a frame, or None where the line is closed instead."""
    incoming = [{"type": "websocket.connect"}, {"type": "websocket.receive", "text": message}]
    incoming.append({"type": "websocket.disconnect", "code": 1000})
    sent = []

    async def receive():
        return incoming.pop(0)

    async def send(event):
        sent.append(event)

    with ThreadPoolExecutor(1) as thread:  # Playwright keeps an event loop running in this one
        thread.submit(
            asyncio.run, keystroke_socket.serve(WebSocket({"type": "websocket"}, receive, send))
        ).result()
    return sent[-1].get("bytes")


def edit(session_id, insert="a"):
    return f'{{"session": "{session_id}", "name": "box", "edit": {{"insert": "{insert}"}}}}'


@pytest.mark.parametrize("insert", ["short", "long" * 1000], ids=["on the spot", "in a thread"])
def test_each_visitor_is_answered_from_their_own_session(insert):
    one, other = visitor("one's"), visitor("the other's")
    assert [answers(edit(state.id, insert)) for state in (one, other)] == [b"one's", b"the other's"]


def test_the_line_keeps_no_session_alive():
    session_id = visitor("gone").id
    gc.collect()
    assert answers(edit(session_id)) is None


@pytest.mark.parametrize("message", ["", "[]", "{}", '{"session": []}', edit("nobody")])
def test_anything_else_closes_the_line(message):
    assert answers(message) is None
